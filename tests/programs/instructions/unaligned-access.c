// Linux completes an unaligned load or store in the kernel. qemu-user does not, so a native build is the oracle.
// @oracle native
// @full gcc-O0
// @compiled
#include "../test.h"

int main(void) {
    _Alignas(8) unsigned char bytes[24];
    for (int offset = 1; offset < 8; offset++) {
        for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = 0x31 * i;
        void *at = HIDE(bytes + offset);
        __asm__ volatile("" ::: "memory");
        printf("%08x ", *(volatile uint32_t *)at += 0x01020304);
        printf("%d ", *(volatile int16_t *)at -= 77);
        printf("%a ", *(volatile double *)at *= 2);
        printf("%02x%02x\n", bytes[offset], bytes[offset + 7]);
    }
}
