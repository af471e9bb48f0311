/* What the generated entry points of libmpi_abi use. */
#ifndef COMM_ABI_ENTRY_H
#define COMM_ABI_ENTRY_H

#include "comm/abi/arrays.h"
#include "comm/abi/callbacks.h"
#include "comm/abi/queries.h"

#endif
