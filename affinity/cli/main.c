#include "affinity/cli/command.h"
#include "affinity/cli/observer.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 100
};

static const struct {
    const char *name;
    const char *summary;
    bool (*run)(int argc, char **argv, struct error *error);
} commands[] = {
    {"plan", "show where the ranks of a request would run", command_plan},
    {"exec", "bind one task from inside, under srun, mpirun or mpiexec", command_exec},
    {"translate", "turn a line of srun, mpirun or mpiexec into our options", command_translate},
    {"doctor", "say what is wrong with the placement of a running job", command_doctor},
    {"traffic", "analyse what the ranks of a program send each other", command_traffic},
    {"explore", "try the maps on a program, and find the fastest", command_explore},
    {"check", "check a site file, or the installation of the plugin", command_check},
    {"describe", "store the cluster's types of node, for plan --partition", command_describe},
    {ORDER_COMMAND, NULL, command_order},     /* only for srun */
    {OBSERVE_COMMAND, NULL, command_observe}, /* only for the doctor */
};

bool command_refuse_option(int getopt_result, char **argv, struct error *error)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    bool is_letter = optopt > 0 && optopt <= '~' && !text_after(argv[optind - 1], "--");
    struct quoted option = text_quote(is_letter ? letter : argv[optind - 1]);

    if (getopt_result == ':')
        error_malformed(error, "%s needs a value", option.text);
    else if (optopt && !is_letter)
        error_malformed(error, "%s: this option takes no value", option.text);
    else if (text_after(option.text, "--lama-"))
        error_malformed(error, "%s is srun's spelling. Here write --%s", option.text,
                        text_after(option.text, "--lama-"));
    else
        error_malformed(error, "%s is unknown or ambiguous", option.text);
    error_append(error, ". See 'lama %s --help'", argv[0]);
    return false;
}

void command_suit_terminal(struct report *report)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    struct winsize window = {0};

    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    report->width = window.ws_col > 0 ? window.ws_col : USUAL_WIDTH;
    report->has_colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                         !(terminal && strcmp(terminal, "dumb") == 0);
}

static void print_help(void)
{
    puts("Usage: lama COMMAND [OPTION]...\n"
         "Place the ranks of a parallel program on the hardware.\n");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (commands[i].summary)
            printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    puts("\n'lama COMMAND --help' lists a command's options, and 'lama --version' the release.");
}

static bool run(int argc, char **argv, struct error *error)
{
    if (argc < 2)
        return error_malformed(error, "a command is missing. See 'lama --help'");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1, error);

    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        print_help();
    else if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
        puts("lama " PACKAGE_VERSION);
    else
        return error_malformed(error, "there is no command '%s'. See 'lama --help'",
                               text_quote(argv[1]).text);
    return true;
}

int main(int argc, char **argv)
{
    struct error error = {0};

    if (run(argc, argv, &error)) {
        if (fflush(stdout) == 0 && !ferror(stdout))
            return 0;
        error_unmet(&error, "cannot write the output: %s", strerror(errno));
    }
    fflush(stdout);
    if (*error.text)
        fprintf(stderr, "lama: %s\n", error.text);
    return (int)error.kind;
}
