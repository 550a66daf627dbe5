//! Lines over the world: what streaming is doing, the navmesh, and markers.

use cellstream::gameplay::Query;
use cellstream::glam::DVec3;
use cellstream::pack::GridId;
use cellstream::{Colouring, World};

use crate::camera::Camera;
use crate::render::LineEnd;

/// Lines are drawn at this share of their distance, so that those on a surface are in front of it.
const NEARER: f64 = 0.97;
/// Pins are drawn this many metres from the eye, so that nothing hides them and all have one size.
const PIN_DISTANCE: f64 = 0.25;
/// A stem with a diamond on it, as one stroke. Its unit is the pin's distance.
const PIN: [[f64; 2]; 6] =
    [[0.0, 0.0], [0.0, 0.03], [0.012, 0.045], [0.0, 0.06], [-0.012, 0.045], [0.0, 0.03]];
const PIN_COLOUR: [u8; 3] = [255, 0, 255];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Overlay {
    /// Cells by their state, the camera's reach, and the navmesh
    State,
    /// The same, coloured by grid
    Grid,
    /// A pin at each marker, loaded or not
    Markers,
}

#[derive(Debug)]
pub(crate) struct Overlays {
    cells: Option<Colouring>,
    markers: bool,
}

impl Overlays {
    pub(crate) fn new(chosen: &[Overlay]) -> Self {
        let cells = chosen.iter().rev().find_map(|overlay| match overlay {
            Overlay::State => Some(Colouring::State),
            Overlay::Grid => Some(Colouring::Grid),
            Overlay::Markers => None,
        });
        Self { cells, markers: chosen.contains(&Overlay::Markers) }
    }

    pub(crate) fn cycle_cells(&mut self) {
        self.cells = match self.cells {
            None => Some(Colouring::State),
            Some(Colouring::State) => Some(Colouring::Grid),
            Some(_) => None,
        };
    }

    pub(crate) fn toggle_markers(&mut self) {
        self.markers = !self.markers;
    }

    /// Two ends for each line.
    pub(crate) fn lines(&self, world: &World, camera: &Camera) -> Vec<LineEnd> {
        let mut ends = Vec::new();
        if let Some(colouring) = self.cells {
            world.debug_lines(colouring, |line| {
                ends.extend(line.ends.map(|end| LineEnd::new((end - camera.eye) * NEARER, line.colour)));
            });
        }
        if self.markers {
            let space = world.settings().space_of(GridId(0));
            for marker in world.markers().find(Query::all().space(space)) {
                let Some(foot) = (marker.position() - camera.eye).try_normalize() else { continue };
                let corners =
                    PIN.map(|[x, y]| (foot + camera.rotation() * DVec3::new(x, y, 0.0)) * PIN_DISTANCE);
                ends.extend(corners.windows(2).flatten().map(|&corner| LineEnd::new(corner, PIN_COLOUR)));
            }
        }
        ends
    }
}
