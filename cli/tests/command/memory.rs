//! Long runs and large traces, under a limit on the command's memory.

use crate::{Desk, assert_has};

/// Two states that take turns in every frame, and write a value that never repeats.
const BUSY_TREE: &str = r#"
vars.n = 0.5
[[state]]
path = "A"
tasks = [{ task = "set", var = "n", value = { bind = "vars.n + 1.37" } }]
transitions = [{ on = "tick", if = "vars.n < 0", to = "Never" }, { on = "tick", to = "B" }]
[[state]]
path = "B"
tasks = [{ task = "send", event = "noise", payload = { n = { bind = "vars.n" } } }]
transitions = [{ on = "tick", to = "A" }]
[[state]]
path = "Never"
"#;

/// What the command needs whatever its input, in KiB.
const BASE: usize = 3 << 10;

#[test]
fn a_scenario_needs_no_memory_for_its_frames() {
    let desk = Desk::new();
    let steps = "[{ frame = 6000, expect = { active = 'Never', entered = ['A'] } }]";
    desk.write("busy.tree.toml", BUSY_TREE).write(
        "s.scenario.toml",
        format!("tree = 'busy.tree.toml'\n[[scenario]]\nname = 'soak'\nsteps = {steps}"),
    );
    let ran =
        desk.sh(&format!("ulimit -d {BASE}; karakuri test s.scenario.toml --traces .")).exits(1);
    assert_has(&ran.out, "Never was not selected at frame 6000");
    assert_has(&ran.out, r#""B", "A", "..."]"#);
    assert!(desk.read("1-soak.jsonl").len() > BASE << 10);
}

#[test]
fn why_streams_and_view_needs_less_than_twice_its_trace() {
    let desk = Desk::new();
    desk.write("busy.tree.toml", BUSY_TREE);
    desk.ok("karakuri run busy.tree.toml --frames 10000 --json > t.jsonl");
    let size = desk.read("t.jsonl").len() >> 10;
    assert!(size > 2 * BASE);
    let why = |question| desk.ok(&format!("ulimit -d {BASE}; karakuri why {question}"));
    assert_has(&why("t.jsonl A"), "A was selected at frame 10000");
    assert_has(&why("- noise --frame 5000 < t.jsonl"), "at frame 5000: no transition");
    desk.ok(&format!("ulimit -d {}; karakuri view t.jsonl", 2 * size));
}
