// The rounding mode comes from memory, in a program with no fesetround.
#include "../test.h"

static volatile unsigned control;

int main(void) {
    for (unsigned mode = 0; mode < 4; mode++) {
        control = mode;
        __asm__ volatile("ctc1 %0, $31" : : "r"(control) : "memory");
        volatile double one = 1, three = 3, third = one / three, minus = -one / three;
        __asm__ volatile("ctc1 $0, $31" : : : "memory");
        printf("%a %a\n", third, minus);
    }
}
