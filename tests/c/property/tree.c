/* Operations on trees. `owed[N]` counts the node whose input `slot` is N, and `memory` holds
 * tokens.
 */
#include "../puppets.h"
#include "../trees.h"
#include "sim.h"

enum { TOKENS = 4 };

static kkr_tree_asset restless, styles[2];
static kkr_animset knight;

static const char *const TAGS[] = {"hit", "hit.hard", "noise", "noise.far", "die", "quit", "idle"};
static const char *const STATES[] = {"Calm",        "Calm/Look",       "Calm/Doze", "Fight",
                                     "Fight/Combo", "Fight/Eyes/Left", "Hurt",      "Dead"};
static const char *const WORDS[] = {"@root", "@parent", "@next", "@failed"};

#define SOME(array) (array)[sim_random(COUNT_OF(array))]

static kkr_tree pick(void) { return (kkr_tree){sim_pick("tree")->handle}; }

static const char *some_target(void) { return sim_chance(70) ? SOME(STATES) : SOME(WORDS); }

static int slot_of(kkr_node node) { return (int)kkr_node_input(node, 0).as.integer; }

static kkr_status some_status(void) {
    return sim_chance(85) ? KKR_RUNNING : sim_chance(70) ? KKR_SUCCEEDED : KKR_FAILED;
}

/* Uses the node in some way, and then lets other operations run. */
static void act(Actor *actor, kkr_node node) {
    switch (sim_random(24)) {
    case 0:
        RECORD_RESULT(kkr_node_send(node, SOME(TAGS), NULL));
        break;
    case 1: {
        const char *target = some_target();
        RECORD_RESULT(kkr_node_request(node, target, (int)sim_random(5), KKR_FALLBACK_NEXT));
        break;
    }
    case 2:
        RECORD_RESULT(kkr_node_schedule_tick(node, sim_seconds()));
        break;
    case 3:
        RECORD_RESULT(kkr_node_broadcast(node, 0));
        break;
    case 4:
        RECORD_RESULT(kkr_node_finish(node, sim_chance(50)));
        break;
    case 5:
        RECORD_RESULT(kkr_node_set_output(node, 0, kkr_value_int(sim_random(3))));
        break;
    case 6:
        sim_record("random %.17g", kkr_node_random(node));
        break;
    }
    sim_call_back_in(actor);
}

static kkr_status on_enter(void *user, kkr_node node, void *data) {
    Actor *actor = user;
    int slot = slot_of(node);
    CHECK_INT(actor->owed[slot]++, 0);
    sim_record("enter %d of tree %d, data %d", slot, sim_number(actor), data ? *(int *)data : -1);
    actor->memory[sim_random(TOKENS)] = kkr_node_token(node).serial;
    act(actor, node);
    return some_status();
}

static kkr_status on_tick(void *user, kkr_node node, void *data, double dt) {
    Actor *actor = user;
    CHECK_INT(actor->owed[slot_of(node)], 1);
    sim_record("tick %d of tree %d, the %dth, dt %.17g, noise %d", slot_of(node), sim_number(actor),
               ++*(int *)data, dt, !!kkr_node_find_event(node, "noise"));
    act(actor, node);
    return some_status();
}

static void on_exit_node(void *user, kkr_node node, void *data) {
    (void)data;
    Actor *actor = user;
    CHECK_INT(actor->owed[slot_of(node)]--, 1);
    sim_record("exit %d of tree %d", slot_of(node), sim_number(actor));
    act(actor, node);
}

static void on_completed(void *user, kkr_node node, void *data, kkr_status status) {
    (void)data;
    CHECK_INT(((Actor *)user)->owed[slot_of(node)], 1);
    sim_record("completed %d with %d", slot_of(node), status);
    act(user, node);
}

static void on_hear(void *user, kkr_node node, void *data, uint64_t delegate) {
    (void)data;
    sim_record("%d hears %s", slot_of(node), kkr_node_name_text(node, delegate));
    act(user, node);
}

static bool whim(void *user, kkr_node node, void *data) {
    (void)data;
    act(user, node);
    return sim_chance(70);
}

