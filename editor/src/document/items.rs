//! Takes items out of lists and puts items in, with their spelling and their comments.

use super::entries::header;
use super::inline::Member;
use super::{Content, Document, Form, Placement, Span};
use crate::value::{Language, Value};
use crate::{Address, Error, Result};

/// An item on its way into a list.
#[derive(Clone)]
pub struct Fragment {
    pub value: Value,
    written: Written,
}

#[derive(Clone)]
enum Written {
    Not,
    Inline(Language, Member),
    Section { header: String, lines: String, comments: Vec<String> },
}

impl From<Value> for Fragment {
    fn from(value: Value) -> Self {
        Self { value, written: Written::Not }
    }
}

impl Fragment {
    fn as_member(&self, language: Language) -> Member {
        let plain = Member::plain(language.value(&self.value));
        match &self.written {
            Written::Inline(written_in, member) if *written_in == language => member.clone(),
            Written::Section { comments, .. } if language == Language::Toml => {
                Member { above: comments.clone(), ..plain }
            }
            _ => plain,
        }
    }

    fn as_section(&self, document: &Document, list: &Address) -> Result<String> {
        match (&self.written, &self.value) {
            (Written::Section { header: own, lines, .. }, _) if *own == header(list) => {
                Ok(lines.clone())
            }
            (_, Value::Table(entries)) => {
                let Member { above, beside, .. } = self.as_member(Language::Toml);
                let comments = above.iter().chain([&beside]).filter(|it| !it.is_empty());
                let comments: String = comments.map(|it| format!("{}\n", it.trim())).collect();
                Ok(comments + &document.section(list, entries, true))
            }
            _ => Err(Error::Unwritable),
        }
    }
}

impl Document {
    pub fn fragment(&self, at: &Address) -> Result<Fragment> {
        let node = self.existing(at)?;
        let written = if node.form == Form::Inline {
            Written::Inline(self.language, self.member(&node.span))
        } else {
            let blocks = self.blocks([node]);
            let text = |span: &Span| self.text[span.clone()].trim_end_matches('\n');
            let lines: Vec<_> = blocks.iter().map(|it| format!("{}\n", text(it))).collect();
            let comments = blocks.iter().flat_map(|block| self.comments_in(block.clone()));
            let comments = comments.map(|it| text(it).into()).collect();
            Written::Section { header: header(at), lines: lines.join("\n"), comments }
        };
        Ok(Fragment { value: node.value(), written })
    }

    /// Inserts items before the item at `index`, or at the end. A missing list is added.
    pub fn insert(
        &mut self,
        list: &Address,
        index: usize,
        new: &[Fragment],
        placement: &dyn Placement,
    ) -> Result<()> {
        let sections = |gap: &str| {
            let all: Result<Vec<_>> = new.iter().map(|it| it.as_section(self, list)).collect();
            all.map(|all| all.join(gap))
        };
        let Some(node) = self.node(list).filter(|it| !it.is_null()) else {
            if self.language == Language::Toml && placement.is_rows(self, list) {
                return self.splice(vec![self.append_block(&sections("\n")?)]);
            }
            self.set(list, &Value::List(Vec::new()), placement)?;
            return self.insert(list, 0, new, placement);
        };
        let Content::List(items) = &node.content else { return Err(Error::Unwritable) };
        let index = index.min(items.len());
        if node.form == Form::Inline {
            let members: Vec<_> = new.iter().map(|it| it.as_member(self.language)).collect();
            return self.splice(self.insert_members(node, index, &members));
        }
        // New sections are set apart as the list's last section is.
        let last = self.blocks(items.last()).first().map_or(0, |block| block.start);
        let is_dense = items.len() > 1 && !self.text[..last].ends_with("\n\n");
        let gap = if is_dense { "" } else { "\n" };
        let lines = sections(gap)?;
        let splice = match self.blocks(items[..index].last()).last() {
            Some(previous) => self.insert_lines(previous.end, &format!("{gap}{lines}")),
            None => self.insert_lines(self.blocks(items.first())[0].start, &(lines + gap)),
        };
        self.splice(vec![splice])
    }

    /// Removes the items at these indexes, which are sorted.
    pub fn remove_items(&mut self, list: &Address, indexes: &[usize]) -> Result<()> {
        let node = self.existing(list)?;
        if indexes.last().is_some_and(|&last| last >= node.items().len()) {
            return Err(Error::Missing);
        }
        if node.form == Form::Rows {
            return self.splice(self.remove_sections(indexes.iter().map(|&at| &node.items()[at])));
        }
        for run in indexes.chunk_by(|a, b| a + 1 == *b).rev() {
            self.splice(self.remove_members(self.existing(list)?, run[0]..run[0] + run.len()))?;
        }
        Ok(())
    }

    /// Moves the items at these sorted indexes to before the item at `to`. Returns the index at
    /// which the first of them lands.
    pub fn move_items(
        &mut self,
        list: &Address,
        indexes: &[usize],
        to: usize,
        placement: &dyn Placement,
    ) -> Result<usize> {
        let landing = to - indexes.partition_point(|&index| index < to);
        if !indexes.iter().copied().eq(landing..landing + indexes.len()) {
            let moved: Result<Vec<_>> =
                indexes.iter().map(|&at| self.fragment(&list.index(at))).collect();
            self.remove_items(list, indexes)?;
            self.insert(list, landing, &moved?, placement)?;
        }
        Ok(landing)
    }
}
