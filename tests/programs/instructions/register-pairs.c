// With FP32, odd singles are registers of their own and also the upper halves of doubles.
// @configs zig-O2
// @full zig-O2-be-stripped
// @compiled
#include "../test.h"

double from_halves(int low, int high), with_high_word(double x, int unused, int high), negate_by_half(double);
int upper_half(double);
float odd_and_even(float, float);

ASM_FUNCTION(from_halves, "mtc1 $4, $f0; jr $31; mtc1 $5, $f1");
ASM_FUNCTION(with_high_word, "mov.d $f0, $f12; jr $31; mthc1 $7, $f0");
ASM_FUNCTION(upper_half, "add.d $f2, $f12, $f12; mfhc1 $3, $f2; mfc1 $2, $f3; jr $31; addu $2, $2, $3");
ASM_FUNCTION(negate_by_half, "mul.d $f0, $f12, $f12; jr $31; neg.s $f1, $f1");
ASM_FUNCTION(odd_and_even, "add.s $f5, $f12, $f14; mul.s $f4, $f12, $f14; mov.d $f2, $f4\n"
                           "jr $31; div.s $f0, $f2, $f3");

/* Enough live singles that the compiler uses odd registers, among doubles. */
NOINLINE static double crowded(const volatile float *v) {
    float s[20];
    double total = 0;
#pragma unroll
    for (int i = 0; i < 20; i++) s[i] = v[i];
    for (int turn = 0; turn < HIDE(3); turn++) {
#pragma unroll
        for (int i = 0; i < 20; i++) total += s[i] = s[i] / 2 + s[(i + 7) % 20];
        total += odd_and_even(s[0], s[1]);
    }
    return total;
}

int main(void) {
    volatile float values[20];
    for (int i = 0; i < 20; i++) values[i] = next_random() / 1e9f;
    printf("%a %a\n", from_halves(0x12345678, 0x40091eb8), with_high_word(1.1, 0, 0xc0100000));
    printf("%08x %a %a %a\n", upper_half(1.1), negate_by_half(1.1), odd_and_even(3, 5), crowded(values));
}
