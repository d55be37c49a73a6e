/* Calls that a binder's own callbacks make. */
#include "binders.h"

static kkr_world world;
static kkr_binder other;
static Script script;

/* Runs 0, then 1, then one more update; once by the world's update, and once by the binder's. */
static void check_run(Moment moment, int32_t state, void (*act)(kkr_binder), const char *expected) {
    for (int is_manual = 0; is_manual < 2; is_manual++) {
        world = new_world();
        script = (Script){NULL, moment, state, act};
        kkr_binder binder = new_binder(world, &script);
        for (int update = 0; update < 3; update++) {
            if (update == 1 && !kkr_binder_has_request(binder)) {
                kkr_binder_request(binder, 1);
            }
            (void)(is_manual ? kkr_binder_update(binder, FRAME) : kkr_world_update(world, FRAME));
        }
        CHECK(script.act == NULL);
        note("end");
        kkr_world_destroy(world);
        CHECK_STORY(expected);
    }
}

static void request_2(kkr_binder binder) { OK(kkr_binder_request(binder, 2)); }

TEST(a_request_from_an_enter_waits_so_both_states_get_one_enter_and_one_exit) {
    check_run(ON_ENTER, 0, request_2,
              "enter 0, update 0, exit 0, enter 2, update 2, update 2, end, exit 2");
}

TEST(a_request_from_an_exit_waits_for_the_next_update) {
    check_run(
        ON_EXIT, 0, request_2,
        "enter 0, update 0, exit 0, enter 1, update 1, exit 1, enter 2, update 2, end, exit 2");
}

static void request_1(kkr_binder binder) { OK(kkr_binder_request(binder, 1)); }

TEST(a_request_for_the_state_that_is_being_entered_is_dropped) {
    check_run(ON_EXIT, 0, request_1,
              "enter 0, update 0, exit 0, enter 1, update 1, update 1, end, exit 1");
}

static void ask_for_2_at_once(kkr_binder binder) { OK(kkr_binder_request_after(binder, 2, 0)); }

TEST(a_timer_that_is_already_due_fires_at_the_end_of_the_update_that_set_it) {
    script = (Script){NULL, ON_UPDATE, 0, NULL};
    world = new_world();
    kkr_binder binder = new_binder(world, &script);
    run_frames(world, 3);
    script.act = ask_for_2_at_once;
    run_frames(world, 1);
    CHECK_INT(kkr_binder_pending_state(binder), 2);
}

TEST(a_timer_set_in_an_exit_goes_with_its_state) {
    check_run(ON_EXIT, 0, ask_for_2_at_once,
              "enter 0, update 0, exit 0, enter 1, update 1, update 1, end, exit 1");
}

static void destroy_itself(kkr_binder binder) {
    int32_t state = kkr_binder_state(binder);
    OK(kkr_binder_destroy(binder));
    IGNORED(kkr_binder_destroy(binder));
    IGNORED(kkr_binder_request(binder, 2));
    IGNORED(kkr_binder_update(binder, FRAME));
    CHECK_INT(kkr_binder_state(binder), state);
    note("returns");
}

TEST(a_callback_destroys_its_own_binder_and_only_the_owed_exit_follows) {
    check_run(ON_ENTER, 0, destroy_itself, "enter 0, returns, exit 0, end");
    check_run(ON_UPDATE, 0, destroy_itself, "enter 0, update 0, returns, exit 0, end");
    check_run(ON_EXIT, 0, destroy_itself, "enter 0, update 0, exit 0, returns, end");
}

static void destroy_the_world(kkr_binder binder) {
    OK(kkr_world_destroy(world));
    IGNORED(kkr_world_destroy(world));
    IGNORED(kkr_binder_request(binder, 2));
    kkr_binder unborn = {1};
    IGNORED(kkr_binder_create(world, 1, NULL, &unborn));
    CHECK_INT(unborn.id, 0);
    CHECK_INT(kkr_binder_state(binder), 0);
    note("returns");
}

TEST(a_callback_destroys_the_world_and_only_the_owed_exit_follows) {
    check_run(ON_ENTER, 0, destroy_the_world, "enter 0, returns, exit 0, end");
    check_run(ON_UPDATE, 0, destroy_the_world, "enter 0, update 0, returns, exit 0, end");
    check_run(ON_EXIT, 0, destroy_the_world, "enter 0, update 0, exit 0, returns, end");
}

