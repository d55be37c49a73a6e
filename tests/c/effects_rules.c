/* Attributes, and what effects do to them. */
#include "effects.h"

#include <math.h>

#define HEALTH                                                                                     \
    "[attributes]\nhealth = { value = 100, min = 0, max = 'max_health' }\n"                        \
    "max_health = 100\nspeed = 4\narmour = 100\n"
#define EFFECT(name, rest) "[[effect]]\nname = '" name "'\n" rest "\n"
#define BURN                                                                                       \
    EFFECT("burn", "duration = 3\nperiod = 1\nmax_stacks = 2\nadds = ['state.burning']\n"          \
                   "changes = [{ attribute = 'health', add = -5 }]\nblocked_by = ['immune.fire']")
#define LASTING(name, modifier)                                                                    \
    EFFECT(name, "duration = 1\nmax_stacks = 2\nmodifiers = [{ attribute = " modifier " }]")

static kkr_world world;
static kkr_caster hero;

static void set_up(const char *text) {
    world = new_world();
    hero = caster_with(world, 1, text);
}

TEST(the_current_value_is_the_base_plus_the_adds_times_the_factors_or_the_newest_set) {
    set_up(HEALTH LASTING("boots", "'speed', add = 1") LASTING("haste", "'speed', multiply = 2")
               LASTING("root", "'speed', set = 0") LASTING("slide", "'speed', set = 9"));
    OK(APPLY(hero, "haste"));
    OK(APPLY(hero, "boots"));
    CHECK_ATTRIBUTE(hero, "speed", 10);
    OK(APPLY(hero, "haste"));
    OK(APPLY(hero, "boots"));
    CHECK_ATTRIBUTE(hero, "speed", 24);
    OK(APPLY(hero, "root"));
    OK(APPLY(hero, "slide"));
    CHECK_ATTRIBUTE(hero, "speed", 9);
    OK(APPLY(hero, "root"));
    CHECK_ATTRIBUTE(hero, "speed", 0);
    CHECK_NEAR(kkr_caster_attribute_base(hero, "speed"), 4);
    OK(kkr_caster_remove_effect(hero, "root"));
    IGNORED(kkr_caster_remove_effect(hero, "root"));
    CHECK_ATTRIBUTE(hero, "speed", 9);
    run_frames(world, 60);
    CHECK_ATTRIBUTE(hero, "speed", 4);
}

TEST(health_does_not_come_back_with_a_lost_bonus_to_its_maximum) {
    set_up(HEALTH EFFECT("vigour",
                         "duration = 1\nmodifiers = { attribute = 'max_health', add = 50 }"));
    OK(APPLY(hero, "vigour"));
    OK(kkr_caster_set_attribute_base(hero, "health", 999));
    OK(APPLY(hero, "vigour"));
    CHECK_ATTRIBUTE(hero, "health", 150);
    run_frames(world, 60);
    OK(APPLY(hero, "vigour"));
    CHECK_ATTRIBUTE(hero, "health", 100);
}

TEST(a_periodic_effect_counts_whole_periods_keeps_its_rhythm_and_reports_each_change) {
    set_up(HEALTH BURN);
    note_changes(world, NULL);
    OK(APPLY(hero, "burn"));
    CHECK_STORY("burn began, state.burning count 1");
    run_frames(world, 90);
    CHECK_STORY("health 100 to 95 by burn");
    OK(APPLY(hero, "burn"));
    OK(APPLY(hero, "burn"));
    CHECK_STORY("burn again 2, burn again 2");
    run_frames(world, 29);
    CHECK_STORY("");
    OK(kkr_world_update(world, 100));
    CHECK_STORY("health 95 to 85 by burn, health 85 to 75 by burn, health 75 to 65 by burn, "
                "burn ended, state.burning count 0");
    OK(APPLY(hero, "burn"));
    run_frames(world, 180);
    CHECK_ATTRIBUTE(hero, "health", 50);
    CHECK_INT(kkr_caster_effect_stacks(hero, "burn"), 0);
}

