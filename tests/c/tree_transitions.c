/* Which transition is taken, and what it exits and enters. */
#include "tree_story.h"

#define FROM_THE_MIDDLE(to)                                                                        \
    "state = [{ path = 'P' }, { path = 'P/A', transitions = [{ on = 'event', event = 'go', to = "  \
    "'" to "' }] },"                                                                               \
    "  { path = 'P/Shut', enter_if = false }, { path = 'P/B' },"                                   \
    "  { path = 'Shut', enter_if = false }, { path = 'Q' }]"

static void check_target(const char *text, const char *expected) {
    begin(text);
    CHECK_STORY("0: +P, +P/A");
    send_event("go");
    CHECK_TICKS(1, expected);
}

TEST(each_target_word_leads_where_it_says) {
    check_target(FROM_THE_MIDDLE("P/A"), "1: -P/A, +P/A");
    check_target(FROM_THE_MIDDLE("@parent"), "1: -P/A, -P, +P, +P/A");
    check_target(FROM_THE_MIDDLE("@root"), "1: -P/A, -P, +P, +P/A");
    check_target(FROM_THE_MIDDLE("@next"), "");
    check_target(FROM_THE_MIDDLE("@next_selectable"), "1: -P/A, +P/B");
    check_target(FROM_THE_MIDDLE("@next_parent"), "");
    check_target(FROM_THE_MIDDLE("@next_selectable_parent"), "1: -P/A, -P, +Q");
    check_target(FROM_THE_MIDDLE("@succeeded"), "1: -P/A, -P, succeeded");
    check_target(FROM_THE_MIDDLE("@failed"), "1: -P/A, -P, failed");
    check_target(FROM_THE_MIDDLE("@none"), "");
}

TEST(a_target_is_taken_from_the_state_that_owns_the_transition) {
    begin("state = [{ path = 'P', transitions = [{ on = 'tick', to = '@next' }] },"
          "  { path = 'P/A' }, { path = 'P/B' },"
          "  { path = 'Q' }, { path = 'Q/A', transitions = [{ on = 'tick', to = '@next' },"
          "    { on = 'tick', to = '@next_parent' }] }, { path = 'R' }]");
    CHECK_TICKS(3, "0: +P, +P/A, 1: -P/A, -P, +Q, +Q/A, 2: -Q/A, -Q, +R");
}

TEST(an_active_target_is_tested_again_and_restarts_even_if_it_is_the_root) {
    begin("vars = { open = 1 }\n"
          "root = { enter_if = 'vars.open == 1', tasks = [{ task = 'log', text = 'root' }],"
          "  transitions = [{ on = 'event', event = 'again', to = '@root' }] }\n"
          "state = [{ path = 'A' }]");
    send_event("again");
    CHECK_TICKS(1, "0: root, +A, 1: -A, root, +A");
    set_int("open", 0);
    send_event("again");
    CHECK_TICKS(1, "");
}

#define RIVALS(of_root, first, second)                                                             \
    "root.transitions = [{ on = 'tick', to = 'Root', " of_root " }]\n"                             \
    "state = [{ path = 'A', transitions = [{ on = 'tick', to = 'First', " first " },"              \
    "  { on = 'tick', to = 'Second', " second " }] },"                                             \
    "  { path = 'Root' }, { path = 'First' }, { path = 'Second' }]"

TEST(rank_is_priority_then_the_leaf_then_file_order) {
    begin(RIVALS("priority = 'critical'", "priority = 'high'", ""));
    CHECK_TICKS(1, "0: +A, 1: -A, +Root");
    begin(RIVALS("", "priority = 'medium'", "priority = 'high'"));
    CHECK_TICKS(1, "0: +A, 1: -A, +Second");
    begin(RIVALS("", "", "priority = 'normal'"));
    CHECK_TICKS(1, "0: +A, 1: -A, +First");
    begin(RIVALS("", "priority = 'low'", "enabled = false"));
    CHECK_TICKS(1, "0: +A, 1: -A, +Root");
}

TEST(a_request_waits_for_the_tick_and_wins_among_its_own_priority) {
    begin(RIVALS("if = false", "", ""));
    request("Second");
    CHECK_STORY("0: +A");
    CHECK_TICKS(1, "1: -A, +Second");
    begin(RIVALS("if = false", "priority = 'medium'", ""));
    request("Second");
    CHECK_TICKS(2, "0: +A, 1: -A, +First");
}

TEST(a_request_may_fall_back_on_a_later_sibling) {
    begin(FROM_THE_MIDDLE("@none"));
    request("P/Shut");
    CHECK_TICKS(1, "0: +P, +P/A");
    OK(kkr_tree_request(the_tree, "P/Shut", KKR_PRIORITY_NORMAL, KKR_FALLBACK_NEXT));
    CHECK_TICKS(1, "2: -P/A, +P/B");
}

TEST(a_footstep_cannot_undo_a_stagger_in_the_same_tick) {
    begin("root.transitions = [{ on = 'event', event = 'step', to = 'Walk' },"
          "  { on = 'event', event = 'hit', to = 'Stagger', priority = 'high' }]\n"
          "state = [{ path = 'Walk' }, { path = 'Stagger', tasks = [{ task = 'finish' }],"
          "    transitions = [{ on = 'succeeded', to = 'Down', priority = 'low' }] },"
          "  { path = 'Down' }]");
    send_event("step");
    send_event("hit");
    send_event("step");
    CHECK_TICKS(2, "0: +Walk, 1: -Walk, +Stagger, -Stagger, +Down");
}

