/* Two advances of a and b land where one of a + b does, with the same events. */
#include "puppets.h"

typedef struct {
    kkr_puppet puppet;
    long long heard[KKR_PUPPET_INTERRUPTED + 1][DUST + 1];
} Twin;

static void tally(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)puppet;
    ((Twin *)user)->heard[event->kind][event->flag] += event->count;
}

static double some_factor(uint64_t *random) {
    static const double factors[] = {1, 1, 0.2, 1.0 / 3, 1.5, 0.70710678, 3.14159, 0};
    return factors[random_below(random, COUNT_OF(factors))];
}

/* Takes its own copy of the generator, so that both twins get the same call. */
static void change_at_random(kkr_puppet puppet, uint64_t random) {
    static const char *const clips[] = {"move", "idle", "walk", "run", "spin", "slash", "blink"};
    kkr_loop_options loop = loop_options(random_below(&random, 5) * 0.23);
    kkr_once_options once = once_options(loop.fade, random_below(&random, 5) * 0.17);
    loop.rate = once.rate = some_factor(&random);
    loop.start = once.start = random_below(&random, 3) * 0.25;
    switch (random_below(&random, 6)) {
    case 0:
    case 1:
        OK(kkr_puppet_loop(puppet, clips[random_below(&random, 7)], &loop));
        break;
    case 2:
        OK(kkr_puppet_once(puppet, clips[1 + random_below(&random, 6)], &once));
        break;
    case 3:
        OK(kkr_puppet_set_speed(puppet, some_factor(&random)));
        break;
    case 4:
        OK(kkr_instance_set_time_scale(KKR_INSTANCE(puppet), some_factor(&random)));
        break;
    default:
        OK(kkr_puppet_set_blend(puppet, "move", random_below(&random, 45) / 10.0));
    }
}

static void check_same(const Twin *whole, const Twin *split) {
    kkr_pose_entry a[KKR_MAX_POSE_ENTRIES], b[KKR_MAX_POSE_ENTRIES];
    size_t count, other_count;
    OK(kkr_puppet_pose(whole->puppet, a, sizeof *a, KKR_MAX_POSE_ENTRIES, &count));
    OK(kkr_puppet_pose(split->puppet, b, sizeof *b, KKR_MAX_POSE_ENTRIES, &other_count));
    for (size_t at = 0; CHECK_INT(count, other_count) && at < count; at++) {
        CHECK(a[at].clip_index == b[at].clip_index && a[at].time == b[at].time &&
              a[at].weight == b[at].weight);
    }
    CHECK(memcmp(whole->heard, split->heard, sizeof whole->heard) == 0);
    CHECK_INT(kkr_puppet_is_window_open(whole->puppet, DUST),
              kkr_puppet_is_window_open(split->puppet, DUST));
}

TEST(splitting_an_advance_changes_nothing) {
    static Twin twins[2];
    for (int seed = 0; seed < seeds(400) && !has_failed(); seed++) {
        uint64_t random = (uint64_t)seed;
        kkr_world world = new_world();
        for (Twin *twin = twins; twin < twins + 2; twin++) {
            *twin = (Twin){.puppet = new_puppet(world)};
            OK(kkr_instance_set_user(KKR_INSTANCE(twin->puppet), twin, NULL));
            OK(kkr_puppet_listen(twin->puppet, tally));
        }
        for (int round = 0; round < 40; round++) {
            change_at_random(twins[0].puppet, random);
            change_at_random(twins[1].puppet, random);

            /* On the grid of 1/18,000 s, so that the steps sum exactly. */
            uint32_t total = 0, longest = round % 3 ? 3000 : 40000;
            for (uint32_t steps = 1 + random_below(&random, 6); steps > 0; steps--) {
                uint32_t step =
                    round % 2 ? random_below(&random, longest) : 900 * random_below(&random, 6);
                OK(kkr_puppet_advance(twins[1].puppet, step / 18000.0));
                total += step;
            }
            OK(kkr_puppet_advance(twins[0].puppet, total / 18000.0));
            check_same(&twins[0], &twins[1]);
        }
        OK(kkr_world_destroy(world));
    }
}
