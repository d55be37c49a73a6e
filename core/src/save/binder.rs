//! Binders in a save.

use super::contents::SavePart;
use super::load::Load;
use super::write::SaveKeys;
use crate::binder::{Binder, SavedState};
use crate::runtime::{Instance, Timing};

impl SavePart for Binder {
    type Saved = SavedState;

    fn save(this: Instance<'_, Self>, _: &SaveKeys<'_>) -> (Timing, SavedState) {
        let mut timing = this.timing();
        timing.clock = this.time_in_state();
        (timing, this.saved_state())
    }

    fn restore<'a>(this: Instance<'a, Self>, saved: &'a SavedState, load: &mut Load<'a>) {
        this.restore(saved, load.report());
    }
}
