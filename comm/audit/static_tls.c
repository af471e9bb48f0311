#include "comm/audit/static_tls.h"

#include "comm/audit/object.h"
#include "common/elf_image.h"
#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "GLIBC_TUNABLES"

/* Follows the user's own tunables. glibc passes over the first, which marks the second as ours. */
#define OUR_TUNABLES "lama.again=1:glibc.rtld.optional_static_tls="

enum {
    USUAL_ROOM = 1024, /* of about 1,900 bytes; the rest is for dlopen() */
    EXTRA_ROOM = 4096
};

struct static_tls static_tls_start(void)
{
    char *tunables = getenv(VARIABLE);
    char *ours = tunables ? strstr(tunables, OUR_TUNABLES) : NULL;
    struct static_tls tls = {.room = USUAL_ROOM};

    if (ours) {
        tls.room = strtoul(ours + strlen(OUR_TUNABLES), NULL, 10);
        /* In place, as the program has a libc of its own but the same strings. */
        *(ours > tunables ? ours - 1 : ours) = '\0';
    }
    return tls;
}

static bool exports_thread_variable(const struct elf_image *image)
{
    size_t size;
    const ElfW(Sym) *symbols = elf_image_find_section(image, ".dynsym", &size);

    for (size_t i = 0; symbols && i < size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_TLS && symbols[i].st_shndx != SHN_UNDEF)
            return true;
    return false;
}

/* A library's storage must be static if it says so, or if the executable uses it directly. */
static size_t measure(const struct link_map *library)
{
    struct elf_image image;
    size_t size = 0;

    if (!elf_image_open(&image, library->l_name))
        return 0;

    const ElfW(Phdr) *storage = elf_image_find_segment(&image, PT_TLS);
    if (storage && (object_has_flag(library, DF_STATIC_TLS) || exports_thread_variable(&image)))
        size = storage->p_memsz + storage->p_align;
    elf_image_close(&image);
    return size;
}

/* If this fails, the program goes on, and the dynamic linker says so if the room is too small. */
static void start_again(size_t room)
{
    const char *users = getenv(VARIABLE);
    char *tunables = text_format("%s%s" OUR_TUNABLES "%zu", users ? users : "",
                                 users && *users ? ":" : "", room);
    char *program = realpath("/proc/self/exe", NULL);
    struct words arguments = {0};
    struct words variables = {0};
    struct error ignored;

    words_add_all(&variables, environ);
    variables_set(&variables, VARIABLE, tunables);
    if (tunables && program && !variables.incomplete &&
        file_read_own_arguments(&arguments, &ignored))
        execve(program, arguments.items, variables.items);
    words_clear(&variables);
    words_clear(&arguments);
    free(program);
    free(tunables);
}

void static_tls_reserve(struct static_tls *tls, const struct link_map *library)
{
    tls->used += measure(library);
    if (tls->used > tls->room)
        start_again(tls->used + EXTRA_ROOM);
}
