/* What sbatch, salloc and srun share. */
#include "spank/plugin.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int client_complain(const struct error *error)
{
    const char *chosen_status = getenv("SLURM_EXIT_ERROR");
    unsigned status;

    if (!chosen_status || !text_to_number(chosen_status, 255, &status) || status == 0)
        status = 1;
    slurm_error("lama: %s", error->text);
    return (int)status;
}

void client_refuse(const struct error *error)
{
    exit(client_complain(error));
}

void client_unset_variables(const char *prefix)
{
    struct words found = {0};

    for (char **variable = environ; *variable; variable++)
        if (text_after(*variable, prefix))
            words_add(&found, *variable);
    for (size_t i = 0; i < found.count; i++) {
        char *rest = found.items[i];

        unsetenv(strsep(&rest, "="));
    }
    words_clear(&found);
}

void client_warn_of_site(const struct error *error)
{
    slurm_spank_log("lama: warning: the site's presets and defaults are off: %s", error->text);
}
