// Linux sends SIGFPE for a trap or break with code 7; qemu-user 7.2 misses the code.
// @oracle stated
// @configs gcc-O2 gcc-O2-mips1
// @status 136
// @stderr dev.nestedvm.DivisionByZeroFault
// @stderr .main(
volatile int zero;

int main(void) { return 100 / zero; }
