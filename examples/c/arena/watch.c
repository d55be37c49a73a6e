#include "watch.h"

#include "../example.h"

/* The files after WOLF are only named by other files. */
enum { GUARD, PLAYER_SET, GUARD_SET, KNIGHT, WOLF, FILES = 10, LONGEST_PATH = 1024 };

static const char *const NAMES[FILES] = {
    "guard.tree.toml",   "player.abilities.toml",  "guard.abilities.toml",    "knight.animset.toml",
    "wolf.animset.toml", "creature.template.toml", "creature.abilities.toml", "fireball.tree.toml",
    "sprint.tree.toml",  "strike.tree.toml"};

/* A file with errors prints them, and the asset that was there runs on. */
static void reload_tree(kkr_world world, kkr_tree_asset *asset, const File *file) {
    kkr_tree_asset edited;
    if (kkr_tree_asset_load(file->text, file->size, &file->options, &edited) != KKR_OK) {
        return;
    }
    if (kkr_world_reload_tree(world, *asset, edited) != KKR_OK) {
        puts(kkr_last_error());
        check(kkr_tree_asset_release(edited));
        return;
    }
    check(kkr_tree_asset_release(*asset));
    *asset = edited;
}

static void reload_animset(kkr_world world, kkr_animset *animset, const File *file) {
    kkr_animset edited;
    if (kkr_animset_load(file->text, file->size, &file->options, &edited) == KKR_OK) {
        check(kkr_world_reload_animset(world, *animset, edited));
        check(kkr_animset_release(*animset));
        *animset = edited;
    }
}

static void reload_set(kkr_world world, kkr_ability_set *set, const File *file) {
    kkr_ability_set edited;
    if (kkr_ability_set_load(file->text, file->size, &file->options, &edited) == KKR_OK) {
        check(kkr_world_reload_ability_set(world, *set, edited));
        check(kkr_ability_set_release(*set));
        *set = edited;
    }
}

/* A real game asks its engine or its system what has changed. Reading it all works anywhere. */
void arena_watch(Arena *arena, Watch *watch) {
    char paths[FILES][LONGEST_PATH];
    File files[FILES];
    uint64_t hash = 1;
    bool is_whole = true;
    for (int at = 0; at < FILES; at++) {
        snprintf(paths[at], LONGEST_PATH, "%s/%s", watch->folder, NAMES[at]);
        /* An editor that is saving may have removed a file for a moment, or emptied it. */
        is_whole &= try_open_file(&files[at], paths[at]) && files[at].size > 0;
        for (size_t byte = 0; is_whole && byte < files[at].size; byte++) {
            hash = (hash ^ (uint8_t)files[at].text[byte]) * 0x100000001b3u;
        }
    }
    /* Reloading a text that is the same disturbs nothing, so there is no need to know which it was.
     */
    if (is_whole && watch->seen != 0 && hash != watch->seen) {
        files[GUARD].options.schema = arena->guard_schema;
        reload_tree(arena->world, &arena->guard_tree, &files[GUARD]);
        reload_set(arena->world, &arena->player_set, &files[PLAYER_SET]);
        reload_set(arena->world, &arena->guard_set, &files[GUARD_SET]);
        reload_animset(arena->world, &arena->knight, &files[KNIGHT]);
        reload_animset(arena->world, &arena->wolf, &files[WOLF]);
    }
    watch->seen = is_whole ? hash : watch->seen;
    for (int at = 0; at < FILES; at++) {
        close_file(&files[at]);
    }
}
