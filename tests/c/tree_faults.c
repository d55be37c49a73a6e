/* Bad tree files, and doubtful ones. */
#include "animset.h"
#include "tree_story.h"

static kkr_result load_noting_faults(const char *text, const char *const *files) {
    kkr_load_options options = noting_options(files);
    options.schema = story_schema();
    kkr_tree_asset asset = {1};
    kkr_result result = kkr_tree_asset_load(text, strlen(text), &options, &asset);
    CHECK((asset.id != 0) == (result == KKR_OK));
    return result;
}

static const char *const no_files[] = {NULL};

#define CHECK_FAULTS_WITH(text, files, expected)                                                   \
    (CHECK_INT(load_noting_faults(text, files), KKR_ERR_LOAD), CHECK_STORY(expected))
#define CHECK_FAULTS(text, expected) CHECK_FAULTS_WITH(text, no_files, expected)
#define CHECK_WARNINGS(text, expected)                                                             \
    (OK(load_noting_faults(text, no_files)), CHECK_STORY(expected))

TEST(a_bad_tree_gives_every_fault_at_once) {
    CHECK_FAULTS("[vars]\n"
                 "alarm = 0\n"
                 "foe = { type = 'objet' }\n"
                 "[[state]]\n"
                 "path = 'Patrol'\n"
                 "selct = 'random'\n"
                 "select = 'randon'\n"
                 "cooldown = -1\n"
                 "enter_if = 'vars.alram < 3'\n"
                 "tasks = [\n"
                 "{ task = 'wiat' },\n"
                 "{ task = 'wait', secnds = 1 },\n"
                 "{ task = 'wait', seconds = 'long' },\n"
                 "{ task = 'set', var = 'alarm', value = 0.5 },\n"
                 "]\n"
                 "transitions = [\n"
                 "{ on = 'tick', to = 'Partol' },\n"
                 "{ on = 'tik', to = '@nxet' },\n"
                 "{ on = 'event', to = 'Patrol' },\n"
                 "{ on = 'event', event = 'a..b', to = 'Patrol', priority = 'hihg' },\n"
                 "]\n"
                 "[[state]]\n"
                 "path = 'Patrol'\n"
                 "[[state]]\n"
                 "path = 'Patrl/Idle'\n"
                 "final = 1\n",
                 "3:16 unknown-type -> object, 6:1 unknown-key -> select, "
                 "7:10 unknown-keyword -> random, 8:12 out-of-range, 9:18 unknown-name -> alarm, "
                 "11:10 unknown-node -> wait, 12:18 unknown-key -> seconds, 13:28 wrong-type, "
                 "14:40 wrong-type, 17:21 unknown-state -> Patrol, 18:8 unknown-keyword -> tick, "
                 "18:20 unknown-state -> @next, 19:1 missing-key, 20:25 bad-tag, "
                 "20:59 unknown-keyword -> high, 23:8 duplicate-state, "
                 "25:8 unknown-state -> Patrol, 26:9 wrong-type");
}

/* The expression begins in column 1 of line 5. */
#define IN_CONDITION(expression)                                                                   \
    "enums.Mood = ['calm', 'angry']\n"                                                             \
    "params = { reach = 1.5 }\n"                                                                   \
    "vars = { hp = 1, at = [0, 0], mood.type = 'Mood', é = 1 }\n"                                 \
    "root.enter_if = \"\"\"\n" expression "\"\"\""

TEST(a_fault_inside_an_expression_has_its_own_column) {
    CHECK_FAULTS(IN_CONDITION("vars.é + vars.hq > params.raech"),
                 "5:15 unknown-name -> hp, 5:27 unknown-name -> reach");
    CHECK_FAULTS(IN_CONDITION("true and\n  distanse(vars.at, vars.at) < 1"),
                 "6:3 unknown-name -> distance");
    CHECK_FAULTS(IN_CONDITION("\\t\\u0031 < vras.hp"), "5:12 unknown-name -> vars");
    CHECK_FAULTS(IN_CONDITION("1 < hp"), "5:5 unknown-name -> vars.hp");
    CHECK_FAULTS(IN_CONDITION("vars.mood == Mood.angri"), "5:19 unknown-choice -> angry");
    CHECK_FAULTS(IN_CONDITION("vars.mood == 'clam'"), "5:14 unknown-choice -> calm");
    CHECK_FAULTS(IN_CONDITION("vars.at.z > 0"), "5:9 unknown-name -> x");
    CHECK_FAULTS(IN_CONDITION("is_active('Gone')"), "5:11 unknown-state");
    CHECK_FAULTS(IN_CONDITION("true and vars.hp"), "5:10 wrong-type");
    CHECK_FAULTS(IN_CONDITION("vars.hp + 1"), "5:1 wrong-type");
    CHECK_FAULTS(IN_CONDITION("1 < clamp(1, 2)"), "5:5 wrong-arguments");
    CHECK_FAULTS(IN_CONDITION("counted(reslt = true)"), "5:9 unknown-name -> result");
    CHECK_FAULTS(IN_CONDITION("true && false"), "5:6 bad-expression");
    CHECK_FAULTS(IN_CONDITION("0 < vars.hp < 2"), "5:13 bad-expression");
    CHECK_FAULTS(IN_CONDITION("(1 < 2"), "5:7 bad-expression");
    CHECK_FAULTS(IN_CONDITION("vars.hp < 99999999999999999999"), "5:11 bad-expression");
}

