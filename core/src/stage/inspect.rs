//! One walk over an instance's state, which gives both its hash and its description.

use super::Link;
use crate::base::name::{Name, NameId};
use crate::base::random::{Random, scramble};
use crate::base::time::{Flicks, NEVER, Speed, seconds};
use std::fmt::Display;

/// Takes each value that decides future behaviour, as it reads and not as it is stored: a sleeper
/// must look the same as if it were awake. Handles and addresses stay out.
#[derive(Default)]
pub struct Inspector {
    hash: u64,
    fields: Option<Vec<(String, String)>>,
}

impl Inspector {
    /// Also keeps each field's name and value as text.
    pub fn listing() -> Self {
        Self { hash: 0, fields: Some(Vec::new()) }
    }

    /// Only the value is hashed, so a list reports its length first.
    #[inline]
    pub fn field(&mut self, name: impl Display, value: impl Observable) {
        self.hash = scramble(self.hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ value.bits());
        if let Some(fields) = &mut self.fields {
            fields.push((name.to_string(), value.text()));
        }
    }

    pub fn time(&mut self, name: impl Display, time: Flicks) {
        self.field(name, Time(time));
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn into_fields(self) -> Vec<(String, String)> {
        self.fields.unwrap_or_default()
    }
}

pub trait Observable {
    /// The same on every platform.
    fn bits(&self) -> u64;
    fn text(&self) -> String;
}

macro_rules! observable {
    ($($($type:ty),+ => |$value:ident| $bits:expr, $text:expr;)*) => {$($(
        impl Observable for $type {
            #[inline]
            #[allow(clippy::unnecessary_cast)]
            fn bits(&self) -> u64 {
                let $value = self;
                $bits
            }

            fn text(&self) -> String {
                let $value = self;
                $text.to_string()
            }
        }
    )+)*};
}

struct Time(Flicks);

observable! {
    bool, u8, u16, u32, u64, usize, i16, i32, i64 => |it| *it as u64, it;
    f64 => |it| if it.is_nan() { u64::MAX } else { it.to_bits() }, it;
    &str => |it| NameId::of(it).0, format!("{it:?}");
    &Name => |it| it.id().0, format!("{:?}", it.as_str());
    NameId => |it| it.0, format!("{:#018x}", it.0);
    Random => |it| it.0, format!("{:#018x}", it.0);
    Speed => |it| it.0 as u64, it.factor();
    Link => |it| u64::from(it.birth) << 32 | u64::from(it.id), format!("{}/{}", it.id, it.birth);
    Time => |it| it.0 as u64, match it.0 {
        NEVER => "never".into(),
        time => format!("{} s", seconds(time)),
    };
}

impl<T: Observable> Observable for Option<T> {
    fn bits(&self) -> u64 {
        self.as_ref().map_or(0x6e6f_6e65_6e6f_6e65, T::bits)
    }

    fn text(&self) -> String {
        self.as_ref().map_or("none".into(), T::text)
    }
}
