/* The built-in tasks that move a body, over hooks that keep each body in a struct. */
#include "saves.h"
#include "trees.h"

#include <math.h>

#define TRIAL(task)                                                                                \
    "vars = { foe.type = 'object' }\n"                                                             \
    "state = [{ path = 'Try', tasks = [{ task = " task " }],"                                      \
    "  transitions = [{ on = 'succeeded', to = 'Good' }, { on = 'failed', to = 'Bad' }] },"        \
    "  { path = 'Good' }, { path = 'Bad' }]"

typedef struct {
    kkr_body body;
    /* A wall that no step passes, if it is not 0. */
    double wall_x;
    /* What follow_path answers. With KKR_PATH_TOWARDS, the path has a corner at (1, 0). */
    kkr_path path;
    int stops, new_paths;
} Walker;

static bool get_body(void *user, void *walker, kkr_body *body) {
    (void)user;
    if (walker) {
        *body = ((Walker *)walker)->body;
    }
    return walker != NULL;
}

static void move_body(void *user, void *tree_user, const kkr_step *step, kkr_vec3 *reached) {
    (void)user, (void)step;
    Walker *walker = tree_user;
    if (walker->wall_x != 0 && reached->x > walker->wall_x) {
        reached->x = walker->wall_x;
    }
    walker->body.position = *reached;
}

static void turn_body(void *user, void *walker, double radians, const kkr_vec3 *forward) {
    (void)user, (void)radians;
    ((Walker *)walker)->body.forward = *forward;
}

static void stop_body(void *user, void *walker) {
    (void)user;
    ((Walker *)walker)->stops++;
}

static kkr_path follow_path(void *user, void *tree_user, const kkr_path_query *query,
                            kkr_vec3 *next) {
    (void)user;
    Walker *walker = tree_user;
    walker->new_paths += query->is_new;
    if (walker->path == KKR_PATH_TOWARDS && walker->body.position.x > 0.999) {
        return KKR_PATH_STRAIGHT;
    }
    *next = (kkr_vec3){1, 0, 0};
    return walker->path;
}

/* Nothing gets into the disc of radius 1 around (3, 0). */
static void avoid_disc(void *user, void *walker, const kkr_step *step, kkr_vec3 *offset) {
    (void)user, (void)walker;
    double x = step->from.x + offset->x - 3, y = step->from.y + offset->y;
    double distance = hypot(x, y);
    if (distance < 1) {
        *offset = (kkr_vec3){3 + x / distance - step->from.x, y / distance - step->from.y, 0};
    }
}

/* Object 7 stands at (0, 2). */
static bool locate(void *user, void *walker, uint64_t object, kkr_vec3 *position) {
    (void)user, (void)walker;
    *position = (kkr_vec3){0, 2, 0};
    return object == 7;
}

static kkr_motion_hooks usual_hooks(void) {
    kkr_motion_hooks hooks;
    OK(kkr_motion_hooks_init(&hooks, sizeof hooks));
    hooks.get_body = get_body;
    hooks.move_body = move_body;
    hooks.turn_body = turn_body;
    hooks.stop_body = stop_body;
    hooks.follow_path = follow_path;
    return hooks;
}

static kkr_world world;
static Walker walker;

static kkr_tree walk_with(kkr_motion_hooks hooks, const char *text) {
    kkr_schema schema = new_schema();
    OK(kkr_schema_set_motion_hooks(schema, &hooks));
    OK(kkr_schema_set_object_hooks(schema, locate, NULL, NULL, NULL));
    world = new_world();
    walker = (Walker){.body = {.forward = {1, 0, 0}, .up = {0, 0, 2}, .is_grounded = true}};
    kkr_tree tree = create_tree(world, schema, text);
    OK(kkr_instance_set_user(KKR_INSTANCE(tree), &walker, NULL));
    OK(kkr_tree_set_var(tree, "foe", kkr_value_object(7)));
    OK(kkr_tree_start(tree, 1));
    return tree;
}

