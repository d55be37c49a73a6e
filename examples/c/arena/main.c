/* Plays the arena to its end, with an autopilot for the player. With --slow it plays at a quarter
 * of real time, which leaves you time to edit the files in examples/arena and see them reload. */
#define _POSIX_C_SOURCE 199309L

#include "watch.h"

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
static void wait_a_slow_frame(void) { Sleep(67); }
#else
#include <time.h>
static void wait_a_slow_frame(void) { nanosleep(&(struct timespec){0, 67000000}, NULL); }
#endif

enum { LONGEST_FIGHT = 60 * 60, FRAMES_BETWEEN_LOOKS = 15 };

int main(int argc, char **argv) {
    static Arena arena;
    bool is_slow = argc > 1 && strcmp(argv[1], "--slow") == 0;
    Watch watch = {"examples/arena", 0};
    arena_open(&arena, true);
    puts("frame");
    while (arena_attribute(&arena, 1, "health") > 0 && arena_guards_left(&arena) > 0 &&
           arena.state.frame < LONGEST_FIGHT) {
        if (arena.state.frame % FRAMES_BETWEEN_LOOKS == 0) {
            arena_watch(&arena, &watch);
        }
        arena_step(&arena, arena_autopilot(&arena));
        if (is_slow) {
            fflush(stdout);
            wait_a_slow_frame();
        }
    }
    /* Long enough for the last to fall. */
    for (int frame = 0; frame < 60; frame++) {
        arena_step(&arena, (ArenaInput){0, 0, 0, 0, 0});
    }
    printf("The player has %g health and %g mana, and %d guards are left.\n",
           arena_attribute(&arena, 1, "health"), arena_attribute(&arena, 1, "mana"),
           arena_guards_left(&arena));
    arena_close(&arena);
    return 0;
}
