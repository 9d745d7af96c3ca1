// Conversions, floating-point comparisons and NaNs in C2's code.
// @jdks 17 25
// @full gcc-Os-be-stripped
// @compiled
#include "hot.h"

KERNEL(to_integer, double x = (double)(int)a * (b % 5) / 2;
       hash += (int)x + (unsigned)x * 3 + (int)(float)x * 5;)
KERNEL(from_integer,
       hash += float_bits(a) + float_bits((int)b) * 3 + (double_bits(a) >> 24) + (double_bits((int)b) >> 20);)
KERNEL(not_a_number, double x = (double)(a % 4) / (b % 4);
       hash += (double_bits(x) >> 31) + float_bits(x) + (int)-x + (x < 1) + 2 * !(x >= 1) + 4 * (x != x);)
KERNEL(singles, float x = (int)a, y = b; hash += float_bits(x * y - x) + float_bits(x < y ? x : y / 3);)

int main(void) { RUN(to_integer), RUN(from_integer), RUN(not_a_number), RUN(singles); }
