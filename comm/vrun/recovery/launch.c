/* Slurm tells a task nothing of these options, so they are read from srun's command line. */
#include "comm/vrun/recovery/launch.h"

#include "comm/vrun/failure.h"
#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each is as the user has written it; "" if it has no value, and NULL if it is not given. */
struct srun_options {
    const char *no_kill;
    const char *kill_on_bad_exit;
    const char *wait;
};

/* mpirun and mpiexec start their daemons with srun, and the tasks inherit its variables. */
bool launch_is_by_srun(const struct boot *boot)
{
    return getenv("SLURM_STEP_ID") && boot->close && !boot->spawn &&
           !getenv("OMPI_COMM_WORLD_SIZE");
}

/* The caller frees it. NULL if scontrol cannot be asked. */
static char *ask_scontrol(void)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    FILE *pipe = popen("{ timeout 5 scontrol show step \"$SLURM_JOB_ID.$SLURM_STEP_ID\" &&"
                       " timeout 5 scontrol show config; } </dev/null 2>&1",
                       "re");
    char *text = pipe ? file_read_descriptor(fileno(pipe), MEBIBYTE, 0, NULL) : NULL;

    if (pipe)
        pclose(pipe);
    return text;
}

/* What follows the separator after the name, or NULL. */
static const char *find_value(const char *text, const char *name, char separator)
{
    const char *found = text ? strstr(text, name) : NULL;

    found = found ? strchr(found + strlen(name), separator) : NULL;
    return found ? found + 1 : NULL;
}

/* NULL unless that process is here, and is an srun of ours. */
static char *read_command_line(const char *process, size_t *length)
{
    char path[sizeof "/proc/4294967295/cmdline"];
    struct stat status;
    unsigned id;

    if (!process || !text_scan_number(&process, UINT32_MAX, &id))
        return NULL;
    snprintf(path, sizeof path, "/proc/%u/cmdline", id);

    char *words = stat(path, &status) == 0 && status.st_uid == getuid()
                      ? file_read(path, 16 * MEBIBYTE, length)
                      : NULL;
    if (words && strcmp(basename(words), "srun") == 0)
        return words;
    free(words);
    return NULL;
}

static void take_option(const char **value, const char *word, const char *letter, const char *name)
{
    const char *rest = text_after(word, name);

    if (rest && (!*rest || *rest == '='))
        *value = rest + (*rest == '=');
    else if (text_after(word, letter))
        *value = text_after(word, letter);
}

static void take_words(struct srun_options *options, const char *word, const char *end)
{
    for (; word < end && !strstr(word, "lama-vrun"); word += strlen(word) + 1) {
        if (options->wait && !*options->wait)
            options->wait = word;
        take_option(&options->no_kill, word, "-k", "--no-kill");
        take_option(&options->kill_on_bad_exit, word, "-K", "--kill-on-bad-exit");
        take_option(&options->wait, word, "-W", "--wait");
    }
}

static bool is_on(const char *value)
{
    return value && *text_skip_blanks(value) != '0' && strcasecmp(value, "off") != 0 &&
           strcasecmp(value, "no") != 0;
}

static const char *prefer_variable(const char *name, const char *setting)
{
    return getenv(name) ? getenv(name) : setting;
}

static void report(const struct srun_options *options, bool has_several_nodes)
{
    bool ends_for_node = has_several_nodes && !is_on(options->no_kill);
    bool ends_for_task = is_on(options->kill_on_bad_exit) || is_on(options->wait);

    if (ends_for_node || ends_for_task)
        host_say("in spite of the checkpoints in memory, Slurm will end this job if it loses a %s. "
                 "Give srun --no-kill -K0%s, and give sbatch or salloc --no-kill",
                 ends_for_task ? "process" : "node", is_on(options->wait) ? " --wait=0" : "");
}

void launch_check_srun(bool has_several_nodes)
{
    char *shown = ask_scontrol();
    size_t length = 0;
    char *words = read_command_line(find_value(shown, "SrunHost:Pid=", ':'), &length);
    struct srun_options options = {
        getenv("SLURM_NO_KILL"),
        prefer_variable("SLURM_KILL_BAD_EXIT", find_value(shown, "\nKillOnBadExit", '=')),
        prefer_variable("SLURM_WAIT", find_value(shown, "\nWaitTime", '='))};

    if (words) {
        take_words(&options, words, words + length);
        report(&options, has_several_nodes);
    } else if (!options.no_kill) {
        host_say(
            "the job survives a loss only if srun has --no-kill -K0, which cannot be seen from "
            "this node");
    }
    free(words);
    free(shown);
}