static void on_status(void *user, kkr_tree tree, kkr_status status) {
    Actor *actor = user;
    CHECK_INT(kkr_tree_status(tree), status);
    for (size_t slot = 0; slot < COUNT_OF(actor->owed); slot++) {
        CHECK_INT(actor->owed[slot], 0);
    }
    sim_record("tree %d has status %d", sim_number(actor), status);
    sim_call_back_in(actor);
}

static void on_transition(void *user, kkr_tree tree, const kkr_transition *transition) {
    (void)tree;
    sim_record("to %s", transition->to ? transition->to : "the end");
    sim_call_back_in(user);
}

static void on_schedule(void *user, kkr_tree tree, kkr_next_tick next, double seconds) {
    (void)tree;
    sim_record("tree %d next ticks %d, %.17g", sim_number(user), next, seconds);
}

static void add_node(kkr_schema schema, const char *name, kkr_node_kind kind) {
    static const kkr_port inputs[] = {{"slot", "int", NULL}, {"other", "delegate", "''"}};
    static const kkr_port level = {"level", "int", "1"};
    static const char *const rang = "rang";
    kkr_node_type type = node_type(name, kind);
    type.inputs = inputs;
    type.input_count = 1;
    type.data_size = sizeof(int);
    type.enter = on_enter;
    type.exit = on_exit_node;
    type.state_completed = kind == KKR_NODE_EVALUATOR ? NULL : on_completed;
    if (kind == KKR_NODE_CONDITION) {
        type.test = whim;
    } else {
        type.input_count = 2;
        type.outputs = &level;
        type.output_count = 1;
        type.delegates = &rang;
        type.delegate_count = 1;
        type.tick = on_tick;
        type.hear = on_hear;
    }
    type.ticks = strcmp(name, "waiting") != 0;
    type.counts_for_scheduling = strcmp(name, "ticking") == 0;
    type.reenters = type.counts_for_completion = strcmp(name, "lasting") != 0;
    OK(kkr_schema_add_node(schema, &type));
}

SET_UP(tree_assets) {
    knight = knight_animset();
    kkr_schema schema;
    OK(kkr_schema_create(&schema));
    add_node(schema, "senses", KKR_NODE_EVALUATOR);
    add_node(schema, "whim", KKR_NODE_CONDITION);
    add_node(schema, "ticking", KKR_NODE_TASK);
    add_node(schema, "waiting", KKR_NODE_TASK);
    add_node(schema, "lasting", KKR_NODE_TASK);
    const char *text = read_file("tests/c/property/restless.tree.toml");
    restless = load_tree(schema, text, NULL);
    styles[0] =
        load_tree(schema,
                  "tasks = [{ task = 'waiting', slot = 9 }]\n"
                  "vars = { spins = 0 }\n"
                  "state = [{ path = 'Strike', tasks = [{ task = 'ticking', slot = 10 }] }]",
                  NULL);
    styles[1] = load_tree(
        schema, "state = [{ path = 'Left', tasks = [{ task = 'waiting', slot = 11 }] }]", NULL);
}

OPERATION(tree_create, 8) {
    Actor *actor = sim_new_actor("tree");
    if (!actor) {
        return;
    }
    kkr_tree_options options;
    OK(kkr_tree_options_init(&options, sizeof options));
    options.user = actor;
    if (sim_chance(50)) {
        options.max_moves = 1 + sim_random(4);
        options.max_events = 1 + sim_random(6);
        options.on_status = on_status;
        options.on_transition = on_transition;
        options.on_schedule = on_schedule;
    }
    kkr_tree tree;
    RECORD_RESULT(kkr_tree_create(sim.world, restless, &options, &tree));
    actor->handle = tree.id;
    /* It is no actor, since those count the one-shots that they have started themselves. */
    kkr_puppet puppet = {0};
    if (sim_chance(70)) {
        RECORD_RESULT(kkr_puppet_create(sim.world, knight, &puppet));
    }
    RECORD_RESULT(kkr_tree_set_puppet(tree, NULL, puppet));
    RECORD_RESULT(kkr_tree_start(tree, sim_random(1000)));
}

