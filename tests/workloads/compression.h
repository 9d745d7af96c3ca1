/* What the drivers of compressors share: a text, and room for it packed and unpacked. */
#include "harness.h"

static unsigned char *text, *packed, *unpacked;

static inline void make_buffers(size_t size, size_t capacity) {
    text = make_text(size);
    packed = allocate(capacity);
    unpacked = allocate(size);
}
