/* A tree's start, its built-in tasks, and what follows when they finish. */
#include "tree_story.h"

TEST(a_start_enters_global_tasks_then_states_and_takes_no_transition) {
    begin("tasks = [{ task = 'log', text = 'global' }]\n"
          "root.tasks = [{ task = 'log', text = 'root' }]\n"
          "state = [{ path = 'A', tasks = [{ task = 'finish' }],"
          "    transitions = [{ on = 'succeeded', to = 'B' }] }, { path = 'B' }]");
    CHECK_STORY("0: global, root, +A");
    CHECK_TICKS(1, "1: -A, +B");
}

TEST(exits_run_in_the_reverse_order_of_enters_and_the_status_changes_last) {
    begin("tasks = [{ task = 'log', text = 'global', when = 'exit' }]\n"
          "state = [{ path = 'A', transitions = [{ on = 'tick', to = '@failed' }] },"
          "  { path = 'A/B', tasks = [{ task = 'log', text = 'first', when = 'exit' },"
          "    { task = 'log', text = 'second', when = 'exit' }] }]");
    CHECK_TICKS(2, "0: +A, +A/B, 1: second, first, -A/B, -A, global, failed");
}

#define JOB(keys)                                                                                  \
    "state = [{ path = 'Job', " keys ", transitions = [{ on = 'succeeded', to = 'Won' },"          \
    "  { on = 'failed', to = 'Lost' }] }, { path = 'Won' }, { path = 'Lost' }]"

TEST(a_state_completes_with_any_of_its_tasks_or_with_all) {
    begin(JOB("tasks = [{ task = 'wait', seconds = 3 }, { task = 'wait', seconds = 2 }]"));
    CHECK_TICKS(4, "0: +Job, 2: -Job, +Won");
    begin(JOB("complete_on = 'all', tasks = [{ task = 'wait', seconds = 3 },"
              "  { task = 'wait', seconds = 2 }, { task = 'log', text = 'x' }]"));
    CHECK_TICKS(4, "0: +Job, x, 3: -Job, +Won");
}

TEST(a_failure_completes_a_state_at_once_and_beats_a_success) {
    begin(JOB("complete_on = 'all',"
              "tasks = [{ task = 'wait', seconds = 3 }, { task = 'finish', result = 'failed' }]"));
    CHECK_TICKS(4, "0: +Job, 1: -Job, +Lost");
    begin(JOB("tasks = [{ task = 'finish' }, { task = 'finish', result = 'failed' }]"));
    CHECK_TICKS(4, "0: +Job, 1: -Job, +Lost");
}

TEST(a_background_task_that_is_not_counted_does_not_end_its_state) {
    begin(JOB("tasks = [{ task = 'wait', seconds = 1, counts = false },"
              "  { task = 'finish', result = 'failed', counts = false },"
              "  { task = 'finish', enabled = false }, { task = 'wait', seconds = 3 }]"));
    CHECK_TICKS(4, "0: +Job, 3: -Job, +Won");
}

TEST(a_state_with_no_counted_task_runs_until_a_transition_leaves_it) {
    begin("vars = { n = 0 }\n" JOB("complete_on = 'all', tasks = [{ task = 'log', text = 'x' },"
                                   "  { task = 'set', var = 'n', value = 1 },"
                                   "  { task = 'send', event = 'e' }]"));
    CHECK_TICKS(9, "0: +Job, x");
}

TEST(a_task_that_finishes_in_its_enter_lets_the_others_enter) {
    begin("state = [{ path = 'A', tasks = [{ task = 'finish', result = 'failed' },"
          "    { task = 'log', text = 'still' }] }, { path = 'A/B' }]");
    CHECK_STORY("0: +A, still, +A/B");
}

TEST(the_tree_finishes_with_a_counted_global_task) {
    begin("tasks = [{ task = 'wait', seconds = 2 }, { task = 'finish', counts = false }]\n"
          "state = [{ path = 'A' }]");
    CHECK_TICKS(4, "0: +A, 2: -A, succeeded");
}

TEST(a_wait_reads_its_seconds_once) {
    begin("vars = { rest = 3 }\n" JOB("tasks = [{ task = 'wait', seconds.bind = 'vars.rest' }]"));
    set_int("rest", 1);
    CHECK_TICKS(5, "0: +Job, 3: -Job, +Won");
}

