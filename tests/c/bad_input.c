/* Bad input gets an error that names the cause, and changes nothing. */
#include "binders.h"
#include "puppets.h"

#include <math.h>

static kkr_world world;
static kkr_binder binder;
static kkr_puppet puppet;
static kkr_snapshot before;

static void set_the_scene(void) {
    world = new_world();
    binder = new_binder(world, NULL);
    puppet = new_puppet(world);
    OK(kkr_puppet_loop(puppet, "move", NULL));
    run_frames(world, 3);
    OK(kkr_snapshot_create(world, &before));
    clear_story();
}

static void check_nothing_changed(void) {
    CHECK_TEXT(kkr_snapshot_diff(before), "");
    OK(kkr_last_result());
    CHECK_STORY("");
}

#define BAD(call, cause) REFUSED(call, KKR_ERR_ARGUMENT, cause)

TEST(a_message_names_the_function_the_instance_and_the_cause) {
    set_the_scene();
    CHECK_INT(kkr_binder_request(binder, 3), KKR_ERR_ARGUMENT);
    CHECK_TEXT(kkr_last_error(),
               "kkr_binder_request: binder 0: state 3 is out of range: the states are 0 to 2");
    CHECK_INT(kkr_puppet_once(puppet, "slsh", NULL), KKR_ERR_ARGUMENT);
    CHECK_TEXT(kkr_last_error(), "kkr_puppet_once: puppet 0: its animset has no clip \"slsh\"");
    BAD(kkr_puppet_loop(puppet, "", NULL), "no clip \"\"");
    BAD(kkr_puppet_once(puppet, "move", NULL), "\"move\" is a blend");
    BAD(kkr_puppet_set_blend(puppet, "walk", 1), "no blend \"walk\"");
    BAD(kkr_binder_bind(binder, -1, NULL, NULL, NULL), "state -1 is out of range");
    BAD(kkr_binder_request_after(binder, INT32_MAX, 1), "state 2147483647 is out of range");
    BAD(kkr_binder_set_state_name(binder, 65536, "x"), "state 65536 is out of range");
    check_nothing_changed();
}

TEST(null_pointers_are_refused) {
    set_the_scene();
    size_t count;
    BAD(kkr_world_create(NULL, NULL), "kkr_world_create: out is a null pointer");
    BAD(kkr_world_options_init(NULL, sizeof(kkr_world_options)), "options is a null pointer");
    BAD(kkr_binder_create(world, 1, NULL, NULL), "out is a null pointer");
    BAD(kkr_binder_clone(binder, NULL, NULL), "out is a null pointer");
    BAD(kkr_binder_clone_many(binder, 1, NULL, NULL), "out is a null pointer");
    BAD(kkr_binder_set_state_name(binder, 0, NULL), "name is a null pointer");
    BAD(kkr_puppet_create(world, knight_animset(), NULL), "out is a null pointer");
    BAD(kkr_puppet_loop(puppet, NULL, NULL), "clip is a null pointer");
    BAD(kkr_puppet_once_intent(puppet, NULL, NULL), "intent is a null pointer");
    BAD(kkr_puppet_pose(puppet, NULL, sizeof(kkr_pose_entry), 1, &count), "out is a null pointer");
    BAD(kkr_world_poses(world, NULL, 0, 0, NULL), "count is a null pointer");
    BAD(kkr_snapshot_create(world, NULL), "out is a null pointer");
    check_nothing_changed();
}