TEST(a_world_destroyed_in_an_update_runs_nobody_else_and_exits_by_falling_id) {
    static Script a = {.name = "a"}, c = {.name = "c"};
    world = new_world();
    script = (Script){"b", ON_UPDATE, 0, NULL};
    kkr_binder first = new_binder(world, &a);
    new_binder(world, &script);
    new_binder(world, &c);
    run_frames(world, 1);
    clear_story();
    script.act = destroy_the_world;
    run_frames(world, 1);
    CHECK_STORY("a update 0, b update 0, returns, c exit 0, b exit 0, a exit 0");
    CHECK_INT(kkr_binder_update(first, FRAME), KKR_ERR_HANDLE);
    CHECK_INT(kkr_world_update(world, FRAME), KKR_ERR_HANDLE);
}

static void reset_itself(kkr_binder binder) {
    OK(kkr_binder_reset(binder, 3));
    IGNORED(kkr_binder_request(binder, 2));
    note("returns");
}

TEST(a_reset_from_a_callback_waits_until_it_has_returned) {
    check_run(ON_ENTER, 0, reset_itself,
              "enter 0, returns, exit 0, enter 0, update 0, update 0, end, exit 0");
    check_run(ON_EXIT, 0, reset_itself,
              "enter 0, update 0, exit 0, returns, enter 0, update 0, end, exit 0");
}

static void reset_then_destroy(kkr_binder binder) {
    OK(kkr_binder_reset(binder, 3));
    OK(kkr_binder_destroy(binder));
}

TEST(a_destroy_after_a_deferred_reset_is_not_lost) {
    check_run(ON_ENTER, 0, reset_then_destroy, "enter 0, exit 0, end");
}

static void try_updates(kkr_binder binder) {
    kkr_snapshot snapshot;
    REFUSED(kkr_binder_update(binder, FRAME), KKR_ERR_REENTRANT, "inside its own callback");
    REFUSED(kkr_world_update(world, FRAME), KKR_ERR_REENTRANT, "from a callback of this world");
    REFUSED(kkr_snapshot_create(world, &snapshot), KKR_ERR_REENTRANT, "kkr_snapshot_create");
    OK(kkr_world_update(new_world(), FRAME));
}

TEST(a_callback_cannot_update_its_own_binder_or_world) {
    for (Moment moment = ON_ENTER; moment <= ON_EXIT; moment++) {
        check_run(moment, 0, try_updates,
                  "enter 0, update 0, exit 0, enter 1, update 1, update 1, end, exit 1");
    }
}

static void update_and_destroy_the_other(kkr_binder binder) {
    (void)binder;
    OK(kkr_binder_update(other, FRAME));
    OK(kkr_binder_destroy(other));
    CHECK(!kkr_instance_exists(KKR_INSTANCE(other)));
}

TEST(a_callback_updates_and_destroys_another_binder_at_once) {
    static Script named = {.name = "other"};
    world = new_world();
    script = (Script){NULL, ON_ENTER, 0, update_and_destroy_the_other};
    new_binder(world, &script);
    other = new_binder(world, &named);
    run_frames(world, 1);
    CHECK_STORY("enter 0, other enter 0, other update 0, other exit 0, update 0");
}

static void destroy_the_other(kkr_binder binder) {
    (void)binder;
    OK(kkr_binder_destroy(other));
    note("returns");
}

static void run_a_binder_that_destroys_this_one(kkr_binder binder) {
    static Script inner;
    inner = (Script){"inner", ON_ENTER, 0, destroy_the_other};
    other = binder;
    OK(kkr_binder_update(new_binder(world, &inner), FRAME));
    note("outer returns");
}

TEST(a_destroy_waits_for_the_outermost_callback_of_its_binder) {
    world = new_world();
    script = (Script){NULL, ON_UPDATE, 0, run_a_binder_that_destroys_this_one};
    new_binder(world, &script);
    run_frames(world, 1);
    CHECK_STORY("enter 0, update 0, inner enter 0, returns, inner update 0, outer returns, exit 0");
}
