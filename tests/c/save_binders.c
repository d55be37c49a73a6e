/* Binders in saves, after a patch has changed their states. */
#include "binders.h"
#include "saves.h"

static kkr_world world;

/* Saves a binder of `count` states that is in `state`. `name` is that state's name, or null. */
static void save_door(int32_t count, int32_t state, const char *name) {
    kkr_binder door;
    world = new_world();
    OK(kkr_binder_create(world, count, NULL, &door));
    OK(kkr_binder_set_state_name(door, state, name ? name : ""));
    OK(kkr_binder_request(door, state));
    run_frames(world, 1);
    OK(SAVE(world, KEY("door", door)));
}

static kkr_binder new_door(int32_t count) {
    kkr_binder door;
    OK(kkr_binder_create(world, count, NULL, &door));
    return door;
}

TEST(a_state_that_is_found_by_its_number_is_reported_if_the_count_has_changed) {
    const char *stories[] = {"dropped state 1", "", "added state 1"};
    save_door(3, 1, NULL);
    for (int32_t count = 2; count <= 4; count++) {
        kkr_binder door = new_door(count);
        OK(LOAD(world, KEY("door", door)));
        CHECK_STORY(stories[count - 2]);
        CHECK_INT(kkr_binder_state(door), 1);
    }
    kkr_save_key key = KEY("door", new_door(4));
    OK(kkr_world_load(world, &key, 1, latest_save.bytes, latest_save.size, NULL));
    CHECK_CONTAINS(story(), "the binder has 4 states where it had 3");
}

TEST(a_state_that_is_found_by_its_name_needs_no_report) {
    save_door(2, 1, "Open");
    kkr_binder door = new_door(3);
    OK(kkr_binder_set_state_name(door, 2, "Open"));
    OK(LOAD(world, KEY("door", door)));
    CHECK_STORY("");
    CHECK_INT(kkr_binder_state(door), 2);
}

TEST(a_renamed_state_is_found_by_its_former_name_unless_that_name_is_in_use) {
    save_door(2, 1, "Open");
    kkr_binder door = new_door(3), clone;
    OK(kkr_binder_set_state_name(door, 2, "Ajar"));
    OK(kkr_binder_add_former_state_name(door, 2, "Open"));
    OK(kkr_binder_clone(door, NULL, &clone));
    OK(LOAD(world, KEY("door", clone)));
    CHECK_STORY("renamed state Open");
    CHECK_INT(kkr_binder_state(clone), 2);

    OK(kkr_binder_set_state_name(door, 0, "Open"));
    OK(LOAD(world, KEY("door", door)));
    CHECK_STORY("");
    CHECK_INT(kkr_binder_state(door), 0);
}

TEST(a_state_that_was_saved_with_no_name_is_found_by_its_former_number) {
    save_door(2, 1, NULL);
    kkr_binder door = new_door(3);
    OK(kkr_binder_add_former_state_name(door, 2, "1"));
    OK(LOAD(world, KEY("door", door)));
    CHECK_STORY("renamed state 1");
    CHECK_INT(kkr_binder_state(door), 2);
}

TEST(a_former_name_belongs_to_one_state) {
    world = new_world();
    kkr_binder door = new_door(3);
    OK(kkr_binder_add_former_state_name(door, 2, "Open"));
    REFUSED(kkr_binder_add_former_state_name(door, 1, "Open"), KKR_ERR_ARGUMENT, "state 2");
    REFUSED(kkr_binder_add_former_state_name(door, 1, ""), KKR_ERR_ARGUMENT, "empty");
    REFUSED(kkr_binder_add_former_state_name(door, 3, "Shut"), KKR_ERR_ARGUMENT, "out of range");
    OK(kkr_binder_reset(door, 2));
    OK(kkr_binder_add_former_state_name(door, 1, "Open"));
}
