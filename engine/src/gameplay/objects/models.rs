//! Loom models of jobs that race for one slot.

use std::sync::atomic::Ordering::Relaxed;

use loom::sync::Arc;
use loom::sync::atomic::AtomicU32;
use loom::thread;

use super::board::{Board, SeatId};
use crate::pack::ActorId;

const SEAT: SeatId = SeatId(0);

fn agent(number: u64) -> ActorId {
    bytemuck::cast(number)
}

fn check(model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(model);
}

#[test]
fn a_slot_has_one_holder_who_sees_the_last_ones_writes() {
    check(|| {
        let shared = Arc::new((Board::new(1), AtomicU32::new(0)));
        let visits = [1, 2].map(agent).map(|agent| {
            let shared = shared.clone();
            thread::spawn(move || {
                let (board, uses) = &*shared;
                let has_it = board.claim(SEAT, agent);
                assert_eq!(board.start_using(SEAT, agent), has_it);
                if has_it {
                    uses.store(uses.load(Relaxed) + 1, Relaxed);
                }
                assert_eq!(board.release(SEAT, agent), has_it);
                u32::from(has_it)
            })
        });
        let visits: u32 = visits.into_iter().map(|visit| visit.join().unwrap()).sum();
        assert!(visits > 0, "both were refused a free slot");
        assert_eq!((shared.1.load(Relaxed), shared.0.tenancy(SEAT)), (visits, None));
    });
}

#[test]
fn a_late_release_never_ends_the_next_claim() {
    check(|| {
        let (board, [old, new]) = (Arc::new(Board::new(1)), [1, 2].map(agent));
        assert!(board.claim(SEAT, old));
        let late = thread::spawn({
            let board = board.clone();
            move || board.release(SEAT, old)
        });
        let was_first = board.release(SEAT, old);
        assert!(board.claim(SEAT, new) || !was_first);
        assert_ne!(late.join().unwrap(), was_first, "a claim must end once");
        board.claim(SEAT, new);
        assert_eq!(board.tenancy(SEAT).map(|tenancy| tenancy.agent), Some(new));
    });
}
