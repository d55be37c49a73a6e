//! Abilities across a network.

use crate::boundary::*;
use crate::caster::{kkr_caster, with_caster};
use crate::given::{choice, items, pin_numbers};
use crate::library::kkr_result;
use karakuri_core::host::ability::{Audience, MAX_MESSAGE_BYTES, Role};
use karakuri_core::host::{Error, Result, flicks, seconds};

/// Which copy of a networked character a caster is. Every copy is granted the same abilities, and
/// runs their bodies.
pub type kkr_role = i32;

/// Locally controlled and the authority: a single player, a server's AI, a listen server's player.
pub const KKR_ROLE_BOTH: kkr_role = 0;
/// Locally controlled. The caster acts at once, and the authority may reject the action.
pub const KKR_ROLE_CLIENT: kkr_role = 1;
/// The server's copy of a client's character.
pub const KKR_ROLE_AUTHORITY: kkr_role = 2;
/// Somebody else's character on a client. The caster only follows the authority.
pub const KKR_ROLE_OBSERVER: kkr_role = 3;

/// A bit of the `send` hook's `to`: the caster's copy with `KKR_ROLE_AUTHORITY`.
pub const KKR_TO_AUTHORITY: u32 = 1;
/// A bit of the `send` hook's `to`: the caster's copy with `KKR_ROLE_CLIENT`.
pub const KKR_TO_CLIENT: u32 = 2;
/// A bit of the `send` hook's `to`: the caster's copies with `KKR_ROLE_OBSERVER`.
pub const KKR_TO_OBSERVERS: u32 = 4;

/// The most bytes in a network message. Most messages have about 20 to 120 bytes.
pub const KKR_MAX_MESSAGE_SIZE: usize = 4096;

pub(crate) fn role_of(role: kkr_role) -> Result<Role> {
    let roles = &[
        (KKR_ROLE_BOTH, Role::Both),
        (KKR_ROLE_CLIENT, Role::Client),
        (KKR_ROLE_AUTHORITY, Role::Authority),
        (KKR_ROLE_OBSERVER, Role::Observer),
    ];
    choice(roles, role, "role")
}

pin_numbers! {
    KKR_ROLE_BOTH = Role::Both,
    KKR_ROLE_CLIENT = Role::Client,
    KKR_ROLE_AUTHORITY = Role::Authority,
    KKR_ROLE_OBSERVER = Role::Observer,
    KKR_TO_AUTHORITY = Audience::AUTHORITY.0,
    KKR_TO_CLIENT = Audience::CLIENT.0,
    KKR_TO_OBSERVERS = Audience::OBSERVERS.0,
    KKR_MAX_MESSAGE_SIZE = MAX_MESSAGE_BYTES,
}

/// The caster's role, or -1 on an error.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_caster_role(caster: kkr_caster) -> kkr_role {
    getter(-1, || with_caster(caster, |it| Ok(it.role() as kkr_role)))
}

/// Sets the caster's role. A change of role cancels its active abilities. With the role that it has,
/// an authority or a client cancels only what the client had started, and numbers their messages
/// from the start again.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_caster_set_role(caster: kkr_caster, role: kkr_role) -> kkr_result {
    guard(|| with_caster(caster, |it| it.set_role(role_of(role)?)))
}

/// On the authority, sends the caster's present state through the `send` hook. Call it when a peer
/// joins late, becomes relevant again or reconnects. `to` is `KKR_TO_CLIENT`, `KKR_TO_OBSERVERS` or
/// both. Running abilities go on from where they are, with `on_restored`.
///
/// An observer that has missed nothing ignores the state. A client's earlier messages that have not
/// been applied are dropped, and the client is refunded. The call is refused inside the caster's own
/// callbacks.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_caster_sync(caster: kkr_caster, to: u32) -> kkr_result {
    guard(|| with_caster(caster, |it| it.sync(Audience(to))))
}

/// By how many seconds the delay of a client's messages may vary, or -1 on an error.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_caster_allowance(caster: kkr_caster) -> f64 {
    getter(-1.0, || with_caster(caster, |it| Ok(seconds(it.allowance()))))
}

/// Sets by how many seconds the delay of a client's messages may vary before it loses an action,
/// which is also the most time that a cheat can gain. It is 0.25 at first, and at most 10. Set it on
/// the authority and on the client.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_caster_set_allowance(caster: kkr_caster, allowance: f64) -> kkr_result {
    guard(|| with_caster(caster, |it| it.set_allowance(flicks(allowance, "allowance")?)))
}

/// Gives the caster a message from another copy's `send` hook. Each message must arrive at least
/// once, in any order. On the authority, pass on only what comes from the client that owns this
/// character. A message is applied in its turn, which may come in a later call or update.
///
/// The bytes are not trusted. A repeat or a stale message is `KKR_IGNORED`; a damaged, malformed or
/// oversized one is `KKR_ERR_ARGUMENT`; one with no room left is `KKR_ERR_FULL`, and is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_receive(
    caster: kkr_caster,
    message: *const u8,
    size: usize,
) -> kkr_result {
    guard(|| {
        if size > KKR_MAX_MESSAGE_SIZE {
            let text = format!("the message has {size} bytes; the most is {KKR_MAX_MESSAGE_SIZE}");
            return Err(Error::argument(text));
        }
        // SAFETY: the header requires valid pointers.
        let bytes = unsafe { items(message, size, "message") }?;
        with_caster(caster, |it| it.receive(bytes))
    })
}
