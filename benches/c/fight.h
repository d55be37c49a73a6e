/* A fight: characters with all four parts. The tree decides when to strike, the ability plays the
 * blow and waits for its cue, and the binder of whoever is hit reels. */
#ifndef FIGHT_H
#define FIGHT_H

#include "bench.h"

typedef struct {
    kkr_animset animset;
    kkr_tree_asset tree;
} FightAssets;

typedef struct Fighter {
    kkr_binder binder;
    kkr_tree tree;
    kkr_caster caster;
    kkr_puppet puppet;
    struct Fighter *foe;
} Fighter;

typedef struct {
    kkr_world world;
    kkr_binder original;
    FightAssets assets;
    Fighter *fighters;
    size_t count;
    uint64_t hits;
} Fight;

FightAssets fight_load(void);
void fight_release(FightAssets assets);

/* The caller keeps the assets until the fight is destroyed. */
Fight *fight_create(FightAssets assets, size_t count);
void fight_run(Fight *fight, int frames);
/* Destroys a fighter, and creates another in its place. */
void fight_respawn(Fight *fight, size_t index);
void fight_destroy(Fight *fight);

#endif