TEST(an_amount_is_worked_out_once_from_the_source_the_target_and_the_arguments) {
    set_up(HEALTH);
    kkr_caster spider =
        caster_with(world, 7,
                    "[attributes]\nvenom = 6\n" EFFECT(
                        "poison", "duration = 'args.power / 5'\nperiod = 1\nchanges = [\n"
                                  "{ attribute = 'health', add = '-(args.power + source.venom) * "
                                  "100 / (100 + target.armour)' },\n"
                                  "{ attribute = 'shell', add = -1 }]"));
    kkr_field power = {"power", kkr_value_int(10)};
    kkr_effect_options options;
    OK(kkr_effect_options_init(&options, sizeof options));
    options.source = spider, options.args = &power, options.arg_count = 1;
    OK(kkr_caster_apply_effect(hero, "poison", &options));
    OK(kkr_caster_destroy(spider));
    OK(kkr_caster_set_attribute_base(hero, "armour", 0));
    run_frames(world, 30);

    kkr_effect_status poison;
    size_t count;
    OK(kkr_caster_effects(hero, &poison, sizeof poison, 1, &count));
    CHECK(count == 1 && poison.source == 7 && poison.left == 1.5 && poison.duration == 2);
    run_frames(world, 200);
    CHECK_ATTRIBUTE(hero, "health", 84);
    CHECK_STORY("");
    OK(APPLY(hero, "poison"));
    CHECK_CONTAINS(story(), "args.power was not given");
}

TEST(tags_block_an_effect_a_cleanse_removes_it_and_a_stun_cancels) {
    set_up(HEALTH BURN EFFECT("douse", "needs = 'state.burning'\nremoves = ['state']") EFFECT(
        "stun", "cancels = 'move'") "[[ability]]\nname = 'run'\ntags = 'move.fast'\nheld = true");
    IGNORED(APPLY(hero, "douse"));
    OK(kkr_caster_add_tag(hero, "immune.fire.total"));
    IGNORED(APPLY(hero, "burn"));
    OK(kkr_caster_remove_tag(hero, "immune.fire.total"));
    OK(APPLY(hero, "burn"));
    OK(kkr_caster_add_tag(hero, "state.wet"));
    CHECK_INT(kkr_caster_tag_count(hero, "state"), 2);
    OK(APPLY(hero, "douse"));
    CHECK(!kkr_caster_has_tag(hero, "state.burning"));
    OK(ACTIVATE(hero, "run"));
    OK(APPLY(hero, "stun"));
    CHECK(kkr_caster_activation(hero, "run").id == 0);
}

TEST(wrong_names_and_numbers_are_refused_and_change_nothing) {
    set_up(HEALTH BURN);
    uint64_t hash = kkr_world_hash(world);
    REFUSED(APPLY(hero, "brun"), KKR_ERR_ARGUMENT, "did you mean \"burn\"");
    REFUSED(kkr_caster_remove_effect(hero, "frost"), KKR_ERR_ARGUMENT, "frost");
    REFUSED(kkr_caster_set_attribute_base(hero, "helth", 1), KKR_ERR_ARGUMENT,
            "did you mean \"health\"");
    REFUSED(kkr_caster_set_attribute_base(hero, "health", NAN), KKR_ERR_ARGUMENT, "finite");
    REFUSED(kkr_caster_add_set(hero, (kkr_ability_set){0}), KKR_ERR_HANDLE, "ability set");
    kkr_effect_options options;
    OK(kkr_effect_options_init(&options, sizeof options));
    options.source = caster_with(new_world(), 2, "");
    REFUSED(kkr_caster_apply_effect(hero, "burn", &options), KKR_ERR_HANDLE, "another world");
    CHECK(kkr_world_hash(world) == hash);
}

TEST(two_different_definitions_of_one_name_are_refused) {
    set_up(HEALTH BURN);
    kkr_caster other = caster_with(world, 2, "[attributes]\nhealth = 5\n" BURN);
    kkr_ability_set same = load_set(HEALTH BURN, NULL), hotter = load_set(EFFECT("burn", ""), NULL);
    IGNORED(kkr_caster_add_set(hero, same));
    REFUSED(kkr_caster_add_set(other, same), KKR_ERR_ARGUMENT, "attribute \"health\"");
    REFUSED(kkr_caster_add_set(hero, hotter), KKR_ERR_ARGUMENT, "effect \"burn\"");
    OK(kkr_caster_remove_set(hero, same));
    REFUSED(kkr_caster_set_attribute_base(hero, "health", 1), KKR_ERR_ARGUMENT, "no attribute");
    OK(kkr_ability_set_release(same));
    OK(kkr_ability_set_release(hotter));
}

