/* Runs the benchmarks: `bench [NAME]`. */
#define _POSIX_C_SOURCE 200809L
#include "bench.h"

#include "../../tests/c/allocations.h"

#include <malloc.h>
#include <string.h>
#include <time.h>

enum { PASSES = 9, MOST_SIDES = 12 };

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

static double time_frames(const Side *side, void *self, int frames) {
    double start = now();
    for (int frame = 0; frame < frames; frame++) {
        side->frame(self);
    }
    return now() - start;
}

void compare(const Workload *workload, const Side *const *sides, size_t count, Figures *figures) {
    void *selves[MOST_SIDES];
    size_t allocated[MOST_SIDES];
    double agents = (double)workload->agents;
    for (size_t at = 0; at < count; at++) {
        size_t before = heap_bytes();
        selves[at] = sides[at]->create(workload->agents, workload->settings);
        time_frames(sides[at], selves[at], workload->warm_up_frames);
        figures[at].bytes = (double)(heap_bytes() - before) / agents - (double)workload->game_bytes;
    }
    /* Taking turns spreads the machine's noise over all sides alike. */
    for (int pass = 0; pass < PASSES; pass++) {
        for (size_t at = 0; at < count; at++) {
            size_t before = allocations();
            double time = time_frames(sides[at], selves[at], workload->frames_per_pass);
            time /= agents * workload->frames_per_pass;
            figures[at].nanoseconds =
                pass == 0 || time < figures[at].nanoseconds ? time : figures[at].nanoseconds;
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

void target(const char *what, double value, double limit) {
    *(value <= limit ? &held : &missed) += 1;
    printf("  %-6s %s: %.2f (at most %.2f)\n", value <= limit ? "holds" : "MISSED", what, value,
           limit);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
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
