#include "arena.h"

#include "../example.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { PLAYER = 1 };
enum { ALIVE, DEAD, LIFE_STATES };

static const double DT = 1.0 / 60;
static const double SWING_POWER = 20;
static const double BODY = 0.4;        /* a fighter's radius */
static const double LONGEST_ARM = 2.5; /* who has got further by the hit frame has dodged */

static Fighter *fighter_of(Arena *arena, uint64_t object) {
    return &arena->state.fighters[object - 1];
}

static bool is_wolf(uint64_t object) { return object % 2 == 1 && object != PLAYER; }

const char *arena_name_of(uint64_t object) {
    return object == PLAYER ? "player" : is_wolf(object) ? "wolf" : "knight";
}

/* Not hypot: platforms round that differently, and sqrt alike. */
static double distance_to(const Fighter *from, double x, double y) {
    return sqrt((x - from->x) * (x - from->x) + (y - from->y) * (y - from->y));
}

static void narrate(const Arena *arena, uint64_t object, const char *format, ...) {
    if (arena->is_narrated) {
        va_list arguments;
        va_start(arguments, format);
        printf("%5d %s %d ", (int)arena->state.frame, arena_name_of(object), (int)object);
        vprintf(format, arguments);
        putchar('\n');
        va_end(arguments);
    }
}

/* ---- The ability sets do the damage. The game only reacts to it. ---- */

double arena_attribute(const Arena *arena, uint64_t object, const char *name) {
    return kkr_caster_attribute(arena->characters[object - 1].caster, name);
}

static void hear_change(void *user, const kkr_caster_change *change) {
    Arena *arena = user;
    uint64_t object = kkr_caster_owner(change->caster);
    const Character *character = &arena->characters[object - 1];
    if (change->kind == KKR_CHANGED_EFFECT_BEGAN && change->source != 0 &&
        change->source != object) {
        narrate(arena, object, "gets %s", change->name);
    } else if (strcmp(change->name, "health") != 0) {
        return;
    } else if (change->kind == KKR_CHANGED_REACHED_MIN) {
        check(kkr_binder_request(character->life, DEAD));
    } else if (change->kind == KKR_CHANGED_ATTRIBUTE) {
        narrate(arena, object, "takes %g from %s, and has %g left", change->before - change->after,
                change->by, change->after);
        if (object != PLAYER && change->cause == KKR_CAUSE_EFFECT_APPLIED) {
            check(kkr_tree_send(character->brain, "hurt", NULL));
        }
    }
}

static void enter_dead(void *user, kkr_binder life, int32_t state) {
    Arena *arena = user;
    uint64_t object = kkr_instance_local_id(KKR_INSTANCE(life)) + 1;
    const Character *character = &arena->characters[object - 1];
    (void)state;
    check(kkr_caster_add_tag(character->caster, "state.dead"));
    check(kkr_caster_cancel_abilities(character->caster, NULL));
    kkr_once_options options;
    kkr_once_options_init(&options, sizeof options);
    options.hold_pose = true;
    check(kkr_puppet_once_intent(character->puppet, "react/die", &options));
    narrate(arena, object, "dies (%s)", kkr_puppet_clip(character->puppet));
}

/* ---- What the casters ask of the game. ---- */

static bool exists(void *arena, uint64_t object) {
    return object <= ARENA_FIGHTERS && arena_attribute(arena, object, "health") > 0;
}

static size_t overlap(void *arena, const kkr_overlap_query *query, kkr_nearby *out, size_t room) {
    size_t count = 0;
    for (uint64_t object = 1; object <= ARENA_FIGHTERS; object++) {
        const Fighter *it = fighter_of(arena, object);
        if (distance_to(it, query->center.x, query->center.y) <= query->radius + BODY) {
            if (count < room) {
                out[count] = (kkr_nearby){object, {it->x, it->y, 0}};
            }
            count++;
        }
    }
    return count;
}

static bool has_tag(void *arena, uint64_t object, const char *tag) {
    (void)arena;
    return strcmp(tag, object == PLAYER ? "player" : "guard") == 0;
}

static void draw_reticle(void *arena, const kkr_reticle *reticle) {
    if (reticle->change == KKR_RETICLE_SHOW) {
        kkr_vec3 at = reticle->targets[0].point;
        narrate(arena, kkr_caster_owner(reticle->caster), "aims %s at %.1f, %.1f",
                reticle->class_name, at.x, at.y);
    }
}

