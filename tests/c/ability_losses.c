/* No cast is free, no cooldown is reset, no accepted confirm is lost, and nothing stays busy. */
#include "ability_game.h"
#include "ability_saves.h"
#include "ability_sides.h"
#include "trees.h"

#include <math.h>

static Game game;

static kkr_result activate(const char *name) {
    return kkr_caster_activate(game.hero, name, KKR_SOURCE_CODE, NULL);
}

static void end_at_once(Game *it, kkr_activation activation) {
    (void)it;
    OK(kkr_activation_end(activation));
}

static kkr_ability cooling(const char *name, double cooldown) {
    kkr_ability ability = ability_of(&game, name);
    ability.cooldown = cooldown;
    return ability;
}

#define SKIPS(task)                                                                                \
    "[root]\ntransitions = [{ on = 'succeeded', to = '@succeeded' }]\n"                            \
    "[[state]]\npath = 'Never'\nenter_if = '1 > 2'\ntasks = [" task "]\n"                          \
    "[[state]]\npath = 'Self'\ntasks = [{ task = 'wait', seconds = 0.5 }]"

TEST(a_tree_that_succeeds_without_reaching_its_commit_commits_at_its_end) {
    static const char *const trees[] = {SKIPS("{ task = 'wait_target', class = 'object' }"),
                                        SKIPS("{ task = 'commit' }")};
    for (size_t at = 0; at < COUNT_OF(trees); at++) {
        open_game(&game, KKR_ROLE_BOTH);
        kkr_ability heal = cooling("heal", 60);
        heal.tree = load_tree(new_schema(), trees[at], NULL);
        grant(&game, &heal);
        OK(activate("heal"));
        CHECK_INT(game.commits, 0);
        run_frames(game.world, 60);
        CHECK_STORY("end heal ended");
        CHECK_INT(game.commits, 1);
        IGNORED(activate("heal"));

        OK(kkr_caster_set_cooldown(game.hero, "heal", 0));
        game.refuses_commit = true;
        OK(activate("heal"));
        run_frames(game.world, 60);
        CHECK_STORY("end heal rejected");
    }
}

static void start_aiming(Game *it, kkr_activation activation) {
    (void)it;
    aim_with(activation, "aim", "ground", KKR_CONFIRM_PLAYER);
}

TEST(an_ability_that_ends_while_it_aims_pays_on_every_side) {
    open_sides(start_aiming);
    EACH_SIDE(side) {
        kkr_ability heal = ability_of(side, "heal");
        heal.cooldown = 60;
        grant(side, &heal);
    }
    kkr_caster client = net.games[CLIENT].hero;
    OK(kkr_caster_activate(client, "heal", KKR_SOURCE_PLAYER, NULL));
    OK(kkr_activation_end(kkr_caster_activation(client, "heal")));
    deliver();
    EACH_SIDE(side) { CHECK_NEAR(kkr_caster_cooldown(side->hero, "heal"), 60); }
    CHECK_INT(net.games[CLIENT].commits, 1);
    CHECK_INT(net.games[AUTHORITY].commits, 1);
    clear_story();
    close_sides();
}

TEST(the_moment_of_an_automatic_commit_follows_a_reloaded_tree) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_schema schema = new_schema();
    kkr_ability bolt = cooling("bolt", 1);
    bolt.tree = load_tree(schema, SKIPS("{ task = 'commit' }"), NULL);
    grant(&game, &bolt);
    OK(kkr_world_reload_tree(game.world, bolt.tree, load_tree(schema, SKIPS(""), NULL)));
    OK(activate("bolt"));
    CHECK_INT(game.commits, 1);
}

TEST(a_cooldown_outlasts_a_revoke_also_in_snapshots_and_saves) {
    open_game(&game, KKR_ROLE_BOTH);
    game.start = end_at_once;
    kkr_ability axe = cooling("axe", 60);
    grant(&game, &axe);
    OK(activate("axe"));
    OK(kkr_caster_revoke(game.hero, "axe"));
    CHECK_INT(kkr_caster_refusal(game.hero, "axe", KKR_SOURCE_CODE), KKR_REFUSAL_NOT_GRANTED);
    run_frames(game.world, 60);
    kkr_snapshot revoked;
    OK(kkr_snapshot_create(game.world, &revoked));
    save_caster(game.world, game.hero);

    OK(kkr_caster_grant(game.hero, "axe"));
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "axe"), 59);
    OK(kkr_caster_set_cooldown(game.hero, "axe", 0));
    OK(kkr_snapshot_restore(revoked));
    OK(kkr_caster_grant(game.hero, "axe"));
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "axe"), 59);

    open_game(&game, KKR_ROLE_BOTH);
    OK(kkr_world_define_ability(game.world, &axe));
    load_caster(game.world, game.hero);
    CHECK_INT(kkr_caster_refusal(game.hero, "axe", KKR_SOURCE_CODE), KKR_REFUSAL_NOT_GRANTED);
    OK(kkr_caster_grant(game.hero, "axe"));
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "axe"), 59);
    CHECK_STORY("");
}

