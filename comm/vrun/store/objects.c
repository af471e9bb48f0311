/* MPI's objects, but for types and requests. Each keeps its handle. References are not recorded:
 * loading counts them anew. */
#include "comm/vrun/store/parts.h"

#include "comm/coll/operation.h"
#include "comm/core/session.h"
#include "comm/mpi/attributes.h"
#include "comm/mpi/topology.h"

#include <stdlib.h>

static void *describe_key(struct archive *archive, void *object)
{
    struct key *key = archive_provide(object, sizeof *key);

    ARCHIVE_FIELD(archive, key->handle);
    ARCHIVE_FIELD(archive, key->owner_kind);
    ARCHIVE_FIELD(archive, key->is_freed);
    ARCHIVE_FIELD(archive, key->copy);
    ARCHIVE_FIELD(archive, key->delete);
    ARCHIVE_FIELD(archive, key->copy_proxy);
    ARCHIVE_FIELD(archive, key->delete_proxy);
    ARCHIVE_FIELD(archive, key->state);
    if (archive->is_loading)
        key->references = !key->is_freed;
    return key;
}

/* Each follows its key's handle, and a 0 the last. */
void archive_attributes(struct archive *archive, struct attribute **attributes)
{
    for (int key; (key = (int)archive_number(
                       archive, *attributes ? (uint32_t)(*attributes)->key->handle : 0));) {
        struct attribute *attribute = *attributes = archive_provide(*attributes, sizeof *attribute);

        ARCHIVE_FIELD(archive, attribute->kind);
        ARCHIVE_FIELD(archive, attribute->value);
        attribute->key = table_get(&archive->rank->keys, handle_index(HANDLE_KEY, key));
        attribute->key->references += archive->is_loading;
        attributes = &attribute->older;
    }
}

void archive_group(struct archive *archive, struct group **place)
{
    bool is_new = archive_object(archive, place, sizeof **place);
    struct group *group = *place;

    group->references += archive->is_loading;
    if (!is_new)
        return;
    ARCHIVE_FIELD(archive, group->size);
    ARCHIVE_FIELD(archive, group->own);
    ARCHIVE_FIELD(archive, group->first);
    ARCHIVE_FIELD(archive, group->stride);
    if (archive_is_since(archive, 2))
        ARCHIVE_FIELD(archive, group->session);
    if (archive_number(archive, group->members != NULL))
        group->members = archive_array(archive, group->members, (size_t)group->size, sizeof(int));
}

static void *describe_group(struct archive *archive, void *object)
{
    struct group *group = object;

    archive_group(archive, &group);
    return group;
}

static struct topology *describe_topology(struct archive *archive, struct topology *topology)
{
    struct topology head = topology ? *topology : (struct topology){0};

    ARCHIVE_FIELD(archive, head.kind);
    archive_bytes(archive, head.lengths, sizeof head.lengths);
    if (!topology)
        topology = topology_create(archive->rank, head.kind, head.lengths,
                                   (const int *[TOPOLOGY_LIST_COUNT]){0});
    ARCHIVE_FIELD(archive, topology->is_weighted);
    for (enum topology_list list = 0; list < TOPOLOGY_LIST_COUNT; list++)
        archive_bytes(archive, topology_list(topology, list),
                      (size_t)head.lengths[list] * sizeof(int));
    return topology;
}

/* Its segments come with their sends. */
void archive_buffer(struct archive *archive, struct attached_buffer *buffer)
{
    ARCHIVE_FIELD(archive, buffer->is_attached);
    ARCHIVE_FIELD(archive, buffer->start);
    ARCHIVE_FIELD(archive, buffer->size);
    if (archive->is_loading) {
        buffer->is_automatic = buffer->start == MPI_BUFFER_AUTOMATIC;
        list_init(&buffer->segments);
    }
}

/* What can change in a communicator, and so in a predefined one too. */
static void archive_communicator_state(struct archive *archive, struct communicator *communicator)
{
    ARCHIVE_FIELD(archive, communicator->collective_count);
    ARCHIVE_FIELD(archive, communicator->error_handler.handle);
    ARCHIVE_FIELD(archive, communicator->error_handler.function);
    if (archive_is_since(archive, 2))
        ARCHIVE_FIELD(archive, communicator->error_handler.is_chosen);
    archive_text(archive, &communicator->name);
    archive_attributes(archive, &communicator->attributes);
    if (!archive_is_since(archive, 2))
        return;
    ARCHIVE_FIELD(archive, communicator->assertions);
    if (archive_number(archive, communicator->buffer != NULL)) {
        communicator->buffer = archive_provide(communicator->buffer, sizeof *communicator->buffer);
        archive_buffer(archive, communicator->buffer);
    }
}

