/* The one place where a rank waits. */
#ifndef COMM_CORE_PROGRESS_H
#define COMM_CORE_PROGRESS_H

#include "comm/core/patience.h"
#include "comm/core/rank.h"

static inline void progress_add_hook(struct rank *rank, struct progress_hook *hook)
{
    list_append(&rank->hooks, &hook->node);
}

static inline void progress_remove_hook(struct progress_hook *hook)
{
    list_remove(&hook->node);
}

bool progress_has_hook(const struct rank *rank, bool (*advance)(struct progress_hook *hook));

/* For each look at a word that another CPU will write. Without it, the loads that have run ahead
 * must all be undone then, which makes a short message a fifth slower. */
static inline void progress_pause(void)
{
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("yield");
#endif
}

/* Serves the links and the hooks once. If nothing has happened for a while it yields, and later
 * sleeps. Callers repeat it until what they wait for is done. `awaited` is for a timeline. */
void progress_wait_for(struct rank *rank, enum patience patience, int awaited);

static inline void progress_wait(struct rank *rank, enum patience patience)
{
    progress_wait_for(rank, patience, AWAITS_OTHER);
}

/* These may enclose all the rounds of a wait, which spares a timeline the clock in each. */
static inline void progress_begin_wait(struct rank *rank)
{
    if (__builtin_expect(rank->recording.timeline != NULL, false))
        timeline_begin_wait(rank->recording.timeline);
}

static inline void progress_end_wait(struct rank *rank, int awaited)
{
    if (__builtin_expect(rank->recording.timeline != NULL, false))
        timeline_end_wait(rank->recording.timeline, awaited);
}

/* The parts of progress_wait(), for a host of many ranks. The first two are true if anything has
 * happened: in the rank's hooks, or on the links. The third polls the links, and rests if they stay
 * quiet. */
bool progress_advance(struct rank *rank);
bool progress_poll(struct process *process);
void progress_serve(struct process *process, enum patience patience);

/* And for whoever serves a rank that is outside MPI: the hooks that do not call the program, and
 * one sleep after so many idle nanoseconds. */
bool progress_advance_library(struct rank *rank);
void progress_sleep(struct process *process, enum patience patience, long long idle);

/* Whether a waiting rank is about to sleep until a packet comes. A virtual one does at once. */
static inline bool progress_is_drowsy(const struct process *process)
{
    return process->hosting || (process->rests > 0 && process->is_drowsy);
}

/* Less than it has, if one of the rank's hooks polls. */
enum patience progress_limit_patience(const struct rank *rank, enum patience patience);

#endif
