/* What must reach every side, wherever it stands and however its messages overtake each other. */
#include "ability_sides.h"

static Game *const client = &net.games[CLIENT], *const authority = &net.games[AUTHORITY];
static Game *const observer = &net.games[OBSERVER];

static void aim(Game *game, kkr_activation activation) {
    (void)game;
    aim_with(activation, "aim", "probe", KKR_CONFIRM_PLAYER);
}

static void open_aiming_sides(kkr_shape shape, kkr_targeter_settings settings) {
    open_sides(aim);
    EACH_SIDE(game) { define_class(game, "probe", shape, settings); }
}

static kkr_activation spell_of(const Game *game) {
    return kkr_caster_activation(game->hero, "spell");
}

TEST(activations_that_have_overtaken_the_first_wait_for_it_and_are_judged_once) {
    static Packet packets[100];
    open_sides(NULL);
    authority->notes_notices = true;
    for (size_t at = 0; at < COUNT_OF(packets); at += 2) {
        OK(kkr_caster_activate(client->hero, "spell", KKR_SOURCE_CODE, NULL));
        OK(kkr_activation_cancel(spell_of(client)));
        packets[at] = take_packet(0), packets[at + 1] = take_packet(0);
        clear_story();
    }
    for (size_t at = COUNT_OF(packets) - 1; at > 0; at--) {
        OK(receive(&packets[at]));
        IGNORED(receive(&packets[at]));
    }
    CHECK_STORY("");
    OK(receive(&packets[0]));
    int starts = 0;
    for (const char *it = story(); (it = strstr(it, "spell activated")); it++) {
        starts++;
    }
    CHECK_INT(starts, COUNT_OF(packets) / 2);
    IGNORED(receive(&packets[0]));
    CHECK(!spell_of(authority).id);
    close_sides();
}

TEST(every_side_hears_that_a_target_is_beyond_the_range) {
    kkr_targeter_settings settings = settings_of(5);
    settings.beyond = KKR_BEYOND_REPORT;
    for (int is_beyond = 0; is_beyond < 2; is_beyond++) {
        open_aiming_sides(KKR_SHAPE_GROUND, settings);
        OK(kkr_caster_aim_at(client->hero, vec(is_beyond ? 9 : 4, -1, 0)));
        OK(kkr_caster_activate(client->hero, "spell", KKR_SOURCE_PLAYER, NULL));
        OK(kkr_caster_confirm(client->hero));
        deliver();
        for (int side = 0; side < SIDES; side++) {
            CHECK_TEXT(story_of(side), is_beyond
                                           ? "aim succeeded location (9 -1 0) beyond, aim ended"
                                           : "aim succeeded location (4 -1 0), aim ended");
        }
        close_sides();
    }
}

TEST(an_observer_hears_the_same_in_whatever_order_the_messages_come) {
    enum { MESSAGES = 5, ORDERS = 5 * 4 * 3 * 2 };
    for (int order = 0; order < ORDERS; order++) {
        open_aiming_sides(KKR_SHAPE_LINE, settings_of(5));
        run_sides(2);
        OK(kkr_caster_aim_at(client->hero, vec(0, 0, 9)));
        OK(kkr_caster_activate(client->hero, "spell", KKR_SOURCE_PLAYER, NULL));
        OK(kkr_caster_confirm(client->hero));
        Packet start = take_packet(0), data = take_packet(0), heard[MESSAGES];
        OK(receive(&start));
        OK(receive(&data));
        OK(kkr_activation_end(spell_of(authority)));
        int count = 0;
        for (size_t at = 0; at < net.count; at++) {
            if (net.packets[at].side == OBSERVER && CHECK(count < MESSAGES)) {
                heard[count++] = net.packets[at];
            }
        }
        CHECK_INT(count, MESSAGES);
        for (int rest = order; count > 0; rest /= count--) {
            CHECK(receive(&heard[rest % count]) >= 0);
            heard[rest % count] = heard[count - 1];
        }
        CHECK_TEXT(story_of(OBSERVER),
                   "aim succeeded location (0 0 5), aim ended, end spell ended");
        CHECK(kkr_caster_cooldown(observer->hero, "spell") == 2);
        close_sides();
    }
}

TEST(a_task_that_the_client_ends_or_cancels_does_so_on_every_side) {
    for (int cancels = 0; cancels < 2; cancels++) {
        open_aiming_sides(KKR_SHAPE_LINE, settings_of(5));
        OK(kkr_caster_activate(client->hero, "spell", KKR_SOURCE_PLAYER, NULL));
        deliver();
        kkr_task task = kkr_activation_task(spell_of(client), "aim");
        OK(cancels ? kkr_task_cancel(task) : kkr_task_end(task));
        deliver();
        for (int side = 0; side < SIDES; side++) {
            CHECK_INT(strstr(story_of(side), "aim cancelled") != NULL, cancels);
            CHECK_CONTAINS(story_of(side), "aim ended");
            CHECK(!kkr_activation_task(spell_of(&net.games[side]), "aim").id);
        }
        close_sides();
    }
}

static kkr_vec3 moved(kkr_vec3 shift, double x, double y, double z) {
    return vec(shift.x + x, shift.y + y, shift.z + z);
}

TEST(aims_and_the_authoritys_checks_hold_anywhere_and_in_any_direction) {
    static const struct {
        kkr_shape shape;
        kkr_vec3 aim, found;
    } cases[] = {
        {KKR_SHAPE_LINE, {4, 6, 12}, {2, 3, 6}},
        {KKR_SHAPE_LINE, {-12, 4, -6}, {-6, 2, -3}},
        {KKR_SHAPE_GROUND, {6, 0, -8}, {4.2, -1, -5.6}},
        {KKR_SHAPE_PLACEMENT, {-3, -1, 4}, {-3, -1, 4}},
    };
    const kkr_vec3 shift = {110, 70, -230};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        for (int is_ray = 0; is_ray < 2; is_ray++) {
            kkr_vec3 to = cases[at].aim, found = cases[at].found;
            open_aiming_sides(cases[at].shape, settings_of(7));
            EACH_SIDE(game) {
                game->floor += shift.y, game->balls[HERO].at = shift;
                OK(kkr_caster_set_position(game->hero, shift));
            }
            OK(is_ray ? kkr_caster_aim_along(client->hero, moved(shift, -to.x, -to.y, -to.z), to)
                      : kkr_caster_aim_at(client->hero, moved(shift, to.x, to.y, to.z)));
            OK(kkr_caster_activate(client->hero, "spell", KKR_SOURCE_PLAYER, NULL));
            OK(kkr_caster_confirm(client->hero));
            deliver();
            kkr_target target = {.kind = KKR_TARGET_LOCATION};
            target.point = moved(shift, found.x, found.y, found.z);
            char expected[256];
            sprintf(expected, "aim succeeded %s, aim ended", describe_targets(&target, 1));
            for (int side = 0; side < SIDES; side++) {
                CHECK_TEXT(story_of(side), expected);
            }
            close_sides();
        }
    }
}
