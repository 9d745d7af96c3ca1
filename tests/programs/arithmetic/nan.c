// On legacy MIPS the JVM's default NaN is a signalling one. Results must be MIPS's own NaN wherever their
// bits show, while plain moves keep every bit.
// @full gcc-O0 gcc-O2-be-stripped gcc-O2-mips1 zig-O2-be zig-O2-soft
// @compiled
#include "../test.h"
#include <math.h>

static volatile double zero = 0, one = 1, infinity = INFINITY;
static volatile float single_zero = 0;

NOINLINE static double pass(double x) { return x; }
NOINLINE static float pass_single(float x) { return x; }
NOINLINE static double quotient(double a, double b) { return a / b; }

static void show(double x) {
    printf("%f %016llx %d %d ", x, double_bits(x), !!isnan(x), !!signbit(x));
    printf("%g %g %g %d%d%d%d\n", fmax(x, one), fmin(one, x), pow(one, x), x == x, x < one, x >= one, x != x);
}

int main(void) {
    show(zero / zero);
    show(infinity - infinity);
    show(zero * infinity);
    show(sqrt(-one));
    show(quotient(zero, zero) + one);
    show(single_zero / single_zero);
    show(strtod("nan", NULL));
    printf("%08x %08x\n", float_bits(single_zero / single_zero), float_bits(quotient(zero, zero)));

    static const uint64_t patterns[] = {0x7ff8000000000000, 0xfff0000000000001, 0x7ff7ffffffffffff,
                                        0xfffc0000deadbeef};
    for (unsigned i = 0; i < COUNT(patterns); i++) {
        volatile union {
            uint64_t bits;
            double real;
            float singles[2];
        } from = {patterns[i]}, to;
        to.real = HIDE(&pass)(pass(from.real));
        printf("%016llx ", (unsigned long long)to.bits);
        for (int half = 0; half < 2; half++) to.singles[half] = HIDE(&pass_single)(from.singles[half]);
        printf("%016llx\n", (unsigned long long)to.bits);
    }
}
