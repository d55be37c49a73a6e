//! The definition of an ability: its rules, and the body that runs it.

use super::{Activation, ClassId, Ending, TaskEvent};
use crate::base::name::{Name, NameId};
use crate::base::time::Flicks;
use crate::runtime::StateHasher;
use crate::task::Event;
use crate::value::Tag;

/// The code of an ability. Each method may call any function of the library.
#[allow(unused_variables)]
pub trait Body: std::any::Any {
    fn activate(&self, activation: Activation<'_>);

    /// Receives the reports of each task that has no listener of its own.
    fn hear(&self, event: &TaskEvent<'_>) {}

    /// Receives each event that is sent to the caster.
    fn event(&self, activation: Activation<'_>, event: &Event) {}

    /// The caster's time scale, pause, update rate or manual mode has changed. This method must not
    /// run a callback.
    fn follow_time_scale(&self, activation: Activation<'_>) {}

    /// A manual update is about to advance the caster by `dt`, which is not yet scaled.
    fn own_update(&self, activation: Activation<'_>, dt: Flicks) {}

    /// Runs in place of `activate` after a load. The tasks exist, but have no listeners.
    fn restored(&self, activation: Activation<'_>) {}

    /// What the body can do for a loaded task that had a listener of its own.
    fn listener_fallback(&self) -> ListenerFallback {
        ListenerFallback::Restore
    }

    /// The rule that [`Commit::Auto`] stands for, if the body knows that before it runs.
    fn automatic_commit(&self) -> Commit {
        Commit::Auto
    }

    /// Returns lines for a debugger, to show in place of the names of the activation's tasks.
    fn describe(&self, activation: Activation<'_>) -> Option<String> {
        None
    }

    /// After a hot reload, a body that runs the asset `before` runs `after` in later activations.
    fn replace_asset(&self, before: &dyn std::any::Any, after: &dyn std::any::Any) {}

    /// Runs once for each `activate` or `restored`, after the activation's tasks have ended.
    fn end(&self, activation: Activation<'_>, ending: Ending) {}

    /// Whether two bodies behave alike. By default only two values of one fieldless type do.
    fn equals(&self, other: &dyn Body) -> bool {
        size_of_val(self) == 0 && self.type_id() == other.type_id()
    }

    /// A hash that equal bodies share.
    fn fingerprint(&self) -> u64 {
        0
    }
}

impl PartialEq for dyn Body {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

/// Without this, the comparison that is derived for [`Ability`] tries to move the box.
impl PartialEq<&Self> for Box<dyn Body> {
    fn eq(&self, other: &&Self) -> bool {
        self.equals(other.as_ref())
    }
}

/// A save cannot hold a task's listener, so after a load the body has to stand in for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListenerFallback {
    /// [`Body::restored`] can give the task its listener again.
    Restore,
    /// The body receives reports, but does not expect those of a task that had a listener.
    Unprepared,
    /// The body receives no reports.
    None,
}

/// When an activation commits, unless a call has committed it earlier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Commit {
    /// Like `OnTarget` if [`Body::activate`] creates a wait for a target. Otherwise the activation
    /// commits when that method returns. An activation that succeeds without having committed
    /// commits at its end, unless a host's body ends straight after a cancelled aim.
    #[default]
    Auto,
    /// Before the body starts.
    OnActivation,
    /// With the first valid target data.
    OnTarget,
    Manual,
}

#[derive(PartialEq)]
pub struct Ability {
    pub name: Name,
    /// The names by which older saves know the ability.
    pub formerly: Vec<NameId>,
    /// The tags by which the ability can be cancelled. Its name counts as such a tag.
    pub tags: Vec<Tag>,
    /// The caster must have all of these tags.
    pub needs: Vec<NameId>,
    /// The caster must have none of these tags.
    pub blocked_by: Vec<NameId>,
    /// The caster has these tags while the ability is active.
    pub adds: Vec<Tag>,
    /// An activation cancels the active abilities that have one of these tags.
    pub cancels: Vec<NameId>,
    pub cooldown: Flicks,
    pub commit: Commit,
    /// The ability's own targeter classes, which hide the world's classes of the same names.
    pub targeters: Vec<ClassId>,
    pub body: Box<dyn Body>,
}

impl Ability {
    pub fn new(name: &str, body: Box<dyn Body>) -> Self {
        let (tags, needs, blocked_by, adds, cancels, cooldown, commit) = Default::default();
        Self {
            name: Name::new(name),
            formerly: Vec::new(),
            tags,
            needs,
            blocked_by,
            adds,
            cancels,
            cooldown,
            commit,
            targeters: Vec::new(),
            body,
        }
    }

    /// A hash that equal definitions share.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut out = StateHasher::default();
        out.field("", (&self.name, self.cooldown, self.commit as u8));
        out.field("", (&self.needs, &self.blocked_by, &self.cancels));
        self.tags.iter().chain(&self.adds).for_each(|tag| out.field("", tag.id()));
        self.targeters.iter().for_each(|class| out.field("", class.0));
        out.field("", self.body.fingerprint());
        out.hash()
    }

    /// Returns the rule for committing, with [`Commit::Auto`] resolved as far as the body can.
    pub(super) fn commit_rule(&self) -> Commit {
        if self.commit == Commit::Auto { self.body.automatic_commit() } else { self.commit }
    }

    pub(super) fn is(&self, tag: NameId) -> bool {
        self.name.id() == tag || self.tags.iter().any(|own| own.matches(tag))
    }
}

/// Splits a text into tags, at spaces and commas.
pub fn tag_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_whitespace()).filter(|tag| !tag.is_empty())
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AbilityId(pub(super) u32);
