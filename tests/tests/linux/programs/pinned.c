/* Keeps a hot loop on the stack while its memory is pinned, and then while the pin is lost in the way that
 * the argument names. */
#include "../../../programs/test.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORDS = 4096, PASSES = 6000, LARGE = 100 << 20 };
static uint32_t words[WORDS];
static unsigned char bytes[WORDS];

static void *grow(void *unused) {
    unsigned char *volatile large = malloc(LARGE);
    large[LARGE - 1] = 7;
    words[1] += large[LARGE - 1];
    return unused;
}

NOINLINE static void disturb(const char *how) {
    if (!strcmp(how, "grow")) grow(NULL);
    if (!strcmp(how, "thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, grow, NULL);
        pthread_join(thread, NULL);
    }
    if (!strcmp(how, "fork")) {
        if (fork() == 0) {
            memset(bytes, 1, sizeof bytes);
            for (int i = 0; i < WORDS; i++) words[i] = mix(words[i], bytes[i]);
            _exit(words[9] & 63);
        }
        int status;
        wait(&status);
        words[2] += WEXITSTATUS(status);
    }
}

int main(int argc, char **argv) {
    uint32_t hash = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < WORDS; i++)
            bytes[hash % WORDS] ^= words[i] += hash = mix(hash, words[i] + bytes[i]);
        if (pass == PASSES / 3) usleep(500000);
        if (pass == 2 * PASSES / 3) disturb(argc > 1 ? argv[1] : "");
        if (pass % 1000 == 999) printf("%08x\n", hash);
    }
}
