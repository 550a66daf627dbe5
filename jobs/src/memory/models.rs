//! The loom model of epoch publication. It sees into `crossbeam-epoch`, which takes `--cfg crossbeam_loom`.

use loom::cell::UnsafeCell;
use loom::thread;

use super::Publisher;

/// Written when it is made and when it is dropped, so loom reports a reader that either is not ordered with.
struct Table(UnsafeCell<bool>);

// SAFETY: loom checks every access, and stops the model before one that races.
unsafe impl Sync for Table {}

impl Table {
    fn new() -> Self {
        let table = Self(UnsafeCell::new(false));
        table.set_alive(true);
        table
    }

    fn set_alive(&self, alive: bool) {
        // SAFETY: as above.
        self.0.with_mut(|cell| unsafe { *cell = alive });
    }

    fn check(&self) {
        // SAFETY: as above.
        assert!(self.0.with(|cell| unsafe { *cell }), "a reader is in a dropped version");
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.set_alive(false);
    }
}

#[test]
fn a_version_is_whole_while_it_is_read() {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(2);
    builder.check(|| {
        let mut publisher = Publisher::new(Table::new());
        let subscriber = publisher.subscriber();
        let reader = thread::spawn(move || subscriber.read(Table::check));
        publisher.publish(Table::new());
        reader.join().unwrap();
        while publisher.reclaim() {
            thread::yield_now();
        }
    });
}
