// What qemu-user lacks or gets wrong, so that a native build is the oracle.
// @timeout 30
// @oracle native
// @cflags -pthread
#include "check.h"

#include <pthread.h>
#include <sys/mman.h>

static void mappings(void) {
    int fd = open("sparse", O_RDWR | O_CREAT, 0600);
    SHOW(pwrite(fd, "far", 3, 5LL << 30));
    char *mapped = mmap(NULL, 3, PROT_READ, MAP_PRIVATE, fd, 5LL << 30);
    puts(mapped);
    munmap(mapped, 3);
    SHOW(mprotect(mapped, 3, PROT_READ) < 0 && errno == ENOMEM);
    unlink("sparse");
}

static void timer(void) {
    timer_t timer;
    siginfo_t info;
    sigset_t set;
    struct itimerspec setting;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value = {7}};
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer));
    SHOW(timer_settime(timer, 0, &(struct itimerspec){{50, 0}, {0, 1000000}}, NULL));
    SHOW(sigwaitinfo(&set, &info) == SIGUSR1 && info.si_code == SI_TIMER);
    SHOW(info.si_value.sival_int);
    timer_gettime(timer, &setting);
    SHOW(setting.it_interval.tv_sec + (setting.it_value.tv_sec > 40));
    SHOW(timer_delete(timer));
}

static void *die_holding(void *mutex) { return (void *)(long)pthread_mutex_lock(mutex); }

static void robust_mutex(void) {
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    SHOW(pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST));
    pthread_mutex_init(&mutex, &attributes);
    pthread_create(&thread, NULL, die_holding, &mutex);
    pthread_join(thread, NULL);
    SHOW(pthread_mutex_lock(&mutex) == EOWNERDEAD);
    pthread_mutex_consistent(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void main_stack(void) {
    void *stack;
    size_t size;
    pthread_attr_t attributes;
    SHOW(pthread_getattr_np(pthread_self(), &attributes));
    pthread_attr_getstack(&attributes, &stack, &size);
    SHOW((char *)stack < (char *)&size && (char *)&size < (char *)stack + size);
}

int main(void) {
    mappings();
    timer();
    robust_mutex();
    main_stack();
}
