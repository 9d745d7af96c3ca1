// Runs of stored results, in which NaNs arise, overlap one another, and are read back.
// @jdks 17 25
// @full gcc-Os-be-stripped
// @compiled
#include "hot.h"

static double doubles[8];
static float singles[8];

/* The pointers may be equal. Infinities of both signs make a NaN of the sum alone. */
#define UPDATE(name, Real)                                                                                   \
    NOINLINE static void name(Real *p, Real *q, Real x, Real y, int count) {                                 \
        for (int i = 0; i < count; i++) {                                                                    \
            p[0] = x / y, q[1] = p[0] - x * 2, p[2] = q[0] * y, q[0] = -1 / y, p[1] = q[2] + x;              \
            Real kept = p[1];                                                                                \
            q[3] = -kept, p[3] = x * y, q[2] = y - x, p[4] = x + 1, x += 1;                                  \
        }                                                                                                    \
    }
UPDATE(update_doubles, double)
UPDATE(update_singles, float)

KERNEL(overlapping, if (i % 16) continue; memset(doubles, 0, sizeof doubles);
       memset(singles, 0, sizeof singles);
       update_doubles(doubles + a % 3, doubles + b % 3, a / 3 % 3, b / 3 % 3, 1 + a / 9 % 2);
       update_singles(singles + a % 3, singles + b % 3, a / 3 % 3, b / 3 % 3, 1 + a / 9 % 2);
       for (int k = 0; k < 8; k++) hash = mix(mix(hash, double_bits(doubles[k])), float_bits(singles[k]));)

int main(void) { RUN(overlapping); }
