/* Whether those who have answered a roll call may go on. Members that are silent may be alive
 * beyond a cut in the network, and only one side may go on. */
#ifndef COMM_VRUN_RECOVERY_QUORUM_H
#define COMM_VRUN_RECOVERY_QUORUM_H

#include <stdbool.h>

enum presence {
    PRESENCE_UNKNOWN,
    PRESENCE_SILENT,
    PRESENCE_DEAD,
    PRESENCE_HERE
};

/* They must be most of the living, or half of them with the first. If all of them are in doubt, the
 * dead may have gone on without them, and have finished the job. So those count against them too.
 */
static inline bool quorum_is_reached(const enum presence *presences, unsigned count,
                                     bool are_all_in_doubt)
{
    unsigned here = 0;
    unsigned away = 0;
    bool has_first = false;

    for (unsigned i = 0; i < count; i++) {
        has_first |= presences[i] == PRESENCE_HERE && away == 0;
        here += presences[i] == PRESENCE_HERE;
        away +=
            presences[i] != PRESENCE_HERE && (presences[i] != PRESENCE_DEAD || are_all_in_doubt);
    }
    return here > away || (here == away && has_first && !are_all_in_doubt);
}

#endif
