/* Operations on the world, and on any kind of instance. */
#include "sim.h"

static kkr_instance pick(void) { return (kkr_instance){sim_pick(NULL)->handle}; }

static double some_scale(void) {
    static const double scales[] = {1, 1, 1, 0, 0.2, 0.5, 1.0 / 3, 0.7071, 2.5};
    return scales[sim_random(COUNT_OF(scales))];
}

OPERATION(instance_set_manual, 3) {
    kkr_instance instance = pick();
    RECORD_RESULT(kkr_instance_set_manual(instance, sim_chance(25)));
}

OPERATION(instance_set_paused, 3) {
    kkr_instance instance = pick();
    RECORD_RESULT(kkr_instance_set_paused(instance, sim_chance(25)));
}

OPERATION(instance_set_time_scale, 3) {
    kkr_instance instance = pick();
    RECORD_RESULT(kkr_instance_set_time_scale(instance, some_scale()));
}

OPERATION(instance_set_frames_per_update, 3) {
    kkr_instance instance = pick();
    int32_t frames = sim_chance(50) ? 1 : 1 + (int32_t)sim_random(6);
    RECORD_RESULT(kkr_instance_set_frames_per_update(instance, frames));
}

OPERATION(instance_world_set_time_scale, 1) {
    RECORD_RESULT(kkr_world_set_time_scale(sim.world, sim_chance(70) ? 1 : some_scale()));
}

OPERATION(instance_world_hash, 1) {
    sim_record("hash now %016llx", (unsigned long long)kkr_world_hash(sim.world));
}

OPERATION(instance_world_update_from_a_callback, 1) {
    if (sim.depth > 0) {
        CHECK_INT(kkr_world_update(sim.world, FRAME), KKR_ERR_REENTRANT);
    }
}
