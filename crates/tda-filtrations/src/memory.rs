//! Room for large arrays.

/// Below this, huge pages would cost more to clear than they save.
const LARGE: usize = 8 << 20;

/// Makes room for `len` items in all. On Linux, a large array asks for huge pages, without which
/// page faults take a third of the time of a large image.
#[inline]
pub(crate) fn reserve<T>(array: &mut Vec<T>, len: usize) {
    array.reserve_exact(len.saturating_sub(array.len()));
    if len * size_of::<T>() >= LARGE {
        advise_huge_pages(array);
    }
}

/// Makes `array` hold `len` copies of `value`, in little more room than that.
#[inline(always)]
pub(crate) fn refill<T: Copy>(array: &mut Vec<T>, len: usize, value: T) -> &mut [T] {
    array.clear();
    reserve(array, len);
    array.resize(len, value);
    release_spare(array);
    &mut array[..len]
}

/// Gives back the unused room of a large array.
#[inline]
pub(crate) fn release_spare<T>(array: &mut Vec<T>) {
    if (array.capacity() - array.len()) * size_of::<T>() >= LARGE {
        array.shrink_to_fit();
    }
}

#[cfg(target_os = "linux")]
fn advise_huge_pages<T>(array: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = array.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let len = (array.capacity() * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range is page-aligned and lies within the array's allocation, and this advice
    // changes no contents. If it is refused, the array has ordinary pages.
    unsafe { libc::madvise(start.wrapping_add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut Vec<T>) {}
