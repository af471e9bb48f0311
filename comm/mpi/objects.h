/* What the entry points for one kind of object offer to the others. The functions that set up and
 * clear are for MPI_Init and MPI_Finalize. */
#ifndef COMM_MPI_OBJECTS_H
#define COMM_MPI_OBJECTS_H

#include "comm/mpi/entry.h"

/* attributes.c. An object's attributes are a list, which starts as NULL. Copying and deleting call
 * the program, and are false if that fails; dropping does not. */
void attributes_set_up(struct rank *rank);
void attributes_note_home(struct rank *rank); /* for those that tell where it runs */
int *attribute_of_world(struct rank *rank, int key);
bool attributes_copy(struct call *call, const struct attribute *from, int handle,
                     struct attribute **to);
bool attributes_delete_all(struct call *call, struct attribute **attributes, int handle);
void attributes_drop(struct attribute **attributes);

/* communicator.c. A name starts as NULL. Giving a handle takes over the caller's reference, and
 * passes on the error handler of the call's communicator. */
void communicators_set_up(struct rank *rank);
void communicators_clear(struct rank *rank);
MPI_Comm communicator_give_handle(struct call *call, struct communicator *communicator);
void name_set(struct call *call, char **name, const char *text);
int name_get(const char *name, char *text); /* returns the length */

/* communicator_create.c. Collectives over the call's communicator. The second is NULL for the
 * colour MPI_UNDEFINED. */
struct communicator *communicator_clone(struct call *call);
struct communicator *communicator_split(struct call *call, int colour, int key);

/* A collective: a communicator of the first `size` members, or NULL for the others. */
struct communicator *communicator_take_first(struct call *call, int size);

/* initialization.c. A rank with its predefined objects, as rank_create(); and its end. */
struct rank *environment_create_rank(struct process *process, int world_rank, int first, int size);
void environment_destroy_rank(struct rank *rank);

/* idle.c. A rank that starts gets the objects that were made before it, and one that ends leaves
 * its own behind. */
void idle_give_objects(struct rank *rank);
void idle_take_objects(struct rank *rank);

/* error_handlers.c and errors.c. What their tables hold. */
struct held_handler {
    program_function *function;
    size_t holders;
    int owner; /* the null handle of the objects that it is for; 0 in an old checkpoint */
};

struct added_code {
    int error_class;
    char text[MPI_MAX_ERROR_STRING];
};

/* The program's own codes follow this one. */
#define FIRST_ADDED_CODE 0x40000000

/* raising.c. The rank may be NULL. Each is NULL for a number that is no such code. */
struct added_code *code_find_added(const struct rank *rank, int code);
const char *code_find_text(const struct rank *rank, int code);

/* The text for the program, with the latest cause. Returns its length. */
int code_describe(const struct rank *rank, int code, char text[MPI_MAX_ERROR_STRING]);
void code_note_cause(struct rank *rank, int code, const char *cause);
void code_forget_causes(struct rank *rank);

/* The handler that the predefined communicators start with. */
MPI_Errhandler error_handler_initial(const struct process *process);

/* The one whose handler gets the errors that have no other object. */
struct communicator *communicator_for_errors(const struct rank *rank);

/* files.c. A file's window goes with it, so files are cleared first. */
void files_set_up(struct rank *rank);
void files_clear(struct rank *rank);

/* group.c. Giving a handle takes over the caller's reference. */
MPI_Group group_give_handle(struct call *call, struct group *group);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(struct rank *rank, const struct group *first, const struct group *second);
void groups_clear(struct rank *rank);

/* info.c. An info may be NULL for reading. Without memory, these end the job. */
void infos_clear(struct rank *rank);
struct info *info_copy(struct rank *rank, const struct info *model);
const char *info_find(const struct info *info, const char *key);
const char *info_key(const struct info *info, int number); /* NULL after the last */
void info_set(struct rank *rank, struct info *info, const char *key, const char *value);
void info_set_number(struct rank *rank, struct info *info, const char *key, int number);
void info_destroy(void *info);

/* info_environment.c. Makes or completes MPI_INFO_ENV. */
void infos_set_up(struct rank *rank);

/* operation.c. Checks that the operation can reduce the type. */
bool call_find_operation(struct call *call, MPI_Op handle, const struct datatype *type,
                         struct operation *operation);

/* type_*.c. Giving a handle takes over the caller's reference. */
void types_create_predefined(struct rank *rank);
void types_clear(struct rank *rank);
MPI_Datatype types_find_pair(MPI_Datatype value, MPI_Datatype index); /* or MPI_DATATYPE_NULL */
MPI_Datatype type_give_handle(struct call *call, struct datatype *type);

/* These keep a handle that the program has, for a function of the program's: the first until the
 * second, and the last until the schedule ends. */
void type_borrow_handle(struct datatype *type);
void type_return_handle(struct rank *rank, struct datatype *type);
void type_lend_handle(struct datatype *type, struct schedule *schedule);

/* window.c. The call's errors go to the window's handler from then on. */
struct window;
bool call_find_window(struct call *call, MPI_Win handle, struct window **window);
void windows_clear(struct rank *rank);

#endif
