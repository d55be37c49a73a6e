/* The runtime does what the model does. */
#include "scenario.h"

enum { TREES = 3000 };

static Page expected, actual;

static Page *blank(Page *page) {
    page->text[page->length = 0] = '\0';
    return page;
}

static bool disagree(const Scenario *scenario) {
    if (!play_on_runtime(scenario, blank(&actual))) {
        return false;
    }
    play_on_model(scenario, blank(&expected));
    return strcmp(expected.text, actual.text) != 0;
}

static void print_scenario(const Scenario *scenario) {
    static Page page;
    for (int state = ROOT; state < scenario->state_count; state++) {
        if (state == ROOT || scenario->states[state].type == LINKS_ASSET) {
            scenario_write_file(blank(&page), scenario, state);
            printf("# seed %d, S%d.toml\n%s", (int)scenario->seed, state, page.text);
        }
    }
    scenario_write_inputs(blank(&page), scenario);
    printf("%s\nthe model:\n%sthe runtime:\n%s\n", page.text, expected.text, actual.text);
}

TEST(the_runtime_agrees_with_the_model_on_random_trees) {
    static Scenario scenario;
    prepare_the_runtime();
    int count = seeds(TREES);
    for (int seed = 1; seed <= count && !has_failed(); seed++) {
        scenario_generate(&scenario, (uint64_t)seed);
        bool loads = CHECK(play_on_runtime(&scenario, blank(&actual)));
        play_on_model(&scenario, blank(&expected));
        if (loads && !CHECK(strcmp(expected.text, actual.text) == 0)) {
            scenario_shrink(&scenario, disagree);
            disagree(&scenario);
        }
        if (has_failed()) {
            print_scenario(&scenario);
        }
    }
    if (!has_failed() && count == TREES) {
        check_model_met_every_rule(8);
    }
}
