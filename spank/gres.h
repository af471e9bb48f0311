/* Slurm's GPUs, as its texts name them. It numbers a node's GPUs in the order of gres.conf, which
 * its manual requires to be that of the PCI bus. */
#ifndef SPANK_GRES_H
#define SPANK_GRES_H

#include <hwloc.h>

/* The GPUs in a request or in a node's description, such as "gpu:a100:4(S:0-1),nic:1"; 0 for NULL.
 */
unsigned gres_count_gpus(const char *gres);

/* Those that a job has on a node: "gpu:a100:2(IDX:0,2),gpu:v100:1(IDX:3),nic:1(IDX:0)". The caller
 * frees the set; NULL without memory. */
hwloc_bitmap_t gres_read_gpus(const char *detail);

/* Where Slurm gives each task a run of so many GPUs, the first stands for the run. 0 keeps all. */
void gres_keep_first_of_each(hwloc_bitmap_t gpus, unsigned per_task);

#endif