static kkr_tree walk(const char *text) { return walk_with(usual_hooks(), text); }

/* Returns the number of frames until the tree leaves Try for `end`, or -1. */
static int frames_until(kkr_tree tree, const char *end) {
    for (int frame = 1; frame <= 600; frame++) {
        run_frames(world, 1);
        if (!kkr_tree_is_active(tree, "Try")) {
            return kkr_tree_is_active(tree, end) ? frame : -1;
        }
    }
    return -1;
}

TEST(move_to_goes_straight_at_its_speed_and_stops_its_body) {
    kkr_tree tree = walk(TRIAL("'move_to', target = [3, 4, 9], speed = 4, within = 1"));
    CHECK_INT(frames_until(tree, "Good"), 60);
    CHECK_NEAR(walker.body.position.x, 2.4);
    CHECK_NEAR(walker.body.position.y, 3.2);
    CHECK_NEAR(walker.body.position.z, 0);
    CHECK_INT(walker.stops, 1);
}

TEST(move_to_flies_waits_for_an_absent_body_and_is_held_by_a_wall) {
    kkr_tree tree = walk(TRIAL("'move_to', target = [3, 0, 4], speed = 5"));
    walker.body.is_grounded = false;
    walker.body.is_absent = true;
    run_frames(world, 10);
    walker.body.is_absent = false;
    CHECK_INT(frames_until(tree, "Good"), 60);
    tree = walk(TRIAL("'move_to', target = [3, 0], speed = 5"));
    walker.wall_x = 2;
    run_frames(world, 120);
    CHECK(kkr_tree_is_active(tree, "Try"));
}

TEST(move_to_follows_an_object_and_fails_when_that_is_gone) {
    const char *text = TRIAL("'move_to', target.bind = 'vars.foe', speed = 2");
    CHECK_INT(frames_until(walk(text), "Good"), 60);
    kkr_tree tree = walk(text);
    OK(kkr_tree_set_var(tree, "foe", kkr_value_object(8)));
    CHECK_INT(frames_until(tree, "Bad"), 1);
    CHECK_STORY("");
}

TEST(face_turns_the_short_way_at_its_speed_or_at_once) {
    kkr_tree tree = walk(TRIAL("'face', target = [0, -5], speed = 90"));
    run_frames(world, 30);
    CHECK_NEAR(walker.body.forward.y, -sqrt(0.5));
    CHECK_INT(frames_until(tree, "Good"), 30);
    walk(TRIAL("'face', target = [-5, 0]"));
    CHECK_NEAR(walker.body.forward.x, -1);
    tree = walk(TRIAL("'face', target = [0, 0, 3], speed = 1"));
    CHECK_INT(frames_until(tree, "Good"), 1);
    CHECK_NEAR(walker.body.forward.x, 1);
}

#define NAVIGATE TRIAL("'navigate', target = [1, 2], speed = 1")

TEST(navigate_follows_the_hosts_path_or_else_a_straight_line) {
    kkr_tree tree = walk(NAVIGATE);
    walker.path = KKR_PATH_TOWARDS;
    CHECK_INT(frames_until(tree, "Good"), 180);
    CHECK_INT(walker.new_paths, 1);
    kkr_motion_hooks hooks = usual_hooks();
    hooks.follow_path = NULL;
    tree = walk_with(hooks, TRIAL("'navigate', target = [3, 4], speed = 4, within = 1"));
    CHECK_INT(frames_until(tree, "Good"), 60);
}

TEST(navigate_ends_as_the_hosts_search_does) {
    struct {
        kkr_path path;
        const char *end;
        int frames;
    } cases[] = {{KKR_PATH_ARRIVED, "Good", 1},
                 {KKR_PATH_UNREACHABLE, "Bad", 1},
                 {KKR_PATH_WAITING, "Bad", 121},
                 {99, "Bad", 1}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        kkr_tree tree = walk(NAVIGATE);
        walker.path = cases[at].path;
        CHECK_INT(frames_until(tree, cases[at].end), cases[at].frames);
    }
    CHECK_CONTAINS(story(), "no navigation mesh");
    CHECK_CONTAINS(story(), "follow_path gave 99");
    clear_story();
}

