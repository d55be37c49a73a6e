#include "save_game.h"

#include "puppets.h"
#include "trees.h"

#include <stdarg.h>

typedef struct {
    kkr_binder binder;
    kkr_tree tree;
    kkr_caster caster;
    kkr_puppet puppet;
    kkr_targeter wand;
    kkr_token tokens[SLOTS];
} Character;

SaveGame save_game;

static Character characters[CHARACTERS];
static kkr_animset knight;
static kkr_tree_asset bolt;
static int depth, puppet_events;
/* What a load calls is not part of the game's history. */
static bool is_loading;
/* The nodes that were entered or restored, and have not exited. An evaluator's token is null. */
static struct {
    void *user;
    kkr_token token;
} running[256];
static size_t running_count;

#define SOME(array) (array)[draw(COUNT_OF(array))]

static uint32_t draw(uint32_t bound) { return random_below(&save_game.host.random, bound); }

static double some_seconds(void) { return draw(5) ? (1 + draw(9)) * FRAME : draw(300) / 997.0; }

__attribute__((format(printf, 1, 2))) static void record(const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (const char *at = line; *at; at++) {
        save_game.record = (save_game.record ^ (uint8_t)*at) * 0x100000001b3u;
    }
}

static int number_of(const void *user) { return (int)((const Character *)user - characters); }

static void act(Character *it);

static void call_back_in(void *user) {
    if (!is_loading && depth < 2 && draw(100) < 12) {
        depth++;
        act(user);
        depth--;
    }
}

static void binder_enter(void *user, kkr_binder binder, int32_t state) {
    record("%d enters %d from %d", number_of(user), state, kkr_binder_previous_state(binder));
    call_back_in(user);
}

static void binder_update(void *user, kkr_binder binder, int32_t state, double dt) {
    record("%d in %d: %a %a", number_of(user), state, dt, kkr_binder_time_in_state(binder));
    call_back_in(user);
}

static void binder_exit(void *user, kkr_binder binder, int32_t state) {
    (void)binder;
    record("%d exits %d", number_of(user), state);
}

static void puppet_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    /* A forged save may hold a million interruptions, which would only slow the search down. */
    if (++puppet_events > 10000) {
        kkr_puppet_listen(puppet, NULL);
    }
    record("%d: event %d %s %s %d x%d #%u", number_of(user), event->kind, event->clip, event->cue,
           event->flag, event->count, event->shot);
    call_back_in(user);
}

static int slot_of(kkr_node node) {
    return (int)((uint64_t)kkr_node_input(node, 0).as.integer % SLOTS);
}

static void node_restored(void *user, kkr_node node, void *data, kkr_status status) {
    (void)data, (void)status;
    save_game.owed++;
    kkr_token token = ((Character *)user)->tokens[slot_of(node)] = kkr_node_token(node);
    if (CHECK(running_count < COUNT_OF(running))) {
        running[running_count].user = user;
        running[running_count++].token = token;
    }
}

/* A node that a save has and the tree lacks gets its exit during the load, and is never restored.
 */
static bool exits_as_removed(void *user, kkr_node node) {
    kkr_token token = kkr_node_token(node);
    for (size_t at = 0; at < running_count; at++) {
        if (running[at].user == user && memcmp(&running[at].token, &token, sizeof token) == 0) {
            running[at] = running[--running_count];
            return false;
        }
    }
    return is_loading;
}

static kkr_status node_step(void *user, kkr_node node, void *data, double dt) {
    uint32_t *steps = data;
    record("%d: node %d step %u, dt %a, level %lld, random %a", number_of(user), slot_of(node),
           ++*steps, dt, (long long)kkr_node_input(node, 1).as.integer, kkr_node_random(node));
    switch (draw(16)) {
    case 0:
        kkr_node_schedule_tick(node, some_seconds());
        break;
    case 1:
        kkr_node_broadcast(node, 0);
        break;
    case 2:
        kkr_node_set_output(node, 0, kkr_value_int(draw(3)));
        break;
    case 3:
        return draw(2) ? KKR_SUCCEEDED : KKR_FAILED;
    }
    call_back_in(user);
    return KKR_RUNNING;
}

static kkr_status node_enter(void *user, kkr_node node, void *data) {
    node_restored(user, node, data, KKR_RUNNING);
    return node_step(user, node, data, 0);
}

static void node_exit(void *user, kkr_node node, void *data) {
    save_game.owed -= !exits_as_removed(user, node);
    record("%d: node %d exits after %u", number_of(user), slot_of(node), *(uint32_t *)data);
}

