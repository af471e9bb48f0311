/* A difference counts only if every run of one beats every run of the other. By chance, a
 * given one does so once in 70 times with four runs each, and once in 252 with five. */
#include "affinity/explore/contest.h"

#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <math.h>

enum {
    LEAST_RUNS_TO_TELL = 4
};

static int compare_scores(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double find_median(const struct contender *contender)
{
    return (contender->scores[(contender->score_count - 1) / 2] +
            contender->scores[contender->score_count / 2]) /
           2;
}

static bool is_sound(const struct contender *contender)
{
    return contender->score_count > contender->failure_count;
}

/* Lower is better, whatever the scores are. */
static int find_class(const struct contender *contender)
{
    return !is_sound(contender) + (contender->score_count == 0);
}

/* The best first; then those that fail as often as not; and last those without a score. */
static int compare_contenders(const void *left_pointer, const void *right_pointer, void *contest)
{
    const struct contender *left = *(const struct contender *const *)left_pointer;
    const struct contender *right = *(const struct contender *const *)right_pointer;

    if (find_class(left) != find_class(right))
        return find_class(left) - find_class(right);
    if (left->score_count == 0 || find_median(left) == find_median(right))
        return (left > right) - (left < right);
    return (find_median(left) < find_median(right)) != ((const struct contest *)contest)->maximises
               ? -1
               : 1;
}

static bool can_tell(const struct contender *contender, const struct contender *other)
{
    return contender->score_count >= LEAST_RUNS_TO_TELL && other->score_count >= LEAST_RUNS_TO_TELL;
}

static bool differs(const struct contender *contender, const struct contender *other)
{
    return can_tell(contender, other) &&
           (contender->scores[0] > other->scores[other->score_count - 1] ||
            other->scores[0] > contender->scores[contender->score_count - 1]);
}

/* Four digits, or all those before the point. */
static struct quoted format_score(double score)
{
    struct quoted shown;

    snprintf(shown.text, sizeof shown.text,
             fabs(score) >= 1e3 && fabs(score) < 1e10 ? "%.0f" : "%.4g", score);
    return shown;
}

static void write_row(FILE *stream, const struct contender *contender,
                      const struct contender *standard)
{
    if (contender->score_count == 0)
        fprintf(stream, "%10s %10s %10s %4u", "-", "-", "-", 0U);
    else
        fprintf(stream, "%10s %10s %10s %4u", format_score(find_median(contender)).text,
                format_score(contender->scores[0]).text,
                format_score(contender->scores[contender->score_count - 1]).text,
                contender->score_count);
    if (contender == standard || contender->score_count == 0 || standard->score_count == 0 ||
        find_median(standard) == 0)
        fprintf(stream, "  %-15s", contender == standard ? "the default" : "");
    else
        fprintf(stream, "  %+7.1f%% %-6s",
                100 * (find_median(contender) - find_median(standard)) /
                    fabs(find_median(standard)),
                differs(contender, standard) ? "" : "noise");
    fprintf(stream, "  %s", contender->options);
    if (contender->failure_count > 0)
        fprintf(stream, "  (%u failed)", contender->failure_count);
    fputc('\n', stream);
}

static void write_conclusion(FILE *stream, const struct contender *best,
                             const struct contender *second, const struct contender *standard)
{
    if (!is_sound(standard))
        fputs("Slurm's default has too few results to compare with.\n", stream);
    else if (!can_tell(best, standard))
        fprintf(stream, "With fewer than %d runs each, any difference may be noise.\n",
                LEAST_RUNS_TO_TELL);
    else if (best == standard)
        fprintf(stream, "No map beats Slurm's default%s.\n",
                second && !differs(best, second) ? ", but its lead is noise" : "");
    else if (!differs(best, standard))
        fputs("The differences from Slurm's default are noise: the best one's runs overlap with "
              "its.\n",
              stream);
    else
        fprintf(stream, "The best beats Slurm's default in every run%s.\n",
                second && !differs(best, second) ? "; its lead over the second is noise" : "");
    if (best->failure_count > 0)
        fprintf(stream, "Mind that %u of the best one's runs failed.\n", best->failure_count);
    fprintf(stream, "The options of the best:\n%s\n", best->options);
}

bool contest_write_verdict(FILE *stream, struct contest *contest)
{
    const struct contender **ranking = allocate(contest->count, sizeof(struct contender *));

    for (unsigned i = 0; i < contest->count; i++) {
        ranking[i] = &contest->contenders[i];
        qsort(contest->contenders[i].scores, contest->contenders[i].score_count, sizeof(double),
              compare_scores);
    }
    qsort_r(ranking, contest->count, sizeof(struct contender *), compare_contenders, contest);

    bool has_score = ranking[0]->score_count > 0;
    if (has_score) {
        fprintf(stream, "%s; %s is better\n%10s %10s %10s %4s  %-15s  %s\n",
                contest->metric ? "The program's number" : "Wall time in seconds",
                contest->maximises ? "higher" : "lower", "median", "least", "most", "runs",
                "against Slurm's", "options");
        for (unsigned i = 0; i < contest->count; i++)
            write_row(stream, ranking[i], contest->contenders);
        fputc('\n', stream);
        write_conclusion(stream, ranking[0],
                         contest->count > 1 && is_sound(ranking[1]) ? ranking[1] : NULL,
                         contest->contenders);
    }
    free(ranking);
    return has_score;
}
