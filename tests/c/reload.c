/* Hot reload of trees and animsets. */
#include "puppets.h"
#include "trees.h"

#define SPY(name) "{ task = 'spy', name = '" name "' }"
#define STATE(path, name, more) "[[state]]\npath = '" path "'\ntasks = [" SPY(name) "]\n" more "\n"

typedef struct {
    kkr_world world;
    kkr_schema schema;
    kkr_tree_asset asset;
    kkr_tree tree;
} Game;

static Game game;

static void begin_with(kkr_schema schema, const char *text, const char *const *files) {
    game = (Game){new_world(), schema, load_tree(schema, text, files), {0}};
    OK(kkr_tree_create(game.world, game.asset, NULL, &game.tree));
    OK(kkr_tree_start(game.tree, 1));
    clear_story();
}

static void begin(const char *text) { begin_with(new_schema(), text, NULL); }

static void edit_with(const char *text, const char *const *files) {
    kkr_tree_asset before = game.asset;
    game.asset = load_tree(game.schema, text, files);
    OK(kkr_world_reload_tree(game.world, before, game.asset));
}

static void edit(const char *text) { edit_with(text, NULL); }

#define PATROL STATE("Patrol", "patrol", "")
#define REST_FOR(seconds)                                                                          \
    "[[state]]\npath = 'Patrol/Rest'\n"                                                            \
    "tasks = [" SPY("rest") ", { task = 'wait', seconds = " #seconds " }]\n"                       \
                            "transitions = [{ on = 'succeeded', to = 'Patrol/Look' }]\n"
#define LOOK STATE("Patrol/Look", "look", "")
#define ALERT STATE("Alert", "alert", "")

TEST(a_crowd_keeps_its_place_through_an_edit_and_a_typo) {
    begin(PATROL REST_FOR(2) LOOK);
    kkr_tree crowd[100];
    OK(kkr_tree_create_many(game.world, game.asset, NULL, 100, NULL, crowd));
    for (int at = 0; at < 100; at++) {
        OK(kkr_tree_start(crowd[at], 1));
        run_frames(game.world, 1);
    }
    clear_story();

    kkr_tree_asset broken;
    const char *typo = "[[state]]\npath = 'Patrol'\ntaks = []";
    REFUSED(kkr_tree_asset_load(typo, strlen(typo), NULL, &broken), KKR_ERR_LOAD, "taks");
    REFUSED(kkr_world_reload_tree(game.world, game.asset, broken), KKR_ERR_HANDLE, "tree asset");
    edit(ALERT PATROL LOOK STATE("Patrol/New", "new", "") REST_FOR(2));
    CHECK_STORY("");

    size_t resting;
    for (int at = 0; at < 100; at++) {
        CHECK_NEAR(kkr_tree_time_in_state(crowd[at], "Patrol/Rest"), (100 - at) * FRAME);
    }
    run_frames(game.world, 19);
    for (int left = 100; left > 0; left--) {
        run_frames(game.world, 1);
        OK(kkr_world_trees_in(game.world, game.asset, "Patrol/Rest", NULL, 0, 0, &resting));
        CHECK_INT(resting, left - 1);
    }
}

TEST(a_state_whose_tasks_have_changed_is_entered_again_in_place) {
    begin(PATROL REST_FOR(2) LOOK);
    run_frames(game.world, 30);
    edit(PATROL LOOK REST_FOR(1));
    CHECK_STORY("-rest, +rest");
    run_frames(game.world, 59);
    CHECK_STORY("");
    run_frames(game.world, 1);
    CHECK_STORY("-rest, +look");

    edit(STATE("Patrol", "watch", "cooldown = 9\nenter_if = 'false'") REST_FOR(1) LOOK);
    CHECK_STORY("-look, -patrol, +watch, +look");
}

TEST(a_removed_state_exits_and_its_parent_selects_anew) {
    begin(PATROL REST_FOR(2) LOOK);
    run_frames(game.world, 30);
    edit(STATE("Patrol", "patrol", "enter_if = 'false'") LOOK ALERT);
    CHECK_STORY("-rest, +look, warning: after a reload, the state \"Patrol/Rest\" cannot be active "
                "any more");
    CHECK_NEAR(kkr_tree_time_in_state(game.tree, "Patrol"), 0.5);

    edit(PATROL STATE("Patrol/Shut", "shut", "enter_if = 'false'") ALERT);
    CHECK_CONTAINS(story(), "-look, -patrol, +alert, warning");
    clear_story();

    edit(STATE("Shut", "shut", "enter_if = 'false'"));
    CHECK_CONTAINS(story(), "-alert, warning");
    CHECK_INT(kkr_tree_status(game.tree), KKR_FAILED);
}

