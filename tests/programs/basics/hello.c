// Arguments, environment, standard streams and exit status all reach the program.
// @args one two
// @arg three and four
// @env GREETING=hello
// @stdin a line of input
// @stderr to standard error
// @status 3
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    char line[80];
    for (int i = 1; i < argc; i++) printf("argument %d: %s\n", i, argv[i]);
    printf("%s, %s", getenv("GREETING"), fgets(line, sizeof line, stdin));
    fputs("to standard error\n", stderr);
    return 3;
}
