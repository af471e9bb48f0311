/* Writes what is made from the table of MPI's functions. Usage: generator OUTPUT FILE... */
#include "comm/generator/abi.h"
#include "comm/generator/outputs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*write)(const struct entry *entries);
} outputs[] = {
    {"abi-constants", write_abi_constants},
    {"abi-conversions", write_abi_conversions},
    {"abi-entry-points", write_abi_entry_points},
    {"abi-native", write_abi_native},
    {"abi-prototypes", write_abi_prototypes},
    {"recorder", write_recorder},
    {"dispatch", write_dispatch},
    {"prototypes", write_prototypes},
    {"entry-points", write_entry_points},
    {"shim", write_shim},
    {"fortran-wrappers", write_fortran_wrappers},
    {"fortran-types", write_fortran_types},
    {"fortran-handles", write_fortran_handles},
    {"f77-constants", write_f77_constants},
    {"f77-interfaces", write_f77_interfaces},
    {"f08-constants", write_f08_constants},
    {"f08-interfaces", write_f08_interfaces},
};

int main(int argc, char **argv)
{
    const char *names = "";

    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        names = format_text("%s%s%s", names, i ? "|" : "", outputs[i].name);
        if (argc < 3 || strcmp(argv[1], outputs[i].name) != 0)
            continue;
        outputs[i].write(reader_read(argv + 2, argc - 2));
        if (fflush(stdout) != 0 || ferror(stdout))
            fail_at(NULL, "cannot write the %s", outputs[i].name);
        return EXIT_SUCCESS;
    }
    fail_at(NULL, "Usage: generator %s FILE...", names);
}
