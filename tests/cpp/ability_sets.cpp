// Ability sets, attributes and effects.
#include "support.hpp"

static const char *const MAGE_SET = R"(
attributes = { health = 50, mana = 10 }
ability = [{ name = "bolt", cost = { mana = 8 }, cooldown = 1, charges = 2 }]
[[effect]]
name = "wound"
changes = [{ attribute = "health", add = "-args.power" }]
[[effect]]
name = "weak"
duration = 2
modifiers = [{ attribute = "health", multiply = 0.5 }]
adds = ["state.weak"]
)";

TEST(a_caster_has_the_attributes_effects_and_abilities_of_its_set) {
    const auto world = kkr::World::create();
    const auto set = kkr::AbilitySet::load(MAGE_SET);
    DONE(world.add_set(set));
    kkr::CasterOptions options;
    options.owner = 7;
    const auto caster = world.create_caster(options);
    CHECK(world.caster_of(7) == caster);
    DONE(caster.add_set(set));
    DONE(caster.set_attribute_base("health", 40));
    DONE(caster.apply_effect("wound", {{"power", 10.0}}, caster));
    DONE(caster.apply_effect("weak"));
    CHECK(caster.attribute("health") == 15 && caster.attribute_base("health") == 30);
    CHECK(caster.effect_stacks("weak") == 1 && caster.tag_count("state.weak") == 1);
    CHECK(caster.attributes().size() == 2 && caster.effects()[0].left == 2);
    DONE(caster.remove_effect("weak"));

    DONE(caster.activate_with("bolt", {{"power", 1.0}}));
    CHECK(caster.charges("bolt") == 1 && caster.abilities()[0].max_charges == 2);
    kkr::Refusal why = kkr::Refusal::none;
    caster.activate("bolt", kkr::Source::code, &why);
    CHECK(why == kkr::Refusal::cost);
    CHECK_TEXT(caster.lacking_attribute("bolt"), "mana");
    CHECK(caster.release_ability("bolt").ignored());
    DONE(caster.remove_set(set));
    DONE(caster.grant_at_start("bolt"));
}

TEST(a_hook_hears_each_change_of_a_caster) {
    const auto world = kkr::World::create();
    kkr::AbilityHooks hooks;
    hooks.changed = [](const kkr::CasterChange &change) {
        CHECK(change.kind == kkr::CasterChangeKind::attribute);
        note("%s %g", change.name, change.after);
    };
    const auto set = kkr::AbilitySet::load(MAGE_SET);
    const auto caster = world.create_caster();
    DONE(caster.add_set(set));
    DONE(world.set_ability_hooks(hooks));
    DONE(caster.set_attribute_base("mana", 3));
    CHECK_STORY("mana 3");
}