static void node_hear(void *user, kkr_node node, void *data, uint64_t delegate) {
    (void)data, (void)delegate;
    record("%d: node %d hears", number_of(user), slot_of(node));
}

static bool whim(void *user, kkr_node node, void *data) {
    (void)node;
    record("%d: whim %u", number_of(user), *(uint32_t *)data);
    return draw(4) > 0;
}

static void add_node(const char *name, kkr_node_kind kind, bool ticks) {
    static const char *const rang = "rang";
    kkr_node_type type = node_type(name, kind);
    PORTS(type, input, {"slot", "int", NULL}, {"level", "int", "0"}, {"other", "delegate", "''"});
    type.data_size = sizeof(uint32_t);
    type.enter = node_enter;
    type.restored = node_restored;
    type.exit = node_exit;
    if (kind == KKR_NODE_CONDITION) {
        type.input_count = 2;
        type.test = whim;
    } else {
        PORTS(type, output, {"level", "int", "1"});
        type.delegates = &rang;
        type.delegate_count = 1;
        type.tick = node_step;
        type.hear = node_hear;
    }
    type.ticks = ticks;
    type.counts_for_scheduling = kind == KKR_NODE_TASK;
    OK(kkr_schema_add_node(save_game.schema, &type));
}

void load_save_game_assets(void) {
    OK(kkr_schema_create(&save_game.schema));
    add_node("senses", KKR_NODE_EVALUATOR, true);
    add_node("whim", KKR_NODE_CONDITION, true);
    add_node("work", KKR_NODE_TASK, true);
    add_node("job", KKR_NODE_TASK, false);
    knight = animset_from(read_file("tests/fixtures/save/v1/knight.animset.toml"));
    bolt = load_tree(save_game.schema, read_file("tests/fixtures/save/v1/bolt.tree.toml"), NULL);
    const char *guard = read_file("tests/fixtures/save/v1/guard.tree.toml");
    save_game.guard = load_tree(save_game.schema, guard, NULL);
}

static Character *owner_of(kkr_caster caster) { return kkr_instance_user(KKR_INSTANCE(caster)); }

static void add_task(kkr_activation activation) {
    Character *it = owner_of(kkr_activation_caster(activation));
    kkr_field slot = {"slot", kkr_value_int(10 + draw(2))};
    kkr_once_options fading = once_options(0.05, 0.1);
    kkr_task task = {0};
    switch (draw(9)) {
    case 0:
        kkr_task_wait(activation, "wait", some_seconds(), &task);
        break;
    case 1:
        kkr_task_wait_event(activation, "event", "noise", &task);
        break;
    case 2:
        kkr_task_wait_input(activation, "input", &task);
        break;
    case 3:
        kkr_task_wait_overlap(activation, "overlap", &task);
        break;
    case 4:
        kkr_task_play(activation, "play", "slash", &fading, &task);
        break;
    case 5:
        kkr_task_wait_cue(activation, "cue", "hit", 0, &task);
        break;
    case 6:
        /* One at a time, so that its slot's token is its own. */
        if (!kkr_activation_task(activation, "host").id) {
            kkr_task_host(activation, "host", save_game.schema, draw(2) ? "job" : "work", &slot, 1,
                          &task);
        }
        break;
    case 7:
        kkr_task_wait_target(activation, "aim", "probe", KKR_CONFIRM_PLAYER, &task);
        break;
    default:
        kkr_task_wait_target_with(activation, "wand", it->wand, KKR_CONFIRM_CUSTOM_MULTI, &task);
    }
    if (draw(10)) {
        record("task %d", kkr_task_start(task));
    }
}

static void ability_restored(void *user, kkr_activation activation) {
    (void)user, (void)activation;
    save_game.owed++;
}

static void begin_spell(void *user, kkr_activation activation) {
    ability_restored(user, activation);
    add_task(activation);
    add_task(activation);
}

static void hear_task(void *user, const kkr_task_event *event) {
    (void)user;
    record("%d: task %s reports %d at %a", number_of(owner_of(event->caster)), event->name,
           event->report, event->target_count ? event->targets->point.x : 0);
    if (event->report == KKR_TASK_ENDED || is_loading) {
        return;
    }
    if (draw(4)) {
        add_task(event->activation);
    } else {
        kkr_activation_end(event->activation);
    }
}

static void end_ability(void *user, kkr_activation activation, kkr_ending ending) {
    (void)user;
    save_game.owed--;
    record("%s ends: %d", kkr_activation_ability(activation), ending);
}

