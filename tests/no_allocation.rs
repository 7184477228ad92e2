//! Successful evaluation through the C ABI never allocates.
#![allow(unsafe_code)]

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

use flowstress::ffi::*;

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
    let mut solid = FlowstressSolid { rows: 1, ..Default::default() };
    solid.elasticity[0] = [0.0, 1e5, 0.3];
    let step = FlowstressStep { duration: 1.0, components: 6, shear: FLOWSTRESS_TENSOR_SHEAR };
    let (mut stress, mut state, mut tangent) = ([0.0; 6 * 23], [0.0; 5 * 23], Default::default());
    let (stress, state, none) = (stress.as_mut_ptr(), state.as_mut_ptr(), null_mut());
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
        assert_eq!(
            flowstress_update(model, &solid, &step, x, 1000.0, stress, state, &mut tangent),
            0
        );
        assert_eq!(
            flowstress_update_block(
                model, &solid, &step, 23, x, x, x, x, stress, state, none, none, none, none, none
            ),
            0
        );
        assert_eq!(ALLOCATIONS.get(), before);
        assert!(flowstress_stress(model, f64::NAN, 1.0, 1000.0).is_nan());
    }
    assert!(ALLOCATIONS.get() > before);
}
