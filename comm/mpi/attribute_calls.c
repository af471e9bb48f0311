#include "comm/mpi/attribute_calls.h"

#include "comm/rma/window.h"

bool call_find_owner(struct call *call, struct owner *owner)
{
    struct datatype *type;

    if (owner->kind == OWNER_TYPE) {
        if (call_find_type(call, owner->handle, &type))
            owner->attributes = &type->attributes;
    } else if (owner->kind == OWNER_WINDOW ? call_find_window(call, owner->handle, &owner->window)
                                           : call_find_communicator(call, owner->handle)) {
        owner->attributes = &call->communicator->attributes;
    }
    return owner->attributes != NULL;
}

static bool find_key(struct call *call, enum owner_kind owner_kind, int handle, struct key **key)
{
    *key = table_get(&call->rank->keys, handle_index(HANDLE_KEY, handle));
    return call_check(call, *key && (*key)->owner_kind == owner_kind, MPI_ERR_KEYVAL,
                      "it is none of the program's for this kind of object");
}

int key_create(struct call *call, enum owner_kind owner_kind, MPI_Copy_function *copy,
               MPI_Delete_function *delete, void *state)
{
    struct key *key = process_allocate(call->rank->process, sizeof *key);
    int handle = call_add_handle(call, &call->rank->keys, HANDLE_KEY, key);

    *key = (struct key){.handle = handle,
                        .owner_kind = owner_kind,
                        .references = 1,
                        .copy = (program_function *)copy,
                        .delete = (program_function *)delete,
                        .state = state};
    return handle;
}

void key_free(struct call *call, enum owner_kind owner_kind, int *handle)
{
    struct key *key;

    if (find_key(call, owner_kind, *handle, &key)) {
        /* A function for deleting may free its key once for each attribute. */
        if (!key->is_freed) {
            key->is_freed = true;
            key_release(call->rank, key);
        }
        *handle = MPI_KEYVAL_INVALID;
    }
}

void owner_set(struct call *call, const struct owner *owner, int key, void *value,
               enum attribute_kind kind)
{
    struct attribute attribute = {.kind = kind, .value = value};

    if (find_key(call, owner->kind, key, &attribute.key))
        attribute_set(call, owner->attributes, owner->handle, attribute);
}

void owner_delete(struct call *call, const struct owner *owner, int handle)
{
    struct key *key;

    if (find_key(call, owner->kind, handle, &key))
        attribute_delete(call, owner->attributes, owner->handle, key);
}

/* What C gets of an attribute, and what Fortran gets. */
struct views {
    bool is_set;
    void *pointer;
    MPI_Aint integer;
};

static struct views view_integer(int *integer)
{
    return (struct views){*integer != MPI_UNDEFINED, integer, *integer};
}

static struct views view_attribute(struct attribute *attribute)
{
    if (!attribute)
        return (struct views){0};
    return (struct views){
        true, attribute->kind == ATTRIBUTE_POINTER ? attribute->value : &attribute->value,
        attribute->kind == ATTRIBUTE_INTEGER ? attribute->integer : (MPI_Aint)attribute->value};
}

/* Fortran's key is one more than C's. */
static struct views view_window(struct window *window, int key)
{
    switch (key - (key % 2 == 0)) {
    case MPI_WIN_BASE:
        return (struct views){true, window->base, (MPI_Aint)window->base};
    case MPI_WIN_SIZE:
        return (struct views){true, &window->size, window->size};
    case MPI_WIN_DISP_UNIT:
        return view_integer(&window->unit);
    case MPI_WIN_CREATE_FLAVOR:
        return view_integer(&window->flavour);
    default:
        return view_integer(&window->model);
    }
}

bool owner_get(struct call *call, const struct owner *owner, int handle, void *value,
               enum attribute_kind kind)
{
    struct views views;
    struct key *key;

