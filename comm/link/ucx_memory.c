/* Registration and RDMA. We keep no cache of our own: UCX's makes a repeated ucp_mem_map() cheap,
 * and learns when memory is unmapped. */
#include "comm/link/ucx.h"

#include <stdlib.h>

static bool map(struct ucx_link *ucx, void *address, size_t length, struct region *region)
{
    ucp_mem_map_params_t parameters = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
        .address = address,
        .length = length,
    };
    ucp_mem_h memory;
    void *key;
    size_t key_length;

    if (ucx->library.ucp_mem_map(ucx->context, &parameters, &memory) != UCS_OK)
        return false;
    if (ucx->library.ucp_rkey_pack(ucx->context, memory, &key, &key_length) != UCS_OK) {
        ucx->library.ucp_mem_unmap(ucx->context, memory);
        return false;
    }
    *region = (struct region){memory, key, key_length};
    if (key_length <= LINK_MOST_KEY)
        return true;
    ucx_release_region(&ucx->link, region);
    return false;
}

bool ucx_register_region(struct link *link, void *address, size_t length, struct region *region)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);

    bool is_mapped = map(ucx, address, length, region);
    courier_leave(&ucx->courier);
    return is_mapped;
}

void ucx_release_region(struct link *link, struct region *region)
{
    struct ucx_link *ucx = (struct ucx_link *)link;

    courier_enter(&ucx->courier);
    ucx->library.ucp_rkey_buffer_release((void *)region->key);
    ucx->library.ucp_mem_unmap(ucx->context, region->registration);
    courier_leave(&ucx->courier);
    *region = (struct region){0};
}

/* A put ends when its bytes have left. The flush behind it ends when they have arrived. */
static ucs_status_ptr_t start_put(const struct ucx_peer *peer, const struct transfer *transfer,
                                  ucp_rkey_h key, ucp_request_param_t *put_parameters,
                                  const ucp_request_param_t *parameters)
{
    const struct ucx_link *ucx = ucx_link_of(peer);

    put_parameters->op_attr_mask &=
        ~(uint32_t)(UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA);

    ucs_status_ptr_t put = ucx->library.ucp_put_nbx(peer->handle, transfer->local, transfer->length,
                                                    transfer->remote_address, key, put_parameters);
    if (UCS_PTR_IS_ERR(put))
        return put;
    if (put)
        ucx->library.ucp_request_free(put);
    return ucx->library.ucp_ep_flush_nbx(peer->handle, parameters);
}

/* NULL without memory, or if the key is of no use. A loan has none. */
static struct ucx_operation *create_operation(struct ucx_peer *peer, const struct region *key,
                                              struct completion *completion)
{
    struct ucx_operation *operation = ucx_use(peer) ? calloc(1, sizeof *operation) : NULL;

    if (!operation || (key && (key->key_length == 0 ||
                               ucx_link_of(peer)->library.ucp_ep_rkey_unpack(
                                   peer->handle, key->key, &operation->remote_key) != UCS_OK))) {
        free(operation);
        return NULL;
    }
    operation->peer = peer;
    operation->completion = completion;
    peer->transfers_under_way++;
    return operation;
}

/* UCX 1.13 stripes nothing but its own rendezvous, which it does by the ports' bandwidth. So a loan
 * is a tagged send, which the borrower receives once it has matched the message. */
static ucp_tag_t tag_of(uint32_t lender, uint32_t loan)
{
    return (ucp_tag_t)lender << 32 | loan;
}

void ucx_lend(struct endpoint *endpoint, uint32_t loan, const void *bytes, size_t length)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    struct ucx_link *ucx = ucx_link_of(peer);

    courier_enter(&ucx->courier);

    struct ucx_operation *operation = create_operation(peer, NULL, NULL);
    if (operation) {
        ucp_request_param_t parameters = ucx_parameters(operation);

        ucx_follow(operation,
                   ucx->library.ucp_tag_send_nbx(peer->handle, bytes, length,
                                                 tag_of(peer->own_number, loan), &parameters));
    } else {
        ucx_lose_peer(peer, UCS_ERR_NO_MEMORY);
    }
    courier_leave(&ucx->courier);
}

static void note_borrowed(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info,
                          void *operation)
{
    (void)info;
    ucx_note_end(request, status, operation);
}

static bool borrow(struct ucx_peer *peer, const struct transfer *transfer,
                   struct completion *completion)
{
    const struct ucx_link *ucx = ucx_link_of(peer);
    struct ucx_operation *operation = create_operation(peer, NULL, completion);

    if (!operation)
        return false;

    ucp_request_param_t parameters = ucx_parameters(operation);
    parameters.cb.recv = note_borrowed;
    parameters.op_attr_mask |= UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    ucx_follow(operation,
               ucx->library.ucp_tag_recv_nbx(ucx->worker, transfer->local, transfer->length,
                                             tag_of(peer->endpoint.process, transfer->loan),
                                             UINT64_MAX, &parameters));
    return true;
}

/* A buffer that is too short gets nothing, and ends the send. */
void ucx_decline(struct endpoint *endpoint, uint32_t loan)
{
    ucx_transfer(endpoint, &(struct transfer){.loan = loan}, NULL);
}

static bool start_transfer(struct ucx_peer *peer, const struct transfer *transfer,
                           struct completion *completion)
{
    const struct ucx_link *ucx = ucx_link_of(peer);
    struct ucx_operation *operation = create_operation(
        peer, &(struct region){NULL, transfer->remote_key, transfer->remote_key_length},
        completion);

    if (!operation)
        return false;

    ucp_request_param_t parameters = ucx_parameters(operation);
    ucp_request_param_t with_memory = parameters;
    with_memory.memh = transfer->local_region->registration;
    with_memory.op_attr_mask |= with_memory.memh ? UCP_OP_ATTR_FIELD_MEMH : 0;
    ucx_follow(operation,
               transfer->is_put
                   ? start_put(peer, transfer, operation->remote_key, &with_memory, &parameters)
                   : ucx->library.ucp_get_nbx(peer->handle, transfer->local, transfer->length,
                                              transfer->remote_address, operation->remote_key,
                                              &with_memory));
    return true;
}

bool ucx_transfer(struct endpoint *endpoint, const struct transfer *transfer,
                  struct completion *completion)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;

    courier_enter(&ucx_link_of(peer)->courier);

    bool is_started = (transfer->loan ? borrow : start_transfer)(peer, transfer, completion);
    courier_leave(&ucx_link_of(peer)->courier);
    return is_started;
}

bool ucx_swap(struct endpoint *endpoint, struct swap *swap, struct completion *completion)
{
    struct ucx_peer *peer = (struct ucx_peer *)endpoint;
    struct ucx_link *ucx = ucx_link_of(peer);

    courier_enter(&ucx->courier);

    struct ucx_operation *operation = create_operation(peer, &swap->remote, completion);
    if (operation) {
        ucp_request_param_t parameters = ucx_parameters(operation);

        parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
        parameters.datatype = ucp_dt_make_contig(sizeof swap->value);
        parameters.reply_buffer = &swap->value;
        ucx_follow(operation, ucx->library.ucp_atomic_op_nbx(
                                  peer->handle, UCP_ATOMIC_OP_CSWAP, &swap->expected, 1,
                                  swap->remote_address, operation->remote_key, &parameters));
    }
    courier_leave(&ucx->courier);
    return operation != NULL;
}
