// Varargs, structures by value, complex and 64-bit results, directly and through pointers. Callees write
// into their caller's argument area.
// @full gcc-O0 gcc-Os-be-stripped gcc-O2-mips1 zig-O0 zig-O2-soft zig-O2-soft-be
// @compiled
#include "../test.h"
#include <complex.h>
#include <stdarg.h>

typedef struct {
    char tag;
    double weight;
    short parts[5];
} Record;

NOINLINE static double sum_list(const char *kinds, va_list list) {
    double sum = 0;
    for (; *kinds; kinds++) {
        sum *= 2;
        if (*kinds == 'i') sum += va_arg(list, int);
        if (*kinds == 'l') sum += va_arg(list, long long);
        if (*kinds == 'd') sum += va_arg(list, double);
        if (*kinds == 'r') sum += va_arg(list, Record).parts[4];
    }
    return sum;
}

NOINLINE double sum_twice(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double sum = sum_list(kinds, list) + sum_list(kinds, copy);
    va_end(copy);
    va_end(list);
    return sum;
}

NOINLINE static void bump(int *value) { ++*HIDE(value); }

NOINLINE int addresses_its_arguments(int a, int b, int c, int d, int e) {
    bump(&a), bump(&d), bump(&e);
    return a * 10000 + b * 1000 + c * 100 + d * 10 + e;
}

NOINLINE Record changed(int step, Record record) {
    record.parts[step] += record.tag++;
    record.weight *= 3;
    return record;
}

NOINLINE double complex rotate(float complex by, double complex z) { return by * z; }
NOINLINE float complex halve(float a, float b) { return a / 2 + b / 2 * I; }
NOINLINE long long widen(int a, long long b) { return a * b; }
NOINLINE float mixed(float a, int b, double c, float d) { return a * b + c / d; }

#define SHOW_ALL(via)                                                                                        \
    printf("%g\n", via(sum_twice)("dilrdi", 0.5, 2, 1LL << 40, record, -3.25, 7));                           \
    printf("%d\n", via(addresses_its_arguments)(1, 2, 3, 4, 5));                                             \
    record = via(changed)(4, record);                                                                        \
    z = via(rotate)(via(halve)(1, 3), z);                                                                    \
    printf("%d %g %d %g %g\n", record.tag, record.weight, record.parts[4], creal(z), cimag(z));              \
    printf("%lld %g\n", via(widen)(-3, 0x123456789LL), via(mixed)(1.5f, 3, 10, 4))
#define DIRECT(function) function
#define POINTER(function) ((__typeof__(&function) volatile[]){function})[0]

int main(void) {
    Record record = {'a', 1.25, {1, 2, 3, 4, 5}};
    double complex z = 2 + 5 * I;
    SHOW_ALL(DIRECT);
    SHOW_ALL(POINTER);
}