TEST(a_leaf_that_gains_children_selects_one_and_a_disabled_state_is_left) {
    begin(PATROL ALERT);
    edit(PATROL LOOK ALERT);
    CHECK_STORY("+look");
    edit(STATE("Patrol", "patrol", "enabled = false") LOOK ALERT);
    CHECK_CONTAINS(story(), "-look, -patrol, +alert");
}

TEST(new_transitions_apply_without_a_restart_and_wake_a_sleeper) {
    begin("vars = { alarm = 1 }\n" PATROL ALERT);
    run_frames(game.world, 5);
    edit(
        "vars = { alarm = 0 }\n"
        "root.transitions = [{ on = 'tick', if = 'vars.alarm > 0', to = 'Alert' }]\n" PATROL ALERT);
    CHECK_STORY("");
    run_frames(game.world, 1);
    CHECK_STORY("-patrol, +alert");
}

TEST(a_running_delay_goes_on_and_follows_its_new_length) {
    begin(STATE("Patrol", "patrol",
                "transitions = [{ on = 'event', event = 'noise', to = 'Alert', delay = 2 }]")
              ALERT);
    OK(kkr_tree_send(game.tree, "noise", NULL));
    run_frames(game.world, 31);
    edit(STATE("Patrol", "patrol",
               "transitions = [{ on = 'event', event = 'hit', to = 'Alarm' },\n"
               "  { on = 'event', event = 'noise', to = 'Alarm', delay = 1 }]")
             STATE("Alarm", "alert", "formerly = 'Alert'"));
    run_frames(game.world, 29);
    CHECK_STORY("");
    run_frames(game.world, 1);
    CHECK_STORY("-patrol, +alert");
}

TEST(renamed_states_and_variables_run_on) {
    begin("vars = { alarm = 0, gone = 1 }\n" PATROL LOOK);
    OK(kkr_tree_set_var(game.tree, "alarm", kkr_value_int(7)));
    run_frames(game.world, 30);
    edit("vars = { fear = { value = 0.5, formerly = 'alarm' } }\n" STATE(
        "Guard", "patrol", "formerly = ['Old', 'Patrol']") STATE("Guard/Look", "look", ""));
    CHECK_STORY("warning: after a reload, the variable \"gone\" does not exist any more");
    CHECK_NEAR(kkr_tree_time_in_state(game.tree, "Guard/Look"), 0.5);
    CHECK_NEAR(kkr_tree_var(game.tree, "fear").as.number, 7);
}

TEST(a_parameter_follows_its_file_unless_the_host_has_set_it) {
    begin("params = { speed = 1, range = 2 }\n" PATROL);
    OK(kkr_tree_set_param(game.tree, "range", kkr_value_int(5)));
    edit("params = { speed = 3, range = 4 }\n" PATROL);
    CHECK_INT(kkr_tree_param(game.tree, "speed").as.integer, 3);
    CHECK_INT(kkr_tree_param(game.tree, "range").as.integer, 5);
}

TEST(an_edit_to_a_linked_file_reaches_only_its_changed_states) {
    const char *outer = "[[state]]\npath = 'Fight'\nasset = 'fight'\ntag = 'style'\n"
                        "tasks = [" SPY("fight") ", { task = 'parallel', asset = 'eyes' }]";
    const char *files[] = {"fight", STATE("Swing", "swing", ""), "eyes",
                           STATE("Scan", "scan", "") STATE("Blink", "blink", ""), NULL};
    begin_with(new_schema(), outer, files);
    files[1] = STATE("Block", "block", "") STATE("Cut", "swing", "formerly = 'Swing'");
    edit_with(outer, files);
    CHECK_STORY("");
    CHECK(kkr_tree_is_active(game.tree, "Fight/Cut"));

    files[3] = STATE("Blink", "blink", "") STATE("Scan", "sweep", "");
    edit_with(outer, files);
    CHECK_STORY("-scan, +sweep");

    kkr_tree_asset style = load_tree(game.schema, STATE("Bow", "bow", ""), NULL);
    OK(kkr_tree_set_override(game.tree, "style", style, NULL, 0));
    run_frames(game.world, 1);
    CHECK_STORY("-swing, +bow");
    edit_with(outer, files);
    CHECK_STORY("");
    kkr_tree_asset edited = load_tree(game.schema, STATE("Bow", "longbow", ""), NULL);
    OK(kkr_world_reload_tree(game.world, style, edited));
    CHECK_STORY("-bow, +longbow");
}

static kkr_token token;
static void (*at_exit)(void);

static kkr_status take_token(void *user, kkr_node node, void *data) {
    (void)user;
    token = kkr_node_token(node);
    *(int *)data = 41;
    note("+job");
    return KKR_RUNNING;
}

