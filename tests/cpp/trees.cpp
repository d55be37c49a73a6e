// Trees, and nodes written as structs.
#include "support.hpp"

struct Guard {
    double alertness = 0;
    kkr::Token errand;
};

struct Knock {
    static constexpr kkr::Port inputs[] = {{"times", "int", "2"}};
    static constexpr kkr::Port outputs[] = {{"loudness", "float"}};
    int64_t knock = 1;

    kkr::RunStatus tick(kkr::Node node, double dt) {
        note("knock %d", int(knock));
        node.set_output(0, dt);
        const bool is_last = knock++ == node.input(0).as_integer();
        return is_last ? kkr::RunStatus::succeeded : kkr::RunStatus::running;
    }
    void exit() { note("leave"); }
};

struct IsAlert {
    bool test(kkr::Node node) { return node.user<Guard>()->alertness > 0.5; }
};

TEST(a_task_struct_is_made_at_each_enter_and_rolls_back) {
    const auto schema = kkr::Schema::create();
    schema.add_task<Knock>("knock");
    schema.add_condition<IsAlert>("is_alert");

    const auto world = kkr::World::create();
    const auto asset = tree_of(R"toml(
        [[state]]
        path = "Door"
        tasks = [{ task = "knock" }]
        transitions = [
            { on = "succeeded", if = "is_alert()", to = "Inside" },
            { on = "succeeded", to = "Door" },
        ]
        [[state]]
        path = "Inside")toml",
                               schema);
    Guard guard;
    const auto tree = world.create_tree(asset);
    tree.set_user(&guard);
    DONE(tree.start());
    world.update(FRAME);
    const auto snapshot = world.create_snapshot();
    run_frames(world, 2);
    CHECK_STORY("knock 1, knock 2, leave, knock 1");

    snapshot.restore();
    guard.alertness = 1;
    world.update(FRAME);
    CHECK_STORY("knock 2, leave");
    const kkr::TreeChange change = world.tree_changes()[0];
    CHECK(change.tree == tree && change.user.as<Guard>() == &guard);
    CHECK_TEXT(change.to, "Inside");
    CHECK_INT(world.trees_in(asset, "Inside").size(), 1);
}

struct Errand {
    static constexpr kkr::External externals[] = {{"map", true}};
    static constexpr const char *delegates[] = {"left"};
    static void configure(kkr::NodeType &type) { type.ticks = false; }

    void enter(kkr::Node node) {
        note("%s by %s for %g", node.type_user<char>(), node.external<char>(0),
             node.event().field("pay").as_number());
        CHECK(node.transition()->event.matches("order") && node.event().origin() == 9);
        node.user<Guard>()->errand = node.token();
    }
    void tick() { note("a tick that was turned off"); }
    void state_completed(kkr::RunStatus status) {
        note("completed %d", status == kkr::RunStatus::failed);
    }
    static const char *describe() { return "on its way"; }
};

TEST(a_task_sees_its_cause_and_finishes_by_a_token) {
    char verb[] = "walk", map[] = "map";
    const auto schema = kkr::Schema::create();
    DONE(schema.add_task<Errand>("errand", verb));
    const auto world = kkr::World::create();
    Guard guard;
    kkr::TreeOptions options;
    options.user = &guard;
    options.params = {{"patience", 5}};
    options.on_status = [](kkr::RunStatus status) { note("status %d", int(status)); };
    options.on_transition = [](const kkr::Transition &move) {
        if (move.event && move.priority == kkr::Priority::normal) {
            note("%s to %s", move.from, move.to);
        }
    };
    const auto tree = world.create_tree(tree_of(R"(
        params = { patience = 1 }
        [[state]]
        path = "Idle"
        transitions = [{ on = "event", event = "order", to = "Out" }]
        [[state]]
        path = "Out"
        tasks = [{ task = "errand" }]
        transitions = [{ on = "failed", to = "Idle" }])",
                                                schema),
                                        options);
    tree.set_external("map", map);
    tree.start();
    CHECK_INT(tree.param("patience").as_integer(), 5);
    DONE(world.send_many({tree}, "order.urgent", {{"pay", 2.5}}, 9));
    run_frames(world, 3);
    CHECK_CONTAINS(tree.describe(), "on its way");
    DONE(guard.errand.post_finish(false));
    world.update(FRAME);
    CHECK_STORY("status 1, Idle to Out, walk by map for 2.5, completed 1");
    tree.stop();
    CHECK_STORY("status 2");
}

struct Ears {
    static constexpr kkr::Port outputs[] = {{"heard", "int"}};
    int heard = 10;
    void tick(kkr::Node node, double) {
        node.visit_events(
            [&](kkr::Event event) { return heard += event.matches("noise"), kkr::Visit::consume; });
        node.set_output(0, heard);
    }
};

