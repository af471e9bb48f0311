/* Groups. */
#ifndef COMM_MPI_GROUP_H
#define COMM_MPI_GROUP_H

#include "comm/mpi/objects.h"

void groups_free(struct call *call, MPI_Group handle);
void groups_translate(struct call *call, const struct group *from, int n, const int *ranks1,
                      const struct group *to, int *ranks2);

/* The members of `group` that are in `other`, or those that are not. */
struct group *groups_filter(struct call *call, const struct group *group, const struct group *other,
                            bool are_in);

struct group *groups_unite(struct call *call, const struct group *first,
                           const struct group *second);

/* The list has ranges of three integers, or single members. NULL after an error. */
struct group *groups_select(struct call *call, struct group *group, int count, const int *list,
                            bool has_ranges, bool includes);

#endif