TEST(null_stale_forged_and_wrong_kind_handles_are_refused) {
    set_the_scene();
    kkr_world gone = new_world();
    kkr_binder stale = new_binder(gone, NULL);
    OK(kkr_world_destroy(gone));
    new_binder(new_world(), NULL);
    const uint64_t ids[] = {0,
                            1,
                            UINT64_MAX,
                            stale.id,
                            binder.id + 1,
                            binder.id + (1ull << 32),
                            binder.id & UINT32_MAX,
                            puppet.id,
                            world.id,
                            before.id};
    for (size_t at = 0; at < COUNT_OF(ids); at++) {
        kkr_binder bad = {ids[at]}, clone = binder;
        REFUSED(kkr_binder_update(bad, FRAME), KKR_ERR_HANDLE,
                "kkr_binder_update: the binder handle");
        CHECK_INT(kkr_binder_destroy(bad), KKR_ERR_HANDLE);
        CHECK_INT(kkr_binder_post_request(bad, 0), KKR_ERR_HANDLE);
        CHECK_INT(kkr_binder_clone(bad, NULL, &clone), KKR_ERR_HANDLE);
        CHECK_INT(clone.id, 0);
        CHECK_INT(kkr_binder_state(bad), -1);
        CHECK_INT(kkr_last_result(), KKR_ERR_HANDLE);
    }
    kkr_puppet out;
    REFUSED(kkr_puppet_advance((kkr_puppet){binder.id}, 1), KKR_ERR_HANDLE, "another kind: binder");
    REFUSED(kkr_puppet_create(world, (kkr_animset){world.id}, &out), KKR_ERR_HANDLE, "animset");
    REFUSED(kkr_instance_set_paused(KKR_INSTANCE(world), true), KKR_ERR_HANDLE, "kind: world");
    REFUSED(kkr_world_update((kkr_world){0}, 1), KKR_ERR_HANDLE, "the world handle is null");
    CHECK_TEXT(kkr_puppet_clip((kkr_puppet){0}), "");
    CHECK(kkr_puppet_time((kkr_puppet){0}) == 0 && kkr_world_hash(gone) == 0);
    check_nothing_changed();
}

TEST(no_handle_is_issued_twice_across_worlds_and_shutdowns) {
    static uint64_t issued[600];
    for (size_t at = 0; at < COUNT_OF(issued); at += 2) {
        OK(kkr_world_create(NULL, &world));
        OK(kkr_binder_create(world, 1, NULL, &binder));
        for (size_t earlier = 0; earlier < at; earlier++) {
            CHECK(issued[earlier] != world.id && issued[earlier] != binder.id);
        }
        issued[at] = world.id;
        issued[at + 1] = binder.id;
        BAD(kkr_shutdown(), "worlds still exist (1)");
        OK(kkr_world_destroy(world));
        OK(at % 20 ? KKR_OK : kkr_shutdown());
    }
}

TEST(negative_nan_and_overflowing_numbers_are_refused) {
    set_the_scene();
    const double numbers[] = {-1e-9, NAN, INFINITY, -INFINITY, 1e300, 1e10};
    for (size_t at = 0; at < COUNT_OF(numbers); at++) {
        double bad = numbers[at];
        kkr_loop_options loop = loop_options(bad);
        kkr_once_options once = once_options(0, bad);
        BAD(kkr_world_update(world, bad), "dt is");
        BAD(kkr_binder_update(binder, bad), "dt is");
        BAD(kkr_puppet_advance(puppet, bad), "dt is");
        BAD(kkr_binder_request_after(binder, 1, bad), "seconds is");
        BAD(kkr_puppet_set_speed(puppet, bad), "speed is");
        BAD(kkr_world_set_time_scale(world, bad), "the time scale is");
        BAD(kkr_instance_set_time_scale(KKR_INSTANCE(binder), bad), "binder 0: the time scale is");
        BAD(kkr_puppet_loop(puppet, "walk", &loop), "fade is");
        BAD(kkr_puppet_once(puppet, "slash", &once), "fade_back is");
    }
    BAD(kkr_puppet_set_blend(puppet, "move", NAN), "value is NaN");
    BAD(kkr_instance_set_frames_per_update(KKR_INSTANCE(puppet), 0), "it must be 1 to 240");
    check_nothing_changed();
}

