/* Rewind: a snapshot and a restore in the middle of a fight, beside a memcpy of as many bytes. */
#include "../../tests/c/allocations.h"
#include "fight.h"

#include <string.h>

enum { FIGHTERS = 1000, WARM_UP_FRAMES = 600, ROLLED_BACK_FRAMES = 8 };

typedef struct {
    Fight *fight;
    kkr_snapshot snapshot;
    size_t bytes;
} Rewind;

static void *create(size_t count, const void *settings) {
    (void)settings;
    Rewind *self = malloc(sizeof *self);
    self->fight = fight_create(fight_load(), count);
    fight_run(self->fight, WARM_UP_FRAMES);
    expect(self->fight->hits > count, "the fighters hit each other");
    size_t before = heap_bytes();
    check(kkr_snapshot_create(self->fight->world, &self->snapshot));
    self->bytes = heap_bytes() - before;
    return self;
}

static void one_frame(void *self) { fight_run(((Rewind *)self)->fight, 1); }

static uint64_t hash(void *self) { return kkr_world_hash(((Rewind *)self)->fight->world); }

static void destroy(void *side) {
    Rewind *self = side;
    fight_release(self->fight->assets);
    fight_destroy(self->fight);
    free(self);
}

const Side fight_frames = {"fight", create, one_frame, hash, destroy};

BENCHMARK(rewinding) {
    Rewind *self = create(FIGHTERS, NULL);
    /* Volatile, so that the compiler makes each copy. */
    char *volatile from = memset(malloc(self->bytes), 1, self->bytes), *volatile to =
                                                                           malloc(self->bytes);
    double copying = 0, taking = 0, restoring = 0, running = 0;
    size_t allocated = 0;
    for (int pass = 0; pass < 10 * BEST_OF; pass++) {
        memcpy(to, from, self->bytes); /* into the cache */
        double start = now();
        memcpy(to, from, self->bytes);
        keep_best(&copying, now() - start);

        fight_run(self->fight, ROLLED_BACK_FRAMES);
        uint64_t taken = hash(self);
        size_t before = allocations();
        start = now();
        check(kkr_snapshot_retake(self->snapshot));
        keep_best(&taking, now() - start);

        start = now();
        fight_run(self->fight, ROLLED_BACK_FRAMES);
        keep_best(&running, (now() - start) / ROLLED_BACK_FRAMES);

        start = now();
        check(kkr_snapshot_restore(self->snapshot));
        keep_best(&restoring, now() - start);
        allocated = allocations() - before;
        expect(hash(self) == taken, "a restore brings back the hash");
    }
    printf("\nRewind, %d characters with all four parts, %zu bytes each, %zu allocations\n",
           FIGHTERS, self->bytes / FIGHTERS, allocated);
    printf("  %-40s %9s\n", "", "us");
    const char *names[] = {"memcpy of the snapshot's bytes", "snapshot", "restore",
                           "a frame of the fight"};
    const double times[] = {copying, taking, restoring, running};
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        printf("  %-40s %9.1f\n", names[at], times[at] / 1000);
    }
    target("snapshot / memcpy", taking / copying, 4);
    target("restore / memcpy", restoring / copying, 4);
    free(from), free(to);
    destroy(self);
}
