/* Overlays, 2D blends, smoothing and ping-pong clips, in files and in a builder. */
#include "animset.h"
#include "ranger.h"

#define CHECK_FAULTS(text, expected)                                                               \
    (CHECK_INT(load_noting(text, NULL).id, 0), CHECK_STORY(expected))

/* Such as "upper: Spine; flinch+: Neck Arm.L", where "+" marks an additive overlay. */
static const char *overlays_of(kkr_animset animset) {
    static char text[256];
    kkr_overlay overlays[4];
    const char *bones[4];
    size_t count, bone_count;
    OK(kkr_animset_overlays(animset, overlays, sizeof *overlays, COUNT_OF(overlays), &count));
    text[0] = '\0';
    for (size_t at = 0; at < count; at++) {
        sprintf(text + strlen(text), "%s%s%s:", at ? "; " : "", overlays[at].name,
                overlays[at].additive ? "+" : "");
        OK(kkr_animset_overlay_bones(animset, overlays[at].name, bones, sizeof *bones,
                                     COUNT_OF(bones), &bone_count));
        for (size_t bone = 0; bone < bone_count; bone++) {
            sprintf(text + strlen(text), " %s", bones[bone]);
        }
    }
    return text;
}

TEST(overlays_lie_in_the_order_written_and_a_replaced_overlay_keeps_its_height) {
    const char *files[] = {"ranger", RANGER, NULL};
    CHECK_TEXT(overlays_of(animset_from(RANGER)), "upper: Spine; flinch+: Neck Arm.L");
    CHECK_TEXT(
        overlays_of(load_noting("extends = 'ranger'\n"
                                "overlays = { all.additive = true, upper.bones = ['Chest'] }",
                                files)),
        "upper: Chest; flinch+: Neck Arm.L; all+:");
}

TEST(bad_overlays_2d_blends_and_clip_tables_give_every_fault_with_its_line) {
    CHECK_FAULTS(
        "[clips]\n"
        "a = { length = 1, pingpong = true }\n"
        "b = { ping_pong = true }\n"
        "c = { length = -1, ping_pong = 1 }\n"
        "d = { lenght = 1 }\n"
        "[blends]\n"
        "e = [{ clip = 'a', at = [0, 0] }, { clip = 'a', at = 1 }]\n"
        "f = [{ clip = 'a', at = [0, 1] }, { clip = 'a', at = [-0.0, 1] }]\n"
        "g = [{ clip = 'a', at = [1, 2, 3] }, { clip = 'a', at = [1e10, 'x'] }]\n"
        "h = { smoothing = -1, points = [] }\n"
        "i = { smothing = 1 }\n"
        "[overlays]\n"
        "j = { bones = [] }\n"
        "k = { bones = 'Spine', additive = 'yes' }\n"
        "l = { bone = ['Spine'], formerly = 'j' }\n"
        "m = 1\n"
        "n = { bones = ['', 2] }\n",
        "2:19 unknown-key -> ping_pong, 3:5 missing-key, 4:16 out-of-range, 4:32 wrong-type, 5:7 "
        "unknown-key -> length, 7:54 bad-blend, 8:54 bad-blend, 9:25 bad-blend, 9:58 out-of-range, "
        "9:64 wrong-type, 10:1 bad-blend, 10:19 out-of-range, 11:5 missing-key, 11:7 unknown-key "
        "-> smoothing, 13:15 out-of-range, 14:15 wrong-type, 14:35 wrong-type, 15:7 unknown-key -> "
        "bones, warning 15:36 former-name-in-use, 16:5 wrong-type, 17:16 bad-name, 17:20 "
        "wrong-type");
}

TEST(too_many_overlays_or_points_of_a_2d_blend_are_refused) {
    static char text[1 << 14];
    strcpy(text, "[overlays]\n");
    for (int at = 0; at < 65; at++) {
        sprintf(text + strlen(text), "o%d = {}\n", at);
    }
    CHECK_FAULTS(text, "66:1 too-many");
    strcpy(text, "clips.a = 1\n[blends]\nm = [");
    for (int at = 0; at < 257; at++) {
        sprintf(text + strlen(text), "{ clip = 'a', at = [%d, %d] },", at % 16, at / 16);
    }
    CHECK_FAULTS(strcat(text, "]"), "3:1 too-many");
}

static const char *pose_after(kkr_animset animset, const char *clip, double seconds) {
    kkr_puppet puppet;
    OK(kkr_puppet_create(new_world(), animset, &puppet));
    OK(kkr_puppet_loop(puppet, clip, NULL));
    OK(kkr_puppet_advance(puppet, 0));
    OK(kkr_puppet_set_blend_2d(puppet, "strafe", 0, 2));
    OK(kkr_puppet_advance(puppet, seconds));
    return pose_of(puppet);
}

TEST(a_builder_makes_overlays_2d_blends_and_ping_pong_clips_and_a_file_can_mark_its_clips) {
    static const char *const clips[] = {"a", "b"}, *const bones[] = {"Spine", "Tail"};
    static const double at[] = {0, 0, 0, 2};
    static const char text[] = "clips = { a = 1, b.ping_pong = true }";
    kkr_animset_builder builder;
    kkr_animset built, marked;
    OK(kkr_animset_builder_create(&builder));
    OK(kkr_animset_builder_set_clip(builder, "a", 1));
    OK(kkr_animset_builder_set_clip(builder, "b", 2));
    OK(kkr_animset_builder_set_ping_pong(builder, "a", true));
    REFUSED(kkr_animset_builder_set_smoothing(builder, "strafe", 1), KKR_ERR_ARGUMENT,
            "set it first");
    OK(kkr_animset_builder_set_blend_2d(builder, "strafe", clips, at, 2));
    OK(kkr_animset_builder_set_smoothing(builder, "strafe", 1));
    OK(kkr_animset_builder_set_overlay(builder, "upper", bones, 2, false));
    OK(kkr_animset_builder_set_overlay(builder, "all", NULL, 0, true));
    REFUSED(kkr_animset_builder_set_overlay(builder, "arm", NULL, 1, true), KKR_ERR_ARGUMENT,
            "bones");
    OK(kkr_animset_builder_build(builder, NULL, 0, NULL, &built));
    OK(kkr_animset_builder_build(builder, text, strlen(text), NULL, &marked));
    OK(kkr_animset_builder_destroy(builder));

    CHECK_TEXT(overlays_of(built), "upper: Spine Tail; all+:");
    CHECK_TEXT(pose_after(built, "strafe", 0.25), "a 0.25 at 0.75, b 0.25 at 0.25");
    CHECK_TEXT(pose_after(marked, "a", 1.25), "a 0.75 at 1");
    CHECK_TEXT(pose_after(marked, "b", 2.25), "b 1.75 at 1");
    char exported[256];
    size_t size;
    OK(kkr_animset_export_clips(built, exported, sizeof exported, &size));
    CHECK_CONTAINS(exported, "a = { length = 1.0, ping_pong = true }\nb = 2.0\n");
}
