/* Random effects, stacks and hitches, against a plain model that counts down every frame. */
#include "../effects.h"
#include "../ability_saves.h"

#include <math.h>

enum { MAX_HEALTH, HEALTH, SPEED, ATTRIBUTES };
enum { ADD, MULTIPLY, SET };
enum { EFFECTS = 6, INSTANT = 0, INFINITE = -1, NO_ATTRIBUTE = -1 };

static const char *const ATTRIBUTE_NAMES[] = {"max_health", "health", "speed"};
static const char *const EFFECT_NAMES[] = {"e0", "e1", "e2", "e3", "e4", "e5"};

typedef struct {
    int attribute, operation;
    double amount;
    /* The amount is multiplied by the application's argument. */
    bool is_scaled;
} Adjustment;

/* Times are in frames. Each effect that lasts adds the tag "has.NAME". */
typedef struct {
    int duration, period, max_stacks, blocked_by, removes;
    Adjustment change, modifier;
} Definition;

typedef struct {
    int effect, stacks, left, to_period, applied_at;
    double argument;
} Running;

typedef struct {
    double base[ATTRIBUTES], current[ATTRIBUTES];
    Running running[EFFECTS];
    int count, applications;
} Model;

static Definition definitions[EFFECTS];
static Model model;

static double amount_of(Adjustment it, double argument) {
    return it.is_scaled ? it.amount * argument : it.amount;
}

static double bounded(int attribute, double value) {
    double low = attribute == SPEED ? -50 : 0,
           high = attribute == HEALTH ? model.current[MAX_HEALTH] : 1000;
    return fmax(low, fmin(high, value));
}

static void work_out_values(void) {
    for (int attribute = 0; attribute < ATTRIBUTES; attribute++) {
        double sum = 0, product = 1, set = 0;
        int set_at = -1;
        for (const Running *it = model.running; it < model.running + model.count; it++) {
            Adjustment modifier = definitions[it->effect].modifier;
            double amount = amount_of(modifier, it->argument);
            for (int stack = 0; stack < it->stacks && modifier.attribute == attribute; stack++) {
                sum += modifier.operation == ADD ? amount : 0;
                product *= modifier.operation == MULTIPLY ? amount : 1;
                if (modifier.operation == SET && it->applied_at > set_at) {
                    set = amount, set_at = it->applied_at;
                }
            }
        }
        model.base[attribute] = bounded(attribute, model.base[attribute]);
        model.current[attribute] =
            bounded(attribute, set_at >= 0 ? set : (model.base[attribute] + sum) * product);
    }
}

static void change_base(Adjustment it, double argument) {
    if (it.attribute != NO_ATTRIBUTE) {
        double amount = amount_of(it, argument), *base = &model.base[it.attribute];
        *base = it.operation == ADD        ? *base + amount
                : it.operation == MULTIPLY ? *base * amount
                                           : amount;
        work_out_values();
    }
}

static Running *find(int effect) {
    for (Running *it = model.running; it < model.running + model.count; it++) {
        if (it->effect == effect) {
            return it;
        }
    }
    return NULL;
}

static bool end_effect(Running *it) {
    if (it) {
        memmove(it, it + 1, (size_t)(model.running + --model.count - it) * sizeof *it);
        work_out_values();
    }
    return it != NULL;
}

static bool apply(int effect, double argument) {
    const Definition *definition = &definitions[effect];
    if (find(definition->blocked_by)) {
        return false;
    }
    if (definition->removes != effect) {
        end_effect(find(definition->removes));
    }
    if (definition->duration != INSTANT) {
        Running *it = find(effect);
        if (!it) {
            it = &model.running[model.count++];
            *it = (Running){.effect = effect, .to_period = definition->period};
        }
        it->stacks += it->stacks < definition->max_stacks;
        it->left = definition->duration, it->argument = argument,
        it->applied_at = model.applications++;
        work_out_values();
    }
    if (definition->period == 0) {
        change_base(definition->change, argument);
    }
    return true;
}

