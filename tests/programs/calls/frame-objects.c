// Stack slots that are reached through addresses which do not look like theirs, and frames whose size or
// alignment is known only at run time.
// @full gcc-Os-be-stripped zig-O3-mips32 zig-Os-be
// @compiled
#include "../test.h"
#include <alloca.h>

/* The compiler folds the bias into the base, which then points at another object. */
NOINLINE static int biased_index(int index) {
    volatile int before[17] = {1}, array[4] = {10, 20, 30, 40};
    array[index - 17] += 5;
    return array[0] + array[1] * 2 + array[2] * 3 + array[3] * 4 + before[0];
}

typedef struct {
    int first, second, third;
} Triple;

NOINLINE static void change_neighbours(int *second) {
    Triple *whole = (Triple *)((char *)HIDE(second) - sizeof(int));
    whole->first += 100, whole->third += 300;
}

NOINLINE static int interior_pointer(int x) {
    Triple triple = {x, x + 1, x + 2};
    change_neighbours(&triple.second);
    return triple.first * triple.third;
}

#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define MANY(F) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) EIGHT(F, 4)
#define DECLARE(n) unsigned v##n = HIDE(x * n);
#define STIR(n) hash = hash * 31 + (v##n += hash >> 3);

/* Spills lie beside an object, of which only a member's address is taken. */
NOINLINE static unsigned among_spills(int x) {
    unsigned hash = 0;
    MANY(DECLARE)
    Triple triple = {x, x + 1, x + 2};
    for (int i = 0; i < x + 2; i++) {
        triple.first ^= hash & 0xff;
        change_neighbours(&triple.second);
        hash += triple.first + triple.third;
        MANY(STIR)
    }
    return hash;
}

static int *volatile published;
NOINLINE static void write_published(int value) { *published = value; }

NOINLINE static int escapes_earlier(int x) {
    int local = x;
    published = &local;
    write_published(x * 7);
    return local;
}

NOINLINE static unsigned mixed_widths(unsigned x) {
    volatile union {
        uint64_t wide;
        double real;
        uint32_t words[2];
        uint8_t bytes[8];
    } slot = {.real = x};
    slot.bytes[1] ^= 0x11, slot.words[1] += 3;
    return mix(slot.bytes[7], slot.wide) + (slot.real > 2);
}

NOINLINE static unsigned grows(int count) {
    unsigned hash = 0;
    char *previous = "";
    for (int i = 1; i <= count; i++) {
        char *block = alloca(strlen(previous) + 12);
        sprintf(block, "%s%d", previous, i);
        previous = block;
    }
    for (int i = 1; i <= count; i++) {
        int lengths[i * 100];
        for (int j = 0; j < i * 100; j++) lengths[j] = j + strlen(previous);
        hash = mix(hash, HIDE(&lengths[0])[i * 50]);
    }
    return hash;
}

NOINLINE static int large_and_aligned(int x) {
    _Alignas(256) char block[100000];
    memset(block, x, sizeof block);
    return (uintptr_t)HIDE(&block[0]) % 256 + HIDE(&block[0])[99999];
}

int main(void) {
    for (int i = 0; i < 4; i++) {
        printf("%d %d %d ", biased_index(HIDE(17 + i)), interior_pointer(i), escapes_earlier(i));
        printf("%08x %08x %d %08x\n", mixed_widths(i), grows(5 * i), large_and_aligned(i), among_spills(i));
    }
}
