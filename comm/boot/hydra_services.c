#include "comm/boot/hydra.h"
#include "common/text.h"

#include <limits.h>
#include <stdlib.h>

#define PARENT_KEY "lama-parent"

static bool publish_name(struct boot *boot, const char *name, const char *value)
{
    return hydra_ask((struct hydra_boot *)boot, "cmd=publish_name service=%s port=%s\n", name,
                     value);
}

static bool look_up_name(struct boot *boot, const char *name, char *value)
{
    struct hydra_boot *hydra = (struct hydra_boot *)boot;

    return hydra_ask(hydra, "cmd=lookup_name service=%s\n", name) &&
           hydra_find_field(hydra, " port=", value, BOOT_MOST_VALUE);
}

static bool unpublish_name(struct boot *boot, const char *name)
{
    return hydra_ask((struct hydra_boot *)boot, "cmd=unpublish_name service=%s\n", name);
}

static bool has_line_break(const struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (strchr(words->items[i], '\n'))
            return true;
    return false;
}

static void write_program(FILE *stream, const struct boot_program *program, int number, int count,
                          const char *port)
{
    const struct words *command = &program->command;
    const struct words *hints = &program->hints;

    fprintf(stream, "mcmd=spawn\nnprocs=%d\nexecname=%s\ntotspawns=%d\nspawnssofar=%d\n",
            program->process_count, command->items[0], count, number + 1);
    fprintf(stream, "argcnt=%zu\n", command->count - 1);
    for (size_t i = 1; i < command->count; i++)
        fprintf(stream, "arg%zu=%s\n", i, command->items[i]);
    fprintf(stream, "preput_num=1\npreput_key_0=" PARENT_KEY "\npreput_val_0=%s\n", port);
    fprintf(stream, "info_num=%zu\n", hints->count / 2);
    for (size_t i = 0; i < hints->count / 2; i++)
        fprintf(stream, "info_key_%zu=%s\ninfo_val_%zu=%s\n", i, hints->items[2 * i], i,
                hints->items[2 * i + 1]);
    fputs("endcmd\n", stream);
}

static bool spawn(struct boot *boot, const struct boot_program *programs, int count,
                  const char *port, struct error *error)
{
    struct text_builder builder;

    for (int i = 0; i < count; i++)
        if (has_line_break(&programs[i].command) || has_line_break(&programs[i].hints))
            return error_unmet(error, "mpiexec cannot pass on an argument with a line break");
    if (!text_begin(&builder))
        return error_no_memory(error);
    for (int i = 0; i < count; i++)
        write_program(builder.stream, &programs[i], i, count, port);

    char *request = text_end(&builder);
    bool is_spawned = request && hydra_ask((struct hydra_boot *)boot, "%s", request);
    free(request);
    return is_spawned || error_unmet(error, "mpiexec refuses to start them");
}

static bool find_parent(struct boot *boot, char *port)
{
    struct hydra_boot *hydra = (struct hydra_boot *)boot;

    return hydra_ask(hydra, "cmd=get kvsname=%s key=" PARENT_KEY "\n", hydra->space) &&
           hydra_find_field(hydra, " value=", port, BOOT_MOST_VALUE);
}

static bool ask_number(struct hydra_boot *hydra, const char *command, const char *field,
                       unsigned *number)
{
    char value[16];

    return hydra_ask(hydra, "cmd=%s\n", command) &&
           hydra_find_field(hydra, field, value, sizeof value) &&
           text_to_number(value, INT_MAX, number);
}

void hydra_offer_services(struct hydra_boot *hydra)
{
    struct boot *boot = &hydra->boot;
    const char *spawned = getenv("PMI_SPAWNED");

    boot->publish_name = publish_name;
    boot->look_up_name = look_up_name;
    boot->unpublish_name = unpublish_name;
    boot->spawn = spawn;
    boot->find_parent = find_parent;
    boot->is_spawned = spawned && strcmp(spawned, "1") == 0;
    boot->has_application = ask_number(hydra, "get_appnum", " appnum=", &boot->application);
    ask_number(hydra, "get_universe_size", " size=", &boot->universe_size);
}
