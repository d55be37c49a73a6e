/* Schemas, and the data that flows between a host, its nodes and a tree. */
#include "puppets.h"
#include "trees.h"

static const char *load_error(kkr_schema schema, const char *text) {
    kkr_load_options options;
    OK(kkr_load_options_init(&options, sizeof options));
    options.schema = schema;
    kkr_tree_asset asset;
    return kkr_tree_asset_load(text, strlen(text), &options, &asset) ? kkr_last_error() : "";
}

static const uint64_t FOES[] = {5, 6};

static kkr_status aim(void *user, kkr_node node, void *data, double dt) {
    (void)user, (void)data, (void)dt;
    kkr_target found[2] = {{.kind = KKR_TARGET_HIT, .object = 9, .point = {1, 2, 3}},
                           {.kind = KKR_TARGET_OBJECTS, .objects = FOES, .count = 2}};
    REFUSED(kkr_node_set_output(node, 0, kkr_value_int(1)), KKR_ERR_ARGUMENT, "takes targets");
    OK(kkr_node_set_output(node, 0, kkr_value_targets(found, 2)));
    int64_t shots = kkr_node_input(node, 0).as.integer;
    OK(kkr_node_write_input(node, 0, kkr_value_int(shots + 1)));
    return shots == 1 ? KKR_SUCCEEDED : KKR_RUNNING;
}

static kkr_status cast(void *user, kkr_node node, void *data) {
    (void)user, (void)data;
    kkr_value at = kkr_node_input(node, 0), again = kkr_node_input(node, 0);
    if (CHECK_INT(at.count, 2) && CHECK(at.as.targets != again.as.targets)) {
        note("cast at %d, z %g, and %d", (int)at.as.targets[0].object, at.as.targets[0].point.z,
             (int)at.as.targets[1].objects[1]);
    }
    REFUSED(kkr_node_write_input(node, 0, at), KKR_ERR_ARGUMENT, "refers to no variable");
    return KKR_RUNNING;
}

TEST(a_reference_writes_its_variable_and_an_output_is_copied_when_its_task_finishes) {
    kkr_world world = new_world();
    kkr_node_type aiming = node_type("aim", KKR_NODE_TASK),
                  casting = node_type("cast", KKR_NODE_TASK);
    PORTS(aiming, input, {"shots", "ref<int>", NULL});
    PORTS(aiming, output, {"found", "targets", NULL});
    aiming.tick = aim;
    PORTS(casting, input, {"at", "targets", NULL});
    casting.enter = cast;
    kkr_schema schema = schema_with(aiming);
    OK(kkr_schema_add_node(schema, &casting));
    kkr_tree tree = start_tree(
        world, schema,
        "vars = { shots = 0, foe = { type = 'targets' } }\n"
        "root.select = 'sequence'\n"
        "state = [{ path = 'Aim', tasks = [{ task = 'aim', shots = { ref = 'vars.shots' },"
        "                                    outputs = { found = 'vars.foe' } }] },"
        "         { path = 'Cast', tasks = [{ task = 'cast', at = { bind = 'vars.foe' } }] }]");
    run_frames(world, 1);
    CHECK_INT(kkr_tree_var(tree, "shots").as.integer, 1);
    CHECK_INT(kkr_tree_var(tree, "foe").count, 0);
    run_frames(world, 1);
    CHECK_STORY("cast at 9, z 3, and 6");
    CHECK_CONTAINS(
        load_error(schema, "vars = { x = 0.5 }\ntasks = [{ task = 'aim', shots = 'x' }]"),
        "takes a variable of int, not of float");
}

