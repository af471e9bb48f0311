#include "comm/abi/closure.h"

#include "comm/abi/native.h"

#include <pthread.h>

/* Applies a macro to each octal number from 00000 to 01777. */
/* clang-format off */
#define EACH_8(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7)
#define EACH_64(m, n) EACH_8(m, n##0) EACH_8(m, n##1) EACH_8(m, n##2) EACH_8(m, n##3) \
                      EACH_8(m, n##4) EACH_8(m, n##5) EACH_8(m, n##6) EACH_8(m, n##7)
#define EACH_512(m, n) EACH_64(m, n##0) EACH_64(m, n##1) EACH_64(m, n##2) EACH_64(m, n##3) \
                       EACH_64(m, n##4) EACH_64(m, n##5) EACH_64(m, n##6) EACH_64(m, n##7)
/* clang-format on */
#define EACH_CLOSURE(m) EACH_512(m, 00) EACH_512(m, 01)

enum {
    CLOSURE_COUNT = 1024
};

/* The used ones come first, and never change. */
static struct target {
    adapter *adapt;
    program_function *function;
} targets[CLOSURE_COUNT];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define ARGUMENTS                                                                                  \
    union argument first, union argument second, union argument third, union argument fourth,      \
        union argument fifth, union argument sixth

__attribute__((noinline)) static int call(ARGUMENTS, const struct target *target)
{
    return target->adapt(target->function,
                         (const union argument[]){first, second, third, fourth, fifth, sixth});
}

#define DEFINE(number)                                                                             \
    static int closure_##number(ARGUMENTS)                                                         \
    {                                                                                              \
        return call(first, second, third, fourth, fifth, sixth, &targets[number]);                 \
    }
#define LIST(number) (program_function *)closure_##number,

EACH_CLOSURE(DEFINE)

static program_function *const closures[CLOSURE_COUNT] = {EACH_CLOSURE(LIST)};

program_function *closure_find(adapter *adapt, program_function *function)
{
    int place = 0;

    if (!function)
        return NULL;
    pthread_mutex_lock(&mutex);
    while (place < CLOSURE_COUNT && targets[place].function &&
           (targets[place].function != function || targets[place].adapt != adapt))
        place++;
    if (place < CLOSURE_COUNT && !targets[place].function)
        targets[place] = (struct target){adapt, function};
    pthread_mutex_unlock(&mutex);
    if (place == CLOSURE_COUNT)
        native_abort("the program gives MPI over 1,024 different functions, which is the most that "
                     "libmpi_abi can call. Use the same ones again, or build with lama-mpicc");
    return closures[place];
}
