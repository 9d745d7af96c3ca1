/* Runs each case on INPUTS states, ROUNDS times over, and prints a line per case with a hash of the
 * results. With VERBOSE it prints each state before and after instead. It uses no libc, so that
 * nearly all that gets translated is the cases. */
#include <stdint.h>

struct state {
    uint32_t memory[8];
    uint32_t stack[8];
    uint64_t floats[6]; /* f0, f2, f4, f6, f12, f20 */
    uint32_t integers[11];
    uint32_t hi, lo, fcsr;
};

enum { WORDS = sizeof(struct state) / 4 };

typedef union {
    struct state state;
    uint32_t words[WORDS];
} machine;

extern void (*cases[])(struct state *);

#define PICK(...) pick((const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4)

static uint32_t next(void) {
    static uint32_t x = 2463534242;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return x;
}

static uint32_t pick(const uint32_t *choices, uint32_t count) { return choices[next() % count]; }

static uint32_t integer(void) {
    uint32_t power = 1u << next() % 32;
    return PICK(0, 0, 1, -1, -1, 0x7fffffff, 0x80000000, power, power - 1, -power, next() % 70,
                -(next() % 70), next(), next(), next(), next());
}

/* Exponents gather where results overflow, underflow or stop fitting an int, and fractions where
 * rounding carries or ties. */
static uint64_t floating(int fraction_bits, uint32_t bias) {
    uint32_t near = next() % 3;
    uint64_t exponent =
        PICK(0, 0, 1 + near, 2 * bias + 1, 2 * bias - near, bias, bias, bias - 1, bias + near,
             bias + 30 + near, bias + next() % 30, bias / 2 + near, bias + bias / 2 + near,
             bias - fraction_bits - near, bias - 127 + near, bias + 126 + near, next() % (2 * bias));
    uint32_t high = PICK(0, 0, -1, -1, 0x80000000, next() << 28, next(), next());
    uint32_t low = PICK(0, 0, -1, next());
    uint64_t fraction = ((uint64_t)high << 32 | low) >> (64 - fraction_bits) ^ PICK(0, 0, 0, 1);
    uint64_t sign = next() % 3 == 0 ? 2 * bias + 2 : 0;
    return (sign | exponent) << fraction_bits | fraction;
}

static void fill(machine *input) {
    for (int i = 0; i < WORDS; i++) input->words[i] = integer();
    for (int i = 0; i < 6; i++)
        input->state.floats[i] = i < 2 ? floating(23, 127) << 32 | floating(23, 127) : floating(52, 1023);
    /* Conditions, the rounding mode, and sometimes flags. */
    input->state.fcsr = next() & PICK(0xfe800003, 0xfe800003, 0xfe800004, 0xfe80007f);
}

static void call_kernel(int number, uint32_t first, const void *second, uint32_t third) {
    register int v0 __asm__("$2") = number;
    register uint32_t a0 __asm__("$4") = first;
    register const void *a1 __asm__("$5") = second;
    register uint32_t a2 __asm__("$6") = third;
    __asm__ volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2) : "$3", "$7", "memory");
}

static void print(const uint32_t *words, int count) {
    static char line[9 * WORDS];
    for (int i = 0; i < count; i++) {
        for (int digit = 0; digit < 8; digit++)
            line[9 * i + digit] = "0123456789abcdef"[words[i] >> (28 - 4 * digit) & 15];
        line[9 * i + 8] = i + 1 < count ? ' ' : '\n';
    }
    call_kernel(4004, 1, line, 9 * count);
}

#ifdef FENV
/* A function like fesetround is how the translator recognises a program that uses fenv.h. */
__attribute__((noipa)) static void set_rounding(int mode) { __asm__ volatile("ctc1 %0, $31" : : "r"(mode)); }
#endif

void __start(void) {
    static machine inputs[INPUTS], work;
#ifdef FENV
    set_rounding(0);
#endif
    for (int i = 0; i < INPUTS; i++) fill(&inputs[i]);
    for (int c = 0; cases[c]; c++) {
        uint32_t hash = 0;
        for (int run = 0; run < INPUTS * ROUNDS; run++) {
            const machine *input = &inputs[run % INPUTS];
            for (int i = 0; i < WORDS; i++) work.words[i] = input->words[i];
            cases[c](&work.state);
            for (int i = 0; i < WORDS; i++) {
                hash = (hash ^ work.words[i]) * 0x9e3779b1;
                hash ^= hash >> 15;
            }
            if (VERBOSE) {
                print(input->words, WORDS);
                print(work.words, WORDS);
            }
        }
        if (!VERBOSE) print(&hash, 1);
    }
    call_kernel(4246, 0, 0, 0);
}
