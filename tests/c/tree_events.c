/* Events, the input buffer and delegates. */
#include "tree_story.h"

#define SAYS_ITS_EVENT "tasks = [{ task = 'log', text.bind = 'event.n' }]"
#define REWARDS                                                                                    \
    "root.transitions = [{ on = 'event', event = 'reward', to = 'Cheer' }]\n"                      \
    "state = [{ path = 'Idle' }, { path = 'Cheer', " SAYS_ITS_EVENT " }]"

TEST(two_events_with_one_tag_in_one_frame_are_both_handled_in_order) {
    begin(REWARDS);
    send_n("reward", 1);
    send_n("reward", 2);
    CHECK_TICKS(2, "0: +Idle, 1: -Idle, +Cheer, 1, -Cheer, +Cheer, 2");
}

TEST(a_listener_hears_its_tag_and_those_below_it) {
    begin(REWARDS);
    send_n("rewards", 1);
    send_n("big.reward", 2);
    send_n("reward.big", 3);
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Cheer, 3");
}

TEST(the_oldest_event_goes_before_the_better_rank) {
    begin("root.transitions = [{ on = 'event', event = 'b', to = 'B' },"
          "  { on = 'event', event = 'a', to = 'A' }]\n"
          "state = [{ path = 'Idle' }, { path = 'A' }, { path = 'B' }]");
    send_event("a");
    send_event("b");
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +A, -A, +B");
}

#define FIRST_COUNTS_ONLY_IN_B(how_a_is_left, b)                                                   \
    "state = [{ path = 'A', transitions = [{ " how_a_is_left ", to = 'B' }] },"                    \
    "  { path = 'B', " b "transitions = [{ on = 'event', event = 'first', to = 'C' }] },"          \
    "  { path = 'C' }]"

TEST(an_event_that_the_old_state_ignored_does_not_fire_after_a_later_one) {
    const char *texts[] = {FIRST_COUNTS_ONLY_IN_B("on = 'event', event = 'second'", ""),
                           FIRST_COUNTS_ONLY_IN_B("on = 'tick'", "requires_event = 'second', ")};
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        begin(texts[at]);
        send_event("first");
        send_event("second");
        CHECK_TICKS(2, "0: +A, 1: -A, +B");
        const char *lost = strstr(whole_trace(), "\"unhandled\"");
        CHECK_TEXT(trace_field(lost ? lost : "", "event"), "first");
        CHECK_TEXT(trace_field(lost ? lost : "", "state"), "A");
    }
}

TEST(a_kept_event_outlasts_a_move_on_a_later_one) {
    begin(FIRST_COUNTS_ONLY_IN_B("on = 'event', event = 'second'", ""));
    send_kept("first", 0, 3);
    send_event("second");
    CHECK_TICKS(1, "0: +A, 1: -A, +B, -B, +C");
}

static int times_unhandled(void) {
    int times = 0;
    for (const char *at = whole_trace(); (at = strstr(at, "\"kind\":\"unhandled\"")); at++) {
        times++;
    }
    return times;
}

TEST(an_event_is_unhandled_once_and_only_if_no_parallel_tree_takes_it) {
    begin("state = [{ path = 'Main', transitions = [{ on = 'event', event = 'own', to = '@none' }],"
          "    tasks = [{ task = 'parallel', link = 'S' }] }, { path = 'S', type = 'subtree',"
          "    transitions = [{ on = 'event', event = 'inner', to = '@none' }] }]");
    send_event("own");
    send_event("inner");
    ticks(1);
    send_kept("own", 0, 2);
    send_kept("inner", 0, 2);
    ticks(4);
    CHECK_INT(times_unhandled(), 0);
    send_event("other");
    send_kept("another", 0, 2);
    ticks(4);
    CHECK_INT(times_unhandled(), 2);
}

TEST(a_long_queue_replaces_kept_events_and_counts_broadcasts_like_a_short_one) {
    kkr_tree_options options;
    OK(kkr_tree_options_init(&options, sizeof options));
    options.max_events = 100;
    const char *text =
        "vars.n = 0\ntasks = [{ task = 'bell' }]\n"
        "state = [{ path = 'A', transitions = [{ on = 'event', event = 'k', to = 'B' }] },"
        "  { path = 'B', tasks = [{ task = 'set', var = 'n', value.bind = 'event.n' }] }]";
    kkr_world world = new_world();
    kkr_tree tree;
    OK(kkr_tree_create(world, load_tree(story_schema(), text, NULL), &options, &tree));
    OK(kkr_tree_start(tree, 1));
    for (int at = 0; at < 100; at++) {
        OK(kkr_tree_broadcast(tree, "bell.rung"));
        OK(send_kept_to(tree, at == 80 ? "k" : "noise", at, at == 80));
    }
    REFUSED(kkr_tree_broadcast(tree, "bell.rung"), KKR_ERR_FULL, "100 broadcasts");
    REFUSED(kkr_tree_send(tree, "noise", NULL), KKR_ERR_FULL, "100 events");
    for (int at = 0; at < 1000; at++) {
        OK(send_kept_to(tree, "k", at, 1));
    }
    run_frames(world, 1);
    CHECK_INT(kkr_tree_var(tree, "n").as.integer, 999);
}

