// What a process can learn of itself and its relatives. qemu-user shows the host's view of /proc.
// @oracle native
// @cflags -pthread
#include "check.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

static void describe(pid_t pid) {
    char path[40], name[40], state;
    int id, parent;
    sprintf(path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "r");
    if (file && fscanf(file, "%d %39s %c %d", &id, name, &state, &parent) == 4) {
        printf("%d %s %c %d\n", id == pid, name, state, parent == getpid());
    } else {
        puts("no such process");
    }
    fflush(stdout);
}

static void *rest(void *unused) {
    pause();
    return unused;
}

// A stopped job whose parent ends is hung up on, rather than left for ever.
static void orphan_a_stopped_job(void) {
    int ends[2];
    if (pipe(ends) == 0 && fork() == 0) {
        setsid();
        pid_t job = fork();
        if (job == 0) {
            setpgid(0, 0);
            signal(SIGHUP, SIG_DFL);
            raise(SIGSTOP);
            pause();
        }
        _exit(waitpid(job, NULL, WUNTRACED) != job);
    }
    close(ends[1]);
    show_read("the job has gone", ends[0]);
    show_status(-1, 0);
}

int main(void) {
    prctl(PR_SET_NAME, "a-name-that-is-too-long");
    show_file("/proc/self/comm");
    describe(getpid());
    SHOW(kill(getppid(), 0));
    pid_t child = fork();
    if (child == 0) raise(SIGSTOP);
    waitpid(child, NULL, WUNTRACED);
    describe(child);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    describe(child);
    orphan_a_stopped_job();

    struct rlimit limit = {20, 30};
    SHOW(setrlimit(RLIMIT_NOFILE, &limit) + getrlimit(RLIMIT_NOFILE, &limit));
    SHOW(limit.rlim_max);
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 1 << 20;
    SHOW(setrlimit(RLIMIT_STACK, &limit) + getrlimit(RLIMIT_STACK, &limit));
    SHOW(limit.rlim_cur);

    pthread_t thread;
    char name[16] = "";
    pthread_create(&thread, NULL, rest, NULL);
    SHOW(pthread_setname_np(thread, "worker"));
    SHOW(pthread_getname_np(thread, name, sizeof name));
    puts(name);
}
