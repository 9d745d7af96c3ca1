/* The runtime interprets an ELF file that a translated program executes. */
#include <unistd.h>

int main(int argc, char **argv) { return argc > 1 ? execv(argv[1], argv + 1) : 2; }