static void targeter_step(void *user, kkr_targeter targeter, kkr_targeter_step step) {
    (void)user;
    if (!is_loading) {
        record("targeter step %d, its %uth", step, ++*(uint32_t *)kkr_targeter_data(targeter));
    }
}

static void reticle(void *user, const kkr_reticle *reticle) {
    (void)user;
    if (!is_loading) {
        record("reticle %d", reticle->change);
    }
}

static void define_abilities(kkr_world world) {
    kkr_ability_hooks hooks;
    OK(kkr_ability_hooks_init(&hooks, sizeof hooks));
    hooks.reticle = reticle;
    OK(kkr_world_set_ability_hooks(world, &hooks));

    kkr_targeter_settings settings;
    OK(kkr_targeter_settings_init(&settings, sizeof settings));
    settings.range = 5;
    kkr_targeter_class probe;
    OK(kkr_targeter_class_init(&probe, sizeof probe));
    probe.name = "probe";
    probe.shape = KKR_SHAPE_LINE;
    probe.settings = &settings;
    probe.data_size = sizeof(uint32_t);
    probe.on_step = targeter_step;
    OK(kkr_world_define_targeter(world, &probe));

    kkr_ability ability;
    OK(kkr_ability_init(&ability, sizeof ability));
    ability.name = "spell";
    ability.blocked_by = "stunned";
    ability.cooldown = 0.3;
    ability.on_activate = begin_spell;
    ability.on_restored = ability_restored;
    ability.on_task = hear_task;
    ability.on_end = end_ability;
    OK(kkr_world_define_ability(world, &ability));
    ability.name = "bolt";
    ability.tree = bolt;
    ability.on_activate = ability_restored;
    OK(kkr_world_define_ability(world, &ability));
}

static void create_character(Character *it, kkr_world world) {
    static const char *const keys[CHARACTERS] = {"ash", "birch", "cedar"};
    *it = (Character){0};
    OK(kkr_binder_create(world, 3, it, &it->binder));
    for (int32_t state = 0; state < 3; state++) {
        OK(kkr_binder_bind(it->binder, state, binder_enter, state ? NULL : binder_update,
                           binder_exit));
    }
    OK(kkr_binder_set_state_name(it->binder, 1, "Walk"));
    OK(kkr_tree_create(world, save_game.guard, NULL, &it->tree));
    OK(kkr_caster_create(world, NULL, &it->caster));
    OK(kkr_puppet_create(world, knight, &it->puppet));
    OK(kkr_puppet_listen(it->puppet, puppet_event));
    const uint64_t parts[PARTS] = {it->binder.id, it->tree.id, it->caster.id, it->puppet.id};
    for (int part = 0; part < PARTS; part++) {
        kkr_save_key *key = &save_game.keys[number_of(it) * PARTS + part];
        *key = (kkr_save_key){keys[number_of(it)], {parts[part]}};
        OK(kkr_instance_set_user(key->instance, it, NULL));
    }
    OK(kkr_targeter_create(it->caster, "probe", &it->wand));
}

void open_save_game(uint64_t seed) {
    kkr_world_options options;
    OK(kkr_world_options_init(&options, sizeof options));
    options.seed = seed;
    OK(kkr_world_create(&options, &save_game.world));
    save_game.host = (HostState){.random = seed};
    save_game.owed = puppet_events = save_game.last_change[0] = 0;
    running_count = 0;
    define_abilities(save_game.world);
    for (int at = 0; at < CHARACTERS; at++) {
        create_character(&characters[at], save_game.world);
    }
}

static void equip(Character *it) {
    OK(kkr_tree_set_puppet(it->tree, NULL, it->puppet));
    OK(kkr_tree_set_caster(it->tree, it->caster));
    OK(kkr_caster_set_puppet(it->caster, it->puppet));
    OK(kkr_caster_grant(it->caster, "spell"));
    OK(kkr_caster_grant(it->caster, "bolt"));
    kkr_tree_start(it->tree, draw(1000));
}

static kkr_result act_on_timing(kkr_instance it) {
    static const double scales[] = {1, 1, 0.2, 1.0 / 3, 2.5};
    switch (draw(5)) {
    case 0:
        return kkr_instance_set_manual(it, draw(4) == 0);
    case 1:
        return kkr_instance_set_paused(it, draw(4) == 0);
    case 2:
        return kkr_instance_set_time_scale(it, SOME(scales));
    case 3:
        return kkr_instance_set_frames_per_update(it, 1 + (int32_t)draw(3));
    default:
        return kkr_world_set_time_scale(save_game.world, SOME(scales));
    }
}

