/* A library that misbehaves on request. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int count;
int increment(void) { return ++count; }

/* Loses updates unless calls take turns. */
void increment_slowly(void) {
    volatile int seen = count;
    for (volatile int i = 0; i < 200; i++) {
    }
    count = seen + 1;
}

void spin(void) {
    for (;;) __asm__ volatile("");
}
void sleep_long(void) { sleep(1000); }
void do_abort(void) { abort(); }
void do_exit(int status) { exit(status); }
int dereference(const int *pointer) { return *pointer; }

int recurse(int depth) {
    volatile int frame = 1;
    return depth ? recurse(depth - 1) + frame : 0;
}

void *volatile leaked;
int leak(size_t size) {
    if ((leaked = malloc(size))) memset(leaked, 1, size);
    return leaked != NULL;
}
int first_byte(const unsigned char *data) { return *data; }

void greet(const char *name) { printf("hello, %s", name); }
const char *variable(const char *name) { return getenv(name); }
int first_byte_of_file(const char *path) {
    FILE *file = fopen(path, "r");
    int byte = file ? getc(file) : -1;
    if (file) fclose(file);
    return byte;
}

typedef int (*task)(const char *);
static task kept;
int run(task function) { return function("direct"); }
void keep(task function) { kept = function; }
int run_kept(void) { return kept("kept"); }

static void *thread_main(void *function) { return (void *)((task)function)("threaded"); }
int run_on_thread(task function) {
    pthread_t thread;
    void *result;
    if (pthread_create(&thread, NULL, thread_main, (void *)function) || pthread_join(thread, &result))
        abort();
    return (int)result;
}
