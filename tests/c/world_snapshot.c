/* Snapshots, destructors, the hash and the diff. */
#include "binders.h"
#include "puppets.h"

static kkr_snapshot snapshot_of(kkr_world world) {
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    return snapshot;
}

static void note_differences(kkr_world world) {
    static const char *const changes[] = {"appeared", "vanished", "changed"};
    kkr_difference differences[8];
    size_t count;
    OK(kkr_world_differences(world, differences, sizeof *differences, 8, &count));
    for (size_t at = 0; at < count; at++) {
        const Script *script = differences[at].user;
        note("%s %s", script ? script->name : "someone", changes[differences[at].kind]);
    }
}

TEST(a_rollback_across_a_state_change_fires_no_enter_twice_and_gives_the_net_change) {
    static Script guard_script = {.name = "guard"}, door_script = {.name = "door"};
    kkr_world world = new_world();
    kkr_binder guard = new_binder(world, &guard_script), door = new_binder(world, &door_script);
    run_frames(world, 1);
    kkr_snapshot snapshot = snapshot_of(world);
    OK(kkr_binder_request(guard, 1));
    OK(kkr_binder_request(door, 1));
    run_frames(world, 1);
    kkr_snapshot after_the_change = snapshot_of(world);
    run_frames(world, 1);
    clear_story();

    OK(kkr_snapshot_restore(after_the_change));
    run_frames(world, 1);
    note_differences(world);
    CHECK_STORY("guard update 1, door update 1");

    /* The late input says that the guard never changed. */
    OK(kkr_snapshot_restore(snapshot));
    note_differences(world);
    CHECK_STORY("guard changed, door changed");
    OK(kkr_binder_request(door, 1));
    run_frames(world, 1);
    note_differences(world);
    CHECK_STORY("guard update 0, door exit 0, door enter 1, door update 1, guard changed");
}

TEST(a_restore_brings_back_the_destroyed_under_their_old_handles_and_removes_the_new) {
    static Script old_script = {.name = "old"}, new_script = {.name = "new"};
    kkr_world world = new_world();
    kkr_binder old = new_binder(world, &old_script);
    run_frames(world, 1);
    kkr_snapshot snapshot = snapshot_of(world);
    OK(kkr_binder_destroy(old));
    kkr_binder created = new_binder(world, &new_script);
    run_frames(world, 1);
    uint64_t hash = kkr_world_hash(world);
    clear_story();

    OK(kkr_snapshot_restore(snapshot));
    note_differences(world);
    CHECK_STORY("new vanished, old appeared");
    CHECK_INT(kkr_binder_state(old), 0);
    CHECK_INT(kkr_binder_request(created, 1), KKR_ERR_HANDLE);

    OK(kkr_binder_destroy(old));
    kkr_binder replayed = new_binder(world, &new_script);
    run_frames(world, 1);
    CHECK(replayed.id != created.id && !kkr_instance_exists(KKR_INSTANCE(created)));
    CHECK(kkr_world_hash(world) == hash);
}

TEST(a_later_snapshot_can_be_restored_after_an_earlier_one) {
    kkr_world world = new_world();
    kkr_snapshot empty = snapshot_of(world);
    static kkr_puppet puppets[600];
    OK(kkr_puppet_create_many(world, knight_animset(), COUNT_OF(puppets), NULL, puppets));
    OK(kkr_puppet_loop(puppets[599], "walk", NULL));
    run_frames(world, 30);
    kkr_snapshot full = snapshot_of(world);
    OK(kkr_snapshot_restore(empty));
    CHECK_INT(kkr_puppet_advance(puppets[599], 1), KKR_ERR_HANDLE);
    OK(kkr_snapshot_restore(full));
    run_frames(world, 15);
    CHECK_INT(kkr_puppet_cue_count(puppets[599], STEP), 1);
}

TEST(a_restore_brings_back_bindings_and_an_animset_that_was_released) {
    kkr_world world = new_world();
    kkr_binder binder = new_binder(world, NULL);
    kkr_puppet puppet = new_puppet(world);
    OK(kkr_puppet_loop(puppet, "idle", NULL));
    kkr_snapshot snapshot = snapshot_of(world);
    OK(kkr_binder_bind(binder, 0, NULL, NULL, NULL));
    OK(kkr_puppet_destroy(puppet));
    OK(kkr_snapshot_restore(snapshot));
    run_frames(world, 1);
    CHECK_STORY("enter 0, update 0, started idle");
}

TEST(undelivered_posts_stay_through_a_restore) {
    kkr_world world = new_world();
    kkr_binder binder = new_binder(world, NULL);
    kkr_snapshot snapshot = snapshot_of(world);
    OK(kkr_binder_post_request(binder, 2));
    OK(kkr_binder_post_request(new_binder(world, NULL), 1));
    OK(kkr_snapshot_restore(snapshot));
    new_binder(world, NULL);
    run_frames(world, 1);
    CHECK_STORY("enter 2, update 2, enter 0, update 0");
}

static void free_script(void *user) {
    note("free %s", ((Script *)user)->name);
    free(user);
}

static kkr_binder owning_binder(kkr_world world, const char *name) {
    Script *script = calloc(1, sizeof *script);
    script->name = name;
    kkr_binder binder = new_binder(world, NULL);
    OK(kkr_instance_set_user(KKR_INSTANCE(binder), script, free_script));
    OK(kkr_binder_bind_update(binder, 0, NULL));
    OK(kkr_binder_update(binder, FRAME));
    clear_story();
    return binder;
}

