/* See gate.h. Trapping is the first thing to end and the last to start, so that a signal which finds
 * it on has interrupted nothing but the program. */
#include "comm/vrun/gate.h"

#include <sys/syscall.h>

        .macro  FUNCTION name
        .globl  \name
        .type   \name, @function
        .p2align 4
\name:
        .endm

        .macro  SAVE_REGISTERS
        .irp    register, rbp, rbx, r12, r13, r14, r15
        push    %\register
        .endr
        .endm

        .macro  RESTORE_REGISTERS
        .irp    register, r15, r14, r13, r12, rbx, rbp
        pop     %\register
        .endr
        .endm

        .macro  SET_THREAD
        mov     %r10, gate+GATE_THREAD(%rip)
        wrfsbase %r10
        .endm

        .macro  BECOME_HOST
        movb    $0, gate+GATE_TRAPS(%rip)
        mov     gate+GATE_HOST_THREAD(%rip), %r10
        SET_THREAD
        .endm

        /* With the crossing in %rbx. */
        .macro  BECOME_PROGRAM
        mov     CROSSING_PROGRAM_THREAD(%rbx), %r10
        cmp     gate+GATE_THREAD(%rip), %r10
        je      9f
        SET_THREAD
9:      movb    $1, gate+GATE_TRAPS(%rip)
        .endm

        .macro  UNLESS_IN_A_SLOT address, label
        movabs  $-SLOTS_START, %r10
        add     \address, %r10
        movabs  $SLOTS_SIZE, %rax
        cmp     %rax, %r10
        jae     \label
        .endm

        .bss
        .globl  gate
        .p2align 6
gate:   .zero   GATE_SIZE

        .text

/* From the shim. No MPI function has more than seven arguments on the stack. */
FUNCTION gate_enter
        lea     gate+GATE_FUNCTIONS(%rip), %r10
        mov     (%r10,%r11,8), %r11
cross:  SAVE_REGISTERS
        movb    $0, gate+GATE_TRAPS(%rip)
        btr     $GATE_LIGHT_BIT, %r11
        jc      2f
        BECOME_HOST
2:      mov     gate+GATE_CROSSING(%rip), %rbx
        mov     %rsp, %rbp
        mov     %rbp, CROSSING_PROGRAM_STACK(%rbx)
1:      mov     CROSSING_HOST_STACK(%rbx), %rsp
        cmp     8(%rsp), %rbp
        jae     forget_callback
        .irp    argument, 7, 6, 5, 4, 3, 2, 1, 0
        push    56+8*\argument(%rbp)
        .endr
        call    *%r11
return: mov     %rbp, %rsp
        BECOME_PROGRAM
        RESTORE_REGISTERS
        cmpb    $0, gate+GATE_HAS_NEWS(%rip)
        jne     take_signals
        ret

/* The program has left it by longjmp. See struct callback. */
forget_callback:
        mov     16(%rsp), %r10
        mov     %r10, CROSSING_HOST_STACK(%rbx)
        jmp     1b

/* One has come while the host ran. Any trap delivers it. */
take_signals:
        push    %rax
        mov     $SYS_getpid, %eax
        syscall
        pop     %rax
        ret

FUNCTION gate_resume
        mov     gate+GATE_CROSSING(%rip), %rbx
        mov     CROSSING_PROGRAM_STACK(%rbx), %rbp
        xor     %eax, %eax
        xor     %edx, %edx
        jmp     return

/* Calls the callee, with up to two arguments on the stack. It may enter again. */
FUNCTION gate_call
        push    %rbx
        push    %rbp
        mov     gate+GATE_CROSSING(%rip), %rbx
        push    CROSSING_HOST_STACK(%rbx)
        push    CROSSING_PROGRAM_STACK(%rbx)
        mov     %rsp, %rbp
        lea     -8(%rbp), %r10
        mov     %r10, CROSSING_HOST_STACK(%rbx)
        mov     CROSSING_PROGRAM_STACK(%rbx), %rsp
        and     $-16, %rsp
        push    48(%rbp)
        push    40(%rbp)
        mov     gate+GATE_CALLEE(%rip), %r11
        BECOME_PROGRAM
        call    *%r11
        BECOME_HOST
        cmpb    $0, gate+GATE_IS_PAUSED(%rip)
        je      1f
        movb    $1, gate+GATE_HAS_NEWS(%rip)
1:      mov     %rbp, %rsp
        popq    CROSSING_PROGRAM_STACK(%rbx)
        popq    CROSSING_HOST_STACK(%rbx)
        pop     %rbp
        pop     %rbx
        ret

/* UCX and PMIx have threads, whose stacks are in no slot. */
FUNCTION gate_catch
        UNLESS_IN_A_SLOT %rsp, 1f
        cmpb    $0, gate+GATE_TRAPS(%rip)
        je      1f
        mov     gate+GATE_INTERRUPT_PROGRAM(%rip), %r11
        jmp     cross
1:      jmp     *gate+GATE_NOTE_SIGNAL(%rip)

FUNCTION gate_catch_fault
        rdfsbase %r11
        UNLESS_IN_A_SLOT %r11, 1f
        BECOME_HOST
1:      movb    $0, gate+GATE_TRAPS(%rip)
        jmp     *gate+GATE_REPORT_FAULT(%rip)

/* The one system call that is never trapped. The kernel goes by the address after it. */
FUNCTION gate_end_signal
        mov     $SYS_rt_sigreturn, %eax
        syscall
        ud2
        .globl  gate_end_signal_end
gate_end_signal_end:

FUNCTION gate_switch
        SAVE_REGISTERS
        push    %rax
        stmxcsr (%rsp)
        fnstcw  4(%rsp)
        mov     %rsp, (%rdi)
        mov     %rsi, %rsp
        ldmxcsr (%rsp)
        fldcw   4(%rsp)
        pop     %rax
        RESTORE_REGISTERS
        ret

        .section .note.GNU-stack, "", @progbits
