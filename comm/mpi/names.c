#include "comm/mpi/names.h"

#include "comm/core/digest.h"
#include "comm/mpi/name_files.h"
#include "comm/mpi/port.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* A service's name may be any text, and neither a launcher nor a folder takes all of those. */
struct key {
    char text[sizeof "lama-0123456789abcdef"];
};

struct publication {
    struct list node;
    struct key key;
    char port[MPI_MAX_PORT_NAME];
};

static struct key make_key(const char *service)
{
    struct key key;

    snprintf(key.text, sizeof key.text, "lama-%016" PRIx64, digest_bytes(service, strlen(service)));
    return key;
}

/* A launcher's value must not be empty, and its protocol reserves some characters. */
static bool tell_launcher(struct boot *boot, const struct key *key, const char *port)
{
    struct text_builder builder;

    if (!boot->publish_name || !text_begin(&builder))
        return false;
    fputc('.', builder.stream);
    text_write_escaped(builder.stream, port, " =;\\");

    char *value = text_end(&builder);
    bool is_told = value && boot->publish_name(boot, key->text, value);
    free(value);
    return is_told;
}

static bool ask_launcher(struct boot *boot, const struct key *key, char *port)
{
    char value[BOOT_MOST_VALUE];

    if (!boot->look_up_name || !boot->look_up_name(boot, key->text, value) || *value != '.')
        return false;
    snprintf(port, MPI_MAX_PORT_NAME, "%s", text_unescape(value + 1));
    return true;
}

static struct publication *find_publication(const struct rank *rank, const struct key *key)
{
    LIST_FOR_EACH (node, &rank->publications)
        if (strcmp(OWNER_OF(node, struct publication, node)->key.text, key->text) == 0)
            return OWNER_OF(node, struct publication, node);
    return NULL;
}

void names_publish(struct call *call, const char *service, const char *port)
{
    struct boot *boot = call->rank->process->boot;
    struct key key = make_key(service);
    char other[MPI_MAX_PORT_NAME];
    struct error error;

    if (!call_check(call, strlen(port) < MPI_MAX_PORT_NAME, MPI_ERR_PORT, "it is too long") ||
        !call_check(call, !find_publication(call->rank, &key) && !ask_launcher(boot, &key, other),
                    MPI_ERR_SERVICE, "it is published already"))
        return;

    bool is_told = tell_launcher(boot, &key, port);
    if (!call_check(call, name_files_write(key.text, port, &error) || is_told, MPI_ERR_SERVICE,
                    error.text))
        return;

    struct publication *publication = process_allocate(call->rank->process, sizeof *publication);
    publication->key = key;
    snprintf(publication->port, sizeof publication->port, "%s", port);
    list_append(&call->rank->publications, &publication->node);
}

/* False if the name stands for that port nowhere. */
static bool withdraw(struct boot *boot, const struct key *key, const char *port)
{
    char found[MPI_MAX_PORT_NAME];
    bool was_told = ask_launcher(boot, key, found) && strcmp(found, port) == 0 &&
                    boot->unpublish_name(boot, key->text);

    return name_files_remove(key->text, port) || was_told;
}

void names_unpublish(struct call *call, const char *service, const char *port)
{
    struct key key = make_key(service);
    struct publication *own = find_publication(call->rank, &key);
    bool is_own = own && strcmp(own->port, port) == 0;

    if (is_own) {
        list_remove(&own->node);
        free(own);
    }
    call_check(call, withdraw(call->rank->process->boot, &key, port) || is_own, MPI_ERR_SERVICE,
               "it is not published with that port");
}

/* A job that was killed leaves its files behind. */
void names_look_up(struct call *call, const char *service, char *port)
{
    struct key key = make_key(service);
    char found[MPI_MAX_PORT_NAME];
    bool is_found = ask_launcher(call->rank->process->boot, &key, found);

    for (enum name_scope scope = 0; !is_found && scope < NAME_SCOPE_COUNT; scope++)
        is_found = name_files_read(scope, key.text, found) && !port_is_gone(call->rank, found);
    if (call_check(call, is_found, MPI_ERR_NAME, "no running job has published it"))
        memcpy(port, found, strlen(found) + 1);
}

void names_clear(struct rank *rank)
{
    while (!list_is_empty(&rank->publications)) {
        struct publication *publication =
            OWNER_OF(list_take_first(&rank->publications), struct publication, node);

        withdraw(rank->process->boot, &publication->key, publication->port);
        free(publication);
    }
}
