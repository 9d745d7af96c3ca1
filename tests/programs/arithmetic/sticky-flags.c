// Once inexact is flagged, compiled code tries the JVM's own arithmetic, and must still raise the rest.
// @cflags -frounding-math -ffp-contract=off -fno-math-errno
// @full gcc-Os-be-stripped
// @compiled
#include "../test.h"
#include <fenv.h>
#include <float.h>
#include <math.h>

#define EXPRESSIONS(X)                                                                                       \
    X(sum, a + b - c)                                                                                        \
    X(product, a *b + c) X(quotient, c / (a * b)) X(root, sqrt(a - b) * c) X(narrow, (float)a *(float)b + c) \
        X(single, (float)a / (float)b - (float)c) X(order, a < b * c)

#define DEFINE(name, expression)                                                                             \
    NOINLINE static double name(double a, double b, double c) { return expression; }
EXPRESSIONS(DEFINE)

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

#define CHECK(name, expression) check(#name, name);
int main(void) { EXPRESSIONS(CHECK) }
