//! Values as bytes.

use super::bytes::saved;
use super::{Reader, Saved, Writer};
use crate::base::error::Result;
use crate::base::name::NameId;
use crate::value::{Field, MAX_TAG_PARTS, Object, Shared, Tag, Target, TargetKind, Value};

saved! {
    Object: |it, out| out.object(*it), |from| from.number().map(|id| (from.objects)(Object(id)));
}

// The `value` layer lies below this one, so its types cannot derive `Saved`.
saved! {
    Field: |it, out| { out.put(&it.name); out.put(&it.value) },
        |from| Ok(Field { name: from.get()?, value: from.get()? });
    Target: |it, out| { out.put(&it.origin); out.put(&it.kind) },
        |from| Ok(Target { origin: from.get()?, kind: from.get()? });
}

/// Writes the number of an enum's variant, and the variant's value.
fn typed(out: &mut Writer, number: u64, value: &impl Saved) {
    out.number(number);
    out.put(value);
}

impl Saved for TargetKind {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Hit { object, point, normal } => {
                typed(out, 0, object);
                out.put(&[*point, *normal]);
            }
            Self::Location { point, direction } => typed(out, 1, &[*point, *direction]),
            Self::Objects(objects) => typed(out, 2, objects),
        }
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok(match from.number()? {
            0 => Self::Hit { object: from.get()?, point: from.get()?, normal: from.get()? },
            1 => Self::Location { point: from.get()?, direction: from.get()? },
            2 => Self::Objects(from.get()?),
            _ => return Err(from.fault("an unknown choice")),
        })
    }
}

impl<T: Saved> Saved for Shared<T> {
    fn write(&self, out: &mut Writer) {
        out.list(self);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get::<Vec<T>>().map(Self::from_iter)
    }
}

impl Saved for Tag {
    fn write(&self, out: &mut Writer) {
        out.list(&self.0[..self.0.iter().take_while(|id| **id != NameId::NONE).count()]);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let mut tag = Self::default();
        for id in &mut tag.0[..from.at_most(MAX_TAG_PARTS as u64)? as usize] {
            *id = from.get()?;
        }
        Ok(tag)
    }
}

impl Saved for Value {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Bool(it) => typed(out, 0, it),
            Self::Int(it) => {
                out.number(1);
                out.signed(*it);
            }
            Self::Float(it) => typed(out, 2, it),
            Self::Vec2(it) => typed(out, 3, it),
            Self::Vec3(it) => typed(out, 4, it),
            Self::Name(it) => typed(out, 5, it),
            Self::Enum(it) => typed(out, 6, it),
            Self::Object(it) => typed(out, 7, it),
            Self::Tags(it) => typed(out, 8, it),
            Self::Targets(it) => typed(out, 9, it),
            Self::List(it) => typed(out, 10, it),
        }
    }

    fn read(from: &mut Reader) -> Result<Self> {
        match from.number()? {
            0 => from.get().map(Self::Bool),
            1 => from.signed().map(Self::Int),
            2 => from.get().map(Self::Float),
            3 => from.get().map(Self::Vec2),
            4 => from.get().map(Self::Vec3),
            5 => from.get().map(Self::Name),
            6 => from.get().map(Self::Enum),
            7 => from.get().map(Self::Object),
            8 => from.get().map(Self::Tags),
            9 => from.get().map(Self::Targets),
            10 => from.get().map(Self::List),
            _ => Err(from.fault("an unknown type")),
        }
    }
}
