/* 2D blends, smoothing, sync groups, and the cues that the clips of a blend share. */
#include "ranger.h"

#include <math.h>

static kkr_puppet quiet_ranger(const char *motion) {
    kkr_puppet puppet = new_ranger(new_world());
    OK(kkr_puppet_listen(puppet, NULL));
    OK(kkr_puppet_loop(puppet, motion, NULL));
    return puppet;
}

static const char *pose_at(kkr_puppet puppet, const char *blend, double x, double y) {
    OK(kkr_puppet_set_blend_2d(puppet, blend, x, y));
    return pose_of(puppet);
}

TEST(a_2d_blend_has_barycentric_weights_and_clamps_to_its_hull) {
    kkr_puppet puppet = quiet_ranger("strafe");
    CHECK_TEXT(pose_of(puppet), "idle 0 at 1");
    CHECK_TEXT(pose_at(puppet, "strafe", 0.4, 1),
               "forward 0 at 0.5, idle 0 at 0.3, right 0 at 0.2");
    CHECK_TEXT(pose_at(puppet, "strafe", 0, 1.5), "forward 0 at 0.75, idle 0 at 0.25");
    CHECK_TEXT(pose_at(puppet, "strafe", -2, 3), "forward 0 at 0.75, left 0 at 0.25");
    CHECK_TEXT(pose_at(puppet, "strafe", 1.5, -7), "right 0 at 0.75, idle 0 at 0.25");
    CHECK_TEXT(pose_at(puppet, "strafe", 1e308, 1e300), "right 0 at 1");
    CHECK_TEXT(pose_at(puppet, "strafe", -3, 1e308), "forward 0 at 1");
    double x, y;
    OK(kkr_puppet_blend_2d(puppet, "strafe", &x, &y));
    CHECK(x == -3 && y == 1e308);
}

TEST(the_three_clips_of_a_2d_blend_share_a_pass_of_their_weighted_length) {
    kkr_puppet puppet = quiet_ranger("strafe");
    OK(kkr_puppet_set_blend_2d(puppet, "strafe", 0.4, 1));
    OK(kkr_puppet_advance(puppet, (0.5 * 1 + 0.3 * 2 + 0.2 * 0.8) / 2));
    CHECK_TEXT(pose_of(puppet), "forward 0.5 at 0.5, idle 1 at 0.3, right 0.4 at 0.2");
}

static kkr_puppet blending(const char *points) {
    char text[512];
    sprintf(text, "clips = { a = 1, b = 1, c = 1, d = 1 }\nblends.m = [%s]", points);
    kkr_puppet puppet;
    OK(kkr_puppet_create(new_world(), animset_from(text), &puppet));
    OK(kkr_puppet_loop(puppet, "m", NULL));
    return puppet;
}

TEST(points_on_one_line_work_as_a_1d_blend_does_though_decimals_are_not_exact) {
    kkr_puppet puppet =
        blending("{ clip = 'a', at = [0, 0] }, { clip = 'b', at = [0.1, 0.3] },"
                 "{ clip = 'c', at = [0.2, 0.6] }, { clip = 'd', at = [0.3, 0.9] }");
    CHECK_TEXT(pose_at(puppet, "m", 0.125, 0.375), "b 0 at 0.75, c 0 at 0.25");
    CHECK_TEXT(pose_at(puppet, "m", 0.125 + 3, 0.375 - 1), "b 0 at 0.75, c 0 at 0.25");
    CHECK_TEXT(pose_at(puppet, "m", 0.125 - 3, 0.375 + 1), "b 0 at 0.75, c 0 at 0.25");
    CHECK_TEXT(pose_at(puppet, "m", 5, 5), "d 0 at 1");
    CHECK_TEXT(pose_at(blending("{ clip = 'c', at = [1, 1] }"), "m", 5, 5), "c 0 at 1");
}

TEST(a_2d_blend_is_triangulated_by_the_delaunay_rule) {
    kkr_puppet puppet = blending("{ clip = 'a', at = [-4, 0] }, { clip = 'b', at = [4, 0] },"
                                 "{ clip = 'c', at = [0, 1] }, { clip = 'd', at = [0, -1] }");
    CHECK_TEXT(pose_at(puppet, "m", 0, 0.5), "c 0 at 0.75, d 0 at 0.25");
}

TEST(a_clip_at_two_points_of_a_triangle_is_in_the_pose_once) {
    kkr_puppet puppet = blending(
        "{ clip = 'a', at = [0, 0] }, { clip = 'a', at = [1, 0] }, { clip = 'b', at = [0, 1] }");
    CHECK_TEXT(pose_at(puppet, "m", 0.3, 0.4), "a 0 at 0.6, b 0 at 0.4");
}

