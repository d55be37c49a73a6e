/* Operations on puppets with overlays, 2D blends and root motion. `owed[0]` counts one-shots, and
 * `owed[flag]` says whether a window is open. */
#include "../ranger.h"
#include "sim.h"

static kkr_animset animsets[2];

SET_UP(ranger_load_animsets) {
    for (size_t at = 0; at < COUNT_OF(animsets); at++) {
        animsets[at] = animset_from(RANGER);
    }
}

static kkr_puppet pick(void) { return (kkr_puppet){sim_pick("ranger")->handle}; }

static void on_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    Actor *actor = user;
    CHECK(puppet.id == actor->handle);
    sim_record("event %d of ranger %d: %s on '%s', flag %d, %d times, shot %u", event->kind,
               sim_number(actor), event->clip, event->overlay, event->flag, event->count,
               event->shot);
    if (event->kind == KKR_PUPPET_FINISHED || event->kind == KKR_PUPPET_INTERRUPTED) {
        actor->owed[0]--;
    } else if (event->flag >= BLADE) {
        int64_t change = event->kind == KKR_PUPPET_CUE ? event->count : -event->count;
        actor->owed[event->flag] = (int64_t)(actor->memory[event->flag] += (uint64_t)change) > 0;
    }
    sim_call_back_in(actor);
}

OPERATION(ranger_create, 3) {
    Actor *actor = sim_new_actor("ranger");
    kkr_puppet puppet;
    if (actor && kkr_puppet_create(sim.world, animsets[0], &puppet) == KKR_OK) {
        actor->handle = puppet.id;
        OK(kkr_instance_set_user(KKR_INSTANCE(puppet), actor, NULL));
        OK(kkr_puppet_listen(puppet, on_event));
    }
}

OPERATION(ranger_direct, 20) {
    Actor *actor = sim_pick("ranger");
    actor->owed[0] += direct_ranger((kkr_puppet){actor->handle}, sim_random(UINT32_MAX), true);
}

OPERATION(ranger_set_animset, 1) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_set_animset(puppet, animsets[sim_chance(50)]));
}

OPERATION(ranger_set_root_motion, 2) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_set_root_motion(puppet, sim_chance(80)));
}

OPERATION(ranger_advance, 2) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_advance(puppet, sim_seconds()));
}

OPERATION(ranger_destroy, 1) { RECORD_RESULT(kkr_puppet_destroy(pick())); }

OPERATION(ranger_read, 5) {
    kkr_puppet puppet = pick();
    kkr_root_motion_entry first;
    size_t count;
    if (kkr_puppet_root_motion(puppet, &first, sizeof first, 1, &count) == KKR_OK && count > 0) {
        sim_record("root motion: %s", root_motion_of(puppet));
    }
    sim_record("%s at %.17g, under %s at %.17g, window %d", kkr_puppet_clip(puppet),
               kkr_puppet_time(puppet), kkr_puppet_overlay_clip(puppet, "upper"),
               kkr_puppet_overlay_time(puppet, "upper"), kkr_puppet_is_window_open(puppet, DUST));
}
