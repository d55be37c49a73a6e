/* Operations on puppets. `owed[0]` counts one-shots, and `owed[flag]` is an open window. */
#include "sim.h"

enum { FIRST_WINDOW = 5 };

static const char *const CLIPS[] = {"idle", "walk", "move", "slash", "blink", "run"};
static const char *const INTENTS[] = {"act/attack", "act/attack/sword", "move", "unknown"};

static kkr_animset animsets[2];

SET_UP(puppet_load_animsets) {
    static const char *const texts[] = {
        "default_clip = 'idle'\n"
        "clips = { idle = 0.5, walk = 0.3, run = 0.21, slash = 0.2, blink = 0 }\n"
        "intents = { 'act/attack' = 'slash', move = 'move' }\n"
        "blends.move = [{ clip = 'idle', at = 0 }, { clip = 'walk', at = 1 },\n"
        "               { clip = 'run', at = 3 }]\n"
        "cue = [{ clip = 'walk', time = 0, flag = 1 }, { clip = 'walk', time = 0.3, flag = 2 },\n"
        "       { clip = 'slash', time = 0.1, flag = 3 }, { clip = 'blink', time = 0, flag = 4 },\n"
        "       { clip = 'slash', time = 0.05, end = 0.2, flag = 5 },\n"
        "       { clip = 'walk', time = 0, end = 0.2, flag = 6 }]",

        "clips = { idle = 0.11, walk = 0.45, stab = 0.3 }\n"
        "intents = { 'act/attack/sword' = 'stab', move = 'walk' }\n"
        "cue = [{ clip = 'stab', time = 0.1, end = 0.15, flag = 7 },\n"
        "       { clip = 'walk', time = 0.1, end = 0.45, flag = 6 }]",
    };
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        OK(kkr_animset_load(texts[at], strlen(texts[at]), NULL, &animsets[at]));
    }
}

static kkr_puppet pick(void) { return (kkr_puppet){sim_pick("puppet")->handle}; }

static double some_rate(void) {
    static const double rates[] = {1, 1, 1, 1, 0, 0.2, 1.5, 0.7071};
    return rates[sim_random(COUNT_OF(rates))];
}

static double some_fade(void) { return sim_chance(40) ? 0 : sim_seconds(); }

/* When one advance passes a window more than once, its closings may be told before its openings. */
static void hear_window(Actor *actor, const kkr_puppet_event *event) {
    int64_t change = event->kind == KKR_PUPPET_CUE ? event->count : -event->count;
    int64_t open = (int64_t)(actor->memory[event->flag] += (uint64_t)change);
    actor->owed[event->flag] = open > 0;
    CHECK(open >= 0 || kkr_puppet_cue_count(event->puppet, event->flag) > 1);
}

static void on_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    Actor *actor = user;
    CHECK(puppet.id == actor->handle);
    sim_record("event %d of puppet %d: %s, flag %d, %d times, shot %u", event->kind,
               sim_number(actor), event->clip, event->flag, event->count, event->shot);
    if (event->kind == KKR_PUPPET_FINISHED || event->kind == KKR_PUPPET_INTERRUPTED) {
        CHECK_INT(event->shot, ++actor->memory[0]);
        actor->owed[0]--;
    } else if (event->flag >= FIRST_WINDOW) {
        hear_window(actor, event);
    }
    sim_call_back_in(actor);
}

OPERATION(puppet_create, 6) {
    Actor *actor = sim_new_actor("puppet");
    kkr_puppet puppet;
    if (actor && kkr_puppet_create(sim.world, animsets[0], &puppet) == KKR_OK) {
        actor->handle = puppet.id;
        OK(kkr_instance_set_user(KKR_INSTANCE(puppet), actor, NULL));
        OK(kkr_puppet_listen(puppet, on_event));
    }
}

