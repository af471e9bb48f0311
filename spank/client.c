/* What sbatch, salloc and srun share. */
#include "spank/plugin.h"

#include "common/text.h"

#include <stdlib.h>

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

void client_warn_of_site(const struct error *error)
{
    slurm_spank_log("lama: warning: the site's presets and defaults are off: %s", error->text);
}
