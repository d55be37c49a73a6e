/* A guard is saved in the middle of a wait, and loaded by a game that has been patched since. */
#include "example.h"

#include <string.h>

static const char SHIPPED[] = "vars = { alarm = 0 }\n"
                              "[[state]]\n"
                              "path = 'Rest'\n"
                              "tasks = [{ task = 'wait', seconds = 3 }]\n"
                              "transitions = [{ on = 'succeeded', to = 'Patrol' }]\n"
                              "[[state]]\n"
                              "path = 'Patrol'\n";

static void print_change(void *user, const kkr_save_change *change) {
    (void)user;
    puts(change->message);
}

static void *save_game(size_t *size) {
    kkr_world world;
    kkr_tree_asset asset;
    kkr_tree guard;
    check(kkr_world_create(NULL, &world));
    check(kkr_tree_asset_load(SHIPPED, strlen(SHIPPED), NULL, &asset));
    check(kkr_tree_create(world, asset, NULL, &guard));
    check(kkr_tree_start(guard, 1));
    check(kkr_tree_set_var(guard, "alarm", kkr_value_int(2)));
    check(kkr_world_update(world, 2));

    kkr_save_key keys[] = {{"gate guard", KKR_INSTANCE(guard)}};
    check(kkr_world_save(world, KKR_SAVE_WORLD, keys, 1, NULL, 0, size));
    void *bytes = malloc(*size);
    check(kkr_world_save(world, KKR_SAVE_WORLD, keys, 1, bytes, *size, size));

    check(kkr_tree_asset_release(asset));
    check(kkr_world_destroy(world));
    return bytes;
}

int main(void) {
    size_t size;
    void *bytes = save_game(&size);

    kkr_world world;
    kkr_tree guard;
    kkr_tree_asset asset = load_tree("examples/patched.tree.toml", (kkr_schema){0});
    check(kkr_world_create(NULL, &world));
    check(kkr_tree_create(world, asset, NULL, &guard));

    kkr_save_key keys[] = {{"gate guard", KKR_INSTANCE(guard)}};
    kkr_world_load_options options;
    kkr_world_load_options_init(&options, sizeof options);
    options.on_change = print_change;
    check(kkr_world_load(world, keys, 1, bytes, size, &options));
    free(bytes);

    for (int second = 0; second < 2; second++) {
        printf("%g s: %s, with a suspicion of %d\n", kkr_world_time(world), kkr_tree_state(guard),
               (int)kkr_tree_var(guard, "suspicion").as.integer);
        check(kkr_world_update(world, 1));
    }
    check(kkr_tree_asset_release(asset));
    return kkr_world_destroy(world);
}
