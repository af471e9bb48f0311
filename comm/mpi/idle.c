/* Infos, error handlers and error codes exist while MPI is not active, too. Without links, a bare
 * rank holds them. */
#include "comm/mpi/objects.h"

#include <stdlib.h>

static struct rank *create_bare_rank(struct process *process)
{
    struct rank *rank = process_allocate(process, sizeof *rank);

    *rank = (struct rank){.process = process, .world_attributes = rank->own_world_attributes};
    *attribute_of_world(rank, MPI_LASTUSEDCODE) = MPI_ERR_LASTCODE;
    return rank;
}

struct rank *idle_provide_rank(struct process *process)
{
    struct error error;

    if (process_find_rank(process))
        return process_find_rank(process);
    if (!settings_read(&process->settings, environ, &error))
        process_abort(process, 1, "%s", error.text);
    process->idle_rank = create_bare_rank(process);
    infos_set_up(process->idle_rank);
    return process->idle_rank;
}

/* The other has none of these objects. */
static void hand_over(struct rank *from, struct rank *to)
{
    to->infos = from->infos;
    to->error_handlers = from->error_handlers;
    to->error_codes = from->error_codes;
    to->error_causes = from->error_causes;
    to->environment = from->environment;
    *attribute_of_world(to, MPI_LASTUSEDCODE) = *attribute_of_world(from, MPI_LASTUSEDCODE);
    from->infos = from->error_handlers = from->error_codes = (struct table){0};
    from->error_causes = NULL;
    from->environment = NULL;
}

void idle_give_objects(struct rank *rank)
{
    struct rank *bare = rank->process->idle_rank;

    if (bare)
        hand_over(bare, rank);
    free(bare);
    rank->process->idle_rank = NULL;
}

void idle_take_objects(struct rank *rank)
{
    rank->process->idle_rank = create_bare_rank(rank->process);
    hand_over(rank, rank->process->idle_rank);
}
