/* Uses the classes of MPICH's C++ binding on two ranks, and prints what rank 0 sees. */
#include <mpi.h>

#include <cstdio>

/* Through a reference, a virtual call goes by the library's table. */
template <class Object> static Object &opaque(Object &object)
{
    return object;
}

static int rank;

static void show(const char *what, long value)
{
    if (rank == 0)
        printf("%s %ld\n", what, value);
}

static void send_messages(const MPI::Intracomm &world)
{
    int sent[4] = {10 + rank, 0, 20 + rank, 0}, received[2] = {};
    MPI::Datatype pair = opaque(MPI::INT).Create_vector(2, 1, 2);
    MPI::Status status;

    opaque(pair).Commit();
    MPI::Prequest send = world.Send_init(sent, 1, pair, 1 - rank, 7);
    MPI::Request receive = world.Irecv(received, 2, MPI::INT, MPI::ANY_SOURCE, MPI::ANY_TAG);
    opaque(send).Start();
    opaque(receive).Wait(status);
    opaque(send).Wait();
    opaque(send).Free();
    show("received", received[0] * 100 + received[1]);
    show("tag", status.Get_tag());

    char packed[64];
    int position = 0;
    opaque(pair).Pack(sent, 1, packed, sizeof packed, position, world);
    show("packed", position);
    position = 0;
    MPI::INT.Unpack(packed, sizeof packed, received, 2, position, world);
    show("unpacked", received[0] * 100 + received[1]);
    opaque(pair).Free();
}

template <int factor>
static void weigh(const void *in, void *in_and_out, int count, const MPI::Datatype &type)
{
    for (int i = 0; i < count; i++)
        static_cast<int *>(in_and_out)[i] +=
            factor * type.Get_size() * static_cast<const int *>(in)[i];
}

static void reduce(const MPI::Intracomm &world)
{
    MPI::Op small, large;
    int value = 1 + rank, result = 0;

    for (int i = 0; i < 1000; i++) {
        small.Init(weigh<1>, false);
        small.Free();
    }
    small.Init(weigh<1>, false);
    large.Init(weigh<10>, false);
    world.Allreduce(&value, &result, 1, MPI::INT, small);
    show("small", result);
    world.Allreduce(MPI::IN_PLACE, &value, 1, MPI::INT, large);
    show("large", value);
}

static int copy_next(const MPI::Comm &comm, int, void *, void *value, void *copy, bool &is_copied)
{
    show("copied from a grid", dynamic_cast<const MPI::Cartcomm *>(&comm) != nullptr);
    *static_cast<int **>(copy) = static_cast<int *>(value) + 1;
    is_copied = true;
    return MPI::SUCCESS;
}

static int show_deleted(MPI::Comm &comm, int, void *value, void *)
{
    show("deleted", *static_cast<int *>(value) * comm.Get_size());
    return MPI::SUCCESS;
}

static void keep_attributes(const MPI::Intracomm &world)
{
    const int sizes[] = {1, 2};
    const bool periods[] = {false, true};
    int values[] = {3, 4}, source, destination;
    void *value;

    MPI::Cartcomm grid = world.Create_cart(2, sizes, periods, false);
    opaque(grid).Shift(1, 1, source, destination);
    show("neighbour", source);
    opaque(grid).Set_attr(MPI::Comm::Create_keyval(copy_next, show_deleted, nullptr), values);
    MPI::Comm &clone = opaque(grid).Clone();
    clone.Free();
    delete &clone;
    opaque(grid).Free();

    int key = MPI::Datatype::Create_keyval(MPI::Datatype::NULL_COPY_FN,
                                           MPI::Datatype::NULL_DELETE_FN, nullptr);
    MPI::Datatype type = MPI::INT.Dup();
    type.Set_attr(key, values);
    show("copied by NULL_COPY_FN", type.Dup().Get_attr(key, &value));
}

static void show_error(MPI::Comm &comm, int *code, ...)
{
    show("handled", MPI::Get_error_class(*code) * 10 + comm.Get_size());
}

static void fail(MPI::Intracomm &world)
{
    MPI::Errhandler handler = MPI::Comm::Create_errhandler(show_error);

    world.Set_errhandler(handler);
    opaque(handler).Free();
    world.Send(&rank, 1, MPI::INT, 2, 0);
    world.Call_errhandler(MPI::ERR_TAG);

    world.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
    try {
        world.Send(&rank, 1, MPI::INT, 2, 0);
    } catch (MPI::Exception &exception) {
        show("caught", exception.Get_error_class());
    }

    MPI::Win window = MPI::Win::Create(&rank, sizeof rank, 1, MPI::INFO_NULL, MPI::COMM_SELF);
    window.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
    try {
        opaque(window).Call_errhandler(MPI::ERR_WIN);
    } catch (MPI::Exception &exception) {
        show("caught", exception.Get_error_class());
    }
    window.Free();
}

static int query(void *, MPI::Status &status)
{
    status.Set_elements(MPI::BYTE, 12);
    status.Set_cancelled(false);
    return MPI::SUCCESS;
}

static void complete_request()
{
    MPI::Status status;
    MPI::Grequest request = MPI::Grequest().Start(
        query, [](void *) { return 0; }, [](void *, bool) { return 0; }, nullptr);

    opaque(request).Complete();
    opaque(request).Wait(status);
    show("generalized", status.Get_count(MPI::INT));
}

int main(int count, char **arguments)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;

    MPI::Init(count, arguments);
    rank = opaque(MPI::COMM_WORLD).Get_rank();
    send_messages(MPI::COMM_WORLD);
    reduce(MPI::COMM_WORLD);
    keep_attributes(MPI::COMM_WORLD);
    complete_request();
    fail(MPI::COMM_WORLD);
    MPI_Get_library_version(text, &length);
    if (rank == 0)
        printf("on %.4s\n", text);
    MPI::Finalize();
}
