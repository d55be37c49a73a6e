/* Which states a tree selects. */
#include "tree_story.h"

TEST(selection_goes_depth_first_and_backtracks_before_it_enters_anything) {
    begin("state = [{ path = 'A' }, { path = 'A/One' }, { path = 'A/One/Deep', enter_if = false },"
          "  { path = 'A/Two', select = 'none' }, { path = 'A/Three', enabled = false },"
          "  { path = 'B' }, { path = 'B/One' }, { path = 'B/Two' }]");
    CHECK_STORY("0: +B, +B/One");
}

TEST(select_enter_stops_at_a_state_with_children) {
    begin("state = [{ path = 'A', select = 'enter' }, { path = 'A/One' }]");
    CHECK_STORY("0: +A");
}

TEST(a_group_is_entered_like_any_state) {
    begin("state = [{ path = 'G', type = 'group', transitions = [{ on = 'tick', to = 'B' }] },"
          "  { path = 'G/A' }, { path = 'B' }]");
    CHECK_TICKS(1, "0: +G, +G/A, 1: -G/A, -G, +B");
}

TEST(utility_tries_children_by_falling_score_and_ties_go_by_order) {
    begin("vars = { fear = 0 }\n"
          "root = { select = 'utility', transitions = [{ on = 'tick', to = '@root' }] }\n"
          "state = [{ path = 'Unscored' }, { path = 'Eat', score = 2 },"
          "  { path = 'Nap', score = 4, weight = 0.5 }, { path = 'Flee', score = 'vars.fear' },"
          "  { path = 'Fly', score = 100, enter_if = false }]");
    set_int("fear", 2);
    CHECK_TICKS(2, "0: +Eat");
    set_int("fear", 3);
    CHECK_TICKS(2, "3: -Eat, +Flee");
}

TEST(a_score_is_not_clamped_and_is_zero_by_default) {
    begin("root.select = 'utility'\n"
          "state = [{ path = 'A', score = -1 }, { path = 'B' }, { path = 'C', score = 0 }]");
    CHECK_STORY("0: +B");
}

/* How many of 600 seeds start in each of A, B and C. */
static void count_draws(const char *text, int counts[3]) {
    prepare(text, NULL);
    for (uint64_t seed = 0; seed < 600; seed++) {
        OK(kkr_tree_start(the_tree, seed));
        counts[0] += kkr_tree_is_active(the_tree, "A");
        counts[1] += kkr_tree_is_active(the_tree, "B");
        counts[2] += kkr_tree_is_active(the_tree, "C");
        OK(kkr_tree_stop(the_tree));
    }
    CHECK_INT(counts[0] + counts[1] + counts[2], 600);
}

TEST(random_selection_is_even_among_the_children_that_can_be_selected) {
    int counts[3] = {0};
    count_draws("root.select = 'random'\n"
                "state = [{ path = 'A' }, { path = 'Shut', enter_if = false }, { path = 'B' },"
                "  { path = 'C', score = 50 }]",
                counts);
    for (int child = 0; child < 3; child++) {
        CHECK(abs(counts[child] - 200) < 45);
    }
}

TEST(weighted_selection_draws_in_proportion_and_never_a_score_of_zero) {
    int counts[3] = {0};
    count_draws("root.select = 'weighted'\n"
                "state = [{ path = 'A' }, { path = 'Shut', score = 9, enter_if = false },"
                "  { path = 'B', score = 1 }, { path = 'C', score = 1.5, weight = 2 }]",
                counts);
    CHECK_INT(counts[0], 0);
    CHECK(abs(counts[1] - 150) < 45);
}

TEST(a_weighted_parent_whose_children_all_score_zero_is_rejected) {
    begin("state = [{ path = 'P', select = 'weighted' }, { path = 'P/A' },"
          "  { path = 'P/B', score = -1 }, { path = 'Else' }]");
    CHECK_STORY("0: +Else");
}

TEST(a_seed_decides_every_draw) {
    static char stories[3][1024];
    for (int run = 0; run < 3; run++) {
        prepare("root.select = 'random'\n"
                "state = [{ path = 'A', tasks = [{ task = 'wait', seconds = 2, variance = 1 }] },"
                "  { path = 'B', transitions = [{ on = 'tick', if = 'chance(0.5)', to = 'A' }] }]",
                NULL);
        OK(kkr_tree_start(the_tree, run == 2 ? 8 : 7));
        ticks(40);
        snprintf(stories[run], sizeof stories[run], "%s", story());
        clear_story();
    }
    CHECK_TEXT(stories[1], stories[0]);
    CHECK(strcmp(stories[2], stories[0]) != 0);
}