static void leave_job(void *user, kkr_node node, void *data) {
    (void)user, (void)node;
    note("-job %d", *(int *)data);
    void (*act)(void) = at_exit;
    at_exit = NULL;
    if (act) {
        act();
    }
}

#define JOB(more) "[[state]]\npath = 'Job'\ntasks = [{ task = 'job' }" more "]\n"
#define THEN_ALERT "transitions = [{ on = 'succeeded', to = 'Alert' }]\n"

static void begin_job(void (*act)(void)) {
    kkr_node_type job = node_type("job", KKR_NODE_TASK);
    job.data_size = sizeof(int);
    job.enter = take_token;
    job.exit = leave_job;
    begin_with(schema_with(job), JOB("") THEN_ALERT ALERT, NULL);
    at_exit = act;
}

TEST(data_tokens_and_waiting_events_outlive_a_reload) {
    begin_job(NULL);
    OK(kkr_tree_send(game.tree, "noise", NULL));
    edit("root.transitions = [{ on = 'event', event = 'noise', to = 'Patrol', delay = 1 }]\n" ALERT
             PATROL JOB("") THEN_ALERT);
    OK(kkr_token_finish(token, true));
    run_frames(game.world, 61);
    CHECK_STORY("-job 41, +alert, -alert, +patrol");
}

static void edit_alert(void) {
    edit(JOB("") STATE("Alert", "alarm", ""));
    note("asked");
}

TEST(a_reload_from_a_callback_waits_for_the_outermost_call) {
    begin_job(edit_alert);
    OK(kkr_token_finish(token, true));
    run_frames(game.world, 1);
    CHECK_STORY("-job 41, asked, +alert, -alert, +alarm");
}

static void destroy_tree(void) { OK(kkr_tree_destroy(game.tree)); }

static void destroy_world(void) { OK(kkr_world_destroy(game.world)); }

static void stop_tree(void) { OK(kkr_tree_stop(game.tree)); }

TEST(an_exit_of_a_reload_may_end_its_tree_or_its_world) {
    void (*acts[])(void) = {destroy_tree, destroy_world, stop_tree};
    for (size_t at = 0; at < COUNT_OF(acts); at++) {
        begin_job(acts[at]);
        edit(JOB(", " SPY("new")));
        CHECK_STORY("-job 41");
    }
}

TEST(a_reload_that_needs_what_a_tree_lacks_changes_nothing) {
    static const kkr_external mesh = {"mesh", true};
    kkr_node_type walk = node_type("walk", KKR_NODE_TASK);
    walk.externals = &mesh;
    walk.external_count = 1;
    begin_with(schema_with(walk), PATROL, NULL);
    kkr_tree_asset after = load_tree(game.schema, "root.tasks = [{ task = 'walk' }]", NULL);
    uint64_t hash = kkr_world_hash(game.world);
    REFUSED(kkr_world_reload_tree(game.world, game.asset, after), KKR_ERR_ARGUMENT, "\"mesh\"");
    CHECK(kkr_world_hash(game.world) == hash);
    IGNORED(kkr_world_reload_tree(game.world, after, after));
}

TEST(an_abilitys_tree_is_reloaded_for_the_running_activation_and_later_ones) {
    begin(PATROL);
    OK(kkr_tree_destroy(game.tree));
    kkr_ability ability;
    OK(kkr_ability_init(&ability, sizeof ability));
    ability.name = "guard";
    ability.tree = game.asset;
    OK(kkr_world_define_ability(game.world, &ability));
    kkr_caster caster;
    OK(kkr_caster_create(game.world, NULL, &caster));
    OK(kkr_caster_grant(caster, "guard"));
    OK(kkr_caster_activate(caster, "guard", KKR_SOURCE_CODE, NULL));
    clear_story();

    edit(PATROL LOOK);
    CHECK_STORY("+look");
    OK(kkr_caster_cancel_abilities(caster, NULL));
    OK(kkr_caster_activate(caster, "guard", KKR_SOURCE_CODE, NULL));
    CHECK_STORY("-look, -patrol, +patrol, +look");
}

