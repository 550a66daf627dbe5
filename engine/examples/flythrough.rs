//! A host that uploads assets on another thread, and shows no cell before its uploads have ended.
//!
//! ```text
//! cargo run --release --example flythrough -- PACK
//! ```

use std::collections::VecDeque;
use std::error::Error;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cellstream::io::Pin;
use cellstream::jobs::Scheduler;
use cellstream::pack::Pack;
use cellstream::{Event, Source, World};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: u32 = 300;

fn main() -> Result<(), Box<dyn Error>> {
    let pack = Pack::open(std::env::args_os().nth(1).ok_or("name a pack")?)?;
    let start = if pack.bounds().is_empty() { Default::default() } else { pack.bounds().centre() };
    let mut world = World::builder(&Scheduler::builder().build()?).memory_budget(256 << 20).build(pack)?;
    let camera = world.add_source(Source::at(start))?;

    // A pin keeps an asset's bytes in place for as long as the other thread needs them.
    let ((upload, uploads), (finish, finished)) = (mpsc::channel::<Pin>(), mpsc::channel());
    thread::spawn(move || uploads.into_iter().try_for_each(|bytes| finish.send(bytes.to_vec())));
    let (mut sent, mut uploaded, mut waiting, mut visible) = (0, Vec::new(), VecDeque::new(), 0);

    for frame in 0..FRAMES {
        world.move_source(camera, start.with_x(start.x + f64::from(frame)))?;
        world.update(FRAME);
        while let Some(event) = world.next_event() {
            match event {
                Event::AssetReady(id) => {
                    upload.send(world.asset(id).ok_or("a ready asset can be read")?.pin())?;
                    sent += 1;
                }
                // All of a cell's assets come before its actors, so it waits for the uploads sent so far.
                Event::Arrived(batch) if uploaded.len() < sent => {
                    world.hold_activation(batch.cell());
                    waiting.push_back((sent, batch.cell()));
                }
                Event::Swap(swap) => {
                    visible +=
                        world.shown(swap).iter().map(|&cell| world.actors_in(cell).len()).sum::<usize>();
                    visible -=
                        world.hidden(swap).iter().map(|&cell| world.actors_in(cell).len()).sum::<usize>();
                }
                Event::Left(batch) => waiting.retain(|&(_, cell)| cell != batch.cell()),
                Event::Failed(failure) => eprintln!("{failure}"),
                _ => {}
            }
        }

        uploaded.extend(finished.try_iter().map(|copy| copy.len()));
        while let Some((_, cell)) = waiting.pop_front_if(|&mut (needed, _)| needed <= uploaded.len()) {
            world.allow_activation(cell);
        }
        if frame % 60 == 59 {
            println!("{visible} actors shown, {} bytes uploaded", uploaded.iter().sum::<usize>());
        }
        thread::sleep(FRAME);
    }
    Ok(())
}
