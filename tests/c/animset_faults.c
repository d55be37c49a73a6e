/* Bad animset files, and bad calls. */
#include "animset.h"

#define CHECK_FAULTS(text, files, expected)                                                        \
    (CHECK_INT(load_noting(text, files).id, 0), CHECK_STORY(expected))

TEST(a_bad_animset_gives_every_fault_at_once) {
    CHECK_FAULTS("default_clip = 'idel'\n"
                 "template = ['act/attack', 'a//b']\n"
                 "colour = 1\n"
                 "[clips]\n"
                 "idle = 2\n"
                 "'é' = -1\n"
                 "pose = 0\n"
                 "slow = '3'\n"
                 "idle = 3\n"
                 "[blends]\n"
                 "pose = [{ clip = 'idle', at = 0 }]\n"
                 "none = []\n"
                 "move = [{ clip = 'pose', at = 1 }, { clip = 'none', at = 1.0 }, { at = nan }]\n"
                 "[intents]\n"
                 "'act/atack' = 'slow'\n"
                 "'act ' = 'idle'\n"
                 "[[cue]]\n"
                 "clip = 'idle'\n"
                 "time = 2.5\n"
                 "end = 1\n"
                 "flag = 2147483648\n"
                 "[[cue]]\n"
                 "clip = 'é'\n"
                 "frame = 3\n"
                 "flga = 1\n"
                 "[[cue]]\n"
                 "clip = 'move'\n"
                 "time = 0\n"
                 "frame = 0\n"
                 "flag = 1.5\n",
                 NULL,
                 "1:16 unknown-clip -> idle, 2:27 bad-name, 3:1 unknown-key, 6:7 out-of-range, "
                 "8:8 wrong-type, 9:1 duplicate-key, 11:1 duplicate-name, 12:1 bad-blend, "
                 "13:18 bad-blend, 13:45 not-a-clip, 13:58 bad-blend, 13:65 missing-key, "
                 "13:72 wrong-type, 15:1 unknown-intent -> act/attack, 16:1 bad-name, "
                 "19:8 outside-clip, 20:7 bad-window, 21:8 out-of-range, 24:9 missing-key, "
                 "25:1 unknown-key -> flag, 27:8 not-a-clip, 29:9 conflicting-keys, "
                 "30:8 wrong-type");
}

TEST(json_faults_have_their_places_too) {
    CHECK_FAULTS("{\"clips\": {\"é\": 1, \"run\": null},\r\n"
                 "\t\"cue\": [{\"clip\": \"e\", \"frame\": -1, \"fps\": 30}], \"fps\": 0}",
                 NULL,
                 "1:27 wrong-type, 2:10 missing-key, 2:19 unknown-clip -> é, 2:33 out-of-range, "
                 "2:57 out-of-range");
}

TEST(one_mistake_in_an_animset_gives_one_fault) {
    const char *none[] = {NULL};
    CHECK_FAULTS("default_clip = 'a'\n[clip]\na = 1", none, "2:2 unknown-key -> clips");
    CHECK_FAULTS("default_clip = 'a'\nclips = 1", none, "2:9 wrong-type");
    CHECK_FAULTS("default_clip = 'a'\nextends = 'gone'", none, "2:11 missing-file");
    CHECK_FAULTS("format = 2\nnew_key = 1", none, "1:10 newer-format");
    CHECK_FAULTS("[clips]\na = 1,5\n", none, "2:6 syntax");
    CHECK_FAULTS("[clips]\nArmature.001 = 1", none, "2:1 wrong-type");
    CHECK_FAULTS("[clips]\n\"a\\u0000\" = 1", none, "2:1 bad-name");
    CHECK_FAULTS("[clips]\na = 86401", none, "2:5 out-of-range");
    CHECK_FAULTS("clips.a = 1\n[intents]\nact/hit = 'a'", none, "3:1 syntax");
    CHECK_FAULTS("clips.a = 1\n# caf\xe9", none, "2:6 encoding");
}

