// Rounding modes and flags through libm, then a trap.
// @configs gcc-O2
// @full gcc-O0 gcc-Os-be-stripped
// @cflags -frounding-math
// @status 136
// @stderr dev.nestedvm.ArithmeticFault: floating-point exception: division by zero
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static volatile double zero, one = 1, three = 3, huge = DBL_MAX, tiny = DBL_MIN;

#define SHOW(expression)                                                                                     \
    do {                                                                                                     \
        feclearexcept(FE_ALL_EXCEPT);                                                                        \
        volatile double result = expression;                                                                 \
        int flags = fetestexcept(FE_ALL_EXCEPT);                                                             \
        printf("%s = %a, flags %x\n", #expression, result, flags);                                           \
    } while (0)

int main(void) {
    const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        SHOW(one / three);
        SHOW((float)(-one / three));
        SHOW(one - one);
        SHOW(huge * three);
        SHOW(tiny / three);
        SHOW(zero / zero);
        SHOW(sqrt(three));
        SHOW(rint(three / 2));
        SHOW(lrint(-three / 2));
        SHOW(exp(three));
        SHOW(strtod("0.1", 0));
    }
    fflush(stdout);
    feenableexcept(FE_DIVBYZERO);
    SHOW(one / zero);
}
