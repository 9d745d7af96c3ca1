// Compilers bend the ABI for static functions: LLVM passes arguments in t0-t9 and v1, and GCC keeps
// caller-saved registers across calls to functions that it knows to leave them alone.
// @full gcc-O3-lto-stripped gcc-Os-be zig-O3-lto-stripped zig-Os-be
// @compiled
#include "../test.h"

NOINLINE static unsigned many_words(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f,
                                    unsigned g, unsigned h, unsigned i, unsigned j, unsigned k, unsigned l,
                                    unsigned m, unsigned n, unsigned o, unsigned p, unsigned q) {
    if (a % 4) return many_words(a - 1, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, b) * 3 + q;
    return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j + 29 * k + 31 * l +
           37 * m + 41 * n + 43 * o + 47 * p + 53 * q;
}

NOINLINE static double many_floats(double a, float b, double c, float d, double e, float f, double g, float h,
                                   long long i, float j) {
    return a - b * 2 + c * 4 - d * 8 + e * 16 - f * 32 + g * 64 - h * 128 + i * j;
}

NOINLINE static unsigned leaf(unsigned x) { return x * 5 + 1; }
NOINLINE static double float_leaf(double x) { return x + x; }

NOINLINE static unsigned keeps_temporaries(const volatile unsigned *v, const volatile double *w) {
    unsigned a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7];
    double x = w[0], y = w[1], z = w[2];
    uint64_t product = (uint64_t)a * b;
    for (int i = 0; i < 3; i++) a += leaf(h + i), x += float_leaf(y + i);
    return mix(a + b * c + d * e + f * g + h, product + (uint64_t)c * d) + (unsigned)(x + y * z);
}

int main(void) {
    volatile unsigned v[17];
    volatile double w[] = {1.5, 2.25, 3.125};
    for (int turn = 0; turn < 4; turn++) {
        for (unsigned i = 0; i < COUNT(v); i++) v[i] = next_random();
        printf("%08x ", many_words(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11],
                                   v[12], v[13], v[14], v[15], v[16]));
        printf("%a ", many_floats(w[0], w[1], w[2], v[0], v[1], v[2], v[3], v[4], v[5], v[6]));
        printf("%08x\n", keeps_temporaries(v, w));
    }
}
