// fork, vfork, waiting, stopping and process groups.
// @timeout 30
#include "check.h"

#include <setjmp.h>
#include <sys/socket.h>

static int global = 1;
static volatile sig_atomic_t child_code;

static void on_child(int signal, siginfo_t *info, void *context) {
    child_code = info->si_code * 100 + info->si_status;
}

// The child returns through every frame that was live at the fork.
static __attribute__((noinline)) double descend(int depth, double factor, pid_t *child) {
    if (depth == 0) {
        *child = fork();
        return factor;
    }
    long long kept = depth * 0x100000001LL + global;
    return descend(depth - 1, factor * 1.5, child) * factor + (kept >> 32) + (int)kept;
}

static void copies(void) {
    static jmp_buf back;
    pid_t child, parent = getpid();
    char *heap = strdup("heap");
    if (setjmp(back)) {
        exit(9);
    }
    double result = descend(8, 1.25, &child);
    if (child == 0) {
        global = heap[0] = 'H';
        printf("child %f %s %d\n", result, heap, getppid() == parent);
        longjmp(back, 1);
    }
    show_status(child, 0);
    printf("parent %f %s %d\n", result, heap, global);
    SHOW(wait(NULL));
    if ((child = vfork()) == 0) {
        _exit(4);
    }
    show_status(child, 0);
}

static pid_t start_spinner(void) {
    pid_t child = fork();
    while (child == 0) {
        __asm__ volatile("");
    }
    return child;
}

static void stopping(void) {
    siginfo_t info;
    pid_t child = start_spinner();
    SHOW(waitpid(child, NULL, WNOHANG));
    kill(child, SIGSTOP);
    show_status(child, WUNTRACED);
    kill(child, SIGCONT);
    show_status(child, WCONTINUED);
    kill(child, SIGKILL);
    SHOW(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
    SHOW(info.si_pid == child && info.si_code == CLD_KILLED);
    SHOW(kill(child, 0));
    show_status(child, 0);
    SHOW(kill(child, 0));
}

static void groups(void) {
    pid_t leader = start_spinner(), member = start_spinner();
    SHOW(getpgid(leader) == getpgrp());
    SHOW(setpgid(leader, 0));
    SHOW(setpgid(member, leader));
    SHOW(kill(-leader, SIGTERM));
    show_status(-leader, 0);
    show_status(-leader, 0);
    if (fork() == 0) {
        SHOW(setsid() == getpid());
        SHOW(getsid(0) == getpid());
        SHOW(setsid());
        exit(0);
    }
    show_status(-1, 0);
}

static void notices(void) {
    sigset_t all, none;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &none);
    sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = on_child, .sa_flags = SA_SIGINFO}, NULL);
    if (fork() == 0) {
        _exit(42);
    }
    sigsuspend(&none);
    SHOW(child_code);
    show_status(-1, 0);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0) {
        _exit(0);
    }
    SHOW(wait(NULL));
    signal(SIGCHLD, SIG_DFL);
}

static void crashes(void) {
    if (fork() == 0) {
        abort();
    }
    show_status(-1, 0);
    if (fork() == 0) {
        int *volatile null = NULL;
        _exit(*null);
    }
    show_status(-1, 0);
}

static void kill_once_blocked(pid_t child) {
    usleep(100000);
    kill(child, SIGKILL);
    show_status(child, 0);
}

// What a killed process was waiting on is closed by the time that its parent hears of it.
static void kills(void) {
    int ends[2];
    char byte;
    signal(SIGPIPE, SIG_IGN);
    for (int is_socket = 0; is_socket < 2; is_socket++) {
        SHOW(is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends));
        pid_t child = fork();
        if (child == 0) {
            _exit(is_socket ? recv(ends[0], &byte, 1, 0) : read(ends[0], &byte, 1));
        }
        close(ends[0]);
        kill_once_blocked(child);
        SHOW(write(ends[1], "x", 1));
        close(ends[1]);
    }
}

int main(void) {
    copies();
    stopping();
    groups();
    notices();
    crashes();
    kills();
}
