#include "calls.h"

enum { MAX_WORLDS = 4, MAX_KEYS = 8 };

static kkr_world worlds[MAX_WORLDS];
static size_t world_count;

static struct {
    kkr_save_key keys[MAX_KEYS];
    size_t count, size;
    uint8_t bytes[1 << 16];
} save;

static void hear_text(void *user, const char *text) {
    use(user);
    call_back_in();
    read_text(text);
}

static void on_log(void *user, kkr_log_level level, const char *message) {
    (void)level;
    hear_text(user, message);
}

void create_world(void) {
    if (world_count == MAX_WORLDS) {
        return;
    }
    kkr_world_options options;
    OK(kkr_world_options_init(&options, sizeof options));
    options.log = on_log, options.user = new_user(), options.destructor = destroy_user;
    options.mailbox_capacity = 4, options.visit_sleepers = world_count == 1;
    kkr_world *world = &worlds[world_count++];
    hand_over(options.user, kkr_world_create(&options, world));
    keep(WORLD, world->id);
    define_abilities(*world);
}

void destroy_worlds(void) {
    while (world_count > 0) {
        kkr_world_destroy(worlds[--world_count]);
    }
    save.count = save.size = 0;
}

static void note_jump(kkr_result result) { has_jumped |= result == KKR_OK; }

static kkr_instance some_instance(void) { return (kkr_instance){pick((Kind)draw(PUPPET + 1))}; }

/* The most recent of each part, or any. */
static size_t choose_keys(kkr_save_key *keys) {
    uint32_t parts = draw(256);
    size_t count = 0;
    for (int at = 0; at < MAX_KEYS; at++) {
        bool is_chosen = at < 4 ? !(parts >> at & 1) || parts >= 128 : parts >> 4 == (uint32_t)at;
        kkr_instance instance = {is_chosen ? pick((Kind)(at % 4)) : 0};
        if (kkr_instance_exists(instance)) {
            keys[count++] = (kkr_save_key){at < 4 ? "hero" : "other", instance};
        }
    }
    return count;
}

static void on_change(void *user, const kkr_save_change *change) {
    hear_text(user, change->message);
    read_text(change->key), read_text(change->subject), read_text(change->name);
}

static void load(kkr_world world) {
    kkr_world_load_options options;
    OK(kkr_world_load_options_init(&options, sizeof options));
    options.schema = schema, options.on_change = on_change;
    /* A callback may save again meanwhile. */
    kkr_save_key keys[MAX_KEYS];
    memcpy(keys, save.keys, sizeof keys);
    size_t count = draw(2) ? choose_keys(keys) : save.count, size = save.size;
    uint8_t *bytes = memcpy(malloc(size + 1), save.bytes, size);
    kkr_result result = kkr_world_load(world, keys, count, bytes, size, &options);
    note_jump(result);
    CHECK(size == 0 || result != KKR_ERR_LOAD || !strstr(kkr_last_error(), "malformed"));
    free(bytes);
}

static void write_save(kkr_world world) {
    size_t size;
    save.count = choose_keys(save.keys);
    if (kkr_world_save(world, some_choice(2), save.keys, save.count, save.bytes, sizeof save.bytes,
                       &size) == KKR_OK) {
        save.size = size;
    }
}

static void on_break(void *user, kkr_instance instance, const char *state, int32_t transition) {
    (void)instance, (void)transition;
    hear_text(user, state);
}

