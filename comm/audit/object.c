#include "comm/audit/object.h"

#include <stdint.h>
#include <string.h>

/* DT_GNU_HASH. A Bloom filter follows, then the buckets, and then the symbols' hashes. */
struct gnu_hash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_words;
    uint32_t filter_shift;
    ElfW(Addr) filter[];
};

/* 0 if there is no such entry. */
static ElfW(Xword) find_value(const struct link_map *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* glibc adds the base to these addresses, except where the dynamic section is read-only. */
static const void *find_table(const struct link_map *object, ElfW(Sxword) tag)
{
    ElfW(Addr) address = find_value(object, tag);

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF has addresses as numbers */
    return (const void *)(address && address < object->l_addr ? object->l_addr + address : address);
}

static bool is_definition(const struct link_map *object, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)find_table(object, DT_SYMTAB) + index;
    const char *names = find_table(object, DT_STRTAB);

    return symbol->st_shndx != SHN_UNDEF && strcmp(names + symbol->st_name, name) == 0;
}

static bool search_gnu_hash(const struct link_map *object, const struct gnu_hash *table,
                            const char *name)
{
    const uint32_t *buckets = (const void *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = 5381;

    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    /* The lowest bit of a symbol's hash marks the end of its bucket. */
    for (uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : 0; index;
         index = hashes[index - table->first_symbol] & 1 ? 0 : index + 1)
        if ((hashes[index - table->first_symbol] | 1) == (hash | 1) &&
            is_definition(object, index, name))
            return true;
    return false;
}

bool object_defines(const struct link_map *object, const char *symbol)
{
    const struct gnu_hash *table = find_table(object, DT_GNU_HASH);
    const Elf_Symndx *old_table = find_table(object, DT_HASH); /* [1] is the count of symbols */

    if (table)
        return search_gnu_hash(object, table, symbol);
    for (uint32_t index = 1; old_table && index < old_table[1]; index++)
        if (is_definition(object, index, symbol))
            return true;
    return false;
}

bool object_needs(const struct link_map *object, const char *library)
{
    const char *names = find_table(object, DT_STRTAB);

    for (const ElfW(Dyn) *entry = object->l_ld; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(names + entry->d_un.d_val, library) == 0)
            return true;
    return false;
}

bool object_has_flag(const struct link_map *object, ElfW(Xword) flag)
{
    return find_value(object, DT_FLAGS) & flag;
}
