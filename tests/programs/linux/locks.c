// Record locks and flock, between a parent and its child.
// @timeout 30
#include "check.h"

#include <sys/file.h>

static int lock(int fd, int command, int type, off_t start, off_t length) {
    struct flock range = {.l_type = type, .l_start = start, .l_len = length};
    return fcntl(fd, command, &range);
}

static void probe(off_t start) {
    if (fork() == 0) {
        struct flock range = {.l_type = F_WRLCK, .l_start = start, .l_len = 1};
        fcntl(open("file", O_RDWR), F_GETLK, &range);
        printf("at %lld: type %d, %lld+%lld, parent's %d\n", (long long)start, range.l_type,
               (long long)range.l_start, (long long)range.l_len, range.l_pid == getppid());
        exit(0);
    }
    wait(NULL);
}

static void records(int fd) {
    SHOW(lock(fd, F_SETLK, F_RDLCK, 0, 10));
    SHOW(lock(fd, F_SETLK, F_RDLCK, 10, 10));
    probe(15);
    SHOW(lock(fd, F_SETLK, F_WRLCK, 5, 2));
    SHOW(lock(fd, F_SETLK, F_UNLCK, 12, 2));
    SHOW(lock(fd, F_SETLK, F_WRLCK, 5LL << 30, 0));
    off_t places[] = {0, 6, 8, 12, 19, 6LL << 30};
    for (int i = 0; i < 6; i++) {
        probe(places[i]);
    }
    if (fork() == 0) {
        SHOW(lock(fd, F_SETLK, F_RDLCK, 0, 5));
        SHOW(lock(fd, F_SETLK, F_RDLCK, 0, 6));
        SHOW(lock(open("file", O_RDONLY), F_SETLK, F_WRLCK, 100, 1));
        exit(0);
    }
    wait(NULL);
    puts("closing any descriptor releases them");
    fflush(stdout);
    close(open("file", O_RDONLY));
    probe(6);
}

// Each waits for the other. Whichever comes second is told, and lets go.
static void deadlock(int fd) {
    int ready[2], status;
    char byte;
    SHOW(pipe(ready));
    lock(fd, F_SETLK, F_WRLCK, 0, 1);
    if (fork() == 0) {
        lock(fd, F_SETLK, F_WRLCK, 1, 1);
        _exit(write(ready[1], "", 1) == 1 && lock(fd, F_SETLKW, F_WRLCK, 0, 1) < 0 && errno == EDEADLK);
    }
    int told = read(ready[0], &byte, 1) == 1 && lock(fd, F_SETLKW, F_WRLCK, 1, 1) < 0 && errno == EDEADLK;
    lock(fd, F_SETLK, F_UNLCK, 0, 0);
    wait(&status);
    SHOW(told + WEXITSTATUS(status));
}

static void of_descriptions(const char *path) {
    int one = open(path, O_RDONLY), two = open(path, O_RDONLY), copy = dup(one);
    SHOW(flock(one, LOCK_SH));
    SHOW(flock(two, LOCK_SH | LOCK_NB));
    SHOW(flock(two, LOCK_EX | LOCK_NB));
    SHOW(flock(one, LOCK_EX | LOCK_NB));
    close(one);
    SHOW(flock(two, LOCK_SH | LOCK_NB));
    close(copy);
    SHOW(flock(two, LOCK_EX));
    close(two);
}

int main(void) {
    int fd = open("file", O_RDWR | O_CREAT, 0600);
    records(fd);
    deadlock(fd);
    of_descriptions("file");
    of_descriptions(".");
}
