// @configs zig-O2
// @full gcc-O0 gcc-Os-be zig-O3-be
// @status 139
// @stderr dev.nestedvm.StackOverflowFault
// @stderr .descend(
volatile int forever = 1;

__attribute__((noinline)) int descend(volatile char *above) {
    volatile char frame[200];
    frame[0] = *above;
    return forever ? descend(frame) + frame[0] : 0;
}

int main(void) { return descend(""); }
