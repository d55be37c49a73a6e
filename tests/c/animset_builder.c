/* Animsets built by calls, clips that an engine supplies, and their export. */
#include "animset.h"

#include <math.h>

static kkr_animset_builder new_builder(void) {
    kkr_animset_builder builder;
    OK(kkr_animset_builder_create(&builder));
    return builder;
}

static kkr_animset build_noting(kkr_animset_builder builder, const char *text) {
    kkr_load_options options = noting_options(NULL);
    kkr_animset animset;
    kkr_animset_builder_build(builder, text, text ? strlen(text) : 0, &options, &animset);
    return animset;
}

TEST(calls_in_any_order_build_the_same_animset_as_its_file) {
    const char *clips[] = {"run", "idle", "walk"};
    const double at[] = {4, 0, 1.5}, lengths[] = {0.6, 2, 1};
    kkr_animset_builder builder = new_builder();
    OK(kkr_animset_builder_add_cue(builder, "walk", 0.75, 10, "right"));
    OK(kkr_animset_builder_add_cue(builder, "walk", 0.25, 10, "left"));
    OK(kkr_animset_builder_add_cue(builder, "slash", 0.3, 1, NULL));
    OK(kkr_animset_builder_add_window(builder, "slash", 0.3, 0.5, 2, "hitbox"));
    OK(kkr_animset_builder_add_window(builder, "slash", 0.5, 0.8, 3, "combo"));
    OK(kkr_animset_builder_set_intent(builder, "", "idle"));
    OK(kkr_animset_builder_set_intent(builder, "move", "move"));
    OK(kkr_animset_builder_set_intent(builder, "act/attack", "slash"));
    OK(kkr_animset_builder_set_intent(builder, "act/attack/kick", "run"));
    OK(kkr_animset_builder_set_intent(builder, "act/attack/kick", ""));
    OK(kkr_animset_builder_set_intent(builder, "act/greet", "Armature|Bow.001"));
    OK(kkr_animset_builder_set_blend(builder, "move", clips, at, 3));
    for (int i = 0; i < 3; i++) {
        OK(kkr_animset_builder_set_clip(builder, clips[i], lengths[i]));
    }
    OK(kkr_animset_builder_set_clip(builder, "slash", 0.8f));
    OK(kkr_animset_builder_set_clip(builder, "Armature|Bow.001", 1.5));
    kkr_animset animset = build_noting(builder, NULL);
    OK(kkr_animset_builder_destroy(builder));
    check_knight(animset);
}

TEST(a_builder_reports_every_fault_and_can_be_mended) {
    kkr_animset_builder builder = new_builder();
    OK(kkr_animset_builder_set_clip(builder, "slash", 0.2));
    OK(kkr_animset_builder_add_cue(builder, "slash", 0.3, 1, NULL));
    OK(kkr_animset_builder_add_to_template(builder, "move"));
    OK(kkr_animset_builder_set_intent(builder, "act", "slahs"));
    CHECK_INT(build_noting(builder, NULL).id, 0);
    CHECK_CONTAINS(kkr_last_error(),
                   "<calls>: error[outside-clip]: 0.3 s is outside clip \"slash\"");
    CHECK_STORY("0:0 outside-clip, 0:0 unknown-intent, 0:0 unknown-clip -> slash");

    OK(kkr_animset_builder_set_clip(builder, "slash", 0.8));
    OK(kkr_animset_builder_add_to_template(builder, "act/attack"));
    OK(kkr_animset_builder_set_intent(builder, "act", "slash"));
    CHECK_TEXT(resolution(build_noting(builder, NULL), "act/attack"), "slash through act");
}

