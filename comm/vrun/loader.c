/* What the kernel does in exec, for a slot. */
#include "comm/vrun/host.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    RANDOM_BYTES = 16,
    MOST_AUXILIARY = 24,
    SAVED_REGISTERS = 6
};

static long map_segment(struct slot *slot, const struct elf_file *file, const Elf64_Phdr *segment,
                        uintptr_t base)
{
    uintptr_t start = page_down(base + segment->p_vaddr);
    uintptr_t file_end = base + segment->p_vaddr + segment->p_filesz;
    uintptr_t end = page_up(base + segment->p_vaddr + segment->p_memsz);
    int protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
                     (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0);
    long result = slot_map(slot, start, file_end - start, protection, MAP_PRIVATE | MAP_FIXED,
                           file->descriptor, (off_t)page_down(segment->p_offset));

    if (result < 0 || segment->p_memsz == segment->p_filesz)
        return result;
    memset((void *)file_end, 0, page_up(file_end) - file_end);
    return end == page_up(file_end)
               ? result
               : slot_map(slot, page_up(file_end), end - page_up(file_end), protection,
                          MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1, 0);
}

/* Its address, or minus the error. */
static long map_interpreter(struct slot *slot, const struct elf_file *file)
{
    const Elf64_Phdr *end = file->segments + file->header.e_phnum;
    size_t size = 0;

    for (const Elf64_Phdr *segment = file->segments; segment < end; segment++)
        if (segment->p_type == PT_LOAD)
            size = segment->p_vaddr + segment->p_memsz;

    long base = slot_map(slot, 0, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long result = base;
    for (const Elf64_Phdr *segment = file->segments; segment < end && result >= 0; segment++)
        if (segment->p_type == PT_LOAD)
            result = map_segment(slot, file, segment, (uintptr_t)base);
    return result < 0 ? result : base;
}

static uintptr_t push(uintptr_t *top, const void *bytes, size_t length)
{
    *top -= length;
    memcpy((void *)*top, bytes, length);
    return *top;
}

static uintptr_t push_text(uintptr_t *top, const char *text)
{
    return push(top, text, strlen(text) + 1);
}

/* Adds the texts' addresses, and a null. */
static uintptr_t *add_texts(uintptr_t *word, uintptr_t *top, char *const *texts)
{
    for (; *texts; texts++)
        *word++ = push_text(top, *texts);
    return word + 1;
}

static size_t count_texts(char *const *texts, size_t *bytes)
{
    size_t count = 0;

    for (; texts[count]; count++)
        *bytes += strlen(texts[count]) + 1 + sizeof(char *);
    return count;
}

static uintptr_t *add_auxiliary(uintptr_t *word, uintptr_t *top,
                                const struct executable *executable, uintptr_t base, uintptr_t vdso)
{
    static const uintptr_t inherited[] = {AT_PAGESZ, AT_CLKTCK,     AT_HWCAP, AT_HWCAP2,
                                          AT_UID,    AT_EUID,       AT_GID,   AT_EGID,
                                          AT_SECURE, AT_MINSIGSTKSZ};
    const Elf64_Ehdr *header = &executable->interpreter.header;
    char random[RANDOM_BYTES] = "";

    (void)!getrandom(random, sizeof random, 0);

    const uintptr_t own[][2] = {
        {AT_PHDR, base + header->e_phoff},
        {AT_PHENT, header->e_phentsize},
        {AT_PHNUM, header->e_phnum},
        {AT_ENTRY, base + header->e_entry},
        {AT_SYSINFO_EHDR, vdso},
        {AT_RANDOM, push(top, random, sizeof random)},
        {AT_PLATFORM, push_text(top, "x86_64")},
        {AT_EXECFN, push_text(top, executable->path)},
    };
    word = mempcpy(word, own, sizeof own);
    for (size_t i = 0; i < sizeof inherited / sizeof *inherited; i++) {
        word[0] = inherited[i];
        word[1] = getauxval(inherited[i]);
        word += word[1] ? 2 : 0;
    }
    word[0] = AT_NULL;
    return word + 2;
}

/* Below the arguments goes what gate_resume() takes from a stack. False if they do not fit. */
static bool fill_stack(struct resident *resident, const struct executable *executable,
                       char *const *command, uintptr_t base, uintptr_t vdso)
{
    char *const prefix[] = {executable->interpreter_path, "--argv0", command[0], executable->path,
                            NULL};
    /* Like the kernel, this leaves zeros at the top: glibc 2.36 reads GLIBC_TUNABLES up to them. */
    uintptr_t top = resident->slot.stack.end - sizeof top;
    size_t bytes = 0;
    size_t argument_count = count_texts(prefix, &bytes) + count_texts(command + 1, &bytes);
    size_t most_words = argument_count + count_texts(environ, &bytes) + 3 + 2 * MOST_AUXILIARY;

    if (bytes > (top - resident->slot.stack.start) / 2)
        return false;

    uintptr_t *words = host_allocate(most_words, sizeof *words);
    words[0] = argument_count;

    uintptr_t *end = add_texts(add_texts(words + 1, &top, prefix) - 1, &top, command + 1);
    end = add_auxiliary(add_texts(end, &top, environ), &top, executable, base, vdso);
    top = (top & ~(uintptr_t)15) - (size_t)(end - words) % 2 * sizeof *words;
    push(&top, words, (size_t)(end - words) * sizeof *words);
    free(words);

    const uintptr_t frame[SAVED_REGISTERS + 1] = {
        [SAVED_REGISTERS] = base + executable->interpreter.header.e_entry};
    resident->crossing.program_stack = push(&top, frame, sizeof frame);
    resident->crossing.program_thread = gate.host_thread; /* until ld.so sets its own */
    return true;
}

bool executable_load(const struct executable *executable, struct resident *resident,
                     char *const *command, struct error *error)
{
    struct slot *slot = &resident->slot;
    long stack = slot_map_stack(slot);
    long vdso = stack < 0 ? stack
                          : slot_map(slot, 0, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE,
                                     executable->vdso, 0);
    long base = vdso < 0 ? vdso : map_interpreter(slot, &executable->interpreter);

    if (base < 0)
        return error_unmet(error, "cannot load rank %d: %s", resident->rank->world_rank,
                           slot_explain((int)-base));
    descriptors_open_standard(&resident->descriptors, resident->rank->world_rank == 0);
    return fill_stack(resident, executable, command, (uintptr_t)base, (uintptr_t)vdso) ||
           error_unmet(error, "the arguments and the environment take over half of a rank's stack. "
                              "Raise --stack-size");
}