TEST(overflows_and_years_of_short_periods_give_finite_values) {
    set_up("[attributes]\ngold = 0\nluck = 1e300\n" EFFECT(
        "interest",
        "duration = 'infinite'\nperiod = 0.001\nchanges = [{ attribute = 'gold', add = 1 }, "
        "{ attribute = 'luck', multiply = 1e300 }]\nmodifiers = { attribute = 'luck', multiply = 0 "
        "}"));
    OK(APPLY(hero, "interest"));
    OK(kkr_world_update(world, 1e8));
    CHECK_ATTRIBUTE(hero, "gold", 1e11);
    CHECK_ATTRIBUTE(hero, "luck", 0);
    CHECK(isfinite(kkr_caster_attribute_base(hero, "luck")));
}

static void revive_once(const kkr_caster_change *change) {
    if (change->kind == KKR_CHANGED_ATTRIBUTE && change->after == 0) {
        OK(kkr_caster_set_attribute_base(change->caster, "health", 1));
    }
}

static void never_rest(const kkr_caster_change *change) {
    clear_story();
    kkr_caster_set_attribute_base(change->caster, "speed", change->after + 1);
}

static void destroy_the_caster(const kkr_caster_change *change) {
    OK(kkr_caster_destroy(change->caster));
}

TEST(the_changed_hook_may_call_anything_and_hears_changes_in_order) {
    set_up(HEALTH BURN);
    note_changes(world, revive_once);
    OK(kkr_caster_set_attribute_base(hero, "health", -5));
    CHECK_STORY("health 100 to 0, health at min, health 0 to 1");
    note_changes(world, never_rest);
    OK(kkr_caster_set_attribute_base(hero, "speed", 5));
    CHECK_CONTAINS(story(), "keep answering");
    clear_story();
    note_changes(world, destroy_the_caster);
    OK(APPLY(hero, "burn"));
    CHECK_STORY("burn began");
    CHECK(kkr_world_caster_of(world, 1).id == 0);
}

TEST(effects_roll_back_show_in_the_diff_and_are_traced) {
    set_up(HEALTH BURN);
    OK(kkr_world_start_trace(world, NULL));
    kkr_snapshot unhurt, burning;
    OK(kkr_snapshot_create(world, &unhurt));
    OK(APPLY(hero, "burn"));
    run_frames(world, 100);
    OK(kkr_snapshot_create(world, &burning));
    OK(kkr_caster_set_attribute_base(hero, "health", 62));
    CHECK_CONTAINS(kkr_snapshot_diff(burning), "health's base");
    CHECK_CONTAINS(kkr_instance_describe(KKR_INSTANCE(hero)), "health = 62\n");
    CHECK_CONTAINS(kkr_world_trace(world),
                   "\"attribute\":\"health\",\"from\":100,\"to\":95,\"base\":95,"
                   "\"cause\":\"period\",\"by\":\"burn\",\"source\":0");
    OK(kkr_snapshot_restore(unhurt));
    CHECK(!kkr_caster_has_tag(hero, "state.burning"));
    OK(kkr_snapshot_restore(burning));
    run_frames(world, 100);
    CHECK_ATTRIBUTE(hero, "health", 85);
}

TEST(applying_and_counting_effects_allocates_nothing_once_warm) {
    watch_allocations();
    set_up(HEALTH BURN);
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    size_t before = 0;
    for (int round = 0; round < 3; round++) {
        before = allocations();
        OK(APPLY(hero, "burn"));
        OK(kkr_snapshot_retake(snapshot));
        run_frames(world, 200);
        OK(kkr_snapshot_restore(snapshot));
    }
    CHECK_INT(allocations() - before, 0);
}
