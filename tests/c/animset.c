/* What an animset file means. */
#include "animset.h"

static void note_fault(void *user, const kkr_fault *fault) {
    (void)user;
    bool is_named = fault->file[0] != '<';
    note("%s%s%s%u:%u %s%s%s", fault->is_error ? "" : "warning ", is_named ? fault->file : "",
         is_named ? ":" : "", fault->line, fault->column, fault->code,
         fault->suggestion[0] ? " -> " : "", fault->suggestion);
}

static bool find_file(void *user, const char *path, const char **text, size_t *size) {
    const char *const *file = user;
    while (file && *file && strcmp(*file, path) != 0) {
        file += 2;
    }
    if (file && !*file) {
        return false;
    }
    *text = file ? file[1] : read_file(path);
    *size = strlen(*text);
    return true;
}

kkr_load_options noting_options(const char *const *files) {
    kkr_load_options options;
    OK(kkr_load_options_init(&options, sizeof options));
    options.resolver = find_file;
    options.on_fault = note_fault;
    options.user = (void *)files;
    return options;
}

kkr_animset load_noting(const char *text, const char *const *files) {
    kkr_load_options options = noting_options(files);
    kkr_animset animset = {1};
    kkr_result result = kkr_animset_load(text, strlen(text), &options, &animset);
    CHECK_INT(result, animset.id ? KKR_OK : KKR_ERR_LOAD);
    return animset;
}

kkr_animset load_knight(const char *path) {
    const char *text = read_file(path);
    kkr_load_options options = noting_options(NULL);
    options.file_name = path;
    kkr_animset animset;
    OK(kkr_animset_load(text, strlen(text), &options, &animset));
    return animset;
}

const char *resolution(kkr_animset animset, const char *intent) {
    static char both[128];
    const char *clip, *through;
    if (!OK(kkr_animset_resolve(animset, intent, &clip, &through))) {
        return "";
    }
    snprintf(both, sizeof both, "%s through %s", *clip ? clip : "nothing",
             *through ? through : "the root");
    return both;
}

void note_cues(kkr_animset animset, const char *clip) {
    kkr_world world;
    kkr_puppet puppet;
    OK(kkr_world_create(NULL, &world));
    OK(kkr_puppet_create(world, animset, &puppet));
    OK(kkr_puppet_once(puppet, clip, NULL));
    for (int frame = 1; frame <= 120; frame++) {
        kkr_puppet_event events[8];
        size_t count;
        kkr_puppet_advance(puppet, FRAME);
        kkr_puppet_events(puppet, events, sizeof *events, COUNT_OF(events), &count);
        for (size_t i = 0; i < count && i < COUNT_OF(events); i++) {
            if (events[i].flag) {
                note("%d %d%s%s", frame, events[i].flag, *events[i].cue ? " " : "", events[i].cue);
            }
        }
    }
    OK(kkr_world_destroy(world));
}

void check_knight(kkr_animset animset) {
    CHECK_STORY("");
    CHECK_NEAR(kkr_animset_clip_length(animset, "idle"), 2.0);
    CHECK_NEAR(kkr_animset_clip_length(animset, "Armature|Bow.001"), 1.5);
    CHECK_TEXT(resolution(animset, "move"), "move through move");
    CHECK_TEXT(resolution(animset, "act"), "idle through the root");
    CHECK_TEXT(resolution(animset, "act/attack/sword"), "slash through act/attack");
    CHECK_TEXT(resolution(animset, "act/attack/kick"), "slash through act/attack");
    CHECK_TEXT(resolution(animset, "act/greet/unheard/of"), "Armature|Bow.001 through act/greet");
    note_cues(animset, "walk");
    CHECK_STORY("15 10 left, 45 10 right");
    note_cues(animset, "slash");
    CHECK_STORY("18 1, 18 2 hitbox, 30 2 hitbox, 30 3 combo, 48 3 combo");

    kkr_puppet puppet;
    kkr_pose_entry pose[2];
    size_t count;
    OK(kkr_puppet_create(new_world(), animset, &puppet));
    OK(kkr_puppet_set_blend(puppet, "move", 2.0));
    OK(kkr_puppet_loop(puppet, "move", NULL));
    OK(kkr_puppet_advance(puppet, FRAME));
    if (OK(kkr_puppet_pose(puppet, pose, sizeof *pose, 2, &count)) && CHECK_INT(count, 2)) {
        note("%s %.2f, %s %.2f", pose[0].clip, pose[0].weight, pose[1].clip, pose[1].weight);
        CHECK_STORY("walk 0.80, run 0.20");
    }
}

TEST(version_1_loads_alike_from_toml_and_json) {
    check_knight(load_knight(KNIGHT_FOLDER "knight.animset.toml"));
    check_knight(load_knight(KNIGHT_FOLDER "knight.animset.json"));
}

