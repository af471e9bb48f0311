/* The C library calls back with handles, and for some callbacks without any state of ours. A C++
 * function wants objects. So each C++ function gets a C function of its own, from a stock. */
#ifndef COMM_CXX_BRIDGE_H
#define COMM_CXX_BRIDGE_H

#include "comm/include/mpi.h"

#include <atomic>
#include <cstdio>
#include <utility>

namespace MPI {

template <auto adapt> class Bridge;

/* `adapt` takes the C++ function and C's arguments, and makes the call. */
template <class Result, class Function, class... Arguments,
          Result (*adapt)(Function *, Arguments...)>
class Bridge<adapt> {
    using CFunction = Result(Arguments...);

    /* This limits the different functions in a program's code, and not the objects made of them. */
    static constexpr size_t STOCK = 128;
    static inline std::atomic<Function *> functions[STOCK];

    template <size_t index> static Result call(Arguments... arguments)
    {
        return adapt(functions[index], arguments...);
    }

    template <size_t... indexes>
    static CFunction *get(size_t index, std::index_sequence<indexes...>)
    {
        static constexpr CFunction *stock[] = {call<indexes>...};

        return stock[index];
    }

  public:
    /* Null stays null. Ends the job if the stock is used up. */
    static CFunction *to(Function *function)
    {
        if (!function)
            return nullptr;
        for (size_t i = 0; i < STOCK; i++) {
            Function *taken = nullptr;

            if (functions[i].compare_exchange_strong(taken, function) || taken == function)
                return get(i, std::make_index_sequence<STOCK>());
        }
        fprintf(stderr,
                "lama-mpi: the C++ binding takes at most %zu different functions for one kind of "
                "callback. "
                "Give further ones to MPI's C functions\n",
                STOCK);
        PMPI_Abort(MPI_COMM_WORLD, 1);
        return nullptr;
    }
};

} // namespace MPI

#endif
