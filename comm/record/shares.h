/* A rank's share in a collective, as the arguments of its call give it. */
#ifndef COMM_RECORD_SHARES_H
#define COMM_RECORD_SHARES_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* One for each member: those in an array of int or of MPI_Count, or else all the same. */
struct counts {
    const void *array;
    size_t width; /* 0 without an array */
    long long each;
};

#define COUNTS(given) ((struct counts){.array = (given), .width = sizeof *(given)})
#define EACH(count) ((struct counts){.each = (count)})

/* What goes to each. Where `types` is NULL, the single one stands for all. */
struct blocks {
    struct counts counts;
    MPI_Datatype type;
    const MPI_Datatype *types;
};

#define OF_TYPE(counts, type) ((struct blocks){counts, type, NULL})
#define OF_TYPES(counts, types) ((struct blocks){counts, MPI_BYTE, types})

long long counts_get(struct counts counts, int member);

/* Over the rank's own group; and over the group that it sends to, which in an intercommunicator is
 * the other one. */
long long counts_add_own(struct counts counts, MPI_Comm communicator);
long long counts_add_partners(struct counts counts, MPI_Comm communicator);

bool is_inter(MPI_Comm communicator);
int own_member(MPI_Comm communicator);
bool is_root(int root, MPI_Comm communicator);

/* Whether the rank's data goes to another, which is the root. */
bool sends_to(int root, MPI_Comm communicator);

/* The members that a neighbourhood collective sends to, in the order of its blocks. The caller
 * frees the list; NULL without memory. */
int *list_neighbours(MPI_Comm communicator, int *count);

#endif
