/* Patrol: idle, walk for 120 frames, turn for 120 frames, and again. Every side runs this code. */
#ifndef PATROL_H
#define PATROL_H

#include "bench.h"

enum { IDLE, WALK, TURN, STATE_COUNT };
enum { WALK_FRAMES = 120, TURN_FRAMES = 120 };

typedef struct {
    uint32_t idle_frames;
    uint32_t shortest_first_idle;
    uint32_t first_idle_spread;
    bool is_sentry;
} Patrol;

extern const Patrol PATROL, SENTRY, GARRISON;

/* The game's own data. `benches/peers` has the same struct. */
typedef struct {
    float x, y;
    float ahead_x, ahead_y;
    float heading;
    uint32_t frames; /* in this state, for the sides that count them */
    uint32_t idle_frames;
    uint16_t turns;
    uint8_t state; /* for the `switch` alone */
    uint8_t looks; /* how often a sentry has tested its condition */
} Agent;

/* Every side's state begins with this. */
typedef struct {
    Agent *agents;
    size_t count;
} Crowd;

/* The Idle that follows a turn. */
extern uint32_t later_idle_frames;

Crowd crowd_create(size_t count, const Patrol *patrol);
uint64_t crowd_checksum(void *crowd);

static inline void agent_walk(Agent *agent, float dt) {
    agent->x += agent->ahead_x * 1.5f * dt;
    agent->y += agent->ahead_y * 1.5f * dt;
}

/* Returns whether the turn is over. */
static inline bool agent_turn(Agent *agent) {
    float t = (float)++agent->frames * (1.0f / TURN_FRAMES);
    agent->heading = ((float)agent->turns + t * t * (3 - 2 * t)) * 1.5707964f;
    if (agent->frames < TURN_FRAMES) {
        return false;
    }
    float was_x = agent->ahead_x;
    agent->ahead_x = -agent->ahead_y;
    agent->ahead_y = was_x;
    agent->turns++;
    agent->idle_frames = later_idle_frames;
    return true;
}

/* A sentry's condition. It never holds, which no compiler can know. */
static inline bool agent_sees_enemy(Agent *agent) {
    agent->looks++;
    return agent->heading < 0;
}

kkr_tree_asset load_patrol_tree(bool is_sentry);
void start_patrol_tree(kkr_world world, kkr_tree_asset asset, Agent *agent, kkr_tree *out);

extern const Side by_switch, by_statig, by_bonsai, by_bare_loop, by_bare_calls;
extern const Side by_binders, by_binder_calls, by_binder_members, by_trees;

#endif
