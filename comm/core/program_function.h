/* A function of the program's. Only program.h calls one. */
#ifndef COMM_CORE_PROGRAM_FUNCTION_H
#define COMM_CORE_PROGRAM_FUNCTION_H

/* Stands for any type of function. */
typedef void program_function(void);

#endif
