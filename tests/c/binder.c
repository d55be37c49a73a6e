/* A binder's calls, one rule at a time. */
#include "binders.h"

static kkr_binder started_binder(void) {
    kkr_binder binder = new_binder(new_world(), NULL);
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("enter 0, update 0");
    return binder;
}

TEST(a_new_binder_has_no_state_and_state_0_pending) {
    kkr_binder binder = new_binder(new_world(), NULL);
    CHECK_INT(kkr_binder_state(binder), -1);
    OK(kkr_last_result());
    CHECK_INT(kkr_binder_previous_state(binder), -1);
    CHECK_INT(kkr_binder_pending_state(binder), 0);
    CHECK_INT(kkr_binder_state_count(binder), 3);
    CHECK(kkr_binder_is_valid_state(binder, 2) && !kkr_binder_is_valid_state(binder, 3));
    CHECK(!kkr_binder_is_current_state(binder, -1) && !kkr_binder_is_current_state(binder, 0));
    CHECK_STORY("");
}

TEST(a_change_exits_enters_and_updates_in_one_call_and_the_last_request_wins) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_request(binder, 1));
    OK(kkr_binder_request(binder, 2));
    CHECK_STORY("");
    OK(kkr_binder_update(binder, 0.25));
    CHECK_STORY("exit 0, enter 2, update 2");
    CHECK(kkr_binder_is_current_state(binder, 2));
    CHECK_INT(kkr_binder_previous_state(binder), 0);
    CHECK(!kkr_binder_has_request(binder));
    CHECK(kkr_binder_time_in_state(binder) == 0.25);
}

TEST(requesting_the_current_state_leaves_a_pending_request_standing) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_request(binder, 1));
    IGNORED(kkr_binder_request(binder, 0));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("exit 0, enter 1, update 1");
}

TEST(a_request_before_the_first_update_chooses_the_first_state) {
    kkr_binder binder = new_binder(new_world(), NULL);
    OK(kkr_binder_request(binder, 2));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("enter 2, update 2");
}

TEST(cancelling_drops_the_request_and_before_the_first_update_brings_back_state_0) {
    kkr_binder binder = new_binder(new_world(), NULL);
    OK(kkr_binder_request(binder, 2));
    OK(kkr_binder_cancel_request(binder));
    OK(kkr_binder_update(binder, FRAME));
    OK(kkr_binder_request(binder, 1));
    OK(kkr_binder_cancel_request(binder));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("enter 0, update 0, update 0");
}

TEST(restart_exits_and_enters_the_current_state) {
    IGNORED(kkr_binder_restart(new_binder(new_world(), NULL)));
    kkr_binder binder = started_binder();
    OK(kkr_binder_restart(binder));
    OK(kkr_binder_update(binder, 0.5));
    CHECK_STORY("exit 0, enter 0, update 0");
    CHECK(kkr_binder_time_in_state(binder) == 0.5);
}

TEST(after_exit_updates_do_nothing_until_a_new_request) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_exit(binder));
    CHECK(kkr_binder_has_request(binder));
    OK(kkr_binder_update(binder, FRAME));
    OK(kkr_binder_cancel_request(binder));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("exit 0");
    CHECK_INT(kkr_binder_state(binder), -1);
    CHECK(kkr_binder_time_in_state(binder) == 0);
    IGNORED(kkr_binder_request_after(binder, 1, 0));
    OK(kkr_binder_request(binder, 0));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("enter 0, update 0");
}

TEST(exit_before_the_first_update_enters_nothing) {
    kkr_binder binder = new_binder(new_world(), NULL);
    OK(kkr_binder_exit(binder));
    OK(kkr_binder_update(binder, FRAME));
    OK(kkr_binder_cancel_request(binder));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("");
}

TEST(a_binder_with_no_states_does_nothing) {
    for (int32_t count = -1; count <= 0; count++) {
        kkr_binder binder;
        OK(kkr_binder_create(new_world(), count, NULL, &binder));
        OK(kkr_binder_update(binder, FRAME));
        CHECK_INT(kkr_binder_state(binder), -1);
        CHECK_INT(kkr_binder_state_count(binder), 0);
        REFUSED(kkr_binder_request(binder, 0), KKR_ERR_ARGUMENT, "the binder has no states");
    }
}

TEST(reset_exits_and_keeps_the_bindings_below_the_new_count) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_request_after(binder, 1, 0));
    OK(kkr_binder_reset(binder, 2));
    CHECK_STORY("exit 0");
    CHECK_INT(kkr_binder_previous_state(binder), -1);
    OK(kkr_binder_reset(binder, 3));
    OK(kkr_binder_update(binder, FRAME));
    CHECK(!kkr_binder_has_request(binder));
    OK(kkr_binder_request(binder, 2));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("enter 0, update 0, exit 0");
    CHECK_INT(kkr_binder_state(binder), 2);
}

