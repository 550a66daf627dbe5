//! A profiler that is cheap enough to leave in a shipped game.
//!
//! Each thread records into a bounded ring of its own, with no lock and no allocation. When a ring is
//! full, the newest events win and the rest are counted. Any thread can take a [`Capture`] at any time,
//! and [write it](Capture::write_chrome_trace) as a trace that Perfetto opens.
//!
//! ```
//! use cellstream_jobs::Scheduler;
//!
//! let jobs = Scheduler::builder().build()?;
//! let profiler = jobs.profiler();
//! profiler.set_enabled(true);
//! for _ in 0..3 {
//!     let _frame = profiler.frame();
//!     let _physics = profiler.scope("physics");
//!     profiler.counter("bodies", 120);
//! }
//! let capture = profiler.capture();
//! assert!(capture.threads.iter().any(|thread| thread.events.len() == 9));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # The calls that a hook makes
//!
//! While the profiler is off, each call but the first two costs a load and a branch.
//!
//! | Where | Call |
//! |---|---|
//! | at the start of a thread that must not allocate later | [`profiler.register_thread()`](Profiler::register_thread) |
//! | once for each name that is not a `&'static str` | [`let name = profiler.intern(text)`](Profiler::intern) |
//! | around a job | [`let _job = profiler.job(name)`](Profiler::job) |
//! | after taking another thread's job | [`profiler.steal()`](Profiler::steal) |
//! | around a sleep | [`let _park = profiler.park()`](Profiler::park) |
//! | when a read goes to the device | [`let began = profiler.now()`](Profiler::now) |
//! | when that read ends, before its job is released | [`let flow = profiler.read(began, bytes)`](Profiler::read) |
//! | when anything else releases work | [`let flow = profiler.flow()`](Profiler::flow) |
//! | inside the job that was released | [`profiler.follow(flow)`](Profiler::follow) |
//! | around a pass of the host's main loop | [`let _frame = profiler.frame()`](Profiler::frame) |
//! | around any other work | [`let _scope = profiler.scope(name)`](Profiler::scope) |
//! | when a quantity changes, or once a frame | [`profiler.counter(name, value)`](Profiler::counter) |

mod atomic_flow;
mod capture;
mod chrome;
mod clock;
#[cfg(all(test, loom))]
mod models;
mod name;
mod profiler;
mod record;
mod ring;
mod threads;
#[cfg(feature = "tracy")]
mod tracy;

pub(crate) use atomic_flow::AtomicFlow;
pub use capture::{Capture, Event, SpanKind, ThreadCapture};
pub use clock::Moment;
pub use name::Name;
pub use profiler::{Profiler, Span};
pub use record::Flow;
