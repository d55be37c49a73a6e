//! Inserts and removes the members of a list or table that is written in brackets.

use super::{Document, Form, Node, Span, Splice};
use crate::value::Language;

/// A list of tables that would make its line longer gets a line for each table.
pub(super) const MAX_COLUMNS: usize = 100;

/// An item or a `key = value` pair, with its comments.
#[derive(Clone, Default)]
pub(super) struct Member {
    pub text: String,
    pub above: Vec<String>,
    /// The comment at the end of the member's line, with the spaces before it.
    pub beside: String,
}

impl Member {
    pub fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    fn has_comments(&self) -> bool {
        !self.above.is_empty() || !self.beside.is_empty()
    }
}

fn lines(members: &[Member], indent: &str, ends_in_comma: bool) -> String {
    let line = |(at, member): (usize, &Member)| {
        let above: String = member.above.iter().map(|it| format!("{indent}{it}\n")).collect();
        let comma = if ends_in_comma || at + 1 < members.len() { "," } else { "" };
        format!("{above}{indent}{}{comma}{}\n", member.text, member.beside)
    };
    members.iter().enumerate().map(line).collect()
}

impl Document {
    fn comma_after(&self, member: &Span) -> Option<usize> {
        Some(self.next_token(member.end)).filter(|&at| self.text[at..].starts_with(','))
    }

    fn end_with_comma(&self, member: &Span) -> usize {
        self.comma_after(member).map_or(member.end, |comma| comma + 1)
    }

    fn ends_line(&self, member: &Span) -> bool {
        let end = self.end_with_comma(member);
        self.next_token(end) >= self.line_end(end)
    }

    pub(super) fn member(&self, span: &Span) -> Member {
        let mut member = Member::plain(self.text[span.clone()].into());
        if self.begins_line(span.start) && self.ends_line(span) {
            let above = self.comments_in(self.start_with_comments(span.start)..span.start);
            member.above = above.iter().map(|it| self.text[it.clone()].into()).collect();
            let end = self.end_with_comma(span);
            member.beside = self.text[end..self.line_end(end)].trim_end().into();
        }
        member
    }

    pub(super) fn insert_members(&self, host: &Node, index: usize, new: &[Member]) -> Vec<Splice> {
        let (members, inside) = (host.members(), host.span.start + 1..host.span.end - 1);
        let insert = |at: usize, text: String| (at..at, text);
        match (members.get(index), members.last()) {
            (Some(next), _) if self.begins_line(next.start) => {
                let lines = lines(new, self.indent(next.start), true);
                return vec![insert(self.start_with_comments(next.start), lines)];
            }
            (None, Some(last)) if self.begins_line(last.start) && self.ends_line(last) => {
                let has_comma = self.comma_after(last).is_some();
                let end = self.line_end(self.end_with_comma(last));
                let comma = insert(last.end, if has_comma { "" } else { "," }.into());
                return vec![comma, insert(end, lines(new, self.indent(last.start), has_comma))];
            }
            _ => {}
        }
        let joined = new.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(", ");
        let is_commented = !self.comments_in(inside.clone()).is_empty();
        let line = self.line_start(inside.start)..self.line_end(inside.start);
        let is_long = line.len() + joined.len() > MAX_COLUMNS && joined.starts_with('{');
        if !is_commented && (is_long || new.iter().any(Member::has_comments)) {
            let mut all: Vec<_> = members.iter().map(|span| self.member(span)).collect();
            let index = index.min(all.len());
            all.splice(index..index, new.iter().cloned());
            return vec![(inside, self.one_per_line(&all, self.indent(host.span.start)))];
        }
        let is_padded = host.is_table() && self.language == Language::Toml;
        vec![match (members.get(index), members.last()) {
            (Some(next), _) => insert(next.start, format!("{joined}, ")),
            (None, Some(last)) => insert(last.end, format!(", {joined}")),
            (None, None) if is_commented => insert(inside.start, joined),
            (None, None) if is_padded => (inside, format!(" {joined} ")),
            (None, None) => (inside, joined),
        }]
    }

    /// Whether the node is a list of several tables, on one line that is too long.
    pub fn is_crowded(&self, list: &Node) -> bool {
        let line = &self.text[self.line_start(list.span.start)..self.line_end(list.span.start)];
        let is_one_line = list.form == Form::Inline && !self.text[list.span.clone()].contains('\n');
        let has_tables = list.items().len() > 1 && list.items()[0].is_table();
        has_tables && is_one_line && line.trim_end().chars().count() > MAX_COLUMNS
    }

    /// Gives each item of a list its own line.
    pub fn spread(&self, list: &Node) -> Splice {
        let all: Vec<_> = list.members().iter().map(|span| self.member(span)).collect();
        (
            list.span.start + 1..list.span.end - 1,
            self.one_per_line(&all, self.indent(list.span.start)),
        )
    }

    /// The text between two brackets, of which the first is on a line with this indent.
    fn one_per_line(&self, members: &[Member], indent: &str) -> String {
        let inner = format!("{indent}{}", if indent.starts_with('\t') { "\t" } else { "  " });
        format!("\n{}{indent}", lines(members, &inner, self.language == Language::Toml))
    }

    /// Removes a run of members, with the comments on and above their own lines.
    pub(super) fn remove_members(&self, host: &Node, run: Span) -> Vec<Splice> {
        let members = host.members();
        let (first, last) = (&members[run.start], &members[run.end - 1]);
        let (previous, next) = (members[..run.start].last(), members.get(run.end));
        let is_bare = |gap: Span| self.comments_in(gap).is_empty();
        let end = self.end_with_comma(last);
        // A list that had no comma after its last member gets none.
        let spare_comma = previous.and_then(|it| self.comma_after(it)).filter(|_| end == last.end);
        let removed = match (previous, next) {
            _ if self.begins_line(first.start) && self.ends_line(last) => {
                self.start_with_comments(first.start)..self.line_end(end)
            }
            (Some(previous), _) if !self.text[previous.end..first.start].contains('\n') => {
                return vec![(previous.end..last.end, String::new())];
            }
            (_, Some(next)) if is_bare(last.end..next.start) => first.start..next.start,
            (None, None) if is_bare(host.span.clone()) => host.span.start + 1..host.span.end - 1,
            _ => first.start..end,
        };
        let spans = spare_comma.map(|at| at..at + 1).into_iter().chain([removed]);
        spans.map(|span| (span, String::new())).collect()
    }
}
