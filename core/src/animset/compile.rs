//! Checks the references within a source, and builds the immutable animset.

use super::asset::{
    Animset, BlendId, ClipId, Cue, CueId, MAX_2D_POINTS, MAX_ENTRIES, MAX_OVERLAYS, Motion,
    Overlay, Places,
};
use super::blend::Blend;
use super::clip::Clip;
use super::source::{AnimsetSource, BlendSource, CueSource, Located, MotionSource, Reference};
use super::triangulation::Triangulation;
use crate::base::name::{Name, NameId};
use crate::base::time::{Flicks, seconds};
use crate::text::{Faults, Place, Severity, check_former_names, quoted};
use std::collections::HashMap;

/// Warns of each clip on which the files and the host disagree.
pub(super) fn compare_clips(host: &AnimsetSource, whole: &AnimsetSource, faults: &Faults) {
    let host_clips = || clips(host).map(|(name, ..)| name);
    if host_clips().next().is_none() {
        return;
    }
    for (name, length, place) in clips(whole) {
        match (host.motions.get(name).map(|motion| &motion.value), length) {
            (Some(&MotionSource::Clip(Some(given))), Some(length)) if given != length => {
                let (name, length, given) = (quoted(name), seconds(length), seconds(given));
                let message = format!(
                    "clip {name} is {length} s long here and {given} s in the host; the file wins"
                );
                faults.warning(place, "length-mismatch", message);
            }
            (None, _) => {
                let message = format!("the host has no clip {}", quoted(name));
                let nearest = faults.nearest(name, host_clips());
                faults.add(Severity::Warning, place, "clip-not-in-host", message, nearest);
            }
            _ => {}
        }
    }
}

fn clips(source: &AnimsetSource) -> impl Iterator<Item = (&str, Option<Flicks>, &Place)> {
    source.motions.iter().filter_map(|(name, motion)| match motion.value {
        MotionSource::Clip(length) => Some((name.as_str(), length, &motion.place)),
        MotionSource::Blend(_) => None,
    })
}

/// Builds the animset, which is complete only if no error was reported.
pub(super) fn compile(source: AnimsetSource, faults: &Faults) -> Option<Animset> {
    let rows = rows_in_force(&source.cues);
    let mut compiler = Compiler { source: &source, faults, ids: HashMap::new() };
    let mut places = Places::default();
    let mut animset = Animset::default();

    for (name, motion) in &source.motions {
        let id = match motion.value {
            MotionSource::Clip(length) => {
                let length = length.unwrap_or_default();
                let is_ping_pong = source.ping_pong.get(name).is_some_and(|it| it.value);
                animset.clips.push(Clip::new(name, length, is_ping_pong));
                Motion::Clip(ClipId(compiler.number(&mut places.clips, &motion.place, "clips")?))
            }
            MotionSource::Blend(_) => Motion::Blend(BlendId(compiler.number(
                &mut places.blends,
                &motion.place,
                "blends",
            )?)),
        };
        compiler.ids.insert(name, id);
        animset.motions.push((NameId::of(name), id));
    }
    animset.motions.sort_by_key(|&(id, _)| id);

    for (name, motion) in &source.motions {
        if let MotionSource::Blend(blend) = &motion.value {
            let first_value = animset.blend_value_count();
            animset.blends.push(compiler.blend(name, &motion.place, blend, first_value));
        }
    }
    for (name, mark) in source.ping_pong.iter().filter(|it| it.1.value) {
        compiler.clip(&Located { value: name.clone(), place: mark.place.clone() });
    }
    animset.overlays = compiler.overlays();
    for row in rows {
        if let Some(cue) = compiler.cue(row) {
            compiler.number(&mut places.cues, &row.place, "cue rows")?;
            animset.cues.push(cue);
        }
    }
    index_cues(&mut animset);

    animset.default = source.default.as_ref().and_then(|clip| compiler.motion(clip));
    animset.intents = compiler.intents();
    animset.longest_intent = animset.intents().map(str::len).max().unwrap_or(0);
    animset.former_motions = compiler.former_motions();
    compiler.check_ids(source.motions.iter().map(|(name, motion)| (name, &motion.place)));
    compiler.check_ids(source.intents.iter().map(|(name, intent)| (name, &intent.place)));
    Some(Animset { template: source.template, places, ..animset })
}

