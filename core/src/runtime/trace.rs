//! The recording of a trace: lines of JSON, into a bounded buffer or a callback.

use super::WorldClock;
use crate::base::time::seconds;
use std::cell::{Cell, RefCell, RefMut};
use std::collections::{BTreeSet, VecDeque};
use std::ffi::CStr;
use std::fmt::{Display, Write};
use std::rc::Rc;

pub const TRACE_VERSION: u32 = 1;
const IS_BUILT_IN: bool = !cfg!(feature = "without-trace");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TraceScope {
    All,
    /// Only the instances that are marked as traced.
    Chosen,
}

pub enum TraceSink {
    /// Keeps the latest lines that fit in this many bytes.
    Buffer(usize),
    /// Gets each line, without its line ending, when the outermost call ends.
    Callback(Rc<dyn Fn(&CStr)>),
}

pub struct Trace {
    scope: Cell<Option<TraceScope>>,
    has_breakpoints: Cell<bool>,
    /// A trace is being recorded, or the world has breakpoints.
    is_watched: Cell<bool>,
    buffer: RefCell<TraceBuffer>,
    has_deferred_work: Rc<Cell<bool>>,
}

#[derive(Default)]
struct TraceBuffer {
    sink: Option<TraceSink>,
    /// The record being written.
    line: String,
    lines: VecDeque<u8>,
    dropped: u64,
    /// The keys of the pinned lines that the trace has already.
    known: BTreeSet<u64>,
    /// The lines that a full buffer never drops. They may take as many bytes as the buffer's
    /// capacity.
    pinned: String,
    is_pinned: bool,
    /// The lines that follow the buffer's own lines when the buffer is read.
    ending: String,
    is_ending: bool,
    /// The frame of the latest record that is not part of the ending.
    last_frame: Option<u64>,
}

impl TraceBuffer {
    fn commit_line(&mut self) {
        self.line.push('\n');
        let is_pinned = std::mem::take(&mut self.is_pinned);
        if let Some(TraceSink::Buffer(capacity)) = self.sink {
            if is_pinned {
                let fits = self.pinned.len() + self.line.len() <= capacity;
                return self.pinned.push_str(if fits { &self.line } else { "" });
            }
            if self.is_ending {
                return self.ending.push_str(&self.line);
            }
            while self.lines.len() + self.line.len() > capacity {
                self.dropped += 1;
                let Some(end) = self.lines.iter().position(|&byte| byte == b'\n') else { return };
                self.lines.drain(..=end);
            }
        }
        self.lines.extend(self.line.as_bytes());
    }
}