TEST(every_type_of_value_goes_into_a_variable_and_comes_back) {
    kkr_tree tree = create_tree(
        new_world(), new_schema(),
        "enums.Mood = ['calm', 'angry']\n"
        "[vars]\n"
        "b = true\ni = 1\nf = 0.5\nv2 = [1, 2]\nv3 = [1, 2, 3]\nn = 'bob'\nt = ['a.b']\n"
        "o = { type = 'object' }\nm = { type = 'Mood' }\nl = { type = 'list<float>', value = [4] "
        "}");
    CHECK(kkr_tree_var(tree, "b").as.boolean && kkr_tree_var(tree, "v2").as.vec2.y == 2);
    CHECK_TEXT(kkr_tree_name_text(tree, kkr_tree_var(tree, "n").as.name), "bob");
    CHECK(kkr_tag_matches(kkr_tree_var(tree, "t").as.tags[0], "a"));
    CHECK(kkr_tree_var(tree, "l").as.items[0].as.number == 4);

    OK(kkr_tree_set_var(tree, "f", kkr_value_int(3)));
    CHECK(kkr_tree_var(tree, "f").type == KKR_TYPE_FLOAT && kkr_tree_var(tree, "f").as.number == 3);
    OK(kkr_tree_set_var(tree, "v3", kkr_value_vec3(7, 8, 9)));
    CHECK(kkr_tree_var(tree, "v3").as.vec3.z == 9);
    OK(kkr_tree_set_var(tree, "o", kkr_value_object(UINT64_MAX)));
    CHECK(kkr_tree_var(tree, "o").as.object == UINT64_MAX);
    OK(kkr_tree_set_var(tree, "m", kkr_value_name("angry")));
    CHECK_INT(kkr_tree_var(tree, "m").type, KKR_TYPE_ENUM);
    kkr_value items[] = {kkr_value_float(1), kkr_value_int(2)};
    OK(kkr_tree_set_var(tree, "l", kkr_value_list(items, 2)));
    kkr_value second = kkr_tree_var(tree, "l").as.items[1];
    CHECK(second.type == KKR_TYPE_FLOAT && second.as.number == 2);

    REFUSED(kkr_tree_set_var(tree, "i", kkr_value_float(2)), KKR_ERR_ARGUMENT, "takes int");
    REFUSED(kkr_tree_set_var(tree, "m", kkr_value_name("sad")), KKR_ERR_ARGUMENT, "takes Mood");
    REFUSED(kkr_tree_set_var(tree, "v", items[0]), KKR_ERR_ARGUMENT, "no variable \"v\"");
    REFUSED(kkr_tree_set_var(tree, "t", kkr_value_tags(NULL, 1)), KKR_ERR_ARGUMENT, "null pointer");
    REFUSED(kkr_tree_set_var(tree, "i", (kkr_value){.type = 99}), KKR_ERR_ARGUMENT, "type is 99");
    items[0] = kkr_value_list(items, 1);
    REFUSED(kkr_tree_set_var(tree, "l", items[0]), KKR_ERR_ARGUMENT, "cannot be lists");
    CHECK_INT(kkr_tree_var(tree, "i").as.integer, 1);
}

TEST(parameters_are_set_at_creation_and_outlast_a_restart_which_variables_do_not) {
    kkr_world world = new_world();
    kkr_tree_asset asset =
        load_tree(new_schema(),
                  "params = { rest = 1.0 }\nvars = { n = 1 }\n"
                  "tasks = [{ task = 'log', text = { bind = 'params.rest + vars.n' } }]",
                  NULL);
    kkr_field rest = {"rest", kkr_value_int(20)};
    kkr_tree_options options;
    OK(kkr_tree_options_init(&options, sizeof options));
    options.params = &rest;
    options.param_count = 1;
    kkr_tree tree;
    OK(kkr_tree_create(world, asset, &options, &tree));
    OK(kkr_tree_set_var(tree, "n", kkr_value_int(2)));
    OK(kkr_tree_start(tree, 0));
    IGNORED(kkr_tree_start(tree, 0));
    OK(kkr_tree_restart(tree));
    OK(kkr_tree_swap(tree, asset, NULL, 0));
    CHECK_STORY("log: 22.0, log: 21.0, log: 2.0");
    rest.name = "rust";
    REFUSED(kkr_tree_create(world, asset, &options, &tree), KKR_ERR_ARGUMENT, "mean \"rest\"");
    CHECK(tree.id == 0);
}

static double speed;

static kkr_value get_property(void *unused, void *user, uint64_t object, size_t index) {
    (void)unused;
    (void)user;
    return index == 0 ? kkr_value_vec3(speed, 0, 0) : kkr_value_object(object + 1);
}

static bool get_position(void *unused, void *user, uint64_t object, kkr_vec3 *position) {
    (void)unused;
    (void)user;
    *position = (kkr_vec3){3.0 * (double)object, 4.0 * (double)object, 0};
    return true;
}

static bool is_even(void *unused, void *user, uint64_t object) {
    (void)unused;
    (void)user;
    return object % 2 == 0;
}

