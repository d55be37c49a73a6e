//! Puppets in a save.

use super::contents::SavePart;
use super::load::Load;
use super::write::SaveKeys;
use crate::puppet::{Puppet, SavedState};
use crate::runtime::{Instance, Timing};

impl SavePart for Puppet {
    type Saved = SavedState;

    fn save(this: Instance<'_, Self>, _: &SaveKeys<'_>) -> (Timing, SavedState) {
        // A puppet's clock is the time that it has slept through, which its saved state includes.
        let mut timing = this.timing();
        timing.clock = 0;
        (timing, this.saved_state())
    }

    fn restore<'a>(this: Instance<'a, Self>, saved: &'a SavedState, load: &mut Load<'a>) {
        this.restore(saved, load.report());
    }
}