TEST(faults_in_a_json_tree_have_their_places_too) {
    CHECK_FAULTS("{\"vars\": {\"hp\": 1},\r\n"
                 "\t\"state\": [{\"path\": \"é\", \"enter_if\": \"\\u0031 < vars.hq\"},\r\n"
                 "{\"paht\": \"B\"}]}",
                 "2:53 unknown-name -> hp, 3:2 unknown-key -> path");
}

#define ONE_STATE(keys) "[[state]]\npath = 'A'\n" keys
#define ONE_TRANSITION(keys) ONE_STATE("[[state.transitions]]\n" keys)

TEST(one_mistake_in_a_tree_gives_one_fault) {
    CHECK_FAULTS("format = 2\nnew_key = 1", "1:10 newer-format");
    CHECK_FAULTS("[[states]]\npath = 'A'", "1:3 unknown-key -> state");
    CHECK_FAULTS("root.path = 'A'", "1:6 unknown-key");
    CHECK_FAULTS("[[state]]\npath = 'A//B'", "2:8 bad-name");
    CHECK_FAULTS("[[state]]\npath = '@A'", "2:8 bad-name");
    CHECK_FAULTS("vars.n = { type = 'int', value = 0.5 }\nroot.enter_if = 'vars.n > 0'",
                 "1:34 wrong-type");
    CHECK_FAULTS("vars.n.type = 'itn'\nroot.enter_if = 'vars.n > 0'", "1:15 unknown-type -> int");
    CHECK_FAULTS(ONE_STATE("type = 'group'\ntasks = [{ task = 'finish' }]"), "4:1 misplaced-key");
    CHECK_FAULTS(ONE_STATE("tasks = [{ task = 'wait', seconds = -1 }]"), "3:37 out-of-range");
    CHECK_FAULTS(ONE_STATE("tasks = [{ task = 'counted' }]"), "3:19 wrong-type");
    CHECK_FAULTS("params.n = 1\nroot.tasks = [{ task = 'set', var = 'params.n', value = 1 }]",
                 "2:37 wrong-type");
    CHECK_FAULTS(ONE_TRANSITION("on = 'tick'"), "3:9 missing-key");
    CHECK_FAULTS(ONE_TRANSITION("on = 'tick'\nto = 'A'\nevent = 'e'"), "6:1 misplaced-key");
    CHECK_FAULTS(ONE_TRANSITION("on = 'delegate'\nto = 'A'\ndelegate = 'bell.rung'"),
                 "6:12 unknown-name");
    CHECK_FAULTS(ONE_TRANSITION("on = 'tick'\nto = 'B'\n[[state]]\npath = 'A/B'"),
                 "5:6 unknown-state -> A/B");
}

TEST(a_constant_list_with_items_of_another_type_is_refused) {
#define SET_INTS_TO(items)                                                                         \
    "vars.ints.type = 'list<int>'\n"                                                               \
    "root.params.given = { type = 'list<any>', value = " items " }\n"                              \
    "root.tasks = [{ task = 'set', var = 'ints', value.bind = 'params.given' }]"
    CHECK_WARNINGS(SET_INTS_TO("[1, 2]"), "");
    CHECK_FAULTS(SET_INTS_TO("[1, 'two']"), "3:59 wrong-type");
}

TEST(a_name_that_an_expression_would_take_for_something_else_is_refused) {
    CHECK_FAULTS("enums.Event = ['hit', 'miss']", "1:7 duplicate-name");
    CHECK_FAULTS("root.tasks = [{ task = 'bell', as = 'Vars' }]", "1:37 duplicate-name");
    CHECK_FAULTS("root.tasks = [{ task = 'bell' },\n{ task = 'finish', as = 'bell' }]",
                 "2:25 duplicate-name");
    CHECK_FAULTS("root.tasks = [{ task = 'finish', as = 'bell' },\n{ task = 'bell' }]",
                 "1:39 duplicate-name");
    CHECK_WARNINGS("root.tasks = [{ task = 'bell' }, { task = 'bell' }]", "");
}

