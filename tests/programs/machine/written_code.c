// Code written at run time calls compiled code, is called by it, and can be rewritten.
// @configs zig-O2 gcc-O2-be
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static int square(int x) { return x * x; }

// int written(int x, int (*function)(int)) { return function(x) + x + N; }
static const uint32_t template[] = {
    0x27bdffe8, // addiu sp, sp, -24
    0xafbf0014, // sw    ra, 20(sp)
    0xafb00010, // sw    s0, 16(sp)
    0x00a0c825, // move  t9, a1
    0x0320f809, // jalr  t9
    0x24900000, // addiu s0, a0, N
    0x00501021, // addu  v0, v0, s0
    0x8fbf0014, // lw    ra, 20(sp)
    0x8fb00010, // lw    s0, 16(sp)
    0x03e00008, // jr    ra
    0x27bd0018, // addiu sp, sp, 24
};

int main(void) {
    uint32_t *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, template, sizeof template);
    for (int n = 0; n < 3; n++) {
        code[5] = template[5] | n * 1000;
        __builtin___clear_cache((char *)code, (char *)code + sizeof template);
        printf("%d\n", ((int (*)(int, int (*)(int)))code)(7, square));
    }
}
