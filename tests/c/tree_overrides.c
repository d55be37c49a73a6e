/* The values that an override gives to its parameters belong to the instance. */
#include "tree_story.h"

#define HOST                                                                                       \
    "state = [{ path = 'Fight', link = 'Fists', tag = 'weapon' },"                                 \
    "  { path = 'Fists', type = 'subtree' }]"
#define BOW(declaration, name)                                                                     \
    "params = { " declaration " }\n"                                                               \
    "state = [{ path = 'Draw', tasks = [{ task = 'wait', seconds.bind = 'params." name "' }],"     \
    "  transitions = [{ on = 'succeeded', to = 'Shot' }] }, { path = 'Shot' }]"

static kkr_tree_asset host, bow;

static kkr_result give_bow(kkr_tree tree, double draw) {
    return kkr_tree_set_override(tree, "weapon", bow, &(kkr_field){"draw", kkr_value_float(draw)},
                                 1);
}

static void begin_with_bow(double draw) {
    host = load_tree(story_schema(), HOST, NULL);
    bow = load_tree(story_schema(), BOW("draw = 1.0", "draw"), NULL);
    prepare_asset(host);
    OK(give_bow(the_tree, draw));
    OK(kkr_tree_start(the_tree, 1));
}

TEST(trees_with_one_override_each_read_their_own_value) {
    begin_with_bow(2);
    kkr_tree slow;
    OK(kkr_tree_create(the_world, host, NULL, &slow));
    OK(give_bow(slow, 4));
    OK(kkr_tree_start(slow, 1));
    ticks(3);
    CHECK_TEXT(kkr_tree_state(the_tree), "Fight/Shot");
    CHECK_TEXT(kkr_tree_state(slow), "Fight/Draw");
    ticks(1);
    CHECK_TEXT(kkr_tree_state(slow), "Fight/Shot");
}

TEST(another_value_starts_the_link_anew_and_rolls_back) {
    begin_with_bow(3);
    IGNORED(give_bow(the_tree, 3));
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(the_world, &snapshot));
    OK(give_bow(the_tree, 5));
    CHECK_CONTAINS(kkr_snapshot_diff(snapshot), "tree 0");
    CHECK_TICKS(6,
                "0: +Fight, +Fight/Draw, 1: -Fight/Draw, +Fight/Draw, 6: -Fight/Draw, +Fight/Shot");
    OK(kkr_snapshot_restore(snapshot));
    OK(kkr_tree_restart(the_tree));
    clear_story();
    CHECK_TICKS(3, "3: -Fight/Draw, +Fight/Shot");
}

TEST(the_value_of_an_override_follows_its_parameter_through_a_reload) {
    begin_with_bow(3);
    OK(kkr_world_reload_tree(the_world, host, load_tree(story_schema(), HOST, NULL)));
    CHECK_TICKS(1, "0: +Fight, +Fight/Draw");
    const char *renamed = BOW("aim = { value = 1.0, formerly = 'draw' }", "aim");
    OK(kkr_world_reload_tree(the_world, bow, load_tree(story_schema(), renamed, NULL)));
    clear_story();
    CHECK_TICKS(3, "4: -Fight/Draw, +Fight/Shot");
}

TEST(an_override_with_its_own_value_takes_little_memory) {
    enum { TREES = 500 };
    static kkr_tree trees[TREES];
    meter_library(64 << 20);
    begin_with_bow(1);
    kkr_world world = new_world();
    OK(kkr_tree_create_many(world, host, NULL, TREES, NULL, trees));
    size_t before = bytes_held();
    for (int at = 0; at < TREES; at++) {
        OK(give_bow(trees[at], 1 + at));
        OK(kkr_tree_start(trees[at], 1));
    }
    CHECK((bytes_held() - before) / TREES < 1024);
}
