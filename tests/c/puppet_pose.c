/* Fades, blends and the pose. */
#include "puppets.h"

static kkr_puppet looping_for(const char *clip, double seconds) {
    kkr_puppet puppet = new_puppet(new_world());
    OK(kkr_puppet_listen(puppet, NULL));
    OK(kkr_puppet_loop(puppet, clip, NULL));
    OK(kkr_puppet_advance(puppet, seconds));
    return puppet;
}

TEST(a_fade_is_linear_and_follows_the_speed_but_not_the_rate) {
    kkr_puppet puppet = looping_for("idle", 1);
    kkr_loop_options options = loop_options(1);
    options.rate = 0.5;
    OK(kkr_puppet_set_speed(puppet, 2));
    OK(kkr_puppet_loop(puppet, "walk", &options));
    OK(kkr_puppet_advance(puppet, 0.125));
    CHECK_TEXT(pose_of(puppet), "walk 0.125 at 0.25, idle 1.25 at 0.75");
    OK(kkr_puppet_advance(puppet, 0.375));
    CHECK_TEXT(pose_of(puppet), "walk 0.5 at 1");
}

TEST(a_one_shot_fades_in_over_a_still_loop_and_holds_its_end_while_it_fades_back) {
    kkr_puppet puppet = looping_for("idle", 1);
    kkr_once_options options = once_options(0.2, 0.4);
    OK(kkr_puppet_once(puppet, "slash", &options));
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_TEXT(pose_of(puppet), "slash 0.1 at 0.5, idle 1 at 0.5");
    OK(kkr_puppet_advance(puppet, 0.8));
    CHECK_TEXT(pose_of(puppet), "idle 1.1 at 0.25, slash 0.8 at 0.75");
}

TEST(a_restart_fades_from_the_same_clip) {
    kkr_puppet puppet = new_puppet(new_world());
    kkr_once_options options = once_options(0.4, 0);
    OK(kkr_puppet_once(puppet, "slash", &options));
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_TEXT(pose_of(puppet), "slash 0.1 at 1");
    OK(kkr_puppet_once(puppet, "slash", &options));
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_TEXT(pose_of(puppet), "slash 0.1 at 0.25, slash 0.2 at 0.75");
}

TEST(several_plays_between_two_advances_show_only_the_last) {
    kkr_puppet puppet = looping_for("idle", 1);
    kkr_loop_options options = loop_options(1);
    OK(kkr_puppet_loop(puppet, "spin", NULL));
    OK(kkr_puppet_loop(puppet, "run", &options));
    OK(kkr_puppet_loop(puppet, "walk", &options));
    OK(kkr_puppet_advance(puppet, 0.5));
    CHECK_TEXT(pose_of(puppet), "walk 0.5 at 0.5, idle 1.5 at 0.5");
    CHECK_INT(kkr_puppet_cue_total(puppet, AT_START), 0);
}

TEST(a_fade_that_interrupts_a_fade_starts_from_the_pose_as_it_is) {
    kkr_puppet puppet = looping_for("idle", 0);
    kkr_loop_options options = loop_options(1);
    OK(kkr_puppet_loop(puppet, "walk", &options));
    OK(kkr_puppet_advance(puppet, 0.25));
    OK(kkr_puppet_loop(puppet, "spin", &options));
    OK(kkr_puppet_advance(puppet, 0.5));
    CHECK_TEXT(pose_of(puppet), "spin 0.5 at 0.5, idle 0.75 at 0.375, walk 0.75 at 0.125");
}

TEST(swapping_two_clips_with_a_long_fade_every_frame_for_an_hour_stays_flat) {
    kkr_puppet puppet = looping_for("idle", 0);
    kkr_loop_options options = loop_options(5);
    size_t before = 0;
    for (int frame = 0; frame < seeds(60 * 60 * 60) && !has_failed(); frame++) {
        before = frame < 120 ? allocations() : before;
        OK(kkr_puppet_loop(puppet, frame % 2 ? "idle" : "walk", &options));
        OK(kkr_puppet_advance(puppet, FRAME));
        kkr_pose_entry pose[KKR_MAX_POSE_ENTRIES];
        size_t count;
        OK(kkr_puppet_pose(puppet, pose, sizeof *pose, KKR_MAX_POSE_ENTRIES, &count));
        double total = 0;
        while (count > 0) {
            total += pose[--count].weight;
        }
        CHECK_NEAR(total, 1);
    }
    CHECK_INT(allocations(), before);
}

