#include "affinity/translate/launchers.h"

#include "common/text.h"

#include <string.h>

enum {
    MOST_CANDIDATES = 4
};

/* The likeliest first. */
struct candidates {
    const struct old_launcher *list[MOST_CANDIDATES + 1];
};

const struct old_launcher *launchers_find(const char *name, struct error *error)
{
    static const struct old_launcher *const launchers[] = {
        &old_srun, &old_srun_22_05, &old_open_mpi, &old_open_mpi_5, &old_hydra, &old_pals};

    error_malformed(error, "--launcher=%s: there is no such launcher. Write ",
                    text_quote(name).text);
    for (size_t i = 0; i < ARRAY_LENGTH(launchers); i++) {
        if (text_is_word(name, launchers[i]->name))
            return launchers[i];
        error_append(error, "%s%s",
                     i == 0                            ? ""
                     : i + 1 < ARRAY_LENGTH(launchers) ? ", "
                                                       : " or ",
                     launchers[i]->name);
    }
    return NULL;
}

/* Whether the line, read as that launcher's, has an option in just this spelling. */
static bool has_option(const struct old_launcher *launcher, char *const *words, const char *name)
{
    struct old_line line;
    struct error ignored;
    bool has = false;

    old_line_parse(&line, &launcher->syntax, words + 1, &ignored);
    for (size_t i = 0; i < line.count; i++)
        has |= strcmp(line.options[i].name, name) == 0;
    old_line_clear(&line);
    return has;
}

/* All three families call themselves mpirun and mpiexec, and take some of each other's options.
 * Their manuals differ in the number of dashes. */
static struct candidates find_candidates(char *const *words, const struct old_launcher *local_srun)
{
    const char *name = basename(words[0]);
    bool is_mpiexec = text_after(name, "mpiexec") != NULL;

    if (strcmp(name, "srun") == 0)
        return (struct candidates){{local_srun}};
    if (strcmp(name, "prterun") == 0)
        return (struct candidates){{&old_open_mpi_5}};
    if (!is_mpiexec && !text_after(name, "mpirun") && strcmp(name, "orterun") != 0)
        return (struct candidates){0};
    if (strstr(words[0], "openmpi") || strcmp(name, "orterun") == 0)
        return (struct candidates){{&old_open_mpi, &old_open_mpi_5}};
    if (strstr(name, "mpich") || strstr(name, "hydra"))
        return (struct candidates){{&old_hydra}};
    if (strstr(words[0], "/pals/"))
        return (struct candidates){{&old_pals}};
    if (has_option(&old_pals, words, "--cpu-bind") || has_option(&old_pals, words, "--depth") ||
        has_option(&old_pals, words, "--ppn"))
        return (struct candidates){{&old_pals, &old_hydra, &old_open_mpi, &old_open_mpi_5}};
    if (strstr(words[0], "mpich") ||
        (is_mpiexec && !has_option(&old_open_mpi, words, "--bind-to") &&
         !has_option(&old_open_mpi, words, "--map-by")))
        return (struct candidates){{&old_hydra, &old_open_mpi, &old_open_mpi_5, &old_pals}};
    return (struct candidates){{&old_open_mpi, &old_open_mpi_5, &old_hydra, &old_pals}};
}

const struct old_launcher *launchers_place(struct old_job *job, char *const *words,
                                           const struct old_launcher *chosen,
                                           const struct old_launcher *local_srun,
                                           struct error *error)
{
    struct candidates candidates =
        chosen ? (struct candidates){{chosen}} : find_candidates(words, local_srun);
    size_t most_understood = 0;

    error_malformed(error,
                    "'%s' is no launcher that is known. After --, write srun, mpirun or mpiexec "
                    "and then its options, without quotes around the whole",
                    text_quote(words[0]).text);
    for (const struct old_launcher **each = candidates.list; *each; each++) {
        const struct old_syntax *syntax = &(*each)->syntax;
        struct error own = {0};

        old_job_clear(job);

        bool parsed = old_line_parse(&job->line, syntax, words + 1, &own);
        if (parsed && old_line_check(&job->line, syntax, &own) && (*each)->place(job, &own))
            return *each;

        /* The error is that of the launcher which got furthest. */
        size_t understood = 1 + job->line.count + parsed;
        if (understood > most_understood || own.kind == ERROR_UNMET) {
            most_understood = understood;
            *error = own;
            if (parsed && candidates.list[1])
                error_append(error, " (read as %s; see --launcher)", syntax->title);
        }
        if (own.kind == ERROR_UNMET)
            break;
    }
    return NULL;
}
