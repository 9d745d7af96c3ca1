// Named pipes: who waits for whom, and what each end sees when the other goes.
#include "check.h"

#include <poll.h>

static int events(int fd) {
    struct pollfd entry = {fd, POLLIN};
    poll(&entry, 1, 0);
    return entry.revents;
}

static void nothing(int signal) {}

int main(void) {
    struct stat status;
    char target[10];
    umask(022);
    SHOW(mkfifo("fifo", 0666));
    SHOW(mkfifo("fifo", 0666));
    lstat("fifo", &status);
    printf("%o\n", (int)status.st_mode);
    SHOW(chmod("fifo", 0660) + lstat("fifo", &status));
    printf("%o %d\n", (int)status.st_mode, (int)status.st_size);
    SHOW(access("fifo", R_OK | W_OK));
    SHOW(readlink("fifo", target, sizeof target));
    SHOW(open("fifo/inner", O_RDONLY));

    SHOW(open("fifo", O_WRONLY | O_NONBLOCK));
    int in = open("fifo", O_RDONLY | O_NONBLOCK);
    show_read("no writer yet", in);
    SHOW(events(in));
    int first = open("fifo", O_WRONLY | O_NONBLOCK), second = open("fifo", O_WRONLY | O_TRUNC);
    show_read("no data yet", in);
    SHOW(write(first, "one", 3) + close(first));
    SHOW(events(in));
    SHOW(write(second, "two", 3) + close(second));
    SHOW(events(in));
    show_read("both", in);
    show_read("the end", in);
    SHOW(lseek(in, 0, SEEK_SET));
    close(in);

    int both = open("fifo", O_RDWR);
    SHOW(write(both, "dropped", 7) + close(both));
    SHOW(rename("fifo", "moved"));
    if (fork() == 0) {
        put_file("moved", "from the child");
        _exit(0);
    }
    show_file("moved");
    show_status(-1, 0);

    // A reader that has given up is no longer there for a writer.
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = nothing}, NULL);
    ualarm(20000, 20000);
    SHOW(open("moved", O_RDONLY));
    ualarm(0, 0);
    SHOW(open("moved", O_WRONLY | O_NONBLOCK));

    both = open("moved", O_RDWR | O_NONBLOCK);
    SHOW(write(both, "old", 3));
    SHOW(unlink("moved") + mkfifo("moved", 0600));
    show_read("a new one of the same name", open("moved", O_RDWR | O_NONBLOCK));
    show_read("the old one", both);
    fstat(both, &status);
    SHOW(S_ISFIFO(status.st_mode));
}
