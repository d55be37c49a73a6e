/* A crowd that sleeps: timers make the changes, and the game moves all walkers in one loop. */
#include "karakuri.h"

#include <stdio.h>

enum { REST, WALK, STATE_COUNT };
enum { CROWD = 1000 };

typedef struct {
    double rest_seconds;
    int steps;
} Person;

static Person people[CROWD];
static void *users[CROWD];
static kkr_binder binders[CROWD];

static void on_enter(void *user, kkr_binder binder, int32_t state) {
    kkr_binder_request_after(binder, !state, state == REST ? ((Person *)user)->rest_seconds : 1);
}

int main(void) {
    kkr_world world;
    kkr_binder original;
    kkr_world_create(NULL, &world);
    kkr_binder_create(world, STATE_COUNT, NULL, &original);
    kkr_binder_bind_enter(original, REST, on_enter);
    kkr_binder_bind_enter(original, WALK, on_enter);
    for (int at = 0; at < CROWD; at++) {
        people[at].rest_seconds = 1 + at % 10;
        users[at] = &people[at];
    }
    kkr_binder_clone_many(original, CROWD, users, binders);
    kkr_binder_destroy(original);

    for (int frame = 1; frame <= 600; frame++) {
        kkr_world_update(world, 1.0 / 60);

        static kkr_member walkers[CROWD];
        size_t count;
        kkr_world_binders_in(world, 0, WALK, walkers, sizeof *walkers, CROWD, &count);
        for (size_t at = 0; at < count; at++) {
            ((Person *)walkers[at].user)->steps++;
        }
        if (frame % 120 == 0) {
            printf("frame %d: %zu are walking\n", frame, count);
        }
    }
    printf("the first has taken %d steps\n", people[0].steps);
    return kkr_world_destroy(world);
}