TEST(a_transitions_state_is_not_entered_but_leads_on_by_rank) {
    begin("root.transitions = [{ on = 'event', event = 'use', to = 'Which' }]\n"
          "state = [{ path = 'Which', select = 'transitions', transitions = ["
          "    { on = 'tick', to = 'Shut' }, { on = 'tick', to = 'Idle' },"
          "    { on = 'event', event = 'use', if = 'event.n == 1', to = 'Key', priority = 'high' },"
          "    { on = 'event', event = 'use.not', to = '@none', priority = 'high' }] },"
          "  { path = 'Shut', enter_if = false }, { path = 'Key' }, { path = 'Idle' }]");
    send_n("use", 1);
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Key");
    send_n("use.not", 0);
    CHECK_TICKS(1, "");
    send_n("use", 0);
    CHECK_TICKS(1, "3: -Key, +Idle");
}

TEST(transitions_states_that_lead_to_each_other_are_rejected) {
    begin("state = [{ path = 'A', select = 'transitions', transitions = [{on = 'tick', to = 'B'}]},"
          "  { path = 'B', select = 'transitions', transitions = [{ on = 'tick', to = 'A' }] },"
          "  { path = 'C' }]");
    CHECK_STORY("0: +C");
}

#define WORK_AND_A_BREAK                                                                           \
    "root.transitions = [{ on = 'event', event = 'work', to = 'Work' },"                           \
    "  { on = 'event', event = 'rest', to = 'Rest' }]\n"                                           \
    "state = [{ path = 'Work', select = 'history' },"                                              \
    "  { path = 'Work/Dig', transitions = [{ on = 'tick', to = '@next' }] },"                      \
    "  { path = 'Work/Haul', tasks = [{ task = 'wait', seconds = 3 }] }, { path = 'Rest' }]"

TEST(history_returns_to_the_child_that_was_last_active) {
    begin(WORK_AND_A_BREAK);
    CHECK_TICKS(1, "0: +Work, +Work/Dig, 1: -Work/Dig, +Work/Haul");
    send_event("rest");
    CHECK_TICKS(1, "2: -Work/Haul, -Work, +Rest");
    send_event("work");
    CHECK_TICKS(1, "3: -Rest, +Work, +Work/Haul");
}

TEST(history_forgets_a_child_whose_completion_passes_it_unhandled) {
    begin(WORK_AND_A_BREAK);
    CHECK_TICKS(4, "0: +Work, +Work/Dig, 1: -Work/Dig, +Work/Haul, "
                   "4: -Work/Haul, -Work, +Work, +Work/Dig");
}

#define STEPS(second)                                                                              \
    "state = [{ path = 'Do', select = 'sequence', transitions = ["                                 \
    "    { on = 'succeeded', to = 'Won' }, { on = 'failed', to = 'Lost' }] },"                     \
    "  { path = 'Do/1', tasks = [{ task = 'wait', seconds = 1 }] }, { path = 'Do/2', " second "}," \
    "  { path = 'Do/3', tasks = [{ task = 'wait', seconds = 1 }] },"                               \
    "  { path = 'Won' }, { path = 'Lost' }]"

TEST(a_sequence_runs_its_children_in_turn_and_succeeds_after_the_last) {
    begin(STEPS("tasks = [{ task = 'finish' }]"));
    CHECK_TICKS(3, "0: +Do, +Do/1, 1: -Do/1, +Do/2, -Do/2, +Do/3, 2: -Do/3, -Do, +Won");
    begin(STEPS("enabled = false"));
    CHECK_TICKS(3, "0: +Do, +Do/1, 1: -Do/1, +Do/3, 2: -Do/3, -Do, +Won");
}

TEST(a_sequence_fails_with_the_first_child_that_fails_or_cannot_be_selected) {
    begin(STEPS("tasks = [{ task = 'finish', result = 'failed' }]"));
    CHECK_TICKS(3, "0: +Do, +Do/1, 1: -Do/1, +Do/2, -Do/2, -Do, +Lost");
    begin(STEPS("enter_if = false"));
    CHECK_TICKS(3, "0: +Do, +Do/1, 1: -Do/1, -Do, +Lost");
}

TEST(a_cooldown_counts_from_when_the_state_was_left) {
    begin("state = [{ path = 'Dash', cooldown = 3, tasks = [{ task = 'wait', seconds = 2 }] },"
          "  { path = 'Walk', transitions = [{ on = 'tick', to = 'Dash' }] }]");
    CHECK_TICKS(4, "0: +Dash, 2: -Dash, +Walk");
    CHECK_TICKS(1, "5: -Walk, +Dash");
}

