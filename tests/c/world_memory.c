/* A world gives back the memory of a crowd that has gone, and goes on as if it had not. */
#include "binders.h"
#include "puppets.h"
#include "trees.h"

enum { CROWD = 20000 };

static const char *const NAP = "[[state]]\npath = 'Nap'\ntasks = [{ task = 'wait', seconds = 1 }]\n"
                               "transitions = [{ on = 'succeeded', to = 'Up' }]\n"
                               "[[state]]\npath = 'Up'\n";

static kkr_tree trees[CROWD];

static void spawn_trees(kkr_world world, kkr_tree_asset asset) {
    OK(kkr_tree_create_many(world, asset, NULL, CROWD, NULL, trees));
    for (int at = 0; at < CROWD; at++) {
        OK(kkr_tree_start(trees[at], 1));
    }
}

static void destroy_trees_but(int first, int second) {
    for (int at = 0; at < CROWD; at++) {
        if (at != first && at != second) {
            OK(kkr_tree_destroy(trees[at]));
        }
    }
}

static void remove_the_meter(void) {
    clean_up();
    OK(kkr_set_allocator(NULL, NULL, NULL));
}

TEST(the_memory_of_a_destroyed_crowd_of_each_part_is_given_back) {
    static kkr_binder binders[CROWD];
    static kkr_puppet puppets[CROWD];
    static kkr_caster casters[CROWD];
    meter_library(256 << 20);
    kkr_world world = new_world();
    kkr_tree_asset asset = load_tree(new_schema(), NAP, NULL);
    kkr_animset animset = knight_animset();
    size_t empty = bytes_held();

    spawn_trees(world, asset);
    OK(kkr_puppet_create_many(world, animset, CROWD, NULL, puppets));
    for (int at = 0; at < CROWD; at++) {
        OK(kkr_binder_create(world, 2, NULL, &binders[at]));
        OK(kkr_instance_set_name(KKR_INSTANCE(binders[at]), "door"));
        OK(kkr_instance_set_time_scale(KKR_INSTANCE(binders[at]), 0.5));
        OK(kkr_caster_create(world, NULL, &casters[at]));
        OK(kkr_puppet_loop(puppets[at], "walk", NULL));
    }
    OK(kkr_world_update(world, 1));
    size_t full = bytes_held() - empty;

    destroy_trees_but(0, CROWD - 1);
    for (int at = 0; at < CROWD; at++) {
        OK(kkr_binder_destroy(binders[at]));
        OK(kkr_puppet_destroy(puppets[at]));
        OK(kkr_caster_destroy(casters[at]));
    }
    run_frames(world, 1);
    /* The table of handles stays, because it tells a stale handle from a new one. */
    CHECK(bytes_held() - empty < full / 20);
    remove_the_meter();
}

TEST(the_survivors_of_a_crowd_keep_their_ids_and_timers_and_new_trees_fill_the_gaps) {
    kkr_world world = new_world();
    kkr_tree_asset asset = load_tree(new_schema(), NAP, NULL);
    spawn_trees(world, asset);
    run_frames(world, 1);
    destroy_trees_but(300, 9000);
    run_frames(world, 58);
    CHECK_TEXT(kkr_tree_state(trees[9000]), "Nap");
    run_frames(world, 1);
    CHECK_TEXT(kkr_tree_state(trees[300]), "Up");
    CHECK_TEXT(kkr_tree_state(trees[9000]), "Up");
    REFUSED(kkr_tree_start(trees[5000], 1), KKR_ERR_HANDLE, "destroyed");

    spawn_trees(world, asset);
    CHECK_INT(kkr_instance_local_id(KKR_INSTANCE(trees[299])), 299);
    CHECK_INT(kkr_instance_local_id(KKR_INSTANCE(trees[300])), 301);
    CHECK_INT(kkr_instance_local_id(KKR_INSTANCE(trees[CROWD - 1])), CROWD + 1);
    run_frames(world, 60);
    size_t awake;
    OK(kkr_world_trees_in(world, asset, "Up", NULL, sizeof(kkr_member), 0, &awake));
    CHECK_INT(awake, CROWD + 2);
}

TEST(a_restore_brings_back_a_crowd_whose_pages_were_freed) {
    kkr_world world = new_world();
    spawn_trees(world, load_tree(new_schema(), NAP, NULL));
    OK(kkr_instance_set_name(KKR_INSTANCE(trees[5000]), "sleepy"));
    run_frames(world, 30);
    kkr_snapshot crowded, deserted;
    OK(kkr_snapshot_create(world, &crowded));
    uint64_t hash = kkr_world_hash(world);

    destroy_trees_but(7, 12000);
    run_frames(world, 1);
    OK(kkr_snapshot_create(world, &deserted));
    OK(kkr_snapshot_restore(crowded));
    CHECK(kkr_world_hash(world) == hash);
    CHECK_CONTAINS(kkr_instance_describe(KKR_INSTANCE(trees[5000])), "sleepy");
    run_frames(world, 30);
    for (int at = 0; at < CROWD; at += 100) {
        CHECK_TEXT(kkr_tree_state(trees[at]), "Up");
    }

    OK(kkr_snapshot_restore(deserted));
    REFUSED(kkr_tree_start(trees[5000], 1), KKR_ERR_HANDLE, "destroyed");
    run_frames(world, 29);
    CHECK_TEXT(kkr_tree_state(trees[12000]), "Up");
}

TEST(a_snapshot_that_is_retaken_gives_back_the_memory_of_a_crowd_too) {
    meter_library(256 << 20);
    kkr_world world = new_world();
    kkr_tree_asset asset = load_tree(new_schema(), NAP, NULL);
    size_t empty = bytes_held();
    spawn_trees(world, asset);
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    OK(kkr_snapshot_restore(snapshot));
    size_t full = bytes_held() - empty;

    destroy_trees_but(0, 1);
    run_frames(world, 1);
    OK(kkr_snapshot_retake(snapshot));
    OK(kkr_snapshot_restore(snapshot));
    CHECK(bytes_held() - empty < full / 20);
    remove_the_meter();
}

TEST(a_crowd_that_comes_and_goes_in_every_frame_does_not_allocate_in_every_frame) {
    kkr_world world = new_world();
    kkr_binder original = new_binder(world, NULL), clones[2000];
    int frames_that_allocate = 0;
    for (int frame = 0; frame < 50; frame++) {
        size_t before = allocations();
        for (size_t at = 0; at < COUNT_OF(clones); at++) {
            OK(kkr_binder_clone(original, NULL, &clones[at]));
        }
        for (size_t at = 0; at < COUNT_OF(clones); at++) {
            OK(kkr_binder_destroy(clones[at]));
        }
        run_frames(world, 1);
        frames_that_allocate += allocations() > before;
    }
    CHECK(frames_that_allocate <= 2);
}

TEST(member_lists_that_nobody_asks_for_any_more_are_forgotten) {
    meter_library(256 << 20);
    kkr_world world = new_world();
    new_binder(world, NULL);
    size_t count, settled = 0;
    for (uint32_t group = 0; group < 5120; group++) {
        OK(kkr_world_binders_in(world, group, 0, NULL, sizeof(kkr_member), 0, &count));
        run_frames(world, 1);
        clear_story();
        settled = group == 1023 ? bytes_held() : settled;
    }
    CHECK(bytes_held() <= settled + settled / 4);
    remove_the_meter();
}
