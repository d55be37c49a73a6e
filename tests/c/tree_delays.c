/* Transitions with a delay. */
#include "tree_story.h"

#define DELAYED(keys)                                                                              \
    "vars = { go = 1, open = 1 }\n"                                                                \
    "root.transitions = [{ on = 'event', event = 'again', to = 'A' }]\n"                           \
    "state = [{ path = 'A', " keys " }, { path = 'B', enter_if = 'vars.open == 1' }]"
#define AFTER_THREE(keys)                                                                          \
    DELAYED("transitions = [{ on = 'tick', if = 'vars.go == 1', to = 'B', delay = 3, " keys " }]")

TEST(a_tick_delay_counts_from_the_frame_after_entering) {
    begin(AFTER_THREE(""));
    CHECK_TICKS(9, "0: +A, 4: -A, +B");
}

TEST(a_condition_that_turns_false_during_a_delay_matters_only_with_hold) {
    begin(AFTER_THREE(""));
    ticks(2);
    set_int("go", 0);
    CHECK_TICKS(7, "0: +A, 4: -A, +B");

    begin(AFTER_THREE("hold = true"));
    ticks(2);
    set_int("go", 0);
    CHECK_TICKS(1, "0: +A");
    set_int("go", 1);
    CHECK_TICKS(6, "7: -A, +B");
}

TEST(leaving_its_owner_cancels_a_timer) {
    begin(AFTER_THREE(""));
    ticks(2);
    send_event("again");
    CHECK_TICKS(7, "0: +A, 3: -A, +A, 7: -A, +B");
}

TEST(a_tick_timer_runs_though_its_target_is_shut_and_is_dropped_if_it_still_is) {
    begin(AFTER_THREE(""));
    set_int("open", 0);
    ticks(4);
    set_int("open", 1);
    CHECK_TICKS(5, "0: +A, 7: -A, +B");
}

TEST(a_tick_timer_starts_even_if_another_transition_wins) {
    begin("state = [{ path = 'P', transitions = [{ on = 'tick', to = 'Q', delay = 2 }] },"
          "  { path = 'P/A', transitions = [{ on = 'tick', to = '@next', priority = 'high' }] },"
          "  { path = 'P/B' }, { path = 'Q' }]");
    CHECK_TICKS(4, "0: +P, +P/A, 1: -P/A, +P/B, 3: -P/B, -P, +Q");
}

TEST(a_tick_timer_does_not_start_while_it_is_blocked_or_its_target_is_active) {
    begin(DELAYED("transitions = [{ on = 'tick', if = 'vars.go == 1', to = '@none' },"
                  "  { on = 'tick', to = 'B', delay = 2 }]"));
    ticks(3);
    set_int("go", 0);
    CHECK_TICKS(4, "0: +A, 6: -A, +B");

    begin("root.transitions = [{ on = 'tick', to = 'A', delay = 3 }]\n"
          "state = [{ path = 'A' }, { path = 'B' }]");
    ticks(1);
    request("B");
    CHECK_TICKS(6, "0: +A, 2: -A, +B, 6: -B, +A");
}

TEST(an_event_timer_takes_every_event_and_keeps_the_first) {
    begin(
        "root.transitions = [{ on = 'event', event = 'hit', to = 'Other' }]\n"
        "state = [{ path = 'A', transitions = [{on = 'event', event = 'hit', to = 'B', delay = "
        "2}]},"
        "  { path = 'B', tasks = [{ task = 'log', text.bind = 'event.n' }] }, { path = 'Other' }]");
    send_n("hit", 1);
    ticks(1);
    send_n("hit", 2);
    CHECK_TICKS(3, "0: +A, 3: -A, +B, 1");
}

TEST(an_expired_timer_goes_before_a_new_event_for_its_transition) {
    begin("root.transitions = [{ on = 'event', event = 'hit', to = 'A', delay = 2 }]\n"
          "state = [{ path = 'Idle' },"
          "  { path = 'A', tasks = [{ task = 'log', text.bind = 'event.n' }] }]");
    send_n("hit", 1);
    ticks(2);
    send_n("hit", 2);
    CHECK_TICKS(4, "0: +Idle, 3: -Idle, +A, 1, 5: -A, +A, 2");
}

TEST(a_completion_whose_timer_is_dropped_is_looked_at_again) {
    const char *text = DELAYED("tasks = [{ task = 'finish' }], transitions = ["
                               "{ on = 'succeeded', to = 'B', delay = 2 },"
                               "{ on = 'succeeded', to = '@failed' }]");
    begin(text);
    CHECK_TICKS(4, "0: +A, 3: -A, +B");
    begin(text);
    ticks(1);
    set_int("open", 0);
    CHECK_TICKS(3, "0: +A, 3: -A, failed");
}

TEST(an_expired_timer_that_loses_or_is_blocked_waits) {
    begin(
        "vars = { busy = 1 }\n"
        "state = [{ path = 'P', transitions = [{ on = 'tick', to = 'Q', delay = 1 },"
        "    { on = 'event', event = 'hit', to = 'P/B', priority = 'high' }] }, { path = 'P/A' },"
        "  { path = 'P/B', transitions = [{ on = 'tick', if = 'vars.busy == 1', to = '@none' }] },"
        "  { path = 'Q' }]");
    ticks(1);
    send_event("hit");
    CHECK_TICKS(3, "0: +P, +P/A, 2: -P/A, +P/B");
    set_int("busy", 0);
    CHECK_TICKS(1, "5: -P/B, -P, +Q");
}

TEST(a_state_with_its_own_tick_rate_looks_at_its_tick_transitions_that_often) {
    begin("state = [{ path = 'A', tick_every = 3, transitions = ["
          "  { on = 'tick', if = 'time_in_state() >= 4', to = 'B' }] }, { path = 'B' }]");
    CHECK_TICKS(9, "0: +A, 6: -A, +B");
}
