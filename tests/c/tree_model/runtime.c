/* Plays a scenario on the library, through its C interface. */
#include "../tree_story.h"
#include "scenario.h"

static kkr_schema schema;
static kkr_tree_asset rival_asset;
/* Another member of the squad, which holds the token while it runs. */
static kkr_tree rival;

static bool write_linked_file(void *user, const char *path, const char **text, size_t *size) {
    static Page page;
    page.length = 0;
    scenario_write_file(&page, user, atoi(path + 1));
    *text = page.text;
    *size = page.length;
    return true;
}

static kkr_result load(const Scenario *scenario, kkr_tree_asset *asset) {
    static Page page;
    page.length = 0;
    if (scenario->in_parallel) {
        page_add(&page, "vars = { a = 0, b = 0 }\n"
                        "tasks = [{ task = 'parallel', asset = 'S0.toml' }]");
    } else {
        scenario_write_file(&page, scenario, ROOT);
    }
    kkr_load_options options;
    OK(kkr_load_options_init(&options, sizeof options));
    options.schema = schema;
    options.resolver = write_linked_file;
    options.user = (void *)scenario;
    return kkr_tree_asset_load(page.text, page.length, &options, asset);
}

static kkr_status mark_enter(void *trace, kkr_node node, void *data) {
    (void)data;
    page_add(trace, " +S%d", (int)kkr_node_input(node, 0).as.integer);
    return KKR_RUNNING;
}

static void mark_exit(void *trace, kkr_node node, void *data) {
    (void)data;
    page_add(trace, " -S%d", (int)kkr_node_input(node, 0).as.integer);
}

void prepare_the_runtime(void) {
    static const kkr_port number = {"n", "int", NULL};
    kkr_node_type mark = node_type("mark", KKR_NODE_TASK);
    mark.inputs = &number;
    mark.input_count = 1;
    mark.enter = mark_enter;
    mark.exit = mark_exit;
    mark.counts_for_completion = false;
    schema = story_schema();
    OK(kkr_schema_add_node(schema, &mark));
    rival_asset =
        load_tree(schema, "shared.c = 0\nroot = { max_active = 1, slot = 'token' }", NULL);
}

static void ignore_log(void *user, int32_t level, const char *message) {
    (void)user, (void)level, (void)message;
}

/* Some are traced, which must change nothing. */
static kkr_world quiet_world(const Scenario *scenario) {
    kkr_world_options options;
    OK(kkr_world_options_init(&options, sizeof options));
    options.log = ignore_log;
    kkr_world world;
    OK(kkr_world_create(&options, &world));
    if (scenario->seed % 17 == 0) {
        OK(kkr_world_start_trace(world, NULL));
    }
    return world;
}

static const char *host_name(int variable) {
    const char *name = scenario_variables[variable];
    return strncmp(name, "vars.", 5) == 0 ? name + 5 : name;
}

static kkr_result apply(kkr_tree tree, const Scenario *scenario, const Input *input) {
    static Page path;
    switch (input->kind) {
    case HOST_SETS:
        return kkr_tree_set_var(input->variable == VARIABLES - 1 ? rival : tree,
                                host_name(input->variable), kkr_value_int(input->value));
    case HOST_SENDS:
        return send_kept_to(tree, scenario_tags[input->message.tag], input->message.field,
                            SECONDS(input->message.keep));
    case HOST_REQUESTS:
        path.length = 0;
        scenario_write_path(&path, scenario, input->request.state);
        return kkr_tree_request(tree, path.text, (kkr_priority)input->request.priority,
                                input->request.falls_back ? KKR_FALLBACK_NEXT : KKR_FALLBACK_NONE);
    case RIVAL_TAKES:
        return kkr_tree_start(rival, 0);
    case RIVAL_RETURNS:
        return kkr_tree_stop(rival);
    default:
        return kkr_tree_broadcast(tree, "bell.rung");
    }
}

static void tick(kkr_world world, kkr_tree tree, const Scenario *scenario, double dt) {
    if (scenario->ticked == BY_THE_WORLD) {
        OK(kkr_world_update(world, dt));
    } else if (scenario->ticked == BY_HAND) {
        CHECK(kkr_tree_update(tree, dt) >= KKR_OK);
    } else {
        CHECK(kkr_tree_update_tasks(tree, dt) >= KKR_OK);
        CHECK(kkr_tree_update_transitions(tree) >= KKR_OK);
    }
}

static void end_line(Page *trace, kkr_tree tree) {
    static const char *const statuses[] = {"unset", "running", "stopped", "succeeded", "failed"};
    page_add(trace, " %s", statuses[kkr_tree_status(tree)]);
    for (int variable = 0; variable < VARIABLES; variable++) {
        page_add(trace, " %d", (int)kkr_tree_var(tree, host_name(variable)).as.integer);
    }
    page_add(trace, "\n");
}

bool play_on_runtime(const Scenario *scenario, Page *trace) {
    kkr_tree_asset asset;
    if (load(scenario, &asset) != KKR_OK) {
        page_add(trace, "%s", kkr_last_error());
        return false;
    }
    kkr_world world = quiet_world(scenario);
    kkr_tree_options options;
    OK(kkr_tree_options_init(&options, sizeof options));
    options.max_moves = (uint32_t)scenario->move_limit;
    options.max_events = 1024;
    options.user = trace;
    kkr_tree tree;
    OK(kkr_tree_create(world, asset, &options, &tree));
    OK(kkr_tree_create(world, rival_asset, NULL, &rival));
    for (int frame = 0; frame <= scenario->frames; frame++) {
        page_add(trace, "%d:", frame);
        for (int index = 0; index < scenario->input_count; index++) {
            if (scenario->inputs[index].frame == frame) {
                CHECK(apply(tree, scenario, &scenario->inputs[index]) >= KKR_OK);
            }
        }
        if (frame == 0) {
            OK(kkr_tree_start(tree, scenario->seed));
        } else {
            tick(world, tree, scenario, SECONDS(scenario->dt[frame]));
        }
        end_line(trace, tree);
    }
    size_t length = trace->length;
    OK(kkr_world_destroy(world));
    trace->text[trace->length = length] = '\0';
    OK(kkr_tree_asset_release(asset));
    return true;
}
