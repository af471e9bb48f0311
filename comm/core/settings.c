#include "comm/core/settings.h"

#include "comm/link/link.h"
#include "common/text.h"
#include "common/words.h"

#include <ctype.h>
#include <string.h>

#define PREFIX "LAMA_MPI_"
#define FIELD(name) offsetof(struct settings, name)
#define GIBIBYTE ((size_t)1 << 30)

/* A setting takes one of `words`, or else a number up to `most`, with k, M or G. */
static const struct setting {
    const char *name;
    size_t field;
    const char *default_value;
    const char *words[5];
    size_t least;
    size_t most;
    const char *help;
} table[] = {
    {PREFIX "LINK",
     FIELD(link),
     "auto",
     {"auto", "ucx"},
     0,
     0,
     "auto: shared memory within a node, UCX between nodes. ucx: UCX for all"},
    {PREFIX "EAGER_LIMIT",
     FIELD(eager_limit),
     "auto",
     {NULL},
     0,
     LINK_COMMON_PAYLOAD,
     "the longest message that is sent before its receive is known"},
    {PREFIX "CREDITS",
     FIELD(credits),
     "1M",
     {NULL},
     0,
     GIBIBYTE,
     "how many bytes of such messages one sender may have waiting at one receiver"},
    {PREFIX "RENDEZVOUS",
     FIELD(rendezvous),
     "auto",
     {"auto", "get", "put", "fragments"},
     0,
     0,
     "how longer contiguous messages move"},
    {PREFIX "FRAGMENT",
     FIELD(fragment),
     "auto",
     {NULL},
     64,
     LINK_COMMON_PAYLOAD,
     "the size of the fragments in which scattered data moves"},
    {PREFIX "RDMA_FRAGMENT",
     FIELD(rdma_fragment),
     "1M",
     {NULL},
     4096,
     GIBIBYTE,
     "how much is registered at a time while the registration cache is off"},
    {PREFIX "REGISTRATION_CACHE",
     FIELD(registration_cache),
     "unlimited",
     {NULL},
     0,
     SIZE_MAX,
     "how many bytes UCX keeps registered after use: a size, unlimited or off"},
    {PREFIX "CROSS_MEMORY",
     FIELD(cross_memory),
     "yes",
     {"no", "yes"},
     0,
     0,
     "copy straight between the processes of a node, where the kernel allows it"},
    {PREFIX "SPIN_MICROSECONDS",
     FIELD(spin_microseconds),
     "50",
     {NULL},
     0,
     GIBIBYTE,
     "how long a waiting rank polls between yields, unless it shares its CPU"},
    {PREFIX "AWAKE_MICROSECONDS",
     FIELD(awake_microseconds),
     "2000",
     {NULL},
     0,
     GIBIBYTE,
     "how long it waits before it sleeps"},
    {PREFIX "PEER_TIMEOUT",
     FIELD(peer_timeout),
     "10",
     {NULL},
     2,
     240,
     "after how many seconds a TCP peer that does not answer is lost"},
    {PREFIX "COUNTERS",
     FIELD(counters),
     "no",
     {"no", "yes"},
     0,
     0,
     "in MPI_Finalize, print what each link and protocol brought to each rank"},
    {PREFIX "SETTINGS",
     FIELD(print_settings),
     "no",
     {"no", "yes"},
     0,
     0,
     "in MPI_Init, print this table"},
};

bool settings_read_size(const char *text, size_t *value)
{
    static const char units[] = "kmg";
    unsigned number;

    text = text_skip_blanks(text);
    if (!text_scan_number(&text, UINT32_MAX, &number))
        return false;

    const char *unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
    *value = (size_t)number << (unit ? 10 * (unit - units + 1) : 0);
    return !*text_skip_blanks(text + (unit != NULL));
}

static bool parse_number(const struct setting *setting, const char *text, size_t *value,
                         struct error *error)
{
    if (strcmp(setting->default_value, "auto") == 0 && text_is_word(text, "auto")) {
        *value = SETTING_AUTO;
        return true;
    }
    if (setting->most == SIZE_MAX) {
        *value = text_is_word(text, "off") ? 0 : SIZE_MAX;
        return text_is_word(text, "off") || text_is_word(text, "unlimited") ||
               settings_read_size(text, value) ||
               error_malformed(error, "write a size such as 512M, unlimited or off");
    }
    return (settings_read_size(text, value) && *value >= setting->least &&
            *value <= setting->most) ||
           error_malformed(error, "write a number from %zu to %zu, with k, M or G if you like",
                           setting->least, setting->most);
}

static bool parse_word(const struct setting *setting, const char *text, size_t *value,
                       struct error *error)
{
    error_malformed(error, "write one of:");
    for (*value = 0; setting->words[*value]; ++*value) {
        if (text_is_word(text, setting->words[*value]))
            return true;
        error_append(error, " %s", setting->words[*value]);
    }
    return false;
}

static const char *text_of(const struct setting *setting, char *const *variables)
{
    const char *text = variables_get(variables, setting->name);

    return text && *text ? text : setting->default_value;
}

/* A misspelt name would otherwise change nothing, and nobody would know. */
static bool check_names(char *const *variables, struct error *error)
{
    for (; *variables; variables++) {
        char *const alone[] = {*variables, NULL};
        bool is_known = !text_after(*variables, PREFIX);

        for (size_t i = 0; i < ARRAY_LENGTH(table) && !is_known; i++)
            is_known = variables_get(alone, table[i].name) != NULL;
        if (!is_known)
            return error_malformed(error,
                                   "%s: there is no such setting. " PREFIX "SETTINGS=yes "
                                   "lists them",
                                   text_quote(*variables).text);
    }
    return true;
}

bool settings_read(struct settings *settings, char *const *variables, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(table); i++) {
        const struct setting *setting = &table[i];
        const char *text = text_of(setting, variables);
        size_t *value = (size_t *)(void *)((char *)settings + setting->field);

        if (!(setting->words[0] ? parse_word : parse_number)(setting, text, value, error))
            return error_malformed(error, "%s=%s: %s", setting->name, text_quote(text).text,
                                   error->text);
    }
    return check_names(variables, error);
}

void settings_print(FILE *stream, char *const *variables)
{
    for (size_t i = 0; i < ARRAY_LENGTH(table); i++)
        fprintf(stream, "%s=%s (default %s): %s\n", table[i].name,
                text_quote(text_of(&table[i], variables)).text, table[i].default_value,
                table[i].help);
}
