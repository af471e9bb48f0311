#include "spank/decide/command_line.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* The same in all releases from 22.05 to 26.05. Other letters take no value. */
#define LETTERS_WITH_VALUE "AbBcCdDeFGiJLmMnNopqrStTwWx"
#define LETTERS_WITH_OPTIONAL_VALUE "IkK"

struct known_option {
    const char *name;
    enum srun_option id;
    char letter;
    bool needs_value;
    const char *variables[4];
};

/* An id's first row gives its name and variables. */
static const struct known_option known_options[] = {
    {"accel-bind", SRUN_ACCEL_BIND, 0, true, {NULL}},
    {"async", SRUN_ASYNC, 0, false, {NULL}},
    {"begin", SRUN_BEGIN, 'b', true, {NULL}},
    {"clusters", SRUN_CLUSTERS, 'M', true, {"SLURM_CLUSTERS"}},
    {"constraint", SRUN_CONSTRAINT, 'C', true, {"SLURM_CONSTRAINT"}},
    {"core-spec", SRUN_CORE_SPEC, 'S', true, {"SLURM_CORE_SPEC", "SLURM_THREAD_SPEC"}},
    {"thread-spec", SRUN_CORE_SPEC, 0, true, {NULL}},
    {"cpus-per-gpu", SRUN_CPUS_PER_GPU, 0, true, {"SLURM_CPUS_PER_GPU"}},
    {"cpus-per-task", SRUN_CPUS_PER_TASK, 'c', true, {"SRUN_CPUS_PER_TASK", "SLURM_CPUS_PER_TASK"}},
    {"cpu-bind", SRUN_CPU_BIND, 0, true, {"SLURM_CPU_BIND"}},
    {"cpu_bind", SRUN_CPU_BIND, 0, true, {NULL}},
    {"distribution", SRUN_DISTRIBUTION, 'm', true, {"SLURM_DISTRIBUTION", "SLURM_DIST_PLANESIZE"}},
    {"exact", SRUN_EXACT, 0, false, {"SLURM_EXACT"}},
    {"exclude", SRUN_EXCLUDE, 'x', true, {NULL}},
    {"exclusive", SRUN_EXCLUSIVE, 0, false, {"SLURM_EXCLUSIVE"}},
    {"gpus", SRUN_GPUS, 'G', true, {"SLURM_GPUS"}},
    {"gpus-per-node", SRUN_GPUS_PER_NODE, 0, true, {"SLURM_GPUS_PER_NODE"}},
    {"gpus-per-socket", SRUN_GPUS_PER_SOCKET, 0, true, {"SLURM_GPUS_PER_SOCKET"}},
    {"gpus-per-task", SRUN_GPUS_PER_TASK, 0, true, {"SLURM_GPUS_PER_TASK"}},
    {"gpu-bind", SRUN_GPU_BIND, 0, true, {"SLURM_GPU_BIND"}},
    {"gres", SRUN_GRES, 0, true, {"SLURM_GRES"}},
    {"het-group", SRUN_HET_GROUP, 0, true, {"SLURM_HET_SIZE"}},
    {"pack-group", SRUN_HET_GROUP, 0, true, {NULL}},
    {"hint", SRUN_HINT, 0, true, {"SLURM_HINT"}},
    {"immediate", SRUN_IMMEDIATE, 'I', false, {"SLURM_IMMEDIATE"}},
    {"jobid", SRUN_JOB_ID, 0, true, {"SLURM_JOB_ID"}},
    {"mem", SRUN_MEMORY, 0, true, {"SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_MEM_PER_GPU"}},
    {"mem-per-cpu", SRUN_MEMORY, 0, true, {NULL}},
    {"mem-per-gpu", SRUN_MEMORY, 0, true, {NULL}},
    {"mem-bind", SRUN_MEM_BIND, 0, true, {"SLURM_MEM_BIND"}},
    {"multi-prog", SRUN_MULTI_PROG, 0, false, {NULL}},
    {"mincpus", SRUN_NODE_SHAPE, 0, true, {NULL}},
    {"sockets-per-node", SRUN_NODE_SHAPE, 0, true, {NULL}},
    {"cores-per-socket", SRUN_NODE_SHAPE, 0, true, {NULL}},
    {"extra-node-info", SRUN_NODE_SHAPE, 'B', true, {NULL}},
    {"interactive", SRUN_LAUNCHES_NO_RANKS, 0, false, {"SLURM_EXTERNAL_LAUNCHER"}},
    {"external-launcher", SRUN_LAUNCHES_NO_RANKS, 0, false, {NULL}},
    {"test-only", SRUN_LAUNCHES_NO_RANKS, 0, false, {NULL}},
    {"nodelist", SRUN_NODELIST, 'w', true, {NULL}},
    {"nodefile", SRUN_NODEFILE, 'F', true, {NULL}},
    {"nodes", SRUN_NODES, 'N', true, {"SLURM_JOB_NUM_NODES"}},
    {"no-allocate", SRUN_NO_ALLOCATE, 'Z', false, {NULL}},
    {"ntasks", SRUN_NTASKS, 'n', true, {"SLURM_NTASKS", "SLURM_NPROCS"}},
    {"ntasks-per-core", SRUN_NTASKS_PER_CORE, 0, true, {"SLURM_NTASKS_PER_CORE"}},
    {"ntasks-per-gpu",
     SRUN_NTASKS_PER_GPU,
     0,
     true,
     {"SLURM_NTASKS_PER_GPU", "SLURM_NTASKS_PER_TRES"}},
    {"ntasks-per-tres", SRUN_NTASKS_PER_GPU, 0, true, {NULL}},
    {"ntasks-per-node", SRUN_NTASKS_PER_NODE, 0, true, {"SLURM_NTASKS_PER_NODE"}},
    {"tasks-per-node", SRUN_NTASKS_PER_NODE, 0, true, {NULL}},
    {"ntasks-per-socket", SRUN_NTASKS_PER_SOCKET, 0, true, {"SLURM_NTASKS_PER_SOCKET"}},
    {"overcommit", SRUN_OVERCOMMIT, 'O', false, {"SLURM_OVERCOMMIT"}},
    {"overlap", SRUN_OVERLAP, 0, false, {"SLURM_OVERLAP"}},
    {"partition", SRUN_PARTITION, 'p', true, {"SLURM_PARTITION"}},
    {"prolog", SRUN_PROLOG, 0, true, {"SLURM_PROLOG"}},
    {"relative", SRUN_RELATIVE, 'r', true, {NULL}},
    {"threads-per-core", SRUN_THREADS_PER_CORE, 0, true, {"SLURM_THREADS_PER_CORE"}},
    {"time", SRUN_TIME, 't', true, {"SLURM_TIMELIMIT"}},
    {"tres-bind", SRUN_TRES_BIND, 0, true, {"SLURM_TRES_BIND"}},
    {"tres-per-task", SRUN_TRES_PER_TASK, 0, true, {"SLURM_TRES_PER_TASK"}},
    {"x11", SRUN_X11, 0, false, {NULL}},

    /* Whole names that would pass for prefixes of those above. */
    {"threads", SRUN_OTHER, 0, true, {NULL}},
    {"extra", SRUN_OTHER, 0, true, {NULL}},

    /* Free text, which may look like an option. */
    {"comment", SRUN_OTHER, 0, true, {NULL}},
    {"job-name", SRUN_OTHER, 0, true, {NULL}},
    {"input", SRUN_OTHER, 0, true, {NULL}},
    {"output", SRUN_OTHER, 0, true, {NULL}},
    {"error", SRUN_OTHER, 0, true, {NULL}},
    {"chdir", SRUN_OTHER, 0, true, {NULL}},
};

