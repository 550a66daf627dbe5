//! The portable back end: a few threads that each make one blocking read at a time.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::{Completion, Exchange};

const THREADS: usize = 4;

/// Adds the pool's threads to `threads`, so that the caller can stop those that started if one does not.
pub(super) fn start<T: Completion>(
    exchange: &Arc<Exchange<T>>,
    threads: &mut Vec<JoinHandle<()>>,
) -> io::Result<()> {
    let started = (0..THREADS).try_for_each(|number| {
        let exchange = exchange.clone();
        threads.push(
            thread::Builder::new()
                .name(format!("cellstream-read-{number}"))
                .spawn(move || serve(&exchange))?,
        );
        Ok(())
    });
    let sleepers: Vec<_> = threads.iter().map(|handle| handle.thread().clone()).collect();
    exchange.set_waker(move || sleepers.iter().for_each(thread::Thread::unpark));
    started
}

fn serve<T: Completion>(exchange: &Exchange<T>) {
    exchange.prepare_thread();
    while !exchange.is_closed() {
        let Some(mut transfer) = exchange.next_transfer(|path| File::open(path), usize::MAX) else {
            thread::park();
            continue;
        };
        loop {
            let result = transfer.read_blocking(usize::MAX);
            if transfer.advance(result) {
                break exchange.finish(transfer);
            }
        }
    }
}