TEST(a_pose_gives_the_time_before_the_last_advance_also_for_a_sleeper) {
    kkr_world world = new_world();
    kkr_puppet puppet = new_puppet(world);
    OK(kkr_puppet_loop(puppet, "idle", NULL));
    for (int frame = 1; frame <= 121; frame++) {
        run_frames(world, 1);
        kkr_pose_entry entry;
        size_t count;
        OK(kkr_puppet_pose(puppet, &entry, sizeof entry, 1, &count));
        CHECK_NEAR(entry.previous_time, (frame - 1) % 120 * FRAME);
        CHECK_NEAR(entry.time, frame % 120 * FRAME);
        CHECK(entry.clip_index == 1 && entry.puppet.id == puppet.id);
    }
}

TEST(a_blends_neighbours_share_their_phase) {
    kkr_puppet puppet = new_puppet(new_world());
    OK(kkr_puppet_set_blend(puppet, "move", 1.125));
    OK(kkr_puppet_loop(puppet, "move", NULL));
    OK(kkr_puppet_advance(puppet, 0.625)); /* half of 0.25 * 2 s + 0.75 * 1 s */
    CHECK_TEXT(pose_of(puppet), "walk 0.5 at 0.75, idle 1 at 0.25");
    CHECK_TEXT(kkr_puppet_clip(puppet), "walk");

    OK(kkr_puppet_set_blend(puppet, "move", 3.5));
    CHECK_TEXT(pose_of(puppet), "run 0.25 at 0.8, walk 0.5 at 0.2");
    OK(kkr_puppet_set_blend(puppet, "move", 99));
    CHECK_TEXT(pose_of(puppet), "run 0.25 at 1");
    OK(kkr_puppet_set_blend(puppet, "move", -1));
    CHECK_TEXT(pose_of(puppet), "idle 1 at 1");
    CHECK(kkr_puppet_blend(puppet, "move") == -1);
}

TEST(a_clip_whose_share_of_a_blend_rounds_to_nothing_is_not_in_the_pose) {
    kkr_puppet puppet = looping_for("move", 0);
    OK(kkr_puppet_set_animset(
        puppet,
        animset_from("clips = { walk = 1, run = 0.5 }\n"
                     "blends.move = [{ clip = 'walk', at = -1 }, { clip = 'run', at = 0 }]")));
    OK(kkr_puppet_set_blend(puppet, "move", -1e-30));
    CHECK_TEXT(pose_of(puppet), "run 0 at 1");
}

TEST(a_cue_that_a_blends_heaviest_clip_lacks_is_not_raised) {
    kkr_puppet puppet = new_puppet(new_world());
    OK(kkr_puppet_loop(puppet, "move", NULL));
    OK(kkr_puppet_set_blend(puppet, "move", 0.6));
    OK(kkr_puppet_advance(puppet, 1.6));
    CHECK_STORY("started idle, looped idle");
    OK(kkr_puppet_set_blend(puppet, "move", 0.9));
    OK(kkr_puppet_advance(puppet, 1.4));
    CHECK_STORY("cue walk 1, cue walk 1, looped walk");
}

TEST(a_blend_that_flips_its_heaviest_clip_every_frame_raises_a_shared_step_once_a_pass) {
    kkr_puppet puppet = looping_for("move", 0);
    OK(kkr_puppet_set_animset(
        puppet, animset_from("clips = { walk = 1, run = 0.5 }\n"
                             "blends.move = [{ clip = 'walk', at = 0 }, { clip = 'run', at = 1 }]\n"
                             "cue = [{ clip = 'walk', time = 0.5, flag = 1 },\n"
                             "       { clip = 'run', time = 0.25, flag = 1 }]")));
    for (int frame = 0; frame < 45 * 20; frame++) {
        OK(kkr_puppet_set_blend(puppet, "move", frame % 2 ? 0.499 : 0.501));
        OK(kkr_puppet_advance(puppet, FRAME));
    }
    CHECK_INT(kkr_puppet_cue_total(puppet, STEP), 20);
}

TEST(a_blend_fades_out_in_step) {
    kkr_puppet puppet = looping_for("move", 0);
    kkr_loop_options options = loop_options(1.25);
    OK(kkr_puppet_set_blend(puppet, "move", 1.125));
    OK(kkr_puppet_loop(puppet, "spin", &options));
    OK(kkr_puppet_advance(puppet, 0.625));
    CHECK_TEXT(pose_of(puppet), "spin 0.625 at 0.5, walk 0.5 at 0.375, idle 1 at 0.125");
}
