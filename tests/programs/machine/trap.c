// @configs zig-O2
// @status 133
// @stderr dev.nestedvm.TrapFault
int main(void) { __builtin_trap(); }
