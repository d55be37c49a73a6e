//! The faults of a file: those that a load finds, and the names that the scene lacks.

use crate::choices::subject;
use crate::expression::{Mention, mentions};
use crate::fields::{Kind, Visit};
use crate::{Address, File, Format, Lines};
use karakuri_core::host::ability::load_set;
use karakuri_core::host::animset::AnimsetSource;
use karakuri_core::host::nodes::CUE_TAG;
use karakuri_core::host::text::{Fault, Faults, LoadOptions, Severity, quoted};
use karakuri_core::host::tree::TreeAsset;
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    pub is_error: bool,
    pub message: String,
    /// The path of the file with the fault, which may be a linked file.
    pub file: String,
    /// The line and the column count from 0.
    pub line: usize,
    pub column: usize,
    /// The value with the fault. The address is empty for a fault of another file.
    pub at: Address,
}

impl File<'_> {
    /// Lists the errors, then the warnings.
    pub fn check(&self) -> Vec<Problem> {
        let bytes = self.document.text.as_bytes();
        let faults = match self.context.format {
            Format::Tree => TreeAsset::load(bytes, self.load_options(), self.context.schema).1,
            Format::AbilitySet => load_set(bytes, self.load_options(), self.context.schema).1,
            Format::Animset => {
                let mut model = AnimsetSource::default();
                for (clip, length) in &self.context.scene.clip_lengths {
                    // A clip that an animset cannot hold is reported by the puppet.
                    _ = model.set_clip(clip, *length);
                }
                model.load(bytes, self.load_options()).1
            }
        };
        let lines = Lines::new(&self.document.text);
        let mut problems: Vec<_> = faults.iter().map(|it| self.problem(it, &lines)).collect();
        if self.context.format == Format::Tree && self.is_sound() {
            problems.extend(self.missing_in_scene(&lines));
        }
        problems.sort_by_key(|it| (!it.is_error, it.file != self.context.file_name, it.line));
        problems
    }

    pub(crate) fn load_options(&self) -> LoadOptions<'_> {
        LoadOptions { file_name: self.context.file_name, resolver: self.context.resolver }
    }

    pub(crate) fn problem(&self, fault: &Fault, lines: &Lines) -> Problem {
        let [line, column] =
            [fault.place.line, fault.place.column].map(|it| it.saturating_sub(1) as usize);
        let is_here = *fault.place.file == *self.context.file_name;
        Problem {
            is_error: fault.severity == Severity::Error,
            message: format!("{}{}", fault.message, fault.hint()),
            file: fault.place.file.to_string(),
            line,
            column,
            at: if is_here {
                self.document.address_at(lines.offset(line, column))
            } else {
                Address::default()
            },
        }
    }

    fn missing_in_scene(&self, lines: &Lines) -> Vec<Problem> {
        const MAX_WARNINGS: usize = 1000;
        if self.context.scene.names.values().all(|it| it.owner.is_none()) {
            return Vec::new();
        }
        let (suggester, visits) = (Faults::default(), self.visit(&Address::default()));
        let wanted = visits.iter().flat_map(|visit| {
            self.wanted_names(visit)
                .into_iter()
                .map(|(key, name)| (visit.node.span.start, key, name))
        });
        let problems = wanted.filter_map(|(offset, key, name)| {
            let known = self.context.scene.names.get(key)?;
            // An event's tag also hears the cues whose names continue it.
            let is_heard = |cue: &String| {
                key == "cue" && cue.strip_prefix(name).is_some_and(|it| it.starts_with('.'))
            };
            let owner =
                known.owner.as_ref().filter(|_| !name.is_empty() && !known.names.contains(name))?;
            if known.names.iter().any(is_heard) {
                return None;
            }
            let nearest = suggester.nearest(name, known.names.iter().map(String::as_str));
            let hint =
                nearest.map(|it| format!("; did you mean {}?", quoted(it))).unwrap_or_default();
            Some(Problem {
                is_error: false,
                message: format!("{owner} has no {key} {}{hint}", quoted(name)),
                file: self.context.file_name.into(),
                line: lines.line(offset),
                column: lines.column(offset),
                at: self.document.address_at(offset),
            })
        });
        problems.take(MAX_WARNINGS).collect()
    }

    /// The names that a value asks of the tree's own character, each with its key in the scene.
    fn wanted_names<'v>(&'v self, visit: &'v Visit) -> Vec<(&'v str, &'v str)> {
        let Some(text) = visit.node.str() else { return Vec::new() };
        let is_script = |name: &str| self.context.scene.scripts.contains(name);
        let of_mention = |mention| match mention {
            Mention::Member { owner: "actor", name } => Some(("property", &text[name])),
            Mention::Argument { function, text: span } if !is_script(function) => {
                // A further argument may name another puppet.
                let is_only = text.get(span.end + 1..)?.trim_start().starts_with(')');
                Some((self.argument_subject(function).filter(|_| is_only)?, &text[span]))
            }
            _ => None,
        };
        let is_about_another =
            ["object", "puppet"].iter().any(|key| visit.table.get(key).is_some());
        let is_own_input =
            !is_about_another && visit.table.text_of("task").is_some_and(|it| !is_script(it));
        match (&visit.field.kind, subject(&visit.field.key)) {
            (Kind::Expression, _) => mentions(text).into_iter().filter_map(of_mention).collect(),
            (_, "event") => {
                let cue = text.strip_prefix(CUE_TAG).and_then(|it| it.strip_prefix('.'));
                Vec::from_iter(cue.map(|cue| ("cue", cue)))
            }
            (Kind::Input(_), "property") if is_own_input => {
                Vec::from_iter(text.split(':').next().map(|first| ("property", first)))
            }
            (Kind::Input(_), key) if is_own_input => vec![(key, text)],
            _ => Vec::new(),
        }
    }
}
