#include "common/elf_image.h"

#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const ElfW(Ehdr) * header_of(const struct elf_image *image)
{
    return (const void *)image->bytes;
}

bool elf_image_open(struct elf_image *image, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    void *bytes = MAP_FAILED;
    struct stat status;

    if (descriptor < 0)
        return false;
    if (fstat(descriptor, &status) == 0 && status.st_size >= (off_t)sizeof(ElfW(Ehdr)))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    *image = (struct elf_image){bytes, (size_t)status.st_size};
    if (memcmp(bytes, ELFMAG, SELFMAG) == 0 && header_of(image)->e_ehsize == sizeof(ElfW(Ehdr)))
        return true;
    elf_image_close(image);
    return false;
}

void elf_image_close(struct elf_image *image)
{
    munmap((void *)image->bytes, image->size);
}

/* NULL unless they are all within the file. */
static const void *find_bytes(const struct elf_image *image, size_t offset, size_t size)
{
    return offset <= image->size && size <= image->size - offset ? image->bytes + offset : NULL;
}

static const void *find_table(const struct elf_image *image, size_t offset, size_t size)
{
    return offset % alignof(ElfW(Addr)) == 0 ? find_bytes(image, offset, size) : NULL;
}

const ElfW(Phdr) * elf_image_find_segment(const struct elf_image *image, ElfW(Word) type)
{
    const ElfW(Ehdr) *header = header_of(image);
    const ElfW(Phdr) *segments =
        find_table(image, header->e_phoff, header->e_phnum * sizeof *segments);

    for (size_t i = 0; segments && i < header->e_phnum; i++)
        if (segments[i].p_type == type)
            return &segments[i];
    return NULL;
}

const void *elf_image_find_section(const struct elf_image *image, const char *name, size_t *size)
{
    const ElfW(Ehdr) *header = header_of(image);
    const ElfW(Shdr) *sections =
        find_table(image, header->e_shoff, header->e_shnum * sizeof *sections);

    if (!sections || header->e_shstrndx >= header->e_shnum)
        return NULL;
    for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++) {
        const char *own_name = find_bytes(
            image, sections[header->e_shstrndx].sh_offset + section->sh_name, strlen(name) + 1);

        if (own_name && memcmp(own_name, name, strlen(name) + 1) == 0) {
            *size = section->sh_size;
            return find_bytes(image, section->sh_offset, section->sh_size);
        }
    }
    return NULL;
}
