//! The longest frame of a game that saves 1,000,000 changed actors: in the background, against a blocking save.
//!
//! Each frame, at 60 Hz, flies on at 100 m/s, writes to every loaded actor, and writes to 200 others from all over the
//! world, nearly each of which has to copy a shard that the snapshot shares. Whole frames are timed, with their events,
//! from the request until the save is on the disk. The answer is how many actors the file holds, and whether one of
//! them, which changes in every frame, is there as it was at the request.

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::pack::Value;
use cellstream::persist::{Changes, FieldChange, Save};
use cellstream::{ActorId, Event, Source, SourceId, World};
use fastrand::Rng;

use crate::contest::{Contest, Sample};
use crate::inputs;

const ACTORS: usize = 1_000_000;
const FAR_WRITES: usize = 200;
const RADIUS: f64 = 400.0;
const FRAMES_IN_LAP: u32 = 1508;
const FRAME: Duration = Duration::from_micros(16_667);

struct Game {
    world: World,
    camera: SourceId,
    frame: u32,
    names: Vec<String>,
    rng: Rng,
    file: PathBuf,
}

pub(super) fn prepare() -> Result<Box<dyn Contest>> {
    let (folder, names) = (inputs::plain(ACTORS)?, inputs::plain_names(ACTORS));
    let mut save = Save::default();
    let fields = vec![FieldChange { component: "health".into(), field: "hp".into(), value: hp(0) }];
    let mut changes = Changes { tags: Some(Vec::new()), fields, ..Changes::default() };
    for name in &names {
        changes.name.clone_from(name);
        save.set_actor(&changes)?;
    }
    let mut world = World::builder(&Scheduler::builder().build()?).mount(inputs::cooked(&folder)?)?;
    anyhow::ensure!(world.load(save)?.is_empty(), "the world lacks some of the actors");
    let camera = world.add_source(Source::at(DVec3::X * RADIUS))?;
    world.settle(|_, _| {});
    let file = folder.with_extension("sav");
    Ok(Box::new(Game { world, camera, frame: 0, names, rng: Rng::with_seed(1), file }))
}

/// No actor is cooked with this.
fn hp(frame: u32) -> Value {
    Value::F32(frame as f32 + 0.5)
}

impl Game {
    /// Returns whether a background save has ended.
    fn play_frame(&mut self) -> Result<bool> {
        let (world, mut is_saved) = (&mut self.world, false);
        self.frame += 1;
        let (sine, cosine) = (TAU * f64::from(self.frame) / f64::from(FRAMES_IN_LAP)).sin_cos();
        world.move_source(self.camera, DVec3::new(cosine, 0.0, sine) * RADIUS)?;
        world.update(FRAME);
        while let Some(event) = world.next_event() {
            match event {
                Event::Saved(_) => is_saved = true,
                Event::SaveFailed(_, error) => bail!(error),
                _ => {}
            }
        }
        let (entities, hp) = (world.entities_mut(), hp(self.frame));
        (0..entities.len())
            .try_for_each(|nth| entities.set_field(entities.all()[nth], "health", "hp", &hp))?;
        for nth in (0..FAR_WRITES).map(|_| self.rng.usize(..self.names.len())).chain([0]) {
            world.set_field(&self.names[nth], "health", "hp", &hp)?;
        }
        Ok(is_saved)
    }

    /// `save` comes at the end of a frame, and returns whether the save has ended.
    fn sample(&mut self, save: impl FnOnce(&mut World, PathBuf) -> Result<bool>) -> Result<Sample> {
        let mut start = Instant::now();
        self.play_frame()?;
        let (expected, mut is_saved) = (hp(self.frame), save(&mut self.world, self.file.clone())?);
        let mut longest = start.elapsed();
        while !is_saved {
            std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
            start = Instant::now();
            is_saved = self.play_frame()?;
            longest = longest.max(start.elapsed());
        }
        let saved = Save::read(&self.file)?;
        let first = saved.actor(ActorId::named(&self.names[0])).context("an actor is missing")?;
        let answer = (saved.actor_count() as u64) << 1 | u64::from(first.fields[0].value == expected);
        Ok(Sample { figure: longest.as_secs_f64() * 1e3, answer })
    }
}

impl Contest for Game {
    fn ours(&mut self) -> Result<Sample> {
        self.sample(|world, file| {
            world.save(file);
            Ok(false)
        })
    }

    fn peer(&mut self) -> Result<Sample> {
        self.sample(|world, file| Ok(world.save_now(file).map(|()| true)?))
    }
}
