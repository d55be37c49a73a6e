#include "round_trip.h"

#include "samples.h"

static uint8_t saves[2][1 << 20];

static bool open_scene(Scene *scene, const Subject *subject, bool is_edited) {
    *scene = (Scene){0};
    OK(kkr_world_create(NULL, &scene->world));
    return subject->create(scene, is_edited);
}

static void play(Scene *scene, const Subject *subject, int frames) {
    for (; frames > 0; frames--) {
        for (uint32_t count = draw(4); count > 0; count--) {
            subject->act(scene);
        }
        kkr_world_update(scene->world, draw(4) ? 0.1 : some_seconds());
    }
}

static void check_replay(Scene *scene, const Subject *subject) {
    kkr_snapshot before, after;
    uint64_t drawn_before = drawn;
    OK(kkr_snapshot_create(scene->world, &before));
    play(scene, subject, 4);
    OK(kkr_snapshot_create(scene->world, &after));
    OK(kkr_snapshot_restore(before));
    drawn = drawn_before;
    play(scene, subject, 4);
    CHECK_TEXT(kkr_snapshot_diff(after), "");
}

/* 0 if it does not fit. */
static size_t save(const Scene *scene, uint8_t *out) {
    size_t size = 0;
    kkr_result result = kkr_world_save(scene->world, KKR_SAVE_WORLD, scene->keys, scene->count, out,
                                       sizeof *saves, &size);
    return result != KKR_ERR_FULL && OK(result) ? size : 0;
}

static void load_elsewhere(const Subject *subject, size_t size, bool is_edited) {
    Scene scene;
    if (open_scene(&scene, subject, is_edited) && size > 0) {
        kkr_result result =
            kkr_world_load(scene.world, scene.keys, scene.count, saves[0], size, NULL);
        if (!is_edited && OK(result)) {
            CHECK_INT(save(&scene, saves[1]), size);
        }
        play(&scene, subject, 3);
    }
    OK(kkr_world_destroy(scene.world));
}

void check_round_trips(const Subject *subject) {
    Scene scene;
    if (open_scene(&scene, subject, false)) {
        if (draw(2)) {
            OK(kkr_world_start_trace(scene.world, NULL));
        }
        subject->start(&scene);
        play(&scene, subject, 8);
        check_replay(&scene, subject);
        kkr_instance_describe(scene.keys[0].instance);
        size_t size = save(&scene, saves[0]);
        load_elsewhere(subject, size, false);
        if (subject->edit()) {
            load_elsewhere(subject, size, true);
            subject->reload(&scene);
            play(&scene, subject, 4);
        }
        kkr_world_trace(scene.world);
    }
    OK(kkr_world_destroy(scene.world));
}
