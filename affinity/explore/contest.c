#include "affinity/explore/contest.h"

#include "affinity/explore/run.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 24
};

struct progress {
    unsigned done;
    unsigned total;
    double began;
    const struct contender *running;
    bool is_on_terminal;
};

static void draw_bar(const struct progress *progress)
{
    fputs(progress->is_on_terminal ? "\r\033[K[" : "[", stderr);
    for (unsigned i = 0; i < BAR_WIDTH; i++)
        fputc(i < BAR_WIDTH * progress->done / progress->total ? '#' : '.', stderr);
    fprintf(stderr, "] %u/%u, %.0f s  %.*s", progress->done, progress->total,
            run_now() - progress->began, progress->is_on_terminal ? 32 : 256,
            progress->running->options);
}

static void redraw_bar(void *progress)
{
    draw_bar(progress);
}

static void end_bar(const struct progress *progress)
{
    if (progress->is_on_terminal)
        fputs("\r\033[K", stderr);
}

/* The number in the last match's first group, or else the first number from the match's end on. */
static bool find_score(const regex_t *metric, const char *output, double *score)
{
    const char *found = NULL;
    regmatch_t matches[2];

    for (const char *at = output;
         *at &&
         regexec(metric, at, 2, matches, at > output && at[-1] != '\n' ? REG_NOTBOL : 0) == 0;
         at += matches[0].rm_eo > 0 ? matches[0].rm_eo : 1)
        found = at + (matches[1].rm_so >= 0 ? matches[1].rm_so : matches[0].rm_eo);
    for (; found && *found && *found != '\n'; found++) {
        char *end;

        if (strchr("+-.0123456789", *found) && (*score = strtod(found, &end), end > found))
            return isfinite(*score);
    }
    return false;
}

/* srun's own last lines only say that a task has failed. */
static struct quoted find_last_words(char *output)
{
    const char *telling = "";
    const char *last = "no output";

    for (char *line; (line = strsep(&output, "\n"));) {
        last = *text_trim(line) ? line : last;
        if (*line && ((!text_after(line, "srun: ") && !text_after(line, "slurmstepd")) ||
                      strstr(line, "lama: ")))
            telling = line;
    }
    return text_quote(*telling ? telling : last);
}

static void note_run(const struct contest *contest, struct contender *contender, struct run *run)
{
    double score = run->seconds;

    contender->longest_seconds = fmax(contender->longest_seconds, run->seconds);
    if (run->end == RUN_SUCCEEDED &&
        (!contest->metric || find_score(contest->metric, run->output, &score))) {
        contender->scores[contender->score_count++] = score;
    } else if (run->end == RUN_SUCCEEDED) {
        contender->failure_count++;
        fprintf(stderr,
                "lama: the run with %s has printed no number for --metric. Its last line: %s\n",
                contender->options, find_last_words(run->output).text);
    } else if (run->end == RUN_FAILED) {
        contender->failure_count++;
        fprintf(stderr, "lama: the run with %s has failed with status %d: %s\n", contender->options,
                run->status, find_last_words(run->output).text);
    }
}

/* False if the contest is over. One that has failed twice without a score is given up. */
static bool take_turn(const struct contest *contest, struct contender *contender,
                      struct progress *progress)
{
    double deadline = progress->began + contest->budget_seconds;

    if (run_interruption() || run_now() + contender->longest_seconds > deadline)
        return false;
    if (contender->failure_count >= 2 && contender->score_count == 0)
        return true;
    progress->running = contender;
    draw_bar(progress);
    if (!progress->is_on_terminal)
        fputc('\n', stderr);

    struct run run = run_command(contender->command.items, deadline,
                                 progress->is_on_terminal ? redraw_bar : NULL, progress);
    end_bar(progress);
    note_run(contest, contender, &run);
    free(run.output);
    return run.end == RUN_SUCCEEDED || run.end == RUN_FAILED;
}

/* Each round starts one contender later, so that none always follows the same other. */
void contest_run(struct contest *contest)
{
    struct progress progress = {.total = contest->count * contest->rounds,
                                .began = run_now(),
                                .is_on_terminal = isatty(STDERR_FILENO)};

    for (unsigned i = 0; i < contest->count; i++)
        contest->contenders[i].scores = allocate(contest->rounds, sizeof(double));
    while (
        progress.done < progress.total &&
        take_turn(
            contest,
            &contest->contenders[(progress.done + progress.done / contest->count) % contest->count],
            &progress))
        progress.done++;
    if (progress.done < progress.total)
        fprintf(stderr, "lama: %s after %u of %u runs\n",
                run_interruption() ? "interrupted" : "the time of --budget is up", progress.done,
                progress.total);
}

void contest_clear(struct contest *contest)
{
    for (unsigned i = 0; i < contest->count; i++) {
        words_clear(&contest->contenders[i].command);
        free(contest->contenders[i].options);
        free(contest->contenders[i].scores);
    }
    free(contest->contenders);
    contest->contenders = NULL;
    contest->count = 0;
}
