//! An animset file and a model's clips, compiled together.

use super::KarakuriAnimset;
use crate::animation::{Clip, ClipSource, Key};
use godot::prelude::*;
use karakuri_core::host::animset::{
    Animset, AnimsetSource, ClipId, CueId, CueRow, Motion, OverlayId,
};
use karakuri_core::host::text::{Fault, Place, Severity};
use karakuri_core::host::{NameId, seconds};
use rustc_hash::FxHashSet;
use std::rc::Rc;
use std::sync::Arc;

/// The flag of the cues that stand for track keys. Each such cue's name holds its key's index.
pub const KEY_FLAG: i32 = i32::MIN;
const KEY_PREFIX: &str = "track key ";

/// The clips, blends and cues that a puppet can play.
#[derive(Default)]
pub struct ClipLibrary {
    pub animset: Arc<Animset>,
    /// Indexed by `ClipId`. `None` is a clip that the file has and the model lacks.
    clips: Vec<Option<Clip>>,
    clip_names: Vec<StringName>,
    /// Indexed by `ClipId`.
    blend_order: Vec<usize>,
    /// Indexed by `CueId`.
    rows: Vec<Row>,
    /// The path of each track that any clip has. Empty if the animset has no overlay.
    pub track_paths: Rc<[NodePath]>,
    pub has_stepped_tracks: bool,
    /// The fingerprint of the model's clips when the library was compiled.
    fingerprint: Vec<u64>,
}

pub enum Row {
    Cue { name: StringName },
    Key(Key),
}

impl ClipLibrary {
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
        // The file decides each clip's length, so keys and markers are placed after a first load.
        let keys = animset.as_ref().map(|it| add_keys(&mut engine, it, &clips)).unwrap_or_default();
        let has_markers = animset.as_ref().is_some_and(|it| add_markers(&mut engine, it, &clips));
        if has_markers || !keys.is_empty() {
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
        let mut blend_order = vec![usize::MAX; clips.len()];
        for (rank, id) in animset.blends.iter().flat_map(|blend| &blend.clips).enumerate() {
            blend_order[usize::from(id.0)] = rank.min(blend_order[usize::from(id.0)]);
        }
        let has_stepped_tracks = clips.iter().flatten().any(|it| !it.stepped_tracks().is_empty());
        let masked = clips.iter().flatten().filter(|_| !animset.overlays.is_empty());
        let track_paths: FxHashSet<_> = masked.flat_map(Clip::track_paths).collect();
        let track_paths = track_paths.into_iter().collect();
        Self {
            animset,
            clips,
            clip_names,
            blend_order,
            rows,
            track_paths,
            has_stepped_tracks,
            fingerprint: Vec::new(),
        }
    }

    /// Returns whether the library was compiled from these clips.
    pub fn fits(&self, source: &ClipSource) -> bool {
        self.fingerprint == source.fingerprint()
    }

    pub fn clip(&self, id: ClipId) -> Option<&Clip> {
        self.clips[usize::from(id.0)].as_ref()
    }

    /// The engine's blend of rotations depends on the order of the clips, so a pose would jump if
    /// the order followed the weights. Like a blend space, this follows the order of the points.
    pub fn blend_order(&self, id: ClipId) -> (usize, u16) {
        (self.blend_order[usize::from(id.0)], id.0)
    }

    pub fn any_clip(&self) -> Option<&Clip> {
        self.clips.iter().flatten().next()
    }

    pub fn clip_name(&self, id: Option<ClipId>) -> StringName {
        id.map(|id| self.clip_names[usize::from(id.0)].clone()).unwrap_or_default()
    }

    pub fn overlay_name(&self, id: Option<OverlayId>) -> StringName {
        id.map(|id| self.animset.overlay(id).name.as_str().into()).unwrap_or_default()
    }

    pub fn row(&self, id: CueId) -> &Row {
        &self.rows[usize::from(id.0)]
    }
}

/// Converts the clips for the core, with a warning for each clip that the core refuses.
pub(super) fn describe(clips: &[Clip]) -> (AnimsetSource, Vec<Fault>) {
    let mut source = AnimsetSource::default();
    let refusals = clips.iter().filter_map(|clip| {
        let name = clip.name.to_string();
        let added = source.set_clip(&name, clip.length);
        added.and_then(|()| source.set_ping_pong(&name, clip.is_ping_pong())).err()
    });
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

/// Returns whether any clip has a marker. A row of the file with a marker's clip and name takes the
/// marker's place.
fn add_markers(engine: &mut AnimsetSource, animset: &Animset, clips: &[Clip]) -> bool {
    let mut has_markers = false;
    for (clip, id) in clips.iter().filter_map(|clip| Some((clip, id_of(animset, clip)?))) {
        let played = animset.clip(id);
        for (time, name) in clip.markers() {
            let (clip, time) = (played.name.as_str(), time.min(seconds(played.length)));
            has_markers |=
                engine.add_cue(CueRow { clip, time, name: &name, ..CueRow::default() }).is_ok();
        }
    }
    has_markers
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
