// Prints what ld.so decides. Its arguments are the paths of the provider, the plug-in and
// the library middle.so, and a count.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

extern char **environ;
extern int counter;
extern const char *const words[];
extern int (*const table[])(int);
extern __thread int general_tls, fixed_tls;
__attribute__((weak)) int nowhere(void);
const char *weak_first(void);
int first_answer(void), default_answer(void), increment(void), sum_of_tls(void);
int (*address_of_increment(void))(void);
int status_of_child(int (*work)(void));
void report_from_base(void), jump_back(jmp_buf target);
__asm__(".symver first_answer, answer@OLD");

__attribute__((constructor)) static void start(void) { puts("program starts"); }
__attribute__((destructor)) static void stop(void) { puts("program stops"); }

const char *by_program(void) { return "program"; }
const char *kept(void) { return "program"; }
int from_program(void) { return counter; }

static void *in_thread(void *unused) {
    printf("a new thread has %d\n", sum_of_tls());
    pthread_exit(unused);
}

static void *must(void *found) {
    if (!found) {
        printf("failed: %s\n", dlerror());
        exit(1);
    }
    return found;
}

static void use_plugin(const char *path, int mode, int rounds) {
    void *plugin = must(dlopen(path, mode));
    unsigned (*churn)(int) = must(dlsym(plugin, "churn"));
    const char *(*who)(void) = must(dlsym(plugin, "who"));
    unsigned result = churn(rounds);
    printf("%x from %d call, %s\n", result, *(int *)must(dlsym(plugin, "calls")), who());
    Dl_info info;
    printf("%s\n", dladdr(churn, &info) ? info.dli_sname : "no name");
    dlclose(plugin);
}

int main(int argc, char **argv) {
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "LD_", 3) == 0) {
            puts(*variable);
        }
    }
    printf("pages of %lu\n", getauxval(AT_PAGESZ));
    report_from_base();
    printf("%s, %d\n", weak_first(), nowhere ? nowhere() : -1);
    printf("versions %d and %d\n", first_answer(), default_answer());
    counter += 5;
    printf("%d, %s %s, %d\n", increment(), words[0], words[1], table[0](21));
    printf("one address: %d\n", address_of_increment() == increment);

    general_tls += 100;
    fixed_tls += 1000;
    printf("this thread has %d\n", sum_of_tls());
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);

    static jmp_buf target;
    int jumped = setjmp(target);
    if (!jumped) {
        jump_back(target);
    }
    printf("jumped with %d, child gave %d\n", jumped, status_of_child(increment));

    const char *(*next)(void) = must(dlsym(RTLD_NEXT, "by_program"));
    printf("next is in %s; missing: %d\n", next(), !dlopen("libmissing.so", RTLD_NOW));
    printf("loaded once: %d\n", must(dlopen(argv[3], RTLD_NOW)) == dlopen("middle.so", RTLD_NOW));
    printf("too early: %d\n", !dlopen(argv[2], RTLD_NOW));
    must(dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL));
    use_plugin(argv[2], RTLD_LAZY, atoi(argv[argc - 1]));
    use_plugin(argv[2], RTLD_NOW, 1);
#ifdef RTLD_DEEPBIND
    use_plugin(argv[2], RTLD_NOW | RTLD_DEEPBIND, 1);
#endif
    return 3;
}
