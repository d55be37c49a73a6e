/* The soldier as a tree with one C task, and a puppet. */
#include "soldier.h"

#include <string.h>

static const char ANIMSET[] = "[clips]\nidle = 2.0\nwalk = 1.0\nact = 0.8\n"
                              "[intents]\nmove = 'walk'\nidle = 'idle'\nact = 'act'\n"
                              "[[cue]]\nclip = 'walk'\ntime = 0.25\nname = 'step'\n"
                              "[[cue]]\nclip = 'walk'\ntime = 0.75\nname = 'step'\n"
                              "[[cue]]\nclip = 'act'\ntime = 0.3\nname = 'hit'\n";

static kkr_value read_property(void *user, void *tree_user, uint64_t object, size_t index) {
    (void)user, (void)object;
    const Soldier *soldier = tree_user;
    return index == 0   ? kkr_value_float(soldier->foe)
           : index == 1 ? kkr_value_float(soldier->health)
                        : kkr_value_vec3(soldier->foe, 0, 0);
}

static kkr_status go(void *user, kkr_node node, void *data, double dt) {
    double *distance = data, step = kkr_node_input(node, 1).as.number * dt;
    ((Soldier *)user)->walked += step;
    return (*distance += step) > 3 ? KKR_SUCCEEDED : KKR_RUNNING;
}

static kkr_tree_asset load_tree(void) {
    const kkr_port properties[] = {{.name = "foe", .type = "float"},
                                   {.name = "health", .type = "float"},
                                   {.name = "foe_at", .type = "vec3"}};
    const kkr_port inputs[] = {{.name = "to", .type = "vec3"}, {.name = "speed", .type = "float"}};
    kkr_node_type task;
    check(kkr_node_type_init(&task, sizeof task));
    task.name = "go", task.tick = go, task.data_size = sizeof(double);
    task.inputs = inputs, task.input_count = COUNT_OF(inputs);

    kkr_load_options options;
    check(kkr_load_options_init(&options, sizeof options));
    check(kkr_schema_create(&options.schema));
    check(kkr_schema_add_context(options.schema, "me", properties, COUNT_OF(properties),
                                 read_property, NULL, NULL));
    check(kkr_schema_add_node(options.schema, &task));

    static char text[16384];
    FILE *file = fopen("benches/c/soldier.tree.toml", "rb");
    expect(file, "it runs in the root of the repository");
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    kkr_tree_asset asset;
    check(kkr_tree_asset_load(text, length, &options, &asset));
    check(kkr_schema_release(options.schema));
    return asset;
}

static void *create(size_t count, const void *settings) {
    (void)settings;
    SoldierTrees *self = malloc(sizeof *self);
    self->army = army_create(count);
    self->trees = malloc(count * sizeof *self->trees);
    self->puppets = malloc(count * sizeof *self->puppets);
    check(kkr_world_create(NULL, &self->world));
    kkr_tree_asset asset = load_tree();
    kkr_animset animset;
    check(kkr_animset_load(ANIMSET, strlen(ANIMSET), NULL, &animset));
    for (size_t at = 0; at < count; at++) {
        kkr_tree_options options;
        check(kkr_tree_options_init(&options, sizeof options));
        options.user = &self->army.soldiers[at];
        check(kkr_tree_create(self->world, asset, &options, &self->trees[at]));
        check(kkr_puppet_create(self->world, animset, &self->puppets[at]));
        check(kkr_tree_set_puppet(self->trees[at], NULL, self->puppets[at]));
        check(kkr_tree_set_context(self->trees[at], "me", at + 1));
        check(kkr_tree_start(self->trees[at], at));
    }
    check(kkr_tree_asset_release(asset));
    check(kkr_animset_release(animset));
    return self;
}

static void send_event(Army *army, size_t index, uint32_t event) {
    kkr_field field = {event == NOISE ? "volume" : "amount", kkr_value_float(9)};
    kkr_payload payload;
    check(kkr_payload_init(&payload, sizeof payload));
    payload.fields = &field, payload.count = 1;
    kkr_tree tree = ((SoldierTrees *)army)->trees[index];
    check(kkr_tree_send(tree, event == NOISE ? "noise" : "hurt", &payload));
}

static void frame(void *side) {
    SoldierTrees *self = side;
    army_surprise(&self->army, send_event);
    check(kkr_world_update(self->world, DT));
}

static void destroy(void *side) {
    SoldierTrees *self = side;
    check(kkr_world_destroy(self->world));
    free(self->army.soldiers), free(self->trees), free(self->puppets);
    free(self);
}

const Side soldiers_by_trees = {"trees and puppets", create, frame, army_checksum, destroy};
