// Needs base, and comes before it in the order of look-up.
#include <setjmp.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int answer(void);

__attribute__((constructor)) static void start(void) { puts("middle starts"); }
__attribute__((destructor)) static void stop(void) { puts("middle stops"); }

const char *by_middle(void) { return "middle"; }
__attribute__((weak)) const char *weak_first(void) { return "weak in middle"; }

int default_answer(void) { return answer(); }

void jump_back(jmp_buf target) { longjmp(target, 5); }

int status_of_child(int (*work)(void)) {
    int status;
    fflush(stdout);
    if (fork() == 0) {
        _exit(work());
    }
    wait(&status);
    return WEXITSTATUS(status);
}
