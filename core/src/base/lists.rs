//! A helper for lists that grow on demand.

/// Returns the entry at an index, and first extends the list with defaults if it is too short.
pub fn entry<T: Default>(list: &mut Vec<T>, at: usize) -> &mut T {
    if list.len() <= at {
        list.resize_with(at + 1, T::default);
    }
    &mut list[at]
}