OPERATION(puppet_loop, 7) {
    kkr_puppet puppet = pick();
    kkr_loop_options options;
    kkr_loop_options_init(&options, sizeof options);
    options.rate = some_rate();
    options.fade = some_fade();
    options.start = some_fade();
    options.random_start = sim_chance(20);
    options.restart_at_end = sim_chance(15);
    if (sim_chance(70)) {
        RECORD_RESULT(kkr_puppet_loop(puppet, CLIPS[sim_random(COUNT_OF(CLIPS))], &options));
    } else {
        RECORD_RESULT(
            kkr_puppet_loop_intent(puppet, INTENTS[sim_random(COUNT_OF(INTENTS))], &options));
    }
}

OPERATION(puppet_once, 6) {
    Actor *actor = sim_pick("puppet");
    kkr_puppet puppet = {actor->handle};
    kkr_once_options options;
    kkr_once_options_init(&options, sizeof options);
    options.rate = some_rate();
    options.fade = some_fade();
    options.fade_back = some_fade();
    options.start = sim_chance(70) ? 0 : sim_seconds();
    options.hold_pose = sim_chance(15);
    kkr_result result =
        sim_chance(70)
            ? kkr_puppet_once(puppet, CLIPS[sim_random(COUNT_OF(CLIPS))], &options)
            : kkr_puppet_once_intent(puppet, INTENTS[sim_random(COUNT_OF(INTENTS))], &options);
    RECORD_RESULT(result);
    actor->owed[0] += result == KKR_OK;
}

OPERATION(puppet_stop_once, 2) { RECORD_RESULT(kkr_puppet_stop_once(pick(), 0)); }

OPERATION(puppet_clear_loop, 1) { RECORD_RESULT(kkr_puppet_clear_loop(pick())); }

OPERATION(puppet_set_speed, 2) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_set_speed(puppet, some_rate()));
}

OPERATION(puppet_set_blend, 3) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_set_blend(puppet, "move", sim_random(35) / 10.0));
}

OPERATION(puppet_set_animset, 2) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_set_animset(puppet, animsets[sim_chance(35)]));
}

OPERATION(puppet_advance, 4) {
    kkr_puppet puppet = pick();
    RECORD_RESULT(kkr_puppet_advance(puppet, sim_seconds()));
}

OPERATION(puppet_destroy, 2) { RECORD_RESULT(kkr_puppet_destroy(pick())); }

OPERATION(puppet_read, 6) {
    kkr_puppet puppet = pick();
    sim_record("%s at %.17g, layer %d, cues %d of %d, window %d, finished %d",
               kkr_puppet_clip(puppet), kkr_puppet_time(puppet), kkr_puppet_layer(puppet),
               kkr_puppet_cue_count(puppet, 1), (int)kkr_puppet_cue_total(puppet, 1),
               kkr_puppet_is_window_open(puppet, 6), kkr_puppet_is_shot_finished(puppet));
}

OPERATION(puppet_read_poses, 3) {
    static kkr_pose_entry poses[COUNT_OF(sim.host.actors) * 3 * KKR_MAX_OVERLAY_POSE_ENTRIES];
    size_t count;
    OK(kkr_world_poses(sim.world, poses, sizeof *poses, COUNT_OF(poses), &count));
    double weight = 0;
    for (const kkr_pose_entry *entry = poses; entry < poses + count; entry++) {
        sim_record("puppet %d: %s from %.17g to %.17g, weight %.17g", sim_number(entry->user),
                   entry->clip, entry->previous_time, entry->time, entry->weight);
        if (kkr_puppet_layer(entry->puppet) != KKR_LAYER_NONE &&
            (entry == poses || entry[-1].puppet.id != entry->puppet.id)) {
            CHECK_TEXT(entry->clip, kkr_puppet_clip(entry->puppet));
            CHECK(entry->time == kkr_puppet_time(entry->puppet));
        }
        weight += entry->overlay_index == KKR_BODY ? entry->weight : 0;
        if (entry + 1 == poses + count || entry[1].puppet.id != entry->puppet.id) {
            CHECK_NEAR(weight, weight > 0 || entry->overlay_index == KKR_BODY ? 1 : 0);
            weight = 0;
        }
    }
}
