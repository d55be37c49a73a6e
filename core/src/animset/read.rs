//! Reads animset files into a source. Named files are read first, so the naming file overrides
//! them.

use super::source::{
    AnimsetSource, CueSource, Located, MotionSource, Reference, check_intent, check_point,
    clip_length,
};
use crate::base::time::{Flicks, flicks};
use crate::text::{Entry, Item, Loader, Shape, Table, former_names, quoted};
use std::collections::HashSet;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FileKind {
    Animset,
    Template,
    CueTable,
}

impl FileKind {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Animset => &[
                "$schema",
                "format",
                "extends",
                "template",
                "cue_table",
                "default_clip",
                "fps",
                "clips",
                "blends",
                "formerly",
                "intents",
                "cue",
            ],
            Self::Template => &["$schema", "format", "template"],
            Self::CueTable => &["$schema", "format", "fps", "cue"],
        }
    }
}

/// Returns `None` if the first file cannot be read at all.
pub(super) fn read(base: AnimsetSource, loader: &Loader, bytes: &[u8]) -> Option<AnimsetSource> {
    let mut reader = Reader { source: base, loader, done: HashSet::new() };
    loader.read(bytes, |root| reader.file(&root, FileKind::Animset))?;
    Some(reader.source)
}

struct Reader<'a> {
    source: AnimsetSource,
    loader: &'a Loader<'a>,
    /// The files read so far. A file that two others extend counts once, where it is first named.
    done: HashSet<(String, FileKind)>,
}

impl Reader<'_> {
    fn file(&mut self, root: &Table, kind: FileKind) -> Option<()> {
        root.format(FORMAT)?;
        root.allow(kind.keys());
        let defines_names = ["extends", "template", "clips", "blends"];
        self.source.is_partial |= defines_names.iter().any(|key| root.is_misspelt(key));
        let get = |key| root.get(key).filter(|_| kind.keys().contains(&key));

        match get("extends") {
            Some(names) if names.shape() == Shape::List => {
                names.list().for_each(|name| self.follow(name, FileKind::Animset));
            }
            Some(name) => self.follow(name, FileKind::Animset),
            None => {}
        }
        if let Some(name) = get("cue_table") {
            self.follow(name, FileKind::CueTable);
        }
        if let Some(template) = get("template") {
            self.template(template);
        }
        self.motions(get("clips"), get("blends"));
        for entry in get("formerly").and_then(Item::table).iter().flat_map(Table::entries) {
            let names = former_names(Some(entry.value), |name| name.name().is_some());
            self.source
                .formerly
                .push((Located { value: entry.key.into(), place: entry.place() }, names));
        }
        if let Some(clip) = get("default_clip") {
            self.source.default = reference_or_blank(clip);
        }
        if let Some(intents) = get("intents").and_then(Item::table) {
            intents.with_nulls().for_each(|entry| self.intent(entry));
        }
        let fps = match get("fps") {
            Some(fps) => Some(frame_rate(fps)),
            None => root.is_misspelt("fps").then_some(None),
        };
        let layer = self.done.len() + 1;
        let rows = get("cue").into_iter().flat_map(Item::list);
        self.source.cues.extend(rows.filter_map(|row| cue(row, fps, layer)));
        Some(())
    }

    fn follow(&mut self, item: Item, kind: FileKind) {
        let (loader, place) = (self.loader, item.place());
        let read = item.name().and_then(|name| {
            let file = (loader.path_of(&place, name), kind);
            if !self.done.contains(&file) {
                loader.follow(&place, name, |root| self.file(&root, kind))?;
                self.done.insert(file);
            }
            Some(())
        });
        self.source.is_partial |= read.is_none() && kind != FileKind::CueTable;
    }

    fn template(&mut self, item: Item) {
        match item.shape() {
            Shape::Text(_) => self.follow(item, FileKind::Template),
            Shape::List => {
                let intent = |item: Item| {
                    let path = item.str()?;
                    check_intent(path)
                        .map_or_else(|why| item.error("bad-name", why), |()| Some(path.to_owned()))
                };
                let template = self.source.template.get_or_insert_default();
                template.0.extend(item.list().filter_map(intent));
            }
            _ => _ = item.expected::<()>("a list of intents, or the name of a file"),
        }
    }

    fn motions(&mut self, clips: Option<Item>, blends: Option<Item>) {
        let mut here = HashSet::new();
        for (item, read) in [(clips, clip as fn(Entry) -> MotionSource), (blends, blend)] {
            let Some(table) = item.map(Item::table) else { continue };
            self.source.is_partial |= table.is_none();
            for entry in table.iter().flat_map(Table::with_nulls) {
                let motion = Located { value: read(entry), place: entry.place() };
                let Some(name) = entry.name() else { continue };
                if here.insert(name) {
                    self.source.motions.insert(name.into(), motion);
                } else {
                    let message = format!("{} names both a clip and a blend", quoted(name));
                    self.loader.faults().error(&motion.place, "duplicate-name", message);
                }
            }
        }
    }

    fn intent(&mut self, entry: Entry) {
        let clip = match entry.value.shape() {
            Shape::Table => entry.value.expected(r#"a clip (write a path as "act/attack")"#),
            _ => reference_or_blank(entry.value),
        };
        let intent = Located { value: clip, place: entry.place() };
        match check_intent(entry.key) {
            Ok(()) => _ = self.source.intents.insert(entry.key.into(), intent),
            Err(why) => self.loader.faults().error(&intent.place, "bad-name", why),
        }
    }
}

