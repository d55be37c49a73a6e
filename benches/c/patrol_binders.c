/* Patrol with binders, in the three ways that a game can run them. */
#include "patrol.h"

typedef struct {
    Crowd crowd;
    kkr_world world;
    kkr_binder *binders; /* kept only for a call per binder */
    void **members;      /* only for the lists */
} Binders;

static void idle_enter(void *user, kkr_binder binder, int32_t state) {
    (void)state;
    kkr_binder_request_after(binder, WALK, ((Agent *)user)->idle_frames * DT);
}

static void walk_update(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)state;
    Agent *agent = user;
    agent_walk(agent, (float)dt);
    if (++agent->frames == WALK_FRAMES) {
        agent->frames = 0, kkr_binder_request(binder, TURN);
    }
}

static void turn_update(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)state, (void)dt;
    Agent *agent = user;
    if (agent_turn(agent)) {
        agent->frames = 0, kkr_binder_request(binder, IDLE);
    }
}

static void walk_enter(void *user, kkr_binder binder, int32_t state) {
    (void)user, (void)state;
    kkr_binder_request_after(binder, TURN, WALK_FRAMES * DT);
}

static void turn_enter(void *user, kkr_binder binder, int32_t state) {
    (void)state;
    ((Agent *)user)->frames = 0;
    kkr_binder_request_after(binder, IDLE, TURN_FRAMES * DT);
}

static Binders *create(size_t count, const Patrol *patrol, bool has_updates) {
    Binders *self = calloc(1, sizeof *self);
    self->crowd = crowd_create(count, patrol);
    self->binders = malloc(count * sizeof *self->binders);
    kkr_binder original;
    check(kkr_world_create(NULL, &self->world));
    check(kkr_binder_create(self->world, STATE_COUNT, NULL, &original));
    kkr_binder_bind_enter(original, IDLE, idle_enter);
    kkr_binder_bind(original, WALK, has_updates ? NULL : walk_enter,
                    has_updates ? walk_update : NULL, NULL);
    kkr_binder_bind(original, TURN, has_updates ? NULL : turn_enter,
                    has_updates ? turn_update : NULL, NULL);
    for (size_t at = 0; at < count; at++) {
        check(kkr_binder_clone(original, &self->crowd.agents[at], &self->binders[at]));
    }
    check(kkr_binder_destroy(original));
    return self;
}

static Binders *without_handles(Binders *self) {
    free(self->binders);
    self->binders = NULL;
    return self;
}

static void destroy(void *side) {
    Binders *self = side;
    check(kkr_world_destroy(self->world));
    free(self->crowd.agents);
    free(self->binders);
    free(self->members);
    free(self);
}

static void *world_create(size_t count, const void *patrol) {
    return without_handles(create(count, patrol, true));
}

static void world_frame(void *self) { check(kkr_world_update(((Binders *)self)->world, DT)); }

const Side by_binders = {"binders: one world update", world_create, world_frame, crowd_checksum,
                         destroy};

static void *calls_create(size_t count, const void *patrol) { return create(count, patrol, true); }

static void calls_frame(void *side) {
    Binders *self = side;
    for (size_t at = 0; at < self->crowd.count; at++) {
        kkr_binder_update(self->binders[at], DT);
    }
}

const Side by_binder_calls = {"binders: a call per binder", calls_create, calls_frame,
                              crowd_checksum, destroy};

static void *members_create(size_t count, const void *patrol) {
    Binders *self = without_handles(create(count, patrol, false));
    self->members = malloc(count * sizeof *self->members);
    return self;
}

static size_t list_members(Binders *self, int32_t state) {
    size_t count;
    check(kkr_world_binders_in(self->world, 0, state, (kkr_member *)self->members,
                               sizeof *self->members, self->crowd.count, &count));
    return count;
}

static void members_frame(void *side) {
    Binders *self = side;
    world_frame(self);
    for (size_t at = 0, count = list_members(self, WALK); at < count; at++) {
        agent_walk(self->members[at], (float)DT);
    }
    for (size_t at = 0, count = list_members(self, TURN); at < count; at++) {
        agent_turn(self->members[at]);
    }
}

const Side by_binder_members = {"binders: timers and lists of members", members_create,
                                members_frame, crowd_checksum, destroy};
