/* UCX is loaded when the link opens, and not with our library.
 *
 * A process can hold only one UCX, since each patches libc to learn of unmapped memory. UCX is four
 * libraries, which the dynamic linker would take one by one from wherever the program's RPATH has
 * them. By the time of MPI_Init we can see whether the program has a UCX of its own, and share it.
 */
#ifndef COMM_LINK_UCX_LIBRARY_H
#define COMM_LINK_UCX_LIBRARY_H

#include "common/error.h"

#include <ucp/api/ucp.h>
#include <ucs/config/global_opts.h>

#define UCX_FUNCTIONS(EACH)                                                                        \
    EACH(ucp_am_send_nbx)                                                                          \
    EACH(ucp_atomic_op_nbx)                                                                        \
    EACH(ucp_cleanup)                                                                              \
    EACH(ucp_dt_create_generic)                                                                    \
    EACH(ucp_dt_destroy)                                                                           \
    EACH(ucp_ep_close_nbx)                                                                         \
    EACH(ucp_ep_create)                                                                            \
    EACH(ucp_ep_flush_nbx)                                                                         \
    EACH(ucp_ep_print_info)                                                                        \
    EACH(ucp_ep_rkey_unpack)                                                                       \
    EACH(ucp_get_nbx)                                                                              \
    EACH(ucp_get_version)                                                                          \
    EACH(ucp_init_version)                                                                         \
    EACH(ucp_mem_map)                                                                              \
    EACH(ucp_mem_unmap)                                                                            \
    EACH(ucp_put_nbx)                                                                              \
    EACH(ucp_request_check_status)                                                                 \
    EACH(ucp_request_free)                                                                         \
    EACH(ucp_rkey_buffer_release)                                                                  \
    EACH(ucp_rkey_destroy)                                                                         \
    EACH(ucp_rkey_pack)                                                                            \
    EACH(ucp_tag_recv_nbx)                                                                         \
    EACH(ucp_tag_send_nbx)                                                                         \
    EACH(ucp_worker_arm)                                                                           \
    EACH(ucp_worker_create)                                                                        \
    EACH(ucp_worker_destroy)                                                                       \
    EACH(ucp_worker_get_address)                                                                   \
    EACH(ucp_worker_get_efd)                                                                       \
    EACH(ucp_worker_progress)                                                                      \
    EACH(ucp_worker_release_address)                                                               \
    EACH(ucp_worker_set_am_recv_handler)                                                           \
    EACH(ucs_global_opts_set_value)                                                                \
    EACH(ucs_status_string)

struct ucx_library {
#define DECLARE(name) __typeof__(name) *(name);
    UCX_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Takes all of UCX from one folder: that of the UCX in the process, or else the first on
 * LD_LIBRARY_PATH that has one, or else the one that we were built with. It stays loaded. */
bool ucx_library_load(struct ucx_library *library, struct error *error);

#endif
