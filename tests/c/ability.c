/* Activating, committing and ending abilities. */
#include "ability_game.h"

static Game game;

static kkr_refusal activate(const char *name, kkr_source source) {
    kkr_refusal foreseen = kkr_caster_refusal(game.hero, name, source), refusal = -1;
    kkr_result result = kkr_caster_activate(game.hero, name, source, &refusal);
    CHECK_INT(result, refusal == KKR_REFUSAL_NONE ? KKR_OK : KKR_IGNORED);
    CHECK_INT(foreseen, refusal);
    return refusal;
}

static kkr_activation active(const char *name) { return kkr_caster_activation(game.hero, name); }

static void start_aiming(Game *it, kkr_activation activation) {
    (void)it;
    aim_with(activation, "aim", "ground", KKR_CONFIRM_PLAYER);
}

static void end_at_once(Game *it, kkr_activation activation) {
    (void)it;
    OK(kkr_activation_end(activation));
}

TEST(a_refused_activation_says_why) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability smite = ability_of(&game, "smite");
    smite.needs = "armed, faith";
    smite.blocked_by = "state.stunned state.dead";
    smite.cooldown = 1;
    OK(kkr_world_define_ability(game.world, &smite));
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_NOT_GRANTED);
    OK(kkr_caster_grant(game.hero, "smite"));
    OK(kkr_caster_add_tag(game.hero, "armed.sword"));
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_MISSING_TAG);
    OK(kkr_caster_add_tag(game.hero, "faith"));
    OK(kkr_caster_add_tag(game.hero, "state.stunned.hard"));
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_BLOCKED_TAG);
    OK(kkr_caster_remove_tag(game.hero, "state.stunned.hard"));
    game.refuses_activation = true;
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_GAME);
    game.refuses_activation = false;
    CHECK_INT(game.commits, 0);

    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_NONE);
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_ACTIVE);
    OK(kkr_activation_end(active("smite")));
    run_frames(game.world, 59);
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_COOLDOWN);
    CHECK_TEXT(kkr_refusal_text(KKR_REFUSAL_COOLDOWN), "it is cooling down");
    run_frames(game.world, 1);
    CHECK_INT(kkr_caster_refusal(game.hero, "smite", KKR_SOURCE_CODE), KKR_REFUSAL_NONE);
    OK(kkr_caster_set_role(game.hero, KKR_ROLE_OBSERVER));
    CHECK_INT(activate("smite", KKR_SOURCE_CODE), KKR_REFUSAL_UNABLE);
    CHECK_STORY("end smite ended");
}

TEST(tags_are_counted_and_an_ability_adds_its_own_while_active) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability dash = ability_of(&game, "dash");
    dash.adds = "state.moving.fast";
    grant(&game, &dash);
    OK(kkr_caster_add_tag(game.hero, "wet"));
    OK(kkr_caster_add_tag(game.hero, "wet"));
    OK(kkr_caster_remove_tag(game.hero, "wet"));
    CHECK(kkr_caster_has_tag(game.hero, "wet"));
    OK(kkr_caster_remove_tag(game.hero, "wet"));
    IGNORED(kkr_caster_remove_tag(game.hero, "wet"));
    CHECK(!kkr_caster_has_tag(game.hero, "wet"));

    activate("dash", KKR_SOURCE_PLAYER);
    IGNORED(kkr_caster_remove_tag(game.hero, "state.moving.fast"));
    CHECK(kkr_caster_has_tag(game.hero, "state.moving"));
    OK(kkr_caster_revoke(game.hero, "dash"));
    CHECK(!kkr_caster_has_tag(game.hero, "state"));
    CHECK_STORY("end dash cancelled");
}

