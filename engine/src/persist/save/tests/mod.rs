mod binary;
mod files;
#[cfg(feature = "json")]
mod json;

use fastrand::Rng;

use super::*;
use crate::persist::samples;

fn sample(seed: u64) -> Save {
    let rng = &mut Rng::with_seed(seed);
    let nanoseconds = if rng.bool() { rng.u32(..1_000_000_000) } else { 0 };
    let clock = Duration::new(rng.u64(..) >> rng.u32(..64), nanoseconds);
    let mut save = Save { seed: rng.u64(..), clock, ..Save::default() };
    for _ in 0..rng.u8(..6) {
        let bytes: Vec<_> =
            if rng.bool() { samples::text(rng).into() } else { vec![rng.u8(..); rng.usize(..200)] };
        let states = [State::Unloaded, State::Loaded, State::Activated];
        save.layers.insert(samples::text(rng), states[rng.usize(..3)]);
        save.facts.set(&samples::text(rng), samples::value(rng)).unwrap();
        save.blocks.insert(samples::text(rng), bytes.clone().into());
        save.sections.insert(samples::text(rng), Arc::new(bytes));
    }
    (0..rng.u8(..30)).for_each(|_| save.set_actor(&samples::changes(rng, 20)).unwrap());
    save
}

/// All of a save, by way of neither form.
fn shown(save: &Save) -> String {
    let lists = (save.sorted_facts(), Vec::from_iter(save.sections()), Vec::from_iter(save.actors()));
    format!("{:?}", (save.seed, save.clock, &save.layers, &save.blocks, save.actor_count(), lists))
}
