#include "growth.h"

/* The clip "steps" has `size` cues and the clip "guards" has `size` windows. The flags fall as the
 * time rises, which is the worst order for a sorted list. */
static kkr_animset animset_with_cues(int size) {
    kkr_animset_builder builder;
    kkr_animset animset;
    OK(kkr_animset_builder_create(&builder));
    OK(kkr_animset_builder_set_clip(builder, "steps", 10));
    OK(kkr_animset_builder_set_clip(builder, "guards", 10));
    for (int at = 0; at < size; at++) {
        double time = at * 5.0 / size;
        OK(kkr_animset_builder_add_cue(builder, "steps", time, -at, numbered("step", at)));
        OK(kkr_animset_builder_add_window(builder, "guards", time, 9, -at, numbered("guard", at)));
    }
    OK(kkr_animset_builder_build(builder, NULL, 0, NULL, &animset));
    OK(kkr_animset_builder_destroy(builder));
    return animset;
}

static kkr_puppet looping_puppet(kkr_world world, kkr_animset animset, const char *clip) {
    kkr_puppet puppet;
    OK(kkr_puppet_create(world, animset, &puppet));
    OK(kkr_puppet_loop(puppet, clip, NULL));
    return puppet;
}

GROWTH_TEST(a_hitch_over_many_cues_and_windows, 500) {
    kkr_world world = new_world();
    kkr_puppet puppet = looping_puppet(world, animset_with_cues(size), "steps");
    start_counting();
    OK(kkr_world_update(world, 600));
    OK(kkr_world_update(world, 600));
    OK(kkr_puppet_loop(puppet, "guards", NULL));
    OK(kkr_world_update(world, 607));
    stop_counting();
    CHECK_INT(kkr_puppet_cue_total(puppet, 1 - size), 120 + 61);
}

GROWTH_TEST(swapping_the_animset_with_many_events_and_open_windows, 300) {
    kkr_world world = new_world();
    kkr_puppet puppet = looping_puppet(world, animset_with_cues(size), "guards");
    kkr_animset other = animset_with_cues(size);
    OK(kkr_world_update(world, 607));
    start_counting();
    OK(kkr_puppet_set_animset(puppet, other));
    stop_counting();
    CHECK(!kkr_puppet_is_window_open(puppet, 0));
}

static void destroy_the_puppet(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)user;
    if (event->kind == KKR_PUPPET_STARTED) {
        OK(kkr_puppet_destroy(puppet));
    }
}

GROWTH_TEST(destroying_a_puppet_that_has_many_events_to_report, 300) {
    kkr_world world = new_world();
    kkr_puppet puppet = looping_puppet(world, animset_with_cues(size), "guards");
    OK(kkr_puppet_listen(puppet, destroy_the_puppet));
    start_counting();
    OK(kkr_world_update(world, 607));
    stop_counting();
}

GROWTH_TEST(a_hitch_over_many_cues_in_a_sync_group_with_root_motion, 300) {
    kkr_world world = new_world();
    kkr_puppet puppet;
    kkr_loop_options options;
    OK(kkr_loop_options_init(&options, sizeof options));
    options.sync = "feet";
    OK(kkr_puppet_create(world, animset_with_cues(size), &puppet));
    OK(kkr_puppet_set_root_motion(puppet, true));
    start_counting();
    OK(kkr_puppet_loop(puppet, "guards", &options));
    OK(kkr_world_update(world, 603));
    OK(kkr_puppet_loop(puppet, "steps", &options));
    OK(kkr_world_update(world, 607));
    stop_counting();
}

GROWTH_TEST(building_an_animset_of_many_clips_cues_and_intents, 300) {
    kkr_animset_builder builder;
    kkr_animset animset;
    OK(kkr_animset_builder_create(&builder));
    start_counting();
    for (int at = 0; at < size; at++) {
        const char *clip = numbered("clip", at), *intent = numbered("act/intent", at);
        OK(kkr_animset_builder_set_clip(builder, clip, 10));
        OK(kkr_animset_builder_add_to_template(builder, intent));
        OK(kkr_animset_builder_set_intent(builder, intent, clip));
        OK(kkr_animset_builder_add_cue(builder, "clip0", at * 10.0 / size, at, clip));
    }
    OK(kkr_animset_builder_build(builder, NULL, 0, NULL, &animset));
    stop_counting();
    OK(kkr_animset_builder_destroy(builder));
}
