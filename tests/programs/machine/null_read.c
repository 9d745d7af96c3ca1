// The trace has every C frame, inlined ones too, with its line.
// @configs gcc-O2-g zig-O2-g
// @full gcc-O0-g gcc-Os-be-g zig-O3-be-g
// @status 139
// @stderr dev.nestedvm.NullPointerFault: null pointer (address 0x8)
// @stderr .inlined(
// @stderr null_read.c:16)
// @stderr .outer(
// @stderr null_read.c:20)
// @stderr .main(
// @stderr null_read.c:25)
int *volatile nowhere;
volatile int sink;

static inline __attribute__((always_inline)) int inlined(void) {
    return nowhere[2]; // line 16
}

__attribute__((noinline)) void outer(void) {
    sink = inlined(); // line 20
    sink = 1;
}

int main(void) {
    outer(); // line 25
    return sink;
}
