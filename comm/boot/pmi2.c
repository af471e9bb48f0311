/* Slurm's PMI-2. */
#include "comm/boot/pieces.h"
#include "common/text.h"

#include <slurm/pmi2.h>
#include <stdlib.h>

static bool put_piece(struct boot *boot, enum boot_scope scope, struct piece *piece)
{
    (void)boot;
    return (boot_is_for_node(scope) ? PMI2_Info_PutNodeAttr
                                    : PMI2_KVS_Put)(piece->key, piece->value) == PMI2_SUCCESS;
}

static bool pmi2_publish(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length)
{
    return pieces_publish(boot, scope, bytes, length, put_piece);
}

static bool pmi2_fence(struct boot *boot)
{
    (void)boot;
    return PMI2_KVS_Fence() == PMI2_SUCCESS;
}

static bool get_piece(struct boot *boot, enum boot_scope scope, struct piece *piece)
{
    int found = 0;

    if (boot_is_for_node(scope))
        return PMI2_Info_GetNodeAttr(piece->key, piece->value, sizeof piece->value, &found,
                                     boot->waits_on_node) == PMI2_SUCCESS &&
               found;
    return PMI2_KVS_Get(NULL, PMI2_ID_NULL, piece->key, piece->value, sizeof piece->value,
                        &found) == PMI2_SUCCESS;
}

static void *pmi2_fetch(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length)
{
    return scope == BOOT_NODE && !boot_is_neighbour(boot, process)
               ? NULL
               : pieces_fetch(boot, scope, process, length, get_piece);
}

static void pmi2_abort(struct boot *boot, int status, const char *message)
{
    (void)boot;
    (void)status;
    PMI2_Abort(1, message);
}

static void pmi2_close(struct boot *boot)
{
    (void)boot;
    PMI2_Finalize();
}

static bool pmi2_publish_name(struct boot *boot, const char *name, const char *value)
{
    (void)boot;
    return PMI2_Nameserv_publish(name, NULL, value) == PMI2_SUCCESS;
}

static bool pmi2_look_up_name(struct boot *boot, const char *name, char *value)
{
    (void)boot;
    *value = '\0';
    return PMI2_Nameserv_lookup(name, NULL, value, BOOT_MOST_VALUE) == PMI2_SUCCESS;
}

static bool pmi2_unpublish_name(struct boot *boot, const char *name)
{
    (void)boot;
    return PMI2_Nameserv_unpublish(name, NULL) == PMI2_SUCCESS;
}

static bool variable_is(const char *name, unsigned expected)
{
    unsigned value;

    return getenv(name) && text_to_number(getenv(name), UINT32_MAX, &value) && value == expected;
}

/* Before 24.05, Slurm's mapping is wrong under the arbitrary distribution. Its variables are right,
 * unless they are those of a step in which another launcher runs. */
static bool read_nodes(struct boot *boot)
{
    char mapping[PMI2_MAX_VALLEN];
    int found = 0;

    return (variable_is("SLURM_PROCID", boot->process) &&
            variable_is("SLURM_NTASKS", boot->process_count) &&
            boot_read_neighbours(boot, getenv("SLURM_GTIDS"))) ||
           (PMI2_Info_GetJobAttr("PMI_process_mapping", mapping, sizeof mapping, &found) ==
                PMI2_SUCCESS &&
            found && boot_read_mapping(boot, mapping));
}

struct boot *boot_open_pmi2(struct error *error)
{
    struct boot *boot = calloc(1, sizeof *boot);
    int spawned;
    int count = 0;
    int process = -1;
    int application;

    if (!boot || PMI2_Init(&spawned, &count, &process, &application) != PMI2_SUCCESS ||
        process < 0 || process >= count) {
        error_unmet(error, "the launcher's PMI-2 does not answer. Try srun --mpi=pmix");
        free(boot);
        return NULL;
    }
    *boot = (struct boot){
        .name = "PMI-2",
        .process = (unsigned)process,
        .process_count = (unsigned)count,
        .publish = pmi2_publish,
        .fence = pmi2_fence,
        .fetch = pmi2_fetch,
        .abort = pmi2_abort,
        .close = pmi2_close,
        .publish_name = pmi2_publish_name,
        .look_up_name = pmi2_look_up_name,
        .unpublish_name = pmi2_unpublish_name,
    };
    /* If nobody tells, any process may be here, and its node attributes will show it. */
    if (read_nodes(boot)) {
        boot->waits_on_node = boot->neighbour_count == boot->process_count;
    } else if (!boot_read_mapping(boot, "(vector,(0,1,1))")) {
        error_no_memory(error);
        pmi2_close(boot);
        free(boot->neighbours);
        free(boot);
        return NULL;
    }
    return boot;
}
