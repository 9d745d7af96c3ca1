// siglongjmp leaves a signal handler, and restores the signal mask if it was saved.
// zig links musl's sigsetjmp in a way that crashes on any MIPS unless the caller is PIC.
// @configs gcc-O2 zig-O2-pic
// @full gcc-O0 gcc-O2-be-stripped zig-O2-pic-be-stripped gcc-O2-dynamic
#include "../test.h"
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf target;

static void handler(int number) { siglongjmp(target, 1); }

NOINLINE static int blocked_after_jump(int save_mask) {
    if (sigsetjmp(target, save_mask) == 0) {
        raise(SIGUSR1);
        puts("the handler returned");
    }
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, SIGUSR1);
}

int main(void) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    for (int turn = HIDE(3); turn >= 0; turn--) printf("%d %d\n", turn, blocked_after_jump(turn));
}
