// POSIX threads: exclusion, waiting, thread-local storage and signals.
// @timeout 30
// @cflags -pthread
#include "check.h"

#include <pthread.h>
#include <semaphore.h>

enum { WORKERS = 4, ITEMS = 2000, SLOTS = 3 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t not_full = PTHREAD_COND_INITIALIZER, not_empty = PTHREAD_COND_INITIALIZER;
static int queue[SLOTS], queued;
static __thread long consumed = 5;
static volatile int turn, counter;
static sem_t semaphore;
static pthread_t signalled;

static pthread_t start(void *(*function)(void *), long argument) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_create(&thread, &attributes, function, (void *)argument);
    return thread;
}

static long join(pthread_t thread) {
    void *result;
    pthread_join(thread, &result);
    return (long)result;
}

static void *produce(void *unused) {
    for (int item = 1; item <= ITEMS; item++) {
        pthread_mutex_lock(&mutex);
        while (queued == SLOTS) {
            pthread_cond_wait(&not_full, &mutex);
        }
        queue[queued++] = item;
        pthread_cond_signal(&not_empty);
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

static void *consume(void *unused) {
    for (int i = 0; i < ITEMS; i++) {
        pthread_mutex_lock(&mutex);
        while (queued == 0) {
            pthread_cond_wait(&not_empty, &mutex);
        }
        consumed += queue[--queued];
        pthread_cond_broadcast(&not_full);
        pthread_mutex_unlock(&mutex);
        // Growing memory under the other threads.
        free(malloc(i % 500 ? 100 : i * 10000));
    }
    return (void *)consumed;
}

static void producers_and_consumers(void) {
    pthread_t threads[2 * WORKERS];
    long total = 0;
    for (int i = 0; i < 2 * WORKERS; i++) {
        threads[i] = start(i % 2 ? consume : produce, 0);
    }
    for (int i = 0; i < 2 * WORKERS; i++) {
        total += join(threads[i]);
    }
    SHOW(total);
    SHOW(consumed);
}

// No system calls: only preemption lets the other side move.
static void *spin(void *side) {
    for (int round = 0; round < 5; round++) {
        while (turn != (long)side) {
        }
        turn = !turn;
    }
    for (int i = 0; i < 200000; i++) {
        __sync_fetch_and_add(&counter, 1);
    }
    return side;
}

static void *block(void *unused) {
    while (sem_wait(&semaphore) < 0) {
    }
    return unused;
}

static void note_thread(int signal) {
    signalled = pthread_self();
    sem_post(&semaphore);
}

static void *outlive_main(void *main_thread) {
    join((pthread_t)main_thread);
    puts("the last thread ends the process");
    return NULL;
}

int main(void) {
    producers_and_consumers();

    pthread_t other = start(spin, 1);
    spin(0);
    SHOW(join(other));
    SHOW(counter);

    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_nsec += (1000000000 - soon.tv_nsec) / 100;
    pthread_mutex_lock(&mutex);
    SHOW(pthread_cond_timedwait(&not_full, &mutex, &soon) == ETIMEDOUT);

    sem_init(&semaphore, 0, 0);
    signal(SIGUSR1, note_thread);
    other = start(block, 0);
    pthread_kill(other, SIGUSR1);
    join(other);
    SHOW(pthread_equal(signalled, other) != 0);

    if (fork() == 0) {
        start(spin, 2);
        exit(3);
    }
    show_status(-1, 0);
    start(outlive_main, (long)pthread_self());
    pthread_exit(NULL);
}
