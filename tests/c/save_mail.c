/* A save holds what has been posted to its instances and not read yet. */
#include "binders.h"
#include "saves.h"
#include "trees.h"

static const char *const GUARD =
    "[[state]]\npath = 'Alive'\n"
    "transitions = [{ on = 'event', event = 'hit', to = 'Hurt' },\n"
    "  { on = 'event', event = 'died', if = 'event.by == 7', to = 'Dead' }]\n"
    "[[state]]\npath = 'Hurt'\n"
    "transitions = [{ on = 'event', event = 'hit', to = 'Dead' }]\n"
    "[[state]]\npath = 'Dead'\n";

TEST(a_posted_event_is_in_the_save_and_stays_in_the_mailbox) {
    kkr_world world = new_world(), later = new_world();
    kkr_tree guard = start_tree(world, new_schema(), GUARD);
    kkr_tree loaded = create_tree(later, new_schema(), GUARD);
    kkr_field by = {"by", kkr_value_int(7)};
    kkr_payload payload;
    OK(kkr_payload_init(&payload, sizeof payload));
    payload.fields = &by;
    payload.count = 1;
    OK(kkr_tree_post_event(guard, "died", &payload));

    uint64_t hash = kkr_world_hash(world);
    OK(SAVE(world, KEY("guard", guard)));
    CHECK(kkr_world_hash(world) == hash);
    OK(LOAD(later, KEY("guard", loaded)));
    run_frames(world, 1);
    run_frames(later, 1);
    CHECK_TEXT(kkr_tree_state(guard), "Dead");
    CHECK_TEXT(kkr_tree_state(loaded), "Dead");
}

TEST(a_load_replaces_the_unread_mail_of_its_instances_and_of_no_others) {
    kkr_world world = new_world();
    kkr_tree guard = start_tree(world, new_schema(), GUARD);
    kkr_tree other = start_tree(world, new_schema(), GUARD);
    OK(kkr_tree_post_event(guard, "hit", NULL));
    OK(kkr_tree_post_event(other, "hit", NULL));
    OK(SAVE(world, KEY("guard", guard)));
    OK(LOAD(world, KEY("guard", guard)));
    run_frames(world, 3);
    CHECK_TEXT(kkr_tree_state(guard), "Hurt");
    CHECK_TEXT(kkr_tree_state(other), "Hurt");
}

TEST(posted_requests_are_saved_by_name_and_fit_in_any_mailbox) {
    kkr_world world = new_world();
    kkr_tree guard = start_tree(world, new_schema(), GUARD);
    kkr_binder door = new_binder(world, NULL);
    OK(kkr_binder_set_state_name(door, 1, "Open"));
    OK(kkr_binder_post_request(door, 1));
    OK(kkr_tree_post_request(guard, "Dead", KKR_PRIORITY_NORMAL, KKR_FALLBACK_NONE));
    OK(SAVE(world, KEY("guard", guard), KEY("door", door)));

    kkr_world_options options;
    OK(kkr_world_options_init(&options, sizeof options));
    options.mailbox_capacity = 1;
    world = new_world_with(&options);
    guard = create_tree(world, new_schema(), GUARD);
    door = new_binder(world, NULL);
    OK(kkr_binder_set_state_name(door, 2, "Open"));
    OK(LOAD(world, KEY("guard", guard), KEY("door", door)));
    run_frames(world, 1);
    CHECK_TEXT(kkr_tree_state(guard), "Dead");
    CHECK_INT(kkr_binder_state(door), 2);
}

static kkr_token token;

static kkr_status ask_for_a_path(void *user, kkr_node node, void *data) {
    (void)user, (void)data;
    token = kkr_node_token(node);
    return KKR_RUNNING;
}

static void note_restored(void *user, kkr_node node, void *data, kkr_status status) {
    (void)user, (void)node, (void)data;
    note("restored %s", status == KKR_RUNNING ? "running" : "finished");
}

static kkr_schema pathfinding_schema(void) {
    kkr_node_type type = node_type("find_path", KKR_NODE_TASK);
    type.enter = ask_for_a_path;
    type.restored = note_restored;
    return schema_with(type);
}

TEST(a_posted_result_of_a_trees_task_is_in_the_save) {
    const char *text = "[[state]]\npath = 'Plan'\ntasks = [{ task = 'find_path' }]\n"
                       "transitions = [{ on = 'failed', to = 'Lost' }]\n[[state]]\npath = 'Lost'\n";
    kkr_world world = new_world(), later = new_world();
    kkr_tree guard = start_tree(world, pathfinding_schema(), text);
    kkr_tree loaded = create_tree(later, pathfinding_schema(), text);
    OK(kkr_token_post_finish(token, false));
    OK(SAVE(world, KEY("guard", guard)));
    OK(LOAD(later, KEY("guard", loaded)));
    CHECK_STORY("restored finished");
    run_frames(later, 1);
    CHECK_TEXT(kkr_tree_state(loaded), "Lost");
}

static kkr_schema schema;

static void find_a_path(void *user, kkr_activation activation) {
    (void)user;
    kkr_task task;
    OK(kkr_task_host(activation, "path", schema, "find_path", NULL, 0, &task));
    OK(kkr_task_start(task));
}

static void note_result(void *user, const kkr_task_event *event) {
    (void)user;
    if (event->report == KKR_TASK_SUCCEEDED) {
        note("found");
    }
}

static kkr_caster new_scout(kkr_world world) {
    kkr_ability ability;
    OK(kkr_ability_init(&ability, sizeof ability));
    ability.name = "travel";
    ability.on_activate = find_a_path;
    ability.on_task = note_result;
    OK(kkr_world_define_ability(world, &ability));
    kkr_caster caster;
    OK(kkr_caster_create(world, NULL, &caster));
    OK(kkr_caster_grant(caster, "travel"));
    return caster;
}

TEST(a_posted_result_of_an_abilitys_task_is_in_the_save) {
    schema = pathfinding_schema();
    kkr_world world = new_world(), later = new_world();
    kkr_caster caster = new_scout(world);
    OK(kkr_caster_activate(caster, "travel", KKR_SOURCE_CODE, NULL));
    OK(kkr_token_post_finish(token, true));
    OK(SAVE(world, KEY("scout", caster)));

    kkr_save_key key = KEY("scout", new_scout(later));
    kkr_world_load_options options;
    OK(kkr_world_load_options_init(&options, sizeof options));
    options.schema = schema;
    OK(kkr_world_load(later, &key, 1, latest_save.bytes, latest_save.size, &options));
    clear_story();
    run_frames(later, 1);
    CHECK_STORY("found");
}
