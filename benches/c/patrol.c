/* The workloads that are made of patrolling agents, and their targets. */
#include "patrol.h"

#include <string.h>

const Patrol PATROL = {60, 1, 300, false}, SENTRY = {60, 1, 300, true},
             GARRISON = {23760, 1, 24000, false};

uint32_t later_idle_frames;

Crowd crowd_create(size_t count, const Patrol *patrol) {
    Crowd crowd = {malloc(count * sizeof(Agent)), count};
    later_idle_frames = patrol->idle_frames;
    for (size_t at = 0; at < count; at++) {
        crowd.agents[at] = (Agent){.ahead_x = 1,
                                   .idle_frames = patrol->shortest_first_idle +
                                                  hash_of(at) % patrol->first_idle_spread};
    }
    return crowd;
}

uint64_t crowd_checksum(void *self) {
    const Crowd *crowd = self;
    uint64_t sum = 0;
    for (size_t at = 0; at < crowd->count; at++) {
        uint32_t bits[5];
        memcpy(bits, &crowd->agents[at], sizeof bits);
        for (size_t field = 0; field < COUNT_OF(bits); field++) {
            sum = sum * 1000003 + bits[field];
        }
        sum += crowd->agents[at].looks;
    }
    return sum;
}

static void expect_to_beat_bonsai(Figures trees, Figures bonsai) {
    target("trees / bonsai-bt", trees.nanoseconds / bonsai.nanoseconds, 1);
    target("bytes per tree / bonsai-bt's", trees.bytes / bonsai.bytes, 0.5);
}

BENCHMARK(patrol) {
    enum { SWITCH, STATIG, BONSAI, BARE_LOOP, BARE_CALLS, BINDERS, CALLS, MEMBERS, TREES, SIDES };
    const Side *sides[SIDES] = {&by_switch,       &by_statig,         &by_bonsai,
                                &by_bare_loop,    &by_bare_calls,     &by_binders,
                                &by_binder_calls, &by_binder_members, &by_trees};
    Figures small[SIDES], large[SIDES];
    compare(&(Workload){"Patrol", 10000, &PATROL, 600, 300, sizeof(Agent)}, sides, SIDES, small);
    target("one world update / the bare loop",
           small[BINDERS].nanoseconds / small[BARE_LOOP].nanoseconds, 1);
    target("bytes per binder", small[BINDERS].bytes, 128);
    target("a call per binder / the bare calls",
           small[CALLS].nanoseconds / small[BARE_CALLS].nanoseconds, 1.5);
    target("lists of members / the switch", small[MEMBERS].nanoseconds / small[SWITCH].nanoseconds,
           1);
    target("lists of members / statig", small[MEMBERS].nanoseconds / small[STATIG].nanoseconds, 1);
    expect_to_beat_bonsai(small[TREES], small[BONSAI]);

    compare(&(Workload){"Patrol", 100000, &PATROL, 300, 20, sizeof(Agent)}, sides, SIDES, large);
    target("binders' time for ten times the agents",
           10 * large[BINDERS].nanoseconds / small[BINDERS].nanoseconds, 15);
    target("trees' time for ten times the agents",
           10 * large[TREES].nanoseconds / small[TREES].nanoseconds, 15);
}

BENCHMARK(sentry) {
    const Side *sides[] = {&by_bonsai, &by_trees};
    Figures figures[COUNT_OF(sides)];
    compare(&(Workload){"Sentry", 10000, &SENTRY, 600, 100, sizeof(Agent)}, sides, COUNT_OF(sides),
            figures);
    expect_to_beat_bonsai(figures[1], figures[0]);
}

BENCHMARK(garrison) {
    const Side *sides[] = {&by_switch, &by_binders, &by_trees};
    Figures figures[COUNT_OF(sides)];
    compare(&(Workload){"Garrison", 1000000, &GARRISON, 300, 60, sizeof(Agent)}, sides,
            COUNT_OF(sides), figures);
    target("binders / the switch", figures[1].nanoseconds / figures[0].nanoseconds, 1.0 / 3);
    target("trees / the switch", figures[2].nanoseconds / figures[0].nanoseconds, 1.0 / 3);
}

BENCHMARK(asleep) {
    static const Patrol ASLEEP = {0, 1000000, 24000, false};
    const Side *sides[] = {&by_binders, &by_trees};
    Figures few[2], many[2];
    compare(&(Workload){"Asleep", 1000, &ASLEEP, 10, 10000, sizeof(Agent)}, sides, 2, few);
    compare(&(Workload){"Asleep", 1000000, &ASLEEP, 10, 10000, sizeof(Agent)}, sides, 2, many);
    target("microseconds for a million binders", many[0].nanoseconds * 1000,
           2 * few[0].nanoseconds + 1);
    target("microseconds for a million trees", many[1].nanoseconds * 1000,
           2 * few[1].nanoseconds + 1);
}
