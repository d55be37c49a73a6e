// The hooks of the built-in tasks that move a body.
#include "support.hpp"

TEST(lambdas_move_and_turn_a_body) {
    kkr_body body{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, true, false};
    kkr::Schema::MotionHooks hooks;
    hooks.get_body = [&](kkr::User) { return std::optional<kkr_body>(body); };
    hooks.move_body = [&](kkr::User, const kkr_step &step) {
        return body.position =
                   kkr::Vec3{step.from.x + step.offset.x, step.from.y + step.offset.y, 0};
    };
    hooks.turn_body = [&](kkr::User, double, kkr::Vec3 forward) { body.forward = forward; };
    hooks.follow_path = [](kkr::User, const kkr_path_query &, kkr::Vec3 *next) {
        *next = kkr::Vec3{0, 5, 0};
        return kkr::Path::towards;
    };
    hooks.avoid = [](kkr::User, const kkr_step &step) { return step.offset; };
    const auto schema = kkr::Schema::create();
    DONE(schema.set_motion_hooks(std::move(hooks)));
    const auto world = kkr::World::create();
    const auto trees = world.create_trees(tree_of(R"toml(
        [[state]]
        path = "Go"
        tasks = [
            { task = "face", target = [-1, 0], counts = false },
            { task = "navigate", target = [9, 9], speed = 60 },
        ])toml",
                                                  schema),
                                          {&body});
    DONE(trees[0].start());
    world.update(FRAME);
    CHECK_NEAR(body.position.y, 1);
    CHECK_NEAR(body.forward.x, -1);
}
