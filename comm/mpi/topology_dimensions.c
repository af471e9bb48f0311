#include "comm/mpi/topology_dimensions.h"

/* The search for the factors of a number that are closest to each other: the least apart, and then
 * with the largest small ones. An int has at most 31 that are not 1, and 1,600 divisors. */
struct factoring {
    int count;
    int divisor_count;
    int divisors[1600]; /* ascending */
    int trial[32];      /* both descending */
    int best[32];
};

static bool can_reach(int factor, int count, int product)
{
    long long power = 1;

    while (count-- > 0 && power < product)
        power *= factor;
    return power >= product;
}

/* The trial is no further apart than the best. */
static bool is_better(const int *trial, const int *best, int last)
{
    int place = last;

    while (place > 0 && trial[place] == best[place])
        place--;
    return trial[0] - trial[last] < best[0] - best[last] || trial[place] > best[place];
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each factor */
static void search(struct factoring *factoring, int place, int rest)
{
    int *trial = factoring->trial;
    int *best = factoring->best;
    int last = factoring->count - 1;

    if (place > last) {
        if (is_better(trial, best, last))
            memcpy(best, trial, sizeof factoring->best);
        return;
    }
    for (int i = 0; i < factoring->divisor_count; i++) {
        int factor = trial[place] = factoring->divisors[i];

        if (factor > rest || (place > 0 && factor > trial[place - 1]))
            break;
        if (rest % factor == 0 && can_reach(factor, factoring->count - place, rest) &&
            trial[0] - factor <= best[0] - best[last])
            search(factoring, place + 1, rest / factor);
    }
}

static void factorise(struct factoring *factoring, int product)
{
    int small = 0;

    for (int divisor = 1; divisor <= product / divisor; divisor++)
        if (product % divisor == 0)
            factoring->divisors[small++] = divisor;
    for (factoring->divisor_count = small; small-- > 0;)
        if (factoring->divisors[small] < product / factoring->divisors[small])
            factoring->divisors[factoring->divisor_count++] = product / factoring->divisors[small];
    for (int place = 0; place < factoring->count; place++)
        factoring->best[place] = place == 0 ? product : 1;
    if (factoring->count > 1)
        search(factoring, 0, product);
}

int dimensions_choose(struct call *call, int nnodes, int ndims, int *dims)
{
    struct factoring factoring = {0};

    if (!call_check(call, nnodes > 0 && ndims >= 0, MPI_ERR_DIMS, "a number is not positive") ||
        !call_check_array(call, dims, ndims))
        return call->result;
    for (int i = 0; i < ndims; i++) {
        if (!call_check(call, dims[i] == 0 || (dims[i] > 0 && nnodes % dims[i] == 0), MPI_ERR_DIMS,
                        "the given sizes do not divide the number of nodes"))
            return call->result;
        nnodes /= dims[i] ? dims[i] : 1;
        factoring.count += dims[i] == 0 && factoring.count < 32;
    }
    if (!call_check(call, factoring.count > 0 || nnodes == 1, MPI_ERR_DIMS,
                    "the given sizes leave nodes over"))
        return call->result;
    factorise(&factoring, nnodes);
    for (int i = 0, place = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = place < factoring.count ? factoring.best[place++] : 1;
    return MPI_SUCCESS;
}
