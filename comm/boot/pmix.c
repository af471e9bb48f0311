#include "comm/boot/boot.h"

#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pmix_boot {
    struct boot boot;
    pmix_proc_t self;
};

struct key {
    char text[sizeof "lama.4294967295.-2147483648"];
};

static struct key key_of(const struct boot *boot, enum boot_scope scope)
{
    struct key key;

    snprintf(key.text, sizeof key.text, "lama.%u.%d", boot->round, (int)scope);
    return key;
}

static pmix_value_t *get(const struct pmix_boot *pmix, pmix_rank_t process, const char *key,
                         pmix_data_type_t type)
{
    pmix_proc_t owner = pmix->self;
    pmix_value_t *value = NULL;

    owner.rank = process;
    if (PMIx_Get(&owner, key, NULL, 0, &value) == PMIX_SUCCESS && value->type == type)
        return value;
    return NULL;
}

static void release(pmix_value_t *value)
{
    if (value)
        PMIX_VALUE_RELEASE(value);
}

static bool pmix_publish(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *)bytes, length}};

    return PMIx_Put(scope == BOOT_NODE ? PMIX_LOCAL : PMIX_GLOBAL, key_of(boot, scope).text,
                    &value) == PMIX_SUCCESS &&
           PMIx_Commit() == PMIX_SUCCESS;
}

/* PMIx 4.2 strikes a client that leaves off every fence that has begun. So after a session, the
 * next fence must wait until all neighbours have left and come back. */
static void await_neighbours(const struct pmix_boot *pmix)
{
    const struct boot *boot = &pmix->boot;

    for (unsigned i = 0; i < boot->neighbour_count; i++) {
        pmix_value_t *value;

        while (!(
            value = get(pmix, boot->neighbours[i], key_of(boot, BOOT_NODE).text, PMIX_BYTE_OBJECT)))
            usleep(1000);
        release(value);
    }
}

/* Unless it collects, a fence under Slurm 22.05 waits only for this node's ranks; and the server
 * does not fetch on demand what was committed after an earlier one. */
static bool pmix_fence(struct boot *boot)
{
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA,
                           .value = {.type = PMIX_BOOL, .data.flag = true}};

    if (boot->round > 0)
        await_neighbours((struct pmix_boot *)boot);
    return PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS;
}

static void *pmix_fetch(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length)
{
    const struct pmix_boot *pmix = (struct pmix_boot *)boot;

    if (scope == BOOT_NODE && !boot_is_neighbour(boot, process))
        return NULL;

    pmix_value_t *value = get(pmix, process, key_of(boot, scope).text, PMIX_BYTE_OBJECT);
    void *bytes = value ? malloc(value->data.bo.size + 1) : NULL;
    if (bytes) {
        *length = value->data.bo.size;
        memcpy(bytes, value->data.bo.bytes, *length);
    }
    release(value);
    return bytes;
}

static void pmix_abort(struct boot *boot, int status, const char *message)
{
    (void)boot;
    PMIx_Abort(status, message, NULL, 0);
}

static void pmix_close(struct boot *boot)
{
    (void)boot;
    PMIx_Finalize(NULL, 0);
}

static bool read_job(struct pmix_boot *pmix)
{
    pmix_value_t *size = get(pmix, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, PMIX_UINT32);
    pmix_value_t *neighbours = get(pmix, PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS, PMIX_STRING);
    pmix_value_t *application = get(pmix, pmix->self.rank, PMIX_APPNUM, PMIX_UINT32);

    pmix->boot = (struct boot){
        .name = "PMIx",
        .process = pmix->self.rank,
        .process_count = size ? size->data.uint32 : 0,
        .application = application ? application->data.uint32 : 0,
        .has_application = application != NULL,
        .can_reopen = true,
        .publish = pmix_publish,
        .fence = pmix_fence,
        .fetch = pmix_fetch,
        .abort = pmix_abort,
        .close = pmix_close,
    };

    bool is_read = pmix->boot.process < pmix->boot.process_count && neighbours &&
                   boot_read_neighbours(&pmix->boot, neighbours->data.string);
    release(size);
    release(neighbours);
    release(application);
    return is_read;
}

struct boot *boot_open_pmix(struct error *error)
{
    struct pmix_boot *pmix = calloc(1, sizeof *pmix);
    pmix_status_t status = pmix ? PMIx_Init(&pmix->self, NULL, 0) : PMIX_ERR_NOMEM;

    if (status == PMIX_SUCCESS && read_job(pmix))
        return &pmix->boot;
    error_unmet(error, "the launcher's PMIx does not answer (%s). Try srun --mpi=pmi2",
                PMIx_Error_string(status));
    free(pmix);
    return NULL;
}
