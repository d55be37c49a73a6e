/* What holds for every save of a random world. */
#define _POSIX_C_SOURCE 200809L

#include "../envelopes.h"
#include "../save_game.h"

#include <signal.h>
#include <unistd.h>

enum { FRAMES_AFTER = 40 };

/* A saved game, and the record of what came next. */
typedef struct {
    int seed;
    HostState host;
    uint64_t future;
    Save save;
} Trial;

static Trial trial;

static uint64_t record_future(void) {
    save_game.record = 0;
    play_save_game(FRAMES_AFTER);
    return save_game.record;
}

static void make_trial(int seed) {
    trial.seed = seed;
    begin_save_game((uint64_t)seed);
    play_save_game(3 + seed % 60);
    uint64_t hash = kkr_world_hash(save_game.world);
    trial.host = save_save_game(&trial.save);
    CHECK(kkr_world_hash(save_game.world) == hash);
    trial.future = record_future();
    close_save_game();
}

static void check_trial(void) {
    static Save again;
    open_save_game(12345);
    OK(load_save_game(&trial.save, trial.host));
    CHECK_TEXT(save_game.last_change, "");
    save_save_game(&again);
    CHECK(again.size == trial.save.size && !memcmp(again.bytes, trial.save.bytes, again.size));
    CHECK(record_future() == trial.future);
    close_save_game();
    if (has_failed()) {
        printf("  seed %d\n", trial.seed);
    }
}

static void check_trials(FILE *file) {
    int count = 0;
    while (!has_failed() && fread(&trial, sizeof trial, 1, file) == 1) {
        check_trial();
        count++;
    }
    CHECK(count > 0);
}

