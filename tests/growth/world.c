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
