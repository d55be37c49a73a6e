/* A small game for the tests of abilities: balls on a floor, with hooks that note what happens. */
#ifndef ABILITY_GAME_H
#define ABILITY_GAME_H

#include "puppets.h"

enum { HERO = 1, PLAYER = 77, MAX_BALLS = 700 };

typedef struct {
    bool exists;
    kkr_vec3 at;
    double radius;
    const char *class_name, *tags;
} Ball;

/* Y is up. The floor is at `floor`, and has a pit wherever x is below -5. */
typedef struct Game {
    kkr_world world;
    kkr_caster hero;
    /* An object's id is its place here. */
    Ball balls[MAX_BALLS];
    double floor;
    bool refuses_activation, refuses_commit, refuses_targets, refuses_confirm;
    /* What is noted besides tasks and ends. */
    bool notes_reticles, notes_steps, notes_notices;
    int commits;
    /* Runs at the end of every callback, with its name. */
    void (*meddle)(struct Game *game, const char *callback);
    /* What an ability does when it is activated, and after one of its tasks has reported. */
    void (*start)(struct Game *game, kkr_activation activation);
    void (*react)(struct Game *game, const kkr_task_event *event);
    void (*send)(struct Game *game, uint32_t to, const uint8_t *message, size_t size);
    /* What it adds to an object's id on the wire. */
    uint64_t wire_offset;
    /* Put before each note. */
    const char *side;
} Game;

/* A world with hooks, and the caster of the ball HERO at the origin. */
void open_game(Game *game, kkr_role role);
void open_game_in(Game *game, kkr_world world, kkr_role role);
kkr_vec3 vec(double x, double y, double z);
void add_ball(Game *game, uint64_t id, kkr_vec3 at, const char *class_name, const char *tags);

/* Notes such as "aim succeeded hit 2 at (4 0 0)", "aim ended" and "end spell cancelled". */
kkr_ability ability_of(Game *game, const char *name);
void grant(Game *game, const kkr_ability *ability);
/* Grants and activates an ability that commits with its first target, and cools down for 2 s. */
kkr_activation begin_spell(Game *game, const char *name);

kkr_targeter_settings settings_of(double range);
/* Its steps are noted as "create", "start" and so on. */
kkr_targeter_class class_of(Game *game, const char *name, kkr_shape shape);
void define_class(Game *game, const char *name, kkr_shape shape, kkr_targeter_settings settings);
/* Creates and activates a wait for a target. */
kkr_task aim_with(kkr_activation activation, const char *name, const char *class_name,
                  kkr_confirmation mode);

/* Such as "hit 2 at (4 0 0)", "location (1 0 0)" or "objects 2 3". Valid until the next call. */
const char *describe_targets(const kkr_target *targets, size_t count);
size_t count_targeters(kkr_caster caster);

#endif
