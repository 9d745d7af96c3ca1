// `bal` to read the pc and to skip data, and `ra` as an ordinary register.
// @configs gcc-O2 gcc-O2-be-stripped
// @full zig-O2 zig-O2-pie-stripped
#include "../test.h"

int skips_data(int), ra_as_scratch(int), returns_by_copy(int), never_taken(void), links_elsewhere(int);
char *reads_pc(void);

ASM_FUNCTION(reads_pc, "move $8, $31; bal 1f; nop\n"
                       "1: move $2, $31; jr $8; move $31, $8");
/* The data would decode as a jump, a system call and nothing at all. */
ASM_FUNCTION(skips_data, "move $8, $31; bal 1f; sll $4, $4, 2\n"
                         ".word 0x08000000, 0x0000000c, 0xffffffff\n"
                         "1: addu $4, $4, $31; move $31, $8; jr $31; lw $2, 0($4)");
ASM_FUNCTION(ra_as_scratch, "addiu $29, $29, -8; sw $31, 4($29); move $31, $0\n"
                            "1: addu $31, $31, $4; bgtz $4, 1b; addiu $4, $4, -1\n"
                            "move $2, $31; lw $31, 4($29); jr $31; addiu $29, $29, 8");
ASM_FUNCTION(returns_by_copy, "move $15, $31; li $31, 77; jr $15; addu $2, $4, $31");
/* A branch-and-link sets `ra` even when it is not taken. */
ASM_FUNCTION(never_taken, "move $8, $31; bltzal $0, 1f; nop\n"
                          "1: move $9, $31; bltzal $0, 1b; nop\n"
                          "jr $8; subu $2, $31, $9");
ASM_FUNCTION(links_elsewhere, "move $8, $31; bal 1f; nop\n"
                              "1: addiu $9, $31, 20; jalr $10, $9; nop\n"
                              "jr $8; addiu $2, $2, 1\n"
                              "jr $10; sll $2, $4, 3");

int main(void) {
    printf("%d %d\n", (int)(reads_pc() - (char *)reads_pc), never_taken());
    for (int i = 0; i < 3; i++)
        printf("%08x %d %d %d\n", skips_data(i), ra_as_scratch(10 * i), returns_by_copy(i),
               links_elsewhere(i));
}