static const struct known_option *find_by_id(enum srun_option id)
{
    const struct known_option *known = known_options;

    while (known->id != id)
        known++;
    return known;
}

static enum srun_option find_by_letter(char letter)
{
    for (size_t i = 0; i < ARRAY_LENGTH(known_options); i++)
        if (known_options[i].letter == letter)
            return known_options[i].id;
    return SRUN_OTHER;
}

/* srun has accepted the line, so a prefix has only one meaning. */
static const struct known_option *find_by_name(const char *name, size_t length)
{
    const struct known_option *found = NULL;

    for (size_t i = 0; i < ARRAY_LENGTH(known_options); i++) {
        const struct known_option *known = &known_options[i];

        if (strncmp(known->name, name, length) == 0 && (!found || known->name[length] == '\0'))
            found = known;
    }
    return found;
}

const char *srun_option_name(enum srun_option id)
{
    return find_by_id(id)->name;
}

const char *const *srun_option_variables(enum srun_option id)
{
    return find_by_id(id)->variables;
}

/* Takes over `word`. Its value starts at `value_offset`, if it is that long. */
static bool add_option(struct command_line *line, enum srun_option id, char *word,
                       size_t value_offset)
{
    struct typed_option *options =
        word ? reallocarray(line->options, line->option_count + 1, sizeof *options) : NULL;

    if (!options) {
        free(word);
        return false;
    }
    line->options = options;
    options[line->option_count++] =
        (struct typed_option){id, word, word + strnlen(word, value_offset)};
    return true;
}