static kkr_result act_on_binder(kkr_binder it) {
    int32_t state = (int32_t)draw(3);
    switch (draw(6)) {
    case 0:
        return kkr_binder_exit(it);
    case 1:
        return kkr_binder_update(it, some_seconds());
    case 2:
        return kkr_binder_request(it, state);
    default:
        return kkr_binder_request_after(it, state, some_seconds());
    }
}

static kkr_result send_some_event(Character *it, bool to_caster) {
    static const char *const tags[] = {"hit", "hit.hard", "noise", "noise.far", "noise", "idle"};
    kkr_field force = {"force", kkr_value_int(draw(4))};
    kkr_payload payload = {sizeof payload, &force, 1, 7, draw(5) ? 0 : some_seconds()};
    const char *tag = draw(60) ? SOME(tags) : "quit";
    return to_caster ? kkr_caster_send(it->caster, tag, &payload)
                     : kkr_tree_send(it->tree, tag, &payload);
}

static kkr_result act_on_tree(Character *it) {
    static const char *const targets[] = {"Calm", "Fight/Shoot", "Fight/Combo", "@next", "Hurt"};
    kkr_tag wet = kkr_tag_of("wet.feet");
    switch (draw(12)) {
    case 0:
        return kkr_tree_start(it->tree, draw(1000));
    case 1:
    case 2:
        return kkr_tree_request(it->tree, SOME(targets), KKR_PRIORITY_NORMAL, KKR_FALLBACK_NEXT);
    case 3:
        return kkr_tree_set_var(it->tree, "alarm", kkr_value_int(draw(6)));
    case 4:
        return kkr_tree_set_var(it->tree, "marks", kkr_value_tags(&wet, draw(2)));
    case 5:
        return kkr_tree_update_tasks(it->tree, some_seconds());
    case 6:
        return kkr_tree_set_param(it->tree, "rest", kkr_value_float(some_seconds()));
    case 7:
    case 8:
        /* A token that is out of date does nothing, and nor does none: it only says so otherwise.
         */
        return kkr_token_finish(SOME(it->tokens), true) == KKR_OK ? KKR_OK : KKR_IGNORED;
    default:
        return send_some_event(it, false);
    }
}

static kkr_result act_on_caster(Character *it) {
    kkr_activation spell = kkr_caster_activation(it->caster, "spell");
    kkr_vec3 point = {draw(9) / 7.0, 1, 2};
    switch (draw(12)) {
    case 0:
        return kkr_caster_aim_along(it->caster, kkr_caster_position(it->caster), point);
    case 1:
        return kkr_caster_set_position(it->caster, point);
    case 2:
        return draw(3) ? kkr_caster_remove_tag(it->caster, "stunned.hard")
                       : kkr_caster_add_tag(it->caster, "stunned.hard");
    case 3:
        return draw(4) ? kkr_caster_confirm(it->caster) : kkr_caster_cancel(it->caster);
    case 4:
        return kkr_caster_report_overlap(it->caster, (kkr_hit){5, point, point});
    case 5:
        return send_some_event(it, true);
    case 6:
        return kkr_task_confirm(kkr_activation_task(spell, "wand"));
    case 7:
        return draw(2) ? kkr_task_start(kkr_activation_task(spell, "wait"))
                       : kkr_activation_cancel(spell);
    default:
        return kkr_caster_activate(it->caster, draw(3) ? "spell" : "bolt", KKR_SOURCE_CODE, NULL);
    }
}

static kkr_result act_on_puppet(kkr_puppet it) {
    static const char *const clips[] = {"idle", "walk", "run", "slash", "blink"};
    kkr_loop_options loop = loop_options(some_seconds());
    kkr_once_options once = once_options(loop.fade, 0.1);
    loop.random_start = once.hold_pose = draw(3) == 0;
    loop.rate = once.rate = (1 + draw(5)) / 3.0;
    switch (draw(7)) {
    case 0:
        return kkr_puppet_loop(it, draw(2) ? "move" : SOME(clips), &loop);
    case 1:
        return kkr_puppet_once(it, SOME(clips), &once);
    case 2:
        return kkr_puppet_once_intent(it, draw(2) ? "move" : "act/attack/low", &once);
    case 3:
        return kkr_puppet_set_speed(it, loop.rate);
    case 4:
        return draw(2) ? kkr_puppet_stop_once(it, 0) : kkr_puppet_clear_loop(it);
    case 5:
        return kkr_puppet_advance(it, loop.fade);
    default:
        return kkr_puppet_set_blend(it, "move", draw(30) / 9.0);
    }
}

