#include "bare.h"

static int lock;

void bare_request(Bare *bare, int state) { bare->requested = state; }

static void update(Bare *bare, double dt) {
    if (bare->requested != bare->state) {
        bare->state = bare->requested;
        bare->update = bare->updates[bare->state];
    }
    bare->update(bare->user, bare, dt);
}

void bare_update_all(Bare *all, size_t count, double dt) {
    for (size_t at = 0; at < count; at++) {
        update(&all[at], dt);
    }
}

void bare_update_one(Bare *bare, double dt) {
    if (!__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {
        update(bare, dt);
        __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    }
}