TEST(a_reload_stays_in_force_across_a_restore) {
    begin(PATROL REST_FOR(2) LOOK);
    kkr_tree_asset first = game.asset;
    kkr_snapshot snapshot;
    run_frames(game.world, 30);
    OK(kkr_snapshot_create(game.world, &snapshot));
    edit(PATROL REST_FOR(2) LOOK ALERT);
    OK(kkr_tree_asset_release(first));
    run_frames(game.world, 30);

    /* A state whose tasks are as before goes on from the snapshot's time, with no callback. */
    OK(kkr_snapshot_restore(snapshot));
    CHECK_STORY("");
    CHECK_NEAR(kkr_tree_time_in_state(game.tree, "Patrol/Rest"), 0.5);
    OK(kkr_tree_request(game.tree, "Alert", KKR_PRIORITY_NORMAL, KKR_FALLBACK_NONE));

    edit(STATE("Flee", "flee", ""));
    CHECK_TEXT(kkr_tree_state(game.tree), "Flee");
    OK(kkr_snapshot_restore(snapshot));
    CHECK_TEXT(kkr_tree_state(game.tree), "Flee");
}

TEST(a_snapshot_from_after_a_reload_keeps_a_tree_that_was_created_on_the_old_asset) {
    begin(ALERT);
    kkr_tree_asset old = game.asset;
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(game.world, &snapshot));
    edit(PATROL LOOK);
    kkr_tree veteran;
    OK(kkr_tree_create(game.world, old, NULL, &veteran));
    OK(kkr_tree_start(veteran, 1));
    OK(kkr_snapshot_retake(snapshot));
    OK(kkr_snapshot_restore(snapshot));
    CHECK_TEXT(kkr_tree_state(veteran), "Alert");
}

TEST(a_reload_of_an_animset_stays_in_force_across_a_restore) {
    kkr_world world = new_world();
    kkr_animset before = knight_animset();
    kkr_puppet puppet;
    kkr_snapshot snapshot;
    OK(kkr_puppet_create(world, before, &puppet));
    OK(kkr_puppet_loop(puppet, "walk", NULL));
    run_frames(world, 15);
    OK(kkr_snapshot_create(world, &snapshot));
    OK(kkr_world_reload_animset(
        world, before, animset_from("clips = { amble = 3 }\nformerly = { amble = 'walk' }")));
    OK(kkr_snapshot_restore(snapshot));
    CHECK_TEXT(pose_of(puppet), "amble 0.25 at 1");
}

#define BLADE_FROM(time) "cue = [{ clip = 'cut', time = " #time ", end = 0.5, flag = 5 }]\n"

TEST(puppets_go_on_through_a_reload_of_their_animset) {
    kkr_world world = new_world();
    kkr_animset before = knight_animset();
    kkr_puppet crowd[2], other = new_puppet(world);
    OK(kkr_puppet_create_many(world, before, 2, NULL, crowd));
    OK(kkr_puppet_loop(crowd[0], "walk", NULL));
    OK(kkr_puppet_once(crowd[1], "slash", NULL));
    run_frames(world, 15);
    OK(kkr_puppet_listen(crowd[1], note_event));

    kkr_animset renamed = animset_from("clips = { amble = 3, cut = 1, walk = 2 }\n"
                                       "formerly = { cut = 'slash' }\n" BLADE_FROM(0.2));
    OK(kkr_world_reload_animset(world, before, renamed));
    run_frames(world, 3);
    CHECK_STORY("");
    CHECK_TEXT(pose_of(crowd[0]), "walk 0.3 at 1");
    CHECK_TEXT(pose_of(crowd[1]), "cut 0.3 at 1");
    OK(kkr_puppet_once(other, "slash", NULL));
    OK(kkr_puppet_listen(other, NULL));

    kkr_animset later = animset_from("clips = { cut = 1, walk = 2 }\n" BLADE_FROM(0.4));
    OK(kkr_world_reload_animset(world, renamed, later));
    clear_story();
    run_frames(world, 6);
    CHECK_STORY("closed cut 5, cue cut 5");

    OK(kkr_world_reload_animset(world, later, animset_from("clips = { walk = 2 }")));
    CHECK_CONTAINS(story(), "the clip \"cut\" cannot be played any more");
    clear_story();
    run_frames(world, 1);
    CHECK_STORY("closed  5, interrupted  #1");
}

TEST(a_former_name_has_one_heir_and_is_not_in_use) {
    kkr_tree_asset asset;
    const char *twice = "state = [{ path = 'A', formerly = 'X' }, { path = 'B', formerly = 'X' }]";
    REFUSED(kkr_tree_asset_load(twice, strlen(twice), NULL, &asset), KKR_ERR_LOAD,
            "\"X\" is a former name of \"A\" already");
    const char *unknown = "clips = { cut = 1 }\nformerly = { cutt = 'slash' }";
    kkr_animset animset;
    REFUSED(kkr_animset_load(unknown, strlen(unknown), NULL, &animset), KKR_ERR_LOAD, "\"cut\"");

    begin(PATROL ALERT);
    edit(STATE("Alert", "alert", "formerly = 'Patrol'") PATROL);
    CHECK_STORY("");
}