TEST(callbacks_are_bound_and_unbound_one_at_a_time) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_bind_update(binder, 0, NULL));
    OK(kkr_binder_update(binder, FRAME));
    OK(kkr_binder_bind(binder, 1, NULL, NULL, NULL));
    OK(kkr_binder_bind_enter(binder, 1, note_exit));
    OK(kkr_binder_bind_exit(binder, 0, NULL));
    OK(kkr_binder_request(binder, 1));
    OK(kkr_binder_update(binder, FRAME));
    CHECK_STORY("exit 1");
}

TEST(a_clone_is_fresh_and_shares_bindings_until_one_side_rebinds) {
    static Script script = {.name = "clone"};
    kkr_binder original = started_binder(), clone;
    OK(kkr_binder_set_state_name(original, 0, "Idle"));
    OK(kkr_binder_clone(original, &script, &clone));
    OK(kkr_binder_bind_update(original, 0, NULL));
    OK(kkr_binder_bind_exit(clone, 0, NULL));
    OK(kkr_binder_update(clone, FRAME));
    CHECK_TEXT(kkr_binder_state_name(clone, 0), "Idle");
    OK(kkr_binder_destroy(original));
    OK(kkr_binder_destroy(clone));
    CHECK_STORY("clone enter 0, clone update 0, exit 0");
}

TEST(no_two_states_share_a_name) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_set_state_name(binder, 0, "Idle"));
    OK(kkr_binder_set_state_name(binder, 0, "Idle"));
    REFUSED(kkr_binder_set_state_name(binder, 1, "Idle"), KKR_ERR_ARGUMENT, "state 0 is already");
    OK(kkr_binder_set_state_name(binder, 0, ""));
    OK(kkr_binder_set_state_name(binder, 1, "Idle"));
    CHECK_TEXT(kkr_binder_state_name(binder, 0), "");
}

TEST(a_new_timer_replaces_the_old_and_leaving_the_state_cancels_it) {
    kkr_binder binder = started_binder();
    OK(kkr_binder_request_after(binder, 1, 0.5));
    OK(kkr_binder_request_after(binder, 2, 1));
    OK(kkr_binder_update(binder, 0.75));
    CHECK(!kkr_binder_has_request(binder));
    OK(kkr_binder_update(binder, 0.25));
    CHECK_INT(kkr_binder_pending_state(binder), 2);
    OK(kkr_binder_request_after(binder, 1, 2));
    OK(kkr_binder_update(binder, 10));
    OK(kkr_binder_update(binder, 10));
    CHECK_INT(kkr_binder_state(binder), 2);
}

static void note_time(void *user, kkr_binder binder, int32_t state) {
    (void)user;
    note("%d is %d at %g", state, kkr_binder_state(binder), kkr_binder_time_in_state(binder));
}

static void note_time_and_dt(void *user, kkr_binder binder, int32_t state, double dt) {
    note_time(user, binder, state);
    note("dt %g", dt);
}

TEST(the_dt_of_a_change_belongs_to_the_new_state) {
    for (int is_manual = 0; is_manual < 2; is_manual++) {
        kkr_world world = new_world();
        kkr_binder binder = new_binder(world, NULL);
        OK(kkr_binder_bind(binder, 0, NULL, NULL, note_time));
        OK(kkr_binder_bind(binder, 1, note_time, note_time_and_dt, NULL));
        for (int update = 1; update <= 2; update++) {
            OK(is_manual ? kkr_binder_update(binder, update) : kkr_world_update(world, update));
            kkr_binder_request(binder, 1);
        }
        CHECK_STORY("0 is 0 at 1, 1 is 1 at 0, 1 is 1 at 2, dt 2");
    }
}

static void wait_a_second(void *user, kkr_binder binder, int32_t state) {
    (void)user;
    OK(kkr_binder_request_after(binder, !state, 1));
}

static void poll_for_a_second(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)user, (void)dt;
    if (kkr_binder_time_in_state(binder) >= 1) {
        OK(kkr_binder_request(binder, !state));
    }
}

TEST(a_second_lasts_exactly_n_updates_at_n_hz_from_floats_and_doubles_also_after_ten_hours) {
    static const int rates[] = {24, 25, 30, 50, 60, 90, 120, 144, 240};
    for (size_t run = 0; run < 2 * COUNT_OF(rates); run++) {
        int hz = rates[run / 2];
        double dt = run % 2 ? 1.0f / (float)hz : 1.0 / hz;
        kkr_world world = new_world();
        OK(kkr_world_update(world, 36000));
        kkr_binder binder = new_binder(world, NULL);
        OK(kkr_binder_bind(binder, 0, wait_a_second, NULL, NULL));
        OK(kkr_binder_bind(binder, 1, NULL, poll_for_a_second, NULL));
        for (int update = 0; update < 4 * hz && !has_failed(); update++) {
            OK(kkr_world_update(world, dt));
            CHECK_INT(kkr_binder_state(binder), update / hz % 2);
        }
    }
}
