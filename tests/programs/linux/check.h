// Prints what system calls return, for comparison with another Linux.
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline long long show(const char *what, long long result) {
    int error = errno;
    if (result == -1) {
        printf("%s: %s\n", what, strerror(error));
    } else {
        printf("%s = %lld\n", what, result);
    }
    fflush(stdout);
    return result;
}

#define SHOW(expression) show(#expression, (expression))

// For results that differ from run to run, such as descriptors and process ids.
#define TRY(expression) show(#expression, (expression) == -1 ? -1 : 0)

static inline void put_file(const char *path, const char *text) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (write(fd, text, strlen(text)) < 0 || close(fd) < 0) {
        show(path, -1);
    }
}

static inline void show_read(const char *what, int fd) {
    char text[200];
    int count = show(what, read(fd, text, sizeof text));
    for (int i = 0; i < count; i++) {
        putchar(text[i] ? text[i] : '@');
    }
    puts(count > 0 ? "|" : "");
    fflush(stdout);
}

static inline void show_file(const char *path) {
    int fd = open(path, O_RDONLY);
    if (fd < 0) {
        show(path, -1);
        return;
    }
    show_read(path, fd);
    close(fd);
}

static inline void show_status(pid_t child, int options) {
    int status = 0;
    while (waitpid(child, &status, options) < 0 && errno == EINTR) {
    }
    printf("status %#x\n", status & ~0x80);
    fflush(stdout);
}

static inline void nap(int milliseconds) {
    struct timespec time = {0, milliseconds * 1000000L};
    nanosleep(&time, NULL);
}
