// Cancelling threads that are blocked, with their clean-up handlers.
// @timeout 30
// @cflags -pthread
#include "check.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static int ends[2];

static void clean_up(void *way) { printf("cleaned up %ld\n", (long)way); }

static void *block(void *way) {
    char byte;
    pthread_cleanup_push(clean_up, way);
    if (way == (void *)0) {
        sleep(100);
    } else if (way == (void *)1) {
        SHOW(read(ends[0], &byte, 1));
    } else {
        pthread_mutex_lock(&mutex);
        pthread_cond_wait(&never, &mutex);
    }
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    SHOW(pipe(ends));
    for (long way = 0; way < 3; way++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, block, (void *)way);
        nap(50);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        SHOW(result == PTHREAD_CANCELED);
    }
}
