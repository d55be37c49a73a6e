// Animsets and puppets.
#include "support.hpp"

TEST(a_built_animset_plays_and_is_heard) {
    const auto builder = kkr::AnimsetBuilder::create();
    DONE(builder.set_clip("idle", 2));
    DONE(builder.set_clip("swing", 1));
    DONE(builder.set_blend("move", {{"idle", 0}, {"swing", 1}}));
    DONE(builder.add_cue("swing", 0.25, 4, "hit"));
    DONE(builder.set_intent("act", "swing"));
    const auto animset = builder.build();
    CHECK_TEXT(animset.resolve("act/attack").through, "act");
    CHECK_NEAR(kkr::Animset::load(animset.export_clips()).clip_length("idle"), 2);

    const auto world = kkr::World::create();
    int knight = 0;
    const auto puppets = world.create_puppets(animset, {nullptr, &knight});
    const kkr::Puppet puppet = puppets[1];
    puppet.listen([=](const kkr::PuppetEvent &event) {
        if (event.kind == kkr::PuppetEventKind::cue && event.puppet == puppet) {
            note("%s %s %d", event.clip, event.cue, event.flag);
            *event.user.as<int>() += event.count;
        }
    });
    DONE(puppet.once_intent("act"));
    world.update(0.5);
    CHECK_STORY("swing hit 4");
    CHECK(knight == 1 && puppet.layer() == kkr::Layer::once);
    CHECK(puppet.events().size() == 2 && world.puppet_events().size() == 2);
    const kkr::PoseEntry entry = puppet.pose()[0];
    CHECK(entry.time == 0.5 && entry.weight == 1 && entry.puppet == puppet);
    CHECK(entry.clip_index == 1 && world.poses()[0].user.as<int>() == &knight);
}

TEST(a_puppet_strafes_with_root_motion_and_swings_on_an_overlay) {
    const auto builder = kkr::AnimsetBuilder::create();
    DONE(builder.set_clip("forward", 1));
    DONE(builder.set_clip("right", 1));
    DONE(builder.set_clip("wave", 0.25));
    DONE(builder.set_ping_pong("wave"));
    DONE(builder.set_blend_2d("strafe", {{"forward", 0, 1}, {"right", 1, 0}}));
    DONE(builder.set_smoothing("strafe", 0.1));
    DONE(builder.set_overlay("upper", {"Spine", "Tail"}, true));
    const auto animset = builder.build();
    CHECK(animset.overlays().size() == 1 && animset.overlays()[0].additive);
    CHECK_TEXT(animset.overlay_bones("upper")[1], "Tail");

    const auto world = kkr::World::create();
    const auto crowd = world.create_puppets(animset, {nullptr});
    const kkr::Puppet puppet = crowd[0];
    kkr::LoopOptions on_upper;
    on_upper.overlay = "upper";
    DONE(puppet.set_root_motion(true));
    DONE(puppet.set_blend_2d("strafe", 2, 0));
    DONE(puppet.set_overlay_weight("upper", 0.5));
    DONE(puppet.loop("strafe"));
    DONE(puppet.loop("wave", on_upper));
    world.update(1.4);
    CHECK(puppet.blend_2d("strafe").x == 2 && puppet.overlay_weight("upper") == 0.5);
    CHECK_TEXT(puppet.events()[1].overlay, "upper");
    CHECK(puppet.pose()[1].overlay_index == 0 && puppet.pose()[1].weight == 0.5);
    CHECK_TEXT(puppet.overlay_clip("upper"), "wave");
    CHECK_NEAR(puppet.overlay_time("upper"), 0.1);
    CHECK_TEXT(puppet.root_motion()[0].clip, "right");
    CHECK(puppet.root_motion()[0].laps == 1 && puppet.overlay_shot("upper") == 0);
    DONE(puppet.clear_overlay_loop("upper"));
    CHECK(puppet.overlay_layer("upper") == kkr::Layer::none);
}

TEST(a_load_asks_for_files_and_reports_faults) {
    kkr::LoadOptions options;
    options.file_name = "knight.toml";
    options.resolver = [](std::string_view path) -> std::optional<std::string> {
        return path == "base.toml" ? std::optional<std::string>("clips = { idle = 2.0 }")
                                   : std::nullopt;
    };
    options.on_fault = [](const kkr::Fault &fault) { note("%s:%u", fault.file, fault.line); };
    CHECK_NEAR(kkr::Animset::load("extends = 'base.toml'", options).clip_length("idle"), 2);
    CHECK(!kkr::Animset::load("extends = 'lost.toml'", options));
    CHECK_STORY("knight.toml:1");
}
