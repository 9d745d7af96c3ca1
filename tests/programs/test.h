/* Shared by the test programs. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A function in assembly, with explicit delay slots. */
#define ASM_FUNCTION(name, body)                                                                             \
    __asm__(".pushsection .text\n.set push\n.set noreorder\n.set noat\n.p2align 2\n.globl " #name "\n"       \
            ".type " #name ", @function\n" #name ":\n" body "\n.size " #name ", . - " #name "\n"             \
            ".set pop\n.popsection\n")

/* Hides a value from the compiler, though not from the translator. */
#define HIDE(value)                                                                                          \
    __extension__({                                                                                          \
        __typeof__(value) hidden = (value);                                                                  \
        __asm__ volatile("" : "+r"(hidden));                                                                 \
        hidden;                                                                                              \
    })

static inline uint32_t next_random(void) {
    static uint32_t state = 2463534242u;
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

static inline uint32_t mix(uint32_t hash, uint64_t value) {
    hash = (hash ^ (uint32_t)value) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15 ^ (uint32_t)(value >> 32)) * 0x85ebca6bu;
    return hash ^ hash >> 13;
}

static inline unsigned long long double_bits(double value) {
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
