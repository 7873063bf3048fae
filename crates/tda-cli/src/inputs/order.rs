//! The order of the files of a series.

use std::path::Path;

use super::name_of;

/// Folders and shells put `shot_10` before `shot_2`, which nobody means. So a series that comes in
/// that order is sorted by the numbers in its names, and one in any other order is left as it is.
pub fn sort_series<T>(series: &mut [T], path: impl Fn(&T) -> &Path) {
    if series.is_sorted_by(|a, b| path(a) <= path(b)) {
        series.sort_by_cached_key(|item| with_padded_numbers(&name_of(path(item))));
    }
}

/// A name in which the whole part of each number has 20 digits, so that it sorts by value.
fn with_padded_numbers(name: &str) -> Vec<u8> {
    let mut padded = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let is_fraction = matches!(padded[..], [.., b'0'..=b'9', b'.']);
        if run[0].is_ascii_digit() && !is_fraction {
            padded.resize(padded.len() + 20_usize.saturating_sub(run.len()), b'0');
        }
        // The dot of an extension sorts before that of a fraction.
        padded.extend(run.iter().map(|&byte| if run.len() > 1 && byte == b'.' { 0 } else { byte }));
    }
    padded
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_sort_by_the_value_of_their_numbers() {
        let names = ["t_0.npy", "t_0.05.npy", "t_0.1.npy", "t_0.15.npy", "t_2.npy", "t_10.npy"];
        assert!(names.is_sorted_by_key(|name| super::with_padded_numbers(name)));
    }
}
