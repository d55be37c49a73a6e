//! Sends the core's messages as remote calls between the copies of one caster node.
//!
//! The server is the authority, and the node's multiplayer authority is the peer that plays the
//! caster. An object in a message is an index into a list of paths, which is sent with the message.

use super::LiveCaster;
use crate::convert::{id_of, object_of};
use crate::runtime::{Addon, LiveNode};
use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::prelude::*;
use karakuri_core::host::ability::{Audience, Role};
use karakuri_core::host::{Error, Result, value as core};
use std::cell::{Cell, RefCell};

const SERVER: i32 = 1;
const EVERYONE: i32 = 0;
const RECEIVE: &str = "_receive";

#[derive(Default)]
pub struct NetworkState {
    /// The peer that plays the caster, or 0 while that peer is not connected.
    player: Cell<i32>,
    outgoing: RefCell<PackedStringArray>,
    incoming: RefCell<PackedStringArray>,
}

/// Configures the remote call, which both ends must do before the first message.
pub fn declare_calls(node: &mut Gd<Node>) {
    let mut config = VarDictionary::new();
    config.set("rpc_mode", &RpcMode::ANY_PEER.to_variant());
    config.set("transfer_mode", &TransferMode::RELIABLE.to_variant());
    node.rpc_config(RECEIVE, &config.to_variant());
}

/// A caster with no peer has both roles, and a caster whose peer is connecting is an observer.
fn role_and_player(node: &Gd<Node>) -> (Role, i32) {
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
    /// Updates the caster's role and player. A change of either cancels the active abilities.
    pub(super) fn follow_peers(&self, addon: &Addon) {
        let (Some(node), Ok(caster)) = (self.node(), self.instance(addon)) else { return };
        let is_networked = node.bind().networked;
        let (role, player) = match is_networked {
            true if node.is_inside_tree() => role_and_player(&node.upcast()),
            true => return,
            false => (Role::Both, 0),
        };
        if role == caster.role() && (player == self.network.player.get() || role == Role::Both) {
            return self.network.player.set(player);
        }
        caster.cancel_abilities(None);
        if caster.set_role(role).is_ok() {
            self.network.player.set(player);
        }
    }

    pub(super) fn number_of(&self, object: core::Object) -> Option<u64> {
        let node = self.node().filter(|it| it.bind().networked && it.is_inside_tree())?;
        let other = object_of::<Node>(object).filter(|it| it.is_inside_tree())?;
        let mut paths = self.network.outgoing.borrow_mut();
        paths.push(&GString::from(&node.get_path_to(&other)));
        Some(paths.len() as u64)
    }

    pub(super) fn object_numbered(&self, number: u64) -> Option<core::Object> {
        let path =
            self.network.incoming.borrow().get(usize::try_from(number).ok()?.checked_sub(1)?)?;
        // The engine logs an error for some paths with a colon, and no node's name has a colon.
        let path = Some(path).filter(|path| !path.contains(":"))?;
        Some(id_of(self.node()?.get_node_or_null(&NodePath::from(&path))?.instance_id()))
    }

    pub(super) fn post(&self, to: Audience, message: &[u8]) {
        let paths = self.network.outgoing.take();
        let Some(node) = self.node().filter(|it| it.bind().networked && it.is_inside_tree()) else {
            return;
        };
        let mut node = node.upcast::<Node>();
        let ((role, player), has) = (role_and_player(&node), |whom: Audience| to.0 & whom.0 != 0);
        let peer = match role {
            Role::Client if has(Audience::AUTHORITY) => SERVER,
            Role::Both if player == SERVER => EVERYONE,
            Role::Authority if has(Audience::OBSERVERS) && has(Audience::CLIENT) => EVERYONE,
            // A negative id sends to every peer but that peer.
            Role::Authority if has(Audience::OBSERVERS) => -player,
            Role::Authority if has(Audience::CLIENT) && player != 0 => player,
            _ => return,
        };
        let arguments = [PackedByteArray::from(message).to_variant(), paths.to_variant()];
        node.rpc_id(peer.into(), RECEIVE, &arguments);
    }

    pub(super) fn receive(&self, addon: &Addon, message: &Variant, paths: &Variant) -> Result<()> {
        let caster = self.prepared(addon)?;
        let api = self.node().and_then(|node| node.get_multiplayer());
        let sender = api.map_or(0, |api| api.get_remote_sender_id());
        let expected =
            if caster.role().has_authority() { self.network.player.get() } else { SERVER };
        if sender != expected || sender == 0 {
            return Err(Error::argument(format!("peer {sender} does not play it")));
        }
        let types = [VariantType::PACKED_BYTE_ARRAY, VariantType::PACKED_STRING_ARRAY];
        if [message.get_type(), paths.get_type()] != types {
            return Err(Error::argument(format!("peer {sender} has sent no message")));
        }
        self.network.incoming.replace(paths.to());
        caster.receive(message.to::<PackedByteArray>().as_slice()).map(drop)
    }
}
