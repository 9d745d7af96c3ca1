// Prints the words that start-up has relocated, as offsets from the start of the file's image.
#include <link.h>
#include <stdio.h>

extern const char __ehdr_start[];
extern const Elf32_Dyn _DYNAMIC[];

static int variable;
const void *volatile pointers[] = {&variable, "text", (const void *)printf, __ehdr_start + 1};

static void print(const volatile void *words, unsigned count) {
    unsigned base = (unsigned)__ehdr_start;
    for (const volatile unsigned *word = words; count > 0; word++, count--)
        printf("%x %x\n", (unsigned)word - base, *word - base);
}

int main(void) {
    unsigned got = 0, slots = 0;
    for (const Elf32_Dyn *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_PLTGOT) got = entry->d_un.d_val;
        if (entry->d_tag == DT_MIPS_LOCAL_GOTNO) slots = entry->d_un.d_val;
    }
    print(pointers, sizeof pointers / sizeof *pointers);
    print(__ehdr_start + got, slots);
    return 0;
}