static kkr_schema actor_schema(void) {
    static const kkr_port properties[] = {{"velocity", "vec3", NULL}, {"foe", "object", NULL}};
    kkr_schema schema = new_schema();
    OK(kkr_schema_add_context(schema, "actor", properties, 2, get_property, NULL, NULL));
    OK(kkr_schema_set_object_hooks(schema, get_position, is_even, NULL, NULL));
    return schema;
}

TEST(expressions_read_context_data_through_the_hosts_getter) {
    kkr_world world = new_world();
    speed = 0;
    kkr_tree tree = create_tree(
        world, actor_schema(),
        "state = [{ path = 'Still', transitions = [{ on = 'tick', if = 'actor.velocity.x > 1', "
        "to = 'Run' }] }, { path = 'Run', enter_if = 'valid(actor.foe) and not valid(actor)', "
        "tasks = [{ task = 'log', text = { bind = 'distance(actor, actor.foe)' } }] }]");
    REFUSED(kkr_tree_start(tree, 0), KKR_ERR_ARGUMENT, "needs the context \"actor\"");
    REFUSED(kkr_tree_set_context(tree, "actress", 1), KKR_ERR_ARGUMENT, "no context");
    OK(kkr_tree_set_context(tree, "actor", 41));
    OK(kkr_tree_start(tree, 0));
    run_frames(world, 3);
    CHECK_INT(kkr_tree_next_tick(tree, NULL), KKR_TICK_EVERY_FRAME);
    speed = 2;
    run_frames(world, 1);
    CHECK_STORY("log: 5.0");
}

static kkr_status use_externals(void *user, kkr_node node, void *data) {
    (void)user, (void)data;
    const char *optional = kkr_node_external(node, 1);
    note("%s and %s", (const char *)kkr_node_external(node, 0), optional ? optional : "none");
    return KKR_RUNNING;
}

static kkr_node_type walker(void) {
    static const kkr_external needs[] = {{"navigation", true}, {"crowd", false}};
    kkr_node_type type = node_type("walk", KKR_NODE_TASK);
    type.externals = needs;
    type.external_count = 2;
    type.enter = use_externals;
    return type;
}

TEST(missing_external_data_fails_the_start_by_name_unless_it_is_optional) {
    kkr_world world = new_world();
    kkr_schema schema = schema_with(walker());
    kkr_tree tree = create_tree(world, schema, "tasks = [{ task = 'walk' }]");
    REFUSED(kkr_tree_start(tree, 0), KKR_ERR_ARGUMENT, "external data \"navigation\"");
    CHECK_INT(kkr_tree_status(tree), KKR_UNSET);
    OK(kkr_tree_set_external(tree, "navigation", "mesh"));
    OK(kkr_tree_start(tree, 0));
    REFUSED(kkr_tree_set_external(tree, "navigation", NULL), KKR_ERR_ARGUMENT, "cannot do without");
    OK(kkr_tree_set_external(tree, "crowd", "mob"));
    OK(kkr_tree_restart(tree));
    CHECK_STORY("mesh and none, mesh and mob");

    kkr_tree idle = start_tree(world, schema, "");
    REFUSED(kkr_tree_swap(idle, load_tree(schema, "tasks = [{ task = 'walk' }]", NULL), NULL, 0),
            KKR_ERR_ARGUMENT, "navigation");
    CHECK_INT(kkr_tree_status(idle), KKR_RUNNING);
}

