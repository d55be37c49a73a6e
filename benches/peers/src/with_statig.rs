//! Patrol as a statig machine, with the agent as its shared storage.

use crate::agent::{Agent, DT, WALK_FRAMES};
use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

pub struct Patroller(Agent);

pub struct Tick {
    dt: f32,
    idle_frames: u32,
}

#[state_machine(initial = "State::idle()")]
impl Patroller {
    #[action]
    fn begin(&mut self) {
        self.0.frames = 0;
    }

    #[state(entry_action = "begin")]
    fn idle(&mut self) -> Outcome<State> {
        self.0.frames += 1;
        if self.0.frames == self.0.idle_frames { Transition(State::walk()) } else { Handled }
    }

    #[state(entry_action = "begin")]
    fn walk(&mut self, event: &Tick) -> Outcome<State> {
        self.0.walk(event.dt);
        self.0.frames += 1;
        if self.0.frames == WALK_FRAMES { Transition(State::turn()) } else { Handled }
    }

    #[state(entry_action = "begin")]
    fn turn(&mut self, event: &Tick) -> Outcome<State> {
        if self.0.turn(event.idle_frames) { Transition(State::idle()) } else { Handled }
    }
}

pub struct Crowd {
    machines: Vec<InitializedStateMachine<Patroller>>,
    tick: Tick,
}

/// # Safety
/// `agents` has `count` entries.
#[unsafe(no_mangle)]
unsafe extern "C" fn statig_create(
    agents: *const Agent,
    count: usize,
    idle_frames: u32,
) -> Box<Crowd> {
    // SAFETY: the caller's promise.
    let agents = unsafe { std::slice::from_raw_parts(agents, count) };
    let machines = agents.iter().map(|&it| Patroller(it).uninitialized_state_machine().init());
    Box::new(Crowd { machines: machines.collect(), tick: Tick { dt: DT, idle_frames } })
}

#[unsafe(no_mangle)]
extern "C" fn statig_frame(crowd: &mut Crowd) {
    crowd.machines.iter_mut().for_each(|machine| machine.handle(&crowd.tick));
}

/// # Safety
/// `out` has room for every agent.
#[unsafe(no_mangle)]
unsafe extern "C" fn statig_read(crowd: &Crowd, out: *mut Agent) {
    for (at, machine) in crowd.machines.iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { out.add(at).write(machine.inner().0) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn statig_destroy(_: Box<Crowd>) {}