TEST(an_ability_and_the_game_cancel_abilities_by_tag) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability fire = ability_of(&game, "fire"), run = ability_of(&game, "run");
    kkr_ability roll = ability_of(&game, "roll");
    fire.tags = "spell.fire";
    roll.cancels = "spell";
    grant(&game, &fire), grant(&game, &run), grant(&game, &roll);
    activate("fire", KKR_SOURCE_CODE), activate("run", KKR_SOURCE_CODE);
    activate("roll", KKR_SOURCE_CODE);
    CHECK_STORY("end fire cancelled");
    IGNORED(kkr_caster_cancel_abilities(game.hero, "spell"));
    OK(kkr_caster_cancel_abilities(game.hero, "run"));
    activate("fire", KKR_SOURCE_CODE);
    OK(kkr_caster_cancel_abilities(game.hero, NULL));
    CHECK_STORY("end run cancelled, end fire cancelled, end roll cancelled");
}

TEST(the_commit_comes_with_the_first_target_so_cancelling_an_aim_is_free) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability spell = ability_of(&game, "spell");
    spell.cooldown = 3;
    grant(&game, &spell);
    game.start = start_aiming;
    activate("spell", KKR_SOURCE_PLAYER);
    OK(kkr_caster_cancel(game.hero));
    OK(kkr_activation_end(active("spell")));
    CHECK_INT(game.commits, 0);
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "spell"), 0);
    clear_story();

    game.notes_notices = true;
    activate("spell", KKR_SOURCE_PLAYER);
    run_frames(game.world, 60);
    OK(kkr_caster_confirm(game.hero));
    CHECK_STORY("spell activated, spell committed location (0 0 0), "
                "aim succeeded location (0 0 0), aim ended");
    start_aiming(&game, active("spell"));
    run_frames(game.world, 30);
    OK(kkr_caster_confirm(game.hero));
    CHECK_INT(game.commits, 1);
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "spell"), 2.5);
    OK(kkr_caster_set_cooldown(game.hero, "spell", 0.25));
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "spell"), 0.25);
    clear_story();
}

TEST(each_commit_rule_commits_at_its_moment) {
    static const struct {
        kkr_commit rule;
        void (*start)(Game *, kkr_activation);
        int after_activation, after_confirm;
    } rows[] = {
        {KKR_COMMIT_AUTO, NULL, 1, 1},           {KKR_COMMIT_AUTO, end_at_once, 1, 1},
        {KKR_COMMIT_AUTO, start_aiming, 0, 1},   {KKR_COMMIT_ON_ACTIVATION, start_aiming, 1, 1},
        {KKR_COMMIT_ON_TARGET, NULL, 0, 0},      {KKR_COMMIT_ON_TARGET, start_aiming, 0, 1},
        {KKR_COMMIT_MANUAL, start_aiming, 0, 0},
    };
    for (size_t at = 0; at < COUNT_OF(rows); at++) {
        open_game(&game, KKR_ROLE_BOTH);
        kkr_ability spell = ability_of(&game, "spell");
        spell.commit = rows[at].rule;
        grant(&game, &spell);
        game.start = rows[at].start;
        activate("spell", KKR_SOURCE_PLAYER);
        CHECK_INT(game.commits, rows[at].after_activation);
        kkr_caster_confirm(game.hero);
        CHECK_INT(game.commits, rows[at].after_confirm);
        if (active("spell").id) {
            OK(kkr_activation_commit(active("spell")));
        }
        CHECK_INT(game.commits, 1);
        OK(kkr_world_destroy(game.world));
        clear_story();
    }
}

TEST(a_refused_commit_rejects_the_ability_and_delivers_no_data) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_activation spell = begin_spell(&game, "spell");
    start_aiming(&game, spell);
    game.refuses_commit = game.notes_notices = true;
    OK(kkr_caster_confirm(game.hero));
    CHECK_STORY("aim ended, end spell rejected, "
                "spell rejected location (0 0 0): the game refused the commit");
    CHECK_NEAR(kkr_caster_cooldown(game.hero, "spell"), 0);
}

