/* The soldier: a character of realistic size. `soldier.tree.toml` says what it does, and every side
 * makes the same decisions in the same frames. */
#ifndef SOLDIER_H
#define SOLDIER_H

#include "bench.h"

enum { NO_EVENT, NOISE, HURT };

/* The game's own data. `benches/peers` has the same struct. */
typedef struct {
    /* The distance to the nearest foe. */
    double foe;
    double health;
    /* Any other decision changes how far the soldier has walked, so this is the checksum. */
    double walked;
    /* The event of this frame, for the sides that have no queue. */
    uint32_t event;
} Soldier;

/* Every side's state begins with this. */
typedef struct {
    Soldier *soldiers;
    size_t count;
    size_t surprises;
} Army;

Army army_create(size_t count);
uint64_t army_checksum(void *army);

/* In each frame, one soldier in 300 sees a foe come or go, hears a noise, or is hurt. `tell` gets
 * the index of each soldier who has an event, and the event. */
void army_surprise(Army *army, void (*tell)(Army *army, size_t index, uint32_t event));
/* A `tell` that stores the event in the soldier. */
void army_store_event(Army *army, size_t index, uint32_t event);

/* The state of the side `soldiers_by_trees`. */
typedef struct {
    Army army;
    kkr_world world;
    kkr_tree *trees;
    kkr_puppet *puppets;
} SoldierTrees;

extern const Side soldiers_by_hand, soldiers_by_bonsai, soldiers_by_trees;

#endif
