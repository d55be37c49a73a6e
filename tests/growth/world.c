#include "growth.h"

GROWTH_TEST(creating_and_destroying_binders, 200) {
    kkr_world world = new_world();
    kkr_binder *binders = calloc((size_t)size, sizeof *binders);
    start_counting();
    for (int at = 0; at < size; at++) {
        OK(kkr_binder_create(world, 4, NULL, &binders[at]));
        OK(kkr_instance_set_name(KKR_INSTANCE(binders[at]), numbered("door", at)));
        OK(kkr_instance_set_user(KKR_INSTANCE(binders[at]), malloc(1), free));
        OK(kkr_binder_set_group(binders[at], (uint32_t)at));
    }
    run_frames(world, 2);
    for (int at = 0; at < size; at++) {
        OK(kkr_binder_destroy(binders[at]));
    }
    stop_counting();
    free(binders);
}

GROWTH_TEST(naming_the_states_of_a_binder, 300) {
    kkr_binder binder;
    OK(kkr_binder_create(new_world(), size, NULL, &binder));
    start_counting();
    for (int state = 0; state < size; state++) {
        OK(kkr_binder_set_state_name(binder, state, numbered("state", state)));
    }
    stop_counting();
}

/* Returns a world that has had `size` binders, and has only the first of them left. */
static kkr_world deserted_world(int size) {
    kkr_world world = new_world();
    kkr_binder first, *others = calloc((size_t)size, sizeof *others);
    OK(kkr_binder_create(world, 1, NULL, &first));
    OK(kkr_binder_clone_many(first, (size_t)size, NULL, others));
    for (int at = 0; at < size; at++) {
        OK(kkr_binder_destroy(others[at]));
    }
    free(others);
    run_frames(world, 1);
    return world;
}

CONSTANT_COST_TEST(a_snapshot_and_the_hash_do_not_pay_for_a_crowd_that_has_gone, 2000) {
    kkr_world world = deserted_world(size);
    kkr_snapshot snapshot;
    start_counting();
    OK(kkr_snapshot_create(world, &snapshot));
    OK(kkr_snapshot_restore(snapshot));
    CHECK(kkr_world_hash(world) != 0);
    stop_counting();
}

GROWTH_TEST(saving_and_loading_binders_with_unread_mail, 200) {
    kkr_world world = new_world();
    kkr_save_key *keys = calloc((size_t)size, sizeof *keys);
    char(*names)[16] = calloc((size_t)size, sizeof *names);
    for (int at = 0; at < size; at++) {
        kkr_binder binder;
        OK(kkr_binder_create(world, 2, NULL, &binder));
        OK(kkr_binder_post_request(binder, 1));
        keys[at] = (kkr_save_key){strcpy(names[at], numbered("door", at)), KKR_INSTANCE(binder)};
    }
    size_t capacity = 100 * (size_t)size, length;
    void *bytes = malloc(capacity);
    start_counting();
    OK(kkr_world_save(world, KKR_SAVE_WORLD, keys, (size_t)size, bytes, capacity, &length));
    OK(kkr_world_load(world, keys, (size_t)size, bytes, length, NULL));
    stop_counting();
    free(bytes), free(names), free(keys);
}