TEST(while_aiming_the_user_is_refused_or_replaces_the_aim_and_code_is_not) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability fire = ability_of(&game, "fire"), ice = ability_of(&game, "ice");
    kkr_ability aura = ability_of(&game, "aura");
    fire.adds = ice.adds = fire.blocked_by = ice.blocked_by = "casting";
    grant(&game, &fire), grant(&game, &ice), grant(&game, &aura);
    game.start = start_aiming;
    activate("fire", KKR_SOURCE_PLAYER);
    game.start = NULL;
    CHECK_INT(activate("aura", KKR_SOURCE_PLAYER), KKR_REFUSAL_AIMING);
    CHECK_INT(activate("aura", KKR_SOURCE_CODE), KKR_REFUSAL_NONE);

    game.start = start_aiming;
    OK(kkr_caster_set_cooldown(game.hero, "ice", 1));
    CHECK_INT(activate("ice", KKR_SOURCE_PLAYER_REPLACING_AIM), KKR_REFUSAL_COOLDOWN);
    CHECK_STORY("");
    OK(kkr_caster_set_cooldown(game.hero, "ice", 0));
    CHECK_INT(activate("ice", KKR_SOURCE_PLAYER_REPLACING_AIM), KKR_REFUSAL_NONE);
    CHECK_STORY("aim cancelled location (0 0 0), aim ended, end fire cancelled");
    CHECK_INT(activate("ice", KKR_SOURCE_PLAYER_REPLACING_AIM), KKR_REFUSAL_NONE);
    CHECK_STORY("aim cancelled location (0 0 0), aim ended, end ice cancelled");
    CHECK_INT(count_targeters(game.hero), 1);
    CHECK(active("aura").id != 0);
}

static void activate_again(Game *it, const char *callback) {
    if (strcmp(callback, "end") == 0) {
        kkr_caster_activate(it->hero, "echo", KKR_SOURCE_CODE, NULL);
    }
}

TEST(an_ability_that_restarts_itself_for_ever_is_stopped_with_a_warning) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_ability echo = ability_of(&game, "echo");
    grant(&game, &echo);
    game.start = end_at_once;
    game.meddle = activate_again;
    OK(kkr_caster_activate(game.hero, "echo", KKR_SOURCE_CODE, NULL));
    CHECK_CONTAINS(story(), "warning: caster 0: abilities and tasks keep starting each other");
    CHECK(active("echo").id == 0);
    clear_story();
}

TEST(handles_of_activations_tasks_and_targeters_roll_back_and_are_never_issued_twice) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_activation first = begin_spell(&game, "spell");
    kkr_task task = aim_with(first, "aim", "ground", KKR_CONFIRM_PLAYER);
    kkr_targeter targeter = kkr_task_targeter(task);
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(game.world, &snapshot));

    OK(kkr_activation_cancel(first));
    activate("spell", KKR_SOURCE_CODE);
    kkr_activation second = active("spell");
    kkr_task later = aim_with(second, "aim", "ground", KKR_CONFIRM_PLAYER);
    CHECK(second.id != first.id && later.id != task.id);
    REFUSED(kkr_activation_end(first), KKR_ERR_HANDLE, "activation");
    REFUSED(kkr_task_confirm(task), KKR_ERR_HANDLE, "task");
    REFUSED(kkr_targeter_destroy(targeter), KKR_ERR_HANDLE, "targeter");
    REFUSED(kkr_task_end((kkr_task){second.id}), KKR_ERR_HANDLE, "another kind");
    clear_story();

    OK(kkr_snapshot_restore(snapshot));
    CHECK_STORY("");
    kkr_difference difference;
    size_t count;
    OK(kkr_world_differences(game.world, &difference, sizeof difference, 1, &count));
    CHECK_INT(count, 1);
    REFUSED(kkr_task_confirm(later), KKR_ERR_HANDLE, "task");
    REFUSED(kkr_activation_end(second), KKR_ERR_HANDLE, "activation");
    CHECK(kkr_targeter_task(targeter).id == task.id && active("spell").id == first.id);
    OK(kkr_task_confirm(task));
    CHECK_STORY("aim succeeded location (0 0 0), aim ended");
    CHECK_CONTAINS(kkr_snapshot_diff(snapshot), "caster 0: cooldown of spell");
}

