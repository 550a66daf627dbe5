//! The loom model of the ring.

use super::ring::ring;

/// Four entries lap a ring of two while it is copied.
#[test]
fn a_copy_holds_only_whole_entries_in_order() {
    let entry = |position: u64| [position + 1; 4];
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(2);
    builder.check(move || {
        let (mut writer, reader) = ring(2);
        writer.push(entry(0));
        let copying = reader.clone();
        let copying = loom::thread::spawn(move || copying.copy());
        (1..4).for_each(|position| assert_eq!(writer.push(entry(position)), position));

        let (lost, entries) = copying.join().unwrap();
        assert!(lost + entries.len() as u64 >= 1, "the first entry is neither kept nor counted");
        for (position, copied) in (lost..).zip(entries) {
            assert_eq!(copied, entry(position));
        }
        assert_eq!(reader.copy(), (2, vec![entry(2), entry(3)]));
    });
}
