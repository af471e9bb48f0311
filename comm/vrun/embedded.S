/* lama-vrun carries the shim, libmpi_abi and the vDSO, so it never loads another's by mistake. */
        .macro  EMBED name, file
        .globl  \name, \name\()_end
\name:  .incbin "\file"
\name\()_end:
        .endm

        .section .rodata
        EMBED   embedded_shim, "vrun-shim.so"
        EMBED   embedded_abi, "vrun-abi.so"
        EMBED   embedded_vdso, "vrun-vdso.so"

        .section .note.GNU-stack, "", @progbits