TEST(an_animset_saved_by_notepad_loads_like_a_clean_one) {
    const char *paths[] = {KNIGHT_FOLDER "knight.animset.toml",
                           KNIGHT_FOLDER "knight.animset.json"};
    enum { UTF8, UTF16_LE, UTF16_BE };
    for (int variant = 0; variant < 12; variant++) {
        int encoding = variant % 3, has_bom = variant / 3 % 2;
        const char *boms[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
        char saved[4096] = {0};
        size_t size = has_bom ? strlen(strcpy(saved, boms[encoding])) : 0;
        for (const char *at = read_file(paths[variant / 6]); *at; at++) {
            char plain[] = {*at == ' ' ? '\t' : *at, 0};
            for (const char *unit = *at == '\n' ? "\r\n" : plain; *unit; unit++) {
                saved[size + (encoding == UTF16_BE)] = *unit;
                size += encoding == UTF8 ? 1 : 2;
            }
        }
        kkr_load_options options = noting_options(NULL);
        options.file_name = paths[0];
        kkr_animset animset;
        if (encoding != UTF8 && !has_bom) {
            REFUSED(kkr_animset_load(saved, size, NULL, &animset), KKR_ERR_LOAD,
                    "save the file as UTF-8");
            continue;
        }
        OK(kkr_animset_load(saved, size, &options, &animset));
        CHECK_TEXT(resolution(animset, "act/attack/kick"), "slash through act/attack");
        note_cues(animset, "slash");
        CHECK_STORY("18 1, 18 2 hitbox, 30 2 hitbox, 30 3 combo, 48 3 combo");
    }
}

TEST(keys_take_any_letter_case_and_names_any_script) {
    kkr_animset animset = load_noting("Format = 1.0\n"
                                      "DEFAULT_CLIP = '歩く'\n"
                                      "[Clips]\n"
                                      "歩く = 1\n"
                                      "[[Cue]]\n"
                                      "Clip = '歩く'\nTime = 1\nFlag = -7.0\nName = 'шаг'\n",
                                      NULL);
    CHECK_TEXT(resolution(animset, "何か"), "歩く through the root");
    note_cues(animset, "歩く");
    CHECK_STORY("60 -7 шаг");
}

TEST(an_empty_animset_is_valid) {
    CHECK_TEXT(resolution(load_noting("", NULL), "act"), "nothing through the root");
    CHECK_TEXT(resolution(load_noting("{}", NULL), ""), "nothing through the root");
}

TEST(a_file_overrides_what_it_extends) {
    const char *files[] = {"base",
                           "default_clip = 'a'\n"
                           "template = ['x/y']\n"
                           "clips = { a = 2, b = 1 }\n"
                           "intents = { x = 'a', 'x/y' = 'b' }\n"
                           "cue = [{ clip = 'a', time = 1.5, flag = 1, name = 'hit' },\n"
                           "       { clip = 'a', time = 0.1, flag = 2, name = 'step' }]",
                           NULL};
    kkr_animset animset = load_noting(
        "{\"extends\": \"base\", \"default_clip\": \"\", \"template\": [\"z\"],\n"
        " \"clips\": {\"a\": 1}, \"intents\": {\"x/y\": null, \"z\": \"b\"}, \"cue\": [\n"
        "  {\"clip\": \"a\", \"time\": 0.5, \"flag\": 1, \"name\": \"hit\"},\n"
        "  {\"clip\": \"a\", \"time\": 0.6, \"flag\": 1, \"name\": \"hit\"}]}",
        files);
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 1.0);
    CHECK_TEXT(resolution(animset, "x/y"), "a through x");
    CHECK_TEXT(resolution(animset, "z"), "b through z");
    CHECK_TEXT(resolution(animset, "other"), "nothing through the root");
    note_cues(animset, "a");
    CHECK_STORY("6 2 step, 30 1 hit, 36 1 hit");
}

TEST(a_base_that_is_reached_twice_counts_once) {
    const char *files[] = {"base",     "clips.a = 1\ncue = [{ clip = 'a', time = 0.5, flag = 1 }]",
                           "in/left",  "extends = '../base'\nclips = { a = 1.5, b = 1 }",
                           "in/right", "extends = '..\\base'\nclips.b = 2",
                           NULL};
    kkr_animset animset = load_noting("extends = ['in/left', './in/right']", files);
    CHECK_NEAR(kkr_animset_clip_length(animset, "a"), 1.5);
    CHECK_NEAR(kkr_animset_clip_length(animset, "b"), 2.0);
    note_cues(animset, "a");
    CHECK_STORY("30 1");
}

TEST(a_puppet_outlives_the_handle_of_its_animset) {
    kkr_animset animset = load_noting("clips.a = 1", NULL);
    kkr_puppet puppet;
    OK(kkr_puppet_create(new_world(), animset, &puppet));
    OK(kkr_animset_release(animset));
    OK(kkr_puppet_loop(puppet, "a", NULL));
    OK(kkr_puppet_advance(puppet, 0.25));
    CHECK_TEXT(kkr_puppet_clip(puppet), "a");
}
