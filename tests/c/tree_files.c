/* Tree files that load: version 1 in both languages, and as editors save them. */
#include "animset.h"
#include "tree_story.h"

#define FOLDER "tests/fixtures/tree/v1/"

static const char *const paths[] = {FOLDER "every_key.tree.toml", FOLDER "every_key.tree.json"};

static void check_every_key(const char *text, size_t size) {
    kkr_load_options options = noting_options(NULL);
    const char *schema = read_file(FOLDER "parts/game.schema.toml");
    OK(kkr_schema_load(schema, strlen(schema), NULL, &options.schema));
    options.file_name = paths[0];
    kkr_tree_asset asset;
    OK(kkr_tree_asset_load(text, size, &options, &asset));
    CHECK_STORY("");
    prepare_asset(asset);
    OK(kkr_tree_start(the_tree, 1));
    CHECK_TICKS(2, "0: +Work, +Work/Search, 2: -Work/Search, +Work/Report, +Work/Report/It, 10.0");
    CHECK_TICKS(1, "3: -Work/Report/It, -Work/Report, +Work/Guard, +Work/Guard/Voice/It, 0.5, "
                   "+Work/Guard/Watch");
    CHECK_TICKS(1, "4: -Work/Guard/Voice/It, -Work/Guard/Watch, -Work/Guard, -Work, +Hurt, 7, "
                   "+Hurt/Again");
    CHECK_TICKS(2, "6: -Hurt/Again, +Hurt/Again");
    OK(kkr_tree_broadcast(the_tree, "bell.rung"));
    CHECK_TICKS(2, "7: -Hurt/Again, -Hurt, +Dead");
    double seconds = 0;
    CHECK_INT(kkr_tree_next_tick(the_tree, &seconds), KKR_TICK_AFTER);
    CHECK_NEAR(seconds, 2);
    CHECK_TEXT(warnings(), "");
}

TEST(a_version_1_tree_means_the_same_in_toml_and_json) {
    for (size_t at = 0; at < COUNT_OF(paths); at++) {
        const char *text = read_file(paths[at]);
        check_every_key(text, strlen(text));
    }
}

TEST(a_tree_loads_with_a_bom_crlf_tabs_and_in_utf_16) {
    enum { UTF8, UTF16_LE, UTF16_BE };
    const char *boms[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
    for (int variant = 0; variant < 12; variant++) {
        int encoding = variant % 3, has_bom = variant / 3 % 2;
        char *saved = calloc(1, 1 << 15);
        size_t size = has_bom ? strlen(strcpy(saved, boms[encoding])) : 0;
        for (const char *at = read_file(paths[variant / 6]); *at; at++) {
            const char *typed = *at == '\n' ? "\r\n" : *at == ' ' ? "\t" : (char[]){*at, 0};
            /* JSON has no raw tabs within its strings. */
            typed = *at == ' ' && variant >= 6 && at[1] != '"' ? " " : typed;
            for (; *typed; typed++, size += encoding == UTF8 ? 1 : 2) {
                saved[size + (encoding == UTF16_BE)] = *typed;
            }
        }
        if (encoding == UTF8 || has_bom) {
            check_every_key(saved, size);
        }
        free(saved);
    }
}

TEST(keys_and_keywords_take_any_letter_case_and_names_any_script) {
    begin("Vars = { 体力 = 1 }\n"
          "[[State]]\nPath = '待機'\nSELECT = 'In_Order'\nCooldown = 1\n"
          "Tasks = [{ Task = 'Finish', Result = 'FAILED' }]\n"
          "Transitions = [{ On = 'Failed', If = 'vars.体力 == 1 AND True', To = '@Next',"
          "  Priority = 'High' }]\n"
          "[[State]]\npath = 'Été indien'\n"
          "transitions = [{ on = 'EVENT', event = 'música.alta', to = '@SUCCEEDED' }]");
    send_event("música.alta");
    CHECK_TICKS(1, "0: +待機, 1: -待機, +Été indien, -Été indien, succeeded");
}

TEST(a_child_may_stand_before_its_parent_and_an_empty_file_is_a_tree) {
    begin("state = [{ path = 'A/Two' }, { path = 'A' }, { path = 'A/One' }]");
    CHECK_STORY("0: +A, +A/Two");
    begin("");
    CHECK_TICKS(2, "");
    CHECK_INT(kkr_tree_status(the_tree), KKR_RUNNING);
}
