/* The robot's body and its platform: all that is the same with a binder and with a tree. */
#ifndef ROBOT_H
#define ROBOT_H

#include "example.h"

#include <string.h>

enum { FOOTSTEP = 1 };            /* a flag in the animset's cue table */
enum { COLUMNS = 33, ROWS = 17 }; /* of the picture: four characters and two lines to the metre */

static const double DT = 1.0 / 60;
static const double EDGE = 4.0;         /* the platform reaches this far each way, in metres */
static const double PROBE = 1.5;        /* how far ahead the robot looks for floor */
static const double TOP_SPEED = 1.5;    /* metres per second */
static const double ACCELERATION = 1.5; /* also its braking */
static const double TURN_SECONDS = 2.0;

typedef struct {
    kkr_puppet puppet;
    double x, y;
    double ahead_x, ahead_y; /* where it walks */
    double degrees;          /* where it faces */
    double speed;
    int turns;

    int frame;
    const char *shown_clip;
    char picture[ROWS][COLUMNS + 1];
} Robot;

static inline void robot_begin(Robot *robot, kkr_world world) {
    memset(robot, 0, sizeof *robot);
    robot->x = robot->y = -3;
    robot->ahead_x = 1;
    robot->frame = 1;
    robot->shown_clip = "";
    for (int row = 0; row < ROWS; row++) {
        bool is_rim = row == 0 || row == ROWS - 1;
        memset(robot->picture[row], is_rim ? '-' : ' ', COLUMNS);
        robot->picture[row][0] = robot->picture[row][COLUMNS - 1] = is_rim ? '+' : '|';
    }
    kkr_animset animset = load_animset("examples/robot.animset.toml");
    check(kkr_puppet_create(world, animset, &robot->puppet));
    check(kkr_animset_release(animset));
    puts("frame");
}

static inline bool has_floor(double x, double y) {
    return x >= -EDGE && x <= EDGE && y >= -EDGE && y <= EDGE;
}

/* Speeds up while there is floor ahead, and otherwise brakes. Returns whether it has stopped. */
static inline bool robot_walk(Robot *robot, double dt) {
    bool is_clear = has_floor(robot->x + robot->ahead_x * PROBE, robot->y + robot->ahead_y * PROBE);
    robot->speed += (is_clear ? ACCELERATION : -ACCELERATION) * dt;
    robot->speed = robot->speed > TOP_SPEED ? TOP_SPEED : robot->speed < 0 ? 0 : robot->speed;
    robot->x += robot->ahead_x * robot->speed * dt;
    robot->y += robot->ahead_y * robot->speed * dt;
    check(kkr_puppet_set_blend(robot->puppet, "move", robot->speed));
    return robot->speed == 0;
}

static inline void robot_turn(Robot *robot, double seconds_so_far) {
    double t = seconds_so_far / TURN_SECONDS;
    robot->degrees = 90 * (robot->turns + t * t * (3 - 2 * t));
}

static inline void robot_end_turn(Robot *robot) {
    double was_x = robot->ahead_x;
    robot->ahead_x = -robot->ahead_y;
    robot->ahead_y = was_x;
    robot->turns++;
}

static inline void robot_report(const Robot *robot, const char *kind, const char *name) {
    printf("%5d %s %s\n", robot->frame, kind, name);
}

static inline void robot_draw(Robot *robot, char mark) {
    int row = (int)((EDGE - robot->y) * 2 + 0.5), column = (int)((EDGE + robot->x) * 4 + 0.5);
    if (mark != '.' || robot->picture[row][column] == ' ') {
        robot->picture[row][column] = mark;
    }
}

/* Shows what its puppet did in the last update. */
static inline void robot_end_frame(Robot *robot) {
    if (strcmp(robot->shown_clip, kkr_puppet_clip(robot->puppet)) != 0) {
        robot->shown_clip = kkr_puppet_clip(robot->puppet);
        robot_report(robot, "  clip", robot->shown_clip);
    }
    kkr_puppet_event events[8];
    size_t count;
    check(kkr_puppet_events(robot->puppet, events, sizeof *events, 8, &count));
    for (size_t at = 0; at < count; at++) {
        if (events[at].kind == KKR_PUPPET_CUE && events[at].flag == FOOTSTEP) {
            robot_report(robot, "    cue", events[at].cue);
            robot_draw(robot, 'o');
        }
    }
    robot_draw(robot, '.');
    robot->frame++;
}

static inline void robot_print_path(Robot *robot) {
    robot_draw(robot, 'R');
    printf("\nIt has turned %.0f degrees, and stands at R. Each o is a footstep.\n",
           robot->degrees);
    for (int row = 0; row < ROWS; row++) {
        puts(robot->picture[row]);
    }
}

#endif
