//! A table that grows through a shared reference, and whose entries never move.

use std::cell::OnceCell;

const FAN: usize = 256;

type Directory<P> = [OnceCell<P>; FAN];

/// A reference to a page stays valid while a callback adds more pages.
pub struct Pages<P>([OnceCell<Box<Directory<P>>>; FAN]);

impl<P> Default for Pages<P> {
    fn default() -> Self {
        Self([const { OnceCell::new() }; FAN])
    }
}

impl<P> Pages<P> {
    pub const MAX: usize = FAN * FAN;

    #[inline]
    pub fn get(&self, number: usize) -> Option<&P> {
        self.0.get(number / FAN)?.get()?[number % FAN].get()
    }

    /// `number` is below [`Self::MAX`].
    pub fn get_or_add(&self, number: usize, make: impl FnOnce() -> P) -> &P {
        let directory =
            self.0[number / FAN].get_or_init(|| Box::new([const { OnceCell::new() }; FAN]));
        directory[number % FAN].get_or_init(make)
    }
}
