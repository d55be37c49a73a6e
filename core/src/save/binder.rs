//! Binders in a save.

use super::contents::SavePart;
use super::load::Load;
use super::mail::BinderMessage;
use super::write::SaveKeys;
use crate::binder::{Binder, SavedState};
use crate::runtime::{Instance, Timing};
use crate::serialize::Saved;

#[derive(Saved)]
pub(super) struct SavedBinder {
    binder: SavedState,
    #[saved(since = 2)]
    mail: Vec<BinderMessage>,
}

impl SavePart for Binder {
    type Saved = SavedBinder;

    fn save(this: Instance<'_, Self>, keys: &SaveKeys<'_>) -> (Timing, SavedBinder) {
        let mut timing = this.timing();
        timing.clock = this.time_in_state();
        let mail = keys.mail_of(this, BinderMessage::of);
        (timing, SavedBinder { binder: this.saved_state(), mail })
    }

    fn restore<'a>(this: Instance<'a, Self>, saved: &'a SavedBinder, load: &mut Load<'a>) {
        let mailbox = load.world.mailbox();
        this.restore(&saved.binder, load.report());
        saved.mail.iter().for_each(|message| message.restore(this, mailbox, load.report()));
    }
}
