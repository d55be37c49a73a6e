//! Gives back the memory of destroyed instances.

use super::{World, for_each_pool};
use std::rc::Rc;

impl World {
    /// Returns whether a pool has lost so many instances that [`Self::release_memory`] has work.
    #[inline]
    pub fn has_memory_to_release(&self) -> bool {
        let mut has_any = false;
        for_each_pool!(self, |pool| has_any |= pool.should_shrink());
        has_any
    }

    /// Shrinks each pool that has lost most of its instances. A host calls this after an update.
    ///
    /// Instances are lent out by plain references, so pages can be freed only while nothing else
    /// refers to the world. This does nothing unless `world` is the only strong reference.
    pub fn release_memory(world: &mut Rc<Self>) {
        if !world.has_memory_to_release() {
            return;
        }
        world.forget_names_of_destroyed_instances();
        world.runtime.lists.release_unused();
        // The runtime's own weak reference would make `Rc::get_mut` fail.
        world.runtime.world.take();
        if let Some(world) = Rc::get_mut(world) {
            world.pools.shrink();
        }
        world.runtime.world.replace(Some(Rc::downgrade(world) as _));
    }
}
