//! What a host sets up to debug with: breakpoints, and names for its instances.
//!
//! None of it is state: it is in no snapshot and no hash, and a restore leaves it as it is.

use super::{Handle, Instance, Kind, Part, Runtime, TraceRecord, User};
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::base::name::Name;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::{Display, Formatter};
use std::rc::Rc;

/// What a breakpoint waits for, or what has happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BreakOn {
    Enter,
    Exit,
    /// By its place in its state's list in the file. A breakpoint with none waits for any.
    Transition(Option<u32>),
}

impl BreakOn {
    /// The kind of its record in a trace.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Enter => "enter",
            Self::Exit => "exit",
            Self::Transition(_) => "transition",
        }
    }
}

/// Gets the instance and the state. It may call anything.
pub type BreakCallback = Box<dyn Fn(Handle, &Name, BreakOn)>;

pub struct Breakpoint {
    /// `None` is every tree and binder.
    pub instance: Option<Handle>,
    /// `None` is every state.
    pub state: Option<Box<str>>,
    pub on: BreakOn,
    pub callback: BreakCallback,
}

/// What a host's users know an instance as. It must not call into the world.
pub type Namer = fn(Kind, User) -> Option<String>;

#[derive(Default)]
pub struct Debugging {
    namer: Cell<Option<Namer>>,
    breakpoints: RefCell<BTreeMap<u32, Rc<Breakpoint>>>,
    last_id: Cell<u32>,
    /// Also of destroyed instances, which a restore may bring back.
    pub(crate) names: RefCell<BTreeMap<Handle, Rc<str>>>,
}

impl Runtime {
    /// For a host whose names change too often to be set, and whose users never see a local id.
    pub fn set_namer(&self, namer: Namer) {
        self.debugging.namer.set(Some(namer));
    }

    /// Returns its id, which is never 0 and never used again.
    pub fn add_breakpoint(&self, breakpoint: Breakpoint) -> Result<u32> {
        let Some(id) = self.debugging.last_id.get().checked_add(1) else {
            return Err(Error::new(ErrorKind::Full, "the world has run out of breakpoint ids"));
        };
        self.debugging.last_id.set(id);
        self.debugging.breakpoints.borrow_mut().insert(id, Rc::new(breakpoint));
        self.trace.set_has_breakpoints(true);
        Ok(id)
    }

    pub fn remove_breakpoint(&self, id: u32) -> Outcome {
        let removed = self.debugging.breakpoints.borrow_mut().remove(&id);
        self.trace.set_has_breakpoints(!self.debugging.breakpoints.borrow().is_empty());
        removed.map_or(Outcome::Ignored, |_| Outcome::Done)
    }
}

impl<'w, T: Part> Instance<'w, T> {
    /// A trace is being recorded, or a breakpoint is set. One test serves both, so that
    /// breakpoints cost nothing while there are none.
    #[inline(always)]
    pub fn is_watched(self) -> bool {
        self.runtime().trace.is_watched()
    }

    /// Calls the breakpoints that wait for this, oldest first. A state may have two spellings.
    #[cold]
    pub fn reach_breakpoints(self, state: &str, alias: Option<&str>, on: BreakOn) {
        let debugging = &self.runtime().debugging;
        let is_hit = |it: &Breakpoint| {
            let is_any = matches!((it.on, on), (BreakOn::Transition(None), BreakOn::Transition(_)));
            (it.on == on || is_any)
                && it.instance.is_none_or(|handle| handle == self.handle())
                && it.state.as_deref().is_none_or(|own| own == state || Some(own) == alias)
        };
        // One that a callback adds waits for the next time, or a callback could keep this going.
        let (mut done, last) = (0, debugging.last_id.get());
        while done < last && !self.runtime().is_closing() {
            let all = debugging.breakpoints.borrow();
            let Some((&id, next)) = all.range(done + 1..=last).find(|(_, it)| is_hit(it)) else {
                return;
            };
            let next = next.clone();
            drop(all);
            (next.callback)(self.handle(), &Name::new(state), on);
            done = id;
        }
    }

    /// What the host has named it.
    pub fn given_name(self) -> Option<Rc<str>> {
        self.runtime().debugging.names.borrow().get(&self.handle()).cloned()
    }

    /// That name, or else the like of `tree 3`.
    pub fn title(self) -> String {
        self.given_name().map_or_else(|| self.to_string(), |name| name.to_string())
    }

    /// Begins the record that says how it stands now, if it is traced.
    pub fn trace_presence(self) -> Option<TraceRecord<'w>> {
        let mut record = self.trace("present")?;
        self.given_name().inspect(|name| _ = record.text("name", name));
        Some(record)
    }
}

/// How messages name it.
impl<T: Part> Display for Instance<'_, T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        let namer = self.runtime().debugging.namer.get();
        if let Some(name) = namer.and_then(|namer| namer(T::KIND, self.user())) {
            return out.write_str(&name);
        }
        write!(out, "{} {}", T::KIND.name(), self.id())?;
        self.given_name().map_or(Ok(()), |name| write!(out, " ({name})"))
    }
}
