//! The editable animset. Each call checks its own arguments, and a build checks the references.

use super::asset::{Animset, MAX_CLIP_LENGTH, Template};
use super::blend::Point;
use crate::base::error::{Error, Result};
use crate::base::time::{Flicks, flicks, seconds};
use crate::text::{Fault, LoadOptions, Loader, Place, Text, check_name, quoted};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The limit on a blend point's position, which keeps the distance between two points finite.
const MAX_BLEND_POSITION: f64 = 1e9;

/// An animset before it is checked. The maps are sorted by name, so ids do not depend on input
/// order.
#[derive(Debug, Clone, Default)]
pub struct AnimsetSource {
    pub(super) motions: BTreeMap<String, Located<MotionSource>>,
    /// Whether each clip is ping-pong. A file can mark a clip whose length comes from the host.
    pub(super) ping_pong: BTreeMap<String, Located<bool>>,
    /// Each overlay with its height. An overlay that is replaced keeps its height.
    pub(super) overlays: BTreeMap<String, (usize, Located<OverlaySource>)>,
    pub(super) cues: Vec<CueSource>,
    /// Each intent's place and clip. A blank intent has no clip.
    pub(super) intents: BTreeMap<String, Located<Option<Reference>>>,
    /// Clips and blends, each with the names that it had before.
    pub(super) formerly: Vec<(Reference, Vec<Text>)>,
    pub(super) default: Option<Reference>,
    pub(super) template: Option<Template>,
    /// Part of the input could not be read, so unknown names are not reported.
    pub(super) is_partial: bool,
}

/// A cue row, as a call gives it. Times are in seconds.
#[derive(Debug, Clone, Copy, Default)]
pub struct CueRow<'a> {
    pub clip: &'a str,
    pub time: f64,
    /// Makes the row a window.
    pub end: Option<f64>,
    pub flag: i32,
    /// May be empty.
    pub name: &'a str,
}

#[derive(Debug, Clone)]
pub(super) struct Located<T> {
    pub value: T,
    pub place: Place,
}

/// The name of a clip or blend, where it is used.
pub(super) type Reference = Located<String>;

/// Here and in `CueSource`, `None` is a value whose fault is reported. The rest is still checked.
#[derive(Debug, Clone)]
pub(super) enum MotionSource {
    Clip(Option<Flicks>),
    Blend(BlendSource),
}

#[derive(Debug, Clone, Default)]
pub(super) struct BlendSource {
    pub points: Vec<(Option<Located<Position>>, Option<Reference>)>,
    pub smoothing: Flicks,
}

/// The place of a point in a blend.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub at: Point,
    pub is_2d: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct OverlaySource {
    pub bones: Vec<String>,
    pub is_additive: bool,
    pub formerly: Vec<Text>,
}

#[derive(Debug, Clone)]
pub(super) struct CueSource {
    pub place: Place,
    /// The layer rises with each file. A named row replaces those of lower layers with its clip and
    /// name.
    pub layer: usize,
    pub name: String,
    pub clip: Option<Reference>,
    pub time: Option<Located<Flicks>>,
    /// `None` also if the row is not a window.
    pub end: Option<Located<Flicks>>,
    pub flag: i32,
}

impl Animset {
    /// Reads TOML or JSON. There is an animset unless one of the faults is an error.
    pub fn load(bytes: &[u8], options: LoadOptions) -> (Option<Arc<Self>>, Vec<Fault>) {
        AnimsetSource::default().load(bytes, options)
    }
}

impl AnimsetSource {
    /// Adds a clip, or replaces the clip or blend with this name.
    pub fn set_clip(&mut self, name: &str, length: f64) -> Result<()> {
        check_name(name).map_err(Error::argument)?;
        let length = clip_length(name, length).map_err(Error::argument)?;
        self.motions.insert(name.into(), by_call(MotionSource::Clip(Some(length))));
        Ok(())
    }

    /// Marks a clip as ping-pong, or takes the mark away.
    pub fn set_ping_pong(&mut self, clip: &str, is_ping_pong: bool) -> Result<()> {
        self.ping_pong.insert(reference(clip)?.value, by_call(is_ping_pong));
        Ok(())
    }

    /// Adds a blend of clips at these places, or replaces the clip or blend with this name.
    pub fn set_blend(&mut self, name: &str, points: &[(&str, f64)]) -> Result<()> {
        let position = |x| Position { at: [x, 0.0], is_2d: false };
        self.insert_blend(name, points.iter().map(|&(clip, x)| (clip, position(x))))
    }

    pub fn set_blend_2d(&mut self, name: &str, points: &[(&str, Point)]) -> Result<()> {
        self.insert_blend(
            name,
            points.iter().map(|&(clip, at)| (clip, Position { at, is_2d: true })),
        )
    }

    fn insert_blend<'a>(
        &mut self,
        name: &str,
        points: impl Iterator<Item = (&'a str, Position)>,
    ) -> Result<()> {
        check_name(name).map_err(Error::argument)?;
        let point = |(clip, position): (&str, Position)| {
            position.at.into_iter().try_for_each(check_point).map_err(Error::argument)?;
            Ok((Some(by_call(position)), Some(reference(clip)?)))
        };
        let blend = BlendSource { points: points.map(point).collect::<Result<_>>()?, smoothing: 0 };
        self.motions.insert(name.into(), by_call(MotionSource::Blend(blend)));
        Ok(())
    }