TEST(a_schema_forbids_each_feature) {
    static const char *const cases[][2] = {
        {"enter_conditions", "root.enter_if = 'true'"},
        {"considerations", "root.score = 1"},
        {"considerations", "root.enter_if = 'hunger() > 0'"},
        {"evaluators", "evaluators = []"},
        {"several_tasks", "root.tasks = [{ task = 'finish' }, { task = 'finish' }]"},
        {"params", "params = { x = 1 }"},
        {"completion_modes", "root.complete_on = 'all'"},
        {"scheduled_ticks", "root.tick_every = 1"},
        {"node:finish", "tasks = [{ task = 'finish' }]"},
        {"external:crowd", "tasks = [{ task = 'walk' }]"},
        {"type:group", "state = [{ path = 'A', type = 'group' }]"},
        {"select:random", "root.select = 'random'"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        kkr_schema schema = schema_with(walker());
        kkr_node_type hunger = node_type("hunger", KKR_NODE_CONSIDERATION);
        OK(kkr_schema_add_node(schema, &hunger));
        CHECK_TEXT(load_error(schema, cases[at][1]), "");
        OK(kkr_schema_forbid(schema, cases[at][0]));
        CHECK_CONTAINS(load_error(schema, cases[at][1]), "error[forbidden]");
        kkr_tree plain = start_tree(new_world(), schema, "state = [{ path = 'A' }]");
        bool never_sleeps = strcmp(cases[at][0], "scheduled_ticks") == 0;
        CHECK_INT(kkr_tree_next_tick(plain, NULL),
                  never_sleeps ? KKR_TICK_EVERY_FRAME : KKR_TICK_NEVER);
    }
    REFUSED(kkr_schema_forbid(new_schema(), "fun"), KKR_ERR_ARGUMENT, "cannot be forbidden");
}

TEST(a_schema_is_written_to_a_file_that_checks_trees_without_the_game) {
    static const char *const moods[] = {"calm", "very \"angry\""}, *const arrived = "arrived";
    kkr_schema schema = actor_schema(), loaded;
    OK(kkr_schema_add_enum(schema, "Mood", moods, 2));
    OK(kkr_schema_forbid(schema, "select:random"));
    kkr_node_type type = walker();
    PORTS(type, input, {"mood", "Mood", "'very \"angry\"'"}, {"count", "ref<int>", NULL},
          {"avoid", "tags", "['fire.hot']"}, {"stops", "list<vec2>", "[[1, 2]]"});
    PORTS(type, output, {"left", "float", "1.5"});
    type.about = "Walks\nthere.";
    type.delegates = &arrived;
    type.delegate_count = 1;
    type.reenters = false;
    type.data_size = 12;
    OK(kkr_schema_add_node(schema, &type));

    const char *file = read_file("tests/fixtures/tree/v1/game.schema.toml");
    const char *written = kkr_schema_text(schema);
    CHECK_CONTAINS(written, "[context.actor]\nvelocity = \"vec3\"\nfoe = \"object\"\n\n[[node]]\n");
    OK(kkr_schema_load(written, strlen(written), NULL, &loaded));
    CHECK_TEXT(kkr_schema_text(loaded), written);
    REFUSED(kkr_schema_load("format = 2", 10, NULL, &loaded), KKR_ERR_LOAD, "newer-format");
    OK(kkr_schema_load(file, strlen(file), NULL, &loaded));
    CHECK_TEXT(kkr_schema_text(loaded), written);
    CHECK_TEXT(load_error(loaded, "vars.n = 0\ntasks = [{ task = 'walk', count = 'n' }]"), "");
    CHECK_CONTAINS(load_error(loaded, "root.enter_if = 'actor.velocty.x > 0'"),
                   "1:24: error[unknown-name]: unknown property \"velocty\"; did you mean");
}

static void note_destruction(void *user) { note("%s is freed", (const char *)user); }

static bool never(void *user, kkr_node node, void *data) {
    (void)user, (void)node, (void)data;
    return false;
}

TEST(a_bad_node_type_is_refused_and_a_good_ones_user_is_freed_with_its_last_asset) {
    kkr_schema schema = new_schema();
    kkr_node_type good = node_type("good", KKR_NODE_TASK), bad;
    good.user = "it";
    good.destructor = note_destruction;
#define REFUSED_WITH(change, cause)                                                                \
    (bad = good, change, REFUSED(kkr_schema_add_node(schema, &bad), KKR_ERR_ARGUMENT, cause))
    REFUSED_WITH(bad.name = "spy", "has this name already");
    REFUSED_WITH(bad.name = "two words", "cannot be a name");
    REFUSED_WITH(bad.name = "vars", "a word of expressions");
    REFUSED_WITH(bad.name = NULL, "null pointer");
    REFUSED_WITH(bad.kind = 5, "kind is 5");
    REFUSED_WITH(bad.test = never, "no callback \"test\"");
    REFUSED_WITH(bad.data_size = SIZE_MAX, "at most 65536 bytes");
    REFUSED_WITH(bad.input_count = 1, "inputs is a null pointer");
    kkr_port port;
    good.inputs = &port;
    good.input_count = 1;
    REFUSED_WITH((port = (kkr_port){"x", "double", NULL}), "unknown type \"double\"");
    REFUSED_WITH((port = (kkr_port){"x", "int", "0.5"}), "takes int, not 0.5");
    REFUSED_WITH((port = (kkr_port){"enabled", "bool", NULL}), "a key of files");
    good.input_count = 0;
    OK(kkr_schema_add_node(schema, &good));
    kkr_tree_asset asset = load_tree(schema, "tasks = [{ task = 'good' }]", NULL);
    OK(kkr_schema_release(schema));
    CHECK_STORY("");
    OK(kkr_tree_asset_release(asset));
    CHECK_STORY("it is freed");
}

TEST(a_games_node_hides_the_built_in_one_of_its_name) {
    kkr_node_type type = walker();
    type.name = "wait";
    kkr_tree tree = create_tree(new_world(), schema_with(type), "tasks = [{ task = 'wait' }]");
    OK(kkr_tree_set_external(tree, "navigation", "mine"));
    OK(kkr_tree_start(tree, 0));
    CHECK_STORY("mine and none");
}

TEST(an_override_replaces_one_link_and_the_rest_of_the_tree_goes_on) {
    kkr_world world = new_world();
    kkr_schema schema = new_schema();
    static const char *const files[] = {
        "sword.toml", "state = [{ path = 'Swing', tasks = [{ task = 'spy', name = 'sword' }] }]",
        NULL};
    kkr_tree_asset knight = load_tree(
        schema,
        "vars = { marks = ['old'] }\n"
        "state = [{ path = 'Fight', asset = 'sword.toml', tag = 'weapon.main',"
        "           tasks = [{ task = 'spy', name = 'fight' }, { task = 'wait', seconds = 1 }],"
        "           transitions = [{ on = 'succeeded', to = 'Rest' }] }, { path = 'Rest' }]",
        files);
    kkr_tree_asset bow = load_tree(
        schema,
        "params = { arrow = 'plain' }\nvars = { quiver = 9 }\n"
        "state = [{ path = 'Draw', tasks = [{ task = 'spy', name = { bind = 'params.arrow' } }] },"
        "         { path = 'Spare', enter_if = \"params.arrow == 'fire'\" }]",
        NULL);
    kkr_tree tree, other;
    OK(kkr_tree_create(world, knight, NULL, &tree));
    OK(kkr_tree_create(world, knight, NULL, &other));
    OK(kkr_tree_start(tree, 0));
    kkr_tag marked = kkr_tag_of("new");
    OK(kkr_tree_set_var(tree, "marks", kkr_value_tags(&marked, 1)));
    run_frames(world, 20);
    kkr_field fire = {"arrow", kkr_value_name("fire")};
    OK(kkr_tree_set_override(tree, "weapon", bow, &fire, 1));
    IGNORED(kkr_tree_set_override(tree, "weapon", bow, &fire, 1));
    run_frames(world, 20);
    CHECK_STORY("+fight, +sword, -sword, +fire");
    CHECK_TEXT(kkr_tree_state(tree), "Fight/Draw");
    CHECK_INT(kkr_tree_var(tree, "quiver").as.integer, 9);
    CHECK(kkr_tag_matches(kkr_tree_var(tree, "marks").as.tags[0], "new"));
    REFUSED(kkr_tree_set_override(tree, "weapon", knight, NULL, 0), KKR_ERR_LOAD, "link-cycle");

    OK(kkr_tree_set_override(tree, "weapon", (kkr_tree_asset){0}, NULL, 0));
    run_frames(world, 19);
    CHECK_STORY("-fire, +sword");
    run_frames(world, 1);
    CHECK_STORY("-sword, -fight");
    OK(kkr_tree_start(other, 0));
    CHECK_STORY("+fight, +sword");
}

static const char FIGHTER[] =
    "root.tasks = [{ task = 'loop', clip = 'idle' }]\n"
    "[[state]]\n"
    "path = 'Slash'\n"
    "tasks = [{ task = 'play', clip = 'slash' }]\n"
    "transitions = [{ on = 'succeeded', to = 'Done' }, { on = 'failed', to = 'Cut' },\n"
    "    { on = 'event', event = 'cancel', if = 'window_open(flag = 5)', to = 'Cut' }]\n"
    "[[state]]\n"
    "path = 'Slash/Wind'\n"
    "tasks = [{ task = 'wait_cue', flag = 2 }]\n"
    "transitions = [{ on = 'succeeded', to = '@next' }]\n"
    "[[state]]\npath = 'Slash/Follow'\n"
    "[[state]]\npath = 'Done'\n"
    "[[state]]\npath = 'Cut'\n";

static kkr_tree start_fighter(kkr_world world, kkr_puppet *puppet, const char *text) {
    OK(kkr_puppet_create(world, knight_animset(), puppet));
    kkr_tree tree = create_tree(world, (kkr_schema){0}, text);
    OK(kkr_tree_set_puppet(tree, NULL, *puppet));
    OK(kkr_tree_start(tree, 0));
    return tree;
}

TEST(a_tree_plays_a_one_shot_waits_for_its_cue_and_finishes_with_it_asleep) {
    kkr_world world = new_world();
    kkr_puppet puppet;
    kkr_tree tree = start_fighter(world, &puppet, FIGHTER);
    run_frames(world, 10);
    CHECK_INT(kkr_tree_next_tick(tree, NULL), KKR_TICK_NEVER);
    run_frames(world, 8);
    CHECK_TEXT(kkr_tree_state(tree), "Slash/Wind");
    run_frames(world, 1);
    CHECK_TEXT(kkr_tree_state(tree), "Slash/Follow");
    run_frames(world, 30);
    CHECK_TEXT(kkr_tree_state(tree), "Done");
    CHECK_TEXT(kkr_puppet_clip(puppet), "idle");
}

TEST(a_one_shot_stops_with_its_task_and_fails_it_when_replaced) {
    kkr_world world = new_world();
    kkr_puppet own, shared;
    kkr_tree cancelled = start_fighter(world, &own, FIGHTER);
    kkr_tree replaced = start_fighter(world, &shared, FIGHTER);
    OK(kkr_tree_send(cancelled, "cancel", NULL));
    run_frames(world, 13);
    CHECK(kkr_tree_is_active(cancelled, "Slash"));
    OK(kkr_tree_send(cancelled, "cancel", NULL));
    OK(kkr_puppet_once(shared, "spin", NULL));
    run_frames(world, 2);
    CHECK(kkr_tree_is_active(cancelled, "Cut") && kkr_tree_is_active(replaced, "Cut"));
    CHECK_TEXT(kkr_puppet_clip(own), "idle");
    CHECK_TEXT(kkr_puppet_clip(shared), "spin");
}

TEST(a_tree_hears_each_cue_once_whoever_advances_the_puppet) {
    kkr_world world = new_world();
    kkr_puppet puppet;
    kkr_tree tree = start_fighter(
        world, &puppet,
        "vars = { steps = 0 }\n"
        "tasks = [{ task = 'loop', clip = 'walk' }]\n"
        "root.transitions = [{ on = 'event', event = 'cue', if = 'event.flag == 1', to = 'Step' "
        "}]\n"
        "state = [{ path = 'Wait' }, { path = 'Step', tasks = ["
        "    { task = 'set', var = 'steps', value = { bind = 'vars.steps + event.count' } }] }]");
    run_frames(world, 60);
    OK(kkr_puppet_advance(puppet, 0.5));
    OK(kkr_puppet_advance(puppet, 3));
    run_frames(world, 5);
    CHECK_INT(kkr_tree_var(tree, "steps").as.integer, 2 + 1 + 6);
}

TEST(a_puppet_task_that_cannot_start_fails_and_says_why) {
    kkr_world world = new_world();
    kkr_puppet puppet;
    kkr_tree lone =
        start_tree(world, (kkr_schema){0}, "tasks = [{ task = 'play', clip = 'slash' }]");
    CHECK_STORY("warning: <text>:1:19: tree 0: play: the tree has no puppet");
    kkr_tree typo = start_fighter(world, &puppet, "tasks = [{ task = 'play', clip = 'slsh' }]");
    CHECK_CONTAINS(story(), "slsh");
    run_frames(world, 1);
    CHECK(kkr_tree_status(lone) == KKR_FAILED && kkr_tree_status(typo) == KKR_FAILED);
    kkr_tree stranger = create_tree(new_world(), (kkr_schema){0}, "");
    REFUSED(kkr_tree_set_puppet(stranger, NULL, puppet), KKR_ERR_HANDLE, "another world");
}

TEST(waiting_for_a_cue_of_a_loop_fails_when_the_puppet_is_destroyed) {
    kkr_world world = new_world();
    kkr_puppet puppet;
    kkr_tree tree = start_fighter(
        world, &puppet,
        "tasks = [{ task = 'loop', clip = 'walk' }, { task = 'wait_cue', flag = 1 }]");
    run_frames(world, 2);
    OK(kkr_puppet_destroy(puppet));
    run_frames(world, 1);
    CHECK_INT(kkr_tree_status(tree), KKR_FAILED);
}
