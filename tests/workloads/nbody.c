/* Double-precision kernels: an n-body simulation, an FFT and a matrix product.
 * Only + - * / and sqrt are used, so every target must agree to the last bit. */
#include "harness.h"
#include <math.h>

enum { BODIES = 128, STEPS = 2000, POINTS = 4096, TRANSFORMS = 1000, ORDER = 160, PRODUCTS = 40 };

typedef struct {
    double x, y, z, vx, vy, vz, mass;
} Body;
typedef struct {
    double re, im;
} Complex;

static Body start[BODIES], bodies[BODIES];
static Complex samples[POINTS], wave[POINTS], roots[POINTS / 2];
static double left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];

static double uniform(void) { return rnd(2000001) / 1e6 - 1; }

static Complex times(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void setup(void) {
    for (Body *b = start; b < start + BODIES; b++) {
        b->x = uniform(), b->y = uniform(), b->z = uniform();
        b->vx = -b->y / 2, b->vy = b->x / 2, b->mass = (2 + uniform()) / (2 * BODIES);
    }
    for (int i = 0; i < POINTS; i++) samples[i].re = uniform();
    Complex root = {0, -1}; /* Halve the angle until it is one POINTS-th of a turn. */
    for (int n = 4; n < POINTS; n *= 2) {
        root.re = sqrt((1 + root.re) / 2);
        root.im /= 2 * root.re;
    }
    roots[0] = (Complex){1, 0};
    for (int i = 1; i < POINTS / 2; i++) roots[i] = times(roots[i - 1], root);
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++) left[i][j] = uniform(), right[i][j] = uniform() / 7;
}

__attribute__((noinline)) static void advance(double dt) {
    for (Body *a = bodies; a < bodies + BODIES; a++) {
        for (Body *b = a + 1; b < bodies + BODIES; b++) {
            double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
            double square = dx * dx + dy * dy + dz * dz + 1e-3, pull = dt / (square * sqrt(square));
            double on_a = b->mass * pull, on_b = a->mass * pull;
            a->vx -= dx * on_a, a->vy -= dy * on_a, a->vz -= dz * on_a;
            b->vx += dx * on_b, b->vy += dy * on_b, b->vz += dz * on_b;
        }
    }
    for (Body *b = bodies; b < bodies + BODIES; b++)
        b->x += dt * b->vx, b->y += dt * b->vy, b->z += dt * b->vz;
}

/* In place, radix 2, scaled by 1 / sqrt(POINTS) so that repeating it stays bounded. */
__attribute__((noinline)) static void fft(void) {
    for (int i = 1, j = 0; i < POINTS; i++) {
        int bit = POINTS / 2;
        for (; j & bit; bit /= 2) j ^= bit;
        j |= bit;
        if (i < j) {
            Complex swap = wave[i];
            wave[i] = wave[j], wave[j] = swap;
        }
    }
    for (int half = 1, stride = POINTS / 2; half < POINTS; half *= 2, stride /= 2) {
        for (Complex *block = wave; block < wave + POINTS; block += 2 * half) {
            for (int k = 0; k < half; k++) {
                Complex a = block[k], b = times(block[k + half], roots[k * stride]);
                block[k] = (Complex){a.re + b.re, a.im + b.im};
                block[k + half] = (Complex){a.re - b.re, a.im - b.im};
            }
        }
    }
    for (int i = 0; i < POINTS; i++) wave[i].re /= sqrt(POINTS), wave[i].im /= sqrt(POINTS);
}

/* product = product * right */
__attribute__((noinline)) static void multiply(void) {
    for (int i = 0; i < ORDER; i++) {
        double row[ORDER] = {0};
        for (int k = 0; k < ORDER; k++)
            for (int j = 0; j < ORDER; j++) row[j] += product[i][k] * right[k][j];
        memcpy(product[i], row, sizeof row);
    }
}

/* The same in either byte order. */
static uint32_t mix_doubles(uint32_t hash, const void *data, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(double)) {
        uint64_t bits;
        memcpy(&bits, (const char *)data + at, sizeof bits);
        hash = mix(mix(hash, (uint32_t)bits), (uint32_t)(bits >> 32));
    }
    return hash;
}

static uint32_t run_round(void) {
    memcpy(bodies, start, sizeof bodies);
    memcpy(wave, samples, sizeof wave);
    memcpy(product, left, sizeof product);
    for (int i = 0; i < STEPS; i++) advance(0.002);
    for (int i = 0; i < TRANSFORMS; i++) fft();
    for (int i = 0; i < PRODUCTS; i++) multiply();
    uint32_t hash = mix_doubles(0, bodies, sizeof bodies);
    hash = mix_doubles(hash, wave, sizeof wave);
    return mix_doubles(hash, product, sizeof product);
}
