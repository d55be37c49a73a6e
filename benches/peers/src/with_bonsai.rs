//! Patrol and sentry as bonsai-bt trees, with the agent as the blackboard.

use crate::agent::{Agent, WALK_FRAMES};
use bonsai_bt::Behavior::{Action, WaitForever, While};
use bonsai_bt::{ActionArgs, BT, Event, RUNNING, Status, UpdateArgs};

#[derive(Clone, Copy)]
pub enum Step {
    Watch,
    Idle,
    Walk,
    Turn,
}

type Tree = BT<Step, Agent>;

pub struct Crowd {
    trees: Vec<Tree>,
    idle_frames: u32,
}

fn tree(agent: Agent, is_sentry: bool) -> Tree {
    let condition = if is_sentry { Action(Step::Watch) } else { WaitForever };
    let round = vec![Action(Step::Idle), Action(Step::Walk), Action(Step::Turn)];
    BT::new(While(Box::new(condition), round), agent)
}

#[inline]
fn act(args: ActionArgs<Event, Step>, agent: &mut Agent, idle_frames: u32) -> (Status, f64) {
    let is_done = match args.action {
        Step::Watch if agent.sees_enemy() => return (Status::Failure, args.dt),
        Step::Watch => false,
        // The step before has used up this frame.
        _ if args.dt == 0.0 => false,
        Step::Idle => {
            agent.frames += 1;
            agent.frames == agent.idle_frames
        }
        Step::Walk => {
            agent.walk(args.dt as f32);
            agent.frames += 1;
            agent.frames == WALK_FRAMES
        }
        Step::Turn => agent.turn(idle_frames),
    };
    if !is_done {
        return RUNNING;
    }
    agent.frames = 0;
    (Status::Success, 0.0)
}

/// # Safety
/// `agents` has `count` entries.
#[unsafe(no_mangle)]
unsafe extern "C" fn bonsai_create(
    agents: *const Agent,
    count: usize,
    idle_frames: u32,
    is_sentry: bool,
) -> Box<Crowd> {
    // SAFETY: the caller's promise.
    let agents = unsafe { std::slice::from_raw_parts(agents, count) };
    Box::new(Crowd { trees: agents.iter().map(|&it| tree(it, is_sentry)).collect(), idle_frames })
}

#[unsafe(no_mangle)]
extern "C" fn bonsai_frame(crowd: &mut Crowd) {
    let (event, idle_frames) = (Event::from(UpdateArgs { dt: 1.0 / 60.0 }), crowd.idle_frames);
    for tree in &mut crowd.trees {
        tree.tick(&event, &mut |args, agent| act(args, agent, idle_frames));
    }
}

/// Leaves the first tree and `clones` of it.
#[unsafe(no_mangle)]
extern "C" fn bonsai_keep_clones(crowd: &mut Crowd, clones: usize) {
    crowd.trees.resize(1 + clones, crowd.trees[0].clone());
}

/// # Safety
/// `out` has room for every agent.
#[unsafe(no_mangle)]
unsafe extern "C" fn bonsai_read(crowd: &Crowd, out: *mut Agent) {
    for (at, tree) in crowd.trees.iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { out.add(at).write(*tree.blackboard()) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn bonsai_destroy(_: Box<Crowd>) {}
