// A program that is also a library. Each ANSWER gives another ELF file.
#include <stdio.h>

__attribute__((used, retain)) int answer(void) { return ANSWER; }

__attribute__((used, retain)) int unwanted(void) { return -1; }

int main(void) { printf("answer %d\n", answer()); }
