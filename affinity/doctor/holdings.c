#include "affinity/doctor/holdings.h"

#include "affinity/bounds.h"
#include "affinity/explore/run.h"
#include "affinity/machine/sysfs.h"
#include "affinity/traffic/allocate.h"
#include "common/file.h"
#include "common/text.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* HWLOC_FSROOT moves /sys and /proc for us as for hwloc. */
static char *make_path(const char *start, const char *name, const char *end)
{
    const char *root = getenv("HWLOC_FSROOT");

    return allocated(text_format("%s%s%s%s", root ? root : "", start, name, end));
}

static bool is_numbered(const char *name, const char *stem, unsigned *number)
{
    const char *rest = text_after(name, stem);

    return rest && text_to_number(rest, MOST_DEVICES, number);
}

/* Without the driver's word, the files are taken to be in the order of the bus. */
static unsigned find_nvidia_minor(const struct device *gpu, unsigned number)
{
    char *path = make_path("/proc/driver/nvidia/gpus/", gpu->pci_name.text, "/information");
    char *information = file_read(path, MEBIBYTE, NULL);
    const char *minor = sysfs_find_value(information, "Device Minor:");

    if (minor)
        text_scan_number(&minor, MOST_DEVICES, &number);
    free(information);
    free(path);
    return number;
}

static bool has_entry(const struct device *device, const char *class, const char *name)
{
    char *entry = allocated(text_format("/%s/%s", class, name));
    char *path = make_path("/sys/bus/pci/devices/", device->pci_name.text, entry);
    bool exists = access(path, F_OK) == 0;

    free(path);
    free(entry);
    return exists;
}

static void add_gpu(hwloc_bitmap_t gpus, const char *file, const struct topology *topology)
{
    const struct device *gpu;
    unsigned minor;
    bool is_nvidias = is_numbered(file, "nvidia", &minor);

    if (!is_nvidias && !is_numbered(file, "renderD", &minor) && !is_numbered(file, "card", &minor))
        return;
    for (unsigned number = 0; (gpu = topology_find_gpu(topology, number)); number++)
        if (is_nvidias ? find_nvidia_minor(gpu, number) == minor : has_entry(gpu, "drm", file))
            hwloc_bitmap_set(gpus, number);
}

/* The files of Slingshot and Omni-Path have their devices' names. */
static void add_nic(hwloc_bitmap_t nics, const char *file, const struct devices *devices)
{
    bool is_verbs = is_numbered(file, "uverbs", &(unsigned){0});

    for (unsigned index = 0; index < devices->count; index++) {
        const struct device *nic = &devices->list[index];

        if ((nic->kind == DEVICE_VERBS || nic->kind == DEVICE_CXI) &&
            (is_verbs ? has_entry(nic, "infiniband_verbs", file) : strcmp(nic->name, file) == 0))
            hwloc_bitmap_set(nics, index);
    }
}

/* Adds the last part of each path, sorted and without repeats. */
static void list_open_files(struct words *names, unsigned process)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "/proc/%u/fd", process);

    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        ssize_t length = readlinkat(dirfd(folder), entry->d_name, path, sizeof path - 1);

        path[length > 0 ? length : 0] = '\0';
        if (*path == '/')
            words_add(names, basename(path));
    }
    if (folder)
        closedir(folder);
    words_sort(names);
}

static void list_mapped_files(struct words *names, unsigned process)
{
    FILE *maps = procfs_open(process, "maps");
    char *line = NULL;

    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;)
        if (strchr(line, '/'))
            words_add(names, basename(text_trim(line)));
    if (maps)
        fclose(maps);
    free(line);
    words_sort(names);
}

/* The instances of MIG share one file, which so says nothing of who shares an instance. */
static bool uses_mig(const struct member *member)
{
    const char *visible = variables_get(member->variables.items, "CUDA_VISIBLE_DEVICES");

    return visible && strstr(visible, "MIG-");
}

/* A GPU's runtime may open all the GPUs to list them, and maps those that it uses. */
void holdings_add_files(struct observed_rank *rank, const struct member *member,
                        const struct topology *topology)
{
    struct words opened = {0};
    struct words mapped = {0};
    hwloc_bitmap_t gpus = allocate_set();

    list_open_files(&opened, member->id);
    list_mapped_files(&mapped, member->id);
    for (size_t i = 0; i < mapped.count; i++) {
        add_gpu(gpus, mapped.items[i], topology);
        rank->has_mpi |= text_after(mapped.items[i], "libmpi") != NULL;
        rank->has_openmp |= fnmatch("lib?([gi])omp?(5)[-.]*", mapped.items[i], FNM_EXTMATCH) == 0;
    }

    bool has_mapped_gpu = !hwloc_bitmap_iszero(gpus);
    for (size_t i = 0; i < opened.count; i++) {
        if (!has_mapped_gpu)
            add_gpu(gpus, opened.items[i], topology);
        add_nic(rank->nics, opened.items[i], &topology->devices);
    }
    if (!uses_mig(member))
        hwloc_bitmap_or(rank->gpus, rank->gpus, gpus);
    hwloc_bitmap_free(gpus);
    words_clear(&opened);
    words_clear(&mapped);
}

static hwloc_bitmap_t find_memory(const struct topology *topology, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t memory = allocated(topology_memory_of(topology, cpus, MEMORY_ORDINARY));
    hwloc_bitmap_t fast = allocated(topology_memory_of(topology, cpus, MEMORY_FAST));

    hwloc_bitmap_or(memory, memory, fast);
    hwloc_bitmap_free(fast);
    return memory;
}

/* A line is as in "7f00 default anon=512 dirty=512 N0=12 N1=500 kernelpagesize_kB=4". Shared pages
 * cannot be near every rank, and interleaved ones are spread on purpose. */
static void add_mapping(struct observed_rank *rank, const char *line, hwloc_const_bitmap_t near,
                        hwloc_const_bitmap_t all)
{
    const char *page_size = strstr(line, " kernelpagesize_kB=");

    if (!page_size || !strstr(line, " anon=") || strstr(line, " interleave"))
        return;

    double page_bytes = 1024 * strtod(strchr(page_size, '=') + 1, NULL);
    for (unsigned node; (line = strstr(line, " N"));) {
        line += strlen(" N");
        if (!text_scan_number(&line, MOST_OS_INDEX, &node) || *line != '=')
            continue;
        if (hwloc_bitmap_isset(near, node)) {
            rank->near_bytes += strtod(line + 1, NULL) * page_bytes;
        } else if (hwloc_bitmap_isset(all, node)) {
            rank->far_bytes += strtod(line + 1, NULL) * page_bytes;
            hwloc_bitmap_set(rank->far_memory, node);
        }
    }
}

bool holdings_add_pages(struct observed_rank *rank, unsigned process,
                        const struct topology *topology, double deadline)
{
    hwloc_bitmap_t every_cpu = allocated(hwloc_bitmap_alloc_full());
    hwloc_bitmap_t all = find_memory(topology, every_cpu);
    hwloc_bitmap_t near = find_memory(topology, rank->cpus);
    FILE *maps = hwloc_bitmap_isequal(near, all) ? NULL : procfs_open(process, "numa_maps");
    char *line = NULL;
    size_t room = 0;

    while (maps && run_now() < deadline && getline(&line, &room, maps) > 0)
        add_mapping(rank, line, near, all);

    bool is_whole = !maps || feof(maps) || ferror(maps);
    if (maps)
        fclose(maps);
    free(line);
    hwloc_bitmap_free(near);
    hwloc_bitmap_free(all);
    hwloc_bitmap_free(every_cpu);
    return is_whole;
}
