#include "growth.h"

#include <valgrind/callgrind.h>

/* Callgrind numbers its dumps from 1, and appends the number to the path of its output. */
static int dumps;
static double counted;

void start_counting(void) {
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
}

void stop_counting(void) {
    CALLGRIND_DUMP_STATS;
    CALLGRIND_STOP_INSTRUMENTATION;
    char line[4096];
    const char *output = getenv("CALLGRIND_OUTPUT");
    snprintf(line, sizeof line, "%s.%d", output ? output : "", ++dumps);
    FILE *dump = fopen(line, "r");
    if (CHECK(dump != NULL)) {
        while (fgets(line, sizeof line, dump) && sscanf(line, "totals: %lf", &counted) != 1) {
        }
        fclose(dump);
    }
}

const char *numbered(const char *prefix, int number) {
    static char texts[8][64];
    static unsigned next;
    char *text = texts[next++ % COUNT_OF(texts)];
    snprintf(text, sizeof texts[0], "%s%d", prefix, number);
    return text;
}

static double count_instructions(void (*workload)(int size), int size) {
    counted = 0;
    workload(size);
    clean_up();
    return counted;
}

void check_growth(void (*workload)(int size), int small_size, double max_ratio) {
    double small = count_instructions(workload, small_size);
    double large = count_instructions(workload, 10 * small_size);
    if (!CHECK(small > 0 && large <= max_ratio * small)) {
        printf("  size %d takes %.0f instructions, and size %d takes %.1f times that\n", small_size,
               small, 10 * small_size, large / small);
    }
}