#define BUSY_THEN_READY                                                                            \
    "state = [{ path = 'Busy', tasks = [{ task = 'wait', seconds = 3 }],"                          \
    "    transitions = [{ on = 'succeeded', to = 'Ready' }] },"                                    \
    "  { path = 'Ready', transitions = [{ on = 'event', event = 'jump', to = 'Jump' }] },"         \
    "  { path = 'Jump', " SAYS_ITS_EVENT ", transitions = [{ on = 'tick', to = 'Ready' }] }]"

TEST(an_event_is_dropped_at_the_end_of_its_tick) {
    begin(BUSY_THEN_READY);
    ticks(1);
    send_n("jump", 1);
    CHECK_TICKS(4, "0: +Busy, 3: -Busy, +Ready");
}

TEST(a_kept_event_stays_until_it_is_consumed_or_expires) {
    begin(BUSY_THEN_READY);
    send_kept("jump", 1, 9);
    CHECK_TICKS(6, "0: +Busy, 3: -Busy, +Ready, -Ready, +Jump, 1, 4: -Jump, +Ready");
    begin(BUSY_THEN_READY);
    send_kept("jump", 1, 2.9);
    CHECK_TICKS(6, "0: +Busy, 3: -Busy, +Ready");
}

TEST(a_newer_kept_event_replaces_the_one_with_its_tag) {
    begin(BUSY_THEN_READY);
    send_kept("jump", 1, 9);
    ticks(1);
    send_kept("jump", 2, 2);
    CHECK_TICKS(5, "0: +Busy, 3: -Busy, +Ready, -Ready, +Jump, 2, 4: -Jump, +Ready");
}

TEST(a_transition_takes_an_event_once_even_if_it_leaves_it_to_others) {
    begin("state = [{ path = 'A', transitions = ["
          "    { on = 'event', event = 'e', to = 'B', consume = false }] },"
          "  { path = 'B', transitions = [{ on = 'event', event = 'e', to = 'A', consume = false "
          "}]}]");
    send_kept("e", 0, 9);
    CHECK_TICKS(4, "0: +A, 1: -A, +B, -B, +A");
}

TEST(an_event_sent_while_entering_is_for_the_next_tick_ahead_of_the_hosts) {
    begin("root.transitions = [{ on = 'event', event = 'reward', to = 'Cheer' }]\n"
          "state = [{ path = 'Idle', transitions = [{ on = 'tick', to = 'Give' }] },"
          "  { path = 'Give', tasks = [{ task = 'send', event = 'reward', payload.n = 1 }] },"
          "  { path = 'Cheer', " SAYS_ITS_EVENT " }]");
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Give");
    send_n("reward", 2);
    CHECK_TICKS(1, "2: -Give, +Cheer, 1, -Cheer, +Cheer, 2");
}

TEST(events_that_the_limit_on_moves_leaves_over_go_first_in_the_next_tick) {
    begin(REWARDS);
    for (int n = 1; n <= 10; n++) {
        send_n("reward", n);
    }
    ticks(1);
    CHECK_CONTAINS(story(), "+Cheer, 8");
    CHECK_INT(warning_count(), 1);
    clear_story();
    send_n("reward", 11);
    CHECK_TICKS(2, "2: -Cheer, +Cheer, 9, -Cheer, +Cheer, 10, -Cheer, +Cheer, 11");
}

TEST(event_is_the_selecting_event_in_a_selection_and_the_entering_one_afterwards) {
    begin("root.transitions = [{ on = 'event', event = 'hit', to = 'Hurt' }]\n"
          "state = [{ path = 'Idle' }, { path = 'Hurt' },"
          "  { path = 'Hurt/Light', enter_if = 'event.n < 5' },"
          "  { path = 'Hurt/Heavy', transitions = ["
          "    { on = 'tick', if = 'event.n == 7 and time_in_state() >= 2', to = 'Idle' }] }]");
    send_n("hit", 7);
    ticks(1);
    send_n("other", 1);
    CHECK_TICKS(3, "0: +Idle, 1: -Idle, +Hurt, +Hurt/Heavy, 3: -Hurt/Heavy, -Hurt, +Idle");
}

#define AWAITS(keys)                                                                               \
    "root.transitions = [{ on = 'event', event = 'bell', to = 'Heard' }]\n"                        \
    "state = [{ path = 'A', tasks = [{ task = 'wait_event', event = 'bell', " keys " }],"          \
    "  transitions = [{ on = 'succeeded', to = 'Done' }] }, { path = 'Heard' }, { path = 'Done' "  \
    "}]"

