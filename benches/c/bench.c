/* Runs the benchmarks: `bench [NAME]`. `bench --costs` is for the guards. */
#define _POSIX_C_SOURCE 200809L
#include "bench.h"

#include "../../tests/c/allocations.h"

#include <malloc.h>
#include <string.h>
#include <time.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else /* The benchmarks run without valgrind. */
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_DUMP_STATS
#define CALLGRIND_STOP_INSTRUMENTATION
#endif

enum { MAX_SIDES = 12 };

static struct {
    const char *name;
    void (*run)(void);
} benchmarks[32];
static size_t benchmark_count;
static int held, missed;

void register_benchmark(const char *name, void (*run)(void)) {
    benchmarks[benchmark_count].name = name;
    benchmarks[benchmark_count++].run = run;
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

uint32_t hash_of(size_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15u;
    return (uint32_t)((bits ^ bits >> 32) * 0xd6e8feb86659fd93u >> 32);
}

void check(kkr_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", kkr_last_error());
        exit(EXIT_FAILURE);
    }
}

void expect(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "the benchmark expected that %s\n", what);
        exit(EXIT_FAILURE);
    }
}

void keep_best(double *best, double figure) {
    if (*best == 0 || figure < *best) {
        *best = figure;
    }
}

static double time_frames(const Side *side, void *self, int frames) {
    double start = now();
    for (int frame = 0; frame < frames; frame++) {
        side->frame(self);
    }
    return now() - start;
}

static double bytes_per_agent(const Workload *workload, size_t heap_before) {
    return (double)(heap_bytes() - heap_before) / (double)workload->agents -
           (double)workload->game_bytes;
}

/* Frees the library's tables, so that the next workload is charged for its own. */
static void begin_afresh(void) { check(kkr_shutdown()); }

void compare(const Workload *workload, const Side *const *sides, size_t count, Figures *figures) {
    void *selves[MAX_SIDES];
    size_t allocated[MAX_SIDES];
    double agents = (double)workload->agents;
    begin_afresh();
    for (size_t at = 0; at < count; at++) {
        size_t before = heap_bytes();
        selves[at] = sides[at]->create(workload->agents, workload->settings);
        time_frames(sides[at], selves[at], workload->warm_up_frames);
        figures[at] = (Figures){0, bytes_per_agent(workload, before)};
    }
    /* Taking turns spreads the machine's noise over all sides alike. */
    for (int pass = 0; pass < BEST_OF; pass++) {
        for (size_t at = 0; at < count; at++) {
            size_t before = allocations();
            double time = time_frames(sides[at], selves[at], workload->frames_per_pass);
            keep_best(&figures[at].nanoseconds, time / agents / workload->frames_per_pass);
            allocated[at] = allocations() - before;
        }
    }

    printf("\n%s, %zu agents\n", workload->title, workload->agents);
    printf("  %-40s %9s %9s %7s %7s %11s\n", "", "ns/agent", "us/frame", "ratio", "bytes",
           "allocations");
    uint64_t expected = sides[0]->checksum(selves[0]);
    for (size_t at = 0; at < count; at++) {
        double time = figures[at].nanoseconds;
        printf("  %-40s %9.3f %9.2f %7.2f %7.0f %11zu\n", sides[at]->name, time,
               time * agents / 1000, time / figures[0].nanoseconds, figures[at].bytes,
               allocated[at]);
        if (sides[at]->checksum(selves[at]) != expected) {
            fprintf(stderr, "\"%s\" did not do the same work as \"%s\"\n", sides[at]->name,
                    sides[0]->name);
            exit(EXIT_FAILURE);
        }
        sides[at]->destroy(selves[at]);
    }
}

Figures find_worst_frame(const Workload *workload, const Side *side) {
    int frames = workload->frames_per_pass;
    double *best = calloc((size_t)frames, sizeof *best), sum = 0, worst = 0;
    void *self = side->create(workload->agents, workload->settings);
    time_frames(side, self, workload->warm_up_frames);
    size_t heap = heap_bytes(), allocated = allocations();
    uint64_t work = side->checksum(self);
    /* Each frame's best pass: that leaves the spikes of the work, without those of the machine. */
    for (int frame = 0; frame < BEST_OF * frames; frame++) {
        keep_best(&best[frame % frames], time_frames(side, self, 1));
    }
    double growth = (double)heap_bytes() - (double)heap;
    allocated = allocations() - allocated;
    expect(side->checksum(self) - work == BEST_OF * workload->agents,
           "each agent acts once a pass");
    for (int frame = 0; frame < frames; frame++) {
        sum += best[frame];
        worst = best[frame] > worst ? best[frame] : worst;
    }
    printf("  %-40s %9zu %9.1f %9.1f %7.0f %9zu\n", side->name, workload->agents,
           sum / frames / 1000, worst / 1000, growth, allocated);
    side->destroy(self);
    free(best);
    return (Figures){worst, growth};
}

/* Under callgrind, dumps the instructions of these frames alone. */
static void counted_pass(const Side *side, void *self, int frames) {
    CALLGRIND_START_INSTRUMENTATION;
    while (frames-- > 0) {
        side->frame(self);
    }
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
}

void count_costs(const Workload *workload, const Side *side) {
    begin_afresh();
    size_t heap = heap_bytes();
    void *self = side->create(workload->agents, workload->settings);
    time_frames(side, self, workload->warm_up_frames);
    size_t allocated = allocations();
    counted_pass(side, self, workload->frames_per_pass);
    allocated = allocations() - allocated;
    printf("%s %zu %.1f %zu\n", workload->title,
           workload->agents * (size_t)workload->frames_per_pass, bytes_per_agent(workload, heap),
           allocated);
    side->destroy(self);
}

void target(const char *what, double value, double limit) {
    *(value <= limit ? &held : &missed) += 1;
    printf("  %-6s %s: %.2f (at most %.2f)\n", value <= limit ? "holds" : "MISSED", what, value,
           limit);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1 && strcmp(argv[1], "--costs") == 0) {
        count_all_costs();
        return EXIT_SUCCESS;
    }
    for (size_t at = 0; at < benchmark_count; at++) {
        if (strstr(benchmarks[at].name, argc > 1 ? argv[1] : "")) {
            benchmarks[at].run();
        }
    }
    if (held + missed == 0) {
        fprintf(stderr, "there is no such benchmark; these exist:\n");
        for (size_t at = 0; at < benchmark_count; at++) {
            fprintf(stderr, "  %s\n", benchmarks[at].name);
        }
        return EXIT_FAILURE;
    }
    printf("\n%d targets hold, %d missed\n", held, missed);
    return EXIT_SUCCESS;
}
