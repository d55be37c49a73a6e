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

    pub fn each(&self, mut visit: impl FnMut(usize, &P)) {
        for (high, directory) in self.0.iter().enumerate() {
            for (low, page) in directory.get().into_iter().flat_map(|it| it.iter()).enumerate() {
                page.get().into_iter().for_each(|page| visit(high * FAN + low, page));
            }
        }
    }

    /// Frees each page for which `keep` returns `false`.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &mut P) -> bool) {
        for (high, entry) in self.0.iter_mut().enumerate() {
            let Some(directory) = entry.get_mut() else { continue };
            for (low, page) in directory.iter_mut().enumerate() {
                if page.get_mut().is_some_and(|page| !keep(high * FAN + low, page)) {
                    page.take();
                }
            }
            if directory.iter().all(|page| page.get().is_none()) {
                entry.take();
            }
        }
    }

    /// `number` is below [`Self::MAX`].
    pub fn get_or_add(&self, number: usize, make: impl FnOnce() -> P) -> &P {
        let directory =
            self.0[number / FAN].get_or_init(|| Box::new([const { OnceCell::new() }; FAN]));
        directory[number % FAN].get_or_init(make)
    }
}