TEST(the_weights_of_random_points_give_the_nearest_place_that_they_can) {
    for (int seed = 0; seed < seeds(100) && !has_failed(); seed++) {
        static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
        uint64_t random = (uint64_t)seed;
        size_t count = 1 + random_below(&random, COUNT_OF(names));
        double at[COUNT_OF(names)][2];
        kkr_animset_builder builder;
        kkr_animset animset;
        OK(kkr_animset_builder_create(&builder));
        for (size_t point = 0; point < count; point++) {
            at[point][0] = 0.1 * (double)(point / 2);
            at[point][1] = 0.3 * (double)(2 * random_below(&random, 2) + point % 2);
            OK(kkr_animset_builder_set_clip(builder, names[point], 1));
        }
        OK(kkr_animset_builder_set_blend_2d(builder, "m", names, &at[0][0], count));
        OK(kkr_animset_builder_build(builder, NULL, 0, NULL, &animset));
        OK(kkr_animset_builder_destroy(builder));
        kkr_world world = new_world();
        kkr_puppet puppet;
        OK(kkr_puppet_create(world, animset, &puppet));
        OK(kkr_puppet_loop(puppet, "m", NULL));
        for (int round = 0; round < 40; round++) {
            double x = random_below(&random, 50) / 100.0 - 0.1,
                   y = random_below(&random, 24) / 20.0 - 0.1;
            double place[2] = {0, 0};
            kkr_pose_entry pose[3];
            size_t entries;
            OK(kkr_puppet_set_blend_2d(puppet, "m", x, y));
            OK(kkr_puppet_pose(puppet, pose, sizeof *pose, COUNT_OF(pose), &entries));
            while (entries-- > 0) {
                place[0] += pose[entries].weight * at[pose[entries].clip_index][0];
                place[1] += pose[entries].weight * at[pose[entries].clip_index][1];
            }
            /* The place is the nearest in the hull if no point lies beyond it toward the value. */
            for (size_t point = 0; point < count; point++) {
                CHECK((x - place[0]) * (at[point][0] - place[0]) +
                          (y - place[1]) * (at[point][1] - place[1]) <
                      1e-9);
            }
        }
        OK(kkr_world_destroy(world));
        OK(kkr_animset_release(animset));
    }
}

TEST(a_blend_is_set_with_as_many_finite_values_as_it_has_axes) {
    kkr_puppet puppet = quiet_ranger("strafe");
    REFUSED(kkr_puppet_set_blend(puppet, "strafe", 1), KKR_ERR_ARGUMENT, "is a 2D blend");
    REFUSED(kkr_puppet_set_blend_2d(puppet, "turn", 1, 1), KKR_ERR_ARGUMENT, "is a 1D blend");
    REFUSED(kkr_puppet_set_blend_2d(puppet, "strafe", 1, NAN), KKR_ERR_ARGUMENT, "y is NaN");
    REFUSED(kkr_puppet_set_blend_2d(puppet, "idle", 1, 1), KKR_ERR_ARGUMENT, "no blend");
    CHECK_TEXT(pose_of(puppet), "idle 0 at 1");
}

static double weight_of(kkr_puppet puppet, const char *clip) {
    kkr_pose_entry pose[KKR_MAX_OVERLAY_POSE_ENTRIES];
    size_t count;
    OK(kkr_puppet_pose(puppet, pose, sizeof *pose, COUNT_OF(pose), &count));
    double weight = 0;
    while (count-- > 0) {
        weight += strcmp(pose[count].clip, clip) == 0 ? pose[count].weight : 0;
    }
    return weight;
}

TEST(a_smoothed_blend_reaches_a_new_value_in_its_smoothing_time_without_a_jump) {
    kkr_puppet puppet = quiet_ranger("glide");
    OK(kkr_puppet_advance(puppet, 0.1));
    for (int step = 0; step < 10; step++) {
        OK(kkr_puppet_set_blend_2d(puppet, "glide", 0, 2));
        CHECK_NEAR(weight_of(puppet, "forward"), step * 0.075);
        OK(kkr_puppet_advance(puppet, 0.03));
    }
    CHECK_TEXT(kkr_puppet_clip(puppet), "forward");
    OK(kkr_puppet_set_blend_2d(puppet, "glide", 2, 0));
    CHECK_NEAR(weight_of(puppet, "forward"), 0.75);
    OK(kkr_puppet_advance(puppet, 0.2));
    CHECK_NEAR(weight_of(puppet, "forward"), 0.375);
    OK(kkr_puppet_advance(puppet, 0.2));
    CHECK(weight_of(puppet, "right") == 1);
}