/* The test runs this program again, which finds itself on the other end of a pipe. */
TEST(a_world_loaded_in_a_fresh_process_has_the_same_future) {
    load_save_game_assets();
    if (getenv("KKR_TEST_LOADS")) {
        check_trials(stdin);
        return;
    }
    FILE *other = NULL;
#ifdef __linux__
    char program[1024] = "";
    CHECK(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    setenv("KKR_TEST_LOADS", program, 1);
    /* Under an emulator or another loader, only our starter knows the command. */
    setenv("KKR_TEST_COMMAND", "\"$KKR_TEST_LOADS\"", 0);
    other = popen("eval \"$KKR_TEST_COMMAND\" a_world_loaded_in_a_fresh_process", "w");
    unsetenv("KKR_TEST_LOADS");
    CHECK(other);
    signal(SIGPIPE, SIG_IGN);
#endif
    /* These reach a hole among the ids of trees, and a fraction that a time scale has left. */
    static const int rare[] = {189, 291};
    for (int at = 0; at < seeds(100) && !has_failed(); at++) {
        make_trial(at < (int)COUNT_OF(rare) ? rare[at] : at);
        if (other) {
            fwrite(&trial, sizeof trial, 1, other);
        } else {
            check_trial();
        }
    }
#ifdef __linux__
    CHECK_INT(pclose(other), 0);
#endif
}

TEST(a_running_world_can_load_an_earlier_save_of_itself) {
    load_save_game_assets();
    for (int seed = 0; seed < seeds(40) && !has_failed(); seed++) {
        static Save again;
        begin_save_game((uint64_t)seed);
        play_save_game(30);
        trial.host = save_save_game(&trial.save);
        int owed = save_game.owed;
        play_save_game(20);
        if (memcmp(trial.host.is_gone, save_game.host.is_gone, sizeof trial.host.is_gone) == 0) {
            save_game.owed = 0;
            OK(load_save_game(&trial.save, trial.host));
            CHECK_TEXT(save_game.last_change, "");
            CHECK_INT(save_game.owed, owed);
            save_save_game(&again);
            CHECK_INT(again.size, trial.save.size);
            play_save_game(20);
        }
        close_save_game();
    }
}

TEST(reloading_the_same_text_changes_no_state_and_exits_nothing) {
    load_save_game_assets();
    kkr_tree_asset first = save_game.guard;
    load_save_game_assets();
    for (int seed = 0; seed < seeds(20) && !has_failed(); seed++) {
        kkr_tree_asset assets[] = {save_game.guard, first};
        begin_save_game((uint64_t)seed);
        for (int round = 0; round < 20; round++) {
            play_save_game(3);
            char before[2048];
            kkr_instance tree = save_game.keys[1].instance;
            snprintf(before, sizeof before, "%s", kkr_instance_describe(tree));
            uint64_t record = save_game.record;
            OK(kkr_world_reload_tree(save_game.world, assets[round % 2], assets[1 - round % 2]));
            CHECK(save_game.record == record);
            CHECK_TEXT(kkr_instance_describe(tree), before);
        }
        close_save_game();
    }
}

static void seal(Save *save) { seal_save(save->bytes, save->size); }

/* Changes a byte, or puts the largest time or the largest number where one begins. */
static void tamper(Save *save, uint64_t *random) {
    uint8_t *at = save->bytes + 16 + random_below(random, (uint32_t)save->size - 21);
    uint32_t how = random_below(random, 6);
    if (how < 4) {
        *at = (uint8_t)(how == 0 ? random_below(random, 256) : how == 1 ? *at + 1u : how - 2);
        return;
    }
    uint8_t *last = at, *end = save->bytes + save->size;
    while (*last & 0x80 && last + 5 < end) {
        last++;
    }
    size_t length = how == 4 ? 9 : 5;
    memmove(at + length, last + 1, (size_t)(end - last - 1));
    memset(at, 0xff, length);
    at[length - 1] = how == 4 ? 0x3f : 0x0f;
    save->size += length - (size_t)(last + 1 - at);
}

TEST(a_forged_save_is_refused_or_runs_and_never_harms) {
    load_save_game_assets();
    int loaded = 0, refused = 0;
    /* Among these is one that makes a stand-in of a targeter that aims. */
    for (int seed = 3000; seed < 3000 + seeds(600) && !has_failed(); seed++) {
        static Save forged;
        uint64_t random = (uint64_t)seed;
        if (seed % 50 == 0) {
            make_trial(seed + 20);
        }
        forged = trial.save;
        for (uint32_t count = 1 + random_below(&random, 2); count > 0; count--) {
            tamper(&forged, &random);
        }
        seal(&forged);
        open_save_game(1);
        kkr_result result = load_save_game(&forged, trial.host);
        if (result == KKR_OK) {
            loaded++;
            play_save_game(8);
        } else {
            refused++;
            REFUSED(result, KKR_ERR_LOAD, "malformed");
        }
        close_save_game();
        if (has_failed()) {
            printf("  seed %d\n", seed);
        }
    }
    CHECK(loaded > 0 && refused > 0);
}

TEST(a_save_of_a_newer_version_is_refused) {
    load_save_game_assets();
    make_trial(1);
    put_number(trial.save.bytes + 4, 3, 4);
    seal(&trial.save);
    open_save_game(1);
    REFUSED(load_save_game(&trial.save, trial.host), KKR_ERR_LOAD, "version 3");
    close_save_game();
}

TEST(a_list_that_claims_more_than_there_is_allocates_next_to_nothing) {
    static const uint8_t claim[] = {'K', 'K', 'R', 'S', 1, [17] = 0xff, 0xff, 0xff, 0xff, 0x7f};
    memcpy(trial.save.bytes, claim, sizeof claim);
    trial.save.size = sizeof claim + 4;
    seal(&trial.save);
    kkr_world world = new_world();
    size_t before = allocations();
    REFUSED(kkr_world_load(world, NULL, 0, trial.save.bytes, trial.save.size, NULL), KKR_ERR_LOAD,
            "ends early");
    CHECK(allocations() - before < 20);
}
