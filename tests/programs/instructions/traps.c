// Conditional traps, break and overflowing arithmetic raise a signal exactly when they should.
// @configs gcc-O2
// @full gcc-O2-be-stripped zig-O2-pic
#include "../test.h"
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf recovery;

static void handler(int number) { siglongjmp(recovery, number); }

#define TRY(instruction)                                                                                     \
    do {                                                                                                     \
        printf("%-20s", instruction);                                                                        \
        for (volatile unsigned i = 0; i < COUNT(pairs); i++) {                                               \
            int number = sigsetjmp(recovery, 1);                                                             \
            if (number == 0) __asm__ volatile(instruction : : "r"(pairs[i][0]), "r"(pairs[i][1]) : "$8");    \
            printf(" %d", number);                                                                           \
        }                                                                                                    \
        putchar('\n');                                                                                       \
    } while (0)

int main(void) {
    static const int pairs[][2] = {{1, 1}, {-1, 1}, {1, -1}, {INT32_MAX, 1}, {INT32_MIN, 1}, {0, INT32_MIN}};
    signal(SIGTRAP, handler);
    signal(SIGFPE, handler);
    TRY("teq %0, %1");
    TRY("tne %0, %1");
    TRY("tge %0, %1");
    TRY("tgeu %0, %1");
    TRY("tlt %0, %1");
    TRY("tltu %0, %1");
    TRY("teqi %0, -1");
    TRY("tnei %0, 1");
    TRY("tgei %0, 0");
    TRY("tgeiu %0, -1");
    TRY("tlti %0, 0");
    TRY("tltiu %0, 2");
    TRY("add $8, %0, %1");
    TRY("addi $8, %0, 1");
    TRY("sub $8, %0, %1");
    TRY("break");
}
