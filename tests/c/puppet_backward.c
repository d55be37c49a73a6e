/* Backward and ping-pong play. */
#include "ranger.h"

static void loop_at(kkr_puppet puppet, const char *clip, double rate, double start) {
    kkr_loop_options options = loop_options(0);
    options.rate = rate;
    options.start = start;
    OK(kkr_puppet_loop(puppet, clip, &options));
}

static kkr_puppet looping_at(const char *clip, double rate, double start) {
    kkr_puppet puppet = new_ranger(new_world());
    loop_at(puppet, clip, rate, start);
    return puppet;
}

static kkr_puppet playing_at(const char *clip, double rate, double start) {
    kkr_puppet puppet = new_ranger(new_world());
    kkr_once_options options = once_options(0, 0);
    options.rate = rate;
    options.start = start;
    OK(kkr_puppet_once(puppet, clip, &options));
    return puppet;
}

TEST(a_backward_one_shot_starts_at_its_end_opens_a_window_at_its_end_and_finishes_at_0) {
    kkr_puppet puppet = playing_at("slash", -2, 0);
    CHECK_TEXT(pose_of(puppet), "slash 0.8 at 1");
    OK(kkr_puppet_advance(puppet, 0.15));
    CHECK_STORY("started slash, cue slash 5");
    CHECK(kkr_puppet_is_window_open(puppet, BLADE));
    CHECK_NEAR(kkr_puppet_time(puppet), 0.5);
    OK(kkr_puppet_advance(puppet, 0.25));
    CHECK_STORY("cue slash 2, closed slash 5, finished slash #1");
    CHECK_TEXT(pose_of(puppet), "slash 0 at 1");
}

TEST(a_backward_play_starts_at_the_given_time) {
    kkr_puppet puppet = playing_at("slash", -1, 0.3);
    OK(kkr_puppet_advance(puppet, 0.3));
    CHECK_STORY("started slash, cue slash 2, finished slash #1");
    CHECK_TEXT(pose_of(looping_at("idle", -1, 2.5)), "idle 0.5 at 1");
}

TEST(a_backward_loop_wraps_at_0_and_goes_on_backward_while_it_fades_out) {
    kkr_puppet puppet = looping_at("left", -1, 0);
    OK(kkr_puppet_advance(puppet, 1.25));
    CHECK_STORY("started left, cue left 1, cue left 1, looped left");
    loop_on(puppet, NULL, "aim", 1);
    OK(kkr_puppet_advance(puppet, 0.5));
    CHECK_TEXT(pose_of(puppet), "aim 0.5 at 0.5, left 0.25 at 0.5");
}

TEST(a_loop_turns_round_where_it_stands_and_an_open_window_closes_at_its_start) {
    kkr_puppet puppet = looping_at("forward", 1, 0);
    OK(kkr_puppet_advance(puppet, 0.4));
    clear_story();
    loop_at(puppet, "forward", -1, 0);
    OK(kkr_puppet_advance(puppet, 0.05));
    CHECK(kkr_puppet_is_window_open(puppet, DUST));
    CHECK_NEAR(kkr_puppet_time(puppet), 0.35);
    OK(kkr_puppet_advance(puppet, 0.15));
    CHECK_STORY("closed forward 6, cue forward 1");

    loop_at(puppet, "forward", 1, 0);
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_STORY("cue forward 6");
    loop_at(puppet, "forward", -1, 0);
    OK(kkr_puppet_advance(puppet, 0));
    CHECK_STORY("closed forward 6");
}

TEST(a_ping_pong_loop_turns_at_each_end_and_raises_a_cue_there_once) {
    kkr_puppet puppet = looping_at("sway", 1, 0);
    OK(kkr_puppet_advance(puppet, 1.25));
    CHECK_STORY("started sway, cue sway 3, cue sway 2, cue sway 4");
    CHECK_TEXT(pose_of(puppet), "sway 0.75 at 1");
    OK(kkr_puppet_advance(puppet, 0.875));
    CHECK_STORY("cue sway 2, looped sway, cue sway 3");
    CHECK_TEXT(pose_of(puppet), "sway 0.125 at 1");
    OK(kkr_puppet_advance(puppet, 2000));
    CHECK_STORY("cue sway 4 x1000, cue sway 2 x2000, looped sway x1000, cue sway 3 x1000");
}

TEST(a_ping_pong_clip_plays_one_way_as_a_one_shot_and_loops_backward_from_its_end) {
    OK(kkr_puppet_advance(playing_at("sway", 1, 0), 1));
    CHECK_STORY("started sway, cue sway 3, cue sway 2, cue sway 4, finished sway #1");
    kkr_puppet puppet = looping_at("sway", -1, 0);
    OK(kkr_puppet_advance(puppet, 0.25));
    CHECK_STORY("started sway, cue sway 4");
    CHECK_TEXT(pose_of(puppet), "sway 0.75 at 1");
}

TEST(a_backward_clip_keeps_its_time_when_a_reload_changes_its_length) {
    kkr_puppet puppet = looping_at("aim", -1, 0);
    OK(kkr_puppet_advance(puppet, 0.25));
    OK(kkr_puppet_set_animset(puppet, animset_from("clips.aim = 3")));
    OK(kkr_puppet_advance(puppet, 0.25));
    CHECK_TEXT(pose_of(puppet), "aim 0.5 at 1");
}
