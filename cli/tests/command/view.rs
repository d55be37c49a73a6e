use crate::browser::Browser;
use crate::{Desk, HOSTILE_NAMES, assert_has, hostile_tree};
use serde_json::json;

const SKIRMISH: &str = "$REPOSITORY/tests/fixtures/trace/v1-skirmish.jsonl";

pub fn frame(browser: &mut Browser) -> u64 {
    browser.eval("document.getElementById('scrubber').valueAsNumber").as_u64().unwrap()
}

/// Has the page note each text that it draws on the timeline, and count what it fills.
pub fn spy_on_drawing(browser: &mut Browser) {
    browser.eval(
        "{ const { fillText, fillRect } = CanvasRenderingContext2D.prototype;
           window.drawn = []; window.fills = 0;
           CanvasRenderingContext2D.prototype.fillText = function (...all) { drawn.push(all[0]); fillText.apply(this, all); };
           CanvasRenderingContext2D.prototype.fillRect = function (...all) { fills++; fillRect.apply(this, all); };
           dispatchEvent(new Event('resize')); }",
    );
}

pub fn drawn(browser: &mut Browser) -> Vec<String> {
    serde_json::from_value(browser.eval("drawn.splice(0)")).unwrap()
}

#[test]
fn the_page_shows_a_character_as_it_was_and_why() {
    let desk = Desk::new();
    desk.ok(&format!("cp {SKIRMISH} fight.jsonl; karakuri view fight.jsonl"));
    let browser = &mut Browser::open(&desk, "fight.html#45");
    assert_eq!(
        browser.texts("#character, #move, #time"),
        ["4.500 s", "Scout", "Why: the last move, at frame 30"]
    );
    assert_eq!(
        browser.texts("#states .active"),
        ["Fight | since 30", "Chase | score 0.5, since 30"]
    );
    assert_eq!(
        browser.texts("#states .refusal"),
        ["Attack | distance(self, target) < 2 was false (3.4), at frame 30"]
    );
    assert_has(&browser.texts("#reasons .move")[0], "Idle's transition on tick to Fight");
    assert_eq!(browser.texts("#variables li")[2], "vars.walked | 0.0");
    browser.press("n");
    assert_eq!(browser.texts("#variables .changed"), ["vars.walked | 2.4"]);
    assert_eq!(browser.texts("#states .active .name"), ["Fight", "Attack"]);

    spy_on_drawing(browser);
    let labels = drawn(browser);
    for label in [
        "Scout",
        "Guard",
        "states",
        "Chase",
        "events",
        "noise",
        "clips",
        "slash",
        "cues",
        "hit",
        "abilities",
        "Shout",
    ] {
        assert!(labels.contains(&label.into()), "{label} is not in {labels:?}");
    }
    assert_eq!((browser.errors.len(), browser.requests.len()), (0, 1), "{:?}", browser.errors);
}

#[test]
fn keys_and_the_pointer_drive_it() {
    let desk = Desk::new();
    desk.ok(&format!("karakuri view {SKIRMISH} -o page.html"));
    let browser = &mut Browser::open(&desk, "page.html");
    let last = browser.eval("+document.getElementById('scrubber').max").as_u64().unwrap();
    for (keys, expected) in [
        ("ArrowLeft", 0),
        ("ArrowRight ArrowRight Shift+ArrowRight", 12),
        ("n", 30),
        ("n p", 30),
        (".", 31),
        ("End ArrowRight", last),
        ("Home", 0),
    ] {
        browser.press(keys);
        assert_eq!(frame(browser), expected, "after {keys}");
    }
    browser.press("ArrowDown");
    assert_eq!(browser.texts("#character"), ["Guard"]);

    spy_on_drawing(browser);
    assert!(drawn(browser).contains(&"Attack".into()));
    browser.press("+ + +");
    drawn(browser);
    browser.press("ArrowRight");
    assert!(!drawn(browser).contains(&"Attack".into()));
    browser.press("0");
    assert!(drawn(browser).contains(&"Attack".into()));

    browser.click("scrubber", 0.5, 0.5);
    assert!(frame(browser).abs_diff(last / 2) <= 1);
    browser.click("timeline", 0.999, 0.2);
    assert_eq!((frame(browser), browser.texts("#character")), (last, vec!["Scout".into()]));
    browser
        .eval("document.getElementById('frame').select(document.getElementById('frame').focus())");
    browser.press("4 0 Enter");
    assert_eq!(frame(browser), 40);

    browser.press("End ArrowLeft ArrowLeft Space");
    browser.eval("new Promise(function wait(done) { document.getElementById('play').textContent === 'Play' ? done() : setTimeout(wait, 20, done) })");
    assert_eq!((frame(browser), browser.errors.len()), (last, 0));
}

#[test]
fn names_with_markup_stay_text() {
    let desk = Desk::new();
    desk.write("t.json", hostile_tree());
    desk.ok("karakuri run t.json --frames 6 --json > '<b>.jsonl'; karakuri view '<b>.jsonl' -o - > page.html");
    let browser = &mut Browser::open(&desk, "page.html");
    assert_eq!(browser.texts("#states .name"), HOSTILE_NAMES);
    for name in HOSTILE_NAMES {
        let records = browser.texts("#records li");
        assert!(
            records.contains(&format!("enter {name}"))
                && records.contains(&"log: </script>/*data*/".into())
        );
        browser.press("ArrowRight");
    }
    let found =
        browser.eval("[document.title, document.querySelectorAll('img, b, script').length]");
    assert_eq!((found, browser.errors.len()), (json!(["<b>.jsonl - karakuri", 2]), 0));
}

/// How smooth it is follows from the work of one drawing, which is counted here and not timed.
#[test]
fn the_work_of_a_drawing_follows_the_screen_and_not_the_records() {
    let desk = Desk::new();
    let line = |frame: u64, id: u64, kind: &str| {
        let state = ["Walk", "Run", "Jump"][(frame - u64::from(kind == "exit")) as usize % 3];
        format!(
            "{}\n",
            json!({ "frame": frame, "time": frame as f64 / 60.0, "kind": kind, "part": "binder", "id": id, "state": state })
        )
    };
    for (characters, frames) in [(1, 50_000), (5_000, 10)] {
        let all = (1..=frames).flat_map(|frame| {
            (0..characters).map(move |id| line(frame, id, "exit") + &line(frame, id, "enter"))
        });
        desk.write("long.jsonl", all.collect::<String>()).ok("karakuri view long.jsonl");
        let browser = &mut Browser::open(&desk, "long.html");
        spy_on_drawing(browser);
        for keys in ["End", "+", "Shift+ArrowDown", "p"] {
            browser.eval("fills = 0");
            browser.press(keys);
            let work = browser.eval("[fills, document.querySelectorAll('*').length]");
            assert!(
                (1..3000).contains(&work[0].as_u64().unwrap()) && work[1].as_u64().unwrap() < 200,
                "{work}"
            );
        }
        assert_eq!(
            browser.texts("#states .active .name"),
            [["Walk", "Run", "Jump"][(frames as usize - 1) % 3]]
        );
        assert_eq!(browser.errors, [""; 0]);
    }
}

#[test]
fn a_page_never_replaces_its_trace() {
    let desk = Desk::new();
    desk.ok("karakuri run guard.tree.toml --json > t.html");
    desk.sh("karakuri view t.html").exits(2).complains("would replace the trace");
    assert!(desk.read("t.html").starts_with('{'));
}