static kkr_result destroy(int at) {
    uint64_t id = save_game.keys[at].instance.id;
    save_game.host.is_gone[at] = true;
    return at % PARTS == 0   ? kkr_binder_destroy((kkr_binder){id})
           : at % PARTS == 1 ? kkr_tree_destroy((kkr_tree){id})
                             : kkr_caster_destroy((kkr_caster){id});
}

static void act(Character *it) {
    uint32_t choice = draw(200);
    int first = number_of(it) * PARTS;
    kkr_result result = choice < 1     ? destroy(first + (int)draw(3))
                        : choice < 16  ? act_on_timing(save_game.keys[first + draw(PARTS)].instance)
                        : choice < 36  ? act_on_binder(it->binder)
                        : choice < 66  ? act_on_puppet(it->puppet)
                        : choice < 130 ? act_on_caster(it)
                                       : act_on_tree(it);
    CHECK(result != KKR_ERR_PANIC);
    record("%d acts %u: %d", number_of(it), choice, result);
}

static void look_at(Character *it) {
    kkr_pose_entry pose[KKR_MAX_POSE_ENTRIES];
    size_t count = 0;
    OK(kkr_puppet_pose(it->puppet, pose, sizeof *pose, KKR_MAX_POSE_ENTRIES, &count));
    for (kkr_pose_entry *entry = pose; entry < pose + count; entry++) {
        record("%s %a %a %a", entry->clip, entry->previous_time, entry->time, entry->weight);
    }
    record("steps %d of %d, cooldown %a, %a in its state", kkr_puppet_cue_count(it->puppet, 1),
           (int)kkr_puppet_cue_total(it->puppet, 1), kkr_caster_cooldown(it->caster, "spell"),
           kkr_binder_time_in_state(it->binder));
    record("%s", kkr_instance_describe(KKR_INSTANCE(it->tree)));
    record("%s", kkr_instance_describe(KKR_INSTANCE(it->caster)));
}

void begin_save_game(uint64_t seed) {
    open_save_game(seed);
    for (int at = 0; at < CHARACTERS; at++) {
        equip(&characters[at]);
    }
}

void play_save_game(int frames) {
    for (int frame = 0; frame < frames; frame++) {
        look_at(&SOME(characters));
        kkr_result result = kkr_world_update(save_game.world, draw(8) ? FRAME : some_seconds());
        CHECK(result == KKR_OK || strstr(kkr_last_error(), "207 years"));
        for (uint32_t count = draw(2) * draw(8); count > 0; count--) {
            act(&SOME(characters));
        }
    }
}

static size_t list_keys(kkr_save_key *keys) {
    size_t count = 0;
    for (size_t at = 0; at < COUNT_OF(save_game.keys); at++) {
        if (!save_game.host.is_gone[at]) {
            keys[count++] = save_game.keys[at];
        }
    }
    return count;
}

HostState save_save_game(Save *save) {
    kkr_save_key keys[COUNT_OF(save_game.keys)];
    size_t count = list_keys(keys);
    OK(kkr_world_save(save_game.world, KKR_SAVE_WORLD, keys, count, save->bytes, LARGEST_SAVE,
                      &save->size));
    return save_game.host;
}

static void keep_change(void *user, const kkr_save_change *change) {
    (void)user;
    snprintf(save_game.last_change, sizeof save_game.last_change, "%s", change->message);
}

kkr_result load_save_game(const Save *save, HostState host) {
    is_loading = true;
    for (int at = 0; at < CHARACTERS * PARTS; at++) {
        if (host.is_gone[at]) {
            destroy(at);
        }
    }
    kkr_save_key keys[COUNT_OF(save_game.keys)];
    size_t count = list_keys(keys);
    kkr_world_load_options options;
    OK(kkr_world_load_options_init(&options, sizeof options));
    options.schema = save_game.schema;
    options.on_change = keep_change;
    kkr_result result =
        kkr_world_load(save_game.world, keys, count, save->bytes, save->size, &options);
    is_loading = false;
    save_game.host = host;
    return result;
}

void close_save_game(void) {
    OK(kkr_world_destroy(save_game.world));
    CHECK_INT(save_game.owed, 0);
}
