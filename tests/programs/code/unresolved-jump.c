// A jump to an address that is computed from data, with registers and a frame that must survive it.
// @configs gcc-O2 gcc-O2-be-stripped
// @full zig-O2
#include "../test.h"

/* Skips `count` of four additions, then calls back with the sum. */
int sled(int count, int (*callback)(int));

ASM_FUNCTION(sled, "addiu $29, $29, -32; sw $31, 28($29); sw $16, 24($29)\n"
                   "li $8, 5000; sw $8, 20($29); mtc1 $8, $f4; mtlo $8\n"
                   "bal 1f; li $16, 0\n"
                   "1: sll $4, $4, 2; addu $4, $4, $31; addiu $4, $4, 20; jr $4; nop\n"
                   "addiu $16, $16, 1; addiu $16, $16, 10; addiu $16, $16, 100; addiu $16, $16, 1000\n"
                   "mfc1 $8, $f4; mflo $9; addu $8, $8, $9\n"
                   "move $25, $5; jalr $25; addu $4, $16, $8\n"
                   "lw $8, 20($29); addu $2, $2, $8; addu $2, $2, $16\n"
                   "lw $31, 28($29); lw $16, 24($29); jr $31; addiu $29, $29, 32");

static int report(int sum) { return printf("sum %d\n", sum); }

int main(void) {
    int total = 0;
    for (int count = 0; count <= 4; count++) printf("%d\n", total += sled(count, report));
}
