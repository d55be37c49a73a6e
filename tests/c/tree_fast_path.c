/* A world update takes a fast path through a quiet tick, in which no transition is taken. No
 * callback may be able to tell the fast path from the whole tick, which a world that visits its
 * sleepers always makes. */
#include "trees.h"

static const char WATCHFUL[] =
    "vars = { n = 0 }\n"
    "[[state]]\n"
    "path = 'Watch'\n"
    "tasks = [{ task = 'work', name = 'a' }]\n"
    "transitions = [{ on = 'tick', if = 'first()', to = 'Alarm' },\n"
    "  { on = 'tick', if = 'second()', to = 'Watch/Work' },\n"
    "  { on = 'tick', if = 'first()', to = '@failed', priority = 'low' },\n"
    "  { on = 'event', event = 'go', to = 'Alarm' }]\n"
    "[[state]]\n"
    "path = 'Watch/Work'\n"
    "tasks = [{ task = 'work', name = 'b' }, { task = 'work', name = 'c', n = { bind = 'vars.n' } "
    "},\n"
    "  { task = 'work', name = 'd' }]\n"
    "transitions = [{ on = 'completed', to = 'Watch/Rest' }]\n"
    "[[state]]\n"
    "path = 'Watch/Rest'\n"
    "[[state]]\n"
    "path = 'Alarm'\n";

enum { CALLBACKS_PER_TICK = 7, QUIET_TICKS = 3 };

typedef enum {
    SUCCEED,
    RETURN_NONSENSE,
    SEND,
    REQUEST,
    FINISH,
    FINISH_BY_TOKEN,
    SCHEDULE,
    WRITE,
    FORCE,
    PAUSE,
    SLOW_DOWN,
    STOP,
    DESTROY,
    DEED_COUNT
} Deed;

static struct {
    Deed deed;
    int callbacks_before;
    kkr_token token;
} plot;

/* Returns whether this callback is the one that acts. */
static bool act(kkr_node node) {
    kkr_instance instance = kkr_node_instance(node);
    kkr_tree tree = {instance.id};
    if (plot.callbacks_before-- != 0) {
        return false;
    }
    kkr_result result = KKR_OK;
    switch (plot.deed) {
    case SEND:
        result = kkr_tree_send(tree, "go", NULL);
        break;
    case REQUEST:
        result = kkr_tree_request(tree, "Alarm", KKR_PRIORITY_NORMAL, 0);
        break;
    case FINISH:
        result = kkr_node_finish(node, false);
        break;
    case FINISH_BY_TOKEN:
        result = kkr_token_finish(plot.token, true);
        break;
    case SCHEDULE:
        result = kkr_node_schedule_tick(node, 0);
        break;
    case WRITE:
        result = kkr_tree_set_var(tree, "n", kkr_value_int(5));
        break;
    case FORCE:
        result = kkr_tree_force_condition(tree, "Watch", 2, KKR_FORCE_TRUE);
        break;
    case PAUSE:
        result = kkr_instance_set_paused(instance, true);
        break;
    case SLOW_DOWN:
        result = kkr_instance_set_time_scale(instance, 0.5);
        break;
    case STOP:
        result = kkr_tree_stop(tree);
        break;
    case DESTROY:
        result = kkr_tree_destroy(tree);
        break;
    default:
        break;
    }
    note("=%d", result);
    return true;
}

static kkr_status work(void *user, kkr_node node, void *data, double dt) {
    (void)user;
    note("%s%d %d %g@%g", name_input(node, 0), (int)kkr_node_input(node, 1).as.integer,
         ++*(int *)data, dt / FRAME, kkr_node_time(node) / FRAME);
    if (strcmp(name_input(node, 0), "d") == 0) {
        plot.token = kkr_node_token(node);
    }
    bool acts = act(node);
    return acts && plot.deed == SUCCEED           ? KKR_SUCCEEDED
           : acts && plot.deed == RETURN_NONSENSE ? 99
                                                  : KKR_RUNNING;
}

static bool ask(void *user, kkr_node node, void *data) {
    (void)user;
    note("%s? %d", (const char *)kkr_node_type_user(node), data ? ++*(int *)data : 0);
    return act(node) && plot.deed == SUCCEED;
}

static kkr_schema watchful_schema(void) {
    kkr_node_type type = node_type("work", KKR_NODE_TASK);
    PORTS(type, input, {"name", "name", NULL}, {"n", "int", "0"});
    type.data_size = sizeof(int);
    type.tick = work;
    kkr_schema schema = schema_with(type);
    static char names[][7] = {"first", "second"};
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        type = node_type(names[at], KKR_NODE_CONDITION);
        type.data_size = at * sizeof(int);
        type.user = names[at];
        type.test = ask;
        OK(kkr_schema_add_node(schema, &type));
    }
    return schema;
}

