/* A robot walks the edge of a platform: a binder decides, and a puppet keeps its animation time. */
#include "robot.h"

enum { IDLE, WALK, TURN, STATE_COUNT };

static void on_enter(void *user, kkr_binder binder, int32_t state) {
    static const char *const names[STATE_COUNT] = {"Idle", "Walk", "Turn"};
    static const char *const loops[STATE_COUNT] = {"idle", "move", "turn"};
    Robot *robot = user;
    robot_report(robot, "state", names[state]);

    kkr_loop_options options;
    kkr_loop_options_init(&options, sizeof options);
    options.fade = 0.2;
    check(kkr_puppet_loop(robot->puppet, loops[state], &options));

    if (state == IDLE) {
        kkr_binder_request_after(binder, WALK, 1.0);
    } else if (state == TURN) {
        kkr_binder_request_after(binder, IDLE, TURN_SECONDS);
    }
}

static void walk_update(void *robot, kkr_binder binder, int32_t state, double dt) {
    (void)state;
    if (robot_walk(robot, dt)) {
        kkr_binder_request(binder, TURN);
    }
}

static void turn_update(void *robot, kkr_binder binder, int32_t state, double dt) {
    (void)state, (void)dt;
    robot_turn(robot, kkr_binder_time_in_state(binder));
}

static void turn_exit(void *robot, kkr_binder binder, int32_t state) {
    (void)binder, (void)state;
    robot_end_turn(robot);
}

int main(void) {
    Robot robot;
    kkr_world world;
    check(kkr_world_create(NULL, &world));
    robot_begin(&robot, world);

    kkr_binder binder;
    check(kkr_binder_create(world, STATE_COUNT, &robot, &binder));
    kkr_binder_bind(binder, IDLE, on_enter, NULL, NULL);
    kkr_binder_bind(binder, WALK, on_enter, walk_update, NULL);
    kkr_binder_bind(binder, TURN, on_enter, turn_update, turn_exit);

    while (robot.turns < 4) {
        check(kkr_world_update(world, DT));
        robot_end_frame(&robot);
    }
    robot_print_path(&robot);
    return kkr_world_destroy(world);
}
