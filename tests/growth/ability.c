#include "growth.h"

static kkr_caster caster_with_abilities(kkr_world world, int count) {
    kkr_caster caster;
    OK(kkr_caster_create(world, NULL, &caster));
    for (int at = 0; at < count; at++) {
        kkr_ability ability;
        OK(kkr_ability_init(&ability, sizeof ability));
        ability.name = numbered("spell", at);
        ability.adds = numbered("busy.with", at);
        OK(kkr_world_define_ability(world, &ability));
        OK(kkr_caster_grant(caster, ability.name));
        OK(kkr_caster_set_cooldown(caster, ability.name, at % 2));
    }
    return caster;
}

GROWTH_TEST(granting_revoking_and_granting_again, 200) {
    kkr_world world = new_world();
    start_counting();
    kkr_caster caster = caster_with_abilities(world, size);
    for (int at = 0; at < size; at++) {
        OK(kkr_caster_revoke(caster, numbered("spell", at)));
    }
    for (int at = 0; at < size; at++) {
        OK(kkr_caster_grant(caster, numbered("spell", at)));
        CHECK_NEAR(kkr_caster_cooldown(caster, numbered("spell", at)), at % 2);
    }
    stop_counting();
}

GROWTH_TEST(saving_and_loading_a_caster_with_many_abilities_and_tags, 200) {
    static uint8_t bytes[1 << 20];
    kkr_world world = new_world();
    kkr_caster caster = caster_with_abilities(world, size);
    kkr_save_key key = {"mage", KKR_INSTANCE(caster)};
    size_t length;
    start_counting();
    for (int at = 0; at < size; at++) {
        OK(kkr_caster_add_tag(caster, numbered("knows.rune", at)));
    }
    OK(kkr_world_save(world, KKR_SAVE_WORLD, &key, 1, bytes, sizeof bytes, &length));
    OK(kkr_world_load(world, &key, 1, bytes, length, NULL));
    stop_counting();
    CHECK_STORY("");
}

GROWTH_TEST(collecting_the_tags_of_a_crowd, 200) {
    kkr_world world = new_world();
    start_counting();
    for (int at = 0; at < size; at++) {
        kkr_caster caster;
        OK(kkr_caster_create(world, NULL, &caster));
        for (int round = 0; round < 4; round++) {
            const char *tag = numbered("marked.by", 4 * at + round);
            OK(kkr_caster_add_tag(caster, tag));
            OK(kkr_caster_remove_tag(caster, tag));
        }
    }
    stop_counting();
}

GROWTH_TEST(loading_and_adding_a_set, 100) {
    char *text = malloc(200 * (size_t)size + 32), *end = text;
    end += sprintf(end, "[attributes]\n");
    for (int at = 0; at < size; at++) {
        end += sprintf(end, "a%d = { value = 1, max = 'a%d' }\n", at, at + 1);
    }
    end += sprintf(end, "a%d = 1\n", size);
    for (int at = 0; at < size; at++) {
        end += sprintf(
            end, "[[effect]]\nname = 'e%d'\n[[ability]]\nname = 'b%d'\nself_effects = 'e%d'\n", at,
            at, at);
    }
    kkr_caster caster;
    kkr_ability_set set;
    OK(kkr_caster_create(new_world(), NULL, &caster));
    start_counting();
    OK(kkr_ability_set_load(text, strlen(text), NULL, &set));
    OK(kkr_caster_add_set(caster, set));
    stop_counting();
    OK(kkr_ability_set_release(set));
    free(text);
}

CONSTANT_COST_TEST(frames_between_the_periods_of_a_crowd, 200) {
    static const char text[] = "[[effect]]\nname = 'rot'\nduration = 9\nperiod = 1";
    kkr_world world = new_world();
    kkr_ability_set set;
    OK(kkr_ability_set_load(text, strlen(text), NULL, &set));
    for (int at = 0; at < size; at++) {
        kkr_caster caster;
        OK(kkr_caster_create(world, NULL, &caster));
        OK(kkr_caster_add_set(caster, set));
        OK(kkr_caster_apply_effect(caster, "rot", NULL));
    }
    run_frames(world, 62);
    start_counting();
    run_frames(world, 30);
    stop_counting();
    OK(kkr_ability_set_release(set));
}