static void revoke_in_the_commit(Game *it, const char *callback) {
    if (strcmp(callback, "commit") == 0) {
        OK(kkr_caster_revoke(it->hero, "scroll"));
    }
}

static void lengthen_the_cooldown(Game *it, kkr_activation activation) {
    OK(kkr_caster_set_cooldown(it->hero, kkr_activation_ability(activation), 90));
}

TEST(a_commit_neither_loses_nor_shortens_a_cooldown) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability scroll = cooling("scroll", 60), shout = cooling("shout", 1);
    grant(&game, &scroll);
    game.meddle = revoke_in_the_commit;
    OK(activate("scroll"));
    OK(kkr_caster_grant(game.hero, "scroll"));
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "scroll"), 60);

    game.meddle = NULL, game.start = lengthen_the_cooldown;
    grant(&game, &shout);
    OK(activate("shout"));
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "shout"), 90);
}

static bool ends_only_the_task;

static void fire_once_more_and_stop(Game *it, const kkr_task_event *event) {
    it->react = NULL;
    OK(kkr_task_confirm(event->task));
    OK(ends_only_the_task ? kkr_task_end(event->task) : kkr_activation_end(event->activation));
    IGNORED(kkr_task_confirm(event->task));
}

TEST(an_accepted_confirm_is_delivered_before_the_end) {
    for (int round = 0; round < 2; round++) {
        ends_only_the_task = round == 0;
        open_game(&game, KKR_ROLE_BOTH);
        kkr_task aim =
            aim_with(begin_spell(&game, "beam"), "aim", "ground", KKR_CONFIRM_CUSTOM_MULTI);
        game.react = fire_once_more_and_stop;
        OK(kkr_task_confirm(aim));
        CHECK_CONTAINS(story(),
                       "aim succeeded location (0 0 0), aim succeeded location (0 0 0), aim ended");
        CHECK_INT(kkr_caster_activation(game.hero, "beam").id != 0, ends_only_the_task);
        clear_story();
    }
}

TEST(a_line_through_a_crowd_still_hits_what_is_behind_it) {
    open_game(&game, KKR_ROLE_BOTH);
    for (uint64_t id = 2; id < 100; id++) {
        add_ball(&game, id, vec((double)id, 0, 0), id == 99 ? "orc" : "friend", "");
    }
    kkr_targeter_settings settings = settings_of(200);
    settings.filter_class = "orc";
    define_class(&game, "ray", KKR_SHAPE_LINE, settings);
    OK(kkr_caster_aim_at(game.hero, vec(1, 0, 0)));
    aim_with(begin_spell(&game, "bolt"), "aim", "ray", KKR_CONFIRM_INSTANT);
    CHECK_STORY("aim succeeded hit 99 at (98.5 0 0), aim ended");
}

static size_t overlap_at_nan(void *user, const kkr_overlap_query *query, kkr_nearby *out,
                             size_t room) {
    (void)user, (void)query, (void)room;
    out[0] = (kkr_nearby){2, vec(NAN, 0, 0)};
    return 1;
}

TEST(an_overlap_at_nan_is_refused_with_a_warning) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability_hooks hooks;
    OK(kkr_ability_hooks_init(&hooks, sizeof hooks));
    hooks.overlap = overlap_at_nan;
    OK(kkr_world_set_ability_hooks(game.world, &hooks));
    aim_with(begin_spell(&game, "nova"), "aim", "radius", KKR_CONFIRM_INSTANT);
    CHECK_CONTAINS(story(), "aim succeeded objects, aim ended");
    CHECK_CONTAINS(story(), "the overlap hook gave a position that is NaN");
}

