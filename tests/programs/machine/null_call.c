// @configs zig-O2
// @full gcc-O0 gcc-Os-be zig-O3-be
// @status 139
// @stderr dev.nestedvm.NullPointerFault
// @stderr .main(
int (*volatile nowhere)(void);

int main(void) { return nowhere() + 1; }
