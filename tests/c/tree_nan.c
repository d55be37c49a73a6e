/* NaN is refused wherever a value enters a tree. */
#include "tree_story.h"

#include <math.h>

#define WAITS(seconds)                                                                             \
    "params = { p = 1.0 }\n"                                                                       \
    "vars = { x = 2.0, spot = [0, 0, 0], all.type = 'list<float>', thing.type = 'any' }\n"         \
    "state = [{ path = 'Wait', tasks = [{ task = 'wait', seconds.bind = '" seconds "' }],"         \
    "  transitions = [{ on = 'succeeded', to = 'Done' }, { on = 'failed', to = 'Lost' }] },"       \
    "  { path = 'Done' }, { path = 'Lost' }]"

TEST(the_host_cannot_give_a_tree_nan) {
    prepare(WAITS("vars.x"), NULL);
    kkr_value nan = kkr_value_float(NAN), items[] = {kkr_value_float(1), nan};
    kkr_value list = {.type = KKR_TYPE_LIST, .count = 2, .as.items = items};
    REFUSED(kkr_tree_set_var(the_tree, "x", nan), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_set_var(the_tree, "thing", nan), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_set_var(the_tree, "spot", kkr_value_vec3(0, NAN, 0)), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_set_var(the_tree, "all", list), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_set_param(the_tree, "p", nan), KKR_ERR_ARGUMENT, "NaN");
    OK(kkr_tree_start(the_tree, 1));

    kkr_field field = {"p", nan};
    kkr_tree_asset other = load_tree(story_schema(), WAITS("params.p"), NULL);
    REFUSED(kkr_tree_swap(the_tree, other, &field, 1), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_set_override(the_tree, "a", other, &field, 1), KKR_ERR_ARGUMENT, "NaN");
    kkr_payload payload;
    OK(kkr_payload_init(&payload, sizeof payload));
    payload.fields = &field;
    payload.count = 1;
    REFUSED(kkr_tree_send(the_tree, "e", &payload), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_post_event(the_tree, "e", &payload), KKR_ERR_ARGUMENT, "NaN");
    REFUSED(kkr_tree_send_many(the_world, &the_tree, 1, "e", &payload), KKR_ERR_ARGUMENT, "NaN");
    CHECK_TICKS(3, "0: +Wait, 2: -Wait, +Done");
}

static kkr_status publish_nan(void *user, kkr_node node, void *data) {
    (void)user, (void)data;
    REFUSED(kkr_node_set_output(node, 0, kkr_value_float(NAN)), KKR_ERR_ARGUMENT, "NaN");
    return KKR_RUNNING;
}

TEST(an_output_cannot_be_nan) {
    kkr_node_type type = node_type("sensor", KKR_NODE_TASK);
    PORTS(type, output, {"range", "float", "3"});
    type.enter = publish_nan;
    prepare_asset(load_tree(schema_with(type),
                            "tasks = [{ task = 'sensor' }]\n" WAITS("sensor.range"), NULL));
    OK(kkr_tree_start(the_tree, 1));
    CHECK_TICKS(3, "0: +Wait, 3: -Wait, +Done");
}

TEST(a_wait_whose_seconds_have_no_value_fails) {
    const char *texts[] = {WAITS("vars.x - vars.x"), WAITS("0 * vars.x"),
                           WAITS("vars.x % 2"),      WAITS("(vec2(1, 0) * vars.x).y"),
                           WAITS("event.seconds"),   WAITS("curve(1, 0, vars.x, 2, vars.x)")};
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        prepare(texts[at], NULL);
        OK(kkr_tree_set_var(the_tree, "x", kkr_value_float(INFINITY)));
        OK(kkr_tree_start(the_tree, 1));
        CHECK_TICKS(3, "0: +Wait, 1: -Wait, +Lost");
        CHECK_INT(warning_count(), 1);
    }
}
