#include "comm/vrun/reunion.h"

#include "comm/rma/relocation.h"
#include "comm/vrun/host.h"

#include <stdlib.h>

#define FOR_EACH_WINDOW(window, rank)                                                              \
    for (uint32_t index = 0; index < (rank)->windows.size; index++)                                \
        for (struct window * (window) = table_get(&(rank)->windows, index); (window);              \
             (window) = NULL)

/* A peer that has an RTS may answer it at any time, and that needs its endpoint. */
void reunite_peers(void)
{
    FOR_EACH_RESIDENT (resident) {
        for (int other = 0; other < resident->rank->world_size; other++) {
            struct peer *peer = resident->rank->peers[other];

            if (peer && peer->endpoint && peer->endpoint->process != this_host.hosting.homes[other])
                peer->endpoint = NULL;
            if (peer && peer->open_rts_count > 0)
                peer_endpoint(peer);
        }
    }
}

static struct window_notice *list_own_notices(size_t *count)
{
    size_t room = 0;

    FOR_EACH_RESIDENT (resident)
        room += resident->rank->windows.size;

    struct window_notice *notices = host_allocate(room, sizeof *notices);
    FOR_EACH_RESIDENT (resident)
        FOR_EACH_WINDOW (window, resident->rank)
            notices[(*count)++] = window_give_notice(window);
    return notices;
}

/* The members of a shared window have not moved. */
void reunite_windows(void)
{
    size_t count = 0;
    struct window_notice *own = list_own_notices(&count);
    struct window_notice *all = host_gather_all(own, &count, sizeof *own);

    window_sort_notices(all, count);
    FOR_EACH_RESIDENT (resident)
        FOR_EACH_WINDOW (window, resident->rank)
            if (window->flavour != WINDOW_SHARED)
                window_relink(window, all, count);
    free(own);
    free(all);
}