static void note_freed(void *user) { note("free %s", (const char *)user); }

TEST(the_user_of_a_definition_is_freed_once_and_not_if_it_is_refused) {
    kkr_world world = new_world();
    kkr_ability ability;
    kkr_targeter_class made;
    kkr_ability_hooks hooks;
    OK(kkr_ability_init(&ability, sizeof ability));
    OK(kkr_targeter_class_init(&made, sizeof made));
    OK(kkr_ability_hooks_init(&hooks, sizeof hooks));
    ability.destructor = made.destructor = hooks.destructor = note_freed;
    ability.user = "ability", made.user = "class", hooks.user = "hooks";
    ability.name = made.name = "";
    REFUSED(kkr_world_define_ability(world, &ability), KKR_ERR_ARGUMENT, "needs a name");
    REFUSED(kkr_world_define_targeter(world, &made), KKR_ERR_ARGUMENT, "needs a name");
    ability.name = made.name = "it";
    OK(kkr_world_define_ability(world, &ability));
    OK(kkr_world_define_targeter(world, &made));
    OK(kkr_world_set_ability_hooks(world, &hooks));
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    OK(kkr_world_set_ability_hooks(world, NULL));
    CHECK_STORY("free hooks");
    OK(kkr_world_destroy(world));
    CHECK_STORY("free ability, free class");
}

TEST(bad_input_to_abilities_is_refused_by_name_and_changes_nothing) {
    open_game(&game, KKR_ROLE_BOTH);
    kkr_activation spell = begin_spell(&game, "spell");
    kkr_task wait, task = {1};
    OK(kkr_task_wait(spell, NULL, 1, &wait));
    OK(kkr_task_start(wait));
    uint64_t hash = kkr_world_hash(game.world);
    double nan = strtod("nan", NULL);
    kkr_ability bad = ability_of(&game, "bad");
    kkr_targeter_settings settings = settings_of(-1);
    kkr_targeter_class made = class_of(&game, "bad", 9);
    kkr_target target = {.kind = 7};
    kkr_result error = KKR_ERR_ARGUMENT;

    bad.needs = "a..b";
    REFUSED(kkr_world_define_ability(game.world, &bad), error, "needs: \"a..b\" is not a tag");
    REFUSED(kkr_world_define_ability(game.world, NULL), error, "null");
    REFUSED(kkr_world_define_targeter(game.world, &made), error, "shape is 9");
    made.shape = KKR_SHAPE_LINE, made.settings = &settings;
    REFUSED(kkr_world_define_targeter(game.world, &made), error, "range is -1");
    REFUSED(kkr_caster_grant(game.hero, "spel"), error, "no ability \"spel\"");
    REFUSED(kkr_caster_activate(game.hero, "spell", KKR_SOURCE_CLIENT, NULL), error, "source");
    REFUSED(kkr_caster_set_position(game.hero, vec(nan, 0, 0)), error, "finite");
    REFUSED(kkr_caster_aim_along(game.hero, vec(0, 0, 0), vec(0, 0, 0)), error, "zero");
    REFUSED(kkr_caster_set_cooldown(game.hero, "spell", -1), error, "seconds");
    REFUSED(kkr_caster_set_puppet(game.hero, new_puppet(new_world())), KKR_ERR_HANDLE, "world");
    REFUSED(kkr_task_wait_target(spell, NULL, "cone", 0, &task), error, "class \"cone\"");
    CHECK(task.id == 0);
    REFUSED(kkr_task_wait_target(spell, NULL, "line", 4, &task), error, "mode is 4");
    REFUSED(kkr_task_wait(spell, NULL, nan, &task), error, "seconds");
    REFUSED(kkr_task_wait_event(spell, NULL, "", &task), error, "not a tag");
    REFUSED(kkr_task_play(spell, NULL, "slash", NULL, &task), error, "no puppet");
    REFUSED(kkr_task_spawn(spell, NULL, "imp", &target, 1, &task), error, "kind is 7");
    REFUSED(kkr_task_spawn(spell, NULL, "imp", NULL, 1, &task), error, "null");
    REFUSED(kkr_task_start(wait), error, "already");
    REFUSED(kkr_task_settings(wait, &settings, sizeof settings), error, "not wait for a target");
    REFUSED(kkr_caster_receive(game.hero, NULL, 3), error, "null");
    CHECK(kkr_world_hash(game.world) == hash);
}

