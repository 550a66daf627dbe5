//! Plays checked steps on a world.

use std::collections::HashMap;
use std::time::Duration;

use super::Step;
use super::report::Report;
use crate::console::Format;
use crate::error::Result;
use crate::host::Host;

/// The real time that the disk gets in a frame with loading under way.
const DISK_TIME: Duration = Duration::from_millis(1);
const CHECKED: &str = "the step was checked when it was read";

pub(crate) fn play(steps: Vec<Step>, host: &mut Host, format: Format) -> Result {
    let mut sources = HashMap::new();
    for step in steps {
        match step {
            Step::Source { name, source } => match sources.get(&name) {
                Some(&id) => host.world.set_source(id, source).expect(CHECKED),
                None => _ = sources.insert(name, host.world.add_source(source).expect(CHECKED)),
            },
            Step::Move { name, from, to, frames } => {
                // Counted from the end, so that the last frame is exactly there.
                for left in (0..frames).rev() {
                    let position = to + (from - to) * (f64::from(left) / f64::from(frames));
                    host.world.move_source(sources[&name], position).expect(CHECKED);
                    frame(host);
                }
            }
            Step::RemoveSource { name } => {
                host.world.remove_source(sources.remove(&name).expect(CHECKED));
            }
            Step::Request(root) => host.world.request(root).expect(CHECKED),
            Step::Release(root) => _ = host.world.release(root),
            Step::Layer(layer, state) => host.world.set_layer(layer, state),
            Step::Frames(count) => (0..count).for_each(|_| frame(host)),
            Step::Settle => host.settle(),
            Step::Report => format.print(&Report::of(&host.world))?,
        }
    }
    Ok(())
}

/// Frames take no real time of their own, so without a pause a minute of them would pass during one read.
fn frame(host: &mut Host) {
    host.frame();
    if !host.world.is_settled() {
        std::thread::sleep(DISK_TIME);
    }
}
