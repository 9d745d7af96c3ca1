// execve and posix_spawn. qemu-user cannot execute MIPS files, so a native build is the oracle.
// @timeout 30
// @oracle native
#include "check.h"

#include <pthread.h>
#include <spawn.h>

static char self[1000];
static char *environment[] = {"ROLE=child", NULL};

static void ignore(int signal) {}

static void *idle(void *unused) {
    pause();
    return unused;
}

static int child(int count, char **arguments) {
    sigset_t mask;
    for (int i = 1; i < count; i++) {
        printf("[%s]", arguments[i]);
    }
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf(" open %d %d, handled %d, ignored %d, blocked %d\n", fcntl(20, F_GETFD), fcntl(21, F_GETFD),
           signal(SIGUSR1, SIG_DFL) != SIG_DFL, signal(SIGUSR2, SIG_DFL) == SIG_IGN,
           sigismember(&mask, SIGHUP));
    return count;
}

static void run(const char *path, int threaded) {
    fflush(stdout);
    if (fork() == 0) {
        pthread_t thread;
        if (threaded) {
            pthread_create(&thread, NULL, idle, NULL);
        }
        execve(path, (char *[]){"name", "one", "", "two words", NULL}, environment);
        printf("%s: %d %d %d\n", path, errno == ENOENT, errno == EACCES, errno == ENOEXEC);
        exit(100);
    }
    show_status(-1, 0);
}

static void copy_self(const char *path) {
    static char buffer[65536];
    int from = open("/proc/self/exe", O_RDONLY), to = open(path, O_WRONLY | O_CREAT, 0755);
    for (int count; (count = read(from, buffer, sizeof buffer)) > 0 && write(to, buffer, count) > 0;) {
    }
    close(from);
    close(to);
}

static void spawning(void) {
    pid_t spawned;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "output", O_WRONLY | O_CREAT, 0600);
    SHOW(posix_spawn(&spawned, self, &actions, NULL, (char *[]){"name", "spawned", NULL}, environment));
    show_status(spawned, 0);
    show_file("output");
    SHOW(posix_spawn(&spawned, "missing", NULL, NULL, (char *[]){"name", NULL}, environment) == ENOENT);

    static volatile int written_by_child;
    if (vfork() == 0) {
        written_by_child = 1;
        execve(self, (char *[]){"name", NULL}, environment);
        _exit(100);
    }
    show_status(-1, 0);
#ifdef __GLIBC__
    // On MIPS, musl's vfork is fork.
    if (!written_by_child) {
        puts("the child had its own memory");
    }
#endif
}

int main(int count, char **arguments) {
    if (getenv("ROLE")) {
        return child(count, arguments);
    }
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGHUP);
    sigprocmask(SIG_BLOCK, &mask, NULL);
    signal(SIGUSR1, ignore);
    signal(SIGUSR2, SIG_IGN);
    dup2(0, 20);
    dup3(0, 21, O_CLOEXEC);
    SHOW(readlink("/proc/self/exe", self, sizeof self) > 0);
    run("/proc/self/exe", 0);
    run(self, 1);

    copy_self("copy");
    run("./copy", 0);
    put_file("script", "#! ./copy  -a -b \nignored\n");
    run("./script", 0);
    chmod("script", 0755);
    run("./script", 0);
    put_file("nested", "#!script\n");
    put_file("text", "neither a script nor a program\n");
    chmod("nested", 0755);
    chmod("text", 0755);
    run("nested", 0);
    run("text", 0);
    run("missing", 0);
    run(".", 0);
    spawning();
}
