//! A mutex that creates no thread-local state.

/// A lock for critical sections of a few instructions.
///
/// A waiting thread never parks, because parking creates a thread-local with a destructor, which
/// would keep an editor from unloading the library.
#[derive(Debug, Default)]
pub struct SpinLock<T>(parking_lot::Mutex<T>);

impl<T> SpinLock<T> {
    pub const fn new(value: T) -> Self {
        Self(parking_lot::Mutex::new(value))
    }

    pub fn lock(&self) -> parking_lot::MutexGuard<'_, T> {
        loop {
            for _ in 0..64 {
                if let Some(guard) = self.0.try_lock() {
                    return guard;
                }
                std::hint::spin_loop();
            }
            std::thread::yield_now();
        }
    }
}
