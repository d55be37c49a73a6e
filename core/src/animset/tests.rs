//! What the C tests cannot see: the layout of the asset.

use super::*;
use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::SECOND;
use crate::text::{Fault, LoadOptions};
use std::sync::Arc;

fn clean((animset, faults): (Option<Arc<Animset>>, Vec<Fault>)) -> Arc<Animset> {
    assert_eq!(faults, []);
    animset.unwrap()
}

fn load(text: &str) -> Arc<Animset> {
    clean(Animset::load(text.as_bytes(), LoadOptions::default()))
}

#[test]
fn marks_are_in_time_order_with_closings_first() {
    let animset = load(
        "clips.a = 1
         cue = [{ clip = 'a', time = 0.5, flag = 9 },
                { clip = 'a', frame = 6, end_frame = 12, fps = 24, flag = -2 },
                { clip = 'a', time = 0.5, flag = 9 }]",
    );
    let marks: Vec<_> = animset.clips[0]
        .marks(Direction::Forward)
        .iter()
        .map(|m| (m.time, m.cue.0, m.closes))
        .collect();
    let half = SECOND / 2;
    assert_eq!(marks, [(half / 2, 1, false), (half, 1, true), (half, 0, false), (half, 2, false)]);
    assert_eq!(animset.place_of_cue(CueId(1)).to_string(), "<text>:3:17");
}

#[test]
fn ids_and_blend_points_do_not_depend_on_the_order_written() {
    let animset = load(
        "blends.m = [{ clip = 'a', at = 4 }, { clip = 'b', at = -1 }]\nclips = {b = 1, a = 2}",
    );
    let a = animset.find(NameId::of("a")).unwrap();
    assert_eq!(a, Motion::Clip(ClipId(0)));
    assert_eq!(animset.place_of(a).to_string(), "<text>:2:17");
    assert_eq!(animset.blends[0].points, [([-1.0, 0.0], ClipId(1)), ([4.0, 0.0], ClipId(0))]);
}

#[test]
fn a_template_holds_its_paths_and_their_ancestors() {
    let animset = load("template = ['act/attack/sword', 'act-two', 'act/attack-2']");
    let template = animset.template().unwrap();
    for intent in ["", "act", "act/attack", "act/attack/sword", "act-two"] {
        assert!(template.contains(intent), "{intent}");
    }
    for intent in ["ac", "act/", "act/attack/sword/long", "attack"] {
        assert!(!template.contains(intent), "{intent}");
    }
    assert!(load("").template().is_none());
}

#[test]
fn exported_clips_load_with_the_same_names_and_lengths() {
    let mut random = Random(3);
    let characters: Vec<char> = "a1 .\"'\\#=[]{}é歩\u{2028}\u{feff}".chars().collect();
    let mut source = AnimsetSource::default();
    for round in 0..3000 {
        let name: String = (0..=random.below(6))
            .map(|_| characters[random.below(characters.len() as u64) as usize])
            .collect();
        let on_grid = random.below(100_000) as f64 / 18_000.0;
        let just_off_grid = on_grid * (1.0 + 1.001 / f64::from(1 << 23));
        let anywhere = random.below(1 << 40) as f64 / 1e11;
        source.set_clip(&name, [on_grid, just_off_grid, anywhere][round % 3]).unwrap();
    }
    let built = clean(source.build());
    let text = built.export_clips();
    let summary = |set: &Animset| -> Vec<_> {
        set.clips.iter().map(|clip| (clip.name.clone(), clip.length)).collect()
    };
    assert_eq!(summary(&load(&text)), summary(&built));
    clean(source.load(text.as_bytes(), LoadOptions::default()));
}

#[test]
fn the_last_id_is_never_given_out() {
    let mut source = AnimsetSource::default();
    source.set_clip("a", 1.0).unwrap();
    for flag in 0..MAX_ENTRIES as i32 {
        source.add_cue(CueRow { clip: "a", flag, ..CueRow::default() }).unwrap();
    }
    assert_eq!(clean(source.build()).cues.len(), usize::from(u16::MAX));
    source.add_cue(CueRow { clip: "a", ..CueRow::default() }).unwrap();
    assert_eq!(source.build().1[0].code, "too-many");
}
