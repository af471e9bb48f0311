#include "affinity/translate/mpirun.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    RANKS = OLD_FIRST_OWN,
    HOSTS,
    HOST_FILE,
    MAP_BY,
    RANK_BY,
    BIND_TO,
    SHORTHAND,
    PER_NODE,
    ONE_PER_NODE,
    PER_SOCKET,
    WIDTH,
    USE_THREADS,
    OVERSUBSCRIBE
};

const struct old_names mpirun_options[] = {
    {RANKS, "n= np= c=", NULL},
    {HOSTS, "H= host=", NULL},
    {HOST_FILE, "hostfile= machinefile= default-hostfile=", NULL},
    {MAP_BY, "map-by=", NULL},
    {RANK_BY, "rank-by=", NULL},
    {BIND_TO, "bind-to=", NULL},
    {SHORTHAND, "bycore bynode byslot bind-to-core bind-to-socket", NULL},
    {PER_NODE, "N= npernode=", NULL},
    {ONE_PER_NODE, "pernode", NULL},
    {PER_SOCKET, "npersocket=", NULL},
    {WIDTH, "cpus-per-proc= cpus-per-rank=", NULL},
    {USE_THREADS, "use-hwthread-cpus", NULL},
    {OVERSUBSCRIBE, "oversubscribe", NULL},
    {OLD_VARIABLE, "mca+ gmca+ prtemca+ pmixmca+ omca+", NULL},
    {OLD_UNMODELLED, "rankfile= rf=", "--lama-rankfile takes the same file"},
    {OLD_UNMODELLED, "cpu-set= cpu-list=", "Name the CPUs that the job has with --allowed"},
    {OLD_UNMODELLED, "ppr=", "Write --map-by ppr:COUNT:LEVEL in its place"},
    {OLD_UNMODELLED, "app= am= tune= nolocal cartofile= cf= max-vm-size=", NULL},
    {OLD_UNRELATED,
     "x= v verbose q quiet report-pid= report-uri= timeout= report-state-on-timeout "
     "get-stack-traces xml xml-file= tag-output timestamp-output output-filename= output= "
     "merge-stderr-to-stdout xterm= stdin= index-argv-by-rank launch-agent= s preload-binary "
     "preload-files= do-not-resolve ompi-server= display= display-map display-devel-map "
     "display-topo display-allocation display-devel-allocation report-bindings nooversubscribe "
     "wdir= wd= set-cwd-to-session-dir path= debug-daemons debug-daemons-file "
     "leave-session-attached do-not-launch prefix= noprefix show-progress enable-recovery "
     "disable-recovery max-restarts= continuous novm allow-run-as-root fwd-mpirun-port",
     NULL},
    {0},
};

/* mpirun takes the start of a word for the first that it fits. */
static bool is_start_of(const char *typed, const char *word)
{
    return *typed && strncasecmp(typed, word, strlen(typed)) == 0;
}

static bool find_level(const struct mpirun *mpirun, const char *word, enum level *level)
{
    static const struct {
        const char *word;
        enum level level;
    } words[] = {
        {"node", LEVEL_NODE},  {"core", LEVEL_CORE},       {"l1cache", LEVEL_L1},
        {"l2cache", LEVEL_L2}, {"l3cache", LEVEL_L3},      {"socket", LEVEL_SOCKET},
        {"numa", LEVEL_NUMA},  {"hwthread", LEVEL_THREAD}, {"package", LEVEL_SOCKET},
    };

    for (size_t i = 0; word && i < ARRAY_LENGTH(words) - !mpirun->is_5; i++) {
        if (is_start_of(word, words[i].word)) {
            *level = words[i].level;
            return true;
        }
    }
    return false;
}

static bool refuse_word(const char *word, const char *choices, struct error *error)
{
    static const char *const unmodelled[] = {"seq",     "dist",    "board",    "rankfile",
                                             "pe-list", "ordered", "cpu-list", "nolocal",
                                             "file",    "device",  "limit"};

    for (size_t i = 0; i < ARRAY_LENGTH(unmodelled); i++)
        if (strncasecmp(word, unmodelled[i], strlen(unmodelled[i])) == 0)
            return error_unmet(error, "%s is not modelled. Write %s", unmodelled[i], choices);
    return error_malformed(error, "'%s' is not known here. Write %s", text_quote(word).text,
                           choices);
}

