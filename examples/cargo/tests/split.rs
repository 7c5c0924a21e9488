#[test]
fn no_cent_is_lost() {
    for ways in 1..10 {
        assert_eq!(money::split(100, ways).iter().sum::<u64>(), 100);
    }
}