static kkr_tree walk_into_the_disc(void) {
    kkr_motion_hooks hooks = usual_hooks();
    hooks.avoid = avoid_disc;
    return walk_with(hooks, TRIAL("'navigate', target = [6, 0], speed = 2"));
}

TEST(navigate_bears_to_the_side_of_what_it_meets_head_on) {
    int frames = frames_until(walk_into_the_disc(), "Good");
    CHECK(frames > 180 && frames < 300);
}

TEST(motion_goes_on_alike_after_a_restore_and_after_a_load) {
    kkr_tree tree = walk_into_the_disc();
    run_frames(world, 70);
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    OK(SAVE(world, KEY("walker", tree)));
    Walker then = walker;
    int frames = frames_until(tree, "Good");
    uint64_t hash = kkr_world_hash(world);

    OK(kkr_snapshot_restore(snapshot));
    walker = then;
    CHECK_INT(frames_until(tree, "Good"), frames);
    CHECK(kkr_world_hash(world) == hash);

    OK(LOAD(world, KEY("walker", tree)));
    walker = then;
    CHECK_INT(frames_until(tree, "Good"), frames);
    CHECK_INT(walker.new_paths, 2);
}

TEST(a_tree_sleeps_once_its_body_has_arrived) {
    kkr_tree tree =
        walk("vars = { foe.type = 'object' }\n"
             "state = [{ path = 'A', tasks = [{ task = 'move_to', target = [1, 0], speed = 6,"
             " counts = false }] }]");
    run_frames(world, 5);
    CHECK_INT(kkr_tree_next_tick(tree, NULL), KKR_TICK_EVERY_FRAME);
    run_frames(world, 10);
    CHECK_INT(kkr_tree_next_tick(tree, NULL), KKR_TICK_NEVER);
}

TEST(a_motion_task_names_what_the_host_has_left_out) {
    const char *move = TRIAL("'move_to', target = [1, 0], speed = 1");
    world = new_world();
    CHECK_INT(frames_until(start_tree(world, new_schema(), move), "Bad"), 1);
    CHECK_CONTAINS(story(), "move_to fails: the schema has no motion hooks");
    kkr_tree tree = walk(move);
    walker.body.up.z = 0;
    CHECK_INT(frames_until(tree, "Bad"), 1);
    CHECK_CONTAINS(story(), "up is no direction");
    tree = walk(move);
    walker.body.position.x = NAN;
    CHECK_INT(frames_until(tree, "Bad"), 1);
    CHECK_CONTAINS(story(), "position is not finite");
    kkr_motion_hooks hooks = usual_hooks();
    hooks.turn_body = NULL;
    CHECK_INT(frames_until(walk_with(hooks, TRIAL("'face', target = [0, 1]")), "Bad"), 1);
    CHECK_CONTAINS(story(), "turn_body is a null pointer");
    clear_story();
    hooks.move_body = NULL;
    REFUSED(kkr_schema_set_motion_hooks(new_schema(), &hooks), KKR_ERR_ARGUMENT, "move_body");
}

static void count_free(void *count) { ++*(int *)count; }

TEST(motion_hooks_are_freed_once_nothing_has_them) {
    int freed = 0;
    kkr_schema schema;
    OK(kkr_schema_create(&schema));
    kkr_motion_hooks hooks = usual_hooks();
    hooks.user = &freed;
    hooks.destructor = count_free;
    OK(kkr_schema_set_motion_hooks(schema, &hooks));
    OK(kkr_schema_set_motion_hooks(schema, &hooks));
    CHECK_INT(freed, 1);
    OK(kkr_schema_release(schema));
    CHECK_INT(freed, 2);
}
