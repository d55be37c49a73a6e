#include "ranger.h"

#define STRAFE_POINTS                                                                              \
    "[{ clip = 'idle', at = [0, 0] }, { clip = 'forward', at = [0, 2] },"                          \
    " { clip = 'right', at = [2, 0] }, { clip = 'left', at = [-2, 0] }]"

const char RANGER[] =
    "cue = [{ clip = 'forward', time = 0.2, flag = 1 }, { clip = 'forward', time = 0.7, flag = 1 "
    "},\n"
    "  { clip = 'right', time = 0.2, flag = 1 }, { clip = 'right', time = 0.6, flag = 1 },\n"
    "  { clip = 'left', time = 0.1, flag = 1 }, { clip = 'left', time = 0.6, flag = 1 },\n"
    "  { clip = 'forward', time = 0.3, end = 0.45, flag = 6 },\n"
    "  { clip = 'right', time = 0.32, end = 0.48, flag = 6 },\n"
    "  { clip = 'slash', time = 0.3, flag = 2, name = 'hit' },\n"
    "  { clip = 'slash', time = 0.2, end = 0.5, flag = 5 },\n"
    "  { clip = 'sway', time = 0, flag = 3 }, { clip = 'sway', time = 0.25, flag = 2 },\n"
    "  { clip = 'sway', time = 1, flag = 4 }]\n"
    "[clips]\n"
    "idle = 2\n forward = 1\n right = 0.8\n left = 1\n slash = 0.8\n aim = 1\n"
    "sway = { length = 1, ping_pong = true }\n"
    "[blends]\n"
    "strafe = " STRAFE_POINTS "\n"
    "glide = { smoothing = 0.4, points = " STRAFE_POINTS " }\n"
    "turn = [{ clip = 'forward', at = 0 }, { clip = 'right', at = 1 }, { clip = 'sway', at = 2 }]\n"
    "[overlays]\n"
    "upper = { bones = ['Spine'] }\n"
    "flinch = { bones = ['Neck', 'Arm.L'], additive = true }\n";

kkr_puppet new_ranger(kkr_world world) {
    kkr_animset animset = animset_from(RANGER);
    kkr_puppet puppet;
    OK(kkr_puppet_create(world, animset, &puppet));
    OK(kkr_animset_release(animset));
    OK(kkr_puppet_listen(puppet, note_event));
    return puppet;
}

void loop_on(kkr_puppet puppet, const char *overlay, const char *clip, double fade) {
    kkr_loop_options options = loop_options(fade);
    options.overlay = overlay;
    OK(kkr_puppet_loop(puppet, clip, &options));
}

void once_on(kkr_puppet puppet, const char *overlay, const char *clip, double fade) {
    kkr_once_options options = once_options(fade, fade);
    options.overlay = overlay;
    OK(kkr_puppet_once(puppet, clip, &options));
}

bool direct_ranger(kkr_puppet puppet, uint64_t random, bool may_restart) {
    static const char *const motions[] = {"slash", "sway",  "forward", "right",  "aim",
                                          "glide", "glide", "glide",   "strafe", "turn"};
    static const char *const overlays[] = {"upper", "flinch", NULL, NULL, NULL};
    static const double rates[] = {1, 1, 1, -1, -0.3, 1.5, 0.70710678, 0};
    kkr_loop_options loop = loop_options(random_below(&random, 4) * 0.23);
    kkr_once_options once = once_options(loop.fade, random_below(&random, 4) * 0.17);
    loop.overlay = once.overlay = overlays[random_below(&random, COUNT_OF(overlays))];
    loop.rate = once.rate = rates[random_below(&random, COUNT_OF(rates))];
    loop.start = once.start = random_below(&random, 3) * 0.25;
    loop.sync = random_below(&random, 3) ? "feet" : NULL;
    loop.restart_at_end = random_below(&random, 8) == 0 && may_restart;
    once.hold_pose = random_below(&random, 8) == 0;
    double x = random_below(&random, 13) / 2.5 - 2.4, y = random_below(&random, 7) / 2.5;
    const char *overlay = overlays[random_below(&random, 2)];
    kkr_result result;
    switch (random_below(&random, 16)) {
    case 0:
    case 1:
        return kkr_puppet_once(puppet, motions[random_below(&random, 5)], &once) == KKR_OK;
    case 2:
    case 3:
    case 4:
    case 5:
        result = kkr_puppet_loop(puppet, motions[random_below(&random, COUNT_OF(motions))], &loop);
        break;
    case 6:
        result = kkr_puppet_stop_once(puppet, 0);
        break;
    case 7:
        result = kkr_puppet_clear_overlay_loop(puppet, overlay, loop.fade);
        break;
    case 8:
        result = kkr_puppet_set_overlay_weight(puppet, overlay, y / 2.5);
        break;
    case 9:
        result = kkr_puppet_set_speed(puppet, y < 1 ? 1 : y - 0.9);
        break;
    case 10:
        result = kkr_puppet_set_blend(puppet, "turn", y);
        break;
    case 11:
        result = kkr_puppet_set_blend_2d(puppet, "strafe", x, y);
        break;
    default:
        result = kkr_puppet_set_blend_2d(puppet, "glide", x, y);
    }
    CHECK(result != KKR_ERR_ARGUMENT || puppet.id == 0);
    return false;
}

const char *root_motion_of(kkr_puppet puppet) {
    static char text[4096];
    kkr_root_motion_entry entries[48];
    size_t count;
    OK(kkr_puppet_root_motion(puppet, entries, sizeof *entries, COUNT_OF(entries), &count));
    text[0] = '\0';
    for (const kkr_root_motion_entry *it = entries; it < entries + count; it++) {
        sprintf(text + strlen(text), "%s%s %g to %g", it == entries ? "" : ", ", it->clip, it->from,
                it->to);
        if (it->laps != 0) {
            sprintf(text + strlen(text), " in %lld laps", (long long)it->laps);
        }
        sprintf(text + strlen(text), " at %g", it->weight);
        if (it->overlay_index != KKR_BODY) {
            sprintf(text + strlen(text), " on %d", (int)it->overlay_index);
        }
    }
    return text;
}
