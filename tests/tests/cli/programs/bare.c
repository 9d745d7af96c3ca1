// Needs no C library, so it links for any variant of MIPS.
volatile double value;

void __start(void) {
    for (;;) value += 1;
}
