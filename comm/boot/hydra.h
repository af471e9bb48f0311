/* The inside of the start under Hydra: hydra.c joins the job, hydra_services.c has names and
 * spawning, and hydra_line.c the requests and answers of both. */
#ifndef COMM_BOOT_HYDRA_H
#define COMM_BOOT_HYDRA_H

#include "comm/boot/boot.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

struct hydra_boot {
    struct boot boot;
    FILE *answers; /* and its descriptor takes the requests */
    char *line;
    size_t line_room;
    char space[256]; /* of the job's keys */
};

bool hydra_read_line(struct hydra_boot *hydra);

/* Copies the value of a field such as " rc=" from the last answer. */
bool hydra_find_field(const struct hydra_boot *hydra, const char *field, char *value, size_t room);

/* Sends a request, and reads the answer. False unless that tells of success. */
bool hydra_ask(struct hydra_boot *hydra, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds these operations to the boot, and what Hydra says about the application. */
void hydra_offer_services(struct hydra_boot *hydra);

#endif