TEST(a_fault_in_a_named_file_has_that_files_name) {
    const char *files[] = {"in/base", "extends = '../in/base'",
                           "intents", "template = []\nfps = 1",
                           "cues",    "[[cue]]\nclip = 'x'\ntime = 0\nflag = 1",
                           NULL};
    CHECK_FAULTS("extends = 'in/base'", files, "in/base:1:11 file-cycle");
    CHECK_FAULTS("template = 'intents'\ncue_table = 'cues'\nintents.act = ''", files,
                 "intents:2:1 unknown-key, cues:2:8 unknown-clip, 3:9 unknown-intent");
}

TEST(the_last_error_lists_whole_faults) {
    const char *text = "clips.idle = 1\ndefault_clip = 'idel'\nfps = 0";
    kkr_load_options options;
    kkr_animset animset;
    OK(kkr_load_options_init(&options, sizeof options));
    options.file_name = "a.toml";
    CHECK_INT(kkr_animset_load(text, strlen(text), &options, &animset), KKR_ERR_LOAD);
    CHECK_TEXT(kkr_last_error(),
               "kkr_animset_load: 2 errors\n"
               "a.toml:2:16: error[unknown-clip]: unknown clip \"idel\"; did you mean \"idle\"?\n"
               "a.toml:3:7: error[out-of-range]: \"fps\" must be above 0");

    char many[4096] = "[intents]\n";
    for (int i = 0; i < 200; i++) {
        sprintf(many + strlen(many), "i%d = 'x'\n", i);
    }
    REFUSED(kkr_animset_load(many, strlen(many), NULL, &animset), KKR_ERR_LOAD, "200 errors\n");
    CHECK_CONTAINS(kkr_last_error(), "\n<text>:60:7: error[unknown-clip]");
    CHECK_CONTAINS(kkr_last_error(), "unknown clip \"x\"\n... on_fault gets the rest");
}

TEST(a_load_refuses_bad_arguments_and_nulls_its_output) {
    kkr_animset animset = {1};
    REFUSED(kkr_animset_load(NULL, 0, NULL, &animset), KKR_ERR_ARGUMENT, "text is a null pointer");
    CHECK_INT(animset.id, 0);
    REFUSED(kkr_animset_load("", 0, NULL, NULL), KKR_ERR_ARGUMENT, "out is a null pointer");
    REFUSED(kkr_animset_load("", SIZE_MAX, NULL, &animset), KKR_ERR_LOAD, "16 MiB");
    REFUSED(kkr_animset_load("", (16 << 20) + 1, NULL, &animset), KKR_ERR_LOAD, "too-large");
    REFUSED(kkr_animset_load("extends='a'", 11, NULL, &animset), KKR_ERR_LOAD, "no resolver");

    kkr_load_options options = {0};
    REFUSED(kkr_animset_load("", 0, &options, &animset), KKR_ERR_ARGUMENT, "init function");
    OK(kkr_load_options_init(&options, sizeof options));
    options.file_name = "\xff";
    REFUSED(kkr_animset_load("", 0, &options, &animset), KKR_ERR_ARGUMENT, "not UTF-8");
}

TEST(a_load_reads_exactly_its_size) {
    char *unterminated = memcpy(malloc(11), "clips.a = 1", 11);
    kkr_animset animset;
    OK(kkr_animset_load(unterminated, 11, NULL, &animset));
    free(unterminated);
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 1.0);
    OK(kkr_animset_load("clips.a = 25", 11, NULL, &animset));
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 2.0);
    OK(kkr_animset_load("clips.a = 3", sizeof "clips.a = 3", NULL, &animset));
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 3.0);
}

