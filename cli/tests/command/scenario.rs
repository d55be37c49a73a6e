use crate::{Desk, assert_has, json_lines};

fn scenario(steps: &str) -> String {
    format!("tree = 'guard.tree.toml'\n[[scenario]]\nname = 'it'\nsteps = [\n{steps}\n]")
}

#[test]
fn the_first_format_passes_and_reports_what_it_never_covers() {
    let expected = "\
pass  a loud noise alerts the guard for five seconds
pass  a soft noise is ignored
pass  it closes in, and then attacks
pass  it gives up when it is stuck, and cowers when it is afraid
pass  it flees with no ammo
";
    let desk = Desk::new();
    let report = desk.ok("cd $REPOSITORY/tests/fixtures; karakuri test scenario/v1");
    assert!(report.starts_with(expected), "{report}");
    assert_has(&report, "never entered: Patrol/Look\n");
    assert_has(&report, "never taken: Patrol/Idle's transition on succeeded to @next\n");
    assert_has(&report, "5 passed, 0 failed; covered 11 of 12 states and 12 of 13 transitions");
    desk.sh("karakuri test --strict $REPOSITORY/tests/fixtures/scenario/v1").exits(1);
}

#[test]
fn each_kind_of_expectation_can_fail_and_says_where() {
    let desk = Desk::new();
    for (expect, message) in [
        (
            "active = ['Patrol', 'Alert']",
            "expected Alert to be active, but the tree is in Patrol/Idle",
        ),
        ("inactive = 'Patrol'", "expected Patrol not to be active"),
        ("status = 'failed'", "expected the status failed, not running"),
        ("values = { rest = 1.001 }", "expected rest to be 1.001, not 1.0"),
        (
            "entered = ['Patrol']",
            r#"expected entered to be ["Patrol"], not ["Patrol", "Patrol/Idle"]"#,
        ),
        ("events = ['noise']", r#"expected events to be ["noise"], not []"#),
        ("unhandled = []", r#"expected unhandled to be [], not ["noise"]"#),
        ("logs = 'hello'", r#"expected logs to be ["hello"], not []"#),
    ] {
        let step = format!(
            "{{ frame = 5, send = 'noise', payload = {{ volume = 0.2 }}, expect = {{ {expect} }} }}"
        );
        let report = desk.write("s.toml", scenario(&step)).sh("karakuri test s.toml").exits(1).out;
        assert!(report.starts_with("FAIL  it\ns.toml:5:"), "{report}");
        assert_has(&report, &format!("frame 5: {message}"));
        assert_has(&report, "0 passed, 1 failed");
    }
}

#[test]
fn a_failure_comes_with_its_reason_and_its_trace() {
    let desk = Desk::new();
    desk.write("s.toml", scenario("{ frame = 5, send = 'noise', payload = { volume = 0.2 }, expect = { active = 'Alert' } }"));
    let lines = json_lines(&desk.sh("karakuri test s.toml --json --traces out").exits(1).out);
    let reason = "Alert was not selected at frame 5: event.volume > 0.5 was false (0.2)";
    assert_eq!(
        (&lines[0]["passed"], &lines[0]["failures"][0]["reasons"][0]),
        (&false.into(), &reason.into())
    );
    assert_eq!(lines[1]["states"]["covered"], 2);
    assert_eq!(lines[1]["states"]["missed"][1]["name"], "Alert");
    assert_has(&desk.ok("karakuri why out/1-it.jsonl Alert"), reason);
}

#[test]
fn a_mistake_in_a_scenario_is_a_fault_and_never_a_pass() {
    let desk = Desk::new();
    for (steps, fault) in [
        ("{ frame = 1, expect = { inactive = 'Alrt' } }", "5:36: error[unknown-state]"),
        ("{ frame = 1, expect = { activ = 'Alert' } }", "error[unknown-key]"),
        ("{ frame = 1, expect = { values = { alrm = 1 } } }", "did you mean \"alarm\""),
        ("{ frame = 1, set = { alarm = 'x' } }", "error[bad-input]"),
        ("{ frame = 1, request = 'Nowhere' }", "error[bad-input]"),
        ("{ frame = 1, broadcast = 'a.b' }", "error[bad-input]"),
        ("{ frame = 1, payload = { a = 1 } }", "error[missing-key]"),
        ("{ frame = 2 }, { frame = 1 }", "error[out-of-order]"),
        ("{ frame = 99999999999 }", "error[out-of-range]"),
    ] {
        desk.write("s.toml", scenario(steps));
        desk.sh("karakuri test s.toml").exits(1).complains(fault);
        desk.sh("karakuri check s.toml").exits(1).complains(fault);
    }
    for (file, fault) in [
        ("tree = 'gone.toml'\nscenario = []", "s.toml:1:8: error[missing-file]"),
        ("tree = 'scout.tree.toml'\nscenario = []", "scout.tree.toml:1:"),
        ("tree = 'guard.tree.toml'\nscenario = []", "no scenario"),
        ("format = 2\ntree = 'x'", "error[newer-format]"),
    ] {
        desk.write("s.toml", file).sh("karakuri test s.toml").exits(1).complains(fault);
    }
    desk.write("s.toml", scenario(""))
        .sh("karakuri test s.toml")
        .complains("warning[no-expectation]");
    desk.sh("karakuri test guard.tree.toml").exits(2).complains("not a scenario file");
}

#[test]
fn either_use_of_a_linked_file_covers_it() {
    let desk = Desk::new();
    desk.write("top.toml", "[[state]]\npath = 'A'\nasset = 'guard.tree.toml'\n[[state]]\npath = 'B'\nasset = 'guard.tree.toml'\n[[state]]\npath = 'Off'\nenabled = false");
    let steps = "{ frame = 61, request = 'B' }, { frame = 62, send = 'noise', payload = { volume = 1 } }, { frame = 400, expect = { active = 'B/Patrol' } }";
    desk.write("s.toml", scenario(steps).replace("guard.tree", "top"));
    assert_has(
        &desk.ok("karakuri test --strict s.toml"),
        "covered 6 of 6 states and 3 of 3 transitions",
    );
}

#[test]
fn values_are_equal_when_an_expression_would_say_so() {
    let desk = Desk::new();
    desk.write(
        "t.toml",
        "enums.Mood = ['calm']
vars = { marks = ['a', 'b'], number = { type = 'any', value = 2.0 }, word.type = 'any' }
root.tasks = [{ task = 'set', var = 'word', value.bind = 'Mood.calm' }]",
    );
    for (values, code) in [
        ("marks = ['b', 'a'], number = 2, word = 'calm'", 0),
        ("marks = ['a']", 1),
        ("marks = ['a', 'b', 'c']", 1),
        ("number = 3", 1),
        ("word = 'angry'", 1),
    ] {
        let step = format!("{{ frame = 0, expect.values = {{ {values} }} }}");
        desk.write("s.toml", scenario(&step).replace("guard.tree", "t"));
        assert_eq!(desk.sh("karakuri test s.toml").exits(code).err, "");
    }
}

#[test]
fn a_parallel_tree_that_is_disabled_need_not_be_covered() {
    let desk = Desk::new();
    desk.write(
        "t.toml",
        "state = [
{ path = 'On', tasks = [{ task = 'parallel', asset = 'guard.tree.toml', enabled = false }] },
{ path = 'Off', tasks = [{ task = 'parallel', asset = 'guard.tree.toml' }], enabled = false }]",
    );
    desk.write(
        "s.toml",
        scenario("{ frame = 1, expect.active = 'On' }").replace("guard.tree", "t"),
    );
    assert_has(&desk.ok("karakuri test --strict s.toml"), "1 of 1 state and 0 of 0 transitions");
}

#[test]
fn an_object_can_be_set_and_a_wrong_path_in_a_parallel_tree_gets_a_suggestion() {
    let desk = Desk::new();
    let tree = "vars.foe = { type = 'object' }
        state = [{ path = 'Work', tasks = [{ task = 'parallel', as = 'chatter', link = 'Voice' }] },
                 { path = 'Voice', type = 'subtree' }, { path = 'Voice/Humming' }]";
    let scenario =
        |step: &str| format!("tree = 't.tree.toml'\n[[scenario]]\nname = 'n'\nsteps = [{step}]");
    let step = "{ frame = 1, set = { foe = { object = 7 } }, expect = { values = { foe = 7 } } }";
    desk.write("t.tree.toml", tree).write("s.toml", scenario(step)).ok("karakuri test s.toml");
    for path in ["Work/Humming", "Work/Voice/Huming"] {
        desk.write(
            "s.toml",
            scenario(&format!("{{ frame = 1, expect = {{ active = '{path}' }} }}")),
        );
        desk.sh("karakuri test s.toml").exits(1).complains("did you mean \"Work/chatter/Humming\"");
    }
}
