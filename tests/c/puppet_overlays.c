/* Overlays, which play on part of the body. */
#include "ranger.h"

static kkr_puppet running_for(double seconds) {
    kkr_puppet puppet = new_ranger(new_world());
    OK(kkr_puppet_loop(puppet, "forward", NULL));
    OK(kkr_puppet_advance(puppet, seconds));
    clear_story();
    return puppet;
}

TEST(a_swing_on_an_overlay_fades_in_and_out_while_the_legs_run_on) {
    kkr_puppet puppet = running_for(0.5);
    once_on(puppet, "upper", "slash", 0.2);
    OK(kkr_puppet_advance(puppet, 0.05));
    CHECK_TEXT(pose_of(puppet), "forward 0.55 at 1, slash 0.05 at 0.25 on 0");
    CHECK_INT(kkr_puppet_layer(puppet), KKR_LAYER_LOOP);
    CHECK_INT(kkr_puppet_overlay_layer(puppet, "upper"), KKR_LAYER_ONCE);
    CHECK_TEXT(kkr_puppet_overlay_clip(puppet, "upper"), "slash");
    CHECK_NEAR(kkr_puppet_overlay_time(puppet, "upper"), 0.05);
    OK(kkr_puppet_advance(puppet, 0.8));
    CHECK_TEXT(pose_of(puppet), "forward 0.35 at 1, slash 0.8 at 0.75 on 0");
    CHECK(kkr_puppet_is_shot_finished(puppet));
    OK(kkr_puppet_advance(puppet, 0.15));
    CHECK_TEXT(pose_of(puppet), "forward 0.5 at 1");
    CHECK_INT(kkr_puppet_overlay_layer(puppet, "upper"), KKR_LAYER_NONE);
}

TEST(the_events_of_the_body_and_an_overlay_come_in_time_order_and_name_the_overlay) {
    kkr_puppet puppet = running_for(0.45);
    once_on(puppet, "upper", "slash", 0);
    OK(kkr_puppet_advance(puppet, 0.82));
    CHECK_STORY(
        "started slash on upper, cue slash 5 on upper, cue forward 1, cue slash 2 on upper, "
        "closed slash 5 on upper, looped forward, cue forward 1, finished slash #1 on upper");
    CHECK_INT(kkr_puppet_named_cue_count(puppet, "hit"), 1);
    CHECK_INT(kkr_puppet_cue_total(puppet, HIT), 1);
}

TEST(a_hitch_with_an_overlay_gives_one_event_per_row) {
    kkr_puppet puppet = running_for(0);
    loop_on(puppet, "upper", "left", 0);
    OK(kkr_puppet_advance(puppet, 1e6 + 0.15));
    CHECK_STORY("started left on upper, cue forward 1 x1000000, cue forward 6 x1000000, "
                "closed forward 6 x1000000, cue left 1 x1000000 on upper, cue forward 1 x1000000, "
                "looped forward x1000000, looped left x1000000 on upper, "
                "cue left 1 x1000001 on upper");
}

TEST(an_overlays_weight_is_the_hosts_times_its_fade_and_later_overlays_come_later) {
    kkr_puppet puppet = running_for(0);
    CHECK(kkr_puppet_overlay_weight(puppet, "upper") == 1);
    OK(kkr_puppet_set_overlay_weight(puppet, "upper", 0.5));
    once_on(puppet, "flinch", "slash", 0);
    loop_on(puppet, "upper", "aim", 0.4);
    OK(kkr_puppet_advance(puppet, 0.2));
    CHECK_TEXT(pose_of(puppet), "forward 0.2 at 1, aim 0.2 at 0.25 on 0, slash 0.2 at 1 on 1");
    CHECK(kkr_puppet_is_window_open(puppet, BLADE));
}

TEST(an_overlays_one_shot_covers_only_that_overlays_loop) {
    kkr_puppet puppet = running_for(0);
    loop_on(puppet, "upper", "aim", 0);
    OK(kkr_puppet_advance(puppet, 0.1));
    once_on(puppet, "upper", "slash", 0);
    OK(kkr_puppet_advance(puppet, 0.85));
    CHECK_TEXT(pose_of(puppet), "forward 0.95 at 1, aim 0.15 at 1 on 0");
}

TEST(a_cleared_loop_plays_on_while_its_overlay_fades_out) {
    kkr_puppet puppet = running_for(0);
    loop_on(puppet, "upper", "aim", 0.4);
    OK(kkr_puppet_advance(puppet, 0.2));
    OK(kkr_puppet_clear_overlay_loop(puppet, "upper", 0.2));
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_TEXT(pose_of(puppet), "forward 0.3 at 1, aim 0.3 at 0.25 on 0");
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_TEXT(pose_of(puppet), "forward 0.4 at 1");
}

