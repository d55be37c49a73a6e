/* A robot walks the edge of a platform: a binder decides, and a puppet keeps its animation's time.
 * Run it from the root of the checkout, or pass it the path of its animset. */
#include "karakuri.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IDLE, WALK, TURN, STATE_COUNT };
enum { FOOTSTEP = 1 }; /* a flag in the animset's cue table */

static const char *const STATE_NAMES[STATE_COUNT] = {"Idle", "Walk", "Turn"};
static const double EDGE = 4.0;         /* the platform reaches this far each way, in metres */
static const double PROBE = 1.5;        /* how far ahead the robot looks for floor */
static const double TOP_SPEED = 1.5;    /* metres per second */
static const double ACCELERATION = 1.5; /* also its braking */
static const double TURN_SECONDS = 2.0;

typedef struct {
    kkr_world world;
    kkr_puppet puppet;
    double x, y;
    double ahead_x, ahead_y; /* where it walks */
    double degrees;          /* where it faces */
    double speed;
    int turns;
} Robot;

static void check(kkr_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", kkr_last_error());
        exit(EXIT_FAILURE);
    }
}

static void report(const Robot *robot, const char *kind, const char *name) {
    printf("%5d %s %s\n", (int)kkr_world_frame(robot->world), kind, name);
}

static void play(const Robot *robot, const char *clip) {
    kkr_loop_options options;
    kkr_loop_options_init(&options, sizeof options);
    options.fade = 0.2;
    check(kkr_puppet_loop(robot->puppet, clip, &options));
}

static void idle_enter(void *user, kkr_binder binder, int32_t state) {
    report(user, "state", STATE_NAMES[state]);
    play(user, "idle");
    kkr_binder_request_after(binder, WALK, 1.0);
}

static void walk_enter(void *user, kkr_binder binder, int32_t state) {
    (void)binder;
    report(user, "state", STATE_NAMES[state]);
    play(user, "move");
}

static bool has_floor(double x, double y) {
    return x >= -EDGE && x <= EDGE && y >= -EDGE && y <= EDGE;
}

static void walk_update(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)state;
    Robot *robot = user;
    bool is_clear = has_floor(robot->x + robot->ahead_x * PROBE, robot->y + robot->ahead_y * PROBE);
    robot->speed += (is_clear ? ACCELERATION : -ACCELERATION) * dt;
    robot->speed = robot->speed > TOP_SPEED ? TOP_SPEED : robot->speed < 0 ? 0 : robot->speed;
    robot->x += robot->ahead_x * robot->speed * dt;
    robot->y += robot->ahead_y * robot->speed * dt;
    check(kkr_puppet_set_blend(robot->puppet, "move", robot->speed));
    if (robot->speed == 0) {
        kkr_binder_request(binder, TURN);
    }
}

static void turn_enter(void *user, kkr_binder binder, int32_t state) {
    report(user, "state", STATE_NAMES[state]);
    play(user, "turn");
    kkr_binder_request_after(binder, IDLE, TURN_SECONDS);
}

static void turn_update(void *user, kkr_binder binder, int32_t state, double dt) {
    (void)state, (void)dt;
    Robot *robot = user;
    double t = kkr_binder_time_in_state(binder) / TURN_SECONDS;
    robot->degrees = 90 * (robot->turns + t * t * (3 - 2 * t));
}

static void turn_exit(void *user, kkr_binder binder, int32_t state) {
    (void)binder, (void)state;
    Robot *robot = user;
    double was_x = robot->ahead_x;
    robot->ahead_x = -robot->ahead_y;
    robot->ahead_y = was_x;
    robot->turns++;
}

static kkr_animset load_animset(const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    kkr_animset animset;
    check(kkr_animset_load(text, size, NULL, &animset));
    return animset;
}

/* The platform from above, with four letters and two lines to the metre. */
enum { COLUMNS = 33, ROWS = 17 };
static char picture[ROWS][COLUMNS + 1];

static void draw_platform(void) {
    for (int row = 0; row < ROWS; row++) {
        bool is_rim = row == 0 || row == ROWS - 1;
        memset(picture[row], is_rim ? '-' : ' ', COLUMNS);
        picture[row][0] = picture[row][COLUMNS - 1] = is_rim ? '+' : '|';
    }
}

static void draw_robot(const Robot *robot, char mark) {
    char *cell = &picture[(int)((EDGE - robot->y) * 2 + 0.5)][(int)((EDGE + robot->x) * 4 + 0.5)];
    *cell = mark == '.' && *cell != ' ' ? *cell : mark;
}

int main(int argc, char **argv) {
    Robot robot = {.x = -3.0, .y = -3.0, .ahead_x = 1.0};
    kkr_world world;
    check(kkr_world_create(NULL, &world));
    robot.world = world;

    kkr_animset animset = load_animset(argc > 1 ? argv[1] : "examples/robot.animset.toml");
    check(kkr_puppet_create(world, animset, &robot.puppet));

    kkr_binder binder;
    check(kkr_binder_create(world, STATE_COUNT, &robot, &binder));
    kkr_binder_bind(binder, IDLE, idle_enter, NULL, NULL);
    kkr_binder_bind(binder, WALK, walk_enter, walk_update, NULL);
    kkr_binder_bind(binder, TURN, turn_enter, turn_update, turn_exit);

    draw_platform();
    printf("frame\n");
    const char *shown = "";
    while (robot.turns < 4) {
        check(kkr_world_update(world, 1.0 / 60));

        if (strcmp(shown, kkr_puppet_clip(robot.puppet)) != 0) {
            shown = kkr_puppet_clip(robot.puppet);
            report(&robot, "  clip", shown);
        }
        kkr_puppet_event events[8];
        size_t count;
        check(kkr_puppet_events(robot.puppet, events, sizeof *events, 8, &count));
        for (size_t at = 0; at < count; at++) {
            if (events[at].kind == KKR_PUPPET_CUE && events[at].flag == FOOTSTEP) {
                report(&robot, "    cue", events[at].cue);
                draw_robot(&robot, 'o');
            }
        }
        draw_robot(&robot, '.');
    }

    draw_robot(&robot, 'R');
    printf("\nIt has turned %.0f degrees, and stands at R. Each o is a footstep.\n", robot.degrees);
    for (int row = 0; row < ROWS; row++) {
        puts(picture[row]);
    }
    check(kkr_world_destroy(world));
    check(kkr_animset_release(animset));
    return EXIT_SUCCESS;
}
