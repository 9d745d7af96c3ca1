// Linux sends SIGFPE for a trap or break with code 7; qemu-user 7.2 misses the code.
// @oracle stated
// @configs gcc-O2 gcc-O2-mips1
// @full gcc-O0 gcc-Os-be zig-O3-be
// @status 136
// @stderr dev.nestedvm.DivisionByZeroFault
// @stderr .main(
volatile int zero;

int main(void) { return 100 / zero; }
