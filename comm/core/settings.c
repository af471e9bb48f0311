#include "comm/core/settings.h"

#include "comm/link/link.h"
#include "common/text.h"
#include "common/words.h"

#include <ctype.h>
#include <string.h>

#define PREFIX "LAMA_MPI_"
#define FIELD(name) offsetof(struct settings, name)
#define GIBIBYTE ((size_t)1 << 30)

static const struct setting table[] = {
    {PREFIX "LINK", FIELD(link), "auto", .words = {"auto", "ucx"},
     .help = "auto: shared memory within a node, UCX between nodes. ucx: UCX for all"},
    {PREFIX "EAGER_LIMIT", FIELD(eager_limit), "auto", .most = LINK_COMMON_PAYLOAD,
     .help = "the longest message that is sent before its receive is known"},
    {PREFIX "CREDITS", FIELD(credits), "1M", .most = GIBIBYTE,
     .help = "how many bytes of short messages one sender may have waiting at one receiver"},
    {PREFIX "RENDEZVOUS", FIELD(rendezvous), "auto", .words = {"auto", "get", "put", "fragments"},
     .help = "how long contiguous messages move"},
    {PREFIX "FRAGMENT", FIELD(fragment), "auto", .least = 64, .most = LINK_COMMON_PAYLOAD,
     .help = "the size of the fragments in which scattered data moves"},
    {PREFIX "RDMA_FRAGMENT", FIELD(rdma_fragment), "1M", .least = 4096, .most = GIBIBYTE,
     .help = "how much is registered at a time while the registration cache is off"},
    {PREFIX "REGISTRATION_CACHE", FIELD(registration_cache), "unlimited", .most = SIZE_MAX,
     .help = "how many bytes UCX keeps registered after use: a size, unlimited or off"},
    {PREFIX "CROSS_MEMORY", FIELD(cross_memory), "yes", .words = {"no", "yes"},
     .help = "copy straight between the processes of a node, where the kernel allows it"},
    {PREFIX "SPIN_MICROSECONDS", FIELD(spin_microseconds), "50", .most = GIBIBYTE,
     .may_change = true,
     .help = "how long a waiting rank polls between yields, unless it shares its CPU"},
    {PREFIX "AWAKE_MICROSECONDS", FIELD(awake_microseconds), "2000", .most = GIBIBYTE,
     .may_change = true, .help = "how long a rank waits before it sleeps"},
    {PREFIX "PEER_TIMEOUT", FIELD(peer_timeout), "10", .least = 2, .most = 240,
     .help = "after how many seconds a TCP peer that does not answer is lost"},
    {PREFIX "COUNTERS", FIELD(counters), "no", .words = {"no", "yes"},
     .help = "in MPI_Finalize, print what each link and protocol brought to each rank"},
    {PREFIX "SETTINGS", FIELD(print_settings), "no", .words = {"no", "yes"},
     .help = "in MPI_Init, print the settings"},
    {PREFIX "CONNECT_TIMEOUT", FIELD(connect_timeout), "120", .least = 1, .most = GIBIBYTE,
     .may_change = true, .help = "how many seconds MPI_Comm_connect and MPI_Comm_spawn wait"},
    {PREFIX "INITIAL_ERRHANDLER", FIELD(initial_handler), "mpi_errors_are_fatal",
     .words = {INITIAL_HANDLER_WORDS}, .help = "the error handler with which a program starts"},
    {PREFIX "PROGRESS_THREAD", FIELD(progress_thread), "no", .words = {"no", "yes"},
     .help = "let a thread serve the other ranks while this one computes"},
    {PREFIX "ATOMICS", FIELD(atomics), "auto", .words = {"auto", "cpu", "network"},
     .help = "whose atomics lock a window: the processor's, or those of UCX"},
    {PREFIX "IDLE_TIMEOUT", FIELD(idle_timeout), "60", .most = GIBIBYTE,
     .help = "after how many seconds an unused connection of UCX is closed; 0 for never"},
    {PREFIX "RDMA_RINGS", FIELD(rdma_rings), "auto", .most = 256,
     .help = "how many of a rank's busiest peers may write short messages to it by RDMA"},
};

_Static_assert(ARRAY_LENGTH(table) <= 64, "each has a bit in `written`");

int settings_count(void)
{
    return ARRAY_LENGTH(table);
}

const struct setting *settings_get(int index)
{
    return index >= 0 && index < settings_count() ? &table[index] : NULL;
}

int setting_count_words(const struct setting *setting)
{
    int count = 0;

    while (setting->words[count])
        count++;
    return count;
}

static uint64_t bit_of(const struct setting *setting)
{
    return UINT64_C(1) << (setting - table);
}

static bool takes_auto(const struct setting *setting)
{
    return strcmp(setting->default_value, "auto") == 0;
}

static bool is_in_range(const struct setting *setting, size_t value)
{
    return value >= setting->least && value <= setting->most;
}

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
    if (takes_auto(setting) && text_is_word(text, "auto")) {
        *value = SETTING_AUTO;
        return true;
    }
    if (setting->most == SIZE_MAX) {
        *value = text_is_word(text, "off") ? 0 : SIZE_MAX;
        return text_is_word(text, "off") || text_is_word(text, "unlimited") ||
               settings_read_size(text, value) ||
               error_malformed(error, "write a size such as 512M, unlimited or off");
    }
    return (settings_read_size(text, value) && is_in_range(setting, *value)) ||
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

bool setting_read(const struct setting *setting, struct settings *settings, char *const *variables,
                  struct error *error)
{
    const char *text = text_of(setting, variables);

    return (settings->written & bit_of(setting)) ||
           (setting->words[0] ? parse_word : parse_number)(
               setting, text, setting_place(setting, settings), error) ||
           error_malformed(error, "%s=%s: %s", setting->name, text_quote(text).text, error->text);
}

bool settings_read(struct settings *settings, char *const *variables, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(table); i++)
        if (!setting_read(&table[i], settings, variables, error))
            return false;
    return check_names(variables, error);
}

bool setting_write(const struct setting *setting, struct settings *settings, size_t value)
{
    bool is_valid = setting->words[0] ? value < (size_t)setting_count_words(setting)
                                      : is_in_range(setting, value) ||
                                            (value == SETTING_AUTO && takes_auto(setting));

    if (is_valid) {
        *setting_place(setting, settings) = value;
        settings->written |= bit_of(setting);
    }
    return is_valid;
}

static void print_value(FILE *stream, const struct setting *setting, size_t value)
{
    if (setting->words[0])
        fputs(setting->words[value], stream);
    else if (value == SIZE_MAX)
        fputs(setting->default_value, stream);
    else
        fprintf(stream, "%zu", value);
}

void settings_print(FILE *stream, struct settings *settings, char *const *variables)
{
    for (const struct setting *setting = table; setting < table + ARRAY_LENGTH(table); setting++) {
        fprintf(stream, "%s=", setting->name);
        if (settings->written & bit_of(setting))
            print_value(stream, setting, *setting_place(setting, settings));
        else
            fputs(text_quote(text_of(setting, variables)).text, stream);
        fprintf(stream, " (default %s): %s\n", setting->default_value, setting->help);
    }
}
