//! A model's clip lengths and markers, as the text of an animset.

use super::clip_library::describe;
use crate::animation::ClipSource;
use godot::prelude::*;
use karakuri_core::host::text::{check_name, refusal};
use karakuri_core::host::{Error, Result};
use std::fmt::Write;

pub fn text_of(node: Option<&Gd<Node>>) -> Result<String> {
    let clips = ClipSource::of(node.ok_or_else(|| Error::argument("the node is null"))?)?.read();
    let (source, unusable) = describe(&clips);
    if let Some(fault) = unusable.first() {
        return Err(Error::argument(&fault.message));
    }
    let (animset, faults) = source.build();
    let mut text = animset.ok_or_else(|| refusal(&faults))?.export_clips();
    for clip in &clips {
        for (time, name) in clip.markers() {
            check_name(&name).map_err(Error::argument)?;
            let (clip, name) = (toml_string(&clip.name.to_string()), toml_string(&name));
            _ = write!(
                text,
                "\n[[cue]]\nclip = {clip}\ntime = {time:?}\nflag = 0\nname = {name}\n"
            );
        }
    }
    Ok(text)
}

/// Quotes a name. Names have no control characters, so only two characters need escaping.
fn toml_string(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}
