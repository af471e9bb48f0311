/* A trace's communicators, as a tree below its MPI_COMM_WORLD. Each is taken to come from a split
 * of its parent, and all of a parent's members make its children in the same order. */
#ifndef AFFINITY_TRAFFIC_DUMPI_COMMUNICATORS_H
#define AFFINITY_TRAFFIC_DUMPI_COMMUNICATORS_H

#include "affinity/traffic/dumpi_call.h"
#include "affinity/traffic/records.h"

/* DUMPI's handles. */
enum {
    DUMPI_COMM_NULL = 1,
    DUMPI_COMM_WORLD,
    DUMPI_COMM_SELF
};

enum dumpi_flow {
    DUMPI_SENT,
    DUMPI_FETCHED,
    DUMPI_EXCHANGED,
    DUMPI_FLOW_COUNT
};

struct dumpi_communicator;

/* Starts as {0}. */
struct dumpi_communicators {
    struct dumpi_communicator *world;
    struct dumpi_table handles;
    struct dumpi_table groups;
};

/* NULL for MPI_COMM_SELF, and for one whose members cannot be told, with a failure in that case. */
struct dumpi_communicator *dumpi_find_communicator(struct dumpi_communicators *all,
                                                   struct dumpi_call *call, int handle);

/* For any call. */
void dumpi_communicators_follow(struct dumpi_communicators *all, struct dumpi_call *call);

/* It passes over a communicator of NULL, and a negative member. */
void dumpi_add_flow(struct dumpi_communicator *communicator, enum dumpi_flow kind, int member,
                    double bytes);
void dumpi_add_to_each(struct dumpi_communicator *communicator, double bytes);

/* `worlds` has each rank's. */
bool dumpi_communicators_resolve(struct dumpi_communicator **worlds, unsigned rank_count,
                                 struct records *records, struct error *error);

void dumpi_communicators_clear(struct dumpi_communicators *all);

#endif
