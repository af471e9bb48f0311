/* The methods that take the program's functions, and the adapters that call those with objects. */
#include "comm/cxx/bridge.h"
#include "comm/cxx/communicators.h"
#include "comm/cxx/file.h"
#include "comm/cxx/win.h"

namespace MPI {

/* Calls `use` with the handle's object. That of a communicator has the class of its kind. */
template <class Object, class Handle, class Use> static auto with_object(Handle handle, Use use)
{
    if constexpr (std::is_same_v<Object, Comm>) {
        int is_inter = 0, topology = MPI_UNDEFINED;

        PMPI_Comm_test_inter(handle, &is_inter);
        if (is_inter)
            return with_object<Intercomm>(handle, use);
        PMPI_Topo_test(handle, &topology);
        return topology == MPI_CART    ? with_object<Cartcomm>(handle, use)
               : topology == MPI_GRAPH ? with_object<Graphcomm>(handle, use)
                                       : with_object<Intracomm>(handle, use);
    } else {
        Object object(handle);

        return use(object);
    }
}

static void apply(Op::Function *function, void *in, void *in_and_out, int *count,
                  MPI_Datatype *type)
{
    function(in, in_and_out, *count, Datatype(*type));
}

void Op::Init(Function *function, bool commutes)
{
    check(this, MPI_Op_create(Bridge<apply>::to(function), commutes, &handle));
}

template <class Object>
static int copy_attribute(typename Object::Copy *function, int handle, int key, void *state,
                          void *value, void *result, int *flag)
{
    void *copy = &copy;
    bool is_copied = false;
    int code = with_object<Object>(handle, [&](Object &object) {
        return function(object, key, state, value, &copy, is_copied);
    });

    /* The Datatype::NULL_COPY_FN of MPICH 4 and 5 says that it copies, and stores nothing. */
    *flag = is_copied && (copy != &copy || !std::is_same_v<Object, Datatype>);
    *static_cast<void **>(result) = copy == &copy ? nullptr : copy;
    return code;
}

template <class Object>
static int delete_attribute(typename Object::Delete *function, int handle, int key, void *value,
                            void *state)
{
    return with_object<Object>(handle,
                               [&](Object &object) { return function(object, key, value, state); });
}

template <class Object, class Create>
static int create_key(Create *create, typename Object::Copy *copy, typename Object::Delete *destroy,
                      void *state)
{
    return ask<int>(no_object, [=](int *key) {
        return create(Bridge<copy_attribute<Object>>::to(copy),
                      Bridge<delete_attribute<Object>>::to(destroy), key, state);
    });
}

int Comm::Create_keyval(Copy *copy, Delete *destroy, void *state)
{
    return create_key<Comm>(MPI_Comm_create_keyval, copy, destroy, state);
}

int Datatype::Create_keyval(Copy *copy, Delete *destroy, void *state)
{
    return create_key<Datatype>(MPI_Type_create_keyval, copy, destroy, state);
}

int Win::Create_keyval(Copy *copy, Delete *destroy, void *state)
{
    return create_key<Win>(MPI_Win_create_keyval, copy, destroy, state);
}

template <class Object, class Handle>
static void handle_error(void (*function)(Object &, int *, ...), Handle *handle, int *code)
{
    with_object<Object>(*handle, [&](Object &object) { function(object, code); });
    has_handled_failure = true;
}

template <class Object, class Handler>
static Errhandler create_handler(int (*create)(Handler *, MPI_Errhandler *),
                                 void (*function)(Object &, int *, ...))
{
    /* C's type ends in "...", for which the library passes nothing. */
    auto bridge = reinterpret_cast<void (*)()>(
        Bridge<handle_error<Object, decltype(Object::handle)>>::to(function));

    return ask<Errhandler>(no_object, create, reinterpret_cast<Handler *>(bridge));
}

Errhandler Comm::Create_errhandler(void (*function)(Comm &object, int *code, ...))
{
    return create_handler(MPI_Comm_create_errhandler, function);
}

Errhandler File::Create_errhandler(void (*function)(File &object, int *code, ...))
{
    return create_handler(MPI_File_create_errhandler, function);
}

Errhandler Win::Create_errhandler(void (*function)(Win &object, int *code, ...))
{
    return create_handler(MPI_Win_create_errhandler, function);
}

static int query_request(Grequest::Query *function, void *state, MPI_Status *result)
{
    Status status(*result);
    int code = function(state, status);

    *result = status.value;
    return code;
}

static int cancel_request(Grequest::Cancel_function *function, void *state, int is_complete)
{
    return function(state, is_complete);
}

Grequest Grequest::Start(Query *query, MPI_Grequest_free_function *release, Cancel_function *cancel,
                         void *state)
{
    return ask<Grequest>(this, MPI_Grequest_start, Bridge<query_request>::to(query), release,
                         Bridge<cancel_request>::to(cancel), state);
}

template <class Position>
using Conversion = int(void *memory, Datatype &type, int count, void *file, Position position,
                       void *state);
using Measure = int(const Datatype &type, Aint &extent, void *state);

static int convert(Conversion<long> *function, void *memory, MPI_Datatype handle, int count,
                   void *file, Offset position, void *state)
{
    Datatype type(handle);

    return function(memory, type, count, file, position, state);
}

static int measure(Measure *function, MPI_Datatype type, Aint *extent, void *state)
{
    return function(Datatype(type), *extent, state);
}

void Register_datarep(const char *name, Conversion<long> *read, Conversion<long> *write,
                      Measure *extent, void *state)
{
    const File null;

    check(&null, MPI_Register_datarep(name, Bridge<convert>::to(read), Bridge<convert>::to(write),
                                      Bridge<measure>::to(extent), state));
}

/* MPICH 5's offsets have another type of the same size. */
void Register_datarep(const char *name, Conversion<long long> *read, Conversion<long long> *write,
                      Measure *extent, void *state)
{
    Register_datarep(name, reinterpret_cast<Conversion<long> *>(read),
                     reinterpret_cast<Conversion<long> *>(write), extent, state);
}

} // namespace MPI
