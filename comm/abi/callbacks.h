/* An adapter for each type of function that a program can give to MPI. */
#ifndef COMM_ABI_CALLBACKS_H
#define COMM_ABI_CALLBACKS_H

#include "comm/abi/closure.h"

adapter adapt_operation;

/* The first is for communicators, sessions and windows. */
adapter adapt_error_handler, adapt_file_error_handler;

/* The first also serves MPI_DUP_FN and its kin. */
adapter adapt_copy_attribute, adapt_delete_attribute;

adapter adapt_query_request, adapt_free_request, adapt_cancel_request;
adapter adapt_data_conversion, adapt_large_data_conversion, adapt_data_extent;
adapter adapt_event, adapt_event_free, adapt_dropped_events;

#endif
