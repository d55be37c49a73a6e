/* The first format's sample file, from load to end. */
#include "trees.h"

TEST(a_guard_patrols_hears_a_loud_noise_and_calms_down) {
    kkr_world world = new_world();
    kkr_tree guard =
        start_tree(world, (kkr_schema){0}, read_file("tests/fixtures/tree/v1/guard.tree.toml"));
    CHECK_TEXT(kkr_tree_state(guard), "Patrol/Idle");
    run_frames(world, 59);
    CHECK_NEAR(kkr_tree_time_in_state(guard, "Patrol/Idle"), 59 * FRAME);
    run_frames(world, 1);
    CHECK_NEAR(kkr_tree_time_in_state(guard, "Patrol/Idle"), 0);

    OK(send_with(guard, "noise.steps", "volume", kkr_value_float(0.2)));
    run_frames(world, 1);
    CHECK(kkr_tree_is_active(guard, "Patrol"));
    OK(send_with(guard, "noise.crash", "volume", kkr_value_int(1)));
    run_frames(world, 1);
    CHECK(kkr_tree_is_active(guard, "Alert"));
    CHECK_STORY("log: who goes there?");

    run_frames(world, 300);
    CHECK(kkr_tree_is_active(guard, "Alert"));
    run_frames(world, 1);
    CHECK_TEXT(kkr_tree_state(guard), "Patrol/Idle");
    OK(kkr_tree_stop(guard));
    CHECK_INT(kkr_tree_status(guard), KKR_STOPPED);
}
