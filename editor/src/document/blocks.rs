//! Lines, and the comments and blank lines that belong to a value or a section.

use super::{Document, Form, Node, Span, Splice};

impl Document {
    pub(super) fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |at| at + 1)
    }

    /// The offset after the line's break, or the end of the text.
    pub(super) fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |at| offset + at + 1)
    }

    pub(super) fn begins_line(&self, offset: usize) -> bool {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// The spaces with which the line at `offset` begins.
    pub(super) fn indent(&self, offset: usize) -> &str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub(super) fn comments_in(&self, span: Span) -> &[Span] {
        let first = self.comments.partition_point(|it| it.start < span.start);
        &self.comments[first..self.comments.partition_point(|it| it.start < span.end).max(first)]
    }

    /// The offset of the next character that is neither space nor part of a comment.
    pub(super) fn next_token(&self, mut offset: usize) -> usize {
        loop {
            offset = self.text.len() - self.text[offset..].trim_start().len();
            match self.comments_in(offset..offset + 1) {
                [comment] => offset = comment.end,
                _ => return offset,
            }
        }
    }

    /// The start of the line at `offset`, or of the comment lines directly above that line. A
    /// comment with which the file begins is about the whole file, and is not counted.
    pub(super) fn start_with_comments(&self, offset: usize) -> usize {
        let line = self.line_start(offset);
        let mut start = line;
        for comment in self.comments_in(0..line).iter().rev() {
            if self.line_end(comment.end) != start
                || !self.begins_line(comment.start)
                || !self.text[comment.end..start].trim().is_empty()
            {
                break;
            }
            start = self.line_start(comment.start);
        }
        if start == 0 { line } else { start }
    }

    /// The lines of a section, with the comments that touch the section and no later header.
    fn block(&self, section: &Node) -> Span {
        let last = self.line_end(section.span.end);
        let mut end = last;
        while !self.comments_in(end..end + self.indent(end).len() + 1).is_empty() {
            end = self.line_end(end);
        }
        let touches_next = !self.text[end..self.line_end(end)].trim().is_empty();
        self.start_with_comments(section.span.start)..if touches_next { last } else { end }
    }

    /// The stretches of lines that hold the sections at and below `nodes`, in the text's order.
    pub(super) fn blocks<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<Span> {
        let (mut waiting, mut blocks) = (Vec::from_iter(nodes), Vec::new());
        while let Some(node) = waiting.pop() {
            if node.form == Form::Section {
                blocks.push(self.block(node));
            }
            if node.form != Form::Inline {
                waiting.extend(node.entries().iter().map(|it| &it.node).chain(node.items()));
            }
        }
        blocks.sort_by_key(|block| block.start);
        blocks.dedup_by(|next, joined| {
            let is_joined = self.text[joined.end..next.start.max(joined.end)].trim().is_empty();
            joined.end = if is_joined { next.end } else { joined.end };
            is_joined
        });
        blocks
    }

    /// Removes whole lines, and the smaller of the gaps of blank lines around them.
    pub(super) fn remove_block(&self, block: Span) -> Splice {
        let (before, after) =
            (self.text[..block.start].trim_end(), self.text[block.end..].trim_start());
        let start = if before.is_empty() { 0 } else { self.line_end(before.len()) };
        let end = self.line_start(self.text.len() - after.len()).max(block.end);
        let is_gap_before_smaller = block.start - start <= end - block.end;
        let is_first = self.next_token(0) >= block.start && start == block.start;
        if after.is_empty() || (is_gap_before_smaller && !before.is_empty() && !is_first) {
            (start..block.end, String::new())
        } else {
            (block.start..end, String::new())
        }
    }

    /// Inserts whole lines at the start of a line, or at the end of the text.
    pub(super) fn insert_lines(&self, offset: usize, lines: &str) -> Splice {
        let missing_break = if offset == self.line_start(offset) { "" } else { "\n" };
        (offset..offset, format!("{missing_break}{lines}"))
    }

    /// Inserts sections at the end of the text, after a blank line.
    pub(super) fn append_block(&self, lines: &str) -> Splice {
        let needs_gap = !self.text.is_empty() && !self.text.ends_with("\n\n");
        self.insert_lines(self.text.len(), &format!("{}{lines}", if needs_gap { "\n" } else { "" }))
    }
}
