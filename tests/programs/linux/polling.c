// Pipes, non-blocking I/O, poll, select, epoll and the descriptors that count events.
// @timeout 30
// @configs gcc-O2-be zig-O2
#include "check.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/timerfd.h>

static int events(int fd, int timeout) {
    struct pollfd entry = {fd, POLLIN | POLLOUT, 0};
    poll(&entry, 1, timeout);
    return entry.revents;
}

static void pipes(void) {
    static char buffer[100000];
    int ends[2], waiting;
    SHOW(pipe2(ends, O_NONBLOCK));
    SHOW(read(ends[0], buffer, 1));
    SHOW(events(ends[0], 10));
    SHOW(events(ends[1], 0));
    SHOW(write(ends[1], buffer, sizeof buffer));
    SHOW(write(ends[1], buffer, 1));
    SHOW(events(ends[1], 0));
    SHOW(ioctl(ends[0], FIONREAD, &waiting) + waiting);
    SHOW(lseek(ends[0], 0, SEEK_SET));
    close(ends[1]);
    SHOW(events(ends[0], 0));
    SHOW(read(ends[0], buffer, sizeof buffer));
    SHOW(events(ends[0], 0));
    SHOW(read(ends[0], buffer, 1));
    SHOW(events(ends[1], 0));

    SHOW(pipe(ends));
    if (fork() == 0) {
        for (int i = 0; i < 100000; i++) {
            buffer[i] = i % 251;
        }
        _exit(write(ends[1], buffer, sizeof buffer) != sizeof buffer);
    }
    close(ends[1]);
    int total = 0, wrong = 0;
    for (int count; (count = read(ends[0], buffer, 7777)) > 0; total += count) {
        wrong += buffer[count - 1] != (char)((total + count - 1) % 251);
    }
    SHOW(total);
    SHOW(wrong);
    show_status(-1, 0);
}

static void selecting(void) {
    int ends[2];
    fd_set reading, writing;
    struct timeval limit = {0, 10000};
    SHOW(pipe(ends));
    dup2(ends[0], 70);
    FD_ZERO(&reading);
    FD_ZERO(&writing);
    FD_SET(70, &reading);
    SHOW(select(71, &reading, NULL, NULL, &limit));
    SHOW(FD_ISSET(70, &reading));
    if (fork() == 0) {
        nap(20);
        _exit(write(ends[1], "x", 1));
    }
    FD_SET(70, &reading);
    SHOW(select(71, &reading, NULL, NULL, NULL));
    FD_SET(ends[1], &writing);
    SHOW(select(71, &reading, &writing, NULL, NULL));
    close(70);
    SHOW(select(71, &reading, NULL, NULL, NULL));
    show_status(-1, 0);
}

static int watch(int epoll, int operation, int fd, unsigned wanted) {
    return epoll_ctl(epoll, operation, fd, &(struct epoll_event){wanted, {.u64 = 0x100000002}});
}

static int reported(int epoll) {
    struct epoll_event event;
    return epoll_wait(epoll, &event, 1, 0) == 1 && event.data.u64 == 0x100000002 ? event.events : 0;
}

static void epolling(void) {
    int ends[2], epoll = epoll_create1(0);
    SHOW(pipe(ends));
    SHOW(watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN));
    SHOW(watch(epoll, EPOLL_CTL_ADD, ends[0], EPOLLIN));
    SHOW(watch(epoll, EPOLL_CTL_ADD, ends[0], EPOLLIN));
    SHOW(watch(epoll, EPOLL_CTL_ADD, open("file", O_RDWR | O_CREAT, 0600), EPOLLIN));
    SHOW(reported(epoll));
    unsigned modes[] = {0, EPOLLET, EPOLLONESHOT};
    for (int i = 0; i < 3; i++) {
        watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN | modes[i]);
        for (int j = 0; j < 2; j++) {
            SHOW(write(ends[1], "x", 1));
            SHOW(events(epoll, 0));
            SHOW(reported(epoll));
            SHOW(reported(epoll));
        }
    }
    watch(epoll, EPOLL_CTL_MOD, ends[0], EPOLLIN);
    close(ends[0]);
    SHOW(reported(epoll));
}

static void counters(void) {
    eventfd_t count;
    int fd = eventfd(2, EFD_NONBLOCK);
    SHOW(eventfd_write(fd, 5));
    SHOW(eventfd_read(fd, &count) + count);
    SHOW(eventfd_read(fd, &count));
    fd = timerfd_create(CLOCK_MONOTONIC, 0);
    SHOW(events(fd, 0));
    SHOW(timerfd_settime(fd, 0, &(struct itimerspec){{0, 0}, {0, 5000000}}, NULL));
    SHOW(events(fd, -1));
    SHOW(read(fd, &count, sizeof count));
    SHOW(count != 0);
}

int main(void) {
    pipes();
    selecting();
    epolling();
    counters();
}
