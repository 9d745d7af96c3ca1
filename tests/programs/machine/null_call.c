// @configs zig-O2
// @status 139
// @stderr dev.nestedvm.NullPointerFault
// @stderr .main(
int (*volatile nowhere)(void);

int main(void) { return nowhere() + 1; }
