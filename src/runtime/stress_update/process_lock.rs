//! A lock that a forked child does not inherit.
//!
//! A fork copies a held `Mutex` but not the thread that would release it. This lock names the
//! process that holds it, so a child sees that the holder is not among its own threads.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{process, thread};

/// No process has this number.
const FREE: u32 = 0;
/// About a fifth of the time that a model takes to load.
const PAUSE: Duration = Duration::from_micros(100);

#[derive(Default)]
pub(super) struct ProcessLock {
    holder: AtomicU32,
}

/// Releases the lock when dropped.
pub(super) struct Held<'a>(&'a ProcessLock);

impl ProcessLock {
    pub const fn new() -> Self {
        Self { holder: AtomicU32::new(FREE) }
    }

    pub fn lock(&self) -> Held<'_> {
        let own = process::id();
        while self.holder.swap(own, Ordering::Acquire) == own {
            thread::sleep(PAUSE);
        }
        Held(self)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.holder.store(FREE, Ordering::Release);
    }
}