static int frames_in(const char *state, double dt) {
    int frames = 0;
    for (; kkr_tree_is_active(the_tree, state) && frames < 1000; frames++) {
        OK(kkr_world_update(the_world, dt));
    }
    return frames;
}

TEST(a_wait_ends_in_the_frame_that_reaches_its_time_and_never_in_its_first) {
    const int rates[] = {24, 25, 30, 50, 60, 90, 120, 144, 240};
    for (size_t at = 0; at < COUNT_OF(rates); at++) {
        begin(JOB("tasks = [{ task = 'wait', seconds = 1 }]"));
        CHECK_INT(frames_in("Job", 1.0 / rates[at]), rates[at]);
        begin(JOB("tasks = [{ task = 'wait', seconds = 1 }]"));
        CHECK_INT(frames_in("Job", 1.0f / (float)rates[at]), rates[at]);
    }
    begin(JOB("tasks = [{ task = 'wait', seconds = 0.11 }]"));
    CHECK_INT(frames_in("Job", FRAME), 7);
    begin("state = [{ path = 'A', tasks = [{ task = 'wait', seconds = 0 }],"
          "  transitions = [{ on = 'succeeded', to = 'A' }] }]");
    clear_story();
    CHECK_TICKS(2, "1: -A, +A, 2: -A, +A");
}

static void check_spread(const char *text, int shortest, int longest) {
    int min_frames = 1000, max_frames = 0;
    prepare(text, NULL);
    for (uint64_t seed = 0; seed < 100; seed++) {
        OK(kkr_tree_start(the_tree, seed));
        int frames = frames_in("Job", 1);
        min_frames = frames < min_frames ? frames : min_frames;
        max_frames = frames > max_frames ? frames : max_frames;
        OK(kkr_tree_stop(the_tree));
    }
    CHECK_INT(min_frames, shortest);
    CHECK_INT(max_frames, longest);
}

TEST(a_variance_spreads_a_wait_or_a_delay_either_way) {
    check_spread(JOB("tasks = [{ task = 'wait', seconds = 5, variance = 1.9 }]"), 4, 7);
    check_spread(JOB("tasks = [{ task = 'wait', seconds = 1, variance = 2.9 }]"), 1, 4);
    check_spread("state = [{ path = 'Job', transitions = ["
                 "  { on = 'tick', to = 'B', delay = 5, variance = 1.9 }] }, { path = 'B' }]",
                 5, 8);
    check_spread("state = [{ path = 'Job', transitions = ["
                 "  { on = 'tick', to = 'B', variance = 2.9 }] }, { path = 'B' }]",
                 2, 4);
}

TEST(set_and_send_act_on_enter_or_on_exit) {
    begin("vars = { n = 1 }\n"
          "state = [{ path = 'A', transitions = [{ on = 'tick', to = 'B' }], tasks = ["
          "    { task = 'send', event = 'bye', when = 'exit', payload.n.bind = 'vars.n' },"
          "    { task = 'set', var = 'n', value.bind = 'vars.n * 10', when = 'exit' },"
          "    { task = 'set', var = 'vars.n', value.bind = 'vars.n + 1' }] },"
          "  { path = 'B', transitions = [{ on = 'event', event = 'bye', to = 'C' }] },"
          "  { path = 'C', tasks = [{ task = 'log', text.bind = 'event.n' }] }]");
    CHECK_TICKS(2, "0: +A, 1: -A, +B, 2: -B, +C, 20");
}

TEST(a_childs_own_failure_transition_goes_before_its_parents) {
    begin("state = [{ path = 'P', transitions = [{ on = 'failed', to = 'Q', priority = 'high' }] },"
          "  { path = 'P/Try', tasks = [{ task = 'finish', result = 'failed' }],"
          "    transitions = [{ on = 'failed', to = 'P/Retry' }] },"
          "  { path = 'P/Retry' }, { path = 'Q' }]");
    CHECK_TICKS(3, "0: +P, +P/Try, 1: -P/Try, +P/Retry");
}

TEST(a_completion_goes_up_to_the_first_transition_that_can_be_taken) {
    begin("state = [{ path = 'P', transitions = [{ on = 'completed', to = 'Shut' },"
          "    { on = 'completed', to = 'Q' }, { on = 'succeeded', to = 'R', priority = 'high' }]},"
          "  { path = 'P/A', tasks = [{ task = 'finish' }], transitions = ["
          "    { on = 'failed', to = 'Q' }, { on = 'succeeded', if = false, to = 'Q' },"
          "    { on = 'succeeded', to = 'Shut' }] },"
          "  { path = 'Shut', enter_if = false }, { path = 'Q' }, { path = 'R' }]");
    CHECK_TICKS(1, "0: +P, +P/A, 1: -P/A, -P, +R");
}

