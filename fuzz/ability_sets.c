/* Ability sets, with the sets that they extend and the trees of their abilities. */
#include "bundle.h"
#include "round_trip.h"
#include "samples.h"

#include <math.h>

static Text source;
/* The first set, and the edited set. */
static kkr_ability_set sets[2];

void set_up(void) {}

static kkr_caster caster_of(const Scene *scene) { return (kkr_caster){scene->keys[0].instance.id}; }

static void check_change(void *user, const kkr_caster_change *change) {
    (void)user;
    CHECK(isfinite(change->after) && isfinite(change->base) && *change->name);
}

/* The caster is the only object, so it is its own target. */
static size_t find_the_caster(void *user, const kkr_overlap_query *query, kkr_nearby *out,
                              size_t room) {
    (void)user, (void)room;
    *out = (kkr_nearby){1, query->center};
    return 1;
}

static bool create(Scene *scene, bool is_edited) {
    kkr_ability_hooks hooks;
    OK(kkr_ability_hooks_init(&hooks, sizeof hooks));
    hooks.overlap = find_the_caster;
    hooks.changed = draw(2) ? check_change : NULL;
    OK(kkr_world_set_ability_hooks(scene->world, &hooks));
    kkr_caster_options options;
    kkr_caster caster;
    OK(kkr_caster_options_init(&options, sizeof options));
    options.owner = 1;
    OK(kkr_caster_create(scene->world, &options, &caster));
    scene->keys[scene->count++] = (kkr_save_key){"hero", KKR_INSTANCE(caster)};
    return OK(kkr_caster_add_set(caster, sets[is_edited]));
}

static kkr_result call(kkr_caster caster, uint32_t choice, const char *word) {
    kkr_field argument = {some_word(), kkr_value_float(some_number())};
    kkr_effect_options options;
    OK(kkr_effect_options_init(&options, sizeof options));
    options.source = caster, options.args = &argument, options.arg_count = 1;
    switch (choice) {
    case 0:
    case 1:
        return kkr_caster_apply_effect(caster, word, &options);
    case 2:
    case 3:
        return kkr_caster_activate_with(caster, word, KKR_SOURCE_CODE, &argument, 1, NULL);
    case 4:
        return kkr_caster_remove_effect(caster, word);
    case 5:
        return kkr_caster_set_attribute_base(caster, word, some_number());
    case 6:
        return draw(2) ? kkr_caster_release(caster, word)
                       : kkr_caster_set_cooldown(caster, word, some_seconds());
    default:
        return kkr_caster_confirm(caster);
    }
}

static void act(Scene *scene) {
    kkr_attribute_status all[16];
    size_t count = 0;
    uint32_t choice = draw(8);
    /* Most words name nothing of the right kind. */
    for (int attempt = 0; attempt < 12 && call(caster_of(scene), choice, some_word()) < 0;) {
        attempt++;
    }
    kkr_caster_attributes(caster_of(scene), all, sizeof *all, COUNT_OF(all), &count);
    for (const kkr_attribute_status *it = all; it < all + count && it < all + COUNT_OF(all); it++) {
        CHECK(isfinite(it->current) && it->current >= it->min && it->base >= it->min);
        CHECK(it->min > it->max || (it->current <= it->max && it->base <= it->max));
    }
}

static bool load(Text text, kkr_ability_set *out) {
    kkr_load_options options = bundle_options();
    kkr_result result = kkr_ability_set_load(text.start, text.size, &options, out);
    return result != KKR_ERR_LOAD && OK(result);
}

static bool edit(void) { return load(edited(source), &sets[1]); }

static void reload(Scene *scene) {
    CHECK(kkr_world_reload_ability_set(scene->world, sets[0], sets[1]) >= 0);
}

void try_input(const uint8_t *bytes, size_t size) {
    static const Subject subject = {create, act, act, edit, reload};
    source = open_bundle(bytes, size);
    sets[0].id = sets[1].id = 0;
    if (load(source, &sets[0])) {
        check_round_trips(&subject);
    }
    kkr_ability_set_release(sets[0]);
    kkr_ability_set_release(sets[1]);
}