void archive_communicator(struct archive *archive, struct communicator **place)
{
    bool is_new = archive_object(archive, place, sizeof **place);
    struct communicator *communicator = *place;

    communicator->references += archive->is_loading;
    if (!is_new)
        return;
    ARCHIVE_FIELD(archive, communicator->handle);
    ARCHIVE_FIELD(archive, communicator->context);
    archive_group(archive, &communicator->group);
    archive_group(archive, &communicator->partners);
    archive_group(archive, &communicator->everyone);
    if (archive_number(archive, communicator->topology != NULL))
        communicator->topology = describe_topology(archive, communicator->topology);
    archive_communicator_state(archive, communicator);
}

static void *describe_communicator(struct archive *archive, void *object)
{
    struct communicator *communicator = object;

    archive_communicator(archive, &communicator);
    return communicator;
}

static void *describe_session(struct archive *archive, void *object)
{
    struct session *session = archive_provide(object, sizeof *session);

    archive_communicator(archive, &session->communicator);
    ARCHIVE_FIELD(archive, session->thread_level);
    return session;
}

void *archive_info(struct archive *archive, void *object)
{
    struct info *info = object ? object : info_copy(archive->rank, NULL);

    for (int number = 0;; number++) {
        char *key = archive->is_loading ? NULL : (char *)info_key(info, number);
        char *value = key ? (char *)info_find(info, key) : NULL;

        archive_text(archive, &key);
        if (!key)
            return info;
        archive_text(archive, &value);
        if (archive->is_loading) {
            info_set(archive->rank, info, key, value);
            free(key);
            free(value);
        }
    }
}

static void *describe_operation(struct archive *archive, void *object)
{
    struct operation *operation = archive_provide(object, sizeof *operation);

    operation->kind = OPERATION_OF_PROGRAM;
    ARCHIVE_FIELD(archive, operation->commutes);
    ARCHIVE_FIELD(archive, operation->function);
    if (archive_is_since(archive, 2))
        ARCHIVE_FIELD(archive, operation->is_large);
    return operation;
}

static void *describe_error_handler(struct archive *archive, void *object)
{
    struct held_handler *held = archive_provide(object, sizeof *held);

    ARCHIVE_FIELD(archive, held->function);
    ARCHIVE_FIELD(archive, held->holders);
    if (archive_is_since(archive, 2))
        ARCHIVE_FIELD(archive, held->owner);
    return held;
}

static void *describe_error_code(struct archive *archive, void *object)
{
    struct added_code *code = archive_provide(object, sizeof *code);

    ARCHIVE_FIELD(archive, code->error_class);
    archive_bytes(archive, code->text, sizeof code->text);
    return code;
}

void archive_objects(struct archive *archive)
{
    struct rank *rank = archive->rank;

    archive_presume(archive, rank->world);
    archive_presume(archive, rank->self);
    archive_presume(archive, rank->world->group);
    archive_presume(archive, rank->self->group);
    archive_presume(archive, rank->nobody);

    ARCHIVE_FIELD(archive, rank->contexts_founded);
    archive_table(archive, &rank->keys, describe_key);
    archive_communicator_state(archive, rank->world);
    archive_communicator_state(archive, rank->self);
    archive_table(archive, &rank->communicators, describe_communicator);
    archive_table(archive, &rank->groups, describe_group);
    archive_info(archive, rank->environment);
    archive_table(archive, &rank->infos, archive_info);
    archive_table(archive, &rank->operations, describe_operation);
    archive_table(archive, &rank->error_handlers, describe_error_handler);
    archive_table(archive, &rank->error_codes, describe_error_code);
    if (archive_is_since(archive, 2)) {
        archive_table(archive, &rank->sessions, describe_session);
        ARCHIVE_FIELD(archive, rank->world_stage);
        archive_communicator_state(archive, rank->no_file);
    }
}
