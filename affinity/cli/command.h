/* The subcommands of `lama`, and what they share. */
#ifndef AFFINITY_CLI_COMMAND_H
#define AFFINITY_CLI_COMMAND_H

#include "affinity/report/report.h"
#include "common/error.h"

/* argv[0] is the subcommand's name. On failure, main() prints the error, if it has a text, and
 * exits with its kind. */
bool command_plan(int argc, char **argv, struct error *error);
bool command_exec(int argc, char **argv, struct error *error);
bool command_translate(int argc, char **argv, struct error *error);
bool command_doctor(int argc, char **argv, struct error *error);
bool command_observe(int argc, char **argv, struct error *error);
bool command_traffic(int argc, char **argv, struct error *error);
bool command_explore(int argc, char **argv, struct error *error);
bool command_order(int argc, char **argv, struct error *error);
bool command_describe(int argc, char **argv, struct error *error);
bool command_check(int argc, char **argv, struct error *error);

/* Sets the error for a '?' or ':' from getopt_long(), and returns false. */
bool command_refuse_option(int getopt_result, char **argv, struct error *error);

/* Sets the width and the colour for standard output. */
void command_suit_terminal(struct report *report);

#endif
