/* Patrol without karakuri: a hand-written `switch`, and the least that a library can do. */
#include "../bare/bare.h"
#include "patrol.h"

typedef struct {
    Crowd crowd;
    void *machines;
} Baseline;

static void *create(size_t count, const void *patrol) {
    Baseline *self = calloc(1, sizeof *self);
    self->crowd = crowd_create(count, patrol);
    return self;
}

static void destroy(void *self) {
    free(((Baseline *)self)->crowd.agents);
    free(((Baseline *)self)->machines);
    free(self);
}

static void switch_frame(void *self) {
    const Crowd *crowd = self;
    for (Agent *agent = crowd->agents, *end = agent + crowd->count; agent < end; agent++) {
        switch (agent->state) {
        case IDLE:
            if (++agent->frames == agent->idle_frames) {
                agent->state = WALK, agent->frames = 0;
            }
            break;
        case WALK:
            agent_walk(agent, (float)DT);
            if (++agent->frames == WALK_FRAMES) {
                agent->state = TURN, agent->frames = 0;
            }
            break;
        default:
            if (agent_turn(agent)) {
                agent->state = IDLE, agent->frames = 0;
            }
        }
    }
}

const Side by_switch = {"hand-written switch", create, switch_frame, crowd_checksum, destroy};

static void bare_idle(void *user, Bare *bare, double dt) {
    (void)dt;
    Agent *agent = user;
    if (++agent->frames == agent->idle_frames) {
        agent->frames = 0, bare_request(bare, WALK);
    }
}

static void bare_walk(void *user, Bare *bare, double dt) {
    Agent *agent = user;
    agent_walk(agent, (float)dt);
    if (++agent->frames == WALK_FRAMES) {
        agent->frames = 0, bare_request(bare, TURN);
    }
}

static void bare_turn(void *user, Bare *bare, double dt) {
    (void)dt;
    Agent *agent = user;
    if (agent_turn(agent)) {
        agent->frames = 0, bare_request(bare, IDLE);
    }
}

static void *bare_create(size_t count, const void *patrol) {
    static const BareUpdate updates[STATE_COUNT] = {bare_idle, bare_walk, bare_turn};
    Baseline *self = create(count, patrol);
    Bare *all = self->machines = malloc(count * sizeof(Bare));
    for (size_t at = 0; at < count; at++) {
        all[at] = (Bare){bare_idle, &self->crowd.agents[at], updates, IDLE, IDLE};
    }
    return self;
}

static void bare_loop_frame(void *side) {
    Baseline *self = side;
    bare_update_all(self->machines, self->crowd.count, DT);
}

static void bare_calls_frame(void *side) {
    Baseline *self = side;
    for (size_t at = 0; at < self->crowd.count; at++) {
        bare_update_one((Bare *)self->machines + at, DT);
    }
}

const Side by_bare_loop = {"bare loop", bare_create, bare_loop_frame, crowd_checksum, destroy};
const Side by_bare_calls = {"bare calls", bare_create, bare_calls_frame, crowd_checksum, destroy};
