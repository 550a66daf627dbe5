//! The window: its surface, its events, and a frame whenever the last one has been presented.

mod controls;

use std::sync::Arc;
use std::time::{Duration, Instant};

use cellstream::State;
use cellstream::glam::{DVec2, DVec3, UVec2};
use cellstream::pack::LayerId;
use controls::Controls;
pub(crate) use controls::KEYS;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::render::{Gpu, Renderer};
use crate::{Error, Options, Viewer};

/// A longer frame counts as this long, so that a stall does not throw the camera.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
const TITLE_INTERVAL: Duration = Duration::from_millis(500);
/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_A_NOTCH: f64 = 40.0;

pub(crate) fn show(options: &Options) -> Result<(), Error> {
    let mut app = App { options, screen: None, outcome: Ok(()) };
    EventLoop::new().and_then(|events| events.run_app(&mut app)).map_err(Error::window)?;
    app.outcome
}

struct App<'a> {
    options: &'a Options,
    screen: Option<Screen>,
    outcome: Result<(), Error>,
}

impl App<'_> {
    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<(), Error>) {
        (self.screen, self.outcome) = (None, outcome);
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            match Screen::open(events, self.options) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => self.stop(events, Err(error)),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        if asks_to_quit(&event) {
            self.stop(events, Ok(()));
        } else if let Err(error) = screen.handle(event) {
            self.stop(events, Err(error));
        }
    }
}

fn asks_to_quit(event: &WindowEvent) -> bool {
    match event {
        WindowEvent::KeyboardInput { event, .. } => {
            event.physical_key == KeyCode::Escape && event.state.is_pressed()
        }
        _ => *event == WindowEvent::CloseRequested,
    }
}

struct Screen {
    viewer: Viewer,
    controls: Controls,
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
    last_frame: Instant,
    last_title: Instant,
}

impl Screen {
    fn open(events: &ActiveEventLoop, options: &Options) -> Result<Self, Error> {
        // X11 counts a window's sides in 16 bits.
        let UVec2 { x: width, y: height } = options.size.min(UVec2::splat(i16::MAX as u32));
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::new(width, height));
        let window =
            Arc::new(events.create_window(attributes.with_title("cellstream")).map_err(Error::window)?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone()).map_err(Error::window)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let configuration = surface.get_default_config(&gpu.adapter, width, height);
        let mut configuration = configuration.ok_or_else(|| Error::window("the GPU cannot draw in it"))?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        configuration.format =
            formats.into_iter().find(|it| it.has_srgb_suffix()).unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;

        let viewer = Viewer::new(options, Renderer::new(gpu.clone(), configuration.format, options.size)?)?;
        let (controls, now) = (Controls::default(), Instant::now());
        eprintln!("{KEYS}");
        controls.list_toggles(viewer.world());
        let mut screen =
            Self { viewer, controls, gpu, surface, configuration, window, last_frame: now, last_title: now };
        screen.fit().map(|()| screen)
    }

    fn handle(&mut self, event: WindowEvent) -> Result<(), Error> {
        match event {
            WindowEvent::RedrawRequested => self.frame()?,
            WindowEvent::Resized(_) => self.fit()?,
            WindowEvent::Focused(false) => self.controls.release_all(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                is_synthetic: false,
                ..
            } => match state.is_pressed() {
                true => self.controls.press(key, &mut self.viewer)?,
                false => self.controls.release(key),
            },
            WindowEvent::MouseInput { state, .. } => self.controls.is_dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                self.controls.point(DVec2::new(position.x, position.y));
            }
            WindowEvent::MouseWheel { delta, .. } => self.controls.scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
            }),
            _ => {}
        }
        Ok(())
    }

    /// Gives the surface the window's size. One that is minimised has none, and keeps its last.
    fn fit(&mut self) -> Result<(), Error> {
        let PhysicalSize { width, height } = self.window.inner_size();
        if width > 0 && height > 0 {
            self.viewer.resize(UVec2::new(width, height))?;
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(&self.gpu.device, &self.configuration);
            self.window.request_redraw();
        }
        self.gpu.check()
    }

    fn frame(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let taken = now - std::mem::replace(&mut self.last_frame, now);
        let elapsed = taken.min(LONGEST_FRAME);
        self.viewer.advance(self.controls.steering(elapsed), elapsed)?;
        if now - self.last_title > TITLE_INTERVAL {
            self.last_title = now;
            self.window.set_title(&self.title(taken));
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(output) | CurrentSurfaceTexture::Suboptimal(output) => {
                self.viewer.draw(&output.texture.create_view(&Default::default()))?;
                self.gpu.queue.present(output);
            }
            // Nothing else paces the frames of a window that is out of sight.
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                std::thread::sleep(LONGEST_FRAME);
            }
            CurrentSurfaceTexture::Outdated => self.fit()?,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                self.gpu.check()?;
                return Err(Error::gpu("the window's surface is lost"));
            }
        }
        self.window.request_redraw();
        Ok(())
    }

    /// The camera's place, the frame's time, the memory in use, and the layers and schedules that are on.
    fn title(&self, frame: Duration) -> String {
        let (world, DVec3 { x, y, z }) = (self.viewer.world(), self.viewer.eye());
        let (settings, stats) = (world.settings(), world.stats());
        let mut parts = vec![
            format!("cellstream at {x:.0}, {y:.0}, {z:.0}"),
            format!("{} ms", frame.as_millis()),
            format!("{} MiB, and {} on the GPU", stats.resident_bytes >> 20, stats.device_bytes >> 20),
        ];
        let layers =
            (0..).zip(&settings.layers).filter(|&(id, _)| world.layer_state(LayerId(id)) == State::Activated);
        parts.extend(layers.map(|(_, layer)| format!("layer {}", layer.name)));
        parts.extend(world.schedules().map(|name| format!("schedule {name}")));
        // A title cannot hold a zero byte, and a name may.
        parts.join(" | ").replace(char::is_control, " ")
    }
}
