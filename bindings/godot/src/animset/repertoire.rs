//! An animset file and a model's clips, compiled together.

use super::KarakuriAnimset;
use crate::model::{Clip, ClipSource, Key};
use godot::prelude::*;
use karakuri_core::host::NameId;
use karakuri_core::host::animset::{Animset, AnimsetSource, ClipId, CueId, CueRow, Motion};
use karakuri_core::host::seconds;
use karakuri_core::host::text::{Fault, Place, Severity};
use std::sync::Arc;

/// The flag of the rows that stand for the keys of tracks. Each is named for its key's index.
pub const KEY_FLAG: i32 = i32::MIN;
const KEY_PREFIX: &str = "track key ";

/// What the puppets of one kind can play.
#[derive(Default)]
pub struct Repertoire {
    pub animset: Arc<Animset>,
    /// By id. `None` is a clip that only the file has.
    clips: Vec<Option<Clip>>,
    clip_names: Vec<StringName>,
    /// By id.
    rows: Vec<Row>,
    /// Of the clips that it was compiled with.
    fingerprint: Vec<u64>,
}

pub enum Row {
    Cue { name: StringName },
    Key(Key),
}

impl Repertoire {
    pub fn compile(
        file: Option<&Gd<KarakuriAnimset>>,
        source: Option<&ClipSource>,
    ) -> (Option<Self>, Vec<Fault>) {
        let clips = source.map(ClipSource::read).unwrap_or_default();
        let (mut engine, unusable) = describe(&clips);
        let load = |engine: &AnimsetSource| match file {
            Some(file) => {
                let reading = file.bind().read(engine);
                (reading.asset, reading.faults)
            }
            None => engine.build(),
        };
        let (mut animset, mut faults) = load(&engine);
        // The file decides each clip's length, so the keys can be placed only now.
        let keys = animset.as_ref().map(|it| add_keys(&mut engine, it, &clips)).unwrap_or_default();
        if !keys.is_empty() {
            (animset, faults) = load(&engine);
        }
        faults.extend(unusable);
        let fingerprint = source.map(ClipSource::fingerprint).unwrap_or_default();
        (animset.map(|animset| Self { fingerprint, ..Self::new(animset, clips, keys) }), faults)
    }

    fn new(animset: Arc<Animset>, engine_clips: Vec<Clip>, mut keys: Vec<Option<Key>>) -> Self {
        let mut clips: Vec<_> = animset.clips.iter().map(|_| None).collect();
        for clip in engine_clips {
            if let Some(id) = id_of(&animset, &clip) {
                clips[usize::from(id.0)] = Some(clip);
            }
        }
        let rows = animset.cues.iter().map(|cue| {
            let index = cue.name.as_str().strip_prefix(KEY_PREFIX).filter(|_| cue.flag == KEY_FLAG);
            let key = index.and_then(|index| keys.get_mut(index.parse::<usize>().ok()?)?.take());
            key.map_or_else(|| Row::Cue { name: cue.name.as_str().into() }, Row::Key)
        });
        let rows = rows.collect();
        let clip_names = animset.clips.iter().map(|clip| clip.name.as_str().into()).collect();
        Self { animset, clips, clip_names, rows, fingerprint: Vec::new() }
    }

    /// Whether a model with these clips can show it.
    pub fn fits(&self, source: &ClipSource) -> bool {
        self.fingerprint == source.fingerprint()
    }

    pub fn clip(&self, id: ClipId) -> Option<&Clip> {
        self.clips[usize::from(id.0)].as_ref()
    }

    pub fn clip_name(&self, id: Option<ClipId>) -> StringName {
        id.map(|id| self.clip_names[usize::from(id.0)].clone()).unwrap_or_default()
    }

    pub fn row(&self, id: CueId) -> &Row {
        &self.rows[usize::from(id.0)]
    }
}

/// The clips as the core takes them, and a warning for each that it does not.
pub(super) fn describe(clips: &[Clip]) -> (AnimsetSource, Vec<Fault>) {
    let mut source = AnimsetSource::default();
    let refusals =
        clips.iter().filter_map(|it| source.set_clip(&it.name.to_string(), it.length).err());
    let faults = refusals.map(|why| Fault {
        severity: Severity::Warning,
        place: Place::outside_text("<animator>"),
        code: "unusable-clip",
        message: why.to_string(),
        suggestion: None,
    });
    let faults = faults.collect();
    (source, faults)
}

fn id_of(animset: &Animset, clip: &Clip) -> Option<ClipId> {
    match animset.find(NameId::of(&clip.name.to_string()))? {
        Motion::Clip(id) => Some(id),
        Motion::Blend(_) => None,
    }
}

fn add_keys(engine: &mut AnimsetSource, animset: &Animset, clips: &[Clip]) -> Vec<Option<Key>> {
    let mut keys = Vec::new();
    for (clip, id) in clips.iter().filter_map(|clip| Some((clip, id_of(animset, clip)?))) {
        let played = animset.clip(id);
        for key in Key::all_of(clip) {
            let row = CueRow {
                clip: played.name.as_str(),
                time: key.time.min(seconds(played.length)),
                end: None,
                flag: KEY_FLAG,
                name: &format!("{KEY_PREFIX}{}", keys.len()),
            };
            if engine.add_cue(row).is_ok() {
                keys.push(Some(key));
            }
        }
    }
    keys
}
