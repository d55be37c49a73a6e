/* The tasks with which a tree drives overlays and blends, and their bound inputs. */
#include "ranger.h"
#include "tree_story.h"

static kkr_puppet puppet;

static void begin_with_ranger(const char *text) {
    prepare(text, NULL);
    puppet = new_ranger(the_world);
    OK(kkr_puppet_listen(puppet, NULL));
    OK(kkr_tree_set_puppet(the_tree, NULL, puppet));
    OK(kkr_tree_start(the_tree, 1));
}

static const char *pose_after(double seconds) {
    OK(kkr_world_update(the_world, seconds));
    return pose_of(puppet);
}

static void set_float(const char *variable, double value) {
    OK(kkr_tree_set_var(the_tree, variable, kkr_value_float(value)));
}

#define WITH_TASKS(tasks)                                                                          \
    "vars = { x = 1.0, loop = 'idle', shot = 'slash', flag = 9 }\n"                                \
    "state = [{ path = 'Act', tasks = [" tasks "], transitions = ["                                \
    "  { on = 'succeeded', to = 'Done' }, { on = 'failed', to = 'Lost' }] },"                      \
    "  { path = 'Done' }, { path = 'Lost' }]"

TEST(a_tree_keeps_blends_and_an_overlays_weight_at_their_expressions) {
    begin_with_ranger(WITH_TASKS(
        "{ task = 'loop', clip = 'strafe' }, { task = 'loop', clip = 'aim', overlay = 'upper' },"
        "{ task = 'set_blend_2d', blend = 'strafe', value = { bind = 'vec2(vars.x * 2, 0)' } },"
        "{ task = 'set_blend', blend = 'turn', value = { bind = 'vars.x' } },"
        "{ task = 'set_overlay_weight', overlay = 'upper', weight = { bind = 'vars.x + 0.5' } }"));
    CHECK_TEXT(pose_after(0), "right 0 at 1, aim 0 at 1 on 0");
    set_float("x", -0.25);
    CHECK_TEXT(pose_after(0), "idle 0 at 0.75, left 0 at 0.25, aim 0 at 0.25 on 0");
    CHECK(kkr_puppet_blend(puppet, "turn") == -0.25);
}

TEST(a_loop_follows_its_bound_rate_and_clip) {
    begin_with_ranger(
        WITH_TASKS("{ task = 'loop', clip = { bind = 'vars.loop' }, rate = { bind = 'vars.x' } }"));
    CHECK_TEXT(pose_after(0.5), "idle 0.5 at 1");
    set_float("x", -0.5);
    CHECK_TEXT(pose_after(0.5), "idle 0.25 at 1");
    OK(kkr_tree_set_var(the_tree, "loop", kkr_value_name("left")));
    CHECK_TEXT(pose_after(0.5), "left 0.75 at 1");
}

TEST(a_bound_rate_does_not_bring_back_a_loop_that_was_replaced) {
    begin_with_ranger(WITH_TASKS("{ task = 'loop', clip = 'idle', rate = { bind = 'vars.x' } }"));
    OK(kkr_puppet_loop(puppet, "aim", NULL));
    set_float("x", 2);
    CHECK_TEXT(pose_after(0.25), "aim 0.25 at 1");
}

TEST(a_one_shot_follows_its_bound_rate_and_clip_and_still_completes_its_state) {
    begin_with_ranger(
        WITH_TASKS("{ task = 'play', clip = { bind = 'vars.shot' }, overlay = 'upper',"
                   "  rate = { bind = 'vars.x' } }"));
    CHECK_TEXT(pose_after(0.5), "slash 0.5 at 1 on 0");
    set_float("x", -0.5);
    CHECK_TEXT(pose_after(0.5), "slash 0.25 at 1 on 0");
    OK(kkr_tree_set_var(the_tree, "shot", kkr_value_name("left")));
    CHECK_TEXT(pose_after(0.5), "left 0.75 at 1 on 0");
    CHECK_TEXT(pose_after(1.5), "");
    ticks(1);
    CHECK_TEXT(kkr_tree_state(the_tree), "Done");
}

TEST(a_wait_follows_its_bound_flag) {
    begin_with_ranger(WITH_TASKS("{ task = 'loop', clip = 'forward' },"
                                 "{ task = 'wait_cue', flag = { bind = 'vars.flag' } }"));
    ticks(3);
    CHECK_TEXT(kkr_tree_state(the_tree), "Act");
    OK(kkr_tree_set_var(the_tree, "flag", kkr_value_int(STEP)));
    ticks(2);
    CHECK_TEXT(kkr_tree_state(the_tree), "Done");
}

TEST(a_wait_fails_with_the_overlays_one_shot_that_has_its_cue_and_with_no_other) {
    begin_with_ranger(
        WITH_TASKS("{ task = 'loop', clip = 'idle' }, { task = 'wait_cue', cue = 'hit' }"));
    once_on(puppet, "flinch", "aim", 0);
    request("Act");
    ticks(3);
    CHECK_TEXT(kkr_tree_state(the_tree), "Act");
    once_on(puppet, "upper", "slash", 0);
    request("Act");
    pose_after(0);
    OK(kkr_puppet_stop_once(puppet, 0));
    ticks(2);
    CHECK_TEXT(kkr_tree_state(the_tree), "Lost");
}

