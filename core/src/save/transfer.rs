//! Sends a caster's whole state to a peer that joins late, as a save of the caster and its puppet.

use super::caster::SavedCaster;
use super::contents::SavePart;
use super::load::Load;
use super::write::SaveKeys;
use crate::ability::{Audience, Caster};
use crate::base::error::Result;
use crate::base::time::Flicks;
use crate::puppet::{self, Puppet};
use crate::runtime::{Instance, Part};
use crate::serialize::{Saved, decode, encode};
use crate::value::Object;
use crate::world::World;

#[derive(Saved)]
struct WholeState {
    clock: Flicks,
    caster: SavedCaster,
    /// The puppet is sent only while an ability may be playing a one-shot on it.
    puppet: Option<puppet::SavedState>,
}

fn puppet_of<'w>(world: &'w World, caster: Instance<'_, Caster>) -> Option<Instance<'w, Puppet>> {
    world.puppets.follow(caster.puppet_link()?)
}

impl Instance<'_, Caster> {
    /// Takes a message from another copy of the caster.
    pub fn receive(self, bytes: &[u8]) -> Result {
        self.set_transfer(apply_whole_state);
        self.receive_packet(bytes)
    }

    /// On the authority, sends the present state to the client, the observers, or both.
    pub fn sync(self, to: Audience) -> Result {
        self.send_whole_state(to, |audience| {
            let Some(world) = World::of(self.runtime()) else { return Default::default() };
            let (timing, mut caster) = Caster::save(self, &SaveKeys::none(&world));
            caster.keep_only_what_is_sent(self, audience);
            let plays = self.activations().any(|it| it.may_play_clip());
            let puppet = puppet_of(&world, self).filter(|_| plays);
            let puppet = puppet.map(|it| it.saved_state());
            let (mut bytes, mut objects) = Default::default();
            encode(
                &WholeState { clock: timing.clock, caster, puppet },
                &mut bytes,
                Some(&mut objects),
            );
            (bytes, objects)
        })
    }
}

fn apply_whole_state(
    caster: Instance<'_, Caster>,
    bytes: &[u8],
    objects: &dyn Fn(Object) -> Object,
) -> bool {
    let Some(world) = World::of(caster.runtime()) else { return true };
    let (Some(caster), Ok(mut state)) =
        (world.casters.find(caster.key()), decode::<WholeState>(bytes, objects))
    else {
        let message = format_args!("{caster} drops a state that is malformed");
        caster.runtime().log.warn("malformed message", 1, message);
        return true;
    };
    state.caster.adapt_to(caster);
    let mut load = Load::without_keys(&world);
    if let Some((puppet, saved)) = puppet_of(&world, caster).zip(state.puppet.as_ref()) {
        if puppet.is_busy() {
            return false;
        }
        Puppet::settle(puppet);
        let mut timing = puppet.timing();
        timing.clock = 0;
        puppet.begin_load(&timing);
        puppet.restore(saved, load.report());
        puppet.end_load();
    }
    caster.take_clock(state.clock);
    caster.replace_state(|| {
        Caster::restore(caster, &state.caster, &mut load);
        load.run_all_steps();
        Caster::after_time_scale_change(caster);
    });
    true
}