TEST(completion_starts_at_the_completed_state_nearest_the_root) {
    begin("state = [{ path = 'P', tasks = [{ task = 'wait', seconds = 1 }],"
          "    transitions = [{ on = 'succeeded', to = 'Q' }] },"
          "  { path = 'P/A', tasks = [{ task = 'wait', seconds = 1 }],"
          "    transitions = [{ on = 'succeeded', to = 'R' }] }, { path = 'Q' }, { path = 'R' }]");
    CHECK_TICKS(1, "0: +P, +P/A, 1: -P/A, -P, +Q");
}

TEST(an_unhandled_completion_selects_the_root_again_or_else_fails_the_tree) {
    begin("vars = { n = 0 }\n"
          "state = [{ path = 'A', enter_if = 'vars.n < 2', tasks = [{ task = 'wait', seconds = 1 },"
          "  { task = 'set', var = 'n', value.bind = 'vars.n + 1' }] }]");
    CHECK_TICKS(3, "0: +A, 1: -A, +A, 2: -A, failed");
}

TEST(a_state_completes_once_per_stay_and_then_runs_on) {
    begin("state = [{ path = 'P', transitions = [{ on = 'succeeded', to = 'P/B' }],"
          "    tasks = [{ task = 'wait', seconds = 1 }, { task = 'wait', seconds = 2 }] },"
          "  { path = 'P/A' }, { path = 'P/B' }]");
    CHECK_TICKS(5, "0: +P, +P/A, 1: -P/A, +P/B");
}

TEST(none_handles_a_completion) {
    begin("state = [{ path = 'A', tasks = [{ task = 'finish' }],"
          "  transitions = [{ on = 'completed', to = '@none' }] }]");
    CHECK_TICKS(3, "0: +A");
}

TEST(completion_is_looked_at_only_in_a_round_with_no_candidate) {
    begin("root.transitions = [{ on = 'tick', to = 'C', priority = 'low' }]\n"
          "state = [{ path = 'A', tasks = [{ task = 'finish' }],"
          "    transitions = [{ on = 'succeeded', to = 'B', priority = 'critical' }] },"
          "  { path = 'B' }, { path = 'C' }]");
    CHECK_TICKS(1, "0: +A, 1: -A, +C");
}

TEST(two_states_that_complete_into_each_other_end_the_frame_with_one_warning) {
    begin("state = [{ path = 'Ping', tasks = [{ task = 'finish' }],"
          "    transitions = [{ on = 'succeeded', to = 'Pong' }] },"
          "  { path = 'Pong', tasks = [{ task = 'finish' }],"
          "    transitions = [{ on = 'succeeded', to = 'Ping' }] }]");
#define TWICE(text) text ", " text
    CHECK_TICKS(1, "0: +Ping, 1: " TWICE(TWICE("-Ping, +Pong, -Pong, +Ping")));
    CHECK_TICKS(1, "2: " TWICE(TWICE("-Ping, +Pong, -Pong, +Ping")));
    CHECK_INT(warning_count(), 1);
    CHECK_CONTAINS(warnings(), "Ping");
    CHECK_CONTAINS(warnings(), "Pong");
}

TEST(a_final_state_never_completes_and_only_the_host_or_its_own_transitions_leave_it) {
    begin(
        "root.transitions = [{ on = 'event', event = 'hit', to = 'Up', priority = 'critical' },"
        "  { on = 'tick', to = 'Up', delay = 1 }, { on = 'completed', to = 'Up' }]\n"
        "root.tasks = [{ task = 'wait', seconds = 2 }]\n"
        "state = [{ path = 'Dead', final = true, tasks = [{ task = 'finish' }],"
        "    transitions = [{ on = 'event', event = 'revive', to = 'Dead' }] }, { path = 'Up' }]");
    send_event("hit");
    CHECK_TICKS(4, "0: +Dead");
    send_event("revive");
    CHECK_TICKS(1, "5: -Dead, +Dead");
    request("Up");
    CHECK_TICKS(1, "6: -Dead, +Up, -Up, +Up");
}
