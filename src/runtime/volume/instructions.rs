//! Which vector instructions this processor has.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use fearless_simd::Level;

/// The instructions that batches run on. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instructions {
    /// Eight points at a time.
    Avx512,
    /// Four points at a time.
    Avx2,
    /// What the build's target always has.
    Portable,
}

impl Instructions {
    pub(super) fn level(self) -> Option<Level> {
        match self {
            Self::Portable => Some(Level::baseline()),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => best_level().as_avx512().map(Level::Avx512),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => best_level().as_avx2().map(Level::Avx2),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }
}

/// `Level::new` holds a lock during its first call. A child that was forked just then would wait
/// for that lock for ever, so it takes the portable instructions.
pub(super) fn best_level() -> Level {
    const NOT_BEGUN: u32 = 0;
    const FINISHED: u32 = u32::MAX;
    static DETECTING_PROCESS: AtomicU32 = AtomicU32::new(NOT_BEGUN);

    let own = std::process::id();
    match DETECTING_PROCESS.compare_exchange(NOT_BEGUN, own, SeqCst, SeqCst) {
        Err(other) if other != own && other != FINISHED => Level::baseline(),
        _ => {
            let level = Level::new();
            DETECTING_PROCESS.store(FINISHED, SeqCst);
            level
        }
    }
}
