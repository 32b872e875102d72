/* Uses many kinds of instruction on data of every storage, and prints what a probe would spoil if it changed a
 * register, a flag or the red zone. */
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { N = 4096, SIDE = 96, ROUNDS = 12 };

typedef struct {
    long words[40];
} Bulk;

static float table[4 * N], picked[N], kept[N];
static int subscripts[N];
static short narrow[N];
static _Alignas(64) double wide[N]; /* an access that brings in two lines is one miss */
static long double extended[64];
static Bulk bulks[64];
static _Thread_local _Alignas(64) int own[N];
static atomic_long counter;
static volatile sig_atomic_t ticks;

static void tick(int number)
{
    ticks = ticks + number;
}

__attribute__((noinline)) static void gather(void)
{
    for (int i = 0; i < N; i++)
        picked[i] += table[subscripts[i]];
}

__attribute__((noinline)) static void mask(void)
{
    for (int i = 0; i < N; i++)
        if (subscripts[i] & 64)
            kept[i] = picked[i];
}

__attribute__((noinline)) static void widen(void)
{
    for (int i = 0; i < N; i++)
        wide[i] += narrow[i] * (double)kept[i];
}

/* A carry runs between loads, and the array is in the red zone. */
__attribute__((noinline)) static unsigned long carry(const unsigned long *words, int count)
{
    volatile unsigned long below[8] = {0};
    __extension__ unsigned __int128 sum = 0;
    for (int i = 0; i < count; i++) {
        const unsigned long term = words[i] * 0x9E3779B97F4A7C15UL;
        sum += term;
        below[i % 8] = below[(i + 1) % 8] + (words[i] > below[i % 8] ? words[i / 2] : 3);
    }
    return (unsigned long)(sum >> 64) ^ (unsigned long)sum ^ below[3];
}

__attribute__((noinline)) static double columns(double (*rows)[SIDE], int side)
{
    double sum = 0;
    for (int j = 0; j < side; j++)
        for (int i = 0; i < side; i++)
            sum += rows[i][j];
    return sum;
}

__attribute__((noinline)) static double on_the_stack(int side)
{
    double fixed[SIDE][SIDE];
    double varying[side][SIDE];
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
            fixed[i][j] = varying[i][j] = i ^ j;
    return columns(fixed, side) + columns(varying, side);
}

static _Noreturn void leap(jmp_buf back)
{
    longjmp(back, 1);
}

static double one_round(int round, int side, unsigned long *words, unsigned long *copy)
{
    gather();
    mask();
    widen();
    for (int i = 0; i < N; i++) {
        own[i] += subscripts[i] / (round + 1);
        words[i] += (unsigned long)own[i / 2];
    }
    for (int i = 0; i < 63; i++) {
        bulks[i + 1] = bulks[(i * round) % (i + 1)];
        bulks[i].words[round] += atomic_fetch_add(&counter, i);
        extended[i] = extended[i + 1] * 0.5L + i;
    }
    memcpy(copy, words, (size_t)side * 16 * sizeof *words);
    return on_the_stack(side) + (double)(carry(words, N) % 1000 + copy[round]);
}

int main(int argc, char **argv)
{
    signal(SIGALRM, tick);
    if (argc > 1 && argv[1][0] == 't')
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    unsigned long *words = calloc(N, sizeof *words), *copy = malloc(N * sizeof *copy);
    for (int i = 0; i < N; i++) {
        subscripts[i] = i * 1237 % (4 * N);
        table[subscripts[i]] = (float)(i % 13);
        narrow[i] = (short)(i % 7);
    }
    static double sum;
    for (int round = 0; round < ROUNDS; round++)
        sum += one_round(round, SIDE - (argc > 9), words, copy);
    jmp_buf back;
    if (!setjmp(back))
        leap(back);
    printf("%.1f %.1f %ld %.3Lf\n", sum, wide[N - 1], bulks[40].words[3], extended[0]);
    return 0;
}