TEST(a_refused_builder_call_changes_nothing) {
    const char *clips[] = {"a", NULL};
    const double at[] = {0, NAN};
    kkr_animset_builder builder = new_builder();
    kkr_animset animset;
    OK(kkr_animset_builder_set_clip(builder, "a", 1));
#define BAD(call, cause) REFUSED(kkr_animset_builder_##call, KKR_ERR_ARGUMENT, cause)
    BAD(create(NULL), "out is a null pointer");
    BAD(set_clip(builder, "a", NAN), "\"a\" is NaN");
    BAD(set_clip(builder, "a", -1), "from 0 to 86400");
    BAD(set_clip(builder, NULL, 1), "name is a null pointer");
    BAD(set_clip(builder, "", 1), "empty");
    BAD(set_clip(builder, "\xff", 1), "not UTF-8");
    BAD(set_blend(builder, "a", clips, at, SIZE_MAX), "count is");
    BAD(set_blend(builder, "a", clips, at, 0), "count is 0");
    BAD(set_blend(builder, "a", NULL, at, 1), "clips is a null pointer");
    BAD(set_blend(builder, "a", clips, NULL, 1), "at is a null pointer");
    BAD(set_blend(builder, "a", clips, at, 2), "a clip is a null pointer");
    BAD(set_blend(builder, "a", clips, at + 1, 1), "NaN");
    BAD(add_cue(builder, "a", INFINITY, 1, NULL), "time is inf");
    BAD(add_window(builder, "a", 0, NAN, 1, NULL), "end is NaN");
    BAD(add_cue(builder, "a", 0, 1, "two\nlines"), "control character");
    BAD(set_intent(builder, "/act", "a"), "empty part");
    BAD(add_to_template(builder, "act/"), "empty part");
    BAD(build(builder, NULL, 1, NULL, &animset), "text is a null pointer");
#undef BAD
    animset = build_noting(builder, "intents.any = 'a'");
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 1.0);
    note_cues(animset, "a");
    CHECK_STORY("");

    OK(kkr_animset_builder_destroy(builder));
    REFUSED(kkr_animset_builder_set_clip(builder, "a", 1), KKR_ERR_HANDLE, "animset builder");
    CHECK_INT(kkr_animset_builder_destroy((kkr_animset_builder){animset.id}), KKR_ERR_HANDLE);
    CHECK_INT(kkr_animset_builder_build(builder, NULL, 0, NULL, &animset), KKR_ERR_HANDLE);
    CHECK_INT(animset.id, 0);
}

TEST(a_file_may_leave_its_clips_to_the_engine) {
    const char *text = "default_clip = 'idle'\ncue = [{ clip = 'slash', time = 0.3, flag = 1 }]";
    kkr_animset_builder builder;
    kkr_animset animset;
    kkr_animset_builder_create(&builder);
    kkr_animset_builder_set_clip(builder, "idle", 2.0);
    kkr_animset_builder_set_clip(builder, "slash", 0.8);
    kkr_result result = kkr_animset_builder_build(builder, text, strlen(text), NULL, &animset);
    kkr_animset_builder_destroy(builder);
    OK(result);
    note_cues(animset, "slash");
    CHECK_STORY("18 1");
}

TEST(where_file_and_engine_disagree_the_file_wins_with_a_warning) {
    kkr_animset_builder builder = new_builder();
    OK(kkr_animset_builder_set_clip(builder, "idle", 2));
    OK(kkr_animset_builder_set_clip(builder, "slash", 0.8f));
    kkr_animset animset = build_noting(builder, "[clips]\nidle = 1.5\nslash = 0.8\nSlash = 1");
    CHECK_STORY("warning 2:1 length-mismatch, warning 4:1 clip-not-in-host -> slash");
    CHECK_NEAR(kkr_animset_clip_length(animset, "idle"), 1.5);
    CHECK_NEAR(kkr_animset_clip_length(build_noting(builder, NULL), "idle"), 2.0);
}

TEST(exported_clips_let_a_server_load_the_same_file) {
    const char *odd_name = "\" = 1 # \\ [é]";
    kkr_animset_builder builder = new_builder();
    OK(kkr_animset_builder_set_clip(builder, "slash", 0.8f));
    OK(kkr_animset_builder_set_clip(builder, odd_name, 1.0 / 7));
    kkr_animset client = build_noting(builder, NULL);

    char text[128] = "left over";
    size_t size, needed;
    OK(kkr_animset_export_clips(client, NULL, 0, &needed));
    REFUSED(kkr_animset_export_clips(client, text, needed, &size), KKR_ERR_FULL, "room for");
    CHECK(size == needed && text[0] == 0);
    REFUSED(kkr_animset_export_clips(client, NULL, 8, &size), KKR_ERR_ARGUMENT, "out is a null");
    REFUSED(kkr_animset_export_clips(client, text, SIZE_MAX, &size), KKR_ERR_ARGUMENT, "capacity");
    OK(kkr_animset_export_clips(client, text, needed + 1, &size));
    CHECK_INT(strlen(text), size);
    CHECK_TEXT(text, "format = 1\n\n[clips]\n"
                     "\"\\\" = 1 # \\\\ [é]\" = 0.14285714285714285\n"
                     "slash = 0.8\n");

    const char *files[] = {"clips.toml", text, NULL};
    kkr_animset server = load_noting("extends = 'clips.toml'", files);
    CHECK(kkr_animset_clip_length(server, odd_name) == kkr_animset_clip_length(client, odd_name));
    CHECK(build_noting(builder, text).id != 0);
    CHECK_STORY("");
}
