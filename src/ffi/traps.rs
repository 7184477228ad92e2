//! Some solvers trap floating-point exceptions. The compiler assumes that none is trapped, and may
//! divide before it tests the divisor, so the traps are off while a call lasts.

/// Puts the host's traps back when dropped.
pub(super) struct TrapsOff {
    #[cfg(target_arch = "x86_64")]
    host: u32,
}

#[cfg(not(target_arch = "x86_64"))]
impl TrapsOff {
    pub fn new() -> Self {
        Self {}
    }
}

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::asm;

    use super::TrapsOff;

    /// The six exception masks of the MXCSR register.
    const MASKS: u32 = 0x1f80;

    #[inline(always)]
    fn set(control: u32) {
        // SAFETY: the value is the register's own, with at most more masks.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &control, options(nostack)) };
    }

    impl TrapsOff {
        #[inline(always)]
        pub fn new() -> Self {
            let mut host = 0_u32;
            // SAFETY: writes the four bytes of `host`.
            unsafe {
                asm!("stmxcsr [{}]", in(reg) &raw mut host, options(nostack, preserves_flags))
            };
            if host & MASKS != MASKS {
                set(host | MASKS);
            }
            Self { host }
        }
    }

    impl Drop for TrapsOff {
        #[inline(always)]
        fn drop(&mut self) {
            if self.host & MASKS != MASKS {
                set(self.host);
            }
        }
    }
}