static void set_hooks(Arena *arena) {
    kkr_ability_hooks hooks;
    kkr_ability_hooks_init(&hooks, sizeof hooks);
    hooks.user = arena;
    hooks.overlap = overlap;
    hooks.exists = exists;
    hooks.has_tag = has_tag;
    hooks.changed = hear_change;
    hooks.reticle = draw_reticle;
    check(kkr_world_set_ability_hooks(arena->world, &hooks));
}

/* ---- The swing: an ability of the set whose body is written as callbacks. ---- */

static void aim_swing(void *arena, kkr_activation swing) {
    kkr_task task;
    (void)arena;
    if (kkr_task_wait_target(swing, "aim", "sword_arc", KKR_CONFIRM_PLAYER, &task) == KKR_OK) {
        kkr_task_start(task);
    }
}

static void start_swinging(Arena *arena, kkr_activation swing, uint64_t owner) {
    kkr_task clip, hit;
    check(kkr_task_play_intent(swing, "clip", "act/attack", NULL, &clip));
    check(kkr_task_wait_cue(swing, "hit", "hit", 0, &hit));
    check(kkr_task_start(clip));
    check(kkr_task_start(hit));
    narrate(arena, owner, "swings (%s)", kkr_puppet_clip(arena->characters[owner - 1].puppet));
}

static void land_the_blow(Arena *arena, kkr_activation swing, uint64_t owner) {
    const Fighter *attacker = fighter_of(arena, owner);
    kkr_target arc;
    size_t count;
    check(kkr_activation_targets(swing, &arc, sizeof arc, 1, &count));
    uint64_t victim = arc.count > 0 ? arc.objects[0] : 0;
    if (victim && exists(arena, victim) &&
        distance_to(fighter_of(arena, victim), attacker->x, attacker->y) <= LONGEST_ARM) {
        kkr_field power = {"power", kkr_value_float(SWING_POWER)};
        kkr_effect_options options;
        kkr_effect_options_init(&options, sizeof options);
        options.source = kkr_activation_caster(swing);
        options.args = &power;
        options.arg_count = 1;
        check(
            kkr_caster_apply_effect(kkr_world_caster_of(arena->world, victim), "wound", &options));
    } else {
        narrate(arena, owner, "misses");
    }
}

static void hear_swing(void *arena, const kkr_task_event *event) {
    uint64_t owner = kkr_caster_owner(event->caster);
    if (event->report == KKR_TASK_ENDED) {
        return;
    } else if (event->report != KKR_TASK_SUCCEEDED) {
        kkr_activation_cancel(event->activation);
    } else if (strcmp(event->name, "aim") == 0) {
        start_swinging(arena, event->activation, owner);
    } else if (strcmp(event->name, "hit") == 0) {
        land_the_blow(arena, event->activation, owner);
    } else {
        kkr_activation_end(event->activation);
    }
}

static void define_the_swing(Arena *arena) {
    kkr_ability swing;
    kkr_ability_init(&swing, sizeof swing);
    swing.name = "swing";
    swing.on_activate = aim_swing;
    swing.on_task = hear_swing;
    swing.user = arena;
    check(kkr_world_define_ability(arena->world, &swing));
}

/* ---- What the guards' tree asks of the game. ---- */

static int32_t approach(void *arena, kkr_node node, void *data, double dt) {
    uint64_t object = kkr_node_input(node, 0).as.object;
    Fighter *guard = fighter_of(arena, object);
    double speed = arena_attribute(arena, object, "speed");
    const Fighter *player = fighter_of(arena, PLAYER);
    double distance = distance_to(guard, player->x, player->y);
    (void)data;
    if (distance <= kkr_node_input(node, 1).as.number) {
        return KKR_SUCCEEDED;
    }
    guard->x += (player->x - guard->x) / distance * speed * dt;
    guard->y += (player->y - guard->y) / distance * speed * dt;
    return KKR_RUNNING;
}

enum { FOE_DISTANCE, FOE_POSITION };

static kkr_value property_of_self(void *unused, void *arena, uint64_t object, size_t index) {
    (void)unused;
    const Fighter *player = fighter_of(arena, PLAYER);
    if (index == FOE_POSITION) {
        return kkr_value_vec3(player->x, player->y, 0);
    }
    double distance = distance_to(fighter_of(arena, object), player->x, player->y);
    return kkr_value_float(exists(arena, PLAYER) ? distance : INFINITY);
}

