/* The arena: a player against guards, on a flat floor. It uses all four parts.
 *
 *   binder   whether a fighter is alive, and what happens when that changes
 *   tree     what a guard does, and the bodies of the fireball, the sprint and a guard's strike
 *   caster   health, mana, effects and abilities, all from the files in examples/arena
 *   puppet   the clips, whose cues say when a blow lands */
#ifndef ARENA_H
#define ARENA_H

#include "karakuri.h"

#ifndef ARENA_FIGHTERS
#define ARENA_FIGHTERS 4
#endif

/* The first fighter is the player. A fighter's object id is its place plus 1. */
typedef struct {
    double x, y;
} Fighter;

/* All that changes outside the library. It has no pointer and no padding: to roll back, copy it
 * beside a snapshot of the world; to compare, hash its bytes. */
typedef struct {
    int64_t frame;
    Fighter fighters[ARENA_FIGHTERS];
} ArenaState;

/* Each button counts in the frame in which it is pressed, but the sprint lasts while it is down. */
enum {
    ARENA_SWING = 1,
    ARENA_FIREBALL = 2,
    ARENA_CONFIRM = 4,
    ARENA_CANCEL = 8,
    ARENA_DASH = 16,
    ARENA_FROST = 32,
    ARENA_BASH = 64,
    ARENA_SPRINT = 128
};

/* What the player does in one frame. */
typedef struct {
    /* The cursor, in metres. */
    int8_t aim_x, aim_y;
    /* Each from -1 to 1. */
    int8_t move_x, move_y;
    uint32_t buttons;
} ArenaInput;

typedef struct {
    kkr_binder life;
    kkr_puppet puppet;
    kkr_caster caster;
    /* Null for the player. */
    kkr_tree brain;
} Character;

/* It must not move while it is open: callbacks point to it. */
typedef struct {
    ArenaState state;

    kkr_world world;
    Character characters[ARENA_FIGHTERS];
    kkr_schema guard_schema;
    kkr_tree_asset guard_tree;
    kkr_ability_set player_set, guard_set;
    kkr_animset knight, wolf;
    /* Prints what happens. */
    bool is_narrated;
} Arena;

/* Loads the files in examples/arena, and sets up the fight. */
void arena_open(Arena *arena, bool is_narrated);
/* One frame, at 60 a second. The same inputs always give the same fight. */
void arena_step(Arena *arena, ArenaInput input);
void arena_close(Arena *arena);

/* What a fair player would do now. It reads the arena, and changes nothing. */
ArenaInput arena_autopilot(const Arena *arena);
/* An attribute of the fighter with this object id, such as "health". */
double arena_attribute(const Arena *arena, uint64_t object, const char *name);
int arena_guards_left(const Arena *arena);
const char *arena_name_of(uint64_t object);

#endif
