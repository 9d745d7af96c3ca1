// lwl, lwr, swl and swr: in the pairs that compilers emit, and alone.
// @configs gcc-O2 gcc-O2-be zig-O2
// @full zig-O2-be-stripped
// @compiled
#include "../test.h"

typedef struct __attribute__((packed)) {
    uint32_t word;
    uint16_t half;
    uint64_t wide;
    double real;
} Packed;

static _Alignas(8) unsigned char bytes[32];

static void refill(void) {
    for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = 0x41 + i;
}

#define ALONE(instructions)                                                                                  \
    do {                                                                                                     \
        uint32_t value = 0x30313233;                                                                         \
        refill();                                                                                            \
        __asm__ volatile(instructions : "+&r"(value) : "r"(bytes + offset) : "memory");                      \
        printf("%08x %.12s\n", value, bytes);                                                                \
    } while (0)

int main(void) {
    for (int offset = 0; offset < HIDE(4); offset++) {
        ALONE("lwl %0, 4(%1)");
        ALONE("lwr %0, 4(%1)");
        ALONE("swl %0, 4(%1)");
        ALONE("swr %0, 4(%1)");
        /* Both byte orders' pairs, and a pair with a store between its halves. */
        ALONE("lwl %0, 4(%1); lwr %0, 7(%1)");
        ALONE("lwl %0, 7(%1); lwr %0, 4(%1)");
        ALONE("swl %0, 4(%1); swr %0, 7(%1)");
        ALONE("swl %0, 7(%1); swr %0, 4(%1)");
        ALONE("lwl %0, 7(%1); sb %0, 4(%1); sb %0, 7(%1); lwr %0, 4(%1)");
        Packed *packed = HIDE((Packed *)(bytes + offset));
        packed->wide += packed->word++ * packed->half--;
        packed->real *= 3;
        printf("%08x %04x %016llx %a\n", packed->word, packed->half, (unsigned long long)packed->wide,
               packed->real);
    }
}
