/* Recording a trace. */
#include "binders.h"
#include "puppets.h"

static kkr_trace_options trace_options(void) {
    kkr_trace_options options;
    OK(kkr_trace_options_init(&options, sizeof options));
    return options;
}

TEST(a_trace_of_enters_exits_and_cues_is_the_fixture_of_version_1) {
    kkr_world world = new_world();
    CHECK_TEXT(kkr_world_trace(world), "");
    OK(kkr_world_start_trace(world, NULL));
    kkr_binder binder = new_binder(world, NULL);
    kkr_puppet puppet = new_puppet(world);
    OK(kkr_binder_set_state_name(binder, 1, "Attack"));
    OK(kkr_puppet_loop(puppet, "idle", NULL));
    OK(kkr_world_update(world, 2));
    kkr_snapshot snapshot;
    OK(kkr_snapshot_create(world, &snapshot));
    OK(kkr_binder_request(binder, 1));
    OK(kkr_puppet_once(puppet, "slash", NULL));
    OK(kkr_world_update(world, 0.25));
    OK(kkr_world_update(world, 0.75));
    OK(kkr_binder_destroy(binder));
    OK(kkr_snapshot_restore(snapshot));
    OK(kkr_world_stop_trace(world));
    run_frames(world, 200);
    CHECK_TEXT(kkr_world_trace(world), read_file("tests/fixtures/trace/v1.jsonl"));
}

TEST(a_full_buffer_keeps_the_latest_whole_lines_and_counts_the_rest) {
    kkr_world world = new_world();
    kkr_binder binder = new_binder(world, NULL);
    kkr_trace_options options = trace_options();
    options.capacity = 100;
    OK(kkr_world_start_trace(world, &options));
    for (int update = 0; update < 10; update++) {
        OK(kkr_world_update(world, 1));
        OK(kkr_binder_restart(binder));
    }
    CHECK_TEXT(kkr_world_trace(world), "{\"kind\":\"trace\",\"format\":1,\"dropped\":18}\n"
                                       "{\"frame\":10,\"time\":10,\"kind\":\"enter\",\"part\":"
                                       "\"binder\",\"id\":0,\"state\":\"0\"}\n");
}

static void note_line(void *world, const char *line) {
    note("%s", line);
    if (strstr(line, "\"exit\"")) {
        OK(kkr_world_destroy(*(kkr_world *)world));
    }
}

TEST(a_callback_gets_the_lines_of_chosen_instances_with_names_as_text_and_may_call_anything) {
    static kkr_world world;
    world = new_world();
    kkr_binder binders[2];
    for (int at = 0; at < 2; at++) {
        OK(kkr_binder_create(world, 1, NULL, &binders[at]));
    }
    OK(kkr_binder_set_state_name(binders[1], 0, "\"é\"\\\n"));
    OK(kkr_instance_set_traced(KKR_INSTANCE(binders[1]), true));
    kkr_trace_options options = trace_options();
    options.callback = note_line;
    options.user = &world;
    options.only_chosen = true;
    OK(kkr_world_start_trace(world, &options));
    CHECK_STORY("{\"kind\":\"trace\",\"format\":1,\"dropped\":0}");
    OK(kkr_world_update(world, 1));
    CHECK_STORY("{\"frame\":1,\"time\":1,\"kind\":\"enter\",\"part\":\"binder\",\"id\":1,"
                "\"state\":\"\\\"é\\\"\\\\\\u000a\"}");
    OK(kkr_binder_reset(binders[1], 1));
    CHECK_INT(kkr_world_update(world, 1), KKR_ERR_HANDLE);
}
