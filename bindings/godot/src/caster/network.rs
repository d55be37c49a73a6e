//! The core's messages as remote calls between the copies of one caster node.
//!
//! The server is the authority, and the node's multiplayer authority is the peer that plays it. In
//! a message an object is a number in a list of paths, which travels beside it.

use super::LiveCaster;
use crate::value::{id_of, object_of};
use crate::world::{Host, Member};
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::prelude::*;
use karakuri_core::host::ability::{Audience, Role};
use karakuri_core::host::value as core;
use karakuri_core::host::{Error, Result};
use std::cell::{Cell, RefCell};

const SERVER: i32 = 1;
const EVERYONE: i32 = 0;
const RECEIVE: &str = "_receive";

#[derive(Default)]
pub struct Wire {
    /// The peer that plays it, or 0 while that is not connected.
    player: Cell<i32>,
    outgoing: RefCell<PackedStringArray>,
    incoming: RefCell<PackedStringArray>,
}

/// Both ends must know of the call before the first one is made.
pub fn declare_calls(node: &mut Gd<Node>) {
    let mut config = VarDictionary::new();
    config.set("rpc_mode", &RpcMode::ANY_PEER.to_variant());
    config.set("transfer_mode", &TransferMode::RELIABLE.to_variant());
    node.rpc_config(RECEIVE, &config.to_variant());
}

/// Its role and its player. With no peer it is on its own, and while one connects it only watches.
fn standing(node: &Gd<Node>) -> (Role, i32) {
    let Some(api) = node.get_multiplayer() else { return (Role::Both, 0) };
    let Some(peer) = api.get_multiplayer_peer() else { return (Role::Both, 0) };
    if peer.get_connection_status() != ConnectionStatus::CONNECTED {
        return (Role::Observer, 0);
    }
    let (own, player) = (api.get_unique_id(), node.get_multiplayer_authority());
    match (own == SERVER, own == player) {
        (true, true) => (Role::Both, player),
        (true, false) if !api.get_peers().contains(player) => (Role::Authority, 0),
        (true, false) => (Role::Authority, player),
        (false, true) => (Role::Client, player),
        (false, false) => (Role::Observer, player),
    }
}

impl LiveCaster {
    /// What was active under another role or another player is cancelled.
    pub(super) fn follow_peers(&self, host: &Host) {
        let (Some(node), Ok(caster)) = (self.node(), self.instance(host)) else { return };
        let is_networked = node.bind().networked;
        let (role, player) = match is_networked {
            true if node.is_inside_tree() => standing(&node.upcast()),
            true => return,
            false => (Role::Both, 0),
        };
        if role == caster.role() && (player == self.wire.player.get() || role == Role::Both) {
            return self.wire.player.set(player);
        }
        caster.cancel_abilities(None);
        if caster.set_role(role).is_ok() {
            self.wire.player.set(player);
        }
    }

    pub(super) fn number_of(&self, object: core::Object) -> Option<u64> {
        let node = self.node().filter(|it| it.bind().networked && it.is_inside_tree())?;
        let other = object_of::<Node>(object).filter(|it| it.is_inside_tree())?;
        let mut paths = self.wire.outgoing.borrow_mut();
        paths.push(&GString::from(&node.get_path_to(&other)));
        Some(paths.len() as u64)
    }

    pub(super) fn object_numbered(&self, number: u64) -> Option<core::Object> {
        let path =
            self.wire.incoming.borrow().get(usize::try_from(number).ok()?.checked_sub(1)?)?;
        // The engine logs an error for some paths with a colon, which no node's name has.
        let path = Some(path).filter(|path| !path.contains(":"))?;
        Some(id_of(self.node()?.get_node_or_null(&NodePath::from(&path))?.instance_id()))
    }

    pub(super) fn post(&self, to: Audience, message: &[u8]) {
        let paths = self.wire.outgoing.take();
        let Some(node) = self.node().filter(|it| it.bind().networked && it.is_inside_tree()) else {
            return;
        };
        let mut node = node.upcast::<Node>();
        let ((role, player), has) = (standing(&node), |whom: Audience| to.0 & whom.0 != 0);
        let peer = match role {
            Role::Client if has(Audience::AUTHORITY) => SERVER,
            Role::Both if player == SERVER => EVERYONE,
            Role::Authority if has(Audience::OBSERVERS) && has(Audience::CLIENT) => EVERYONE,
            // Everyone but that peer.
            Role::Authority if has(Audience::OBSERVERS) => -player,
            Role::Authority if has(Audience::CLIENT) && player != 0 => player,
            _ => return,
        };
        let arguments = [PackedByteArray::from(message).to_variant(), paths.to_variant()];
        node.rpc_id(peer.into(), RECEIVE, &arguments);
    }

    pub(super) fn receive(&self, host: &Host, message: &Variant, paths: &Variant) -> Result<()> {
        let caster = self.prepared(host)?;
        let api = self.node().and_then(|node| node.get_multiplayer());
        let sender = api.map_or(0, |api| api.get_remote_sender_id());
        let expected = if caster.role().has_authority() { self.wire.player.get() } else { SERVER };
        if sender != expected || sender == 0 {
            return Err(Error::argument(format!("peer {sender} does not play it")));
        }
        let types = [VariantType::PACKED_BYTE_ARRAY, VariantType::PACKED_STRING_ARRAY];
        if [message.get_type(), paths.get_type()] != types {
            return Err(Error::argument(format!("peer {sender} has sent no message")));
        }
        self.wire.incoming.replace(paths.to());
        caster.receive(message.to::<PackedByteArray>().as_slice()).map(drop)
    }
}
