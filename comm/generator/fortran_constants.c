/* Fortran's constants, which are read from C's headers, and its types for handles. */
#include "comm/generator/fortran.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct constant {
    const char *name;
    const char *type; /* in C */
    long value;
    struct constant *next;
};

/* Takes a number, perhaps in parentheses and after a cast, or the name of an earlier constant. */
static bool evaluate(char *text, const struct constant *earlier, struct constant *constant)
{
    char *end;

    text += strspn(text, "(");
    constant->type = "int";
    if (isalpha((unsigned char)*text)) {
        const char *word = take_word(&text);

        while (earlier && strcmp(earlier->name, word) != 0)
            earlier = earlier->next;
        if (earlier) {
            constant->type = earlier->type;
            constant->value = earlier->value;
            return *text == '\n';
        }
        if (*text != ')' || !fortran_type(word, F77))
            return false;
        constant->type = word;
        text += strspn(text, ")(");
    }
    constant->value = strtol(text, &end, 0);
    if (strcmp(constant->type, "MPI_Offset") != 0)
        constant->value = (int32_t)(uint32_t)constant->value;
    return end != text && strchr("\n/", end[strspn(end, ") ")]);
}

/* Fortran has these under other names, or with other values. */
static void adapt(struct constant *constant)
{
    long kind = constant->value >> 24;

    if (strncmp(constant->name, "MPI_F_", strlen("MPI_F_")) == 0) {
        constant->name = format_text("MPI_%s", constant->name + strlen("MPI_F_"));
        constant->value += strcmp(constant->name, "MPI_STATUS_SIZE") != 0; /* an index */
    } else if (strncmp(constant->name, "MPI_MAX_", strlen("MPI_MAX_")) == 0) {
        constant->value--; /* a text has no null */
    } else if (strcmp(constant->type, "int") == 0 && (kind == 0x64 || kind == 0x66)) {
        constant->value++; /* a predefined key, as in MPICH */
    }
}

static void read_header(const char *path, struct constant **constants)
{
    FILE *file = fopen(path, "r");
    struct constant **end = constants;
    char *line = NULL;
    size_t room = 0;

    while (*end)
        end = &(*end)->next;
    while (file && getline(&line, &room, file) >= 0) {
        if (strncmp(line, "#define MPI", strlen("#define MPI")) != 0)
            continue;

        char *text = line + strlen("#define ");
        struct constant constant = {.name = take_word(&text)};
        if (text[-1] != ' ' || strncmp(constant.name, "MPI_T_", strlen("MPI_T_")) == 0 ||
            !evaluate(text, *constants, &constant))
            continue;
        adapt(&constant);
        *end = memcpy(allocate(sizeof constant), &constant, sizeof constant);
        end = &(*end)->next;
    }
    if (!file || ferror(file))
        fail_at(NULL, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    free(line);
}

static const struct constant *list_constants(void)
{
    static struct constant kinds[] = {
        {"MPI_INTEGER_KIND", "int", 4, &kinds[1]},
        {"MPI_ADDRESS_KIND", "int", 8, &kinds[2]},
        {"MPI_COUNT_KIND", "int", 8, &kinds[3]},
        {"MPI_OFFSET_KIND", "int", 8, NULL},
    };
    struct constant *constants = kinds;

    read_header("comm/include/mpi.h", &constants);
    read_header("comm/include/mpi_constants.h", &constants);
    return constants;
}

static bool is_handle(const struct constant *constant)
{
    return strcmp(fortran_type(constant->type, F77), fortran_type(constant->type, F08)) != 0;
}

/* Statements lie between the columns 7 and 72, so that they are valid in fixed and in free form. */
void write_f77_constants(const struct entry *entries)
{
    (void)entries;
    puts("!     LAMA's MPI library, for Fortran in fixed or free form.");
    for (const struct constant *each = list_constants(); each; each = each->next)
        printf("      %s %s\n      PARAMETER (%s=%ld)\n",
               fortran_change_case(fortran_type(each->type, F77), toupper), each->name, each->name,
               each->value);
}

void write_f08_constants(const struct entry *entries)
{
    (void)entries;
    for (const struct constant *each = list_constants(); each; each = each->next)
        printf("%s, parameter :: %s = %s(%ld)\n", fortran_type(each->type, F08), each->name,
               is_handle(each) ? each->type : "", each->value);
}

static void write_comparison(const char *family, const char *symbol, const char *relation)
{
    printf("private :: MPI_%s_%s\n"
           "interface operator(%s)\n"
           "    elemental module function MPI_%s_%s(left, right) result(holds)\n"
           "        type(MPI_%s), intent(in) :: left, right\n"
           "        logical :: holds\n"
           "    end function\n"
           "end interface\n",
           family, relation, symbol, family, relation, family);
}

void write_fortran_handles(const struct entry *entries)
{
    (void)entries;
    for (const char *const *family = handle_classes; *family; family++) {
        printf("type, bind(C) :: MPI_%s\n    integer :: MPI_VAL\nend type\n", *family);
        write_comparison(*family, "==", "eq");
        write_comparison(*family, "/=", "neq");
    }
}

/* The hash is the one that gfortran computes. MPICH defines each type in two modules. */
static void write_derived_type(const char *name, const char *type)
{
    static const char *const modules[] = {"mpi_f08_types", "mpi_constants"};

    for (size_t i = 0; i < sizeof modules / sizeof *modules; i++) {
        uint32_t hash = 0;

        for (const char *letter = format_text("%s_Mpi_%s", modules[i], name); *letter; letter++)
            hash = hash * 65599 + (unsigned char)*letter;
        printf("DERIVED_TYPE(%s, %s, %s, %u);\n", modules[i], name, type, hash % 100000000);
    }
}

void write_fortran_types(const struct entry *entries)
{
    (void)entries;
    puts("/* Generated from mpi.h. */\n#include \"comm/fortran/derived_types.h\"\n");
    write_derived_type("status", "MPI_Status");
    for (const char *const *family = handle_classes; *family; family++) {
        const char *name = fortran_change_case(*family, tolower);

        write_derived_type(name, "int");
        printf("COMPARISONS(\"%s\");\n", name);
    }
    for (const struct constant *each = list_constants(); each; each = each->next)
        if (is_handle(each))
            printf("HANDLE_CONSTANT(%s, %ld);\n", fortran_change_case(each->name, tolower),
                   each->value);
}
