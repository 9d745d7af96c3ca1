// The trace has every C frame, inlined ones too, with its line.
// @configs gcc-O2-g zig-O2-g
// @status 139
// @stderr dev.nestedvm.NullPointerFault: null pointer (address 0x8)
// @stderr .inlined(
// @stderr null_read.c:15)
// @stderr .outer(
// @stderr null_read.c:19)
// @stderr .main(
// @stderr null_read.c:24)
int *volatile nowhere;
volatile int sink;

static inline __attribute__((always_inline)) int inlined(void) {
    return nowhere[2]; // line 15
}

__attribute__((noinline)) void outer(void) {
    sink = inlined(); // line 19
    sink = 1;
}

int main(void) {
    outer(); // line 24
    return sink;
}