fn first_line(dropped: u64) -> String {
    format!(r#"{{"kind":"trace","format":{TRACE_VERSION},"dropped":{dropped}}}"#)
}

impl Trace {
    pub(super) fn new(has_deferred_work: Rc<Cell<bool>>) -> Self {
        let (scope, has_breakpoints, is_watched, buffer) = Default::default();
        Self { scope, has_breakpoints, is_watched, buffer, has_deferred_work }
    }

    #[inline(always)]
    pub(super) fn is_watched(&self) -> bool {
        IS_BUILT_IN && self.is_watched.get()
    }

    pub(super) fn set_has_breakpoints(&self, has_breakpoints: bool) {
        self.has_breakpoints.set(has_breakpoints);
        self.set_scope(self.scope());
    }

    fn set_scope(&self, scope: Option<TraceScope>) {
        self.scope.set(scope);
        self.is_watched.set(scope.is_some() || self.has_breakpoints.get());
    }

    /// Returns `None` while no trace is being recorded.
    #[inline]
    pub fn scope(&self) -> Option<TraceScope> {
        self.scope.get().filter(|_| IS_BUILT_IN)
    }

    /// Begins a new trace, in place of any other.
    pub(crate) fn start(&self, scope: TraceScope, sink: TraceSink) {
        let mut buffer = TraceBuffer::default();
        match sink {
            TraceSink::Buffer(capacity) => buffer.lines.reserve_exact(capacity),
            TraceSink::Callback(_) => {
                buffer.line = first_line(0);
                buffer.commit_line();
                self.has_deferred_work.set(true);
            }
        }
        self.buffer.replace(TraceBuffer { sink: Some(sink), ..buffer });
        self.set_scope(Some(scope));
    }

    /// Stops the recording. The buffer can still be read.
    pub(crate) fn stop(&self) {
        self.set_scope(None);
        self.has_deferred_work.set(true);
    }

    pub(crate) fn has_buffer(&self) -> bool {
        matches!(self.buffer.borrow().sink, Some(TraceSink::Buffer(_)))
    }

    /// Returns the buffer as a whole trace file, or `None` if no trace has gone to a buffer.
    pub(crate) fn text(&self) -> Option<String> {
        self.has_buffer().then(|| {
            let mut buffer = self.buffer.borrow_mut();
            let head = first_line(buffer.dropped) + "\n" + &buffer.pinned;
            head + &String::from_utf8_lossy(buffer.lines.make_contiguous()) + &buffer.ending
        })
    }

    /// Writes the trace's ending, which does not count towards a buffer's capacity. The ending has
    /// the records of `write_present` if lines were dropped, and says at which frame the trace ends.
    pub(crate) fn write_ending(&self, world_clock: &WorldClock, write_present: impl FnOnce()) {
        if self.scope().is_none() {
            return;
        }
        self.buffer.borrow_mut().ending.clear();
        self.buffer.borrow_mut().is_ending = true;
        if self.buffer.borrow().dropped > 0 {
            write_present();
        }
        if self.buffer.borrow().last_frame.is_some_and(|last| last < world_clock.frame()) {
            self.begin(world_clock, "end");
        }
        self.buffer.borrow_mut().is_ending = false;
    }

    /// Begins a pinned record, which a full buffer keeps. Returns `None` if the trace already has
    /// the record with this key.
    #[cold]
    pub fn begin_pinned(
        &self,
        world_clock: &WorldClock,
        kind: &str,
        key: u64,
    ) -> Option<TraceRecord<'_>> {
        let is_new = self.buffer.borrow_mut().known.insert(key);
        self.buffer.borrow_mut().is_pinned = is_new;
        is_new.then(|| self.begin(world_clock, kind))
    }

    #[cold]
    pub fn begin(&self, world_clock: &WorldClock, kind: &str) -> TraceRecord<'_> {
        let mut buffer = self.buffer.borrow_mut();
        if !buffer.is_ending {
            buffer.last_frame = Some(world_clock.frame());
        }
        buffer.line.clear();
        let _ = write!(buffer.line, r#"{{"frame":{}"#, world_clock.frame());
        if matches!(buffer.sink, Some(TraceSink::Callback(_))) {
            self.has_deferred_work.set(true);
        }
        let mut record = TraceRecord(buffer);
        record.number("time", seconds(world_clock.now())).text("kind", kind);
        record
    }

    pub(super) fn deliver(&self) {
        let mut line = Vec::new();
        loop {
            let mut buffer = self.buffer.borrow_mut();
            let Some(TraceSink::Callback(sink)) = &buffer.sink else { return };
            let sink = sink.clone();
            let Some(end) = buffer.lines.iter().position(|&byte| byte == b'\n') else {
                buffer.sink.take_if(|_| self.scope().is_none());
                // The borrow ends first, because dropping the last reference to the callback runs a
                // destructor of the host's.
                return drop(buffer);
            };
            line.clear();
            line.extend(buffer.lines.drain(..=end));
            line[end] = 0;
            drop(buffer);
            sink(CStr::from_bytes_with_nul(&line).unwrap_or_default());
        }
    }
}

/// One line of the trace that is being written. Dropping this value completes the line, which must
/// happen before any callback runs.
pub struct TraceRecord<'w>(RefMut<'w, TraceBuffer>);

impl TraceRecord<'_> {
    pub fn text(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.json(key, Quoted(value))
    }

    pub fn integer(&mut self, key: &str, value: impl Into<i128>) -> &mut Self {
        self.json(key, value.into())
    }

    /// JSON has no infinity and no NaN: they are written as `null`.
    pub fn number(&mut self, key: &str, value: f64) -> &mut Self {
        if value.is_finite() { self.json(key, value) } else { self.json(key, "null") }
    }

    /// Each item must print as JSON.
    pub fn list(&mut self, key: &str, items: impl IntoIterator<Item: Display>) -> &mut Self {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        self.json(key, format_args!("[{}]", items.join(",")))
    }

    /// `value` must print as JSON, on one line.
    pub fn json(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.add(key, &value)
    }

    #[inline(never)]
    fn add(&mut self, key: &str, value: &dyn Display) -> &mut Self {
        let _ = write!(self.0.line, ",{}:{value}", Quoted(key));
        self
    }
}

impl Drop for TraceRecord<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.line.push('}');
        self.0.commit_line();
    }
}

/// Prints its content as a JSON string.
pub struct Quoted<T>(pub T);

impl<T: Display> Display for Quoted<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        struct Escaping<'a, 'b>(&'a mut std::fmt::Formatter<'b>);

        impl Write for Escaping<'_, '_> {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                text.chars().try_for_each(|letter| match letter {
                    '"' | '\\' => write!(self.0, "\\{letter}"),
                    _ if letter.is_control() => write!(self.0, "\\u{:04x}", letter as u32),
                    _ => self.0.write_char(letter),
                })
            }
        }

        out.write_char('"')?;
        write!(Escaping(out), "{}", self.0)?;
        out.write_char('"')
    }
}
