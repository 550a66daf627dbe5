//! Runs the harnesses without a fuzzer, on every small change to the sample.

use cellstream_harness::{GroupHarness, IndexHarness, Sample, SaveHarness};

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

#[test]
fn a_save_of_either_form_with_a_few_bytes_changed_is_refused_or_keeps_its_promises() {
    let mut rng = fastrand::Rng::with_seed(1);
    for sample in SaveHarness::samples() {
        assert!(SaveHarness::run(&sample), "the sample is refused");
        let (mut accepted, mut refused) = (0, 0);
        for round in 0..3000 {
            let mut input = sample.clone();
            for _ in 0..rng.u8(1..3) {
                let (at, other) = (rng.usize(..input.len()), sample[rng.usize(..sample.len())]);
                match rng.u8(..5) {
                    0 => input[at] ^= 1 << rng.u8(..8),
                    1 => input[at] = rng.u8(..),
                    2 => input[at] = other,
                    3 => input.insert(at, other),
                    _ => _ = input.remove(at),
                }
            }
            println!("round {round}");
            *if SaveHarness::run(&input) { &mut accepted } else { &mut refused } += 1;
        }
        assert!(accepted > 50 && refused > 50, "{accepted} accepted and {refused} refused");
    }
}
