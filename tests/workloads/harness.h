/* Shared by every driver, which defines setup() and run_round().
 *
 * `NAME ROUNDS` prints "round N MICROSECONDS" to stderr after each round (N counts
 * from 1) and "checksum XXXXXXXX" to stdout at the end. The checksum is the same on
 * every target and for every ROUNDS; a round that differs from the first is an error.
 *
 * Never call rnd() twice in one expression: compilers differ in the order of the calls.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Makes the input. Not timed. */
__attribute__((noinline)) static void setup(void);
/* Does one round's work and returns its checksum. */
__attribute__((noinline)) static uint32_t run_round(void);

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

static void fail(int line, const char *what) {
    fprintf(stderr, "check failed at line %d: %s\n", line, what);
    exit(1);
}

static inline void *allocate(size_t size) {
    void *memory = malloc(size);
    CHECK(memory);
    return memory;
}

static uint32_t rnd_state = 2463534242u;

/* A xorshift32 number in [0, limit). */
static inline uint32_t rnd(uint32_t limit) {
    rnd_state ^= rnd_state << 13;
    rnd_state ^= rnd_state >> 17;
    rnd_state ^= rnd_state << 5;
    return rnd_state % limit;
}

static inline uint32_t mix(uint32_t hash, uint32_t value) {
    hash = (hash ^ value) * 0x9e3779b1u;
    return hash ^ hash >> 15;
}

static inline uint32_t mix_bytes(uint32_t hash, const void *data, size_t size) {
    const unsigned char *bytes = (const unsigned char *)data;
    for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 16777619u;
    return mix(hash, (uint32_t)size);
}

/* NUL-terminated prose: Zipf-like word frequencies, recurring word pairs, some numbers. */
static inline unsigned char *make_text(size_t size) {
    enum { WORD_BITS = 13, WORDS = 1 << WORD_BITS };
    static const char consonants[] = "tttnnnssshhrrrddllcmwfgypbvk", vowels[] = "eeeeaaaooiiu";
    static char words[WORDS][16];
    for (uint32_t w = 0; w < WORDS; w++) {
        uint32_t length = 2 + rnd(w < 64 ? 3 : 9), vowel = rnd(3) == 0;
        for (uint32_t i = 0; i < length; i++) {
            words[w][i] = vowel ? vowels[rnd(sizeof vowels - 1)] : consonants[rnd(sizeof consonants - 1)];
            if (rnd(6)) vowel = !vowel;
        }
        words[w][length] = 0;
    }

    char *text = (char *)allocate(size + 32), *end = text, *line = text;
    uint32_t word = 0;
    int capital = 1;
    while (end < text + size) {
        char *start = end;
        uint32_t choice = rnd(3) ? rnd(UINT32_MAX) : mix(word, 1);
        word = (choice >> 8) % (4u << choice % (WORD_BITS - 1));
        if (rnd(60) == 0) {
            for (uint32_t digits = 1 + rnd(5); digits; digits--) *end++ = (char)('0' + rnd(10));
        } else {
            for (const char *letter = words[word]; *letter;) *end++ = *letter++;
            if (capital) *start += 'A' - 'a';
        }
        uint32_t mark = rnd(14);
        if (mark < 2) *end++ = ".,"[mark];
        capital = mark == 0;
        if (end - line > 70) line = end;
        *end = line == end ? '\n' : ' ';
        end++;
    }
    text[size] = 0;
    return (unsigned char *)text;
}

static long long microseconds(void) {
    struct timespec now;
    CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int argc, char **argv) {
    int rounds = argc == 2 ? atoi(argv[1]) : 0;
    if (rounds < 1) {
        fprintf(stderr, "usage: %s ROUNDS\n", argv[0]);
        return 2;
    }
    setup();
    uint32_t first = 0;
    for (int n = 1; n <= rounds; n++) {
        long long start = microseconds();
        uint32_t checksum = run_round();
        fprintf(stderr, "round %d %lld\n", n, microseconds() - start);
        if (n == 1) first = checksum;
        CHECK(checksum == first);
    }
    printf("checksum %08x\n", (unsigned)first);
    return 0;
}