TEST(the_trace_tells_activations_refusals_tasks_and_targeting) {
    open_game(&game, KKR_ROLE_BOTH);
    OK(kkr_world_start_trace(game.world, NULL));
    kkr_activation spell = begin_spell(&game, "spell");
    start_aiming(&game, spell);
    activate("spell", KKR_SOURCE_PLAYER);
    OK(kkr_caster_confirm(game.hero));
    OK(kkr_activation_end(spell));
    static const char *const parts[] = {
        "\"kind\":\"activated\",\"part\":\"caster\",\"id\":0,\"ability\":\"spell\"}",
        "\"task\":\"wait_target\",\"name\":\"aim\",\"status\":\"started\"",
        "\"class\":\"ground\",\"what\":\"show\",\"verdict\":\"valid\"",
        "\"ability\":\"spell\",\"reason\":\"the caster is aiming\"",
        "\"what\":\"confirm\"",
        "\"kind\":\"committed\"",
        "\"status\":\"succeeded\"",
        "\"ending\":\"ended\"",
    };
    const char *rest = kkr_world_trace(game.world);
    for (size_t at = 0; at < COUNT_OF(parts) && CHECK_CONTAINS(rest, parts[at]); at++) {
        rest = strstr(rest, parts[at]);
    }
    clear_story();
}

static void play_a_round(kkr_snapshot snapshot, int round) {
    OK(kkr_caster_activate(game.hero, "spell", KKR_SOURCE_PLAYER, NULL));
    kkr_activation spell = active("spell");
    aim_with(spell, "aim", round % 2 ? "sweep" : "ray", KKR_CONFIRM_PLAYER);
    for (int frame = 0; frame < 5; frame++) {
        OK(kkr_caster_aim_at(game.hero, vec(3, 0, frame * 0.1)));
        run_frames(game.world, 1);
        OK(kkr_snapshot_retake(snapshot));
    }
    OK(kkr_snapshot_restore(snapshot));
    OK(kkr_caster_confirm(game.hero));
    kkr_task task;
    OK(kkr_task_play(spell, "swing", "slash", NULL, &task));
    OK(kkr_task_start(task));
    OK(kkr_task_wait_cue(spell, "hit", NULL, HIT, &task));
    OK(kkr_task_start(task));
    run_frames(game.world, 130);
    OK(kkr_activation_end(spell));
    CHECK_CONTAINS(story(), "hit succeeded");
    clear_story();
}

TEST(aiming_confirming_and_snapshots_allocate_nothing_once_warm) {
    open_game(&game, KKR_ROLE_BOTH);
    OK(kkr_caster_set_puppet(game.hero, new_puppet(game.world)));
    add_ball(&game, 2, vec(3, 0, 0), "orc", "foe");
    kkr_targeter_settings settings = settings_of(10);
    settings.radius = 0.3, settings.filter_tags = "foe";
    define_class(&game, "sweep", KKR_SHAPE_RADIUS, settings);
    define_class(&game, "ray", KKR_SHAPE_LINE, settings);
    OK(kkr_activation_end(begin_spell(&game, "spell")));
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(game.world, &snapshot));
    size_t before = 0;
    for (int round = 0; round < 40; round++) {
        before = round == 20 ? allocations() : before;
        play_a_round(snapshot, round);
    }
    CHECK_INT(allocations() - before, 0);
}
