/* Listing the files that a file names. */
#include "animset.h"

static void note_path(void *user, const char *path) { note("%s%s", (const char *)user, path); }

static kkr_result list(kkr_file_format format, const char *text, const kkr_load_options *options) {
    return kkr_list_named_files(format, text, strlen(text), options, note_path, (char[]){">"});
}

TEST(named_files_are_listed_through_other_files_and_also_when_missing) {
    const char *files[] = {"parts/base.toml", "cue_table = '../cues.toml'", NULL};
    kkr_load_options options = noting_options(files);
    options.file_name = "knight.animset.toml";
    OK(list(KKR_FILE_ANIMSET, "extends = 'parts/base.toml'\nsped = 1", &options));
    CHECK_STORY(">cues.toml, >parts/base.toml");
}

TEST(named_files_of_a_tree_need_no_schema_and_no_resolver) {
    OK(list(KKR_FILE_TREE,
            "[[state]]\npath = 'A'\ntasks = [{ task = 'the_games_own' }]\n"
            "[[state]]\npath = 'B'\nasset = 'b.tree.toml'",
            NULL));
    CHECK_STORY(">b.tree.toml");
    REFUSED(list(7, "", NULL), KKR_ERR_ARGUMENT, "format is 7");
    REFUSED(kkr_list_named_files(KKR_FILE_TREE, "", 0, NULL, NULL, NULL), KKR_ERR_ARGUMENT,
            "on_path");
}
