#include "comm/vrun/executable.h"

#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const char embedded_shim[], embedded_shim_end[], embedded_vdso[], embedded_vdso_end[];
extern const char embedded_abi[], embedded_abi_end[];

static bool read_at(int descriptor, void *bytes, size_t length, Elf64_Off offset)
{
    return pread(descriptor, bytes, length, (off_t)offset) == (ssize_t)length;
}

static bool open_elf(struct elf_file *file, const char *path, struct error *error)
{
    Elf64_Ehdr *header = &file->header;
    struct quoted name = text_quote(path);

    if ((file->descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return error_unmet(error, "cannot read %s: %s", name.text, strerror(errno));
    if (!read_at(file->descriptor, header, sizeof *header, 0) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return error_unmet(error,
                           "%s is no compiled program. If it is a script, let it start lama-vrun",
                           name.text);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return error_unmet(error, "%s is for another architecture than x86-64", name.text);
    if (header->e_type != ET_DYN)
        return error_unmet(error,
                           "%s is not position-independent, so a process can hold it only once. "
                           "Compile it with -fPIE, and link it with -pie",
                           name.text);
    if (!(file->segments = calloc(header->e_phnum + 1U, sizeof *file->segments)))
        return error_no_memory(error);
    return read_at(file->descriptor, file->segments, header->e_phnum * sizeof *file->segments,
                   header->e_phoff) ||
           error_unmet(error, "%s is cut short", name.text);
}

static Elf64_Xword find_dynamic_entry(const struct elf_file *file, Elf64_Sxword tag)
{
    Elf64_Dyn entry;

    for (const Elf64_Phdr *segment = file->segments; segment->p_type != PT_NULL; segment++)
        for (Elf64_Xword at = 0;
             segment->p_type == PT_DYNAMIC && at < segment->p_filesz &&
             read_at(file->descriptor, &entry, sizeof entry, segment->p_offset + at);
             at += sizeof entry)
            if (entry.d_tag == tag)
                return entry.d_un.d_val;
    return 0;
}

/* Whether the names of its dynamic symbols have that one. */
static bool imports(const struct elf_file *file, const char *name)
{
    Elf64_Addr address = find_dynamic_entry(file, DT_STRTAB);
    size_t size = find_dynamic_entry(file, DT_STRSZ);
    char *names = malloc(size + 1);
    bool is_found = false;

    for (const Elf64_Phdr *segment = file->segments; names && segment->p_type != PT_NULL; segment++)
        is_found |= segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz &&
                    read_at(file->descriptor, names, size,
                            segment->p_offset + address - segment->p_vaddr) &&
                    memmem(names, size, name, strlen(name) + 1);
    free(names);
    return is_found;
}

static bool find_interpreter(struct executable *executable, struct error *error)
{
    struct elf_file file = {0};
    char path[PATH_MAX] = "";
    bool is_open = open_elf(&file, executable->path, error);

    for (unsigned i = 0; is_open && i < file.header.e_phnum; i++)
        if (file.segments[i].p_type == PT_INTERP && file.segments[i].p_filesz < sizeof path)
            read_at(file.descriptor, path, file.segments[i].p_filesz, file.segments[i].p_offset);
    executable->descriptor = file.descriptor;
    executable->moves_alone =
        is_open && (imports(&file, "AMPI_Migrate_to_pe") || imports(&file, "ampi_migrate_to_pe_"));
    free(file.segments);
    if (is_open && !*path)
        return error_unmet(error, "%s is linked statically. Link it with a shared MPI library",
                           text_quote(executable->path).text);
    return is_open && ((executable->interpreter_path = strdup(path)) || error_no_memory(error));
}

static bool make_file(int *descriptor, const char *name, const char *start, const char *end,
                      struct error *error)
{
    *descriptor = memfd_create(name, MFD_CLOEXEC);
    return write(*descriptor, start, (size_t)(end - start)) == end - start ||
           error_unmet(error, "cannot make a file in memory: %s", strerror(errno));
}

bool executable_open(struct executable *executable, const char *name, struct error *error)
{
    if (!(executable->path = file_find_program(name, getenv("PATH"))))
        return error_unmet(error, "cannot run %s: %s", text_quote(name).text, strerror(errno));
    return find_interpreter(executable, error) &&
           open_elf(&executable->interpreter, executable->interpreter_path, error) &&
           make_file(&executable->shim, "lama-shim", embedded_shim, embedded_shim_end, error) &&
           make_file(&executable->abi, "lama-abi", embedded_abi, embedded_abi_end, error) &&
           make_file(&executable->vdso, "lama-vdso", embedded_vdso, embedded_vdso_end, error);
}
