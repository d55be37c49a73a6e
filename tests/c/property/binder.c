/* Operations on binders. `owed[0]` is one more than the state that has been entered. */
#include "sim.h"

enum { STATES = 5 };

static kkr_binder pick(void) { return (kkr_binder){sim_pick("binder")->handle}; }

/* Now and then one that is out of range. */
static int32_t some_state(void) { return (int32_t)sim_random(STATES * 4 + 1) / 4; }

static void hear(Actor *actor, const char *what, kkr_binder binder, int32_t state, double dt) {
    CHECK(binder.id == actor->handle);
    CHECK_INT(kkr_binder_state(binder), state);
    CHECK_INT(actor->owed[0], state + 1);
    sim_record("%s %d of binder %d, dt %.17g, at %.17g", what, state, sim_number(actor), dt,
               kkr_binder_time_in_state(binder));
}

static void on_enter(void *user, kkr_binder binder, int32_t state) {
    Actor *actor = user;
    actor->owed[0] += state + 1;
    hear(actor, "enter", binder, state, 0);
    CHECK(kkr_binder_time_in_state(binder) == 0);
    if (sim_chance(60)) {
        int32_t next = some_state();
        RECORD_RESULT(kkr_binder_request_after(binder, next, 3 * sim_seconds()));
    }
    sim_call_back_in(actor);
}

static void on_update(void *user, kkr_binder binder, int32_t state, double dt) {
    hear(user, "update", binder, state, dt);
    sim_call_back_in(user);
}

static void on_exit_state(void *user, kkr_binder binder, int32_t state) {
    Actor *actor = user;
    hear(actor, "exit", binder, state, 0);
    actor->owed[0] = 0;
    sim_call_back_in(actor);
}

OPERATION(binder_create, 6) {
    kkr_binder original = pick(), binder;
    Actor *actor = sim_new_actor("binder");
    if (actor && kkr_binder_clone(original, actor, &binder) != KKR_OK) {
        RECORD_RESULT(kkr_binder_create(sim.world, STATES, actor, &binder));
        for (int32_t state = 0; state < STATES; state++) {
            kkr_binder_bind(binder, state, on_enter, sim_chance(35) ? on_update : NULL,
                            on_exit_state);
        }
    }
    if (actor) {
        actor->handle = binder.id;
    }
}

OPERATION(binder_bind_update, 2) {
    kkr_binder binder = pick();
    int32_t state = some_state();
    RECORD_RESULT(kkr_binder_bind_update(binder, state, sim_chance(35) ? on_update : NULL));
}

OPERATION(binder_request, 8) {
    kkr_binder binder = pick();
    RECORD_RESULT(kkr_binder_request(binder, some_state()));
}

OPERATION(binder_request_after, 5) {
    kkr_binder binder = pick();
    int32_t state = some_state();
    RECORD_RESULT(kkr_binder_request_after(binder, state, sim_seconds()));
}

OPERATION(binder_post_request, 2) {
    /* A post that is undelivered at a snapshot is the host's input, and is not replayed. */
    if (sim.depth == 0) {
        kkr_binder binder = pick();
        RECORD_RESULT(kkr_binder_post_request(binder, some_state()));
    }
}

OPERATION(binder_cancel_request, 1) { RECORD_RESULT(kkr_binder_cancel_request(pick())); }

OPERATION(binder_restart, 2) { RECORD_RESULT(kkr_binder_restart(pick())); }

OPERATION(binder_exit, 1) { RECORD_RESULT(kkr_binder_exit(pick())); }

OPERATION(binder_reset, 1) { RECORD_RESULT(kkr_binder_reset(pick(), STATES)); }

OPERATION(binder_destroy, 2) { RECORD_RESULT(kkr_binder_destroy(pick())); }

OPERATION(binder_update, 4) {
    kkr_binder binder = pick();
    RECORD_RESULT(kkr_binder_update(binder, sim_seconds()));
}

OPERATION(binder_read, 5) {
    kkr_binder binder = pick();
    sim_record("state %d after %d, next %d, at %.17g", kkr_binder_state(binder),
               kkr_binder_previous_state(binder), kkr_binder_pending_state(binder),
               kkr_binder_time_in_state(binder));
}

OPERATION(binder_list_members, 2) {
    int32_t state = some_state();
    kkr_member members[COUNT_OF(sim.host.actors)];
    size_t count, expected = 0;
    OK(kkr_world_binders_in(sim.world, 0, state, members, sizeof *members, COUNT_OF(members),
                            &count));
    for (size_t at = 0; at < COUNT_OF(sim.host.actors); at++) {
        expected += kkr_binder_state((kkr_binder){sim.host.actors[at].handle}) == state;
    }
    CHECK_INT(count, expected);
    for (size_t at = 0; at < count; at++) {
        sim_record("member %d at %.17g", sim_number(members[at].user), members[at].time_in_state);
    }
}
