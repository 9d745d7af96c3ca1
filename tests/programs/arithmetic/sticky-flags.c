// Once inexact is flagged, compiled code tries the JVM's own arithmetic, and must still raise the rest.
// @cflags -frounding-math -ffp-contract=off -fno-math-errno
// @full gcc-Os-be-stripped
// @compiled
#include "../test.h"
#include <fenv.h>
#include <float.h>
#include <math.h>

NOINLINE static double sum(double a, double b, double c) { return a + b - c; }
NOINLINE static double product(double a, double b, double c) { return a * b + c; }
NOINLINE static double quotient(double a, double b, double c) { return c / (a * b); }
NOINLINE static double root(double a, double b, double c) { return sqrt(a - b) * c; }
NOINLINE static double narrow(double a, double b, double c) { return (float)a * (float)b + c; }
NOINLINE static double single(double a, double b, double c) { return (float)a / (float)b - (float)c; }
NOINLINE static double order(double a, double b, double c) { return a < b * c; }

static const double values[] = {0,     -1,      0.1,     3,       1e-30,    1e30, 1e-200,
                                1e200, DBL_MIN, DBL_MAX, FLT_MIN, INFINITY, NAN};

static void check(const char *name, double (*volatile function)(double, double, double)) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD};
    const unsigned count = COUNT(values);
    uint32_t hash = 0;
    for (unsigned i = 0; i < count * count * count * COUNT(modes); i++) {
        fesetround(modes[i / count / count / count]);
        feclearexcept(FE_ALL_EXCEPT);
        feraiseexcept(FE_INEXACT);
        double result =
            function(values[i % count], values[i / count % count], values[i / count / count % count]);
        hash = mix(hash + fetestexcept(FE_ALL_EXCEPT), double_bits(result));
    }
    printf("%s %08x\n", name, hash);
}

#define CHECK(name) check(#name, name)

int main(void) {
    CHECK(sum), CHECK(product), CHECK(quotient), CHECK(root), CHECK(narrow), CHECK(single), CHECK(order);
}
