//! What a caster knows of its peers, in a save.

use super::{ActivationId, Message, Peer, Role, Window};
use crate::base::error::Result;
use crate::serialize::{Blob, Reader, Saved, Writer};
use crate::value::Recyclers;
use crate::{saved_fields, saved_variants};

saved_variants!(Role { 0 => Both, 1 => Client, 2 => Authority, 3 => Observer });
saved_fields!(ActivationId { serial, is_by_authority });
saved_fields!(Window { tops, bits });
saved_fields!(Peer { role, begun, closed });

/// As on the wire, but with this side's own objects.
impl Saved for Message {
    fn write(&self, out: &mut Writer) {
        let mut bytes = Blob::default();
        self.write(&mut bytes.0, |object| object.0);
        out.put(&bytes);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let bytes: Blob = from.get()?;
        Self::read(&bytes.0, &Recyclers::default()).map_err(|error| from.fault(&error.to_string()))
    }
}
