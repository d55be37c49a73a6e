//! The task `loop`.

use super::motion::{self, FADE, rate, seconds, with_motion};
use super::{declare, start};
use crate::puppet::LoopOptions;
use crate::task::{Invocation, Node, NodeKind, NodeType, Status};

struct Loop;

pub fn node() -> NodeType {
    let mut node =
        declare("loop", NodeKind::Task, Loop, "Sets the puppet's loop.", motion::inputs());
    node.flags.counts_for_completion = false;
    node
}

impl Node for Loop {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        start(invocation, |puppet| {
            let options = LoopOptions {
                rate: rate(invocation)?,
                fade: seconds(invocation, FADE)?,
                ..Default::default()
            };
            with_motion(invocation, puppet, |play| puppet.play_loop(play, options)).map(drop)
        })
    }
}
