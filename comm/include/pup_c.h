/* Charm++'s routines to pack and unpack data, for C. A program for Adaptive MPI describes its heap
 * with them. Whole ranks move here, so the library never calls such a description; a program may
 * still use it with the pup_er of pup_new_sizer(), pup_new_toMem() or pup_new_fromMem(). */
#ifndef PUP_C_INCLUDED
#define PUP_C_INCLUDED

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef void *pup_er;

/* It packs into the first, unpacks from the second, or with neither only adds up the size. */
struct pup_state {
    char *output;
    const char *input;
    size_t size;
};

#define PUP_FUNCTION static __inline__ __attribute__((unused))

PUP_FUNCTION pup_er pup_new_state(void *output, const void *input)
{
    struct pup_state *state = (struct pup_state *)calloc(1, sizeof *state);

    if (state) {
        state->output = (char *)output;
        state->input = (const char *)input;
    }
    return state;
}

PUP_FUNCTION pup_er pup_new_sizer(void)
{
    return pup_new_state(NULL, NULL);
}

PUP_FUNCTION pup_er pup_new_toMem(void *buffer)
{
    return pup_new_state(buffer, NULL);
}

PUP_FUNCTION pup_er pup_new_fromMem(const void *buffer)
{
    return pup_new_state(NULL, buffer);
}

PUP_FUNCTION void pup_destroy(pup_er pupper)
{
    free(pupper);
}

PUP_FUNCTION size_t pup_size(pup_er pupper)
{
    return ((struct pup_state *)pupper)->size;
}

#define PUP_QUESTION(name, answer)                                                                 \
    PUP_FUNCTION int pup_is##name(pup_er pupper)                                                   \
    {                                                                                              \
        const struct pup_state *state = (struct pup_state *)pupper;                                \
                                                                                                   \
        return state && (answer);                                                                  \
    }

PUP_QUESTION(Packing, state->output)
PUP_QUESTION(Unpacking, state->input)
PUP_QUESTION(Sizing, !state->output && !state->input)
PUP_QUESTION(Deleting, 0)
PUP_QUESTION(Userlevel, 0)
PUP_QUESTION(Checkpoint, 0)
PUP_QUESTION(Migration, 0)

PUP_FUNCTION void pup_comment(pup_er pupper, const char *comment)
{
    (void)pupper;
    (void)comment;
}

PUP_FUNCTION void pup_bytes(pup_er pupper, void *bytes, size_t length)
{
    struct pup_state *state = (struct pup_state *)pupper;

    if (state->output && length > 0)
        memcpy(state->output + state->size, bytes, length);
    if (state->input && length > 0)
        memcpy(bytes, state->input + state->size, length);
    state->size += length;
}

/* Makes pup_int() for one value and pup_ints() for an array, and so on. */
#define PUP_TYPE(name, type)                                                                       \
    PUP_FUNCTION void pup_##name##s(pup_er pupper, __typeof__(type) *values, size_t count)         \
    {                                                                                              \
        pup_bytes(pupper, values, count * sizeof(type));                                           \
    }                                                                                              \
    PUP_FUNCTION void pup_##name(pup_er pupper, __typeof__(type) *value)                           \
    {                                                                                              \
        pup_##name##s(pupper, value, 1);                                                           \
    }

PUP_TYPE(char, char)
PUP_TYPE(short, short)
PUP_TYPE(int, int)
PUP_TYPE(long, long)
PUP_TYPE(uchar, unsigned char)
PUP_TYPE(ushort, unsigned short)
PUP_TYPE(uint, unsigned)
PUP_TYPE(ulong, unsigned long)
PUP_TYPE(float, float)
PUP_TYPE(double, double)
PUP_TYPE(pointer, void *)
PUP_TYPE(int8, int64_t)
PUP_TYPE(size_t, size_t)

#undef PUP_FUNCTION
#undef PUP_QUESTION
#undef PUP_TYPE

#endif