TEST(an_overlays_loop_goes_on_into_a_state_that_asks_for_it_and_fades_out_in_any_other) {
    begin_with_ranger("[[state]]\npath = 'A'\n"
                      "tasks = [{ task = 'loop', clip = 'idle', overlay = 'upper' }]\n"
                      "[[state]]\npath = 'B'\n"
                      "tasks = [{ task = 'loop', clip = 'idle', overlay = 'upper', fade = 1 }]\n"
                      "[[state]]\npath = 'C'");
    pose_after(0.5);
    request("B");
    CHECK_TEXT(pose_after(0.5), "idle 1 at 1 on 0");
    request("C");
    CHECK_TEXT(pose_after(0.25), "idle 1.25 at 0.75 on 0");
}

TEST(a_cue_reaches_a_tree_with_its_overlay) {
    begin_with_ranger("[[state]]\npath = 'A'\n"
                      "transitions = [{ on = 'event', event = 'cue.hit', to = 'B',"
                      "  if = \"event.overlay == 'upper'\" }]\n"
                      "[[state]]\npath = 'B'");
    once_on(puppet, NULL, "slash", 0);
    ticks(2);
    CHECK_TEXT(kkr_tree_state(the_tree), "A");
    once_on(puppet, "upper", "slash", 0);
    ticks(2);
    CHECK_TEXT(kkr_tree_state(the_tree), "B");
    CHECK_CONTAINS(whole_trace(), "\"overlay\":\"upper\"");
}

TEST(a_task_that_names_an_unknown_overlay_or_blend_says_so) {
    begin_with_ranger(WITH_TASKS("{ task = 'set_blend', blend = 'strafe', value = 1 },"
                                 "{ task = 'play', clip = 'slash', overlay = 'uper' }"));
    CHECK_CONTAINS(warnings(), "\"strafe\" is a 2D blend");
    CHECK_CONTAINS(warnings(), "its puppet has no overlay \"uper\"");
}

TEST(bound_puppet_tasks_go_on_after_a_load_and_start_nothing_again) {
    static char bytes[4096];
    size_t size;
    begin_with_ranger(
        WITH_TASKS("{ task = 'loop', clip = 'idle', rate = { bind = 'vars.x' } },"
                   "{ task = 'play', clip = { bind = 'vars.shot' }, overlay = 'upper' }"));
    pose_after(0.25);
    kkr_save_key keys[] = {{"ranger", KKR_INSTANCE(the_tree)}, {"ranger", KKR_INSTANCE(puppet)}};
    OK(kkr_world_save(the_world, KKR_SAVE_WORLD, keys, 2, bytes, sizeof bytes, &size));
    ticks(3);
    OK(kkr_world_load(the_world, keys, 2, bytes, size, NULL));
    set_float("x", 2);
    CHECK_TEXT(pose_after(0.25), "idle 0.75 at 1, slash 0.5 at 1 on 0");
}

TEST(loading_a_puppet_without_its_tree_ends_the_wait_for_a_one_shot_that_the_save_lacks) {
    static char bytes[4096];
    size_t size;
    begin_with_ranger(
        "state = [{ path = 'Rest' }, { path = 'Act', tasks = [{ task = 'play', clip = 'slash' }],"
        "  transitions = [{ on = 'failed', to = 'Rest' }] }]");
    kkr_save_key key = {"ranger", KKR_INSTANCE(puppet)};
    OK(kkr_world_save(the_world, KKR_SAVE_INSTANCES, &key, 1, bytes, sizeof bytes, &size));
    request("Act");
    pose_after(0.1);
    OK(kkr_world_load(the_world, &key, 1, bytes, size, NULL));
    ticks(1);
    CHECK_TEXT(kkr_tree_state(the_tree), "Rest");
}

static void swing_backward_on_the_upper_body(void *user, kkr_activation activation) {
    (void)user;
    kkr_task task;
    kkr_once_options options = once_options(0, 0);
    options.rate = -1;
    options.overlay = "uper";
    REFUSED(kkr_task_play(activation, NULL, "slash", &options, &task), KKR_ERR_ARGUMENT,
            "no overlay");
    options.overlay = "upper";
    OK(kkr_task_play(activation, NULL, "slash", &options, &task));
    OK(kkr_task_start(task));
}

TEST(an_ability_plays_backward_on_an_overlay) {
    begin_with_ranger(WITH_TASKS(""));
    kkr_ability ability;
    kkr_caster caster;
    OK(kkr_ability_init(&ability, sizeof ability));
    ability.name = "swing";
    ability.on_activate = swing_backward_on_the_upper_body;
    OK(kkr_world_define_ability(the_world, &ability));
    OK(kkr_caster_create(the_world, NULL, &caster));
    OK(kkr_caster_set_puppet(caster, puppet));
    OK(kkr_caster_grant(caster, "swing"));
    OK(kkr_caster_activate(caster, "swing", KKR_SOURCE_CODE, NULL));
    CHECK_TEXT(pose_after(0.25), "slash 0.55 at 1 on 0");
}
