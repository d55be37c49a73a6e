//! The id of a name: a fixed hash of its text, the same in every process.

/// 64-bit FNV-1a of the UTF-8 text. Saves and messages hold these, so it never changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct NameId(pub u64);

impl NameId {
    /// No name. Also the id of the empty text.
    pub const NONE: Self = Self(0);

    pub const fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        if bytes.is_empty() {
            return Self::NONE;
        }
        let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
        let mut at = 0;
        while at < bytes.len() {
            hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01b3);
            at += 1;
        }
        Self(hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_fnv_1a() {
        assert_eq!(NameId::of("a"), NameId(0xaf63_dc4c_8601_ec8c));
        assert_eq!(NameId::of("foobar"), NameId(0x8594_4171_f739_67e8));
        assert_eq!(NameId::of(""), NameId::NONE);
    }
}
