// A handler sees each kind of fault, and can jump out of it again and again.
// zig links sigsetjmp correctly only for a PIC caller.
// @configs gcc-O2 zig-O2-pic
// @full gcc-O0 gcc-O2-be-stripped
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static sigjmp_buf recovery;
static void *volatile fault_address;
static int *volatile nowhere;
static volatile int one = 1, largest = 0x7fffffff;

static void recover(int signal, siginfo_t *info, void *context) {
    fault_address = context && signal == SIGSEGV ? info->si_addr : 0;
    siglongjmp(recovery, signal);
}

static void null_write(void) { nowhere[3] = 1; }
static void overflow(void) { __asm__ volatile("add $2, %0, %0" : : "r"(largest) : "$2"); }
static void breakpoint(void) { __asm__ volatile("break"); }
static void trap(void) { __asm__ volatile("tne %0, $0, 3" : : "r"(one)); }
static void illegal(void) { __asm__ volatile(".word 0x0000003f"); }

static void descend(void) {
    volatile char frame[300];
    frame[0] = 1;
    if (one) descend();
    frame[1] = frame[0];
}

static void attempt(const char *name, void (*volatile crash)(void)) {
    int signal = sigsetjmp(recovery, 1);
    if (signal == 0) crash();
    printf("%s: signal %d, address %p\n", name, signal, crash == descend ? 0 : fault_address);
}

int main(void) {
    static char spare[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (const int *signal = (int[]){SIGSEGV, SIGFPE, SIGTRAP, SIGILL, 0}; *signal; signal++)
        sigaction(*signal, &action, 0);
    for (int round = 0; round < 3; round++) {
        attempt("null", null_write);
        attempt("overflow", overflow);
        attempt("break", breakpoint);
        attempt("trap", trap);
        attempt("illegal", illegal);
        attempt("stack", descend);
    }
}
