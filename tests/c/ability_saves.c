#include "ability_saves.h"

static uint8_t bytes[1 << 16];
static size_t size;

void save_caster(kkr_world world, kkr_caster caster) {
    kkr_save_key key = {"hero", KKR_INSTANCE(caster)};
    OK(kkr_world_save(world, KKR_SAVE_WORLD, &key, 1, bytes, sizeof bytes, &size));
    clear_story();
}

static void note_kind_and_name(void *user, const kkr_save_change *change) {
    const char *kind = change->kind == KKR_SAVE_RENAMED ? "renamed"
                       : change->kind == KKR_SAVE_ADDED ? "added"
                                                        : "dropped";
    (void)user;
    note("%s %s %s", kind, change->subject, change->name);
}

void load_caster(kkr_world world, kkr_caster caster) {
    kkr_save_key key = {"hero", KKR_INSTANCE(caster)};
    kkr_world_load_options options;
    OK(kkr_world_load_options_init(&options, sizeof options));
    options.on_change = note_kind_and_name;
    OK(kkr_world_load(world, &key, 1, bytes, size, &options));
}
