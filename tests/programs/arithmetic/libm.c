// libm to the last bit, in a program that does not itself touch fenv.h.
// @full gcc-O2-be-stripped zig-O2-be zig-O2-soft
// @compiled
#include "../test.h"
#include <math.h>

int main(void) {
    static double (*const unary[])(double) = {sin,    cos,   tan,  asin,  atan,  exp,  expm1, log,
                                              log10,  log1p, sqrt, cbrt,  sinh,  tanh, erf,   lgamma,
                                              tgamma, floor, ceil, round, trunc, rint};
    static double (*const binary[])(double, double) = {pow,       atan2,     hypot,   fmod,
                                                       remainder, nextafter, copysign};
    static float (*const single[])(float) = {sinf, cosf, expf, logf, sqrtf, floorf, roundf, nearbyintf};
    for (int i = 0; i < 300; i++) {
        double x = ldexp((int)next_random(), i % 40 - 50), y = (int)next_random() / 3e8;
        uint32_t hashes[3] = {0};
        for (unsigned f = 0; f < COUNT(unary); f++) hashes[0] = mix(hashes[0], double_bits(unary[f](x)));
        for (unsigned f = 0; f < COUNT(binary); f++) hashes[1] = mix(hashes[1], double_bits(binary[f](x, y)));
        for (unsigned f = 0; f < COUNT(single); f++) hashes[2] = mix(hashes[2], float_bits(single[f](x)));
        printf("%.17g %.17g: %08x %08x %08x\n", x, y, hashes[0], hashes[1], hashes[2]);
    }
}
