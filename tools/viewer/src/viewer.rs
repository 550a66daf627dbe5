//! The host's loop: move the source, update the world, take its events, and draw.

use std::time::Duration;

use cellstream::framework::{Body, Input};
use cellstream::glam::{DVec2, DVec3, UVec2};
use cellstream::{Event, Motion, Source, SourceId, World};
use image::RgbImage;

use crate::camera::{self, Camera};
use crate::open::open;
use crate::overlay::Overlays;
use crate::render::{Gpu, Renderer};
use crate::switches;
use crate::walker::Walker;
use crate::{Error, Options};

/// A walker that has not landed after this many steps, or about two kilometres, has nothing under it.
const LONGEST_FALL: u32 = 1800;

/// What the user asks of the camera in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steering {
    /// In the camera's axes: x to its right, y up and z behind it. On foot, y jumps or crouches.
    pub stride: DVec3,
    /// Of flight, in metres a second.
    pub speed: f64,
    /// To the right and up, in radians.
    pub turn: DVec2,
}

/// A world, a camera that streams it, and a renderer.
#[derive(Debug)]
pub struct Viewer {
    pub(crate) camera: Camera,
    pub(crate) overlays: Overlays,
    world: World,
    source: SourceId,
    renderer: Renderer,
    /// `None` while flying.
    walker: Option<Walker>,
}

impl Viewer {
    /// Opens the world that `options` name, with no window.
    pub fn headless(options: &Options) -> Result<Self, Error> {
        Self::new(options, Renderer::offscreen(Gpu::open(&Gpu::instance(), None)?, options.size)?)
    }

    pub(crate) fn new(options: &Options, renderer: Renderer) -> Result<Self, Error> {
        let (mut world, camera) = open(options)?;
        switches::start(&mut world, options)?;
        let mut source = Source::at(camera.eye).resolution(camera::resolution(renderer.size()));
        if let Some(name) = &options.preset {
            let known = world.settings().presets.iter().map(|preset| &preset.name);
            source = source.preset(
                world.settings().find_preset(name).ok_or_else(|| Error::unknown("preset", name, known))?,
            );
        }
        let source = world.add_source(source.facing(camera.ahead()))?;
        let walker = options.walk.then(|| Walker::spawn(&mut world, camera.eye)).transpose()?;
        Ok(Self { camera, overlays: Overlays::new(&options.overlays), world, source, renderer, walker })
    }

    /// The world on show.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, to change. Leave its events to the viewer.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Where the camera is.
    pub fn eye(&self) -> DVec3 {
        self.camera.eye
    }

    /// Plays one frame. It never waits for the disk.
    pub fn advance(&mut self, steering: Steering, elapsed: Duration) -> Result<(), Error> {
        self.steer(steering, elapsed)?;
        self.world.update(elapsed);
        while let Some(event) = self.world.next_event() {
            hear(&mut self.world, &event, &mut self.renderer, &mut self.walker);
        }
        self.walker.iter_mut().for_each(|walker| walker.follow(&self.world));
        Ok(())
    }

    /// Waits until all that is in range has loaded and a walker has landed. No game time passes.
    pub fn settle(&mut self) -> Result<(), Error> {
        for _ in 0..LONGEST_FALL {
            self.world.settle(|world, event| hear(world, &event, &mut self.renderer, &mut self.walker));
            if self.walker.as_ref().is_none_or(Walker::has_landed) {
                return Ok(());
            }
            self.steer(Steering::default(), Body::STEP)?;
        }
        Err(Error::NoGround)
    }

    /// Draws what is on show, and reads it back from the GPU.
    pub fn picture(&mut self) -> Result<RgbImage, Error> {
        let lines = self.overlays.lines(&self.world, &self.camera);
        self.renderer.picture(&self.world, &self.camera, &lines)
    }

    pub(crate) fn draw(&mut self, output: &wgpu::TextureView) -> Result<(), Error> {
        let lines = self.overlays.lines(&self.world, &self.camera);
        self.renderer.draw(&self.world, &self.camera, &lines, output)
    }

    pub(crate) fn resize(&mut self, size: UVec2) -> Result<(), Error> {
        self.renderer.resize(size)?;
        let source = self.world.source(self.source).cloned().expect("the camera's source is never removed");
        Ok(self.world.set_source(self.source, source.resolution(camera::resolution(size)))?)
    }

    /// Changes from flying to walking, or back.
    pub fn toggle_walking(&mut self) -> Result<(), Error> {
        match self.walker.take() {
            Some(walker) => walker.destroy(&mut self.world)?,
            None => self.walker = Some(Walker::spawn(&mut self.world, self.camera.eye)?),
        }
        Ok(())
    }

    /// Turns a layer on or off, by its position in the world's settings.
    pub fn toggle_layer(&mut self, nth: usize) {
        switches::toggle_layer(&mut self.world, nth);
    }

    /// Plays or ends a schedule, by its position in the world's settings.
    pub fn toggle_schedule(&mut self, nth: usize) -> Result<(), Error> {
        switches::toggle_schedule(&mut self.world, nth)
    }

    fn steer(&mut self, Steering { stride, speed, turn }: Steering, elapsed: Duration) -> Result<(), Error> {
        let (before, camera) = (self.eye(), &mut self.camera);
        camera.turn(turn);
        if let Some(walker) = &mut self.walker {
            let mut input = Input::walking((camera.heading() * stride.with_y(0.0)).as_vec3());
            (input.jump, input.crouch) = (stride.y > 0.0, stride.y < 0.0);
            walker.walk(&mut self.world, &input, elapsed)?;
            camera.eye = walker.eye();
        } else {
            let way = camera.rotation() * stride.with_y(0.0) + DVec3::Y * stride.y;
            camera.eye += way.normalize_or_zero() * speed * elapsed.as_secs_f64();
        }
        let velocity = (camera.eye - before) / elapsed.as_secs_f64().max(f64::EPSILON);
        Ok(self
            .world
            .move_source(self.source, Motion::to(camera.eye).velocity(velocity).facing(camera.ahead()))?)
    }
}

fn hear(world: &mut World, event: &Event, renderer: &mut Renderer, walker: &mut Option<Walker>) {
    walker.iter_mut().for_each(|walker| walker.hear(world, event));
    renderer.hear(world, event);
    match event {
        Event::Failed(failure) => eprintln!("error: {failure}"),
        Event::NavFailed(error) => eprintln!("error: {error}"),
        _ => {}
    }
}
