// A robot walks the edge of a platform: a binder decides, and a puppet keeps its animation time.
// Run it from the root of the checkout.
#include "karakuri.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>

constexpr int32_t footstep = 1;      // a flag in the animset's cue table
constexpr double edge = 4.0;         // the platform reaches this far each way, in metres
constexpr double probe = 1.5;        // how far ahead the robot looks for floor
constexpr double top_speed = 1.5;    // metres per second
constexpr double acceleration = 1.5; // also its braking
constexpr double turn_seconds = 2.0;

// The platform from above: four characters and two lines to the metre.
class Picture {
  public:
    Picture() { rows.front() = rows.back() = '+' + std::string(31, '-') + '+'; }

    void draw(kkr::Vec2 at, char mark) {
        char &cell = rows[size_t((edge - at.y) * 2 + 0.5)][size_t((edge + at.x) * 4 + 0.5)];
        cell = mark != '.' || cell == ' ' ? mark : cell;
    }

    void print() const {
        for (const std::string &row : rows) {
            std::puts(row.c_str());
        }
    }

  private:
    std::vector<std::string> rows{17, '|' + std::string(31, ' ') + '|'};
};

class Robot {
  public:
    enum class State { Idle, Walk, Turn, Count };

    Robot(kkr::World its_world, const kkr::Animset &animset) : world(its_world) {
        puppet = world.create_puppet(animset);
        binder = world.create_binder(State::Count);
        binder.bind_enter(State::Idle, [this] {
            show("Idle", "idle");
            binder.request_after(State::Walk, 1.0);
        });
        binder.bind_enter(State::Walk, [this] { show("Walk", "move"); });
        binder.bind_update(State::Walk, {this, &Robot::walk});
        binder.bind(State::Turn, {this, &Robot::begin_turn}, {this, &Robot::turn},
                    {this, &Robot::end_turn});
    }

    bool has_gone_round() const { return turns == 4; }

    // Shows what its puppet did in the last update.
    void end_frame() {
        if (shown_clip != puppet.clip()) {
            shown_clip = puppet.clip();
            report("  clip", puppet.clip());
        }
        for (const kkr::PuppetEvent &event : puppet.events()) {
            if (event.kind == kkr::PuppetEventKind::cue && event.flag == footstep) {
                report("    cue", event.cue);
                picture.draw(position, 'o');
            }
        }
        picture.draw(position, '.');
    }

    void print_path() {
        picture.draw(position, 'R');
        std::printf("\nIt has turned %.0f degrees, and stands at R. Each o is a footstep.\n",
                    degrees);
        picture.print();
    }

  private:
    void report(const char *kind, const char *name) const {
        std::printf("%5d %s %s\n", int(world.frame()), kind, name);
    }

    void show(const char *state, const char *loop) {
        report("state", state);
        kkr::LoopOptions options;
        options.fade = 0.2;
        puppet.loop(loop, options);
    }

    // Speeds up while there is floor ahead, and otherwise brakes.
    void walk(double dt) {
        const bool is_clear = std::abs(position.x + ahead.x * probe) <= edge &&
                              std::abs(position.y + ahead.y * probe) <= edge;
        speed = std::clamp(speed + (is_clear ? acceleration : -acceleration) * dt, 0.0, top_speed);
        position = {position.x + ahead.x * speed * dt, position.y + ahead.y * speed * dt};
        puppet.set_blend("move", speed);
        if (speed == 0) {
            binder.request(State::Turn);
        }
    }

    void begin_turn() {
        show("Turn", "turn");
        binder.request_after(State::Idle, turn_seconds);
    }

    void turn() {
        const double t = binder.time_in_state() / turn_seconds;
        degrees = 90 * (turns + t * t * (3 - 2 * t));
    }

    void end_turn() {
        ahead = {-ahead.y, ahead.x};
        turns++;
    }

    kkr::Vec2 position{-3, -3};
    kkr::Vec2 ahead{1, 0};
    double degrees = 0;
    double speed = 0;
    int turns = 0;
    std::string shown_clip;
    Picture picture;

    kkr::World world;
    kkr::Owned<kkr::Puppet> puppet;
    // Last, so that it is destroyed first: the exit that it then runs uses the other members.
    kkr::Owned<kkr::Binder<State>> binder;
};

int main() {
    std::ostringstream file;
    file << std::ifstream("examples/robot.animset.toml").rdbuf();
    const auto animset = kkr::Animset::load(file.str());
    if (!animset) {
        std::fprintf(stderr, "%s\n", kkr::last_error());
        return 1;
    }

    const auto world = kkr::World::create();
    Robot robot(world, animset);
    std::puts("frame");
    while (!robot.has_gone_round() && world.update(1.0 / 60)) {
        robot.end_frame();
    }
    robot.print_path();
}
