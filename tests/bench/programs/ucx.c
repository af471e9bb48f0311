/* Usage: ucx FILE
 * The "sizes" of exchanges.c on UCX's own tag interface, with no MPI: the most that a library on
 * top of it can reach. Two tasks of srun find each other through files beside FILE. */
#include "timer.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>

enum {
    MOST_BYTES = 8 << 20
};

static int side;
static ucp_worker_h worker;
static ucp_ep_h endpoint;
static char *outgoing;
static char *incoming;
static size_t size;

static void require(bool has_succeeded, const char *what)
{
    if (!has_succeeded) {
        fprintf(stderr, "%s fails\n", what);
        exit(1);
    }
}

static void wait_for(ucs_status_ptr_t request)
{
    require(!UCS_PTR_IS_ERR(request), "a message");
    while (request && ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(worker);
    if (request)
        ucp_request_free(request);
}

static void there_and_back(long repetitions)
{
    const ucp_request_param_t plain = {0};

    while (repetitions-- > 0) {
        if (side == 0)
            wait_for(ucp_tag_send_nbx(endpoint, outgoing, size, 0, &plain));
        wait_for(ucp_tag_recv_nbx(worker, incoming, size, 0, ~(ucp_tag_t)0, &plain));
        if (side == 1)
            wait_for(ucp_tag_send_nbx(endpoint, outgoing, size, 0, &plain));
    }
}

static FILE *open_address_file(const char *path, int owner, const char *mode)
{
    char name[4096];

    snprintf(name, sizeof name, "%s.%d", path, owner);

    FILE *file = fopen(name, mode);
    require(file != NULL, name);
    return file;
}

static void connect_to_other(const char *path)
{
    const ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES,
                                   .features = UCP_FEATURE_TAG};
    ucp_context_h context;
    ucp_address_t *address;
    size_t length;

    require(ucp_init(&features, NULL, &context) == UCS_OK &&
                ucp_worker_create(context, &(ucp_worker_params_t){0}, &worker) == UCS_OK &&
                ucp_worker_get_address(worker, &address, &length) == UCS_OK,
            "starting UCX");

    FILE *address_file = open_address_file(path, side, "w");
    fwrite(address, 1, length, address_file);
    fclose(address_file);
    timer_barrier();
    address_file = open_address_file(path, 1 - side, "r");
    require(fread(incoming, 1, MOST_BYTES, address_file) > 0, "reading an address");
    fclose(address_file);

    const ucp_ep_params_t other = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                   .address = (ucp_address_t *)incoming};
    require(ucp_ep_create(worker, &other, &endpoint) == UCS_OK, "connecting");
}

int main(int argc, char **argv)
{
    const char *task = getenv("SLURM_PROCID");

    if (argc < 2 || !task)
        return 2;
    side = *task == '1';
    outgoing = memset(aligned_alloc(4096, MOST_BYTES), 1, MOST_BYTES);
    incoming = memset(aligned_alloc(4096, MOST_BYTES), 2, MOST_BYTES);
    timer_open(argv[1], side);
    connect_to_other(argv[1]);
    for (size = 8; size <= MOST_BYTES; size *= 2) {
        char test[32];

        snprintf(test, sizeof test, "size-%zu", size);
        timer_report(test, there_and_back, 2);
    }
    return 0;
}