TEST(one_shots_on_the_body_and_on_overlays_share_their_ids_and_do_not_interrupt_each_other) {
    kkr_puppet puppet = running_for(0);
    once_on(puppet, "upper", "aim", 0);
    once_on(puppet, NULL, "aim", 0);
    once_on(puppet, "flinch", "aim", 0);
    CHECK_INT(kkr_puppet_shot(puppet), 3);
    OK(kkr_puppet_stop_once(puppet, kkr_puppet_overlay_shot(puppet, "upper")));
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_STORY("interrupted aim #1 on upper, started aim, started aim on flinch");
    OK(kkr_puppet_stop_once(puppet, 0));
    OK(kkr_puppet_advance(puppet, 0));
    CHECK_STORY("interrupted aim #2, interrupted aim #3 on flinch");
}

TEST(one_shots_that_replace_each_other_on_several_overlays_wait_in_bounded_memory) {
    kkr_puppet puppet = running_for(0);
    OK(kkr_puppet_listen(puppet, NULL));
    for (int at = 0; at < 3000; at++) {
        once_on(puppet, at % 3 ? "upper" : NULL, "aim", 0);
    }
    OK(kkr_puppet_advance(puppet, 0));
    kkr_puppet_event events[80];
    size_t count;
    OK(kkr_puppet_events(puppet, events, sizeof *events, COUNT_OF(events), &count));
    int interrupted = 0;
    while (count-- > 0) {
        interrupted += events[count].kind == KKR_PUPPET_INTERRUPTED ? events[count].count : 0;
    }
    CHECK_INT(interrupted, 2998);
}

static kkr_puppet in_mid_swing(kkr_world world, kkr_animset animset) {
    kkr_puppet puppet;
    OK(kkr_puppet_create(world, animset, &puppet));
    once_on(puppet, "upper", "slash", 0);
    OK(kkr_puppet_advance(puppet, 0.25));
    OK(kkr_puppet_listen(puppet, note_event));
    return puppet;
}

#define SLASH "clips.slash = 0.8\ncue = [{ clip = 'slash', time = 0.2, end = 0.5, flag = 5 }]\n"

TEST(destroying_a_puppet_ends_what_its_overlays_play) {
    OK(kkr_puppet_destroy(in_mid_swing(new_world(), animset_from(RANGER))));
    CHECK_STORY("closed slash 5 on upper, interrupted slash #1 on upper");
}

TEST(a_reload_follows_an_overlay_that_is_renamed_and_moved) {
    kkr_world world = new_world();
    kkr_animset before = animset_from(RANGER);
    kkr_puppet puppet = in_mid_swing(world, before);
    OK(kkr_world_reload_animset(
        world, before, animset_from(SLASH "overlays = { head = {}, arms.formerly = 'upper' }")));
    OK(kkr_puppet_advance(puppet, 0.25));
    CHECK_STORY("closed slash 5 on arms");
    CHECK_TEXT(pose_of(puppet), "slash 0.5 at 1 on 1");
}

TEST(a_reload_that_removes_an_overlay_ends_what_that_overlay_plays) {
    kkr_world world = new_world();
    kkr_animset before = animset_from(RANGER);
    kkr_puppet puppet = in_mid_swing(world, before);
    OK(kkr_world_reload_animset(world, before, animset_from(SLASH)));
    CHECK_CONTAINS(story(), "overlay \"upper\" does not exist any more");
    clear_story();
    OK(kkr_puppet_advance(puppet, 0));
    CHECK_STORY("closed slash 5, interrupted slash #1");
    CHECK_TEXT(pose_of(puppet), "");
}

TEST(an_unknown_overlay_or_a_bad_weight_is_refused_and_changes_nothing) {
    kkr_puppet puppet = running_for(0.1);
    kkr_once_options once = once_options(0, 0);
    kkr_loop_options loop = loop_options(0);
    once.overlay = loop.overlay = "uper";
    REFUSED(kkr_puppet_once(puppet, "slash", &once), KKR_ERR_ARGUMENT, "no overlay \"uper\"");
    REFUSED(kkr_puppet_loop(puppet, "aim", &loop), KKR_ERR_ARGUMENT, "no overlay \"uper\"");
    REFUSED(kkr_puppet_clear_overlay_loop(puppet, "", 0), KKR_ERR_ARGUMENT, "no overlay");
    REFUSED(kkr_puppet_set_overlay_weight(puppet, "upper", 1.5), KKR_ERR_ARGUMENT, "from 0 to 1");
    CHECK_INT(kkr_puppet_shot(puppet), 0);
    CHECK_TEXT(pose_of(puppet), "forward 0.1 at 1");
}

TEST(options_of_the_size_that_has_no_overlay_play_on_the_body) {
    kkr_puppet puppet = running_for(0);
    kkr_once_options options = once_options(0, 0);
    options.overlay = "upper";
    options.size = offsetof(kkr_once_options, overlay);
    OK(kkr_puppet_once(puppet, "slash", &options));
    CHECK_TEXT(kkr_puppet_clip(puppet), "slash");
}
