/* The benchmark harness: several sides do the same work, in turns, and are compared. */
#ifndef BENCH_H
#define BENCH_H

#include "karakuri.h"

#include <stdio.h>
#include <stdlib.h>

#define DT (1.0 / 60.0)
#define BEST_OF 9
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* One way to do a workload. */
typedef struct {
    const char *name;
    void *(*create)(size_t agents, const void *settings);
    void (*frame)(void *self);
    /* Equal for sides that have done the same work. */
    uint64_t (*checksum)(void *self);
    void (*destroy)(void *self);
} Side;

typedef struct {
    const char *title;
    size_t agents;
    const void *settings;
    int warm_up_frames;
    int frames_per_pass;
    /* The bytes per agent of the game's own data, which no side is charged for. */
    size_t game_bytes;
} Workload;

typedef struct {
    /* Per agent per frame, in the best pass. */
    double nanoseconds;
    double bytes;
} Figures;

/* Runs the sides, prints a table, and fills in `figures`. Exits if their checksums differ. */
void compare(const Workload *workload, const Side *const *sides, size_t count, Figures *figures);

/* Runs one side, whose work repeats every `frames_per_pass`, and prints its mean and its worst
 * frame. Returns the worst, in nanoseconds, and how far the heap grew after the warm-up, in bytes.
 */
Figures find_worst_frame(const Workload *workload, const Side *side);

/* For the guards: prints what one pass of a side costs, with no clock. */
void count_costs(const Workload *workload, const Side *side);
void count_all_costs(void);

/* Prints whether `value` is at most `limit`. */
void target(const char *what, double value, double limit);

/* Nanoseconds of this thread's time on a processor. */
double now(void);
/* The bytes that the process holds from its allocator. */
size_t heap_bytes(void);
/* Staggers agents, so that the branch predictor gets no help. */
uint32_t hash_of(size_t index);
void check(kkr_result result);
/* Exits unless a workload did what it should. */
void expect(bool holds, const char *what);
/* Keeps the lesser. 0 stands for no figure yet. */
void keep_best(double *best, double figure);

#define BENCHMARK(name)                                                                            \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_benchmark(#name, name);                                                           \
    }                                                                                              \
    static void name(void)

void register_benchmark(const char *name, void (*run)(void));

#endif
