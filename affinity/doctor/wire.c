#include "affinity/doctor/wire.h"

#include "affinity/machine/encoding.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"
#include "common/words.h"

#include <jansson.h>
#include <string.h>

#define MARK "lama-observation-1 "

/* Strings and sets are escaped texts. */
#define THREAD_FORMAT "[i o o i f f b]"
#define RANK_FORMAT "[i i o o o o f o o f f o i b b b b]"
#define NODE_FORMAT "[o o o o i o o i b]"

enum {
    PIECE_LENGTH = 512
};

static json_t *pack_text(const char *text)
{
    struct text_builder builder;

    if (text_begin(&builder))
        text_write_escaped(builder.stream, text, "");

    char *escaped = allocated(builder.stream ? text_end(&builder) : NULL);
    json_t *packed = json_string(escaped);
    free(escaped);
    return packed;
}

static json_t *pack_set(hwloc_const_bitmap_t set)
{
    char *list = NULL;

    hwloc_bitmap_list_asprintf(&list, set);

    json_t *packed = json_string(allocated(list));
    free(list);
    return packed;
}

static json_t *pack_rank(const struct observed_rank *rank)
{
    json_t *threads = json_array();

    for (const struct observed_thread *thread = rank->threads;
         thread < rank->threads + rank->thread_count; thread++)
        json_array_append_new(threads,
                              json_pack(THREAD_FORMAT, thread->id, pack_text(thread->name),
                                        pack_set(thread->cpus), thread->last_cpu, thread->runnable,
                                        thread->running, thread->is_busy));
    return json_pack(RANK_FORMAT, rank->number, rank->launch, pack_text(rank->step),
                     pack_text(rank->program), threads, pack_set(rank->cpus), rank->load,
                     pack_set(rank->gpus), pack_set(rank->nics), rank->near_bytes, rank->far_bytes,
                     pack_set(rank->far_memory), rank->cpus_per_task, rank->is_by_srun,
                     rank->has_mpi, rank->has_openmp, rank->has_own_thread_count);
}

void wire_write(FILE *stream, unsigned node_number, const struct observation *node)
{
    char *encoding = allocated(topology_encode(node->topology));
    json_t *ranks = json_array();

    for (unsigned i = 0; i < node->rank_count; i++)
        json_array_append_new(ranks, pack_rank(&node->ranks[i]));

    json_t *packed =
        json_pack(NODE_FORMAT, pack_text(node->node), pack_text(encoding), pack_set(node->cpus),
                  pack_set(node->gpus), node->owned_cores, pack_set(node->taken_cpus), ranks,
                  node->ranks_with_unread_pages, node->has_lost_rank);
    char *text = allocated(json_dumps(packed, JSON_COMPACT | JSON_REAL_PRECISION(6)));
    for (size_t at = 0, length = strlen(text); at < length; at += PIECE_LENGTH)
        fprintf(stream, MARK "%u %.*s\n", node_number, PIECE_LENGTH, text + at);
    free(text);
    json_decref(packed);
    free(encoding);
}

static bool unpack_text(const json_t *packed, char **text)
{
    return json_is_string(packed) &&
           (*text = text_unescape(allocated(strdup(json_string_value(packed)))));
}

static bool unpack_set(const json_t *packed, hwloc_bitmap_t set)
{
    return json_is_string(packed) &&
           hwloc_bitmap_list_sscanf(set, json_string_value(packed)) == 0 &&
           hwloc_bitmap_weight(set) >= 0;
}

static bool unpack_thread(json_t *packed, struct observed_thread *thread)
{
    json_t *name, *cpus;
    int is_busy = 0;
    bool is_sound = json_unpack(packed, THREAD_FORMAT, &thread->id, &name, &cpus, &thread->last_cpu,
                                &thread->runnable, &thread->running, &is_busy) == 0;

    thread->is_busy = is_busy;
    return is_sound && unpack_text(name, &thread->name) && unpack_set(cpus, thread->cpus);
}

static bool unpack_rank(json_t *packed, struct observed_rank *rank)
{
    json_t *step, *program, *threads, *cpus, *gpus, *nics, *far_memory;
    int is_by_srun, has_mpi, has_openmp, has_own_thread_count;

    if (json_unpack(packed, RANK_FORMAT, &rank->number, &rank->launch, &step, &program, &threads,
                    &cpus, &rank->load, &gpus, &nics, &rank->near_bytes, &rank->far_bytes,
                    &far_memory, &rank->cpus_per_task, &is_by_srun, &has_mpi, &has_openmp,
                    &has_own_thread_count) != 0)
        return false;
    rank->is_by_srun = is_by_srun;
    rank->has_mpi = has_mpi;
    rank->has_openmp = has_openmp;
    rank->has_own_thread_count = has_own_thread_count;
    for (size_t i = 0; i < json_array_size(threads); i++)
        if (!unpack_thread(json_array_get(threads, i), observed_rank_add_thread(rank)))
            return false;
    return unpack_text(step, &rank->step) && unpack_text(program, &rank->program) &&
           unpack_set(cpus, rank->cpus) && unpack_set(gpus, rank->gpus) &&
           unpack_set(nics, rank->nics) && unpack_set(far_memory, rank->far_memory);
}

static bool unpack_node(json_t *packed, struct observation *node)
{
    json_t *name, *topology, *cpus, *gpus, *taken_cpus, *ranks;
    int has_lost_rank;
    char *encoding;

    if (json_unpack(packed, NODE_FORMAT, &name, &topology, &cpus, &gpus, &node->owned_cores,
                    &taken_cpus, &ranks, &node->ranks_with_unread_pages, &has_lost_rank) != 0 ||
        !unpack_text(topology, &encoding))
        return false;
    node->has_lost_rank = has_lost_rank;
    node->topology = topology_decode(encoding);
    free(encoding);
    for (size_t i = 0; i < json_array_size(ranks); i++)
        if (!unpack_rank(json_array_get(ranks, i), observation_add_rank(node)))
            return false;
    return node->topology && unpack_text(name, &node->node) && unpack_set(cpus, node->cpus) &&
           unpack_set(gpus, node->gpus) && unpack_set(taken_cpus, node->taken_cpus);
}

bool wire_read(char *text, unsigned node_count, struct observations *observations)
{
    struct words *pieces = allocate(node_count, sizeof *pieces);
    bool is_whole = true;

    for (const char *line; (line = strsep(&text, "\n"));) {
        unsigned node;

        if ((line = text_after(line, MARK)) && text_scan_number(&line, node_count - 1, &node) &&
            *line == ' ')
            words_add(&pieces[node], line + 1);
    }
    for (unsigned node = 0; node < node_count; node++) {
        char *joined = allocated(words_join(&pieces[node], ""));
        json_t *packed = json_loads(joined, 0, NULL);

        is_whole = is_whole && packed && unpack_node(packed, observations_add(observations));
        json_decref(packed);
        free(joined);
        words_clear(&pieces[node]);
    }
    free(pieces);
    return is_whole;
}
