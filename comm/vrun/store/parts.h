/* The parts of a rank's record. With store.c, their order of fields is the format. */
#ifndef COMM_VRUN_STORE_PARTS_H
#define COMM_VRUN_STORE_PARTS_H

#include "comm/core/protocol.h"
#include "comm/vrun/resident.h"
#include "comm/vrun/store/archive.h"
#include "comm/vrun/store/maps.h"

/* cpu.c, memory.c and files.c. Loading fails if this machine differs in what the rank needs. */
void archive_cpu(struct archive *archive);
void archive_memory(struct archive *archive, struct slot *slot, const struct maps *maps);
void archive_descriptors(struct archive *archive, struct descriptors *descriptors);

/* As store_find_obstacle(). */
const char *descriptors_find_obstacle(const struct descriptors *descriptors);

/* Has what was written outlast this node. The cause of a failure, or NULL. */
const char *descriptors_sync(const struct descriptors *descriptors);

/* objects.c, types.c and messages.c. Each needs those before it. */
void archive_objects(struct archive *archive);
void archive_types(struct archive *archive);
void archive_messages(struct archive *archive);

/* tools.c and windows.c */
void archive_tools(struct archive *archive);
void archive_windows(struct archive *archive);

/* Loading these takes a reference. A type may be NULL. */
void archive_group(struct archive *archive, struct group **place);
void archive_communicator(struct archive *archive, struct communicator **place);
void archive_type(struct archive *archive, struct datatype **place);

/* As for archive_table(). */
void *archive_info(struct archive *archive, void *object);

void archive_buffer(struct archive *archive, struct attached_buffer *buffer);
void archive_attributes(struct archive *archive, struct attribute **attributes);

#endif
