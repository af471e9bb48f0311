/* The program's file, and its start in a slot. We map only its interpreter, ld.so, and run that as
 * a command, which loads the rest. */
#ifndef COMM_VRUN_EXECUTABLE_H
#define COMM_VRUN_EXECUTABLE_H

#include "common/error.h"

#include <elf.h>

struct resident;

struct elf_file {
    int descriptor;
    Elf64_Ehdr header;
    Elf64_Phdr *segments;
};

struct executable {
    char *path;     /* absolute, and without links */
    int descriptor; /* which stays true if the program is built anew meanwhile */
    char *interpreter_path;
    struct elf_file interpreter;
    bool moves_alone; /* it imports AMPI_Migrate_to_pe */
    int shim;         /* these three are descriptors */
    int abi;
    int vdso;
};

/* Looks for the name as a shell would. Fails for a program that cannot run as a virtual rank. */
bool executable_open(struct executable *executable, const char *name, struct error *error);

/* Sets up the slot and the crossing of a new rank, as exec would. In loader.c. */
bool executable_load(const struct executable *executable, struct resident *resident,
                     char *const *command, struct error *error);

#endif