struct Twice {
    static constexpr kkr::Port inputs[] = {{"x", "float"}};
    static kkr::Value call(kkr::Node node) { return 2 * node.input(0).as_number(); }
};

struct Urge {
    static double score() { return 0.75; }
};

TEST(expressions_reach_evaluators_functions_and_contexts) {
    const auto schema = kkr::Schema::create();
    DONE(schema.add_evaluator<Ears>("ears"));
    DONE(schema.add_function<Twice>("twice"));
    DONE(schema.add_consideration<Urge>("urge"));
    DONE(schema.add_enum("Mood", {"calm", "angry"}));
    DONE(schema.add_context("foe"));
    const auto lists = kkr::Schema::create();
    DONE(lists.add_event("noise", {{"volume", "float"}}));
    DONE(lists.add_ability("fireball"));
    DONE(lists.add_targeter("cone"));
    for (const char *part : {"[event.noise]", "volume", "fireball", "cone"}) {
        CHECK(std::string_view(lists.text()).find(part) != std::string_view::npos);
    }
    DONE(
        schema.add_context("actor", {{"alertness", "float"}}, [](kkr::User user, uint64_t, size_t) {
            return user.as<Guard>()->alertness;
        }));
    DONE(schema.set_object_hooks(
        [](uint64_t object) {
            return kkr::Vec3{double(object), 0, 0};
        },
        [](uint64_t object) { return object == 1; }));
    const auto world = kkr::World::create();
    Guard guard{100, {}};
    const auto trees = world.create_trees(tree_of(R"toml(
        vars = { sum = 0.0 }
        evaluators = [{ evaluator = "ears" }]
        [[state]]
        path = "Idle"
        transitions = [{ on = "tick", if = "valid(actor) and not valid(foe)", to = "Count" }]
        [[state]]
        path = "Count"
        [[state.tasks]]
        task = "set"
        var = "sum"
        value = { bind = "twice(actor.alertness) + ears.heard + distance(actor, foe) + urge()" })toml",
                                                  schema),
                                          {&guard});
    trees[0].set_context("actor", 1);
    trees[0].set_context("foe", 4);
    DONE(trees[0].start());
    trees[0].send("noise");
    world.update(FRAME);
    CHECK_NEAR(trees[0].var("sum").as_number(), 200 + 11 + 3 + 0.75);
}

TEST(a_node_type_is_freed_once_whether_taken_or_refused) {
    auto schema = kkr::Schema::create();
    for (const char *name : {"fine", "not a name"}) {
        kkr::NodeType type;
        type.name = name;
        type.exit = [kept = witness(name)] {};
        schema.add_node(std::move(type));
    }
    CHECK_STORY("not a name freed");
    schema = {};
    CHECK_STORY("fine freed");
}

struct Tally {
    uint32_t count = 3;
    size_t write_data(void *out, size_t capacity) const {
        if (capacity > 0) {
            *static_cast<uint8_t *>(out) = uint8_t(count);
        }
        return 1;
    }
    bool migrate_data(const void *bytes, size_t size) {
        count = size == 1 ? *static_cast<const uint8_t *>(bytes) + 100u : 0;
        return size == 1;
    }
    void restored() const { note("restored %u", count); }
};

TEST(a_save_carries_a_task_struct_and_a_reload_goes_on) {
    const auto schema = kkr::Schema::create();
    DONE(schema.add_task<Tally>("tally"));
    const std::string text = "[[state]]\npath = 'Count'\ntasks = [{ task = 'tally' }]\n";
    const auto asset = tree_of(text.c_str(), schema);
    const auto world = kkr::World::create();
    const auto saved = world.create_tree(asset), loaded = world.create_tree(asset);
    const auto binder = world.create_binder(1);
    saved.start();
    const std::vector<uint8_t> bytes = world.save({{"guard", saved}, {"door", binder}});
    kkr::WorldLoadOptions options;
    options.on_change = [](const kkr::SaveChange &change) {
        note("%s dropped %d", change.key, change.kind == kkr::SaveChangeKind::dropped);
    };
    DONE(world.load({{"guard", loaded}}, bytes, options));
    CHECK_STORY("restored 103, door dropped 1");

    DONE(world.reload_tree(asset, tree_of((text + "[[state]]\npath = 'New'").c_str(), schema)));
    DONE(loaded.request("New"));
}

TEST(a_squad_has_places_of_its_own) {
    const auto world = kkr::World::create();
    const auto asset =
        kkr::TreeAsset::load("state = [{ path = 'A', max_active = 1 }, { path = 'B' }]");
    const auto first = world.create_tree(asset), second = world.create_tree(asset);
    DONE(second.set_squad("other"));
    DONE(first.start());
    DONE(second.start());
    CHECK(first.is_active("A") && second.is_active("A"));
}
