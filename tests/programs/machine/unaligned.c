// Linux completes an unaligned access for the program; qemu-user does not.
// @configs zig-O2
// @full gcc-O2
// @oracle stated
// @stdout 5040302 403 1
#include <stdint.h>
#include <stdio.h>

static _Alignas(8) uint8_t bytes[32] = {1, 2, 3, 4, 5, 6};
static uint8_t *volatile start = bytes;

int main(void) {
    volatile uint32_t *word = (void *)(start + 1);
    volatile uint16_t *half = (void *)(start + 7);
    volatile double *real = (void *)(start + 11);
    *half = *word >> 8;
    *real = 0.1;
    printf("%x %x %d\n", *word, *half, *real == 0.1);
}