TEST(a_clock_that_would_overflow_is_refused_and_the_largest_numbers_do_no_harm) {
    set_the_scene();
    kkr_loop_options loop = loop_options(6e9);
    loop.rate = 6e9;
    OK(kkr_puppet_set_speed(puppet, 6e9));
    OK(kkr_puppet_set_blend(puppet, "move", 1));
    OK(kkr_puppet_loop(puppet, "move", &loop));
    OK(kkr_instance_set_time_scale(KKR_INSTANCE(puppet), 6e9));
    OK(kkr_binder_request_after(binder, 1, 6e9));
    OK(kkr_world_update(world, 6e9));
    BAD(kkr_world_update(world, 6e9), "past 207 years");
    OK(kkr_puppet_loop(puppet, "run", &loop));
    OK(kkr_puppet_advance(puppet, 6e9));
    OK(kkr_binder_update(binder, 6e9));
    OK(kkr_instance_set_time_scale(KKR_INSTANCE(binder), 6e9));
    BAD(kkr_binder_update(binder, 6e9), "past 207 years");
    run_frames(world, 2);
    CHECK_CONTAINS(pose_of(puppet), "run");
}

TEST(text_that_is_not_utf8_is_refused) {
    set_the_scene();
    BAD(kkr_puppet_loop(puppet, "wa\xff", NULL), "clip is not UTF-8: \"wa\\xff\"");
    BAD(kkr_puppet_loop_intent(puppet, "\xc3", NULL), "intent is not UTF-8");
    BAD(kkr_binder_set_state_name(binder, 0, "\xed\xa0\x80"), "name is not UTF-8");
    check_nothing_changed();
}

TEST(absurd_sizes_are_refused_and_a_long_message_is_cut_between_characters) {
    static char long_name[70000];
    set_the_scene();
    kkr_binder out;
    size_t count;
    kkr_pose_entry entry;
    kkr_world_options options;
    kkr_trace_options trace;
    BAD(kkr_binder_create(world, INT32_MAX, NULL, &out), "a binder has at most 32767");
    BAD(kkr_binder_reset(binder, 32768), "a binder has at most 32767");
    BAD(kkr_binder_clone_many(binder, SIZE_MAX, NULL, &out), "count is");
    BAD(kkr_world_poses(world, &entry, SIZE_MAX, 2, &count), "no array has stride");
    BAD(kkr_world_poses(world, &entry, 0, 1, &count), "no array has stride 0");
    BAD(kkr_world_options_init(&options, SIZE_MAX), "size is");
    OK(kkr_world_options_init(&options, sizeof options));
    options.mailbox_capacity = UINT32_MAX;
    kkr_world refused;
    BAD(kkr_world_create(&options, &refused), "mailbox_capacity is 4294967295");
    OK(kkr_trace_options_init(&trace, sizeof trace));
    trace.capacity = SIZE_MAX;
    BAD(kkr_world_start_trace(world, &trace), "below 1 GiB");

    for (size_t at = 0; at + 3 < sizeof long_name; at += 3) {
        memcpy(long_name + at, "\xe2\x82\xac", 3);
    }
    BAD(kkr_puppet_loop(puppet, long_name, NULL), "clip is longer than 65535 bytes");
    long_name[9000] = '\0';
    BAD(kkr_puppet_loop(puppet, long_name, NULL), "its animset has no clip");
    CHECK(kkr_name_id(kkr_last_error()) != 0);
    check_nothing_changed();
}

TEST(an_options_struct_is_touched_only_up_to_its_size) {
    set_the_scene();
    size_t short_size = offsetof(kkr_loop_options, fade);
    void *older = malloc(short_size);
    OK(kkr_loop_options_init(older, short_size));
    OK(kkr_puppet_loop(puppet, "walk", older));
    CHECK_TEXT(pose_of(puppet), "walk 0 at 1");
    free(older);

    struct {
        kkr_loop_options known;
        double added_later;
    } newer = {.added_later = 7};
    OK(kkr_loop_options_init(&newer.known, sizeof newer));
    CHECK(newer.known.size == sizeof newer && newer.known.rate == 1 && newer.added_later == 0);
    OK(kkr_puppet_loop(puppet, "run", &newer.known));

    kkr_loop_options never_initialised = {0};
    BAD(kkr_puppet_loop(puppet, "idle", &never_initialised), "with its init function");
    CHECK_INT(kkr_abi_version(), KKR_ABI_VERSION);
}
