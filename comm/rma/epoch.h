/* Opening and closing a window's epochs. The caller has checked that each call is in its place.
 * `is_checked` is false where the program has promised that nothing conflicts. */
#ifndef COMM_RMA_EPOCH_H
#define COMM_RMA_EPOCH_H

#include "comm/rma/window.h"

/* Whether an epoch lets us access the member, and whether it is one of locks. */
bool epoch_reaches(const struct window *window, int member);
bool epoch_has_locked(const struct window *window, int member);

/* Before an access: waits for what lock_all and start put off until a target is used. */
void epoch_enter(struct target *target);

/* Wait until our accesses are complete. */
void epoch_flush(struct target *target);
void epoch_flush_all(struct window *window);

/* Orders this rank's loads and stores with what came before, and serves the others once. */
void epoch_synchronise(struct window *window);

void epoch_fence(struct window *window);

void epoch_lock(struct target *target, enum lock lock, bool is_checked);
void epoch_unlock(struct target *target);
void epoch_lock_all(struct window *window, bool is_checked);
void epoch_unlock_all(struct window *window);

/* Both are false, and do nothing, if the group has a rank that the window has not. */
bool epoch_post(struct window *window, const struct group *origins, bool is_checked);
bool epoch_start(struct window *window, struct group *targets, bool is_checked);
void epoch_complete(struct window *window);

/* Ends what epoch_post() began. False if that is not possible yet, and it is not to wait. */
bool epoch_end_exposure(struct window *window, bool waits);

#endif
