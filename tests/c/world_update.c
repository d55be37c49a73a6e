/* The order of an update, and how time reaches each instance. */
#include "binders.h"
#include "puppets.h"

static kkr_world world;
static kkr_binder binders[3];
static kkr_puppet puppet;
static Script scripts[3];

/* Binders a, b and c, asleep in state 0. */
static void create_three_sleepers(void) {
    static const char *const names[] = {"a", "b", "c"};
    world = new_world();
    for (int at = 0; at < 3; at++) {
        scripts[at] = (Script){.name = names[at]};
        binders[at] = new_binder(world, &scripts[at]);
        for (int32_t state = 0; state < 3; state++) {
            OK(kkr_binder_bind(binders[at], state, note_enter, NULL, NULL));
        }
    }
    run_frames(world, 1);
    CHECK_STORY("a enter 0, b enter 0, c enter 0");
}

static void in_bs_next_enter(void (*act)(kkr_binder)) {
    scripts[1] = (Script){"b", ON_ENTER, 1, act};
    OK(kkr_binder_request(binders[1], 1));
}

static void wake_both_neighbours(kkr_binder binder) {
    (void)binder;
    OK(kkr_binder_request(binders[0], 1));
    OK(kkr_binder_request(binders[2], 1));
}

TEST(one_woken_ahead_of_the_cursor_runs_in_this_update_and_one_behind_it_in_the_next) {
    create_three_sleepers();
    in_bs_next_enter(wake_both_neighbours);
    run_frames(world, 1);
    CHECK_STORY("b enter 1, c enter 1");
    run_frames(world, 1);
    CHECK_STORY("a enter 1");
}

static void read_both_neighbours(kkr_binder binder) {
    (void)binder;
    note("%g and %g", 60 * kkr_binder_time_in_state(binders[0]),
         60 * kkr_binder_time_in_state(binders[2]));
}

TEST(a_sleeper_that_the_update_has_not_reached_reads_as_before_it) {
    create_three_sleepers();
    run_frames(world, 9);
    in_bs_next_enter(read_both_neighbours);
    run_frames(world, 1);
    CHECK_STORY("b enter 1, 11 and 10");
}

static void create_another(kkr_binder binder) {
    (void)binder;
    binders[0] = new_binder(world, NULL);
}

TEST(an_instance_created_during_an_update_first_runs_in_the_next) {
    create_three_sleepers();
    in_bs_next_enter(create_another);
    run_frames(world, 1);
    CHECK_STORY("b enter 1");
    run_frames(world, 1);
    CHECK_STORY("enter 0, update 0");
    CHECK_NEAR(kkr_binder_time_in_state(binders[0]), FRAME);
}

TEST(a_new_instance_takes_the_lowest_free_id_and_a_new_handle) {
    create_three_sleepers();
    OK(kkr_binder_destroy(binders[2]));
    OK(kkr_binder_destroy(binders[0]));
    kkr_binder next = new_binder(world, NULL);
    CHECK_INT(kkr_instance_local_id(KKR_INSTANCE(next)), 0);
    CHECK(next.id != binders[0].id && !kkr_instance_exists(KKR_INSTANCE(binders[0])));
}

static void play_spin(kkr_binder binder) {
    (void)binder;
    OK(kkr_puppet_once(puppet, "spin", NULL));
}

static void note_cues(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)user, (void)binder, (void)state, (void)dt;
    note("sees %d", kkr_puppet_cue_count(puppet, AT_START));
}

TEST(a_clip_asked_for_in_a_frame_is_posed_in_it_and_logic_sees_its_cue_in_the_next) {
    create_three_sleepers();
    puppet = new_puppet(world);
    in_bs_next_enter(play_spin);
    OK(kkr_binder_bind_update(binders[1], 1, note_cues));
    run_frames(world, 1);
    CHECK_NEAR(kkr_puppet_time(puppet), FRAME);
    run_frames(world, 2);
    CHECK_STORY("b enter 1, sees 0, started spin, cue spin 3, sees 1, sees 0");
}

static void note_dt(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)user, (void)binder, (void)state;
    note("%g", dt);
}

