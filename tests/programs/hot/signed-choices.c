// Choices on a sign whose arms work on 64 bits, which are computed without a branch.
// @full gcc-Os-be-stripped
// @compiled
#include "hot.h"

KERNEL(magnitude, uint32_t scaled; if ((int)a < 0) scaled = -(uint32_t)((uint64_t)(hash - a) * b >> (b & 63));
       else scaled = (uint64_t)(hash + a) * b >> (b & 63); hash += scaled;)
KERNEL(either_way, if ((int)b >= 0) hash = ((int64_t)(int)a * (int)hash >> (a & 63)) + 1;
       else hash = ((uint64_t)hash << (a & 63) >> 32) ^ b;)

int main(void) { RUN(magnitude), RUN(either_way); }
