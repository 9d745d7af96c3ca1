// madd and its relatives round the product before they add.
// @full gcc-O2-be
// @compiled
#include "../test.h"

#define APPLY(instruction, addend, a, b)                                                                     \
    ({                                                                                                       \
        __typeof__(+a) result;                                                                               \
        __asm__(instruction " %0, %1, %2, %3" : "=f"(result) : "f"(addend), "f"(a), "f"(b));                 \
        printf("%s %a\n", instruction, result);                                                              \
    })

int main(void) {
    volatile double a = 1 + 0x1p-30, b = 1 - 0x1p-30, one = 1;
    volatile float x = 1 + 0x1p-15f, y = 1 - 0x1p-15f, unit = 1;
    APPLY("madd.d", -one, a, b), APPLY("msub.d", one, a, b), APPLY("nmadd.d", -one, a, b),
        APPLY("nmsub.d", one, a, b);
    APPLY("madd.s", -unit, x, y), APPLY("msub.s", unit, x, y), APPLY("nmadd.s", -unit, x, y),
        APPLY("nmsub.s", unit, x, y);
    printf("%a\n", __builtin_fma(a, b, -one));
}