static void debug(kkr_world world) {
    kkr_trace_options trace;
    kkr_breakpoint stop;
    uint32_t id;
    switch (draw(6)) {
    case 0:
    case 1:
        OK(kkr_trace_options_init(&trace, sizeof trace));
        trace.capacity = (size_t)1 << draw(16), trace.only_chosen = draw(4) == 3;
        trace.callback = draw(2) ? hear_text : NULL;
        trace.user = new_user(), trace.destructor = destroy_user;
        hand_over(trace.user, kkr_world_start_trace(world, &trace));
        break;
    case 2:
        kkr_world_stop_trace(world);
        break;
    case 3:
        OK(kkr_breakpoint_init(&stop, sizeof stop));
        stop.instance = draw(2) ? some_instance() : (kkr_instance){0};
        stop.state = one_of("Calm Fight Hurt Hunt 1"), stop.on = some_choice(3);
        stop.callback = on_break, stop.user = new_user(), stop.destructor = destroy_user;
        hand_over(stop.user, kkr_world_add_breakpoint(world, &stop, &id));
        break;
    case 4:
        kkr_world_remove_breakpoint(world, draw(4));
        break;
    default:
        read_text(kkr_world_trace(world));
    }
}

static void read_world(kkr_world it) {
    kkr_member member;
    kkr_binder_change binder;
    kkr_tree_change tree = {0};
    kkr_puppet_event event = {0};
    kkr_pose_entry pose = {0};
    kkr_difference difference;
    size_t count;
    kkr_world_binders_in(it, 0, some_choice(3), &member, sizeof member, 1, &count);
    kkr_world_trees_in(it, (kkr_tree_asset){pick(TREE_ASSET)}, "Calm", &member, sizeof member, 1,
                       &count);
    kkr_world_binder_changes(it, &binder, sizeof binder, 1, &count);
    kkr_world_tree_changes(it, &tree, sizeof tree, 1, &count);
    kkr_world_puppet_events(it, &event, sizeof event, 1, &count);
    kkr_world_poses(it, &pose, sizeof pose, 1, &count);
    kkr_world_differences(it, &difference, sizeof difference, 1, &count);
    read_text(tree.from), read_text(tree.to), read_text(event.clip), read_text(pose.clip);
    kkr_world_hash(it);
    read_text(kkr_world_diff(it, (kkr_world){pick(WORLD)}));
}

void call_world(void) {
    kkr_world it = {pick(WORLD)};
    kkr_snapshot snapshot = {0};
    switch (draw(14)) {
    case 0:
        create_world();
        break;
    case 1:
        /* Seldom, since little is left to call afterwards. */
        kkr_world_destroy(draw(8) == 7 ? it : (kkr_world){0});
        break;
    case 2:
        kkr_world_set_time_scale(it, some_number());
        break;
    case 3:
        kkr_snapshot_create(it, &snapshot);
        keep(SNAPSHOT, snapshot.id);
        break;
    case 4:
        kkr_snapshot_retake((kkr_snapshot){pick(SNAPSHOT)});
        break;
    case 5:
        note_jump(kkr_snapshot_restore((kkr_snapshot){pick(SNAPSHOT)}));
        break;
    case 6:
        snapshot.id = pick(SNAPSHOT);
        read_text(kkr_snapshot_diff(snapshot));
        kkr_snapshot_destroy(snapshot);
        break;
    case 7:
    case 8:
        write_save(it);
        break;
    case 9:
    case 10:
        load(it);
        break;
    case 11:
        read_world(it);
        break;
    default:
        debug(it);
    }
}

void call_instance(void) {
    kkr_instance it = some_instance();
    switch (draw(8)) {
    case 0: {
        void *user = new_user();
        hand_over(user, kkr_instance_set_user(it, user, destroy_user));
        break;
    }
    case 1:
        kkr_instance_set_manual(it, draw(2));
        break;
    case 2:
        kkr_instance_set_paused(it, draw(2));
        break;
    case 3:
        kkr_instance_set_time_scale(it, some_number());
        break;
    case 4:
        kkr_instance_set_frames_per_update(it, some_choice(5));
        break;
    case 5:
        kkr_instance_set_traced(it, draw(2));
        break;
    case 6:
        kkr_instance_set_name(it, one_of("hero \"<b>"));
        break;
    default:
        read_text(kkr_instance_describe(it));
    }
}