TEST(a_smoothed_blend_starts_at_the_value_that_it_is_given_before_its_first_advance) {
    CHECK_TEXT(pose_at(quiet_ranger("glide"), "glide", 2, 0), "right 0 at 1");
}

static int passes, steps, dust_opened, dust_closed;

static void count_each_pass(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)user, (void)puppet;
    steps += event->flag == STEP;
    dust_opened += event->flag == DUST && event->kind == KKR_PUPPET_CUE;
    dust_closed += event->kind == KKR_PUPPET_CLOSED;
    CHECK(dust_opened - dust_closed == 0 || dust_opened - dust_closed == 1);
    if (event->kind == KKR_PUPPET_LOOPED) {
        CHECK(steps == 2 && dust_opened == 1 && dust_closed == 1);
        steps = dust_opened = dust_closed = 0;
        passes++;
    }
}

TEST(each_shared_cue_and_window_comes_once_a_pass_however_the_value_and_the_loop_waver) {
    static const char *const motions[] = {"strafe", "glide", "turn", "forward", "right"};
    for (int seed = 0; seed < seeds(60) && !has_failed(); seed++) {
        uint64_t random = (uint64_t)seed;
        kkr_world world = new_world();
        kkr_puppet puppet = new_ranger(world);
        OK(kkr_puppet_listen(puppet, count_each_pass));
        kkr_loop_options options = loop_options(0.1);
        options.sync = "feet";
        options.rate = seed % 3 ? 1 : -1;
        options.overlay = seed % 4 ? NULL : "upper";
        passes = steps = dust_opened = dust_closed = 0;
        for (int frame = 0; frame < 400; frame++) {
            /* The idle clip, which has no cues, is at times the heaviest, but never half the mix.
             */
            double share = random_below(&random, 101) / 100.0,
                   reach = 1.1 + random_below(&random, 10) / 10.0;
            OK(kkr_puppet_set_blend_2d(puppet, "strafe", share * reach, (1 - share) * reach));
            OK(kkr_puppet_set_blend_2d(puppet, "glide", share * reach, (1 - share) * reach));
            OK(kkr_puppet_set_blend(puppet, "turn", share));
            if (frame == 0 || random_below(&random, 20) == 0) {
                OK(kkr_puppet_loop(puppet, motions[random_below(&random, 5)], &options));
            }
            OK(kkr_world_update(world, random_below(&random, 4) * FRAME));
        }
        CHECK(passes >= 5);
        OK(kkr_puppet_listen(puppet, NULL));
        OK(kkr_world_destroy(world));
    }
}

TEST(a_step_that_a_blend_skips_under_a_one_shot_is_raised_when_the_loop_goes_on) {
    kkr_puppet puppet = quiet_ranger("strafe");
    OK(kkr_puppet_set_blend_2d(puppet, "strafe", 0, 2));
    OK(kkr_puppet_advance(puppet, 0.15));
    OK(kkr_puppet_once(puppet, "aim", NULL));
    OK(kkr_puppet_set_blend_2d(puppet, "strafe", -2, 0));
    OK(kkr_puppet_advance(puppet, 0.9));
    CHECK_INT(kkr_puppet_cue_total(puppet, STEP), 0);
    OK(kkr_puppet_advance(puppet, 0.1));
    CHECK_INT(kkr_puppet_cue_total(puppet, STEP), 1);
}

static void loop_in_group(kkr_puppet puppet, const char *clip, const char *sync) {
    kkr_loop_options options = loop_options(0.4);
    options.sync = sync;
    OK(kkr_puppet_loop(puppet, clip, &options));
}

TEST(loops_of_one_sync_group_keep_their_phase_and_fade_in_step) {
    kkr_puppet puppet = new_ranger(new_world());
    loop_in_group(puppet, "forward", "feet");
    OK(kkr_puppet_advance(puppet, 0.5));
    clear_story();
    loop_in_group(puppet, "idle", "feet");
    OK(kkr_puppet_advance(puppet, 0.2));
    CHECK_TEXT(pose_of(puppet), "idle 1.2 at 0.5, forward 0.6 at 0.5");
    CHECK_STORY("started idle");
    OK(kkr_puppet_advance(puppet, 0.2));
    loop_in_group(puppet, "aim", "hands");
    CHECK(kkr_puppet_time(puppet) == 0);
    OK(kkr_puppet_advance(puppet, 0.5));
    loop_in_group(puppet, "idle", NULL);
    CHECK(kkr_puppet_time(puppet) == 0);
}
