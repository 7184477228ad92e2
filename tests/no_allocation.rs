//! Successful evaluation through the C ABI never allocates.
#![allow(unsafe_code)]

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

use flowstress::ffi::{
    FlowstressModel, flowstress_eval, flowstress_eval_batch, flowstress_range_flags,
    flowstress_stress,
};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn only_a_failure_allocates() {
    let model = &FlowstressModel::from(support::known_model().model.clone());
    let (inputs, mut out, mut flags) = ([0.5; 139], [0.0; 139], [0; 139]);
    let (x, out) = (inputs.as_ptr(), out.as_mut_ptr());
    let before = ALLOCATIONS.get();
    // SAFETY: the model is open and every array holds 139 values.
    unsafe {
        assert_eq!(flowstress_eval(model, 0.3, 1.0, 1000.0, out), 0);
        assert_eq!(flowstress_eval(model, 99.0, f64::INFINITY, 0.0, out), 0);
        assert_eq!(
            flowstress_eval_batch(model, 139, x, x, x, out, null_mut(), null_mut(), null_mut()),
            0
        );
        assert_eq!(flowstress_range_flags(model, 139, x, x, x, flags.as_mut_ptr()), 0);
        assert_eq!(ALLOCATIONS.get(), before);
        assert!(flowstress_stress(model, f64::NAN, 1.0, 1000.0).is_nan());
    }
    assert!(ALLOCATIONS.get() > before);
}