static const char *play(kkr_schema schema, Deed deed, int callback, bool visit_sleepers) {
    kkr_world_options options;
    OK(kkr_world_options_init(&options, sizeof options));
    options.visit_sleepers = visit_sleepers;
    kkr_world world;
    OK(kkr_world_create(&options, &world));
    plot.deed = deed;
    plot.callbacks_before = QUIET_TICKS * CALLBACKS_PER_TICK + callback;
    kkr_tree tree = start_tree(world, schema, WATCHFUL);
    run_frames(world, QUIET_TICKS);
    clear_story();
    for (int frame = 0; frame < 4; frame++) {
        run_frames(world, 1);
        note("in %s %llx", kkr_tree_state(tree), (unsigned long long)kkr_world_hash(world));
    }
    CHECK(plot.callbacks_before < 0);
    OK(kkr_world_destroy(world));
    return story();
}

TEST(a_quiet_tick_is_the_whole_tick_whatever_any_callback_does) {
    kkr_schema schema = watchful_schema();
    for (int deed = 0; deed < DEED_COUNT; deed++) {
        for (int callback = 0; callback < CALLBACKS_PER_TICK; callback++) {
            char whole[2048];
            snprintf(whole, sizeof whole, "%s", play(schema, (Deed)deed, callback, true));
            CHECK_TEXT(play(schema, (Deed)deed, callback, false), whole);
        }
    }
    CHECK_CONTAINS(play(schema, SUCCEED, 4, false),
                   "a0 4 1@4, b0 4 1@4, c0 4 1@4, d0 4 1@4, first? 0, =0, in Alarm");
    clear_story();
}

static kkr_node kept;

static kkr_status keep_node(void *user, kkr_node node, void *data, double dt) {
    (void)user, (void)data, (void)dt;
    REFUSED(kkr_node_finish(kept, true), KKR_ERR_HANDLE, "take a token");
    kept = node;
    return KKR_RUNNING;
}

TEST(a_node_kept_from_a_quiet_tick_is_refused_in_any_tree_frame_or_world) {
    kkr_node_type type = node_type("keep", KKR_NODE_TASK);
    type.tick = keep_node;
    kkr_schema schema = schema_with(type);
    kkr_world worlds[] = {new_world(), new_world()};
    for (int at = 0; at < 4; at++) {
        start_tree(worlds[at % 2], schema, "root.tasks = [{ task = 'keep' }]");
    }
    for (int at = 0; at < 8; at++) {
        run_frames(worlds[at % 2], 1);
        REFUSED(kkr_node_finish(kept, true), KKR_ERR_HANDLE, "take a token");
    }
}

static kkr_world inner_world;
static kkr_node outer_node;

static kkr_status tick_inner(void *user, kkr_node node, void *data, double dt) {
    (void)user, (void)data, (void)dt;
    CHECK_INT(kkr_node_input(outer_node, 0).as.items[0].as.integer, 1);
    note("inner %d", (int)kkr_node_input(node, 0).as.items[0].as.integer);
    return KKR_RUNNING;
}

static kkr_status tick_outer(void *user, kkr_node node, void *data, double dt) {
    (void)user, (void)data;
    outer_node = node;
    kkr_value before = kkr_node_input(node, 0);
    OK(kkr_world_update(inner_world, dt));
    kkr_value after = kkr_node_input(node, 0);
    note("outer %d %d", (int)before.as.items[0].as.integer, (int)after.as.items[1].as.integer);
    return KKR_RUNNING;
}

TEST(a_quiet_tick_that_updates_another_world_keeps_its_node_and_what_it_was_lent) {
    kkr_node_type type = node_type("tick", KKR_NODE_TASK);
    PORTS(type, input, {"list", "list<int>", NULL});
    kkr_world world = new_world();
    inner_world = new_world();
    type.tick = tick_inner;
    start_tree(inner_world, schema_with(type), "root.tasks = [{ task = 'tick', list = [7] }]");
    type.tick = tick_outer;
    start_tree(world, schema_with(type), "root.tasks = [{ task = 'tick', list = [1, 2] }]");
    run_frames(world, 3);
    CHECK_STORY("inner 7, outer 1 2, inner 7, outer 1 2, inner 7, outer 1 2");
    size_t before = allocations();
    run_frames(world, 50);
    CHECK_INT(allocations() - before, 0);
    clear_story();
}