static void end_when_done(void *user, const kkr_task_event *event) {
    (void)user;
    if (event->report == KKR_TASK_SUCCEEDED) {
        OK(kkr_activation_end(event->activation));
    }
}

static void wait_with_a_listener(Game *it, kkr_activation activation) {
    (void)it;
    kkr_task task;
    OK(kkr_task_wait(activation, "pause", 1, &task));
    OK(kkr_task_listen(task, end_when_done, NULL));
    OK(kkr_task_start(task));
}

static void listen_again(void *user, kkr_activation activation) {
    OK(kkr_task_listen(kkr_activation_task(activation, "pause"), end_when_done, user));
}

static void forget_to_listen(void *user, kkr_activation activation) {
    (void)user, (void)activation;
}

static void load_a_task_with_a_listener(void (*on_restored)(void *, kkr_activation)) {
    open_game(&game, KKR_ROLE_BOTH);
    game.start = wait_with_a_listener;
    kkr_ability chant = ability_of(&game, "chant");
    chant.on_restored = on_restored;
    grant(&game, &chant);
    OK(activate("chant"));
    save_caster(game.world, game.hero);
    load_caster(game.world, game.hero);
    run_frames(game.world, 61);
    CHECK(kkr_caster_activation(game.hero, "chant").id == 0);
}

TEST(an_ability_whose_task_had_a_listener_goes_on_after_a_load_or_is_cancelled_with_a_report) {
    load_a_task_with_a_listener(listen_again);
    CHECK_STORY("end chant ended");
    load_a_task_with_a_listener(NULL);
    CHECK_STORY("pause ended, end chant cancelled, dropped ability chant");
    load_a_task_with_a_listener(forget_to_listen);
    CHECK_CONTAINS(story(), "pause succeeded, pause ended, end chant cancelled, warning: ");
    CHECK_CONTAINS(story(), "had lost its listener");
}

static void define_at_start(const char *name) {
    kkr_ability ability = ability_of(&game, name);
    OK(kkr_world_define_ability(game.world, &ability));
    OK(kkr_caster_grant_at_start(game.hero, name));
}

static bool has(const char *name) {
    return kkr_caster_refusal(game.hero, name, KKR_SOURCE_CODE) != KKR_REFUSAL_NOT_GRANTED;
}

TEST(a_load_keeps_the_starting_abilities_that_were_not_revoked_and_reports_the_others) {
    open_game(&game, KKR_ROLE_BOTH);
    define_at_start("punch");
    define_at_start("crawl");
    OK(kkr_caster_revoke(game.hero, "crawl"));
    save_caster(game.world, game.hero);

    open_game(&game, KKR_ROLE_BOTH);
    define_at_start("punch");
    define_at_start("crawl");
    define_at_start("dodge");
    kkr_ability learnt = ability_of(&game, "learnt");
    grant(&game, &learnt);
    load_caster(game.world, game.hero);
    CHECK_STORY("added ability dodge, dropped ability learnt");
    CHECK(has("punch") && has("dodge") && !has("crawl") && !has("learnt"));

    /* The next save still knows of the revoke. */
    save_caster(game.world, game.hero);
    OK(kkr_caster_grant(game.hero, "crawl"));
    load_caster(game.world, game.hero);
    CHECK_STORY("");
    CHECK(!has("crawl"));
}

TEST(a_renamed_ability_and_targeter_class_are_found_by_their_former_names) {
    open_game(&game, KKR_ROLE_BOTH);
    define_class(&game, "spot", KKR_SHAPE_GROUND, settings_of(5));
    aim_with(begin_spell(&game, "fire ball"), "aim", "spot", KKR_CONFIRM_PLAYER);
    OK(kkr_caster_set_cooldown(game.hero, "fire ball", 7));
    save_caster(game.world, game.hero);

    open_game(&game, KKR_ROLE_BOTH);
    kkr_targeter_class area = class_of(&game, "area", KKR_SHAPE_GROUND);
    area.formerly = "spot";
    OK(kkr_world_define_targeter(game.world, &area));
    kkr_ability inferno = ability_of(&game, "inferno");
    inferno.formerly = "flame, fire ball";
    grant(&game, &inferno);
    load_caster(game.world, game.hero);
    CHECK_STORY("renamed ability fire ball, renamed targeter spot");
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "inferno"), 7);
    OK(kkr_caster_confirm(game.hero));
    CHECK_STORY("aim succeeded location (0 -1 0), aim ended");
}
