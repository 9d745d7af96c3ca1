// Handlers, masks, alternate stacks, timers and interrupted calls.
// @timeout 30
#include "check.h"

#include <poll.h>
#include <setjmp.h>
#include <sys/signalfd.h>
#include <sys/time.h>

static volatile sig_atomic_t taken, last, value, on_alternate_stack, blocked_inside;
static char alternate[65536];
static jmp_buf escape;
static int ends[2];

static void note(int signal, siginfo_t *info, void *context) {
    char local;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    blocked_inside = sigismember(&mask, signal);
    on_alternate_stack = &local > alternate && &local < alternate + sizeof alternate;
    value = value * 10 + (info->si_code == SI_QUEUE ? info->si_value.sival_int : 0);
    last = signal;
    taken += context != NULL;
}

static void feed_pipe(int signal, siginfo_t *info, void *context) { taken += write(ends[1], "x", 1); }

static void leave(int signal, siginfo_t *info, void *context) { longjmp(escape, signal); }

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags) {
    sigaction(signal, &(struct sigaction){.sa_sigaction = handler, .sa_flags = flags | SA_SIGINFO}, NULL);
    taken = value = 0;
}

static sigset_t mask(int how, int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(how, &set, NULL);
    return set;
}

static void alarm_every(int microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void handlers(void) {
    sigset_t set;
    SHOW(sigaction(SIGKILL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL));
    handle(SIGUSR1, note, 0);
    SHOW(raise(SIGUSR1) + taken + blocked_inside);
    handle(SIGUSR1, note, SA_NODEFER | SA_RESETHAND);
    SHOW(kill(getpid(), SIGUSR1) + taken + blocked_inside);
    SHOW(signal(SIGUSR1, SIG_IGN) == SIG_DFL);

    handle(SIGUSR2, note, SA_ONSTACK);
    SHOW(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL));
    mask(SIG_BLOCK, SIGUSR2);
    raise(SIGUSR2);
    raise(SIGUSR2);
    sigpending(&set);
    SHOW(sigismember(&set, SIGUSR2) + taken);
    sigemptyset(&set);
    SHOW(sigsuspend(&set));
    SHOW(taken);
    SHOW(on_alternate_stack);
    raise(SIGUSR2);
    SHOW(taken);
    mask(SIG_UNBLOCK, SIGUSR2);
    SHOW(taken);

    handle(SIGRTMIN, note, 0);
    mask(SIG_BLOCK, SIGRTMIN);
    for (int i = 1; i <= 3; i++) {
        sigqueue(getpid(), SIGRTMIN, (union sigval){i});
    }
    mask(SIG_UNBLOCK, SIGRTMIN);
    SHOW(value);
}

static void waiting(void) {
    struct signalfd_siginfo record;
    sigset_t set = mask(SIG_BLOCK, SIGTERM);
    SHOW(sigtimedwait(&set, NULL, &(struct timespec){0, 1000000}));
    kill(getpid(), SIGTERM);
    SHOW(sigwaitinfo(&set, NULL));
    kill(getpid(), SIGTERM);
    SHOW(read(signalfd(-1, &set, 0), &record, sizeof record));
    SHOW(record.ssi_signo);
}

static void interruptions(void) {
    char byte;
    struct timespec left;
    SHOW(pipe(ends));
    handle(SIGALRM, note, 0);
    alarm_every(5000);
    int result = read(ends[0], &byte, 1);
    alarm_every(0);
    SHOW(result);

    handle(SIGALRM, feed_pipe, SA_RESTART);
    alarm_every(5000);
    SHOW(read(ends[0], &byte, 1));
    SHOW(nanosleep(&(struct timespec){100, 0}, &left));
    SHOW(left.tv_sec > 90);
    SHOW(poll(NULL, 0, -1));
    SHOW(pause());

    // The loop has no call in it, and its floating-point state must survive the handler.
    double sum = 0;
    int rounds = 0;
    for (taken = 0; taken < 3; rounds++) {
        sum += 0.5;
    }
    SHOW(sum == rounds * 0.5);

    handle(SIGALRM, leave, SA_NODEFER);
    if (setjmp(escape) == 0) {
        for (;;) {
        }
    }
    signal(SIGALRM, SIG_IGN);
    alarm(100);
    SHOW(alarm(0));
}

static void broken_pipe(void) {
    close(ends[0]);
    if (fork() == 0) {
        _exit(write(ends[1], "x", 1));
    }
    show_status(-1, 0);
    handle(SIGPIPE, note, 0);
    SHOW(write(ends[1], "x", 1));
    SHOW(last);
}

int main(void) {
    handlers();
    waiting();
    interruptions();
    broken_pipe();
}
