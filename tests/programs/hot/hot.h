/* Runs a kernel often enough for C2 to compile it, on operands that keep hitting the boundaries. */
#include "../test.h"

enum { OPERANDS = 1024, PASSES = 3000 };
static uint32_t operands[OPERANDS];

typedef uint32_t Kernel(uint32_t hash, const uint32_t *operands);

static void run_hot(const char *name, Kernel *volatile kernel) {
    static const uint32_t edges[] = {0,          1,          31,         32,         0x7fff, 0x8000,
                                     0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001, -2,     -1};
    uint32_t hash = 0;
    for (int pass = 1; pass <= PASSES; pass++) {
        /* Small operands come first, so that the JIT also meets cases that its profile has not seen. */
        for (int i = pass % 8; i < OPERANDS; i += 8) {
            uint32_t random = next_random();
            operands[i] = pass < PASSES / 3 ? random % 1000
                          : random % 3      ? next_random()
                                            : edges[random / 3 % COUNT(edges)];
        }
        hash = kernel(hash, operands);
        if (pass % (PASSES / 3) == 0) printf("%s after %d passes: %08x\n", name, pass, hash);
    }
}

/* Defines a kernel whose body updates `hash` from the operands `a` and `b`. */
#define KERNEL(name, ...)                                                                                    \
    static uint32_t name(uint32_t hash, const uint32_t *operands) {                                          \
        for (int i = 0; i < OPERANDS - 1; i++) {                                                             \
            uint32_t a = operands[i], b = operands[i + 1];                                                   \
            hash = hash * 31 + (hash >> 27);                                                                 \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
        return hash;                                                                                         \
    }

#define RUN(kernel) run_hot(#kernel, kernel)
