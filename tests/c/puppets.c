#include "puppets.h"

kkr_animset animset_from(const char *text) {
    kkr_animset animset;
    OK(kkr_animset_load(text, strlen(text), NULL, &animset));
    return animset;
}

kkr_animset knight_animset(void) {
    return animset_from(
        "default_clip = 'idle'\n"
        "clips = { idle = 2, walk = 1, run = 0.5, spin = 1, slash = 0.8, blink = 0 }\n"
        "intents = { 'act/attack' = 'slash', 'move' = 'walk', 'move/flee' = 'walk' }\n"
        "blends.move = [{ clip = 'idle', at = 0 }, { clip = 'walk', at = 1.5 },\n"
        "               { clip = 'run', at = 4 }]\n"
        "cue = [{ clip = 'walk', time = 0.25, flag = 1 }, { clip = 'walk', time = 0.75, flag = 1 "
        "},\n"
        "       { clip = 'run', time = 0.125, flag = 1 },\n"
        "       { clip = 'run', time = 0.25, end = 0.375, flag = 6 },\n"
        "       { clip = 'spin', time = 0, flag = 3 }, { clip = 'spin', time = 1, flag = 4 },\n"
        "       { clip = 'slash', time = 0.3, flag = 2, name = 'hit' },\n"
        "       { clip = 'slash', time = 0.2, end = 0.5, flag = 5 }]");
}

void note_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    static const char *const kinds[] = {"started", "cue",      "closed",
                                        "looped",  "finished", "interrupted"};
    CHECK(event->user == user && event->puppet.id == puppet.id);
    char details[64] = "";
    if (event->flag) {
        sprintf(details, " %d", event->flag);
    } else if (event->kind >= KKR_PUPPET_FINISHED) {
        sprintf(details, " #%u", event->shot);
    }
    if (event->count > 1) {
        sprintf(details + strlen(details), " x%d", event->count);
    }
    note("%s %s%s%s%s", kinds[event->kind], event->clip, details, *event->overlay ? " on " : "",
         event->overlay);
}

kkr_puppet new_puppet(kkr_world world) {
    kkr_animset animset = knight_animset();
    kkr_puppet puppet;
    OK(kkr_puppet_create(world, animset, &puppet));
    OK(kkr_animset_release(animset));
    OK(kkr_puppet_listen(puppet, note_event));
    return puppet;
}

const char *pose_of(kkr_puppet puppet) {
    static char text[1024];
    kkr_pose_entry pose[3 * KKR_MAX_OVERLAY_POSE_ENTRIES];
    size_t count;
    OK(kkr_puppet_pose(puppet, pose, sizeof *pose, COUNT_OF(pose), &count));
    text[0] = '\0';
    for (size_t at = 0; at < count; at++) {
        sprintf(text + strlen(text), "%s%s %g at %g", at ? ", " : "", pose[at].clip, pose[at].time,
                pose[at].weight);
        if (pose[at].overlay_index != KKR_BODY) {
            sprintf(text + strlen(text), " on %d", (int)pose[at].overlay_index);
        }
    }
    return text;
}

kkr_loop_options loop_options(double fade) {
    kkr_loop_options options;
    OK(kkr_loop_options_init(&options, sizeof options));
    options.fade = fade;
    return options;
}

kkr_once_options once_options(double fade, double fade_back) {
    kkr_once_options options;
    OK(kkr_once_options_init(&options, sizeof options));
    options.fade = fade;
    options.fade_back = fade_back;
    return options;
}
