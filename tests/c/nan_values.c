/* A value with a NaN in it is refused wherever the host can give one. */
#include "trees.h"

#include <math.h>

#define NO_NAN(call) REFUSED(call, KKR_ERR_ARGUMENT, "NaN")

TEST(nan_is_refused_in_every_type_of_variable_parameter_and_payload) {
    kkr_tree tree = start_tree(new_world(), new_schema(), "vars.x = 1.0\nparams.p = 2.0");
    const kkr_value item = kkr_value_float(NAN);
    const kkr_target target = {.kind = KKR_TARGET_LOCATION, .direction = {0, NAN, 0}};
    const kkr_value values[] = {item, kkr_value_vec2(0, NAN), kkr_value_vec3(0, 0, -NAN),
                                kkr_value_list(&item, 1), kkr_value_targets(&target, 1)};
    for (size_t at = 0; at < COUNT_OF(values); at++) {
        NO_NAN(kkr_tree_set_var(tree, "x", values[at]));
        NO_NAN(kkr_tree_set_param(tree, "p", values[at]));
        NO_NAN(send_with(tree, "noise", "volume", values[at]));
    }
    CHECK_NEAR(kkr_tree_var(tree, "x").as.number, 1);
    CHECK_NEAR(kkr_tree_param(tree, "p").as.number, 2);
}

static kkr_status give_nan(void *user, kkr_node node, void *data) {
    (void)user, (void)data;
    NO_NAN(kkr_node_set_output(node, 0, kkr_value_float(NAN)));
    NO_NAN(kkr_node_write_input(node, 0, kkr_value_float(NAN)));
    note("tried");
    return KKR_RUNNING;
}

TEST(nan_is_refused_from_a_node) {
    kkr_node_type type = node_type("spoil", KKR_NODE_TASK);
    PORTS(type, input, {"into", "ref<float>", NULL});
    PORTS(type, output, {"out", "float", NULL});
    type.enter = give_nan;
    kkr_tree tree = start_tree(new_world(), schema_with(type),
                               "vars.x = 1.0\nroot.tasks = [{ task = 'spoil', into = 'vars.x' }]");
    CHECK_STORY("tried");
    CHECK_NEAR(kkr_tree_var(tree, "x").as.number, 1);
}