#define LEVEL_WORDS "hwthread, core, l1cache, l2cache, l3cache, socket or numa"

static bool read_policy(const struct mpirun *mpirun, const char *word, struct policy *policy,
                        struct error *error)
{
    if (is_start_of(word, "slot"))
        policy->kind = POLICY_SLOT;
    else if (find_level(mpirun, word, &policy->level))
        policy->kind = policy->level == LEVEL_NODE ? POLICY_NODE : POLICY_OBJECT;
    else
        return refuse_word(word, "slot, node, " LEVEL_WORDS, error);
    return true;
}

static bool read_map_modifier(struct mpirun *mpirun, const char *word, struct error *error)
{
    if (strncasecmp(word, "pe=", 3) == 0)
        return (text_to_number(word + 3, MOST_NODE_THREADS, &mpirun->width) && mpirun->width > 0) ||
               error_malformed(error, "give PE a number from 1 to %d", MOST_NODE_THREADS);
    if (is_start_of(word, "span"))
        mpirun->map.spans = true;
    else if (is_start_of(word, "oversubscribe"))
        mpirun->oversubscribes = true;
    else if (mpirun->is_5 && is_start_of(word, "hwtcpus"))
        mpirun->cpu_level = LEVEL_THREAD;
    else if (!is_start_of(word, "nooversubscribe") &&
             !(mpirun->is_5 && is_start_of(word, "corecpus")))
        return refuse_word(word, "PE=N, span or oversubscribe after the colon", error);
    return true;
}

typedef bool value_reader(struct mpirun *mpirun, char *text, struct error *error);

static bool read_map_by(struct mpirun *mpirun, char *text, struct error *error)
{
    const char *word = strsep(&text, ":");

    if (text_is_word(word, "ppr")) {
        mpirun->map.kind = POLICY_PPR;
        if (!text || !text_to_number(strsep(&text, ":"), MOST_NODE_THREADS, &mpirun->per_object) ||
            mpirun->per_object == 0 || !find_level(mpirun, strsep(&text, ":"), &mpirun->map.level))
            return error_malformed(error, "write a count and a level, as in ppr:2:socket");
    } else if ((*word || !text) && !read_policy(mpirun, word, &mpirun->map, error)) {
        return false;
    }
    while (text)
        if (!read_map_modifier(mpirun, strsep(&text, mpirun->is_5 ? ":" : ","), error))
            return false;
    return true;
}

static bool read_rank_by(struct mpirun *mpirun, char *text, struct error *error)
{
    struct policy *rank = &mpirun->rank;
    const char *word = strsep(&text, ":");

    if (mpirun->is_5 && (is_start_of(word, "fill") || text_is_word(word, "span"))) {
        *rank = (struct policy){POLICY_OBJECT, mpirun->map.level, text_is_word(word, "span"),
                                is_start_of(word, "fill")};
        return true;
    }
    if (!read_policy(mpirun, word, rank, error))
        return false;
    if (mpirun->is_5 && (text || rank->kind == POLICY_OBJECT))
        return error_malformed(error, "write slot, node, fill or span");
    rank->spans = text && is_start_of(text, "span");
    rank->fills = text && is_start_of(text, "fill");
    return !text || rank->spans || rank->fills ||
           refuse_word(text, "span or fill after the colon", error);
}

static bool read_bind_to(struct mpirun *mpirun, char *text, struct error *error)
{
    const char *word = strsep(&text, ":");

    mpirun->has_bind = true;
    if (!text_is_word(word, "none") &&
        (!find_level(mpirun, word, &mpirun->bind_level) || mpirun->bind_level == LEVEL_NODE))
        return refuse_word(word, "none, " LEVEL_WORDS, error);
    while (text) {
        word = strsep(&text, ",:");
        if (is_start_of(word, "overload-allowed"))
            mpirun->may_overload = true;
        else if (!is_start_of(word, "if-supported") && !is_start_of(word, "report"))
            return refuse_word(word, "overload-allowed or if-supported after the colon", error);
    }
    return true;
}

