//! A table that grows through a shared reference, and whose entries never move.

use once_cell::unsync::OnceCell;

const FAN: usize = 256;

type Shelf<P> = [OnceCell<P>; FAN];

/// A reference to a page stays good while a callback adds more.
pub struct Pages<P>([OnceCell<Box<Shelf<P>>>; FAN]);

impl<P> Default for Pages<P> {
    fn default() -> Self {
        Self([const { OnceCell::new() }; FAN])
    }
}

impl<P> Pages<P> {
    pub const MOST: usize = FAN * FAN;

    #[inline]
    pub fn get(&self, number: usize) -> Option<&P> {
        self.0.get(number / FAN)?.get()?[number % FAN].get()
    }

    /// `number` is below [`Self::MOST`].
    pub fn get_or_add(&self, number: usize, make: impl FnOnce() -> P) -> &P {
        let shelf = self.0[number / FAN].get_or_init(|| Box::new([const { OnceCell::new() }; FAN]));
        shelf[number % FAN].get_or_init(make)
    }
}
