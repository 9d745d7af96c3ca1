// Assembly may pass anything in v0, even what only half of an unaligned load keeps.
// @configs gcc-O2-nopic
// @compiled
#include "../test.h"

unsigned merge(unsigned old, const void *word);
ASM_FUNCTION(merge, "move $t0, $ra\n bal 1f\n move $v0, $a0\n"
                    "lwl $v1, 1($a1)\n move $ra, $t0\n jr $ra\n move $v0, $v1\n"
                    "1: jr $ra\n addiu $v1, $v0, 1");

int main(void) {
    const unsigned word = 0x11223344;
    printf("%08x\n", merge(0xaabbccdd, &word));
}
