/* The memory of names and definitions follows what is in use. */
#include "ability_game.h"

enum { MANY = 5000, SLACK = 256 << 10 };

static Game game;

static const char *fresh(const char *prefix) {
    static char text[64];
    static int count;
    snprintf(text, sizeof text, "%s%d", prefix, count++);
    return text;
}

static void use_a_task_name(int round) {
    (void)round;
    kkr_task task;
    OK(kkr_task_wait_event(kkr_caster_activation(game.hero, "spell"), fresh("arrow"), "hit",
                           &task));
    OK(kkr_task_end(task));
    clear_story();
}

static void use_a_tag(int round) {
    (void)round;
    const char *tag = fresh("marked.by");
    OK(kkr_caster_add_tag(game.hero, tag));
    OK(kkr_caster_remove_tag(game.hero, tag));
}

static void replace_the_definitions(int round) {
    kkr_ability dash = ability_of(&game, "dash");
    dash.cooldown = round;
    grant(&game, &dash);
    OK(kkr_caster_revoke(game.hero, "dash"));
    kkr_targeter_settings settings = settings_of(round);
    settings.filter_tags = fresh("team");
    define_class(&game, "spot", KKR_SHAPE_RADIUS, settings);
}

static void tag_a_short_lived_caster(int round) {
    kkr_caster caster;
    if (round == 0) {
        OK(kkr_caster_create(game.world, NULL, &caster));
        for (int at = 0; at < MANY; at++) {
            OK(kkr_caster_add_tag(caster, fresh("seen")));
        }
        OK(kkr_caster_destroy(caster));
    }
}

static void (*const USES[])(int) = {use_a_task_name, use_a_tag, replace_the_definitions,
                                    tag_a_short_lived_caster};

TEST(names_and_definitions_that_nothing_uses_are_given_back) {
    OK(kkr_shutdown());
    meter_library(64 << 20);
    open_game(&game, KKR_ROLE_BOTH);
    begin_spell(&game, "spell");
    for (size_t use = 0; use < COUNT_OF(USES); use++) {
        size_t before = bytes_held();
        for (int round = 0; round < MANY; round++) {
            USES[use](round);
        }
        if (!CHECK(bytes_held() < before + SLACK)) {
            printf("use %zu keeps %zu bytes\n", use, bytes_held() - before);
        }
    }
    OK(kkr_world_destroy(game.world));
    OK(kkr_shutdown());
    OK(kkr_set_allocator(NULL, NULL, NULL));
}

TEST(a_snapshot_keeps_the_names_and_definitions_that_only_it_uses) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability dash = ability_of(&game, "dash");
    dash.adds = "first";
    grant(&game, &dash);
    kkr_task task;
    OK(kkr_task_wait(begin_spell(&game, "spell"), "rare", 1, &task));
    OK(kkr_task_start(task));
    OK(kkr_caster_add_tag(game.hero, "state.rare"));
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(game.world, &snapshot));
    uint64_t hash = kkr_world_hash(game.world);

    OK(kkr_task_end(task));
    OK(kkr_caster_remove_tag(game.hero, "state.rare"));
    for (int round = 0; round < 1000; round++) {
        USES[round % 3](round);
    }
    clear_story();
    OK(kkr_snapshot_restore(snapshot));
    CHECK(kkr_world_hash(game.world) == hash);
    OK(kkr_caster_activate(game.hero, "dash", KKR_SOURCE_CODE, NULL));
    CHECK(kkr_caster_has_tag(game.hero, "state") && kkr_caster_has_tag(game.hero, "first"));
    run_frames(game.world, 60);
    CHECK_STORY("rare succeeded, rare ended");
}
