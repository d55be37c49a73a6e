/* The smallest binder: a door that shuts itself after two seconds. */
#include "karakuri.h"

#include <stdio.h>

enum { SHUT, OPEN, STATE_COUNT };

static void on_open(void *user, kkr_binder door, int32_t state) {
    (void)state;
    printf("%s opens\n", (const char *)user);
    kkr_binder_request_after(door, SHUT, 2.0);
}

static void on_close(void *user, kkr_binder door, int32_t state) {
    (void)state;
    printf("%s shuts after %g s\n", (const char *)user, kkr_binder_time_in_state(door));
}

int main(void) {
    kkr_world world;
    kkr_binder door;
    kkr_world_create(NULL, &world);
    kkr_binder_create(world, STATE_COUNT, "the gate", &door);
    kkr_binder_bind(door, OPEN, on_open, NULL, on_close); /* enter, update, exit */
    kkr_binder_request(door, OPEN);
    for (int frame = 0; frame < 600; frame++) {
        kkr_world_update(world, 1.0 / 60);
    }
    return kkr_world_destroy(world);
}
