/* Random views and accesses, beside an array of bytes. SEED and ROUNDS choose others, and more.
 *
 * All ranks draw the same numbers. A round deals the bytes of a tile out to the ranks and to
 * nobody, and a rank's filetype is its share of the tile. The model lists that byte by byte. */
#include "files.h"

enum {
    MOST_TILE = 6000,
    MOST_ARRAY = 30000, /* in bytes, for 40 ranks */
    MOST_ACCESS = 40000,
    MODEL_SIZE = 1 << 21,
    NOBODY = -1
};

static unsigned char model[MODEL_SIZE];
static size_t model_size;
static signed char owners[MOST_ARRAY];
static int tile;
static int displacement;
static unsigned short state[3];

static int draw(int bound)
{
    return (int)(nrand48(state) % bound);
}

/* Small ones are as likely as large ones. */
static int draw_length(int most)
{
    return 1 + draw(1 + (most - 1) / (1 << draw(12)));
}

static MPI_Datatype deal_runs(void)
{
    static int lengths[MOST_TILE];
    static int starts[MOST_TILE];
    int longest = draw_length(MOST_TILE);
    int has_holes = draw(2);
    int count = 0;
    MPI_Datatype type;

    tile = draw_length(MOST_TILE);
    for (int start = 0, length; start < tile; start += length) {
        int owner = draw(size + has_holes) - has_holes;

        length = 1 + draw(longest < tile - start ? longest : tile - start);
        memset(owners + start, owner, (size_t)length);
        starts[count] = start;
        lengths[count] = length;
        count += owner == rank;
    }
    MPI_Type_indexed(count, lengths, starts, MPI_BYTE, &type);
    return type;
}

/* Each rank has a band of a 3D array, across any one dimension, without the last plane of another.
 */
static MPI_Datatype deal_array(void)
{
    int whole[3] = {2 + draw(6), 2 + draw(6), 2 + draw(6)};
    int part[3] = {whole[0], whole[1], whole[2]};
    int corner[3] = {0};
    int across = draw(3);
    int cut = (across + 1) % 3;
    MPI_Datatype type;

    whole[across] *= size;
    corner[across] = rank * part[across];
    part[cut] -= draw(2);
    tile = whole[0] * whole[1] * whole[2] * 2;
    CHECK(tile <= MOST_ARRAY);
    for (int i = 0; i < tile / 2; i++) {
        int index[3] = {i / whole[2] / whole[1], i / whole[2] % whole[1], i % whole[2]};

        memset(&owners[2L * i], index[cut] < part[cut] ? index[across] / part[across] : NOBODY, 2);
    }
    MPI_Type_create_subarray(3, whole, part, corner, MPI_ORDER_C, MPI_SHORT, &type);
    return type;
}

static void draw_view(MPI_File file)
{
    static const char *const choices[] = {"automatic", "enable", "disable"};
    char numbers[3][16];
    MPI_Datatype share = draw(3) ? deal_runs() : deal_array();
    MPI_Datatype filetype;

    snprintf(numbers[0], sizeof numbers[0], "%d", 50 + draw_length(100000));
    snprintf(numbers[1], sizeof numbers[1], "%d", 1 + draw(size));
    snprintf(numbers[2], sizeof numbers[2], "%d", draw_length(10000));

    const char *buffering = choices[draw(3)];
    const char *sieving = choices[draw(3)];
    MPI_Info hints = make_hints(
        (const char *[]){"cb_buffer_size", numbers[0], "ind_rd_buffer_size", numbers[0], "cb_nodes",
                         numbers[1], "striping_unit", numbers[2], "romio_cb_write", buffering,
                         "romio_cb_read", buffering, "romio_ds_read", sieving, NULL});
    displacement = draw(5000);
    MPI_Type_create_resized(share, 0, tile, &filetype);
    MPI_Type_commit(&filetype);
    DONE(MPI_File_set_view(file, displacement, MPI_BYTE, filetype, "native", hints));
    DONE(MPI_File_set_atomicity(file, draw(10) == 0));
    MPI_Type_free(&filetype);
    MPI_Type_free(&share);
    MPI_Info_free(&hints);
}

