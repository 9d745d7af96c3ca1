// ll and sc, as compilers use them for words and for parts of words.
// @full gcc-O2-be-stripped zig-O2-be
// @compiled
#include "../test.h"
#include <stdatomic.h>

int main(void) {
    static atomic_uint word = 5;
    static atomic_uchar bytes[4];
    static atomic_short halves[2];
    for (unsigned i = 0; i < 8; i++) {
        unsigned expected = i % 2 ? word : 0;
        printf("%d ", atomic_compare_exchange_strong(&word, &expected, expected * 3));
        printf("%u %u ", expected, atomic_fetch_add(&word, i));
        printf("%u ", atomic_fetch_sub(&bytes[i % 4], 100 + i));
        printf("%d\n", atomic_exchange(&halves[i % 2], -1000 * i));
        atomic_thread_fence(memory_order_seq_cst);
    }
    printf("%u %u %u %u %u %d %d\n", word, bytes[0], bytes[1], bytes[2], bytes[3], halves[0], halves[1]);
}