static kkr_schema make_schema(void) {
    static const kkr_port self[] = {{"foe_distance", "float", NULL},
                                    {"foe_position", "vec3", NULL}};
    static const kkr_port to_approach[] = {{"who", "object", NULL}, {"within", "float", NULL}};
    kkr_schema schema;
    check(kkr_schema_create(&schema));
    check(kkr_schema_add_context(schema, "self", self, 2, property_of_self, NULL, NULL));

    kkr_node_type task;
    kkr_node_type_init(&task, sizeof task);
    task.name = "approach";
    task.inputs = to_approach;
    task.input_count = 2;
    task.tick = approach;
    check(kkr_schema_add_node(schema, &task));
    return schema;
}

/* ---- Setting up, and one frame. ---- */

static void add_character(Arena *arena, uint64_t object) {
    Character *it = &arena->characters[object - 1];
    double row = (double)object - 3;
    *fighter_of(arena, object) =
        object == PLAYER ? (Fighter){0, 0} : (Fighter){8 + row * row / 2, 1.5 * row};

    check(kkr_binder_create(arena->world, LIFE_STATES, arena, &it->life));
    check(kkr_binder_bind(it->life, DEAD, enter_dead, NULL, NULL));
    check(kkr_puppet_create(arena->world, is_wolf(object) ? arena->wolf : arena->knight,
                            &it->puppet));
    check(kkr_puppet_loop_intent(it->puppet, "", NULL));

    kkr_caster_options options;
    kkr_caster_options_init(&options, sizeof options);
    options.owner = object;
    options.user = arena;
    check(kkr_caster_create(arena->world, &options, &it->caster));
    check(kkr_caster_set_puppet(it->caster, it->puppet));
    if (object == PLAYER) {
        check(kkr_caster_add_set(it->caster, arena->player_set));
        check(kkr_caster_apply_effect(it->caster, "recovery", NULL));
        return;
    }
    check(kkr_caster_add_set(it->caster, arena->guard_set));

    kkr_tree_options brain;
    kkr_tree_options_init(&brain, sizeof brain);
    brain.user = arena;
    check(kkr_tree_create(arena->world, arena->guard_tree, &brain, &it->brain));
    check(kkr_tree_set_context(it->brain, "self", object));
    check(kkr_tree_set_puppet(it->brain, NULL, it->puppet));
    check(kkr_tree_set_caster(it->brain, it->caster));
    check(kkr_tree_start(it->brain, object));
}

static void print_log(void *user, int32_t level, const char *message) {
    (void)user, (void)level;
    puts(message);
}

void arena_open(Arena *arena, bool is_narrated) {
    memset(arena, 0, sizeof *arena);
    arena->is_narrated = is_narrated;
    arena->guard_schema = make_schema();
    arena->guard_tree = load_tree("examples/arena/guard.tree.toml", arena->guard_schema);
    arena->player_set = load_ability_set("examples/arena/player.abilities.toml");
    arena->guard_set = load_ability_set("examples/arena/guard.abilities.toml");
    arena->knight = load_animset("examples/arena/knight.animset.toml");
    arena->wolf = load_animset("examples/arena/wolf.animset.toml");

    kkr_world_options options;
    kkr_world_options_init(&options, sizeof options);
    options.log = print_log;
    check(kkr_world_create(&options, &arena->world));
    set_hooks(arena);
    define_the_swing(arena);
    for (uint64_t object = 1; object <= ARENA_FIGHTERS; object++) {
        add_character(arena, object);
    }
}

static void activate(Arena *arena, const char *ability) {
    kkr_refusal refusal;
    check(kkr_caster_activate(arena->characters[0].caster, ability, KKR_SOURCE_PLAYER, &refusal));
    if (refusal != KKR_REFUSAL_NONE) {
        narrate(arena, PLAYER, "cannot use %s: %s", ability, kkr_refusal_text(refusal));
    }
}

static const struct {
    uint32_t bit;
    const char *ability;
} BUTTONS[] = {{ARENA_SWING, "swing"},
               {ARENA_FIREBALL, "fireball"},
               {ARENA_DASH, "dash"},
               {ARENA_FROST, "frost"},
               {ARENA_BASH, "bash"}};

