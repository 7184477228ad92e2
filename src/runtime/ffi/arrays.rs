//! A caller's arrays as slices. An empty one may be null.

use super::status::Failure;

/// # Safety
/// `array` is null, or holds `length` values that nothing writes during `'a`.
#[inline]
pub(super) unsafe fn slice<'a, T>(
    array: *const T,
    length: usize,
    name: &str,
) -> Result<&'a [T], Failure> {
    match length {
        0 => Ok(&[]),
        _ if array.is_null() => Err(Failure::null(name)),
        // SAFETY: it is not null, so it holds `length` values that stay unchanged.
        _ => Ok(unsafe { std::slice::from_raw_parts(array, length) }),
    }
}

/// # Safety
/// `array` is null, or holds `length` values that nothing else touches during `'a`.
#[inline]
pub(super) unsafe fn slice_mut<'a, T>(
    array: *mut T,
    length: usize,
    name: &str,
) -> Result<&'a mut [T], Failure> {
    match length {
        0 => Ok(&mut []),
        _ if array.is_null() => Err(Failure::null(name)),
        // SAFETY: it is not null, so it holds `length` values that are ours alone.
        _ => Ok(unsafe { std::slice::from_raw_parts_mut(array, length) }),
    }
}
