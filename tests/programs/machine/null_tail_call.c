// A jump to 0 must not be taken for a return.
// @configs gcc-O2
// @full gcc-O2-nopic
// @status 139
// @stderr dev.nestedvm.NullPointerFault
int (*volatile nowhere)(void);

__attribute__((noinline)) int pass_on(void) { return nowhere(); }

int main(void) { return pass_on() + 1; }