    if (owner->kind == OWNER_COMMUNICATOR && attribute_of_world(call->rank, handle))
        views = view_integer(attribute_of_world(call->rank, handle));
    else if (owner->window && handle >= MPI_WIN_BASE && handle <= MPI_WIN_MODEL + 1)
        views = view_window(owner->window, handle);
    else if (find_key(call, owner->kind, handle, &key))
        views = view_attribute(attribute_find(*owner->attributes, key));
    else
        return false;
    if (views.is_set)
        memcpy(value, kind == ATTRIBUTE_POINTER ? (void *)&views.pointer : &views.integer,
               sizeof views.pointer);
    return views.is_set;
}

/* MPI_DUP_FN, under the name by which programs that were built for MPICH know it. */
int MPIR_Dup_fn(MPI_Comm oldcomm, int keyval, void *extra_state, void *attribute_val_in,
                void *attribute_val_out, int *flag)
{
    (void)oldcomm;
    (void)keyval;
    (void)extra_state;
    memcpy(attribute_val_out, &attribute_val_in, sizeof attribute_val_in);
    *flag = true;
    return MPI_SUCCESS;
}

void MPII_Keyval_set_proxy(int keyval, program_function *copy_proxy, program_function *delete_proxy)
{
    bool has_locked = call_lock();
    struct key *key = table_get(&call_begin("PMPI_Comm_create_keyval").rank->keys,
                                handle_index(HANDLE_KEY, keyval));

    key->copy_proxy = copy_proxy;
    key->delete_proxy = delete_proxy;
    if (has_locked)
        call_unlock();
}

static int set_for_fortran(struct call call, struct owner owner, int key, void *value,
                           enum attribute_kind kind)
{
    bool has_locked = call_lock();

    if (call_find_owner(&call, &owner))
        owner_set(&call, &owner, key, value, kind);
    if (has_locked)
        call_unlock();
    return call.result;
}

static int get_for_fortran(struct call call, struct owner owner, int key, void *value, int *flag,
                           enum attribute_kind kind)
{
    bool has_locked = call_lock();

    if (call_find_owner(&call, &owner))
        *flag = owner_get(&call, &owner, key, value, kind);
    if (has_locked)
        call_unlock();
    return call.result;
}

#define OWNER(owner_kind, object) ((struct owner){.kind = (owner_kind), .handle = (object)})

int MPII_Comm_set_attr(MPI_Comm comm, int keyval, void *value, enum attribute_kind kind)
{
    return set_for_fortran(call_begin("PMPI_Comm_set_attr"), OWNER(OWNER_COMMUNICATOR, comm),
                           keyval, value, kind);
}

int MPII_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag, enum attribute_kind kind)
{
    return get_for_fortran(call_begin("PMPI_Comm_get_attr"), OWNER(OWNER_COMMUNICATOR, comm),
                           keyval, value, flag, kind);
}

int MPII_Type_set_attr(MPI_Datatype datatype, int keyval, void *value, enum attribute_kind kind)
{
    return set_for_fortran(call_begin("PMPI_Type_set_attr"), OWNER(OWNER_TYPE, datatype), keyval,
                           value, kind);
}

int MPII_Type_get_attr(MPI_Datatype datatype, int keyval, void *value, int *flag,
                       enum attribute_kind kind)
{
    return get_for_fortran(call_begin("PMPI_Type_get_attr"), OWNER(OWNER_TYPE, datatype), keyval,
                           value, flag, kind);
}

int MPII_Win_set_attr(MPI_Win win, int keyval, void *value, enum attribute_kind kind)
{
    return set_for_fortran(call_begin("PMPI_Win_set_attr"), OWNER(OWNER_WINDOW, win), keyval, value,
                           kind);
}

int MPII_Win_get_attr(MPI_Win win, int keyval, void *value, int *flag, enum attribute_kind kind)
{
    return get_for_fortran(call_begin("PMPI_Win_get_attr"), OWNER(OWNER_WINDOW, win), keyval, value,
                           flag, kind);
}