/// Leaves out each named row that a later file has given again.
fn rows_in_force(rows: &[CueSource]) -> Vec<&CueSource> {
    fn identity(row: &CueSource) -> Option<(&str, &str)> {
        (!row.name.is_empty()).then_some((&row.clip.as_ref()?.value, &row.name))
    }
    let last: HashMap<_, _> =
        rows.iter().filter_map(|row| Some((identity(row)?, row.layer))).collect();
    rows.iter().filter(|row| identity(row).is_none_or(|it| last[&it] == row.layer)).collect()
}

fn index_cues(animset: &mut Animset) {
    let mut rows: Vec<_> = (0..=u16::MAX).map(CueId).zip(&animset.cues).collect();
    rows.sort_by_key(|(_, row)| row.clip.0);
    for rows in rows.chunk_by(|a, b| a.1.clip == b.1.clip) {
        animset.clips[usize::from(rows[0].1.clip.0)].set_cues(rows);
    }
    animset.cue_names = animset.cues.iter().map(|row| row.name.id()).collect();
    animset.cue_names.sort_unstable();
    animset.cue_names.dedup();
}

struct Compiler<'a> {
    source: &'a AnimsetSource,
    faults: &'a Faults,
    ids: HashMap<&'a str, Motion>,
}

impl Compiler<'_> {
    /// Gives the next id of a kind, and records where the clip, blend or cue was written.
    fn number(&self, places: &mut Vec<Place>, place: &Place, kind: &str) -> Option<u16> {
        if places.len() == MAX_ENTRIES {
            let message = format!("an animset may have at most {MAX_ENTRIES} {kind}");
            self.faults.error(place, "too-many", message);
            return None;
        }
        places.push(place.clone());
        Some(places.len() as u16 - 1)
    }

    fn motion(&self, name: &Reference) -> Option<Motion> {
        let found = self.ids.get(name.value.as_str()).copied();
        if found.is_none() && !self.source.is_partial {
            let known = self.source.motions.keys().map(String::as_str);
            self.faults.unknown(&name.place, "unknown-clip", "clip", &name.value, known);
        }
        found
    }

    /// Finds a clip and its length. The length is `None` if it has a fault.
    fn clip(&self, name: &Reference) -> Option<(ClipId, Option<Flicks>)> {
        match (self.motion(name)?, &self.source.motions[&name.value].value) {
            (Motion::Clip(id), &MotionSource::Clip(length)) => Some((id, length)),
            _ => {
                let message = format!("{} is a blend, and a clip is needed", quoted(&name.value));
                self.faults.error(&name.place, "not-a-clip", message);
                None
            }
        }
    }

    fn blend(&self, name: &str, place: &Place, source: &BlendSource, first_value: usize) -> Blend {
        let fault = |place, problem: String| {
            self.faults.error(place, "bad-blend", format!("blend {} {problem}", quoted(name)));
        };
        if source.points.is_empty() {
            fault(place, "has no clips".into());
        }
        let is_2d =
            source.points.iter().find_map(|it| it.0.as_ref()).is_some_and(|it| it.value.is_2d);
        let mut points = Vec::new();
        for (position, name) in &source.points {
            let clip = name.as_ref().and_then(|name| self.clip(name));
            if let (Some(name), Some((_, Some(0)))) = (name, clip) {
                fault(&name.place, format!("cannot loop {}, of length 0", quoted(&name.value)));
            }
            match position {
                Some(it) if it.value.is_2d != is_2d => {
                    fault(&it.place, "has points in one dimension and in two".into());
                }
                // Adding 0 turns -0 into 0, so that equal places are sorted next to each other.
                Some(it) => points.push((it.value.at.map(|at| at + 0.0), &it.place, clip)),
                None => {}
            }
        }
        let clips = points.iter().filter_map(|(.., clip)| clip.map(|(id, _)| id)).collect();
        points.sort_by(|(a, ..), (b, ..)| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        for [(before, ..), (at, place, _)] in points.array_windows() {
            if before == at {
                let at = if is_2d { format!("[{}, {}]", at[0], at[1]) } else { at[0].to_string() };
                fault(place, format!("has two clips at {at}"));
            }
        }
        if is_2d && points.len() > MAX_2D_POINTS {
            let message = format!("a 2D blend may have at most {MAX_2D_POINTS} points");
            self.faults.error(place, "too-many", message);
            points.clear();
        }
        let points: Vec<_> =
            points.iter().filter_map(|&(at, _, clip)| Some((at, clip?.0))).collect();
        let triangulation = is_2d.then(|| Triangulation::of(&points));
        Blend {
            name: Name::new(name),
            points,
            clips,
            smoothing: source.smoothing,
            triangulation,
            first_value,
        }
    }

    fn overlays(&self) -> Vec<Overlay> {
        let mut overlays: Vec<_> = self.source.overlays.iter().collect();
        overlays.sort_by_key(|(_, (height, _))| *height);
        if let Some((_, (_, first_too_many))) = overlays.get(MAX_OVERLAYS) {
            let message = format!("an animset may have at most {MAX_OVERLAYS} overlays");
            self.faults.error(&first_too_many.place, "too-many", message);
        }
        let names = overlays.iter().map(|(name, (_, it))| (name.as_str(), &it.value.formerly[..]));
        check_former_names(names, self.faults);
        self.check_ids(overlays.iter().map(|(name, (_, it))| (*name, &it.place)));
        let compiled = overlays.into_iter().map(|(name, (_, Located { value, .. }))| Overlay {
            name: Name::new(name),
            bones: value.bones.iter().map(|bone| Name::new(bone)).collect(),
            is_additive: value.is_additive,
            former_names: value.formerly.iter().map(|it| NameId::of(it.as_str())).collect(),
        });
        compiled.collect()
    }

    fn cue(&self, row: &CueSource) -> Option<Cue> {
        if let (Some(time), Some(end)) = (&row.time, &row.end)
            && end.value <= time.value
        {
            let (from, to) = (seconds(time.value), seconds(end.value));
            let message = format!("a window that opens at {from} s must end later, not at {to} s");
            self.faults.error(&end.place, "bad-window", message);
        }
        let name = row.clip.as_ref()?;
        let (clip, length) = self.clip(name)?;
        for time in [&row.time, &row.end].into_iter().flatten() {
            if time.value > length? {
                let (at, name, length) =
                    (seconds(time.value), quoted(&name.value), seconds(length?));
                let message = format!("{at} s is outside clip {name}, which is {length} s long");
                self.faults.error(&time.place, "outside-clip", message);
            }
        }
        Some(Cue {
            name: Name::new(&row.name),
            clip,
            time: row.time.as_ref()?.value,
            end: row.end.as_ref().map(|end| end.value),
            flag: row.flag,
        })
    }

    fn intents(&self) -> Vec<(Name, Motion)> {
        let template = self.source.template.as_ref().filter(|_| !self.source.is_partial);
        let mut mapped = Vec::new();
        for (path, Located { value: clip, place }) in &self.source.intents {
            if let Some(template) = template.filter(|template| !template.contains(path)) {
                let message = format!("the intent {} is not in the template", quoted(path));
                let nearest = self.faults.nearest(path, template.intents());
                self.faults.add(Severity::Error, place, "unknown-intent", message, nearest);
            }
            let motion = clip.as_ref().and_then(|clip| self.motion(clip));
            mapped.extend(motion.map(|motion| (Name::new(path), motion)));
        }
        mapped.sort_by_key(|(name, _)| name.id());
        mapped
    }

    fn former_motions(&self) -> Vec<(NameId, Motion)> {
        let renamed = &self.source.formerly;
        let in_use = self.source.motions.keys().map(|name| (name.as_str(), &[][..]));
        let with_former = renamed.iter().map(|(name, former)| (name.value.as_str(), &former[..]));
        check_former_names(in_use.chain(with_former), self.faults);
        let found = renamed.iter().filter_map(|(name, former)| Some((self.motion(name)?, former)));
        let mut all: Vec<_> = found
            .flat_map(|(motion, former)| {
                former.iter().map(move |it| (NameId::of(it.as_str()), motion))
            })
            .collect();
        all.sort_by_key(|&(id, _)| id);
        all
    }

    /// Refuses names that have the same hash, because a running puppet knows only the hashes.
    fn check_ids<'n>(&self, names: impl Iterator<Item = (&'n String, &'n Place)>) {
        let mut seen = HashMap::new();
        for (name, place) in names {
            if let Some(other) = seen.insert(NameId::of(name), name) {
                let (name, other) = (quoted(name), quoted(other));
                let message = format!("{name} and {other} have the same hash; rename one");
                self.faults.error(place, "duplicate-name", message);
            }
        }
    }
}
