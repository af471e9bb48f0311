/* A look into a program or a shared library on disk. The file may hold anything. */
#ifndef COMMON_ELF_IMAGE_H
#define COMMON_ELF_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct elf_image {
    const char *bytes;
    size_t size;
};

/* False, with nothing to close, unless it is a readable ELF file of our own word size. */
bool elf_image_open(struct elf_image *image, const char *path);
void elf_image_close(struct elf_image *image);

/* The first of this type, such as PT_INTERP, or NULL. */
const ElfW(Phdr) * elf_image_find_segment(const struct elf_image *image, ElfW(Word) type);

/* The contents, and their size; NULL if there is no such section. */
const void *elf_image_find_section(const struct elf_image *image, const char *name, size_t *size);

#endif
