// Times system calls in the current folder. Prints a name, a tab and nanoseconds for each.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, MEGABYTES = 32 };

static char *buffer;
static int fd;

static void check(int succeeded) {
    if (!succeeded) {
        perror("system-calls");
        exit(1);
    }
}

static void rewind_at(int round, int period) {
    if (round % period == 0) check(lseek(fd, 0, SEEK_SET) == 0);
}

static void write_large(int round) {
    rewind_at(round, MEGABYTES);
    check(write(fd, buffer, MEGABYTE) == MEGABYTE);
}

static void read_large(int round) {
    rewind_at(round, MEGABYTES);
    check(read(fd, buffer, MEGABYTE) == MEGABYTE);
}

static void read_small(int round) {
    rewind_at(round, MEGABYTES * 256);
    check(read(fd, buffer, 4096) == 4096);
}

static void get_status(int round) {
    struct stat status;
    check(stat("folder/file", &status) == 0 && status.st_size == MEGABYTES * MEGABYTE);
}

static void open_and_close(int round) { check(close(open("folder/file", O_RDONLY)) == 0); }

static void run_child(int round) {
    int status;
    if (fork() == 0) _exit(execl("/proc/self/exe", "child", "child", NULL));
    check(wait(&status) > 0 && status == 0);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

// The best mean of the batches in about two seconds, by when the JVM has compiled the path.
static void measure(const char *name, void (*operation)(int), int batch) {
    double best = 1e18;
    for (double end = now() + 2e9, start; (start = now()) < end;) {
        for (int round = 0; round < batch; round++) operation(round);
        double mean = (now() - start) / batch;
        best = mean < best ? mean : best;
    }
    printf("%s\t%.0f\n", name, best);
    fflush(stdout);
}

int main(int count, char **arguments) {
    if (count > 1) return 0;
    check(mkdir("folder", 0700) == 0 && (buffer = calloc(1, MEGABYTE)));
    fd = open("folder/file", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < MEGABYTE; i++) buffer[i] = i;
    measure("write 1 MB", write_large, 4 * MEGABYTES);
    measure("read 1 MB", read_large, 4 * MEGABYTES);
    measure("read 4 kB", read_small, 4 * MEGABYTES * 256);
    measure("stat", get_status, 20000);
    measure("open and close", open_and_close, 20000);
    measure("fork, exec and wait", run_child, 50);
}
