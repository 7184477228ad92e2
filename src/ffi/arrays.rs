//! A caller's arrays as slices. An empty one may be null.

use super::status::Failure;

#[inline]
pub(super) unsafe fn slice<'a, T>(
    array: *const T,
    length: usize,
    name: &str,
) -> Result<&'a [T], Failure> {
    match length {
        0 => Ok(&[]),
        _ if array.is_null() => Err(Failure::null(name)),
        // SAFETY: not null, and the caller's.
        _ => Ok(unsafe { std::slice::from_raw_parts(array, length) }),
    }
}

#[inline]
pub(super) unsafe fn slice_mut<'a, T>(
    array: *mut T,
    length: usize,
    name: &str,
) -> Result<&'a mut [T], Failure> {
    match length {
        0 => Ok(&mut []),
        _ if array.is_null() => Err(Failure::null(name)),
        // SAFETY: not null, and the caller's.
        _ => Ok(unsafe { std::slice::from_raw_parts_mut(array, length) }),
    }
}
