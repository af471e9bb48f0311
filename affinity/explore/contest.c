#include "affinity/explore/contest.h"

#include "affinity/explore/run.h"
#include "affinity/explore/score.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 24,
    PATIENCE_FACTOR = 10,
    PATIENCE_SECONDS = 10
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

/* The program's last line, and Slurm's first error, which tells of a signal or a missing program.
 * Slurm's later lines only tell how the rest was ended. */
static void write_last_words(char *output)
{
    const char *last = NULL;
    const char *slurms = NULL;

    for (char *line; (line = strsep(&output, "\n"));) {
        bool is_slurms = (text_after(line, "srun: ") || text_after(line, "slurmstepd") ||
                          text_after(line, "error: execve")) &&
                         !strstr(line, "lama: ");

        if (*text_trim(line) && !is_slurms)
            last = line;
        else if (!slurms && strstr(line, "error: "))
            slurms = line;
    }
    fputs(last ? text_quote(last).text : "no output", stderr);
    if (slurms)
        fprintf(stderr, " (%s)", text_quote(slurms).text);
    fputc('\n', stderr);
}

static void note_run(const struct contest *contest, struct contender *contender, struct run *run)
{
    double score = run->seconds;
    struct error error;

    if (run->end == RUN_INTERRUPTED)
        return;
    if (run->end == RUN_SUCCEEDED &&
        (!contest->metric || score_find(contest->metric, run->output, &score, &error))) {
        contender->scores[contender->score_count++] = score;
        contender->longest_seconds = fmax(contender->longest_seconds, run->seconds);
        return;
    }
    contender->failure_count++;
    fprintf(stderr, "lama: the run with %s ", contender->options);
    if (run->end == RUN_SUCCEEDED)
        fprintf(stderr, "has printed %s. Its last line: ", error.text);
    else if (run->end == RUN_FAILED)
        fprintf(stderr, "has failed with status %d: ", run->status);
    else
        fprintf(stderr, "has been ended after %.0f s, unfinished: ", run->seconds);
    write_last_words(run->output);
}

/* A run that hangs must not take the time of all the others. */
static double find_patience(const struct contest *contest)
{
    double longest = 0;

    for (unsigned i = 0; i < contest->count; i++)
        longest = fmax(longest, contest->contenders[i].longest_seconds);
    return longest > 0 ? PATIENCE_FACTOR * longest + PATIENCE_SECONDS : INFINITY;
}

/* False if there is no time for it. One that has failed twice without a score is given up. */
static bool take_turn(const struct contest *contest, struct contender *contender,
                      struct progress *progress)
{
    double end = progress->began + contest->budget_seconds;

    if (contender->failure_count >= 2 && contender->score_count == 0)
        return true;
    if (run_now() + contender->longest_seconds > end)
        return false;
    progress->running = contender;
    draw_bar(progress);
    if (!progress->is_on_terminal)
        fputc('\n', stderr);

    double deadline = fmin(end, run_now() + find_patience(contest));
    struct run run = run_command(contender->command.items, deadline,
                                 progress->is_on_terminal ? redraw_bar : NULL, progress);
    end_bar(progress);
    note_run(contest, contender, &run);
    free(run.output);
    return run.end != RUN_INTERRUPTED && (run.end != RUN_OUT_OF_TIME || deadline < end);
}

/* Each round starts one contender later, so that none always follows the same other. */
void contest_run(struct contest *contest)
{
    struct progress progress = {.total = contest->count * contest->rounds,
                                .began = run_now(),
                                .is_on_terminal = isatty(STDERR_FILENO)};
    unsigned taken = 0;

    for (unsigned i = 0; i < contest->count; i++)
        contest->contenders[i].scores = allocate(contest->rounds, sizeof(double));
    for (; progress.done < progress.total && !run_interruption(); progress.done++) {
        unsigned next = (progress.done + progress.done / contest->count) % contest->count;

        taken += take_turn(contest, &contest->contenders[next], &progress);
    }
    if (taken < progress.total)
        fprintf(stderr, "lama: %s after %u of %u runs\n",
                run_interruption() ? "interrupted" : "the time of --budget is up", taken,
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
