/* MPICH's mpiexec, Hydra, in the lines of PMI-1. Slurm's libpmi2 will not do for it: Hydra 5
 * refuses its greeting, Hydra 4.0 fails on its node attributes, and both need another one first
 * with -pmi-port. */
#include "comm/boot/hydra.h"

#include "comm/boot/pieces.h"
#include "common/text.h"

#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool put_piece(struct boot *boot, enum boot_scope scope, struct piece *piece)
{
    struct hydra_boot *hydra = (struct hydra_boot *)boot;

    (void)scope;
    return hydra_ask(hydra, "cmd=put kvsname=%s key=%s value=%s\n", hydra->space, piece->key,
                     piece->value);
}

static bool get_piece(struct boot *boot, enum boot_scope scope, struct piece *piece)
{
    struct hydra_boot *hydra = (struct hydra_boot *)boot;

    (void)scope;
    return hydra_ask(hydra, "cmd=get kvsname=%s key=%s\n", hydra->space, piece->key) &&
           hydra_find_field(hydra, " value=", piece->value, sizeof piece->value);
}

static bool hydra_publish(struct boot *boot, enum boot_scope scope, const void *bytes,
                          size_t length)
{
    return pieces_publish(boot, scope, bytes, length, put_piece);
}

static bool hydra_fence(struct boot *boot)
{
    return hydra_ask((struct hydra_boot *)boot, "cmd=barrier_in\n");
}

static void *hydra_fetch(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length)
{
    return scope == BOOT_NODE && !boot_is_neighbour(boot, process)
               ? NULL
               : pieces_fetch(boot, scope, process, length, get_piece);
}

/* Hydra ends us in place of an answer. */
static void hydra_abort(struct boot *boot, int status, const char *message)
{
    (void)message;
    hydra_ask((struct hydra_boot *)boot, "cmd=abort exitcode=%d\n", status);
}

static void hydra_close(struct boot *boot)
{
    struct hydra_boot *hydra = (struct hydra_boot *)boot;

    hydra_ask(hydra, "cmd=finalize\n");
    fclose(hydra->answers);
    free(hydra->line);
}

/* Hydra leaves out a mapping that is too long, and each process then counts as a node. */
static bool read_nodes(struct boot *boot)
{
    struct piece mapping = {.key = "PMI_process_mapping"};

    return (get_piece(boot, BOOT_JOB, &mapping) && boot_read_mapping(boot, mapping.value)) ||
           boot_be_alone(boot);
}

/* To "host:port"; or -1. */
static int connect_to(const char *port)
{
    const char *colon = strrchr(port, ':');
    char *host = colon ? strndup(port, (size_t)(colon - port)) : NULL;
    struct addrinfo *addresses = NULL;
    int descriptor = -1;

    if (host && getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                            &addresses) == 0) {
        for (const struct addrinfo *at = addresses; at && descriptor < 0; at = at->ai_next) {
            descriptor = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
            if (descriptor >= 0 && connect(descriptor, at->ai_addr, at->ai_addrlen) != 0) {
                close(descriptor);
                descriptor = -1;
            }
        }
        freeaddrinfo(addresses);
    }
    free(host);
    return descriptor;
}

static bool read_variable(const char *name, unsigned *number)
{
    return getenv(name) && text_to_number(getenv(name), INT_MAX, number);
}

static bool read_setting(struct hydra_boot *hydra, const char *field, unsigned *number)
{
    char value[16];

    return hydra_read_line(hydra) && hydra_find_field(hydra, field, value, sizeof value) &&
           text_to_number(value, INT_MAX, number);
}

static bool join_at_port(struct hydra_boot *hydra, const char *port)
{
    unsigned number;
    int descriptor = read_variable("PMI_ID", &number) ? connect_to(port) : -1;

    return descriptor >= 0 && (hydra->answers = fdopen(descriptor, "r")) &&
           hydra_ask(hydra, "cmd=initack pmiid=%u\n", number) &&
           read_setting(hydra, " size=", &hydra->boot.process_count) &&
           read_setting(hydra, " rank=", &hydra->boot.process) &&
           read_setting(hydra, " debug=", &number);
}

static bool join_at_descriptor(struct hydra_boot *hydra)
{
    unsigned descriptor;

    return read_variable("PMI_FD", &descriptor) &&
           read_variable("PMI_RANK", &hydra->boot.process) &&
           read_variable("PMI_SIZE", &hydra->boot.process_count) &&
           (hydra->answers = fdopen((int)descriptor, "r"));
}

struct boot *boot_open_hydra(struct error *error)
{
    struct hydra_boot *hydra = calloc(1, sizeof *hydra);
    const char *port = getenv("PMI_PORT");

    if (!hydra) {
        error_no_memory(error);
        return NULL;
    }
    hydra->boot = (struct boot){
        .name = "mpiexec",
        .publish = hydra_publish,
        .fence = hydra_fence,
        .fetch = hydra_fetch,
        .abort = hydra_abort,
        .close = hydra_close,
    };
    if ((port ? join_at_port(hydra, port) : join_at_descriptor(hydra)) &&
        hydra->boot.process < hydra->boot.process_count &&
        hydra_ask(hydra, "cmd=init pmi_version=1 pmi_subversion=1\n") &&
        hydra_ask(hydra, "cmd=get_my_kvsname\n") &&
        hydra_find_field(hydra, " kvsname=", hydra->space, sizeof hydra->space) &&
        read_nodes(&hydra->boot)) {
        hydra_offer_services(hydra);
        return &hydra->boot;
    }
    error_unmet(
        error,
        "mpiexec does not answer at %s=%s. If mpiexec has not started this program, unset that",
        port ? "PMI_PORT" : "PMI_FD", text_quote(port ? port : getenv("PMI_FD")).text);
    free(hydra->line);
    free(hydra);
    return NULL;
}