OPERATION(tree_start, 4) {
    kkr_tree tree = pick();
    RECORD_RESULT(kkr_tree_start(tree, sim_random(1000)));
}

OPERATION(tree_stop, 1) { RECORD_RESULT(kkr_tree_stop(pick())); }

OPERATION(tree_restart, 1) { RECORD_RESULT(kkr_tree_restart(pick())); }

OPERATION(tree_swap, 1) { RECORD_RESULT(kkr_tree_swap(pick(), restless, NULL, 0)); }

OPERATION(tree_destroy, 1) { RECORD_RESULT(kkr_tree_destroy(pick())); }

OPERATION(tree_override, 2) {
    kkr_tree tree = pick();
    uint32_t which = sim_random(2);
    kkr_tree_asset asset = sim_chance(70) ? styles[which] : (kkr_tree_asset){0};
    RECORD_RESULT(kkr_tree_set_override(tree, which ? "eyes" : "style", asset, NULL, 0));
}

OPERATION(tree_send, 12) {
    kkr_tree tree = pick();
    kkr_field force = {"force", kkr_value_int(sim_random(4))};
    kkr_payload payload = {sizeof payload, &force, 1, 0, sim_chance(20) ? sim_seconds() : 0};
    const char *tag = SOME(TAGS);
    /* A post that is undelivered at a snapshot is the host's input, and is not replayed. */
    if (sim.depth == 0 && sim_chance(20)) {
        RECORD_RESULT(kkr_tree_post_event(tree, tag, &payload));
    } else {
        RECORD_RESULT(kkr_tree_send(tree, tag, &payload));
    }
}

OPERATION(tree_request, 4) {
    kkr_tree tree = pick();
    const char *target = some_target();
    RECORD_RESULT(kkr_tree_request(tree, target, (int)sim_random(5), KKR_FALLBACK_NONE));
}

OPERATION(tree_broadcast, 2) { RECORD_RESULT(kkr_tree_broadcast(pick(), "bell.rang")); }

OPERATION(tree_finish_by_token, 5) {
    Actor *actor = sim_pick("tree");
    kkr_token token = {{actor->handle}, actor->memory[sim_random(TOKENS)]};
    RECORD_RESULT(kkr_token_finish(token, sim_chance(70)));
}

OPERATION(tree_write, 4) {
    kkr_tree tree = pick();
    kkr_tag wet = kkr_tag_of("wet.feet");
    if (sim_chance(70)) {
        RECORD_RESULT(kkr_tree_set_var(tree, "alarm", kkr_value_int(sim_random(6))));
    } else {
        RECORD_RESULT(kkr_tree_set_var(tree, "marks", kkr_value_tags(&wet, sim_random(2))));
    }
}

OPERATION(tree_update, 5) {
    kkr_tree tree = pick();
    switch (sim_random(4)) {
    case 0:
        RECORD_RESULT(kkr_tree_update_tasks(tree, sim_seconds()));
        break;
    case 1:
        RECORD_RESULT(kkr_tree_update_transitions(tree));
        break;
    default:
        RECORD_RESULT(kkr_tree_update(tree, sim_seconds()));
    }
}

OPERATION(tree_read, 5) {
    kkr_tree tree = pick();
    double seconds;
    kkr_next_tick next = kkr_tree_next_tick(tree, &seconds);
    sim_record("next %d, %.17g; %s", next, seconds, kkr_instance_describe(KKR_INSTANCE(tree)));
}

OPERATION(tree_list_members, 2) {
    const char *path = SOME(STATES);
    kkr_member members[COUNT_OF(sim.host.actors)];
    size_t count, expected = 0;
    OK(kkr_world_trees_in(sim.world, restless, path, members, sizeof *members, COUNT_OF(members),
                          &count));
    for (size_t at = 0; at < COUNT_OF(sim.host.actors); at++) {
        expected += kkr_tree_is_active((kkr_tree){sim.host.actors[at].handle}, path);
    }
    CHECK_INT(count, expected);
    for (size_t at = 0; at < count; at++) {
        sim_record("member %d at %.17g", sim_number(members[at].user), members[at].time_in_state);
    }
}
