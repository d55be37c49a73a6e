/* A seeded game of all four parts, whose callbacks record what they see and call back in. */
#ifndef SAVE_GAME_H
#define SAVE_GAME_H

#include "harness.h"

enum { CHARACTERS = 3, PARTS = 4, SLOTS = 12, LARGEST_SAVE = 1 << 14 };

typedef struct {
    size_t size;
    uint8_t bytes[LARGEST_SAVE];
} Save;

/* What the game must save beside the library's bytes. */
typedef struct {
    uint64_t random;
    bool is_gone[CHARACTERS * PARTS];
} HostState;

typedef struct {
    kkr_world world;
    kkr_schema schema;
    kkr_tree_asset guard;
    HostState host;
    kkr_save_key keys[CHARACTERS * PARTS];
    /* A hash of every callback and read so far. */
    uint64_t record;
    /* Enters and restores, less exits. */
    int owed;
    /* What the last load has reported last. */
    char last_change[256];
} SaveGame;

extern SaveGame save_game;

/* Loads the files, once for a test. */
void load_save_game_assets(void);
/* Creates all instances, and starts none. */
void open_save_game(uint64_t seed);
/* Also links, grants and starts them, which a game that loads leaves to the save. */
void begin_save_game(uint64_t seed);
void play_save_game(int frames);
HostState save_save_game(Save *save);
/* Destroys the instances that were gone, and loads the rest. */
kkr_result load_save_game(const Save *save, HostState host);
/* Checks that enters and exits have paired. */
void close_save_game(void);

#endif