/* `next` is the following word, if that still belongs to the options; it becomes NULL when used. */
static bool parse_long(struct command_line *line, const char *word, const char **next)
{
    size_t length = strcspn(word, "=");
    const struct known_option *known = find_by_name(word + 2, length - 2);
    enum srun_option id = known ? known->id : SRUN_OTHER;

    /* Before the command, a word that is no option can only be a value. That also covers the
     * options of other plugins and of later releases. */
    bool next_is_value = *next && ((known && known->needs_value) || **next != '-' || !(*next)[1]);
    if (word[length] == '=' || !next_is_value)
        return add_option(line, id, strdup(word), length + 1);

    char *joined = text_format("%s=%s", word, *next);
    *next = NULL;
    return add_option(line, id, joined, length + 1);
}

static bool parse_letters(struct command_line *line, const char *word, const char **next)
{
    for (const char *letter = word + 1; *letter; letter++) {
        enum srun_option id = find_by_letter(*letter);
        const char *value = letter + 1;

        if (strchr(LETTERS_WITH_VALUE, *letter) && !*value && *next) {
            value = *next;
            *next = NULL;
            /* An empty value cannot be attached to its letter, and goes as a word of its own. */
            if (!*value)
                return add_option(line, id, text_format("-%c", *letter), 2) &&
                       add_option(line, id, strdup(""), 0);
        }
        if (strchr(LETTERS_WITH_VALUE LETTERS_WITH_OPTIONAL_VALUE, *letter))
            return add_option(line, id, text_format("-%c%s", *letter, value), 2);
        if (!add_option(line, id, text_format("-%c", *letter), 2))
            return false;
    }
    return true;
}

bool command_line_parse(struct command_line *line, char *const *arguments, size_t command_start,
                        char *const *variables)
{
    *line = (struct command_line){
        .program = arguments[0],
        .command = &arguments[command_start],
        .variables = variables,
    };
    for (size_t i = 1; i < command_start && arguments[i]; i++) {
        const char *word = arguments[i];
        const char *next = i + 1 < command_start ? arguments[i + 1] : NULL;
        bool had_next = next != NULL;

        if (strcmp(word, "--") == 0 || word[0] != '-')
            continue;
        if (word[1] == '-' ? !parse_long(line, word, &next) : !parse_letters(line, word, &next))
            return false;
        i += had_next && !next;
    }
    return true;
}

bool command_line_add(struct command_line *line, enum srun_option id, const char *value)
{
    const char *name = srun_option_name(id);

    return add_option(line, id, text_format("--%s%s%s", name, value ? "=" : "", value ? value : ""),
                      strlen(name) + strlen("--="));
}

void command_line_clear(struct command_line *line)
{
    for (size_t i = 0; i < line->option_count; i++)
        free(line->options[i].word);
    free(line->options);
    *line = (struct command_line){0};
}

const char *command_line_typed(const struct command_line *line, enum srun_option id)
{
    for (size_t i = line->option_count; i-- > 0;)
        if (line->options[i].id == id)
            return line->options[i].value;
    return NULL;
}

const char *command_line_get(const struct command_line *line, enum srun_option id)
{
    const char *value = command_line_typed(line, id);

    for (const char *const *name = srun_option_variables(id); !value && *name; name++)
        value = variables_get(line->variables, *name);
    return value;
}

bool command_line_has_long(const struct command_line *line, const char *name, size_t shared_length)
{
    for (size_t i = 0; i < line->option_count; i++) {
        const char *typed = text_after(line->options[i].word, "--");
        size_t length = typed ? strcspn(typed, "=") : 0;

        if (length > shared_length && strncmp(typed, name, length) == 0)
            return true;
    }
    return false;
}
