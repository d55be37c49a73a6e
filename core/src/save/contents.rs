//! What a save holds, in the order of its bytes.

use crate::archive::Text;
use crate::base::name::NameId;
use crate::stage::{Kind, Timing, WorldTiming};
use crate::{ability, binder, puppet, saved_structs, saved_variants, tree};

saved_structs! {
    pub struct Contents {
        pub world: Option<WorldTiming>,
        pub entries: Vec<Entry>,
    }

    pub struct Entry {
        pub key: Text,
        pub timing: Timing,
        pub portrait: Portrait,
    }

    pub struct SavedTree {
        pub tree: tree::Portrait,
        /// Those of its puppets that are in the save: what it calls each, and its key.
        pub puppets: Vec<(NameId, Text)>,
        pub caster: Option<Text>,
    }

    pub struct SavedCaster {
        pub caster: ability::Portrait,
        pub puppet: Option<Text>,
        pub bodies: Vec<SavedBody>,
    }

    /// The tree that runs an ability.
    pub struct SavedBody {
        /// This and `tasks`, those that its nodes run, are places in the caster's portrait.
        pub activation: u32,
        pub tasks: Vec<u32>,
        pub local_id: u32,
        pub timing: Timing,
        pub tree: SavedTree,
    }
}

#[allow(clippy::large_enum_variant)]
pub enum Portrait {
    Binder(binder::Portrait),
    Tree(SavedTree),
    Caster(SavedCaster),
    Puppet(puppet::Portrait),
}

saved_variants!(Portrait { 0 => Binder(binder), 1 => Tree(tree), 2 => Caster(caster), 3 => Puppet(puppet) });

impl Entry {
    pub fn kind(&self) -> Kind {
        match self.portrait {
            Portrait::Binder(_) => Kind::Binder,
            Portrait::Tree(_) => Kind::Tree,
            Portrait::Caster(_) => Kind::Caster,
            Portrait::Puppet(_) => Kind::Puppet,
        }
    }
}