    /// Sets the smoothing time of a blend that has been added.
    pub fn set_smoothing(&mut self, blend: &str, seconds: f64) -> Result<()> {
        let smoothing = flicks(seconds, "the smoothing time")?;
        let Some(MotionSource::Blend(source)) = self.motions.get_mut(blend).map(|it| &mut it.value)
        else {
            return Err(Error::argument(format!(
                "there is no blend {}; set it first",
                quoted(blend)
            )));
        };
        source.smoothing = smoothing;
        Ok(())
    }

    /// Adds an overlay above the others, or replaces the overlay with this name. With no bones, the
    /// overlay covers the whole body.
    pub fn set_overlay(&mut self, name: &str, bones: &[&str], is_additive: bool) -> Result<()> {
        bones.iter().copied().chain([name]).try_for_each(check_name).map_err(Error::argument)?;
        let bones = bones.iter().map(|&bone| bone.into()).collect();
        self.insert_overlay(
            name,
            by_call(OverlaySource { bones, is_additive, formerly: Vec::new() }),
        );
        Ok(())
    }

    pub(super) fn insert_overlay(&mut self, name: &str, overlay: Located<OverlaySource>) {
        let height = self.overlays.get(name).map_or(self.overlays.len(), |it| it.0);
        self.overlays.insert(name.into(), (height, overlay));
    }

    pub fn add_cue(&mut self, row: CueRow) -> Result<()> {
        if !row.name.is_empty() {
            check_name(row.name).map_err(Error::argument)?;
        }
        self.cues.push(CueSource {
            place: by_call(()).place,
            layer: 0,
            name: row.name.into(),
            clip: Some(reference(row.clip)?),
            time: Some(by_call(flicks(row.time, "the cue's time")?)),
            end: row.end.map(|end| flicks(end, "the cue's end")).transpose()?.map(by_call),
            flag: row.flag,
        });
        Ok(())
    }

    /// Maps an intent to a clip or blend. The empty intent is the root, and an empty clip a blank.
    pub fn set_intent(&mut self, intent: &str, clip: &str) -> Result<()> {
        let clip = if clip.is_empty() { None } else { Some(reference(clip)?) };
        if intent.is_empty() {
            self.default = clip;
        } else {
            check_intent(intent).map_err(Error::argument)?;
            self.intents.insert(intent.into(), by_call(clip));
        }
        Ok(())
    }

    /// Adds an intent, and so its ancestors, to the template.
    pub fn add_to_template(&mut self, intent: &str) -> Result<()> {
        check_intent(intent).map_err(Error::argument)?;
        self.template.get_or_insert_default().0.insert(intent.into());
        Ok(())
    }

    /// Builds the animset that the calls alone describe.
    pub fn build(&self) -> (Option<Arc<Animset>>, Vec<Fault>) {
        self.load(b"", LoadOptions::default())
    }

    /// Builds the animset of a file that extends this source. The source is left as it is.
    ///
    /// This is how an engine gives the lengths of its animations: the file may leave clips out.
    /// Where both have a clip the file wins, and a mismatch warns.
    pub fn load(&self, bytes: &[u8], options: LoadOptions) -> (Option<Arc<Animset>>, Vec<Fault>) {
        let loader = Loader::new(options);
        let animset = super::read::read(self.clone(), &loader, bytes).and_then(|whole| {
            super::compile::compare_clips(self, &whole, loader.faults());
            super::compile::compile(whole, loader.faults()).map(Arc::new)
        });
        loader.finish(animset)
    }
}

fn by_call<T>(value: T) -> Located<T> {
    Located { value, place: Place::outside_text("<calls>") }
}

fn reference(clip: &str) -> Result<Reference> {
    check_name(clip).map_err(Error::argument)?;
    Ok(by_call(clip.into()))
}

pub(super) fn clip_length(name: &str, length: f64) -> std::result::Result<Flicks, String> {
    flicks(length, "").ok().filter(|&length| length <= MAX_CLIP_LENGTH).ok_or_else(|| {
        let (name, most) = (quoted(name), seconds(MAX_CLIP_LENGTH));
        format!("the length of clip {name} is {length:?}; it must be from 0 to {most} seconds")
    })
}

pub(super) fn check_point(at: f64) -> std::result::Result<(), String> {
    match at.abs() <= MAX_BLEND_POSITION {
        true => Ok(()),
        false => {
            Err(format!("a blend point is at {at:?}; it must be within {MAX_BLEND_POSITION} of 0"))
        }
    }
}

pub(super) fn check_intent(intent: &str) -> std::result::Result<(), String> {
    check_name(intent)?;
    // An intent that never matches would fall back without a word.
    let problem = intent.split('/').find_map(|part| match part {
        "" => Some("an empty part"),
        _ => (part.trim() != part).then_some("a space at the start or end of a part"),
    });
    problem.map_or(Ok(()), |problem| Err(format!("the intent {} has {problem}", quoted(intent))))
}
