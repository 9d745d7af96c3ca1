// Functions that branch to before their own entry, into each other, or run on into the next one.
// @configs gcc-O2 gcc-O2-be-stripped
// @full zig-O2 zig-O2-stripped
// @compiled
#include "../test.h"

int stub(int), borrower(int), runs_on(int), follower(int), slot_target(int);

ASM_FUNCTION(first_of_all, "jr $31; nop\n"
                           ".Lerror: jr $31; li $2, -1");
ASM_FUNCTION(stub, "bltz $4, .Lerror; nop\n"
                   "sll $2, $4, 1\n"
                   ".Lshared: jr $31; addiu $2, $2, 100");
ASM_FUNCTION(borrower, "b .Lshared; subu $2, $0, $4");
ASM_FUNCTION(runs_on, "addiu $4, $4, 5");
ASM_FUNCTION(follower, "jr $31; sll $2, $4, 4");
/* One instruction is both a delay slot and the target of a branch. */
ASM_FUNCTION(slot_target, "beqz $4, 1f; li $2, 10\n"
                          "b 2f\n"
                          "1: addiu $2, $2, 1\n"
                          "addiu $2, $2, 20\n"
                          "2: jr $31; nop");

int main(void) {
    for (int x = -1; x <= 1; x++)
        printf("%d %d %d %d %d\n", stub(x), borrower(x), runs_on(x), follower(x), slot_target(x));
}
