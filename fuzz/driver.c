/* Joins a target to libFuzzer, caps its memory and time, and finds the library's leaks. */
#define _XOPEN_SOURCE 700

#include "driver.h"

#include <signal.h>
#include <sys/time.h>

enum { MAX_BYTES = 512 << 20, MAX_SECONDS = 2, INPUTS_PER_SHUTDOWN = 200 };

uint64_t drawn;

static const uint8_t *script, *script_end;

void draw_from(const uint8_t *bytes, size_t size) { script = bytes, script_end = bytes + size; }

bool has_bytes_to_draw(void) { return script != script_end; }

uint32_t draw(uint32_t bound) {
    return has_bytes_to_draw() ? *script++ % bound : random_below(&drawn, bound);
}

/* For the inputs since the last one. Replay them one by one to find the one that leaks. */
static void shut_down(void) {
    clean_up();
    CHECK_INT(bytes_held(), 0);
    if (has_failed()) {
        abort();
    }
}

/* By CPU time, because libFuzzer's own timeout also fires on a busy machine. */
static void give_up(int number) {
    (void)number;
    fputs("the input hangs\n", stderr);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static unsigned inputs;
    if (inputs == 0) {
        setvbuf(stdout, NULL, _IONBF, 0);
        begin_test("the input");
        meter_library(MAX_BYTES);
        signal(SIGVTALRM, give_up);
        atexit(shut_down);
    }
    if (inputs++ % INPUTS_PER_SHUTDOWN == 0) {
        shut_down();
        set_up();
    }
    drawn = size;
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MAX_SECONDS}, NULL);
    try_input(bytes, size);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0}, {0}}, NULL);
    clear_story();
    if (has_failed()) {
        abort();
    }
    return 0;
}
