/* A layout as a rankfile. Slots are numbered across the node: Open MPI 4.1 takes "1:0,2" for core 0
 * of socket 1, and nothing of socket 2. */
#include "affinity/report/report.h"

#include "affinity/request/cpulist.h"
#include "affinity/request/rankfile.h"

static bool write_objects(FILE *stream, const struct topology *topology, enum level level,
                          hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = topology_objects_of(topology, level, cpus);
    char *list = objects ? cpulist_format(objects) : NULL;

    hwloc_bitmap_free(objects);
    if (!list)
        return false;
    fputs(list, stream);
    free(list);
    return true;
}

static bool list_cores(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus,
                       const struct resource_lists *lists)
{
    (void)lists;
    return write_objects(stream, topology, LEVEL_CORE, cpus);
}

static bool list_threads(FILE *stream, const struct topology *topology, hwloc_const_bitmap_t cpus,
                         const struct resource_lists *lists)
{
    (void)lists;
    return write_objects(stream, topology, LEVEL_THREAD, cpus);
}

static bool splits_a_core(const struct layout *layout)
{
    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        const struct topology *topology = layout_machine(layout, rank)->topology;
        hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;

        for (const struct hardware_thread *thread = topology->threads + 1;
             thread < topology->threads + topology->thread_count; thread++)
            if (thread->objects[LEVEL_CORE] == thread[-1].objects[LEVEL_CORE] &&
                hwloc_bitmap_isset(cpus, thread->os_index) !=
                    hwloc_bitmap_isset(cpus, thread[-1].os_index))
                return true;
    }
    return false;
}

static void write_rank(const struct report *report, unsigned rank, const char *slots)
{
    if (report->has_host_names)
        fprintf(report->stream, "rank %u=%s slot=%s\n", rank,
                layout_machine(report->layout, rank)->name, slots);
    else
        fprintf(report->stream, "rank %u=+n%u slot=%s\n", rank, report->layout->ranks[rank].node,
                slots);
}

bool report_write_rankfile(struct report *report, struct error *error)
{
    const struct request *request = report->request;
    bool counts_threads = splits_a_core(report->layout);

    if (counts_threads) {
        fputs(RANKFILE_THREADS_LINE "\n", report->stream);
        words_add(&report->notes,
                  "the slots are hardware threads, so give mpirun --use-hwthread-cpus");
    }
    if (request_wants_devices(request) || request->openmp || request->memory_policy != MEMORY_NONE)
        words_add(&report->notes,
                  "a rankfile holds only CPUs. 'lama exec' sets memory, devices and OpenMP too");
    return report_each_rank(report, counts_threads ? list_threads : list_cores, write_rank, error);
}
