// A branch-likely runs its delay slot only when taken; any branch tests its registers before the slot.
// @configs gcc-O2
// @full gcc-O2-be-stripped
// @compiled
#include "../test.h"

#define BRANCH(name, test)                                                                                   \
    int name(int, int);                                                                                      \
    ASM_FUNCTION(name, "move $8, $31; mtc1 $4, $f0; mtc1 $5, $f2; cvt.s.w $f0, $f0; cvt.s.w $f2, $f2\n"      \
                       "c.lt.s $fcc3, $f0, $f2; li $2, 0\n" test ", 1f; addiu $4, $4, 100\n"                 \
                       "li $2, 1000\n1: jr $8; addu $2, $2, $4")

BRANCH(equal, "beql $4, $5");
BRANCH(unequal, "bnel $4, $5");
BRANCH(at_most_zero, "blezl $4");
BRANCH(positive, "bgtzl $4");
BRANCH(negative, "bltzl $4");
BRANCH(at_least_zero, "bgezl $4");
BRANCH(negative_link, "bltzall $4");
BRANCH(at_least_zero_link, "bgezall $4");
BRANCH(float_true, "bc1tl $fcc3");
BRANCH(float_false, "bc1fl $fcc3");
BRANCH(plain_equal, "beq $4, $5");
BRANCH(plain_negative, "bltz $4");

int main(void) {
    int (*const branches[])(int, int) = {equal,      unequal,       at_most_zero,  positive,
                                         negative,   at_least_zero, negative_link, at_least_zero_link,
                                         float_true, float_false,   plain_equal,   plain_negative};
    for (unsigned i = 0; i < COUNT(branches); i++)
        printf("%d %d %d\n", branches[i](-1, 0), branches[i](0, 0), branches[i](1, 0));
}
