//! The C ABI's other lookups and its bookkeeping, each through an opaque pointer as from C.

use std::hint::black_box;
use std::ptr::null_mut;

use flowstress::ffi::*;

use crate::Points;
use crate::support::{Contender, fastest_seconds};

/// Prints nanoseconds per point or per call.
pub fn time(points: &Points, model: &FlowstressModel) {
    let [strains, rates, temperatures] = points;
    let count = strains.len();
    type Scalar = unsafe extern "C" fn(*const FlowstressModel, f64, f64, f64) -> f64;
    let scalar = |call: Scalar| -> Contender {
        // SAFETY: the model is open.
        Box::new(move || {
            let call = black_box(call);
            for i in 0..count {
                black_box(unsafe { call(model, strains[i], rates[i], temperatures[i]) });
            }
        })
    };
    let in_blocks = |size: usize| -> Contender {
        let mut out = [(); 4].map(|()| vec![0.0; size]);
        Box::new(move || {
            for start in (0..count - size + 1).step_by(size) {
                let [e, r, t] = points.each_ref().map(|column| column[start..].as_ptr());
                let [a, b, c, d] = out.each_mut().map(|column| column.as_mut_ptr());
                // SAFETY: the model is open and every array holds a block.
                assert_eq!(
                    unsafe { flowstress_eval_batch(black_box(model), size, e, r, t, a, b, c, d) },
                    0
                );
            }
        })
    };
    let [e, r, t] = points.each_ref().map(|column| column.as_ptr());
    let (mut stresses, mut flags) = (vec![0.0; count], vec![0; count]);
    let repeated = |mut call: Box<dyn FnMut()>| -> Contender {
        Box::new(move || (0..count).for_each(|_| call()))
    };
    let (model, mut range, mut text) = (std::ptr::from_ref(model), [0.0; 6], [0; 256]);
    // SAFETY, for all: the model is open and every array is as long as the call is told.
    let (names, mut contenders): (Vec<&str>, Vec<Contender>) = [
        ("flowstress_stress", scalar(flowstress_stress)),
        ("flowstress_tangent", scalar(flowstress_tangent)),
        ("flowstress_eval_batch, blocks of 1", in_blocks(1)),
        ("flowstress_eval_batch, blocks of 8", in_blocks(8)),
        ("flowstress_eval_batch, blocks of 1360", in_blocks(1360)),
        ("flowstress_eval_batch, all at once", in_blocks(count)),
        (
            "flowstress_eval_batch, stress alone",
            Box::new(|| unsafe {
                flowstress_eval_batch(
                    model,
                    count,
                    e,
                    r,
                    t,
                    stresses.as_mut_ptr(),
                    null_mut(),
                    null_mut(),
                    null_mut(),
                );
            }),
        ),
        (
            "flowstress_range_flags",
            Box::new(|| unsafe {
                flowstress_range_flags(model, count, e, r, t, flags.as_mut_ptr());
            }),
        ),
        (
            "flowstress_tested_range",
            repeated(Box::new(move || unsafe {
                flowstress_tested_range(black_box(model), black_box(range.as_mut_ptr()));
            })),
        ),
        (
            "flowstress_copy_name",
            repeated(Box::new(move || unsafe {
                flowstress_copy_name(black_box(model), black_box(text.as_mut_ptr()), text.len());
            })),
        ),
        (
            "flowstress_copy_last_error",
            repeated(Box::new(move || unsafe {
                flowstress_copy_last_error(black_box(text.as_mut_ptr()), text.len());
            })),
        ),
    ]
    .into_iter()
    .unzip();
    println!("\n{:40} ns/point or call", "random");
    for (name, seconds) in names.iter().zip(fastest_seconds(&mut contenders, 20)) {
        println!("{name:40}{:8.2}", seconds * 1e9 / count as f64);
    }
}
