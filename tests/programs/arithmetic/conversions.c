// Conversions in and out of range, where MIPS and the JVM disagree.
// @full gcc-O2-be-stripped zig-O2-be
// @compiled
#include "../test.h"
#include <math.h>

#define CONVERT(instruction, value)                                                                          \
    ({                                                                                                       \
        float result;                                                                                        \
        __asm__ volatile(instruction " %0, %1" : "=f"(result) : "f"(value));                                 \
        printf(" %08x", float_bits(result));                                                                 \
    })

static const volatile double values[] = {0,
                                         -0.0,
                                         0.5,
                                         1.5,
                                         2.5,
                                         -0.5,
                                         -1.5,
                                         -2.5,
                                         0.49999999999999994,
                                         2147483647,
                                         2147483647.4,
                                         2147483647.5,
                                         2147483648.,
                                         -2147483648.,
                                         -2147483648.5,
                                         -2147483649.,
                                         4294967295.,
                                         1e30,
                                         -1e30,
                                         1e300,
                                         1e-40,
                                         5e-324,
                                         INFINITY,
                                         -INFINITY,
                                         NAN};

int main(void) {
    for (unsigned i = 0; i < COUNT(values); i++) {
        double x = values[i];
        float y = x;
        printf("%g:", x);
        CONVERT("trunc.w.d", x), CONVERT("round.w.d", x), CONVERT("ceil.w.d", x), CONVERT("floor.w.d", x);
        CONVERT("trunc.w.s", y), CONVERT("round.w.s", y), CONVERT("ceil.w.s", y), CONVERT("floor.w.s", y);
        CONVERT("cvt.w.d", x), CONVERT("cvt.w.s", y), CONVERT("cvt.s.d", x);
        printf(" %x %llx %llx\n", (unsigned)x, (long long)x, (unsigned long long)y);
    }
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t n = HIDE(0xfffffe8000000401ull >> shift);
        printf("%a %a %a %a %a\n", (double)n, (float)n, (double)(int64_t)n, (float)(int)n,
               (double)(unsigned)n);
    }
}
