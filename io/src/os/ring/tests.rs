//! The ring on kernels that this one cannot be made to imitate: an old one, and an overloaded one.

use std::cell::Cell;

use cellstream_jobs::Scheduler;

use super::*;
use crate::{FileId, Heap, Outcome, PAGE, Priority, Read, Shape, Writer};

struct Reply(usize, mpsc::Sender<(usize, Vec<u8>)>);

impl Completion for Reply {
    fn priority(&self) -> Option<Priority> {
        Some(Priority::FIRST)
    }

    fn complete(self, into: Writer, outcome: Outcome<'_>) {
        assert!(matches!(outcome, Outcome::InPlace), "{outcome:?}");
        self.1.send((self.0, into.to_vec())).unwrap();
    }
}

/// Reads scattered pages of this program's own file.
fn reads_arrive_intact(kernel: Kernel) {
    if let Err(reason) = IoUring::new(1) {
        return eprintln!("skipped, for want of io_uring: {reason}");
    }
    let (jobs, path) = (Scheduler::builder().build().unwrap(), std::env::current_exe().unwrap());
    let (bytes, mut heap) = (std::fs::read(&path).unwrap(), Heap::new(4 << 20, 200).unwrap());
    let exchange = Arc::new(Exchange::new(&jobs, vec![path], 1, 200).unwrap());
    let thread = start_on(kernel, &exchange).unwrap();

    let ((reply, replies), offsets) = (mpsc::channel(), (0..bytes.len() - PAGE).step_by(8 * PAGE).take(200));
    let count = offsets.len();
    exchange.submit(offsets.map(move |offset| {
        let (into, then) = (heap.allocate(Shape::paged(PAGE)).unwrap().1, Reply(offset, reply.clone()));
        Read { file: FileId(0), offset: offset as u64, len: PAGE, into, verbatim: true, then }
    }));
    assert_eq!(replies.iter().filter(|(offset, page)| bytes[*offset..].starts_with(page)).count(), count);
    exchange.close();
    thread.join().unwrap();
}

#[test]
fn a_kernel_that_refuses_the_tuned_flags_gets_a_plain_ring() {
    reads_arrive_intact(Kernel { setup_tuned: |_| Err(Errno::INVAL.into()), ..KERNEL });
}

#[test]
fn a_kernel_that_is_short_of_resources_is_asked_again() {
    thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });
    let enter = |ring: &IoUring| match [Errno::AGAIN, Errno::BUSY, Errno::NOMEM]
        .get(CALLS.replace(CALLS.get() + 1) % 4)
    {
        Some(&refusal) => Err(refusal.into()),
        None => (KERNEL.enter)(ring),
    };
    reads_arrive_intact(Kernel { enter, ..KERNEL });
}
