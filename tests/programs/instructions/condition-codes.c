// Every comparison and all eight condition codes, read by moves, branches and cfc1.
// @configs gcc-O2
// @full gcc-O2-be-stripped
// @compiled
#include "../test.h"
#include <math.h>

#define COMPARE(condition, code)                                                                             \
    do {                                                                                                     \
        int moved = 0, branched = 0, codes;                                                                  \
        double chosen = 7;                                                                                   \
        __asm__ volatile(".set push; .set noreorder\n"                                                       \
                         "ctc1 $0, $25; c." #condition ".d $fcc" #code ", %4, %5\n"                          \
                         "movt %0, %6, $fcc" #code "; movf.d %3, %4, $fcc" #code "\n"                        \
                         "bc1f $fcc" #code ", 1f; cfc1 %2, $25; li %1, 1\n"                                  \
                         "1: .set pop"                                                                       \
                         : "+&r"(moved), "+&r"(branched), "=&r"(codes), "+&f"(chosen)                        \
                         : "f"(a), "f"(b), "r"(1));                                                          \
        printf(" %d%d%d:%02x", moved, branched, chosen == 7, codes);                                         \
    } while (0)

int main(void) {
    static const volatile double pairs[][2] = {{1, 2}, {2, 1}, {0.0, -0.0}, {NAN, 1}, {1, NAN}};
    for (unsigned i = 0; i < COUNT(pairs); i++) {
        double a = pairs[i][0], b = pairs[i][1];
        COMPARE(f, 0);
        COMPARE(un, 1);
        COMPARE(eq, 2);
        COMPARE(ueq, 3);
        COMPARE(olt, 4);
        COMPARE(ult, 5);
        COMPARE(ole, 6);
        COMPARE(ule, 7);
        COMPARE(sf, 7);
        COMPARE(ngle, 6);
        COMPARE(seq, 5);
        COMPARE(ngl, 4);
        COMPARE(lt, 3);
        COMPARE(nge, 2);
        COMPARE(le, 1);
        COMPARE(ngt, 0);
        putchar('\n');
    }
}