void arena_step(Arena *arena, ArenaInput input) {
    Fighter *player = fighter_of(arena, PLAYER);
    kkr_caster caster = arena->characters[0].caster;
    arena->state.frame++;
    if (exists(arena, PLAYER)) {
        double speed = kkr_caster_attribute(caster, "speed");
        bool moves = input.move_x != 0 || input.move_y != 0;
        player->x += input.move_x * speed * DT;
        player->y += input.move_y * speed * DT;
        check(kkr_puppet_loop_intent(arena->characters[0].puppet, moves ? "move" : "", NULL));
    }
    for (size_t at = 0; at < ARENA_FIGHTERS; at++) {
        const Fighter *it = &arena->state.fighters[at];
        check(kkr_caster_set_position(arena->characters[at].caster, (kkr_vec3){it->x, it->y, 0}));
    }

    check(kkr_caster_aim_at(caster, (kkr_vec3){input.aim_x, input.aim_y, 0}));
    for (size_t at = 0; at < sizeof BUTTONS / sizeof *BUTTONS; at++) {
        if (input.buttons & BUTTONS[at].bit) {
            activate(arena, BUTTONS[at].ability);
        }
    }
    if (input.buttons & ARENA_SPRINT) {
        check(kkr_caster_activate(caster, "sprint", KKR_SOURCE_PLAYER, NULL));
    } else {
        check(kkr_caster_release(caster, "sprint"));
    }
    if (input.buttons & ARENA_CONFIRM) {
        check(kkr_caster_confirm(caster));
    }
    if (input.buttons & ARENA_CANCEL) {
        check(kkr_caster_cancel(caster));
    }
    check(kkr_world_update(arena->world, DT));
}

void arena_close(Arena *arena) {
    check(kkr_world_destroy(arena->world));
    check(kkr_tree_asset_release(arena->guard_tree));
    check(kkr_ability_set_release(arena->player_set));
    check(kkr_ability_set_release(arena->guard_set));
    check(kkr_animset_release(arena->knight));
    check(kkr_animset_release(arena->wolf));
    check(kkr_schema_release(arena->guard_schema));
}

int arena_guards_left(const Arena *arena) {
    int count = 0;
    for (uint64_t object = PLAYER + 1; object <= ARENA_FIGHTERS; object++) {
        count += arena_attribute(arena, object, "health") > 0;
    }
    return count;
}

static bool can_use(kkr_caster caster, const char *ability) {
    return kkr_caster_refusal(caster, ability, KKR_SOURCE_PLAYER) == KKR_REFUSAL_NONE;
}

ArenaInput arena_autopilot(const Arena *arena) {
    enum { THINKS_EVERY = 15 };
    const Fighter *player = &arena->state.fighters[0], *nearest = player;
    double least = INFINITY;
    for (const Fighter *it = player + 1; it < player + ARENA_FIGHTERS; it++) {
        double distance = distance_to(player, it->x, it->y);
        if (arena_attribute(arena, (uint64_t)(it - player) + 1, "health") > 0 && distance < least) {
            nearest = it, least = distance;
        }
    }
    ArenaInput input = {(int8_t)round(nearest->x), (int8_t)round(nearest->y), 0, 0, 0};
    kkr_caster caster = arena->characters[0].caster;
    size_t aims;
    check(kkr_caster_targeters(caster, NULL, 0, 0, &aims));
    /* With three guards close by, it backs off for as long as its stamina lasts. */
    bool is_sprinting = kkr_caster_activation(caster, "sprint").id != 0;
    if (least < 2.5 && arena_guards_left(arena) > 2 &&
        (is_sprinting || kkr_caster_attribute(caster, "stamina") > 90)) {
        input.move_x = -1;
        input.buttons = ARENA_SPRINT;
    }
    if (arena->state.frame % THINKS_EVERY != THINKS_EVERY - 1) {
        return input;
    }
    if (aims > 0) {
        input.buttons |= ARENA_CONFIRM;
    } else if (least > 4 && least < 7 && can_use(caster, "fireball")) {
        input.buttons |= ARENA_FIREBALL;
    } else if (least > 2.5 && least < 4 && can_use(caster, "frost")) {
        input.buttons |= ARENA_FROST;
    } else if (input.move_x != 0 && can_use(caster, "dash")) {
        input.buttons |= ARENA_DASH;
    } else if (least < 1.6 && can_use(caster, "bash")) {
        input.buttons |= ARENA_BASH;
    } else if (least < 2 && can_use(caster, "swing")) {
        input.buttons |= ARENA_SWING;
    }
    return input;
}