static void step_one_frame(void) {
    for (Running *it = model.running; it < model.running + model.count; it++) {
        const Definition *definition = &definitions[it->effect];
        it->left -= it->left > 0;
        if (definition->period > 0 && --it->to_period == 0) {
            it->to_period = definition->period;
            for (int stack = 0; stack < it->stacks; stack++) {
                change_base(definition->change, it->argument);
            }
        }
    }
    for (int at = 0; at < model.count;) {
        at += !(model.running[at].left == 0 && end_effect(&model.running[at]));
    }
}

/* The amounts are small multiples of powers of two, so that most arithmetic is exact. */
static Adjustment draw_adjustment(uint64_t *random) {
    static const double factors[] = {0, 0.5, 1, 2};
    Adjustment it = {(int)random_below(random, ATTRIBUTES + 1) - 1,
                     (int)random_below(random, 5) % 3, 0, false};
    it.amount = it.operation == MULTIPLY ? factors[random_below(random, 4)]
                                         : (double)random_below(random, 61) - 20;
    it.is_scaled = random_below(random, 2);
    return it;
}

static char *write_adjustment(char *end, const char *key, Adjustment it) {
    static const char *const operations[] = {"add", "multiply", "set"};
    return end + sprintf(end, "%s = [{ attribute = '%s', %s = '%g%s' }]\n", key,
                         it.attribute == NO_ATTRIBUTE ? "wings" : ATTRIBUTE_NAMES[it.attribute],
                         operations[it.operation], it.amount, it.is_scaled ? " * args.by" : "");
}

static const char *draw_set(uint64_t *random) {
    static char text[4096];
    char *end =
        text + sprintf(text, "[attributes]\nhealth = { value = 80, min = 0, max = 'max_health' }\n"
                             "max_health = { value = 100, min = 0, max = 1000 }\n"
                             "speed = { value = 4, min = -50, max = 1000 }\n");
    for (int effect = 0; effect < EFFECTS; effect++) {
        Definition *it = &definitions[effect];
        uint32_t kind = random_below(random, 6);
        it->duration = kind == 0   ? INSTANT
                       : kind == 1 ? INFINITE
                                   : 3 * (1 + (int)random_below(random, 20));
        it->period = it->duration == INSTANT ? 0 : 3 * (int)random_below(random, 5);
        it->max_stacks = 1 + (int)random_below(random, 3);
        it->blocked_by = (int)random_below(random, 4 * EFFECTS);
        it->removes = (int)random_below(random, 4 * EFFECTS);
        it->change = draw_adjustment(random);
        it->modifier = draw_adjustment(random);
        end += sprintf(end, "[[effect]]\nname = 'e%d'\nblocked_by = 'has.e%d'\nremoves = 'e%d'\n",
                       effect, it->blocked_by, it->removes);
        end = write_adjustment(end, "changes", it->change);
        if (it->duration != INSTANT) {
            end += it->duration == INFINITE ? sprintf(end, "duration = 'infinite'\n")
                                            : sprintf(end, "duration = %g\n", it->duration * FRAME);
            end += it->period ? sprintf(end, "period = %g\n", it->period * FRAME) : 0;
            end += sprintf(end, "max_stacks = %d\nadds = 'has.e%d'\n", it->max_stacks, effect);
            end = write_adjustment(end, "modifiers", it->modifier);
        }
    }
    return text;
}

/* The current values as the `changed` hook has told them. */
static double heard[ATTRIBUTES];

static void follow_change(const kkr_caster_change *change) {
    clear_story();
    for (int at = 0; at < ATTRIBUTES && change->kind == KKR_CHANGED_ATTRIBUTE; at++) {
        if (strcmp(change->name, ATTRIBUTE_NAMES[at]) == 0) {
            CHECK(change->before == heard[at]);
            heard[at] = change->after;
        }
    }
}

