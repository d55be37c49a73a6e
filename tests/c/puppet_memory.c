/* A puppet's memory follows what is in use. */
#include "puppets.h"

static void play_new_intents(kkr_world world, kkr_puppet puppet, int count) {
    static int next_number;
    for (int at = 0; at < count; at++) {
        char intent[32];
        sprintf(intent, "act/greet/%d", next_number++);
        OK(kkr_puppet_once_intent(puppet, intent, NULL));
        OK(kkr_puppet_loop_intent(puppet, intent, NULL));
        run_frames(world, 1);
    }
}

TEST(intents_that_are_played_once_are_not_kept) {
    meter_library(64 << 20);
    kkr_world world = new_world();
    kkr_puppet puppet = new_puppet(world);
    OK(kkr_puppet_listen(puppet, NULL));
    play_new_intents(world, puppet, 1);
    size_t before = bytes_held();
    play_new_intents(world, puppet, 5000);
    CHECK(bytes_held() < before + 40000);
}

TEST(a_snapshot_keeps_its_intents_however_many_are_played_after_it) {
    kkr_world world = new_world();
    kkr_puppet puppet = new_puppet(world);
    OK(kkr_puppet_listen(puppet, NULL));
    OK(kkr_puppet_loop_intent(puppet, "move/flee", NULL));
    OK(kkr_puppet_once_intent(puppet, "act/attack/spear", NULL));
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    play_new_intents(world, puppet, 1000);

    OK(kkr_snapshot_restore(snapshot));
    OK(kkr_puppet_set_animset(
        puppet, animset_from("clips = { stab = 1, sprint = 1 }\n"
                             "intents = { 'act/attack/spear' = 'stab', 'move/flee' = 'sprint' }")));
    CHECK_TEXT(kkr_puppet_clip(puppet), "stab");
    OK(kkr_puppet_advance(puppet, 1.5));
    CHECK_TEXT(pose_of(puppet), "sprint 0.5 at 1");
}
