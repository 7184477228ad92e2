//! Some solvers trap floating-point exceptions. The compiler assumes that none is trapped, and may
//! divide before it tests the divisor, so the traps are off while a call lasts. Only the lookup of one
//! point is too short for that, and makes its arguments harmless.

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

#[cfg(not(target_arch = "x86_64"))]
pub(super) use std::convert::identity as harmless;

#[cfg(target_arch = "x86_64")]
pub(super) use x86_64::harmless;

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::asm;

    use super::TrapsOff;

    /// The six exception masks of the MXCSR register.
    const MASKS: u32 = 0x1f80;

    /// A stand-in for a coordinate, on which a lookup raises no exception but that of rounding.
    /// Making it takes less time than asking whether the traps are on.
    ///
    /// Only the leading byte changes. A value below 1e-154 rises to about that, which is lost in
    /// any key as 0 would be. One that is negative, NaN or above 1e154 becomes about 1e154, which
    /// is beyond every volume, so the caller turns to the guarded way.
    #[inline(always)]
    pub fn harmless(mut x: f64) -> f64 {
        // SAFETY: these SSE2 instructions, which every x86-64 processor has, change `x` alone.
        unsafe {
            asm!(
                "pmaxub {x}, {least}",
                "pminub {x}, {most}",
                x = inout(xmm_reg) x,
                least = in(xmm_reg) f64::from_bits(0x2000_0000_0000_0000),
                most = in(xmm_reg) f64::from_bits(0x5fff_ffff_ffff_ffff),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        x
    }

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