TEST(tasks_see_an_event_before_transitions_and_may_consume_it) {
    begin(AWAITS("consume = true"));
    ticks(2);
    send_event("bell");
    CHECK_TICKS(1, "0: +A, 3: -A, +Done");
    begin(AWAITS(""));
    send_event("bell");
    CHECK_TICKS(1, "0: +A, 1: -A, +Heard");
}

TEST(a_full_queue_refuses_the_host_and_warns_of_a_tasks_event) {
    begin("state = [{ path = 'A', tasks = [{ task = 'send', event = 'bye', when = 'exit' }],"
          "  transitions = [{ on = 'tick', to = 'B' }] }, { path = 'B' }]");
    for (int n = 0; n < 64; n++) {
        char tag[16];
        snprintf(tag, sizeof tag, "e%d", n);
        send_kept(tag, n, 1.5);
    }
    REFUSED(kkr_tree_send(the_tree, "more", NULL), KKR_ERR_FULL, "64");
    ticks(1);
    CHECK_CONTAINS(warnings(), "bye");
    ticks(1);
    OK(kkr_tree_send(the_tree, "more", NULL));
}

TEST(a_broadcast_triggers_the_transitions_on_that_delegate_once) {
    begin("tasks = [{ task = 'bell' }, { task = 'bell', as = 'gong' }]\n"
          "root.transitions = [{ on = 'delegate', delegate = 'bell.rung', to = 'B' }]\n"
          "state = [{ path = 'A' }, { path = 'B' }]");
    OK(kkr_tree_broadcast(the_tree, "gong.rung"));
    CHECK_TICKS(1, "0: +A");
    OK(kkr_tree_broadcast(the_tree, "bell.rung"));
    CHECK_TICKS(3, "2: -A, +B");
}

TEST(an_event_that_a_transitions_state_requires_enters_where_it_leads_and_is_used_up) {
    begin("state = [{ path = 'Idle', transitions = [{ on = 'tick', to = 'Which' }] },"
          "  { path = 'Which', select = 'transitions', requires_event = 'hit',"
          "    transitions = [{ on = 'tick', if = 'event.n > 5', to = 'Hurt' }] },"
          "  { path = 'Hurt', " SAYS_ITS_EVENT ", transitions = [{ on = 'tick', to = 'Idle' }] }]");
    send_kept("hit", 7, 9);
    CHECK_TICKS(4, "0: +Idle, 1: -Idle, +Hurt, 7, 2: -Hurt, +Idle");
}

TEST(a_state_is_entered_by_the_event_that_it_was_selected_with) {
    begin("state = [{ path = 'Idle', transitions = [{ on = 'tick', to = 'Hurt' }], tasks = ["
          "    { task = 'send', event = 'hit', payload.n = 2, keep = 9, when = 'exit' }] },"
          "  { path = 'Hurt', requires_event = 'hit', " SAYS_ITS_EVENT " }]");
    send_kept("hit", 1, 9);
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Hurt, 1");
}

TEST(the_limit_on_moves_does_not_hide_a_kept_event_from_tasks) {
    begin("state = [{ path = 'A', transitions = [{ on = 'event', event = 'e', to = 'A' },"
          "    { on = 'event', event = 'last', to = 'B' }] },"
          "  { path = 'B', tasks = [{ task = 'wait_event', event = 'jump' }],"
          "    transitions = [{ on = 'succeeded', to = '@succeeded' }] }]");
    for (int move = 1; move <= 8; move++) {
        send_event(move < 8 ? "e" : "last");
    }
    send_kept("jump", 0, 2);
    ticks(1);
    clear_story();
    CHECK_TICKS(1, "2: -B, succeeded");
}

TEST(a_tree_looks_again_once_the_event_that_held_a_state_has_gone) {
    begin("root.transitions = [{ on = 'tick', to = 'Block' }, { on = 'tick', to = 'Idle' }]\n"
          "state = [{ path = 'Idle' }, { path = 'Block', requires_event = 'held' }]");
    send_event("held");
    CHECK_TICKS(1, "0: +Idle, 1: -Idle, +Block");
    send_event("held");
    CHECK_TICKS(3, "3: -Block, +Idle");
}

TEST(the_selecting_event_meets_a_requirement_below_a_state_that_requires_another) {
    begin("root.transitions = [{ on = 'event', event = 'jump', to = 'Wall/Kick' }]\n"
          "state = [{ path = 'Air' }, { path = 'Wall', requires_event = 'touch' },"
          "  { path = 'Wall/Kick', requires_event = 'jump', " SAYS_ITS_EVENT " }]");
    send_n("jump", 1);
    send_n("touch", 2);
    CHECK_TICKS(1, "0: +Air, 1: -Air, +Wall, +Wall/Kick, 1");
}
