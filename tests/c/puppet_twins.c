/* Two rangers get the same random calls. One has its advances split, or is saved and loaded, or is
 * reloaded, or never sleeps, and nothing may differ. */
#include "ranger.h"

#include <math.h>

enum { CLIPS = 7, GROUPS = 3 };

typedef struct {
    kkr_world world;
    kkr_animset animset;
    kkr_puppet puppet;
    long long heard[KKR_PUPPET_INTERRUPTED + 1][DUST + 1];
    /* How far each clip has moved the root, if a clip moves it by 1 in each second. */
    double travelled[GROUPS][CLIPS];
} Twin;

static Twin twins[2];

static void tally(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)puppet;
    ((Twin *)user)->heard[event->kind][event->flag] += event->count;
}

static void create_puppet(Twin *twin) {
    OK(kkr_puppet_create(twin->world, twin->animset, &twin->puppet));
    OK(kkr_instance_set_user(KKR_INSTANCE(twin->puppet), twin, NULL));
    OK(kkr_puppet_listen(twin->puppet, tally));
}

static void update(Twin *twin, double dt) {
    static kkr_root_motion_entry entries[256];
    size_t count;
    OK(kkr_world_update(twin->world, dt));
    OK(kkr_puppet_root_motion(twin->puppet, entries, sizeof *entries, COUNT_OF(entries), &count));
    for (const kkr_root_motion_entry *it = entries; it < entries + count; it++) {
        double lap = kkr_animset_clip_length(twin->animset, it->clip);
        /* A mean weight is exact only for a clip that goes one way. */
        double way = strcmp(it->clip, "sway") ? it->to - it->from + (double)it->laps * lap : 0;
        twin->travelled[it->overlay_index + 1][it->clip_index] += it->weight * way;
    }
}

static void check_twins(void) {
    kkr_pose_entry poses[2][GROUPS * KKR_MAX_OVERLAY_POSE_ENTRIES];
    size_t counts[2];
    for (int at = 0; at < 2; at++) {
        OK(kkr_puppet_pose(twins[at].puppet, poses[at], sizeof **poses, COUNT_OF(*poses),
                           &counts[at]));
    }
    double weights[GROUPS] = {0};
    for (size_t at = 0; CHECK_INT(counts[0], counts[1]) && at < counts[0]; at++) {
        const kkr_pose_entry *a = &poses[0][at], *b = &poses[1][at];
        CHECK(a->clip_index == b->clip_index && a->overlay_index == b->overlay_index &&
              a->time == b->time && a->weight == b->weight);
        weights[a->overlay_index + 1] += a->weight;
    }
    CHECK(weights[0] == 0 || fabs(weights[0] - 1) < 1e-9);
    CHECK(weights[1] < 1 + 1e-9 && weights[2] < 1 + 1e-9);
    CHECK(memcmp(twins[0].heard, twins[1].heard, sizeof twins->heard) == 0);
    for (int flag = BLADE; flag <= DUST; flag++) {
        long long open = twins->heard[KKR_PUPPET_CUE][flag] - twins->heard[KKR_PUPPET_CLOSED][flag];
        CHECK(open >= 0 && kkr_puppet_is_window_open(twins[1].puppet, flag) == (open > 0));
    }
    for (int at = 0; at < GROUPS * CLIPS; at++) {
        CHECK(fabs(twins[0].travelled[at / CLIPS][at % CLIPS] -
                   twins[1].travelled[at / CLIPS][at % CLIPS]) < 1e-5);
    }
}

/* `play_round` lets the same time pass for both twins. */
static void compare_twins(int usual_seeds, bool may_restart, void (*play_round)(uint64_t *random)) {
    for (int seed = 0; seed < seeds(usual_seeds) && !has_failed(); seed++) {
        uint64_t random = (uint64_t)seed;
        for (int at = 0; at < 2; at++) {
            kkr_world_options options;
            OK(kkr_world_options_init(&options, sizeof options));
            options.visit_sleepers = at == 0;
            twins[at] = (Twin){.world = new_world_with(&options), .animset = animset_from(RANGER)};
            create_puppet(&twins[at]);
            OK(kkr_puppet_set_root_motion(twins[at].puppet, true));
        }
        for (int round = 0; round < 60 && !has_failed(); round++) {
            for (uint32_t calls = random_below(&random, 4); calls > 0; calls--) {
                uint64_t call = random_below(&random, UINT32_MAX);
                direct_ranger(twins[0].puppet, call, may_restart);
                direct_ranger(twins[1].puppet, call, may_restart);
            }
            play_round(&random);
            check_twins();
            if (has_failed()) {
                printf("  seed %d, round %d\n", seed, round);
            }
        }
        for (int at = 0; at < 2; at++) {
            OK(kkr_world_destroy(twins[at].world));
            OK(kkr_animset_release(twins[at].animset));
        }
    }
}

/* On the grid of 1/18,000 s, so that steps sum exactly. */
static uint32_t some_ticks(uint64_t *random) {
    static const uint32_t longest[] = {1000, 1000, 4000, 90000};
    uint32_t choice = random_below(random, 6);
    return choice < 4 ? random_below(random, longest[choice]) : 900 * random_below(random, 4);
}

static void split_one_advance(uint64_t *random) {
    uint32_t total = 0;
    for (uint32_t steps = 1 + random_below(random, 3); steps > 0; steps--) {
        uint32_t step = some_ticks(random);
        update(&twins[1], step / 18000.0);
        total += step;
    }
    update(&twins[0], total / 18000.0);
}

TEST(splitting_an_advance_changes_nothing_of_overlays_blends_or_root_motion) {
    compare_twins(150, false, split_one_advance);
}

static void update_both(uint64_t *random) {
    CHECK(kkr_world_hash(twins[0].world) == kkr_world_hash(twins[1].world));
    for (uint32_t frames = 1 + random_below(random, 3); frames > 0; frames--) {
        double dt = some_ticks(random) / 18000.0;
        update(&twins[0], dt);
        update(&twins[1], dt);
    }
}

static void reload_one(uint64_t *random) {
    kkr_animset again = animset_from(RANGER);
    OK(kkr_world_reload_animset(twins[1].world, twins[1].animset, again));
    OK(kkr_animset_release(twins[1].animset));
    twins[1].animset = again;
    update_both(random);
}

TEST(reloading_the_same_text_changes_nothing_of_overlays_blends_or_root_motion) {
    compare_twins(30, true, reload_one);
    CHECK_STORY("");
}

static void save_and_load_one(uint64_t *random) {
    static char bytes[1 << 14];
    size_t size;
    kkr_save_key key = {"ranger", KKR_INSTANCE(twins[1].puppet)};
    OK(kkr_world_save(twins[1].world, KKR_SAVE_WORLD, &key, 1, bytes, sizeof bytes, &size));
    direct_ranger(twins[1].puppet, random_below(random, UINT32_MAX), true);
    OK(kkr_puppet_set_root_motion(twins[1].puppet, false));
    OK(kkr_world_load(twins[1].world, &key, 1, bytes, size, NULL));
    char expected[4096];
    strcpy(expected, root_motion_of(twins[0].puppet));
    CHECK_TEXT(root_motion_of(twins[1].puppet), expected);
    update_both(random);
}

TEST(a_save_holds_all_of_overlays_blends_and_root_motion) {
    compare_twins(60, true, save_and_load_one);
}
