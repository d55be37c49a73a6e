/* A whole locomotion set-up: a ranger runs, strafes while it aims, and swings on its upper body.
 * The blends, the overlay and the footsteps are in ranger.animset.toml and ranger.tree.toml. */
#include "example.h"

#include <string.h>

static const double DT = 1.0 / 60;

typedef struct {
    double x, y;
} Vector;

/* What the player does, each time for one second. */
typedef struct {
    const char *title;
    double x, y;
    bool aiming, attacks;
} Input;

static const Input SCRIPT[] = {
    {"Walks", 0, 0.5, false, false},
    {"Runs", 0, 0.9, false, false},
    {"Aims, and strafes forward and to the right", 0.4, 0.6, true, false},
    {"Swings while it backs away", 0, -1, true, true},
    {"Stops", 0, 0, false, false},
};

/* An engine would sample the root bone. Here each clip moves the root at a steady velocity. */
static Vector root_velocity(const char *clip) {
    static const struct {
        const char *clip;
        Vector velocity;
    } CLIPS[] = {{"walk", {0, 1.5}},
                 {"run", {0, 4}},
                 {"back", {0, -1}},
                 {"left", {-1.5, 0}},
                 {"right", {1.5, 0}}};
    for (size_t at = 0; at < sizeof CLIPS / sizeof *CLIPS; at++) {
        if (strcmp(clip, CLIPS[at].clip) == 0) {
            return CLIPS[at].velocity;
        }
    }
    return (Vector){0, 0};
}

static void on_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)user, (void)puppet;
    if (event->kind == KKR_PUPPET_CUE) {
        printf("  %s%s%s\n", event->cue, *event->overlay ? ", from " : "", event->overlay);
    }
}

static void show(kkr_puppet puppet, Vector place) {
    kkr_pose_entry pose[2 * KKR_MAX_OVERLAY_POSE_ENTRIES];
    size_t count;
    check(kkr_puppet_pose(puppet, pose, sizeof *pose, sizeof pose / sizeof *pose, &count));
    printf("  at (%.1f, %.1f):", place.x, place.y);
    for (const kkr_pose_entry *it = pose; it < pose + count; it++) {
        printf(" %s%s %.2f", it->overlay_index == KKR_BODY ? "" : "upper ", it->clip, it->weight);
    }
    puts("");
}

int main(void) {
    kkr_world world;
    kkr_puppet puppet;
    kkr_tree tree;
    kkr_animset animset = load_animset("examples/ranger.animset.toml");
    check(kkr_world_create(NULL, &world));
    check(kkr_puppet_create(world, animset, &puppet));
    check(kkr_puppet_set_root_motion(puppet, true));
    check(kkr_puppet_listen(puppet, on_event));
    check(kkr_tree_create(world, load_tree("examples/ranger.tree.toml", (kkr_schema){0}), NULL,
                          &tree));
    check(kkr_tree_set_puppet(tree, NULL, puppet));
    check(kkr_tree_start(tree, 0));

    Vector place = {0, 0};
    for (const Input *input = SCRIPT; input < SCRIPT + sizeof SCRIPT / sizeof *SCRIPT; input++) {
        puts(input->title);
        if (input->attacks) {
            check(kkr_tree_send(tree, "attack", NULL));
        }
        for (int frame = 0; frame < 60; frame++) {
            check(kkr_tree_set_var(tree, "stick", kkr_value_vec2(input->x, input->y)));
            check(kkr_tree_set_var(tree, "aiming", kkr_value_bool(input->aiming)));
            check(kkr_world_update(world, DT));

            kkr_root_motion_entry moves[32];
            size_t count;
            check(kkr_puppet_root_motion(puppet, moves, sizeof *moves, 32, &count));
            for (const kkr_root_motion_entry *it = moves; it < moves + count; it++) {
                double lap = kkr_animset_clip_length(animset, it->clip);
                double seconds = it->weight * (it->to - it->from + (double)it->laps * lap);
                place.x += root_velocity(it->clip).x * seconds;
                place.y += root_velocity(it->clip).y * seconds;
            }
        }
        show(puppet, place);
    }
    check(kkr_world_destroy(world));
    return kkr_shutdown();
}
