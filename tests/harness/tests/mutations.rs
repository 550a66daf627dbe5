//! Runs the harnesses without a fuzzer, on every small change to the sample.

use cellstream_harness::{GroupHarness, IndexHarness, Sample};

/// Sets each word to values at and near the edges of what it could mean, and cuts the input there.
fn sweep(sample: &[u8], mut run: impl FnMut(&[u8]) -> bool) {
    assert!(run(sample), "the sample is refused");
    let (mut accepted, mut refused) = (0, 0);
    for (at, &word) in (0..).step_by(4).zip(sample.as_chunks::<4>().0) {
        let word = u32::from_le_bytes(word);
        let near = [1, 4, 8, 16].into_iter().flat_map(|by| [word.wrapping_add(by), word.wrapping_sub(by)]);
        for changed in near.chain([0, u32::MAX, word << 1, word ^ 1 << 30]) {
            println!("{changed:#x} at byte {at}");
            let input = [&sample[..at], &changed.to_le_bytes(), &sample[at + 4..]].concat();
            *if run(&input) { &mut accepted } else { &mut refused } += 1;
        }
        run(&sample[..at]);
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted and {refused} refused");
}

#[test]
fn an_index_with_any_word_changed_is_refused_or_keeps_its_promises() {
    let mut harness = IndexHarness::default();
    sweep(&Sample::write().index, |input| harness.run(input));
}

#[test]
fn a_group_with_any_word_changed_is_refused_or_keeps_its_promises() {
    let mut harness = GroupHarness::default();
    sweep(&Sample::write().group, |input| harness.run(input));
}