TEST(a_key_of_a_task_cannot_stand_twice_in_any_letter_case) {
#define ONE_TASK(keys) "[[root.tasks]]\n" keys
    CHECK_FAULTS(ONE_TASK("task = 'finish'\nTask = 'wait'"), "3:1 duplicate-key");
    CHECK_FAULTS(ONE_TASK("task = 'log'\ntext = 1\nText = 2"), "4:1 duplicate-key");
    CHECK_FAULTS(ONE_TASK("task = 'log'\ntext = 1\ntext = 2"), "4:1 duplicate-key");
    CHECK_FAULTS(ONE_TASK("task = 'log'\ntext.bind = '1'\ntext.Bind = '2'"), "4:6 duplicate-key");
    CHECK_FAULTS(ONE_TASK("task = 'send'\nevent = 'e'\npayload.a = 1\nPayload.b = 2"),
                 "5:1 duplicate-key");
}

TEST(a_transitions_state_takes_no_delay_and_no_completion_trigger) {
    CHECK_FAULTS(ONE_STATE("select = 'transitions'\ntransitions = [\n"
                           "{ on = 'tick', to = 'A', delay = 1 },\n{ on = 'failed', to = 'A' }]"),
                 "5:26 misplaced-key, 6:8 misplaced-key");
}

TEST(a_bad_link_is_a_load_error) {
    const char *files[] = {"ping", ONE_STATE("asset = 'pong'"),
                           "pong", ONE_STATE("asset = 'ping'"),
                           "typo", "params.step = 1\nvars.n = 1\nroot.enter_if = 'vars.m > 0'",
                           "fine", "params.step = 1\nvars.n = 1",
                           NULL};
#define AND_A_SUBTREE "\n[[state]]\npath = 'Sub'\ntype = 'subtree'\n[[state]]\npath = 'Sub/In'\n"
    CHECK_FAULTS(ONE_STATE("link = 'Sub'" AND_A_SUBTREE "link = 'Sub'"), "9:8 link-cycle");
    CHECK_FAULTS(ONE_STATE("link = 'Sub'" AND_A_SUBTREE "tasks = [{task='parallel', link='Sub'}]"),
                 "9:33 link-cycle");
    CHECK_FAULTS(ONE_STATE("link = 'Sbu'" AND_A_SUBTREE),
                 "3:8 unknown-state -> Sub, warning 5:8 unreachable-state");
    CHECK_FAULTS(ONE_STATE("link = 'A'"), "3:8 bad-link");
    CHECK_FAULTS(
        ONE_STATE("link = 'Sub'\ntransitions = [{ on = 'tick', to = 'Sub/In' }]" AND_A_SUBTREE),
        "4:36 bad-target");
    CHECK_FAULTS_WITH(ONE_STATE("asset = 'gone'"), files, "3:9 missing-file");
    CHECK_FAULTS_WITH(ONE_STATE("asset = 'ping'"), files, "pong:3:9 file-cycle");
    CHECK_FAULTS_WITH(ONE_STATE("asset = 'typo'\n[[state]]\npath = 'B'\nasset = 'typo'"), files,
                      "typo:3:23 unknown-name -> n");
    CHECK_FAULTS_WITH(ONE_STATE("asset = 'fine'\nargs.stpe = 1"), files,
                      "4:6 unknown-name -> step");
    CHECK_FAULTS_WITH(ONE_STATE("asset = 'fine'\nargs.step = 0.5"), files, "4:13 wrong-type");
    CHECK_FAULTS_WITH("vars.n = true\n" ONE_STATE("asset = 'fine'"), files, "fine:2:6 wrong-type");
}

TEST(a_state_that_nothing_can_reach_gets_a_warning) {
    CHECK_WARNINGS(ONE_STATE("[[state]]\npath = 'B'\n[[state]]\npath = 'B/In'"),
                   "warning 4:8 unreachable-state");
    CHECK_WARNINGS(ONE_STATE("select = 'enter'\n[[state]]\npath = 'A/In'"),
                   "warning 5:8 unreachable-state");
    CHECK_WARNINGS(ONE_STATE("[[state]]\npath = 'Sub'\ntype = 'subtree'"),
                   "warning 4:8 unreachable-state");
    CHECK_WARNINGS(ONE_STATE("cooldown = 1\n[[state]]\npath = 'B'"), "");
    CHECK_WARNINGS(ONE_TRANSITION("on = 'tick'\nto = '@next'\n[[state]]\npath = 'B'"), "");
}

