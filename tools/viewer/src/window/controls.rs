//! What the keys and the mouse do.

use std::collections::HashSet;
use std::time::Duration;

use cellstream::World;
use cellstream::glam::{DVec2, DVec3};
use winit::keyboard::KeyCode::{self, *};

use crate::{Error, Steering, Viewer};

pub(crate) const KEYS: &str = "\
Keys:
  W A S D       move                    F          walk or fly
  Space, C      rise, sink; on foot,    O          outline cells: by state, by grid, or not
                jump, crouch            M          show markers
  Drag, arrows  look round              P          print the flags for this view
  Wheel, Shift  change flying speed     1 to 9     toggle a layer
  Esc           quit                    F1 to F9   toggle a schedule
                                        Tab        give those keys to the next nine";

const LAYER_KEYS: [KeyCode; 9] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
const SCHEDULE_KEYS: [KeyCode; 9] = [F1, F2, F3, F4, F5, F6, F7, F8, F9];
const RADIANS_A_PIXEL: f64 = 0.003;
const RADIANS_A_SECOND: f64 = 1.5;
/// In metres a second, until the wheel is turned.
const SPEED: f64 = 20.0;
/// How many times as fast Shift flies.
const BOOST: f64 = 5.0;

#[derive(Debug, Default)]
pub(super) struct Controls {
    held: HashSet<KeyCode>,
    pub is_dragging: bool,
    cursor: Option<DVec2>,
    /// Pixels, since the last frame.
    dragged: DVec2,
    /// Of the wheel. Four double the speed.
    notches: f64,
    /// The layer and the schedule that the first of their keys toggles.
    first: usize,
}

impl Controls {
    pub(super) fn press(&mut self, key: KeyCode, viewer: &mut Viewer) -> Result<(), Error> {
        if !self.held.insert(key) {
            return Ok(());
        }
        let among =
            |keys: [KeyCode; 9]| keys.iter().position(|&each| each == key).map(|nth| self.first + nth);
        match (key, among(LAYER_KEYS), among(SCHEDULE_KEYS)) {
            (_, Some(layer), _) => viewer.toggle_layer(layer),
            (_, _, Some(schedule)) => viewer.toggle_schedule(schedule)?,
            (KeyF, ..) => viewer.toggle_walking()?,
            (KeyO, ..) => viewer.overlays.cycle_cells(),
            (KeyM, ..) => viewer.overlays.toggle_markers(),
            (KeyP, ..) => {
                let flag = |DVec3 { x, y, z }| format!("{x:.2},{y:.2},{z:.2}");
                let target = viewer.eye() + viewer.camera.ahead() * 100.0;
                eprintln!("--at {} --look {}", flag(viewer.eye()), flag(target));
            }
            (Tab, ..) => {
                let (settings, next) = (viewer.world().settings(), self.first + LAYER_KEYS.len());
                self.first = if next < settings.layers.len().max(settings.gameplay.schedules.len()) {
                    next
                } else {
                    0
                };
                self.list_toggles(viewer.world());
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn release(&mut self, key: KeyCode) {
        self.held.remove(&key);
    }

    /// A window that has lost the focus hears of no release.
    pub(super) fn release_all(&mut self) {
        self.held.clear();
        self.is_dragging = false;
    }

    pub(super) fn point(&mut self, at: DVec2) {
        if let Some(before) = self.cursor.replace(at).filter(|_| self.is_dragging) {
            self.dragged += at - before;
        }
    }

    pub(super) fn scroll(&mut self, notches: f64) {
        self.notches = (self.notches + notches).clamp(-24.0, 32.0);
    }

    /// What has been asked for since the last frame.
    pub(super) fn steering(&mut self, elapsed: Duration) -> Steering {
        let dragged = std::mem::take(&mut self.dragged) * DVec2::new(1.0, -1.0);
        let is_held = |key| self.held.contains(&key);
        let axis = |less, more| f64::from(is_held(more)) - f64::from(is_held(less));
        let arrows = DVec2::new(axis(ArrowLeft, ArrowRight), axis(ArrowDown, ArrowUp));
        let boost = if is_held(ShiftLeft) || is_held(ShiftRight) { BOOST } else { 1.0 };
        Steering {
            stride: DVec3::new(axis(KeyA, KeyD), axis(KeyC, Space), axis(KeyW, KeyS)),
            speed: SPEED * boost * (self.notches / 4.0).exp2(),
            turn: dragged * RADIANS_A_PIXEL + arrows * RADIANS_A_SECOND * elapsed.as_secs_f64(),
        }
    }

    /// Prints which key toggles which layer and schedule.
    pub(super) fn list_toggles(&self, world: &World) {
        let (settings, numbers) = (world.settings(), 1..=LAYER_KEYS.len());
        for (number, layer) in numbers.clone().zip(settings.layers.iter().skip(self.first)) {
            eprintln!("  {number}   layer {}", layer.name);
        }
        for (number, schedule) in numbers.zip(settings.gameplay.schedules.iter().skip(self.first)) {
            eprintln!("  F{number}  schedule {}", schedule.name);
        }
    }
}
