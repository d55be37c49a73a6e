//! Trees in a save, with their links to puppets and casters.

use super::contents::SavePart;
use super::load::{Load, Step};
use super::mail::TreeMessage;
use super::write::SaveKeys;
use crate::ability::Caster;
use crate::base::error::Result;
use crate::base::name::NameId;
use crate::nodes;
use crate::puppet::Puppet;
use crate::runtime::{Instance, Kind, Timing};
use crate::serialize::{Saved, SavedText};
use crate::tree::{AfterLoad, SavedState, Tree};

#[derive(Saved)]
pub(super) struct SavedTree {
    pub tree: SavedState,
    /// The tree's puppets that are in the save: the tree's name for each, and its key.
    puppets: Vec<(NameId, SavedText)>,
    caster: Option<SavedText>,
    #[saved(since = 2)]
    mail: Vec<TreeMessage>,
}

impl SavePart for Tree {
    type Saved = SavedTree;

    fn save(this: Instance<'_, Self>, keys: &SaveKeys<'_>) -> (Timing, SavedTree) {
        let timing = this.timing();
        let puppets = this.attachments(Kind::PUPPET).into_iter();
        let puppets =
            puppets.filter_map(|(name, link)| Some((name, keys.key_of(Kind::PUPPET, link)?)));
        let caster = this.attached(Kind::CASTER, NameId::NONE);
        let saved = SavedTree {
            puppets: puppets.collect(),
            caster: caster.and_then(|link| keys.key_of(Kind::CASTER, link)),
            mail: keys.mail_of(this, TreeMessage::of),
            tree: this.run(|| this.saved_state()),
        };
        (timing, saved)
    }

    fn check(this: Instance<'_, Self>, saved: &SavedTree) -> Result<()> {
        this.expect_supplies(&saved.tree)
    }

    fn restore<'a>(this: Instance<'a, Self>, saved: &'a SavedTree, load: &mut Load<'a>) {
        let after_load = saved.restore(this, load);
        load.defer(Step::TreeCallbacks, 0, move |load| {
            this.run_after_load(&after_load, load.report());
        });
    }
}

impl SavedTree {
    /// A link to an instance that is not part of the load stays as the host has set it.
    pub fn restore<'a>(&'a self, tree: Instance<'_, Tree>, load: &mut Load<'_>) -> AfterLoad<'a> {
        for (name, key) in &self.puppets {
            let puppet = load.find::<Puppet>(key);
            if puppet.is_some() && puppet.map(Instance::link) != tree.attached(Kind::PUPPET, *name)
            {
                nodes::attach_puppet(tree, *name, puppet);
            }
        }
        if let Some(caster) = self.caster.as_ref().and_then(|key| load.find::<Caster>(key)) {
            nodes::set_caster(tree, Some(caster));
        }
        let after_load = tree.restore(&self.tree, load.is_whole_world, load.report());
        self.mail.iter().for_each(|message| message.restore(tree, load.world.mailbox()));
        after_load
    }
}
