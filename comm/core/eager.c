#include "comm/core/eager.h"

enum {
    MOST_ON_A_CLEAR_WAY = 4096
};

/* Copying a medium message twice takes less time than asking the kernel to copy it once; all the
 * more on a shared CPU, where a handshake costs turns. But it must leave credit for the short ones,
 * and room for an RTS in every cell. */
static bool send_medium(struct peer *peer, const struct match_key *key, const struct data *data)
{
    const struct process *process = peer->rank->process;

    return data->size <= peer->endpoint->roomy_eager_limit &&
           (process->crowding || data->size <= shm_find_most_to_copy_twice(peer->endpoint)) &&
           peer->credit_in_use + data->size <= process->settings.credits / 2 &&
           eager_write_to_inbox(peer, key, data, INBOX_CELLS * sizeof(struct rts_packet));
}

bool eager_send_otherwise(struct peer *peer, const struct match_key *key, const struct data *data)
{
    struct endpoint *endpoint = peer->endpoint;

    if (endpoint->link->kind == LINK_SHM)
        return eager_is_allowed(peer, data->size)
                   ? eager_write_to_inbox(peer, key, data, 0)
                   : !eager_is_short(peer, data->size) && send_medium(peer, key, data);

    bool commits_at_once =
        endpoint->commits_at_once || (endpoint->is_clear && data->size <= MOST_ON_A_CLEAR_WAY);
    struct eager_packet *packet =
        commits_at_once && eager_is_allowed(peer, data->size)
            ? endpoint->link->reserve(endpoint, sizeof *packet + data->size)
            : NULL;
    if (!packet)
        return false;
    eager_fill(packet, peer, key, data);
    endpoint->link->commit(endpoint, NULL);
    eager_count(peer, key, data->size);
    return true;
}
