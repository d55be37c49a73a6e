/* Animset files, with the files that they extend, their templates and their cue tables. */
#include "bundle.h"
#include "round_trip.h"
#include "samples.h"

#include <math.h>

static Text source;
/* The first, and the edited one. */
static kkr_animset animsets[2];

void set_up(void) {}

static kkr_puppet puppet_of(const Scene *scene) { return (kkr_puppet){scene->keys[0].instance.id}; }

static void check_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)user, (void)puppet;
    CHECK(strlen(event->clip) <= 4096 && event->count > 0);
}

static bool create(Scene *scene, bool is_edited) {
    kkr_puppet puppet;
    OK(kkr_puppet_create(scene->world, animsets[is_edited], &puppet));
    OK(kkr_puppet_listen(puppet, check_event));
    scene->keys[scene->count++] = (kkr_save_key){"hero", KKR_INSTANCE(puppet)};
    return true;
}

static void check_pose(kkr_puppet puppet) {
    kkr_pose_entry pose[KKR_MAX_POSE_ENTRIES];
    size_t count = 0;
    double weight = 0;
    OK(kkr_puppet_pose(puppet, pose, sizeof *pose, KKR_MAX_POSE_ENTRIES, &count));
    for (const kkr_pose_entry *entry = pose; entry < pose + count; entry++) {
        CHECK(entry->time >= 0 && isfinite(entry->time) && isfinite(entry->previous_time));
        CHECK(entry->weight >= 0);
        weight += entry->weight;
    }
    CHECK(count <= KKR_MAX_POSE_ENTRIES && weight <= 1 + 1e-6);
}

static kkr_result call(kkr_puppet puppet, uint32_t choice, const char *word) {
    switch (choice) {
    case 0:
        return kkr_puppet_loop(puppet, word, some_loop_options());
    case 1:
        return kkr_puppet_loop_intent(puppet, word, some_loop_options());
    case 2:
        return kkr_puppet_once(puppet, word, some_once_options());
    case 3:
        return kkr_puppet_once_intent(puppet, word, some_once_options());
    case 4:
        return kkr_puppet_set_blend(puppet, word, some_number());
    case 5:
        return kkr_puppet_set_speed(puppet, some_number());
    default:
        return draw(2) ? kkr_puppet_stop_once(puppet, 0) : kkr_puppet_clear_loop(puppet);
    }
}

static void act(Scene *scene) {
    uint32_t choice = draw(7);
    /* Most words name no clip. */
    for (int attempt = 0; attempt < 6 && call(puppet_of(scene), choice, some_word()) < 0;) {
        attempt++;
    }
    check_pose(puppet_of(scene));
}

static bool load(Text text, kkr_animset *out) {
    kkr_load_options options = bundle_options();
    kkr_result result = kkr_animset_load(text.start, text.size, &options, out);
    return result != KKR_ERR_LOAD && OK(result);
}

static bool edit(void) { return load(edited(source), &animsets[1]); }

static void reload(Scene *scene) {
    OK(kkr_world_reload_animset(scene->world, animsets[0], animsets[1]));
}

/* Exported clips must load as the same clips. */
static void check_export(kkr_animset animset) {
    static char texts[2][1 << 18];
    size_t size;
    kkr_animset again;
    OK(kkr_animset_export_clips(animset, texts[0], sizeof *texts, &size));
    if (OK(kkr_animset_load(texts[0], strlen(texts[0]), NULL, &again))) {
        OK(kkr_animset_export_clips(again, texts[1], sizeof *texts, &size));
        CHECK_TEXT(texts[1], texts[0]);
        OK(kkr_animset_release(again));
    }
}

void try_input(const uint8_t *bytes, size_t size) {
    static const Subject subject = {create, act, act, edit, reload};
    source = open_bundle(bytes, size);
    animsets[0].id = animsets[1].id = 0;
    if (load(source, &animsets[0])) {
        check_export(animsets[0]);
        check_round_trips(&subject);
    }
    kkr_animset_release(animsets[0]);
    kkr_animset_release(animsets[1]);
}