TEST(entering_completes_before_a_transition_reads_what_it_wrote) {
    begin("vars = { done = 0 }\n"
          "state = [{ path = 'A', transitions = [{ on = 'tick', to = 'B' }] },"
          "  { path = 'B', tasks = [{ task = 'set', var = 'done', value = 1 }],"
          "    transitions = [{ on = 'tick', if = 'vars.done == 1', to = 'C' }] },"
          "  { path = 'B/In', tasks = [{ task = 'log', text = 'entered' }] }, { path = 'C' }]");
    CHECK_TICKS(3, "0: +A, 1: -A, +B, +B/In, entered, 2: -B/In, -B, +C");
}

TEST(a_parents_tick_transition_does_not_restart_its_child_unless_it_says_reenter) {
    begin("state = [{ path = 'P', transitions = [{ on = 'tick', to = 'P/B' }] },"
          "  { path = 'P/A' }, { path = 'P/B' }]");
    CHECK_TICKS(9, "0: +P, +P/A, 1: -P/A, +P/B");
    begin("state = [{ path = 'P', transitions = [{ on = 'tick', to = 'P/B', reenter = true }] },"
          "  { path = 'P/A' }, { path = 'P/B' }]");
    CHECK_TICKS(2, "0: +P, +P/A, 1: -P/A, +P/B, 2: -P/B, +P/B");
}

TEST(a_tick_transition_to_the_parent_restarts_it_only_if_another_child_is_chosen) {
    begin("vars = { n = 0 }\n"
          "state = [{ path = 'P' }, { path = 'P/A', enter_if = 'vars.n == 1' },"
          "  { path = 'P/B', transitions = [{ on = 'tick', to = '@parent' }] }]");
    CHECK_TICKS(2, "0: +P, +P/B");
    set_int("n", 1);
    CHECK_TICKS(2, "3: -P/B, -P, +P, +P/A");
}

TEST(a_tick_transition_does_not_restart_where_a_transitions_state_leads) {
    begin(
        "root.transitions = [{ on = 'tick', to = 'Which' }]\n"
        "state = [{ path = 'A' }, { path = 'B' },"
        "  { path = 'Which', select = 'transitions', transitions = [{ on = 'tick', to = 'B' }] }]");
    CHECK_TICKS(4, "0: +A, 1: -A, +B");
}

TEST(flee_if_hurt_holds_its_ground_against_fight_if_foe) {
    begin("vars = { hurt = 1 }\n"
          "root.transitions = [{ on = 'tick', if = 'vars.hurt == 1', to = 'Flee' },"
          "  { on = 'tick', to = 'Fight' }]\n"
          "state = [{ path = 'Fight' }, { path = 'Flee' }]");
    CHECK_TICKS(4, "0: +Fight, 1: -Fight, +Flee");
    set_int("hurt", 0);
    CHECK_TICKS(4, "5: -Flee, +Fight");
}

TEST(held_ground_does_not_block_a_move_inside_its_target_or_out_of_its_owner) {
    begin("root.transitions = [{ on = 'tick', if = \"is_active('P/A/Two')\", to = 'Q' }]\n"
          "state = [{ path = 'P', transitions = [{ on = 'tick', to = 'P/A' },"
          "    { on = 'tick', to = 'P/A/Two' }] },"
          "  { path = 'P/A' }, { path = 'P/A/One' }, { path = 'P/A/Two' }, { path = 'Q' }]");
    CHECK_TICKS(3, "0: +P, +P/A, +P/A/One, 1: -P/A/One, +P/A/Two, 2: -P/A/Two, -P/A, -P, +Q");
}

#define UNINTERRUPTIBLE                                                                            \
    "root.transitions = [{ on = 'event', event = 'cast', to = 'Cast' },"                           \
    "  { on = 'event', event = 'hit', to = 'Hurt' },"                                              \
    "  { on = 'event', event = 'kill', to = 'Hurt', priority = 'high' }]\n"                        \
    "state = [{ path = 'Idle' }, { path = 'Hurt' }, { path = 'Cast',"                              \
    "  tasks = [{ task = 'wait', seconds = 2 }], transitions = [{ on = 'tick', to = '@none' }] }]"

TEST(none_on_tick_blocks_lower_ranks_from_the_moment_of_entering_but_never_completion) {
    begin(UNINTERRUPTIBLE);
    send_event("cast");
    send_event("hit");
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Cast");
    send_event("hit");
    CHECK_TICKS(3, "3: -Cast, +Idle");
}

TEST(none_on_tick_lets_higher_ranks_through) {
    begin(UNINTERRUPTIBLE);
    send_event("cast");
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Cast");
    send_event("kill");
    CHECK_TICKS(1, "2: -Cast, +Hurt");
}

TEST(none_on_an_event_consumes_it_and_sets_no_floor) {
    begin("root.transitions = [{ on = 'event', event = 'hit', to = 'Hurt' },"
          "  { on = 'event', event = 'yawn', to = 'Nap', priority = 'low' }]\n"
          "state = [{ path = 'Guard', transitions = ["
          "    { on = 'event', event = 'hit', to = '@none', priority = 'high' }] },"
          "  { path = 'Hurt' }, { path = 'Nap' }]");
    send_event("hit");
    send_event("yawn");
    CHECK_TICKS(1, "0: +Guard, 1: -Guard, +Nap");
}

TEST(a_tick_transition_does_not_restart_a_target_that_routes_among_its_children) {
    begin("root.transitions = [{ on = 'tick', to = '@root' }, { on = 'tick', to = 'P' }]\n"
          "state = [{ path = 'P' },"
          "  { path = 'P/Which', select = 'transitions', transitions = [{ on = 'tick', to = 'P/A' "
          "}] },"
          "  { path = 'P/A', transitions = [{ on = 'tick', to = 'P/B' }] }, { path = 'P/B' }]");
    CHECK_TICKS(4, "0: +P, +P/A, 1: -P/A, +P/B");
}