/* A shorthand's name is `start` and then the value of the option that it stands for. */
static bool read_value(struct mpirun *mpirun, const struct old_line *line, int meaning,
                       const char *start, value_reader *read_text, struct error *error)
{
    const struct old_option *option = old_line_find(line, meaning);
    const char *value = option ? option->value : NULL;

    for (size_t i = 0; start && !value && i < line->count; i++) {
        option = &line->options[i];
        if (option->group->meaning == SHORTHAND)
            value = text_after(option->name + strspn(option->name, "-"), start);
    }
    if (!value)
        return true;

    char *copy = strdup(value);
    bool read = copy ? read_text(mpirun, copy, error) : error_no_memory(error);
    free(copy);
    return read || old_option_blame(option, error);
}

/* --npernode and its like are older ways to write ppr. */
static bool read_counts(struct mpirun *mpirun, const struct old_line *line, struct error *error)
{
    unsigned per_socket = 0;

    mpirun->per_node = old_line_find(line, ONE_PER_NODE) != NULL;
    if (!old_line_count(line, RANKS, &mpirun->rank_count, error) ||
        !old_line_count(line, PER_NODE, &mpirun->per_node, error) ||
        !old_line_count(line, PER_SOCKET, &per_socket, error) ||
        !old_line_count(line, WIDTH, &mpirun->width, error))
        return false;
    if (mpirun->width > 1 && mpirun->map.kind == POLICY_UNSET && !mpirun->is_5)
        mpirun->map = (struct policy){.kind = POLICY_OBJECT, .level = LEVEL_NUMA};
    if (!per_socket && !mpirun->per_node)
        return true;
    if (mpirun->map.kind == POLICY_UNSET && !(per_socket && mpirun->per_node)) {
        mpirun->map = (struct policy){POLICY_PPR, .level = per_socket ? LEVEL_SOCKET : LEVEL_NODE};
        mpirun->per_object = per_socket ? per_socket : mpirun->per_node;
        mpirun->per_node = 0;
    } else if (per_socket || mpirun->map.kind == POLICY_PPR || mpirun->map.spans || mpirun->is_5) {
        return error_unmet(error,
                           "--npernode or --npersocket beside this --map-by is not modelled. "
                           "Write both as --map-by ppr:COUNT:LEVEL");
    }
    return true;
}

static bool read_hosts(struct mpirun *mpirun, const struct old_line *line, struct error *error)
{
    const struct old_option *file = old_line_find(line, HOST_FILE);

    if (file && !mpirun->per_object && !mpirun->per_node) {
        error_unmet(error, "the file is not read, and its slots would decide. Write --host a:4,b:4 "
                           "in its place, or leave it out for a slot on each core");
        return old_option_blame(file, error);
    }
    return old_job_read_hosts(line, HOSTS, &mpirun->slots, &mpirun->host_count, error);
}

bool mpirun_read(struct mpirun *mpirun, const struct old_job *job, struct error *error)
{
    const struct old_line *line = &job->line;

    mpirun->rank_count = job->given.rank_count;
    mpirun->cpu_level = old_line_find(line, USE_THREADS) ? LEVEL_THREAD : LEVEL_CORE;
    if (!read_value(mpirun, line, MAP_BY, "by", read_map_by, error) ||
        !read_counts(mpirun, line, error) ||
        !read_value(mpirun, line, RANK_BY, NULL, read_rank_by, error) ||
        !read_value(mpirun, line, BIND_TO, "bind-to-", read_bind_to, error))
        return false;
    if (old_line_find(line, OVERSUBSCRIBE)) {
        mpirun->oversubscribes = true;
        mpirun->may_overload |= !mpirun->is_5;
    }
    if (mpirun->bind_level == LEVEL_THREAD)
        mpirun->cpu_level = LEVEL_THREAD;
    mpirun->slot_level =
        old_line_find(line, USE_THREADS) || (mpirun->bind_level == LEVEL_THREAD && !mpirun->is_5)
            ? LEVEL_THREAD
            : LEVEL_CORE;
    if (mpirun->map.kind == POLICY_OBJECT && mpirun->map.level == LEVEL_THREAD)
        mpirun->cpu_level = LEVEL_THREAD;

    return read_hosts(mpirun, line, error);
}