static void act(kkr_world world, kkr_caster caster, uint64_t *random) {
    int effect = (int)random_below(random, EFFECTS),
        attribute = (int)random_below(random, ATTRIBUTES);
    uint32_t choice = random_below(random, 12);
    if (choice < 4) {
        kkr_field argument = {"by", kkr_value_float(0.5 * (1 << random_below(random, 3)))};
        kkr_effect_options options;
        OK(kkr_effect_options_init(&options, sizeof options));
        options.args = &argument, options.arg_count = 1;
        CHECK_INT(kkr_caster_apply_effect(caster, EFFECT_NAMES[effect], &options),
                  apply(effect, argument.value.as.number) ? KKR_OK : KKR_IGNORED);
    } else if (choice == 4) {
        CHECK_INT(kkr_caster_remove_effect(caster, EFFECT_NAMES[effect]),
                  end_effect(find(effect)) ? KKR_OK : KKR_IGNORED);
    } else if (choice == 5) {
        Adjustment set = {attribute, SET, random_below(random, 200), false};
        OK(kkr_caster_set_attribute_base(caster, ATTRIBUTE_NAMES[attribute], set.amount));
        change_base(set, 1);
    } else if (choice == 6) {
        uint64_t hash = kkr_world_hash(world);
        save_caster(world, caster);
        load_caster(world, caster);
        CHECK(kkr_world_hash(world) == hash);
    } else {
        /* The frames pass one by one, or in one hitch. */
        int frames = 1 + (int)random_below(random, 40);
        if (choice % 2) {
            run_frames(world, frames);
        } else {
            OK(kkr_world_update(world, frames * FRAME));
        }
        while (frames-- > 0) {
            step_one_frame();
        }
    }
}

static void compare(kkr_caster caster, bool is_heard) {
    for (int at = 0; at < ATTRIBUTES; at++) {
        CHECK_NEAR(kkr_caster_attribute_base(caster, ATTRIBUTE_NAMES[at]), model.base[at]);
        CHECK_ATTRIBUTE(caster, ATTRIBUTE_NAMES[at], model.current[at]);
        CHECK_NEAR(is_heard ? heard[at] : model.current[at], model.current[at]);
    }
    for (int effect = 0; effect < EFFECTS; effect++) {
        CHECK_INT(kkr_caster_effect_stacks(caster, EFFECT_NAMES[effect]),
                  find(effect) ? find(effect)->stacks : 0);
    }
    CHECK_INT(kkr_caster_tag_count(caster, "has"), model.count);
}

TEST(random_effects_agree_with_a_model_that_steps_every_frame) {
    for (int seed = 1; seed <= seeds(200) && !has_failed(); seed++) {
        uint64_t random = (uint64_t)seed;
        kkr_world world;
        OK(kkr_world_create(NULL, &world));
        kkr_caster caster = caster_with(world, 1, draw_set(&random));
        model = (Model){.base = {100, 80, 4}};
        work_out_values();
        /* A caster that nobody hears takes the fast path. */
        bool is_heard = seed % 2;
        memcpy(heard, model.current, sizeof heard);
        if (is_heard) {
            note_changes(world, follow_change);
        }
        kkr_snapshot snapshot;
        OK(kkr_snapshot_create(world, &snapshot));
        Model earlier = model;
        for (int step = 0; step < 80 && !has_failed(); step++) {
            act(world, caster, &random);
            if (random_below(&random, 10) == 0) {
                OK(kkr_snapshot_retake(snapshot));
                earlier = model;
            } else if (random_below(&random, 20) == 0) {
                OK(kkr_snapshot_restore(snapshot));
                model = earlier;
                memcpy(heard, model.current, sizeof heard);
            }
            compare(caster, is_heard);
        }
        if (has_failed()) {
            printf("seed %d\n", seed);
        }
        OK(kkr_world_destroy(world));
    }
}
