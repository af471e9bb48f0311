/* Slurm's PMI-2. Who shares a node comes from node attributes: before 24.05, Slurm's
 * PMI_process_mapping is wrong under the arbitrary distribution. */
#include "comm/boot/pieces.h"

#include <slurm/pmi2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    return pieces_fetch(boot, scope, process, length, get_piece);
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

/* Where the mapping is wrong, it claims too many nodes, never too few. */
static bool has_one_node(int count)
{
    char mapping[PMI2_MAX_VALLEN];
    char expected[sizeof "(vector,(0,1,-2147483648))"];
    int found = 0;

    snprintf(expected, sizeof expected, "(vector,(0,1,%d))", count);
    return PMI2_Info_GetJobAttr("PMI_process_mapping", mapping, sizeof mapping, &found) ==
               PMI2_SUCCESS &&
           found && strcmp(mapping, expected) == 0;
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
        .waits_on_node = has_one_node(count),
        .publish = pmi2_publish,
        .fence = pmi2_fence,
        .fetch = pmi2_fetch,
        .abort = pmi2_abort,
        .close = pmi2_close,
        .publish_name = pmi2_publish_name,
        .look_up_name = pmi2_look_up_name,
        .unpublish_name = pmi2_unpublish_name,
    };
    return boot;
}
