/* Nobody loads or relocates a vDSO: the file is its image in memory, and is not writable. */
PHDRS {
    image PT_LOAD FILEHDR PHDRS FLAGS(5);
    dynamic PT_DYNAMIC FLAGS(4);
}

SECTIONS {
    . = SIZEOF_HEADERS;
    .dynamic : { *(.dynamic) } :image :dynamic
    .text : { *(.text) } :image
}

VERSION {
    LINUX_2.6 { global: __vdso_*; local: *; };
}
