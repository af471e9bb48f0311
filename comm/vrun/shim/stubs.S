/* The shim's functions, and their names. calls.inc is generated from comm/table. */
#include "comm/vrun/interface.h"

        .macro  STUB name
        .text
        .type   \name, @function
\name:  mov     $number, %r11d
        jmp     knock
        .set    number, number + 1
        .endm

        .macro  FUNCTION name
        .globl  \name
        STUB    \name
        .section .rodata
        .asciz  "\name"
        .endm

        /* As in the library, a tool may replace the name without the P. */
        .macro  PUBLIC_NAME name
        .weak   \name
        .set    \name, P\name
        .endm

        .text
knock:  movabs  $DOOR_GATE, %r10
        jmp     *(%r10)

        .set    number, 0
        .globl  shim_greet, shim_names
        .hidden shim_greet, shim_names
        STUB    shim_greet

        .section .rodata
shim_names:
#include "calls.inc"
        .section .rodata
        .byte   0

        .section .note.GNU-stack, "", @progbits