static kkr_instance binder_that_notes_dt(void) {
    OK(kkr_binder_create(world, 2, NULL, &binders[0]));
    OK(kkr_binder_bind_update(binders[0], 0, note_dt));
    return KKR_INSTANCE(binders[0]);
}

TEST(an_own_update_comes_on_top_of_the_worlds_and_brings_a_timer_forward) {
    create_three_sleepers();
    OK(kkr_binder_request_after(binders[0], 1, 1));
    run_frames(world, 1);
    OK(kkr_binder_update(binders[0], 0.5));
    run_frames(world, 28);
    CHECK_STORY("");
    run_frames(world, 1);
    CHECK_STORY("a enter 1");
}

TEST(the_world_leaves_out_manual_and_paused_instances) {
    world = new_world();
    kkr_instance instance = binder_that_notes_dt();
    OK(kkr_instance_set_manual(instance, true));
    OK(kkr_world_update(world, 1));
    OK(kkr_binder_update(binders[0], 2));
    OK(kkr_instance_set_paused(instance, true));
    CHECK(kkr_instance_is_manual(instance) && kkr_instance_is_paused(instance));
    IGNORED(kkr_binder_update(binders[0], 3));
    OK(kkr_instance_set_manual(instance, false));
    OK(kkr_world_update(world, 4));
    OK(kkr_instance_set_paused(instance, false));
    OK(kkr_world_update(world, 5));
    CHECK_STORY("2, 5");
    CHECK(kkr_binder_time_in_state(binders[0]) == 7);
}

TEST(the_time_scales_of_the_world_and_the_instance_multiply) {
    world = new_world();
    kkr_instance instance = binder_that_notes_dt();
    OK(kkr_world_set_time_scale(world, 0.5));
    OK(kkr_instance_set_time_scale(instance, 0.2));
    OK(kkr_world_update(world, 1));
    OK(kkr_binder_update(binders[0], 1));
    OK(kkr_instance_set_time_scale(instance, 0));
    OK(kkr_world_update(world, 1));
    CHECK_STORY("0.1, 0.2, 0");
    CHECK(kkr_world_time(world) == 1 && kkr_world_frame(world) == 2);
    CHECK(kkr_world_time_scale(world) == 0.5 && kkr_instance_time_scale(instance) == 0);
}

TEST(a_sleepers_timer_follows_its_time_scale_to_the_exact_frame) {
    create_three_sleepers();
    OK(kkr_binder_request_after(binders[0], 1, 1));
    run_frames(world, 29);
    OK(kkr_instance_set_time_scale(KKR_INSTANCE(binders[0]), 0.2));
    run_frames(world, 149);
    CHECK(!kkr_binder_has_request(binders[0]));
    run_frames(world, 1);
    CHECK(kkr_binder_has_request(binders[0]));
}

TEST(an_update_rate_staggers_instances_and_loses_no_time) {
    world = new_world();
    kkr_instance first = binder_that_notes_dt(), second = binder_that_notes_dt();
    OK(kkr_instance_set_frames_per_update(first, 3));
    OK(kkr_instance_set_frames_per_update(second, 3));
    CHECK_INT(kkr_instance_frames_per_update(second), 3);
    for (int frame = 1; frame <= 7; frame++) {
        OK(kkr_world_update(world, 1));
        note("|");
    }
    CHECK_STORY("|, 2, |, 3, |, |, 3, |, 3, |, |");
    OK(kkr_instance_set_frames_per_update(first, 1));
    OK(kkr_instance_set_frames_per_update(second, 1));
    OK(kkr_world_update(world, 1));
    OK(kkr_world_update(world, 1));
    CHECK_STORY("2, 3, 1, 1");
}

TEST(a_puppet_at_the_slowest_update_rate_still_raises_every_cue) {
    world = new_world();
    puppet = new_puppet(world);
    OK(kkr_instance_set_frames_per_update(KKR_INSTANCE(puppet), 240));
    OK(kkr_puppet_loop(puppet, "walk", NULL));
    int counted = 0;
    for (int frame = 0; frame < 1000; frame++) {
        run_frames(world, 1);
        counted += kkr_puppet_cue_count(puppet, STEP);
    }
    CHECK_INT(counted, 32);
}