TEST(a_load_warns_of_a_designers_mistake) {
    CHECK_WARNINGS(ONE_STATE("enter_if = '1 > 2'"), "warning 3:12 never-true");
}

TEST(a_schemas_lists_find_misspelt_names_and_are_kept_in_its_file) {
    const kkr_port volume = {"volume", "float", NULL}, preset = {"volume", "float", "1"};
    kkr_schema schemas[2] = {new_schema()};
    OK(kkr_schema_add_event(schemas[0], "noise.loud", &volume, 1));
    OK(kkr_schema_add_event(schemas[0], "died", NULL, 0));
    OK(kkr_schema_add_ability(schemas[0], "fireball"));
    OK(kkr_schema_add_targeter(schemas[0], "cone"));
    REFUSED(kkr_schema_add_event(schemas[0], "died", NULL, 0), KKR_ERR_ARGUMENT, "already");
    REFUSED(kkr_schema_add_event(schemas[0], "a..b", NULL, 0), KKR_ERR_ARGUMENT, "a..b");
    REFUSED(kkr_schema_add_event(schemas[0], "a", &preset, 1), KKR_ERR_ARGUMENT, "no default");
    REFUSED(kkr_schema_add_ability(schemas[0], NULL), KKR_ERR_ARGUMENT, "name");
    const char *file = kkr_schema_text(schemas[0]);
    OK(kkr_schema_load(file, strlen(file), NULL, &schemas[1]));

    const char *text = ONE_STATE("requires_event = 'dies'\n"
                                 "tasks = [\n"
                                 "{ task = 'activate', ability = 'firebal' },\n"
                                 "{ task = 'wait_target', class = 'conne' }]\n"
                                 "[[state.transitions]]\n"
                                 "on = 'event'\nevent = 'noise.loud'\nto = 'A'\n"
                                 "if = 'event.volum > 1'");
    for (size_t at = 0; at < 2; at++) {
        kkr_load_options options = noting_options(no_files);
        options.schema = schemas[at];
        kkr_tree_asset asset;
        CHECK_INT(kkr_tree_asset_load(text, strlen(text), &options, &asset), KKR_ERR_LOAD);
        CHECK_STORY("2:8 unknown-event -> died, warning 5:10 unknown-ability -> fireball, "
                    "warning 6:10 unknown-targeter -> cone, 11:6 unknown-field -> volume");
    }
    OK(kkr_schema_release(schemas[1]));
}

TEST(next_on_a_last_sibling_and_a_delay_on_none_load_with_a_warning) {
    CHECK_WARNINGS(ONE_TRANSITION("on = 'tick'\nto = '@next'"), "warning 5:6 no-such-sibling");
    CHECK_WARNINGS(ONE_TRANSITION("on = 'tick'\nto = '@next_selectable_parent'"),
                   "warning 5:6 no-such-sibling");
    CHECK_WARNINGS(ONE_TRANSITION("on = 'tick'\nto = '@none'\ndelay = 1"),
                   "warning 3:9 ignored-delay");
}

TEST(a_literal_nan_is_one_fault) {
    CHECK_FAULTS("tasks = [{ task = 'wait', seconds = nan }]", "1:37 wrong-type");
    CHECK_FAULTS("vars.spot = [0, nan, 0]", "1:17 wrong-type");
    CHECK_FAULTS("tasks = [{ task = 'send', event = nan, payload.n = nan }]",
                 "1:35 wrong-type, 1:52 wrong-type");
}

TEST(only_tasks_that_act_at_once_can_be_actions) {
    CHECK_FAULTS("root.transitions = [{ on = 'tick', to = '@none', do = [\n"
                 "{ task = 'wait', seconds = 1 },\n"
                 "{ task = 'log', text = 'a', when = 'exit' },\n"
                 "{ task = 'sned' }] }]",
                 "2:10 wrong-type, 3:29 misplaced-key, 4:10 unknown-node -> send");
}

TEST(the_keys_of_squads_are_checked) {
    CHECK_FAULTS("shared.prey = 0\n"
                 "state = [{ path = 'A', slot = 'attack' },\n"
                 "{ path = 'B', max_active = 0, enter_if = 'shared.pray > 0' }]",
                 "2:24 misplaced-key, 3:28 out-of-range, 3:50 unknown-name -> prey");
}
