// Machine code that the program writes, runs, rewrites, and that calls back into compiled code.
// @full gcc-O2-be-stripped
#include "../test.h"
#include <setjmp.h>
#include <sys/mman.h>

typedef int (*Generated)(int, int (*)(int));

static Generated generated;
static jmp_buf escape;

static int square(int x) { return x * x; }
static int recurse(int x) { return x > 40 ? x : generated(x, recurse); }
static int jump_out(int x) { longjmp(escape, x); }

/* Writes `callback(x + addend) + x`. */
static void generate(uint32_t *to, uint16_t addend) {
    const uint32_t code[] = {
        0x27bdffe0,          /* addiu sp, sp, -32 */
        0xafbf001c,          /* sw ra, 28(sp) */
        0xafb00018,          /* sw s0, 24(sp) */
        0x00808025,          /* move s0, a0 */
        0x00a0c825,          /* move t9, a1 */
        0x0320f809,          /* jalr t9 */
        0x24840000 | addend, /* addiu a0, a0, addend */
        0x00501021,          /* addu v0, v0, s0 */
        0x8fbf001c,          /* lw ra, 28(sp) */
        0x8fb00018,          /* lw s0, 24(sp) */
        0x03e00008,          /* jr ra */
        0x27bd0020,          /* addiu sp, sp, 32 */
    };
    memcpy(to, code, sizeof code);
    __builtin___clear_cache((char *)to, (char *)to + sizeof code);
    generated = (Generated)to;
}

int main(void) {
    uint32_t *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int addend = 1; addend <= 3; addend++) {
        generate(page, addend);
        printf("%d %d\n", generated(10, square), generated(0, recurse));
    }
    switch (setjmp(escape)) {
    case 0: return generated(4, jump_out);
    case 7: puts("jumped out through generated code");
    }
}
