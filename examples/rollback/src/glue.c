/* Saves the Rust side from knowing the layout of an Arena. */
#include "arena.h"

Arena *the_arena(void) {
    static Arena arena;
    return &arena;
}

ArenaState *arena_state(Arena *arena) { return &arena->state; }

size_t arena_state_size(void) { return sizeof(ArenaState); }

kkr_world arena_world(const Arena *arena) { return arena->world; }

bool arena_is_decided(const Arena *arena) {
    return arena_attribute(arena, 1, "health") == 0 || arena_guards_left(arena) == 0;
}

/* A bug, planted on purpose: something that happens in a replay, and did not the first time. */
void arena_disturb(Arena *arena) { kkr_puppet_set_speed(arena->characters[2].puppet, 1.5); }