TEST(no_selection_exits_a_state_with_a_cooldown_and_enters_it_again) {
    begin("state = [{ path = 'Cast', cooldown = 9,"
          "    transitions = [{ on = 'event', event = 'again', to = 'Cast' },"
          "      { on = 'event', event = 'think', to = '@root' }] }, { path = 'Rest' }]");
    send_event("again");
    request("Cast");
    CHECK_TICKS(1, "0: +Cast");
    send_event("think");
    CHECK_TICKS(1, "2: -Cast, +Rest");
}

TEST(a_tick_transition_holds_its_ground_in_a_state_with_a_cooldown) {
    begin("root.transitions = [{ on = 'tick', to = 'Flee' }, { on = 'tick', to = 'Fight' }]\n"
          "state = [{ path = 'Flee', cooldown = 9 }, { path = 'Fight' }]");
    CHECK_TICKS(3, "0: +Flee");
}

TEST(a_long_weighted_list_keeps_its_chances_when_most_children_are_rejected) {
    static char text[4096] = "root.select = 'weighted'\nstate = [{ path = 'Rare', score = 1 }, { "
                             "path = 'Usual', score = 3 },";
    char *end = strstr(text, "3 },") + 4;
    for (int at = 0; at < 40; at++) {
        end += sprintf(end, "{ path = 'S%d', score = 50, enter_if = false },", at);
    }
    strcpy(end, "]");
    kkr_tree tree = create_tree(new_world(), new_schema(), text);
    int rare = 0;
    for (int seed = 0; seed < 400; seed++) {
        OK(kkr_tree_start(tree, (uint64_t)seed));
        rare += kkr_tree_is_active(tree, "Rare");
        OK(kkr_tree_stop(tree));
    }
    CHECK(rare > 70 && rare < 130);
}

TEST(a_state_that_requires_an_event_is_entered_by_it_and_uses_it_up) {
    begin("root.transitions = [{ on = 'tick', to = 'Hurt' },"
          "  { on = 'event', event = 'hit', to = 'Idle' }]\n"
          "state = [{ path = 'Hurt', requires_event = 'hit',"
          "    tasks = [{ task = 'log', text = { bind = 'event.n' } }] }, { path = 'Idle' }]");
    CHECK_TICKS(1, "0: +Idle");
    send_n("hit.hard", 7);
    CHECK_TICKS(2, "2: -Idle, +Hurt, 7");
}

TEST(a_jump_tests_the_ancestors_that_are_not_active_and_skips_their_default_children) {
    begin("vars = { open = 0 }\n"
          "state = [{ path = 'Out' }, { path = 'In', enter_if = 'vars.open == 1' },"
          "  { path = 'In/Hall' }, { path = 'In/Vault' }]");
    request("In/Vault");
    CHECK_TICKS(1, "0: +Out");
    set_int("open", 1);
    request("In/Vault");
    CHECK_TICKS(1, "2: -Out, +In, +In/Vault");
    set_int("open", 0);
    request("In/Hall");
    CHECK_TICKS(1, "3: -In/Vault, +In/Hall");
}

TEST(a_jump_is_rejected_by_an_ancestor_that_is_never_entered) {
    begin("state = [{ path = 'A', transitions = [{ on = 'tick', to = 'None/In' },"
          "    { on = 'tick', to = 'Router/In' }] },"
          "  { path = 'None', select = 'none' }, { path = 'None/In' },"
          "  { path = 'Router', select = 'transitions', transitions = [{ on = 'tick', to = 'B' }]},"
          "  { path = 'Router/In' }, { path = 'B' }]");
    CHECK_TICKS(2, "0: +A");
}

TEST(when_nothing_can_be_selected_the_user_learns_which_condition_rejected_each_state) {
    begin("vars = { hp = 3, ammo = 0 }\n"
          "state = [{ path = 'Flee', enter_if = 'vars.hp < 2' },"
          "  { path = 'Shoot', enter_if = 'vars.ammo > 0' }]");
    CHECK_STORY("0: failed");
    const char *parts[] = {"Flee", "vars.hp < 2", "Shoot", "vars.ammo > 0"};
    for (size_t at = 0; at < COUNT_OF(parts); at++) {
        CHECK_CONTAINS(warnings(), parts[at]);
        CHECK_CONTAINS(whole_trace(), parts[at]);
    }
}
