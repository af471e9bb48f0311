#include "comm/fortran/texts.h"

#include "comm/fortran/failure.h"
#include "comm/fortran/sentinels.h"

#include <stdlib.h>
#include <string.h>

static size_t trim(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

char *texts_import(const char *text, size_t length)
{
    length = trim(text, length);
    return memcpy(fortran_allocate(length + 1, 1), text, length);
}

char *texts_import_stripped(const char *text, size_t length)
{
    size_t blanks = 0;

    while (blanks < length && text[blanks] == ' ')
        blanks++;
    return texts_import(text + blanks, length - blanks);
}

char *texts_expect(struct answer *answer)
{
    return memset(answer->text, ' ', sizeof answer->text);
}

void texts_export(const struct answer *answer, char *text, size_t length)
{
    size_t written = strnlen(answer->text, sizeof answer->text);

    if (written == sizeof answer->text)
        return;
    memset(text, ' ', length);
    memcpy(text, answer->text, written < length ? written : length);
}

int texts_size_for(int length)
{
    if (length >= (int)sizeof(struct answer))
        return sizeof(struct answer);
    return length > 0 ? length + 1 : length;
}

bool texts_matter(MPI_Comm comm, int root)
{
    int rank;

    return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

static char **import_spaced(const char *texts, size_t length, size_t spacing, size_t count)
{
    char **list = fortran_allocate(count + 1, sizeof *list);

    for (size_t i = 0; i < count; i++)
        list[i] = texts_import_stripped(texts + i * spacing, length);
    return list;
}

char **texts_import_list(const char *texts, size_t length, int count)
{
    return import_spaced(texts, length, length, count > 0 ? (size_t)count : 0);
}

char **texts_import_arguments(const char *texts, size_t length, int stride)
{
    size_t spacing = length * (size_t)stride;
    size_t count = 0;

    if (sentinel_is_no_arguments(texts))
        return MPI_ARGV_NULL;
    while (trim(texts + count * spacing, length) > 0)
        count++;
    return import_spaced(texts, length, spacing, count);
}

char ***texts_import_table(const char *texts, size_t length, int rows)
{
    if (sentinel_is_no_arguments(texts) || rows <= 0)
        return MPI_ARGVS_NULL;

    char ***table = fortran_allocate((size_t)rows, sizeof *table);
    for (int row = 0; row < rows; row++)
        table[row] = texts_import_arguments(texts + (size_t)row * length, length, rows);
    return table;
}

void texts_free_list(char **list)
{
    for (char **text = list; text && *text; text++)
        free(*text);
    free(list);
}

void texts_free_table(char ***table, int rows)
{
    for (int row = 0; table && row < rows; row++)
        texts_free_list(table[row]);
    free(table);
}
