/* Structs and unions of every layout, by pointer and by value. */
#include "types.h"
#include <stdlib.h>

struct everything {
    bool flag;
    char letter;
    unsigned short word;
    int64_t big;
    float single;
    double precise;
    size_t size;
    const char *label;
    char name[6];
    point corner;
    point path[2];
    struct everything *next;
    void *anything;
    union {
        uint32_t whole;
        uint8_t parts[4];
    };
    struct {
        int depth;
    } inner;
    int pointer, class, hashCode;
};

void fill_everything(struct everything *all) {
    *all = (struct everything){
        true, -3,   65000, -(1ll << 40), 1.5f, 2.25, 4000000000u, "label", "name", {1, 2}, {{3, 4}, {5, 6}},
        all,  NULL, {0},   {9},          10,   11,   12};
    all->parts[0] = 1;
}
const char *show_everything(const struct everything *all) {
    return show("%d %d %d %lld %g %g %zu %s %s %d %d %d %d %x %d", all->flag, all->letter, all->word,
                (long long)all->big, all->single, all->precise, all->size, all->label, all->name,
                all->corner.y, all->path[1].x, all->next == all, all->anything == all, all->whole,
                all->inner.depth);
}
size_t size_of_everything(void) { return sizeof(struct everything); }
uint32_t first_byte_set(void) { return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 1 << 24 : 1; }

enum level { LOW, MIDDLE, HIGH };
struct __attribute__((packed)) bits {
    int small : 3;
    unsigned medium : 11;
    bool flag : 1;
    enum level level : 2;
    int : 2;
    long long large : 40;
    unsigned full : 32;
    int unaligned;
};
struct plain_bits {
    unsigned char low : 4, high : 4;
    int sign : 9;
};
void fill_bits(struct bits *packed, struct plain_bits *plain) {
    *packed = (struct bits){-2, 1234, true, HIGH, -(1ll << 35), 0xfedcba98, 77};
    *plain = (struct plain_bits){3, 12, -200};
}
const char *show_bits(const struct bits *packed, const struct plain_bits *plain) {
    return show("%d %d %d %d %lld %x %d %d %d %d", packed->small, packed->medium, packed->flag, packed->level,
                (long long)packed->large, packed->full, packed->unaligned, plain->low, plain->high,
                plain->sign);
}

typedef struct {
    char a, b, c;
} tiny;
typedef struct {
    double weight;
    int values[5];
} bulky;
typedef union {
    float real;
    int32_t bits;
} number;
struct __attribute__((packed)) squeezed {
    char tag;
    long long value;
};

point add_points(point a, point b) { return (point){a.x + b.x, a.y + b.y}; }
tiny rotate(tiny t) { return (tiny){t.b, t.c, t.a}; }
bulky scale(int by, bulky b, double extra) {
    b.weight = b.weight * by + extra;
    for (int i = 0; i < 5; i++) b.values[i] *= by;
    return b;
}
number to_number(float real) { return (number){.real = real}; }
float from_number(number n, float add) { return n.real + add; }
long long unsqueeze(int add, struct squeezed s) { return s.value + s.tag + add; }
void move_right(point *point) { point->x++; }
int sum_points(const point *points, int count) {
    return count ? points->x + points->y + sum_points(points + 1, count - 1) : 0;
}

struct counter {
    int count;
    int history[];
};
int open_counter(struct counter **out) { return !(*out = calloc(1, sizeof **out + 10 * sizeof(int))); }
int count_up(struct counter *counter) {
    counter->history[counter->count] = 100 + counter->count;
    return ++counter->count;
}
struct never_defined *same_handle(struct never_defined *handle) { return handle; }

struct aligned {
    _Alignas(64) int value;
};
struct String {
    int length;
};
struct string {
    int size;
};
int is_aligned(struct aligned *a) { return (uintptr_t)a % 64 == 0; }
int add_lengths(struct String *a, struct string *b) { return a->length + b->size; }
