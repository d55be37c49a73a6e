/* Plays the arena to its end, with an autopilot for the player. */
#include "arena.h"

#include <stdio.h>

enum { LONGEST_FIGHT = 60 * 60 };

int main(void) {
    static Arena arena;
    const Fighter *player = &arena.state.fighters[0];
    arena_open(&arena, true);
    puts("frame");
    while (player->health > 0 && arena_guards_left(&arena) > 0 &&
           arena.state.frame < LONGEST_FIGHT) {
        arena_step(&arena, arena_autopilot(&arena));
    }
    /* Long enough for the last to fall. */
    for (int frame = 0; frame < 60; frame++) {
        arena_step(&arena, (ArenaInput){0, 0, 0, 0, 0});
    }
    printf("The player has %d health and %d mana, and %d guards are left.\n", player->health,
           player->mana, arena_guards_left(&arena));
    arena_close(&arena);
    return 0;
}
