/* A ray tracer in ordinary C: mirror balls on a chessboard.
 * `raytrace FILE` saves the picture as a BMP and prints a preview. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 864, HEIGHT = 480, CELL_WIDTH = 12, CELL_HEIGHT = 24, BOUNCES = 5 };

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector centre, colour;
    double radius, shine;
} Ball;

static const Ball balls[] = {
    {{0, -1e4, 0}, {.9, .9, .9}, 1e4, .15}, /* The floor. */
    {{0, 1, 5}, {.9, .2, .15}, 1, .3},
    {{-2.1, .7, 4.4}, {.2, .5, .9}, .7, .4},
    {{1.9, .6, 3.9}, {.95, .8, .2}, .6, .5},
};
static const Ball *const floor_ball = balls, *const balls_end = balls + sizeof balls / sizeof *balls;

static Vector scale(Vector a, double k) { return (Vector){a.x * k, a.y * k, a.z * k}; }
static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector subtract(Vector a, Vector b) { return add(a, scale(b, -1)); }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector a) { return scale(a, 1 / sqrt(dot(a, a))); }

/* The nearest ball that the ray meets, if any, and where. */
static const Ball *hit(Vector from, Vector ray, Vector *point) {
    const Ball *nearest = NULL;
    double least = 40;
    for (const Ball *ball = balls; ball < balls_end; ball++) {
        Vector offset = subtract(ball->centre, from);
        double along = dot(offset, ray);
        double square = ball->radius * ball->radius - dot(offset, offset) + along * along;
        if (square < 0) continue;
        double distance = along - sqrt(square);
        if (distance > 1e-6 && distance < least) least = distance, nearest = ball;
    }
    *point = add(from, scale(ray, least));
    return nearest;
}

static Vector trace(Vector from, Vector ray, int bounces) {
    Vector point, blocker, sun = unit((Vector){-2, 3, -3});
    const Ball *ball = hit(from, ray, &point);
    if (!ball) return (Vector){.02, .03, .08 + .2 * fabs(ray.y)};

    Vector normal = unit(subtract(point, ball->centre));
    double light = .1 + (hit(point, sun, &blocker) ? 0 : .9 * fmax(0, dot(normal, sun)));
    if (ball == floor_ball && (long)(floor(point.x) + floor(point.z)) % 2) light *= .2;
    Vector colour = scale(ball->colour, light * (1 - ball->shine));
    if (bounces == 0) return colour;
    Vector mirrored = subtract(ray, scale(normal, 2 * dot(ray, normal)));
    return add(colour, scale(trace(point, mirrored, bounces - 1), ball->shine));
}

static Vector pixel(int x, int y) {
    Vector ray = {(x - WIDTH / 2.0) / HEIGHT, (HEIGHT * .42 - y) / HEIGHT, 1.2};
    return trace((Vector){0, 1.4, 0}, unit(ray), BOUNCES);
}

static void write_bmp(FILE *file) {
    const uint32_t header[] = {
        54 + 3 * WIDTH * HEIGHT, 0, 54, 40, WIDTH, HEIGHT, 24 << 16 | 1, 0, 0, 0, 0, 0, 0};
    fputs("BM", file);
    for (size_t i = 0; i < sizeof header; i++) putc(header[i / 4] >> i % 4 * 8, file);
    for (int y = HEIGHT - 1; y >= 0; y--) {
        for (int x = 0; x < WIDTH; x++) {
            Vector colour = pixel(x, y);
            const double channels[] = {colour.z, colour.y, colour.x};
            for (int i = 0; i < 3; i++) putc((int)(255 * sqrt(fmin(channels[i], 1))), file);
        }
    }
}

static void print_preview(void) {
    static const char shades[] = " .:-=+*#%@";
    for (int y = CELL_HEIGHT / 2; y < HEIGHT; y += CELL_HEIGHT) {
        for (int x = CELL_WIDTH / 2; x < WIDTH; x += CELL_WIDTH) {
            double brightness = dot(pixel(x, y), (Vector){.5, .4, .1});
            putchar(shades[(int)fmin(brightness * 15, 9)]);
        }
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: raytrace FILE\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "wb");
    if (file) write_bmp(file);
    if (!file || fclose(file) != 0) {
        perror(argv[1]);
        return 1;
    }
    print_preview();
    printf("wrote %s (%d x %d)\n", argv[1], WIDTH, HEIGHT);
    return 0;
}
