/* What several files of the Types library share. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct point_s {
    int x, y;
} point;

/* Only structs.c knows the first, and no file knows the second. */
struct counter;
struct never_defined;

/* Shows Java what C received. */
const char *show(const char *format, ...);
