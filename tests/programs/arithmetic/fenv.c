// Rounding modes and exception flags, set by the program and by libm.
// @cflags -frounding-math
// @full gcc-O0 gcc-O2-be-stripped zig-O2-stripped
// @compiled
#include "../test.h"
#include <fenv.h>
#include <float.h>
#include <math.h>

static volatile double zero = 0, one = 1, three = 3, huge = DBL_MAX, tiny = DBL_MIN, result;
static volatile float single_one = 1, single_three = 3;
static volatile int odd = 0x7fffff81;

#define SHOW(expression)                                                                                     \
    do {                                                                                                     \
        feclearexcept(FE_ALL_EXCEPT);                                                                        \
        result = (expression);                                                                               \
        int flags = fetestexcept(FE_ALL_EXCEPT);                                                             \
        printf("  %s = %016llx, flags %02x\n", #expression, double_bits(result), flags);                     \
    } while (0)

/* Knows nothing of fenv.h, yet must obey it. */
NOINLINE static double divide(double a, double b) { return a / b; }

int main(void) {
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (unsigned i = 0; i < COUNT(modes); i++) {
        fesetround(modes[i]);
        printf("mode %d\n", fegetround());
        SHOW(one / three);
        SHOW(HIDE(&divide)(-one, three));
        SHOW(one + tiny);
        SHOW(one - one);
        SHOW(three * three);
        SHOW(huge * three);
        SHOW(tiny / three);
        SHOW(one / zero);
        SHOW(zero / zero);
        SHOW(sqrt(three));
        SHOW(single_one / single_three);
        SHOW((float)(one / three));
        SHOW((float)odd);
        SHOW((int)huge);
        SHOW(rint(three / 2));
        SHOW(lrint(-three / 2));
        SHOW(nearbyint(three / 4));
        SHOW(exp(one));
        SHOW(strtod("0.1", NULL));
    }
    fenv_t saved;
    feraiseexcept(FE_OVERFLOW);
    feholdexcept(&saved);
    result = one / zero;
    feupdateenv(&saved);
    printf("%02x\n", fetestexcept(FE_OVERFLOW | FE_DIVBYZERO | FE_INVALID));
}
