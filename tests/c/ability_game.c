#include "ability_game.h"

#include <math.h>

kkr_vec3 vec(double x, double y, double z) { return (kkr_vec3){x, y, z}; }

static kkr_vec3 along(kkr_vec3 from, kkr_vec3 step, double times) {
    return vec(from.x + step.x * times, from.y + step.y * times, from.z + step.z * times);
}

static double dot(kkr_vec3 a, kkr_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static void meddle(Game *game, const char *callback) {
    if (game->meddle) {
        game->meddle(game, callback);
    }
}

static double rounded(double number) { return round(number * 100) / 100 + 0.0; }

const char *describe_targets(const kkr_target *targets, size_t count) {
    static char text[8192];
    char *end = text;
    *end = '\0';
    for (const kkr_target *it = targets; count > 0; it++, count--) {
        end += sprintf(end, it == targets ? "" : " and ");
        if (it->kind == KKR_TARGET_OBJECTS) {
            end += sprintf(end, "objects");
            for (size_t at = 0; at < it->count; at++) {
                end += sprintf(end, " %d", (int)it->objects[at]);
            }
            continue;
        }
        end += it->kind == KKR_TARGET_HIT ? sprintf(end, "hit %d at", (int)it->object)
                                          : sprintf(end, "location");
        end += sprintf(end, " (%g %g %g)", rounded(it->point.x), rounded(it->point.y),
                       rounded(it->point.z));
    }
    return text;
}

static bool is_ignored(const kkr_cast_query *query, uint64_t object) {
    for (size_t at = 0; at < query->ignore_count; at++) {
        if (query->ignore[at] == object) {
            return true;
        }
    }
    return false;
}

static bool cast(void *user, const kkr_cast_query *query, kkr_hit *hit) {
    Game *game = user;
    kkr_vec3 from = query->from, step = along(query->to, from, -1);
    double nearest = 2;
    if (step.y < 0 && from.y >= game->floor) {
        double part = (game->floor - from.y) / step.y;
        if (along(from, step, part).x >= -5) {
            nearest = part;
            *hit = (kkr_hit){0, along(from, step, part), vec(0, 1, 0)};
        }
    }
    for (uint64_t id = 1; id < MAX_BALLS; id++) {
        const Ball *ball = &game->balls[id];
        if (!ball->exists || is_ignored(query, id)) {
            continue;
        }
        kkr_vec3 to_ball = along(ball->at, from, -1);
        double reach = ball->radius + query->radius, a = dot(step, step), b = dot(to_ball, step);
        double square = b * b - a * (dot(to_ball, to_ball) - reach * reach);
        double part = square < 0 ? -1 : (b - sqrt(square)) / a;
        if (part >= 0 && part < nearest) {
            nearest = part;
            kkr_vec3 out = along(along(from, step, part), ball->at, -1);
            kkr_vec3 normal = along(vec(0, 0, 0), out, 1 / reach);
            *hit = (kkr_hit){id, along(ball->at, normal, ball->radius), normal};
        }
    }
    meddle(game, "cast");
    return nearest <= 1;
}

/* By falling id, so that the order of an answer is never the host's by chance. */
static size_t overlap(void *user, const kkr_overlap_query *query, kkr_nearby *out, size_t room) {
    Game *game = user;
    size_t count = 0;
    for (uint64_t id = MAX_BALLS - 1; id > 0; id--) {
        const Ball *ball = &game->balls[id];
        kkr_vec3 apart = along(ball->at, query->center, -1);
        if (ball->exists && sqrt(dot(apart, apart)) <= query->radius + ball->radius &&
            count++ < room) {
            out[count - 1] = (kkr_nearby){id, ball->at};
        }
    }
    meddle(game, "overlap");
    return count;
}

static bool exists(void *user, uint64_t object) {
    meddle(user, "exists");
    return object < MAX_BALLS && ((Game *)user)->balls[object].exists;
}

static bool is_a(void *user, uint64_t object, const char *class_name) {
    meddle(user, "is_a");
    return strcmp(((Game *)user)->balls[object].class_name, class_name) == 0;
}

static bool has_tag(void *user, uint64_t object, const char *tag) {
    meddle(user, "has_tag");
    return strstr(((Game *)user)->balls[object].tags, tag) != NULL;
}

static bool accepts_even(void *user, kkr_task task, uint64_t object) {
    CHECK(kkr_task_activation(task).id != 0);
    meddle(user, "accepts");
    return object % 2 == 0;
}

static void reticle(void *user, const kkr_reticle *it) {
    static const char *const changes[] = {"show", "move", "hide"};
    static const char *const verdicts[] = {" nothing",      "",          " beyond",
                                           " out of range", " no floor", " blocked"};
    Game *game = user;
    if (game->notes_reticles && it->change == KKR_RETICLE_HIDE) {
        note("%shide", game->side);
    } else if (game->notes_reticles) {
        note("%s%s%s%s%s", game->side, changes[it->change], it->target_count ? " " : "",
             describe_targets(it->targets, it->target_count), verdicts[it->verdict]);
    }
    meddle(game, changes[it->change]);
}

static bool can_activate(void *user, kkr_caster caster, const char *ability, kkr_source source) {
    (void)caster, (void)ability, (void)source;
    meddle(user, "can_activate");
    return !((Game *)user)->refuses_activation;
}

static bool commit(void *user, kkr_activation activation) {
    Game *game = user;
    CHECK(!kkr_activation_is_committed(activation));
    game->commits += !game->refuses_commit;
    meddle(game, "commit");
    return !game->refuses_commit;
}

static const char *const ENDINGS[] = {"ended", "cancelled", "rejected"};

static void notice(void *user, const kkr_notice *it) {
    static const char *const kinds[] = {"activated", "committed", "over", "taken back"};
    Game *game = user;
    game->commits -= it->refunded;
    if (game->notes_notices) {
        note("%s%s %s%s%s%s%s%s", game->side, it->ability,
             it->kind == KKR_NOTICE_ENDED ? ENDINGS[it->ending] : kinds[it->kind],
             it->target_count ? " " : "", describe_targets(it->targets, it->target_count),
             it->refusal ? ": " : "", kkr_refusal_text(it->refusal),
             it->refunded ? " (refunded)" : "");
    }
    meddle(game, kinds[it->kind]);
}

static uint64_t begin_spawn(void *user, kkr_task task, const char *class_name,
                            const kkr_target *targets, size_t count) {
    (void)task;
    note("begin %s at %s", class_name, describe_targets(targets, count));
    meddle(user, "begin_spawn");
    return strcmp(class_name, "nothing") == 0 ? 0 : strcmp(class_name, "dud") == 0 ? 51 : 50;
}

static bool finish_spawn(void *user, kkr_task task, uint64_t object, bool keep) {
    (void)task;
    note("%s %d", keep ? "finish" : "discard", (int)object);
    meddle(user, "finish_spawn");
    return object == 50;
}

static void carry(void *user, kkr_caster caster, uint32_t to, const uint8_t *message, size_t size) {
    Game *game = user;
    (void)caster;
    CHECK(size <= KKR_MAX_MESSAGE_SIZE);
    if (game->send) {
        game->send(game, to, message, size);
    }
    meddle(game, "send");
}

static uint64_t to_wire(void *user, uint64_t object) {
    meddle(user, "to_wire");
    return object + ((Game *)user)->wire_offset;
}

static uint64_t from_wire(void *user, uint64_t id) {
    CHECK(id != 0); /* a hit on nothing stays one, whatever the game would make of 0 */
    uint64_t object = id - ((Game *)user)->wire_offset;
    meddle(user, "from_wire");
    return object < MAX_BALLS ? object : 0;
}

static bool check_targets(void *user, kkr_task task, const kkr_target *targets, size_t count) {
    (void)task;
    CHECK(targets != NULL && count > 0);
    meddle(user, "check_targets");
    return !((Game *)user)->refuses_targets;
}

void add_ball(Game *game, uint64_t id, kkr_vec3 at, const char *class_name, const char *tags) {
    game->balls[id] = (Ball){true, at, 0.5, class_name, tags};
}

void open_game(Game *game, kkr_role role) { open_game_in(game, new_world(), role); }

void open_game_in(Game *game, kkr_world world, kkr_role role) {
    *game = (Game){.world = world, .floor = -1, .side = ""};
    add_ball(game, HERO, vec(0, 0, 0), "hero", "");

    kkr_ability_hooks hooks;
    OK(kkr_ability_hooks_init(&hooks, sizeof hooks));
    hooks.user = game;
    hooks.cast = cast;
    hooks.overlap = overlap;
    hooks.exists = exists;
    hooks.is_a = is_a;
    hooks.has_tag = has_tag;
    hooks.accepts = accepts_even;
    hooks.reticle = reticle;
    hooks.can_activate = can_activate;
    hooks.commit = commit;
    hooks.notice = notice;
    hooks.begin_spawn = begin_spawn;
    hooks.finish_spawn = finish_spawn;
    hooks.send = carry;
    hooks.object_to_wire = to_wire;
    hooks.object_from_wire = from_wire;
    hooks.check_targets = check_targets;
    OK(kkr_world_set_ability_hooks(game->world, &hooks));

    kkr_caster_options options;
    OK(kkr_caster_options_init(&options, sizeof options));
    options.owner = HERO;
    options.controller = PLAYER;
    options.role = role;
    OK(kkr_caster_create(game->world, &options, &game->hero));
}

static void on_activate(void *user, kkr_activation activation) {
    Game *game = user;
    meddle(game, "activate");
    if (game->start) {
        game->start(game, activation);
    }
}

static void on_task(void *user, const kkr_task_event *event) {
    static const char *const reports[] = {"succeeded", "failed", "cancelled", "ended"};
    Game *game = user;
    bool is_beyond = event->report == KKR_TASK_SUCCEEDED && event->verdict == KKR_VERDICT_BEYOND;
    note("%s%s %s%s%s%s", game->side, event->name, reports[event->report],
         event->target_count ? " " : "", describe_targets(event->targets, event->target_count),
         is_beyond ? " beyond" : "");
    meddle(game, reports[event->report]);
    if (game->react) {
        game->react(game, event);
    }
}

static void on_end(void *user, kkr_activation activation, kkr_ending ending) {
    note("%send %s %s", ((Game *)user)->side, kkr_activation_ability(activation), ENDINGS[ending]);
    meddle(user, "end");
}

kkr_ability ability_of(Game *game, const char *name) {
    kkr_ability ability;
    OK(kkr_ability_init(&ability, sizeof ability));
    ability.name = name;
    ability.on_activate = on_activate;
    ability.on_task = on_task;
    ability.on_end = on_end;
    ability.user = game;
    return ability;
}

void grant(Game *game, const kkr_ability *ability) {
    OK(kkr_world_define_ability(game->world, ability));
    OK(kkr_caster_grant(game->hero, ability->name));
}

kkr_activation begin_spell(Game *game, const char *name) {
    kkr_ability spell = ability_of(game, name);
    spell.commit = KKR_COMMIT_ON_TARGET;
    spell.cooldown = 2;
    grant(game, &spell);
    OK(kkr_caster_activate(game->hero, name, KKR_SOURCE_CODE, NULL));
    return kkr_caster_activation(game->hero, name);
}

kkr_targeter_settings settings_of(double range) {
    kkr_targeter_settings settings;
    OK(kkr_targeter_settings_init(&settings, sizeof settings));
    settings.range = range;
    settings.up = vec(0, 3, 0);
    settings.height = 2;
    return settings;
}

static void on_step(void *user, kkr_targeter targeter, kkr_targeter_step step) {
    static const char *const steps[] = {"create", "initialise", "start",  "aim",
                                        "stop",   "destroy",    "restore"};
    Game *game = user;
    bool is_wired = step != KKR_TARGETER_CREATE && step != KKR_TARGETER_DESTROY;
    CHECK_INT(kkr_targeter_controller(targeter), is_wired ? PLAYER : 0);
    if (game->notes_steps && step != KKR_TARGETER_AIM) {
        note("%s%s", game->side, steps[step]);
    }
    meddle(game, steps[step]);
}

static bool can_confirm(void *user, kkr_targeter targeter) {
    (void)targeter;
    meddle(user, "can_confirm");
    return !((Game *)user)->refuses_confirm;
}

kkr_targeter_class class_of(Game *game, const char *name, kkr_shape shape) {
    kkr_targeter_class made;
    OK(kkr_targeter_class_init(&made, sizeof made));
    made.name = name;
    made.shape = shape;
    made.on_step = on_step;
    made.can_confirm = can_confirm;
    made.user = game;
    return made;
}

void define_class(Game *game, const char *name, kkr_shape shape, kkr_targeter_settings settings) {
    kkr_targeter_class made = class_of(game, name, shape);
    made.settings = &settings;
    OK(kkr_world_define_targeter(game->world, &made));
}

kkr_task aim_with(kkr_activation activation, const char *name, const char *class_name,
                  kkr_confirmation mode) {
    kkr_task task;
    OK(kkr_task_wait_target(activation, name, class_name, mode, &task));
    OK(kkr_task_start(task));
    return task;
}

size_t count_targeters(kkr_caster caster) {
    size_t count;
    OK(kkr_caster_targeters(caster, NULL, 0, 0, &count));
    return count;
}
