/* A random world, run by seeded operations and by callbacks that call back in.
 *
 * A part joins the properties in world.c by adding a file of OPERATIONs here. An operation draws
 * only from sim_random, keeps what it must remember in its Actor, and records what it sees. */
#ifndef SIM_H
#define SIM_H

#include "../harness.h"

/* One instance, as the host knows it. It is the instance's `user`. */
typedef struct {
    const char *part;
    uint64_t handle;
    /* Enters that still wait for their exits. All must be 0 once the instance has gone. */
    int64_t owed[16];
    /* For the part's own use. */
    uint64_t memory[16];
} Actor;

/* Plain data, so that it rolls back by assignment. */
typedef struct {
    uint64_t random;
    Actor actors[40];
} Host;

typedef struct {
    kkr_world world;
    Host host;
    /* How many callbacks are in progress. */
    int depth;
} Sim;

extern Sim sim;

/* `weight` is how often it is chosen, beside the others. */
#define OPERATION(name, weight)                                                                    \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_operation(__FILE__, #name, weight, name);                                         \
    }                                                                                              \
    static void name(void)

/* Runs before each world is made, to load assets. They are released after it. */
#define SET_UP(name) OPERATION(name, 0)

/* C leaves the order of a call's arguments open: draw into variables first. */
uint32_t sim_random(uint32_t bound);
bool sim_chance(uint32_t percent);
/* Mostly a few frames; now and then 0, or a hitch. */
double sim_seconds(void);

/* A cleared actor to create an instance for, or null if the cast is full. */
Actor *sim_new_actor(const char *part);
/* An actor of that part, or of any if `part` is null. Its handle may be stale or null. */
Actor *sim_pick(const char *part);

/* Adds a line to the record that two runs must agree on. No handle or address may be in it. */
__attribute__((format(printf, 1, 2))) void sim_record(const char *format, ...);
int sim_number(const Actor *actor);
#define RECORD_RESULT(call) sim_record("%s = %d", #call, (int)(call))

/* Every callback ends with this. It may run operations, which then favour `self`. */
void sim_call_back_in(Actor *self);

/* For world.c. Only the operations whose file's name holds one of `parts` are used; null is all. */
void sim_begin(uint64_t seed, bool visit_sleepers, const char *const *parts);
void sim_frame(void);
/* Takes the record so far. The caller frees it. */
char *sim_take_record(void);
void sim_end(void);

void register_operation(const char *file, const char *name, uint32_t weight, void (*run)(void));

#endif
