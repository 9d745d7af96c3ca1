// Guest memory grows during a call, direct or not, while the caller is in a loop that uses it.
// @compiled
#include "../test.h"

enum { BLOCKS = 24, SIZE = 6 << 20 };

NOINLINE static char *obtain(int fill) { return memset(malloc(SIZE), fill, SIZE); }

static char *(*volatile indirectly)(int) = obtain;
static volatile int counter;

int main(void) {
    char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        counter += i;
        blocks[i] = i % 2 ? obtain(i) : indirectly(i);
        blocks[i / 2][SIZE - 1 - i] += counter++;
    }
    uint32_t hash = 0;
    for (int i = 0; i < BLOCKS; i++)
        for (int j = SIZE - 32; j < SIZE; j++) hash = mix(hash, blocks[i][j]);
    printf("%d %08x\n", counter, hash);
}
