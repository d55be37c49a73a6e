/* The worst frame, when much happens at once. In each side, every agent acts once a second. */
#include "fight.h"

#include <string.h>

enum { PERIOD = 60 };

typedef struct {
    kkr_world world;
    size_t count, frame;
    uint64_t acts;
    kkr_tree *trees;
    Fight *fight;
} Spike;

static Spike *create(size_t count) {
    Spike *self = calloc(1, sizeof *self);
    self->count = count;
    check(kkr_world_create(NULL, &self->world));
    return self;
}

static void update(void *self) { check(kkr_world_update(((Spike *)self)->world, DT)); }

static uint64_t acts(void *self) { return ((Spike *)self)->acts; }

static void destroy(void *side) {
    Spike *self = side;
    check(kkr_world_destroy(self->world));
    free(self->trees);
    free(self);
}

static void set_timer(void *user, kkr_binder binder, int32_t state) {
    ((Spike *)user)->acts++;
    kkr_binder_request_after(binder, 1 - state, PERIOD * DT);
}

static void *timers_create(size_t count, const void *settings) {
    (void)settings;
    Spike *self = create(count);
    kkr_binder original, clone;
    check(kkr_binder_create(self->world, 2, self, &original));
    check(kkr_binder_bind_enter(original, 0, set_timer));
    check(kkr_binder_bind_enter(original, 1, set_timer));
    for (size_t at = 1; at < count; at++) {
        check(kkr_binder_clone(original, self, &clone));
    }
    return self;
}

static void *event_create(size_t count, const void *settings) {
    static const char TREE[] = "[[state]]\n"
                               "path = 'Day'\n"
                               "transitions = [{ on = 'event', event = 'bell', to = 'Night' }]\n"
                               "[[state]]\n"
                               "path = 'Night'\n"
                               "transitions = [{ on = 'event', event = 'bell', to = 'Day' }]\n";
    (void)settings;
    Spike *self = create(count);
    self->trees = malloc(count * sizeof *self->trees);
    kkr_tree_asset asset;
    check(kkr_tree_asset_load(TREE, strlen(TREE), NULL, &asset));
    check(kkr_tree_create_many(self->world, asset, NULL, count, NULL, self->trees));
    check(kkr_tree_asset_release(asset));
    for (size_t at = 0; at < count; at++) {
        check(kkr_tree_start(self->trees[at], 0));
    }
    return self;
}

static void event_frame(void *side) {
    Spike *self = side;
    if (self->frame++ % PERIOD == 0) {
        check(kkr_tree_send_many(self->world, self->trees, self->count, "bell", NULL));
    }
    update(self);
    size_t moves;
    check(kkr_world_tree_changes(self->world, NULL, 0, 0, &moves));
    self->acts += moves;
}

static void *churn_create(size_t count, const void *settings) {
    (void)settings;
    Spike *self = calloc(1, sizeof *self);
    self->fight = fight_create(fight_load(), count);
    return self;
}

static void churn_frame(void *side) {
    Spike *self = side;
    for (size_t at = self->frame++ % PERIOD; at < self->fight->count; at += PERIOD) {
        fight_respawn(self->fight, at);
        self->acts++;
    }
    fight_run(self->fight, 1);
}

static void churn_destroy(void *side) {
    Spike *self = side;
    fight_release(self->fight->assets);
    fight_destroy(self->fight);
    free(self);
}

const Side timers_due = {"binders' timers fall due together", timers_create, update, acts, destroy};
const Side event_to_all = {"an event moves every tree", event_create, event_frame, acts, destroy};
const Side churn = {"fighters spawn and die each second", churn_create, churn_frame, acts,
                    churn_destroy};

static void find_spike(const Side *side, size_t agents) {
    Figures few = find_worst_frame(&(Workload){"", agents / 10, NULL, 5 * PERIOD, PERIOD, 0}, side);
    Figures all = find_worst_frame(&(Workload){"", agents, NULL, 5 * PERIOD, PERIOD, 0}, side);
    target("worst frame for ten times the work", all.nanoseconds / few.nanoseconds, 15);
    target("bytes that the heap grows by", all.bytes, 0);
}

BENCHMARK(spikes) {
    printf("\nWorst frames\n  %-40s %9s %9s %9s %7s %9s\n", "", "agents", "mean us", "worst us",
           "growth", "allocated");
    find_spike(&timers_due, 100000);
    find_spike(&event_to_all, 100000);
    find_spike(&churn, 10000);
}
