//! Checks the references within a source, and builds the immutable animset.

use super::asset::{
    Animset, Blend, BlendId, Clip, ClipId, Cue, CueId, MAX_ENTRIES, Mark, Motion, Places,
};
use super::source::{AnimsetSource, CueSource, Located, MotionSource, Reference};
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
                animset.clips.push(Clip { name: Name::new(name), length, marks: Vec::new() });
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
        if let MotionSource::Blend(points) = &motion.value {
            animset.blends.push(compiler.blend(name, &motion.place, points));
        }
    }
    for row in rows {
        if let Some(cue) = compiler.cue(row) {
            compiler.number(&mut places.cues, &row.place, "cue rows")?;
            animset.cues.push(cue);
        }
    }
    index_cues(&mut animset);

    animset.default = source.default.as_ref().and_then(|clip| compiler.motion(clip));
    animset.intents = compiler.intents();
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
    for (id, row) in animset.cues.iter().enumerate() {
        let (marks, cue) = (&mut animset.clips[usize::from(row.clip.0)].marks, CueId(id as u16));
        marks.push(Mark { time: row.time, cue, closes: false });
        marks.extend(row.end.map(|time| Mark { time, cue, closes: true }));
    }
    for clip in &mut animset.clips {
        clip.marks.sort_by_key(|mark| (mark.time, !mark.closes));
    }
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

    fn blend(
        &self,
        name: &str,
        place: &Place,
        written: &[(Option<Located<f64>>, Option<Reference>)],
    ) -> Blend {
        let fault = |place, problem: String| {
            self.faults.error(place, "bad-blend", format!("blend {} {problem}", quoted(name)));
        };
        if written.is_empty() {
            fault(place, "has no clips".into());
        }
        let mut points = Vec::new();
        for (at, name) in written {
            let clip = name.as_ref().and_then(|name| self.clip(name));
            if let (Some(name), Some((_, Some(0)))) = (name, clip) {
                fault(&name.place, format!("cannot loop {}, of length 0", quoted(&name.value)));
            }
            points.extend(at.as_ref().map(|at| (at, clip)));
        }
        points.sort_by(|a, b| a.0.value.total_cmp(&b.0.value));
        for [(before, _), (at, _)] in points.array_windows() {
            if before.value == at.value {
                fault(&at.place, format!("has two clips at {}", at.value));
            }
        }
        let points = points.iter().filter_map(|&(at, clip)| Some((at.value, clip?.0))).collect();
        Blend { name: Name::new(name), points }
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