/* So many bytes of a rank's view, and where each is in the file. */
struct access {
    int position;
    int length;
    size_t offsets[MOST_ACCESS];
};

static void draw_access(int member, struct access *access)
{
    int wanted = draw(8) ? draw_length(MOST_ACCESS) : 0;
    int passed = 0;

    access->position = draw_length(MOST_ACCESS) - 1;
    access->length = 0;
    for (int at = 0; access->length < wanted && displacement + at < MODEL_SIZE; at++)
        if (owners[at % tile] == member && passed++ >= access->position)
            access->offsets[access->length++] = (size_t)displacement + (size_t)at;
}

/* In memory, the bytes lie `spacing` apart. Returns how many were done. */
static int carry_out(MPI_File file, bool writes, const struct access *access, unsigned char *memory,
                     int spacing)
{
    MPI_Datatype type;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    int form = draw(4);

    MPI_Type_create_resized(MPI_BYTE, 0, spacing, &type);
    MPI_Type_commit(&type);
#define ARGUMENTS file, access->position, memory, access->length, type
    if (form == 0)
        DONE(writes ? MPI_File_write_at(ARGUMENTS, &status) : MPI_File_read_at(ARGUMENTS, &status));
    else if (form == 1)
        DONE(writes ? MPI_File_iwrite_at_all(ARGUMENTS, &request)
                    : MPI_File_iread_at_all(ARGUMENTS, &request));
    else
        DONE(writes ? MPI_File_write_at_all(ARGUMENTS, &status)
                    : MPI_File_read_at_all(ARGUMENTS, &status));
    MPI_Type_free(&type);
    if (form == 1)
        DONE(MPI_Wait(&request, &status));
    return count_of(&status, MPI_BYTE);
}

static void write_and_compare(MPI_File file)
{
    static struct access own;
    static struct access other;
    static unsigned char memory[3 * MOST_ACCESS];
    int spacing = 1 + draw(3);

    for (int member = 0; member < size; member++) {
        struct access *access = member == rank ? &own : &other;

        draw_access(member, access);
        for (int i = 0; i < access->length; i++) {
            size_t offset = access->offsets[i];

            model[offset] = (unsigned char)(1 + draw(255));
            model_size = offset < model_size ? model_size : offset + 1;
            if (member == rank)
                memory[(long)i * spacing] = model[offset];
        }
    }
    CHECK(carry_out(file, true, &own, memory, spacing) == own.length);
    CHECK(file_holds(model, model_size));
}

/* What lies between the bytes in memory, or after the end of the file, stays as it was. */
static void read_and_compare(MPI_File file)
{
    static struct access own;
    static struct access other;
    static unsigned char memory[3 * MOST_ACCESS];
    static unsigned char expected[3 * MOST_ACCESS];
    int spacing = 1 + draw(3);
    int count = 0;

    for (int member = 0; member < size; member++)
        draw_access(member, member == rank ? &own : &other);
    memset(memory, 0xee, sizeof memory);
    memset(expected, 0xee, sizeof expected);
    for (; count < own.length && own.offsets[count] < model_size; count++)
        expected[(long)count * spacing] = model[own.offsets[count]];
    CHECK(carry_out(file, false, &own, memory, spacing) == count);
    CHECK(memcmp(memory, expected, sizeof memory) == 0);
}

static long setting(const char *name, long otherwise)
{
    const char *value = getenv(name);

    return value ? strtol(value, NULL, 10) : otherwise;
}

static void a_file_is_an_array_of_bytes(void)
{
    MPI_File file = create_file(PATH, NULL);

    state[1] = (unsigned short)setting("SEED", 1);
    for (long round = setting("ROUNDS", 100); round > 0; round--) {
        if (draw(4) == 0) {
            model_size = (size_t)draw_length((int)model_size + 1) - 1;
            memset(model + model_size, 0, MODEL_SIZE - model_size);
            DONE(MPI_File_set_size(file, (MPI_Offset)model_size));
        }
        draw_view(file);
        write_and_compare(file);
        draw_view(file);
        read_and_compare(file);
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(a_file_is_an_array_of_bytes)};

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
