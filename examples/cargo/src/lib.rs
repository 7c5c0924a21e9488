//! Sums in whole cents.

/// Shares out cents as evenly as it can, the larger shares first.
///
/// ```
/// assert_eq!(money::split(100, 3), [34, 33, 33]);
/// ```
pub fn split(cents: u64, ways: u64) -> Vec<u64> {
    (0..ways)
        .map(|index| cents / ways + u64::from(index < cents % ways))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_split_of_nothing_is_nothing() {
        assert_eq!(super::split(0, 2), [0, 0]);
    }
}
