/* A program and library with no C library, so that its translation can be kept here. It reaches each
 * way in which generated code depends on the runtime. */
#include <stddef.h>

#define KEPT __attribute__((noipa))

enum { EXIT = 4001, FORK = 4002, WRITE = 4004, WAITPID = 4007, MMAP = 4090, SET_THREAD_AREA = 4283 };

int system_call(int number, int a, int b, int c, int d, int e, int f);
int save(int *registers) __attribute__((returns_twice));
void restore(int *registers, int value) __attribute__((noreturn));

__asm__(
    ".text\n"
    ".globl __start, system_call, save, restore\n"
    "__start: lw $4, 0($sp); addiu $sp, -32; jal main; move $4, $2; jal exit\n"
    "system_call: lw $8, 16($sp); lw $9, 20($sp); lw $10, 24($sp); addiu $sp, -32\n"
    "  sw $9, 16($sp); sw $10, 20($sp); move $2, $4; move $4, $5; move $5, $6; move $6, $7\n"
    "  move $7, $8; syscall; addiu $sp, 32; jr $ra\n"
    "save: .irp r, 16, 17, 18, 19, 20, 21, 22, 23, 28, 29, 30, 31\n sw $\\r, 4 * (\\r - 16)($4)\n .endr\n"
    "  move $2, $0; jr $ra\n"
    "restore: .irp r, 16, 17, 18, 19, 20, 21, 22, 23, 28, 29, 30, 31\n lw $\\r, 4 * (\\r - 16)($4)\n .endr\n"
    "  move $2, $5; jr $ra\n");

KEPT __attribute__((noreturn)) void exit(int status) {
    for (;;) system_call(EXIT, status, 0, 0, 0, 0, 0);
}

KEPT void *memset(void *to, int byte, size_t size) {
    while (size--) ((char *)to)[size] = (char)byte;
    return to;
}

KEPT void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

KEPT int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    for (; size; size--, a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

KEPT static void show(unsigned value) {
    char line[9];
    for (int i = 0; i < 8; i++) line[i] = "0123456789abcdef"[value >> (28 - 4 * i) & 15];
    line[8] = '\n';
    __asm__ volatile("li $2, %0; li $4, 1; move $5, %1; li $6, 9; syscall"
                     :
                     : "i"(WRITE), "r"(line)
                     : "$2", "$3", "$4", "$5", "$6", "$7", "memory");
}

/* The typed API. */

typedef struct {
    short x;
    unsigned flag : 3;
    double weight;
    const char *label;
} item;
enum side { LEFT = 3, RIGHT };
long long total = 5;

__attribute__((weak, used, noipa, section("nestedvm_imports"))) int ask(const char *question) {
    __builtin_trap();
}

KEPT item heavier(item it, float by, enum side side) {
    it.weight += by;
    it.flag = side;
    it.label = "heavier";
    return it;
}

KEPT long long fold(const int *values, size_t count, long long (*step)(long long, int)) {
    while (count--) total = step(total, *values++);
    return total;
}

KEPT int relay(const char *question) { return ask(question) + 1; }

KEPT int read_from(volatile int *pointer) { return *pointer + 1; }

KEPT int divide(int a, int b) { return a / b; }

KEPT void spin(void) {
    for (;;) __asm__ volatile("");
}

KEPT int depth(int n) {
    volatile int kept = n;
    return n ? depth(n - 1) + kept : 0;
}

/* The machine. */

static int (*volatile steps[2])(int, int);
static int even(int n, int sum) { return n ? steps[1](n - 1, sum + 2) : sum; }
static int odd(int n, int sum) { return n ? steps[0](n - 1, sum + 1) : sum; }

static int registers[16];
KEPT static void leave(int value) { restore(registers, value); }

KEPT static void jump(void) {
    int value = save(registers);
    show(value);
    if (!value) leave(9);
}

KEPT static void run_new_code(void) {
    unsigned *code = (unsigned *)system_call(MMAP, 0, 4096, 7, 0x802, -1, 0);
    code[0] = 0x03e00008; /* jr ra */
    code[1] = 0x24820005; /* addiu v0, a0, 5 */
    show(((int (*)(int))code)(37));
}

KEPT static void fork_and_wait(void) {
    int status = 0;
    int child = system_call(FORK, 0, 0, 0, 0, 0, 0);
    if (!child) exit(depth(4));
    system_call(WAITPID, child, (int)&status, 0, 0, 0, 0);
    show(status);
}

KEPT static void round_up(volatile double one, volatile float three) {
    __builtin_mips_set_fcsr(2);
    union {
        double value;
        unsigned words[2];
    } third = {__builtin_sqrt(one / three * three + one) - one / three};
    show(third.words[0]);
    show((int)((float)third.value * three * 1000));
    show(one < three);
    show(__builtin_mips_get_fcsr() & 0x7f);
}

int main(int argc) {
    char a[40], b[40];
    memset(a, 'a', sizeof a);
    memcpy(b, a, sizeof b);
    b[30] = 'c';
    show(memcmp(a, b, sizeof a) < 0);
    show(depth(10000));
    steps[0] = even;
    steps[1] = odd;
    show(steps[0](3000000, argc));
    system_call(SET_THREAD_AREA, 0x1234, 0, 0, 0, 0, 0);
    show((unsigned)__builtin_thread_pointer());
    jump();
    run_new_code();
    fork_and_wait();
    round_up(1, 3);
    return 3;
}