fn located<T>(item: Item, value: Option<T>) -> Option<Located<T>> {
    Some(Located { value: value?, place: item.place() })
}

fn reference(item: Item) -> Option<Reference> {
    located(item, item.name().map(String::from))
}

fn reference_or_blank(item: Item) -> Option<Reference> {
    if matches!(item.shape(), Shape::Text("") | Shape::Nothing) { None } else { reference(item) }
}

fn clip(Entry { key, value, .. }: Entry) -> MotionSource {
    let length = match value.shape() {
        Shape::Table => value.expected("a length in seconds (put a name with a dot in quotes)"),
        _ => value.float(),
    };
    MotionSource::Clip(length.and_then(|length| {
        clip_length(key, length).map_or_else(|why| value.error("out-of-range", why), Some)
    }))
}

fn blend(Entry { value, .. }: Entry) -> MotionSource {
    let at = |item: Item| {
        let at = item.float()?;
        check_point(at)
            .map_or_else(|why| item.error("out-of-range", why), |()| located(item, Some(at)))
    };
    let point = |item: Item| match item.fields(&["clip", "at"]) {
        Some(point) => (point.need("at").and_then(at), point.need("clip").and_then(reference)),
        None => (None, None),
    };
    MotionSource::Blend(if value.shape() == Shape::List {
        value.list().map(point).collect()
    } else {
        vec![(None, value.expected("a list of points, each with a clip and its place `at`"))]
    })
}

fn frame_rate(item: Item) -> Option<f64> {
    let fps = item.float()?;
    if fps > 0.0 { Some(fps) } else { item.error("out-of-range", r#""fps" must be above 0"#) }
}

/// A frame rate, if the file gives one. The inner `None` means that the rate has a reported fault.
type Fps = Option<Option<f64>>;

fn cue(item: Item, file_fps: Fps, layer: usize) -> Option<CueSource> {
    let row = item.fields(&["clip", "time", "frame", "end", "end_frame", "fps", "flag", "name"])?;
    let fps = row.get("fps").map(frame_rate).or(file_fps);
    let fps = fps.or(row.is_misspelt("fps").then_some(None));
    if row.get("frame").is_none() && !row.is_misspelt("frame") {
        row.need("time");
    }
    let name = row.get("name").filter(|name| name.shape() != Shape::Text(""));
    let flag =
        if name.is_some() || row.is_misspelt("name") { row.get("flag") } else { row.need("flag") };
    let flag = flag.and_then(|flag| flag.int_in(i32::MIN.into()..=i32::MAX.into()));
    Some(CueSource {
        place: row.place(),
        layer,
        name: name.and_then(Item::name).unwrap_or_default().into(),
        clip: row.need("clip").and_then(reference),
        time: instant(&row, "time", "frame", fps),
        end: instant(&row, "end", "end_frame", fps),
        flag: flag.unwrap_or_default() as i32,
    })
}

/// Reads a time that is given either in seconds or in frames.
fn instant(row: &Table, in_seconds: &str, in_frames: &str, fps: Fps) -> Option<Located<Flicks>> {
    match (row.get(in_seconds), row.get(in_frames)) {
        (None, None) => None,
        (Some(time), None) => located(time, time.seconds()),
        (Some(_), Some(frame)) => frame
            .error("conflicting-keys", format!("give {in_seconds:?} or {in_frames:?}, not both")),
        (None, Some(frame)) => {
            let number = frame.float()?;
            let Some(fps) = fps else {
                let message = r#"a frame needs "fps", in its row or at the top of its file"#;
                return frame.error("missing-key", message);
            };
            match flicks(number / fps?, "") {
                Ok(time) => located(frame, Some(time)),
                Err(_) => frame.error("out-of-range", format!("no clip has a frame {number:?}")),
            }
        }
    }
}
