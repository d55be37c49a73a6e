//! Tokens.

use super::open_calls::with_call;
use super::*;
use crate::instance::kkr_instance;
use karakuri_core::host::ability::Caster;
use karakuri_core::host::tree::Tree;
use karakuri_core::host::{Kind, PostedMessage};

/// Lets you finish one run of a task later. Once that run is over the token does nothing, even if
/// the state has been entered again. After a restore a token works if the snapshot had that run; a
/// replayed enter is another run, with another token.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_token {
    /// The tree or caster that runs the task.
    pub instance: kkr_instance,
    pub serial: u64,
}

/// The token of the task's present run.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_node_token(node: kkr_node) -> kkr_token {
    getter(kkr_token::default(), || {
        let token = with_call(node, |call| call.invocation.token())?;
        Ok(kkr_token { instance: kkr_instance { id: token.owner }, serial: token.serial })
    })
}

/// Finishes the task. The call only records the result and wakes the instance, whose next update
/// acts on the result. `KKR_IGNORED` if the run is over, and `KKR_ERR_HANDLE` if its instance has
/// been destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_token_finish(token: kkr_token, success: bool) -> kkr_result {
    let kkr_token { instance: kkr_instance { id: owner }, serial } = token;
    guard(|| match kind_of(owner) {
        Some(kind) if kind == Kind::CASTER => {
            with::<Caster, _>(owner, |_, it| Ok(it.finish_task(serial, success)))
        }
        _ => with::<Tree, _>(owner, |_, tree| tree.finish_run(serial, success)),
    })
}

/// As `kkr_token_finish`, from any thread. The next update of any kind delivers the result.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_token_post_finish(token: kkr_token, success: bool) -> kkr_result {
    let kkr_token { instance: kkr_instance { id: owner }, serial } = token;
    guard(|| match kind_of(owner) {
        Some(kind) if kind == Kind::CASTER => {
            post(owner, kind, |caster| Ok(PostedMessage::FinishTask { caster, serial, success }))
        }
        _ => post(owner, Kind::TREE, |tree| Ok(PostedMessage::Finish { tree, serial, success })),
    })
}