TEST(animset_calls_refuse_bad_handles_and_names) {
    kkr_animset stale = load_noting("", NULL);
    kkr_animset_builder builder;
    OK(kkr_animset_release(stale));
    OK(kkr_animset_builder_create(&builder));
    kkr_animset bad[] = {stale, {0}, {0x123456789abcdef}, {builder.id}, {new_world().id}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        const char *clip = "left over";
        char text[8] = "left";
        size_t size = 1;
        REFUSED(kkr_animset_release(bad[i]), KKR_ERR_HANDLE, "animset handle");
        CHECK_INT(kkr_animset_resolve(bad[i], "a", &clip, NULL), KKR_ERR_HANDLE);
        CHECK_INT(kkr_animset_export_clips(bad[i], text, sizeof text, &size), KKR_ERR_HANDLE);
        CHECK(clip == NULL && size == 0 && text[0] == 0);
        CHECK(kkr_animset_clip_length(bad[i], "a") == 0 && kkr_last_result() == KKR_ERR_HANDLE);
    }
    OK(kkr_animset_builder_destroy(builder));

    kkr_animset animset = load_noting("", NULL);
    REFUSED(kkr_animset_resolve(animset, NULL, NULL, NULL), KKR_ERR_ARGUMENT, "intent is a null");
    REFUSED(kkr_animset_resolve(animset, "\xc3", NULL, NULL), KKR_ERR_ARGUMENT, "not UTF-8");
    CHECK(kkr_animset_clip_length(animset, "run") == 0);
    REFUSED(kkr_last_result(), KKR_ERR_ARGUMENT, "no clip \"run\"");
}

static bool give_nonsense(void *user, const char *path, const char **text, size_t *size) {
    (void)user;
    *text = strcmp(path, "null") == 0 ? NULL : "";
    *size = SIZE_MAX;
    return true;
}

TEST(a_resolver_that_gives_nonsense_is_not_read) {
    const char *text = "extends = ['null', 'huge']";
    kkr_load_options options = noting_options(NULL);
    options.resolver = give_nonsense;
    kkr_animset animset;
    REFUSED(kkr_animset_load(text, strlen(text), &options, &animset), KKR_ERR_LOAD, "null pointer");
    CHECK_STORY("1:12 missing-file, huge:1:1 too-large");
}

static bool load_inside(void *user, const char *path, const char **text, size_t *size) {
    kkr_animset_builder *builder = user;
    note("asked for %s", path);
    OK(kkr_animset_release(load_noting("clips.inner = 1", NULL)));
    OK(kkr_animset_builder_set_clip(*builder, "late", 1));
    OK(kkr_animset_builder_destroy(*builder));
    *text = "intents.act = 'early'";
    *size = strlen(*text);
    return true;
}

static void fail_inside(void *user, const kkr_fault *fault) {
    (void)user;
    kkr_animset inner;
    CHECK_INT(kkr_animset_load("inner", 5, NULL, &inner), KKR_ERR_LOAD);
    note("%s | %s", fault->text, fault->message);
}

TEST(the_callbacks_of_a_load_may_call_anything) {
    const char *text = "extends = 'base'";
    kkr_animset_builder builder;
    kkr_animset animset;
    kkr_load_options options = noting_options(NULL);
    options.resolver = load_inside;
    options.on_fault = fail_inside;
    options.user = &builder;
    OK(kkr_animset_builder_create(&builder));
    OK(kkr_animset_builder_set_clip(builder, "early", 1));
    OK(kkr_animset_builder_build(builder, text, strlen(text), &options, &animset));
    CHECK_STORY("asked for base");
    CHECK_TEXT(resolution(animset, "act"), "early through act");
    CHECK(kkr_animset_clip_length(animset, "late") == 0);

    REFUSED(kkr_animset_load("fps = 0", 7, &options, &animset), KKR_ERR_LOAD, "above 0");
    CHECK_STORY(
        "<text>:1:7: error[out-of-range]: \"fps\" must be above 0 | \"fps\" must be above 0");
}

static bool reuse_buffer(void *user, const char *path, const char **text, size_t *size) {
    *text = strcpy(user, strcmp(path, "a") == 0 ? "extends = 'b'\nclips.a = 1" : "clips.b = 2");
    *size = strlen(*text);
    return true;
}

TEST(a_resolver_may_read_every_file_into_one_buffer) {
    char buffer[64] = "extends = 'a'\ndefault_clip = 'b'";
    kkr_load_options options = noting_options(NULL);
    options.resolver = reuse_buffer;
    options.user = buffer;
    kkr_animset animset;
    OK(kkr_animset_load(buffer, strlen(buffer), &options, &animset));
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 1.0);
    CHECK_TEXT(resolution(animset, ""), "b through the root");
}