TEST(a_destructor_runs_once_when_no_instance_and_no_snapshot_holds_the_pointer) {
    kkr_world world = new_world();
    kkr_binder binder = owning_binder(world, "a");
    kkr_snapshot first = snapshot_of(world), second = snapshot_of(world);
    OK(kkr_binder_destroy(binder));
    OK(kkr_snapshot_restore(first));
    OK(kkr_binder_destroy(binder));
    OK(kkr_snapshot_destroy(first));
    CHECK_STORY("a exit 0, a exit 0");
    OK(kkr_snapshot_retake(second));
    CHECK_STORY("free a");
}

TEST(a_restore_frees_the_user_of_an_instance_that_it_removes_with_no_exit) {
    kkr_world world = new_world();
    kkr_snapshot snapshot = snapshot_of(world);
    owning_binder(world, "a");
    OK(kkr_snapshot_restore(snapshot));
    note_differences(world);
    CHECK_STORY("free a, someone vanished");
}

TEST(instances_that_share_a_pointer_share_its_destructor) {
    kkr_world world = new_world();
    kkr_binder binder = owning_binder(world, "a"), clone;
    void *user = kkr_instance_user(KKR_INSTANCE(binder));
    kkr_puppet puppet = new_puppet(world);
    OK(kkr_binder_clone(binder, user, &clone));
    OK(kkr_instance_set_user(KKR_INSTANCE(puppet), user, free_script));
    OK(kkr_binder_destroy(binder));
    OK(kkr_puppet_destroy(puppet));
    CHECK_STORY("a exit 0");
    OK(kkr_instance_set_user(KKR_INSTANCE(clone), NULL, NULL));
    CHECK_STORY("free a");
}

TEST(a_world_destroys_its_snapshots_and_frees_users_after_all_exits) {
    kkr_world world = new_world();
    kkr_binder gone = owning_binder(world, "gone");
    owning_binder(world, "live");
    kkr_snapshot snapshot = snapshot_of(world);
    OK(kkr_binder_destroy(gone));
    OK(kkr_world_destroy(world));
    CHECK_STORY("gone exit 0, live exit 0, free gone, free live");
    REFUSED(kkr_snapshot_restore(snapshot), KKR_ERR_HANDLE, "the snapshot handle");
}

static kkr_world doomed_world;
static kkr_snapshot kept;

static void destroy_the_world(void *user) {
    (void)user;
    CHECK_INT(kkr_snapshot_restore(kept), KKR_ERR_REENTRANT);
    CHECK_INT(kkr_snapshot_retake(kept), KKR_ERR_REENTRANT);
    OK(kkr_world_destroy(doomed_world));
}

TEST(a_destructor_may_destroy_the_world_but_not_restore_it) {
    doomed_world = new_world();
    owning_binder(doomed_world, "a");
    kept = snapshot_of(doomed_world);
    kkr_puppet puppet = new_puppet(doomed_world);
    OK(kkr_instance_set_user(KKR_INSTANCE(puppet), &kept, destroy_the_world));
    OK(kkr_snapshot_restore(kept));
    CHECK_STORY("a exit 0, free a");
    CHECK_INT(kkr_world_update(doomed_world, FRAME), KKR_ERR_HANDLE);
}

TEST(a_puppet_has_changed_if_a_replay_gives_it_another_clip_or_another_time) {
    static const struct {
        const char *clip;
        int frames;
        size_t differences;
    } replays[] = {{"walk", 6, 0}, {"spin", 6, 1}, {"walk", 7, 1}};
    for (size_t at = 0; at < COUNT_OF(replays); at++) {
        kkr_world world = new_world();
        kkr_puppet puppet = new_puppet(world);
        kkr_snapshot snapshot = snapshot_of(world);
        OK(kkr_puppet_loop(puppet, "walk", NULL));
        run_frames(world, 6);
        OK(kkr_snapshot_restore(snapshot));
        OK(kkr_puppet_loop(puppet, replays[at].clip, NULL));
        run_frames(world, replays[at].frames);
        size_t count;
        OK(kkr_world_differences(world, NULL, 0, 0, &count));
        CHECK_INT(count, replays[at].differences);
    }
}

TEST(equal_worlds_have_equal_hashes_and_a_diff_names_the_first_field_that_differs) {
    kkr_world worlds[2];
    kkr_binder binders[2];
    kkr_puppet puppets[2];
    for (int at = 0; at < 2; at++) {
        worlds[at] = new_world();
        new_binder(worlds[at], NULL);
        binders[at] = new_binder(worlds[at], NULL);
        puppets[at] = new_puppet(worlds[at]);
        OK(kkr_puppet_loop(puppets[at], "walk", NULL));
        run_frames(worlds[at], 6);
    }
    CHECK(kkr_world_hash(worlds[0]) == kkr_world_hash(worlds[1]));
    CHECK_TEXT(kkr_world_diff(worlds[0], worlds[1]), "");
    kkr_snapshot snapshot = snapshot_of(worlds[1]);

    OK(kkr_puppet_advance(puppets[1], 0.1));
    CHECK(kkr_world_hash(worlds[0]) != kkr_world_hash(worlds[1]));
    CHECK_TEXT(kkr_world_diff(worlds[0], worlds[1]), "puppet 0: loop's time: 0.1 s vs 0.2 s");
    OK(kkr_binder_request(binders[1], 2));
    CHECK_TEXT(kkr_snapshot_diff(snapshot), "binder 1: pending state: none vs 2");
    OK(kkr_binder_destroy(binders[0]));
    CHECK_TEXT(kkr_world_diff(worlds[0], worlds[1]), "binder 1: exists: false vs true");
    run_frames(worlds[0], 1);
    CHECK_TEXT(kkr_world_diff(worlds[0], worlds[1]), "world: frame: 7 vs 6");
}
