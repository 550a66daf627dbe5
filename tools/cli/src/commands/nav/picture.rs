//! Draws a navmesh from above, with +x to the right and +z downwards. Higher floors are lighter, and let lower ones show.

use std::path::Path;

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::nav::Mesh;
use cellstream::pack::Bounds;
use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Stroke, Transform};

use crate::error::Result;
use crate::output;
use crate::script::Way;

const MARGIN: f64 = 12.0;
const BACKGROUND: [u8; 4] = [24, 26, 30, 255];
const WALL: [u8; 4] = [235, 235, 235, 255];
const JOIN: [u8; 4] = [0, 0, 0, 90];
const LINK: [u8; 4] = [255, 90, 200, 255];
const PATH: [u8; 4] = [255, 60, 40, 255];
const ISLANDS: [[u8; 3]; 6] =
    [[60, 150, 220], [90, 190, 110], [220, 180, 70], [160, 120, 220], [70, 200, 200], [200, 140, 110]];

struct Canvas {
    pixmap: Pixmap,
    corner: DVec3,
    pixels_in_metre: f64,
}

pub(super) fn draw(mesh: &Mesh, way: Option<&Way>, pixels: u32, file: &Path) -> Result {
    let path = Vec::from_iter(way.iter().flat_map(|way| &way.points).copied().map(DVec3::from));
    let mut polygons = Vec::from_iter(mesh.polygons().map(|polygon| {
        let corners = Vec::from_iter(polygon.edges().map(|([from, _], _)| from));
        (corners.iter().map(|it| it.y).sum::<f64>() / corners.len() as f64, corners, polygon)
    }));
    polygons.sort_by(|one, other| one.0.total_cmp(&other.0));
    let bounds: Bounds = polygons.iter().flat_map(|it| &it.1).copied().map(Bounds::point).collect();
    let bounds = if bounds.is_empty() { Bounds::around(DVec3::ZERO, DVec3::ONE) } else { bounds };

    let mut canvas = Canvas::new(bounds, pixels);
    for (height, corners, polygon) in &polygons {
        let light = 0.55 + 0.45 * (height - bounds.min.y) / bounds.size().y.max(1.0);
        let [red, green, blue] =
            ISLANDS[polygon.island() as usize % ISLANDS.len()].map(|it| (f64::from(it) * light) as u8);
        canvas.fill(corners, [red, green, blue, 215]);
        polygon
            .edges()
            .for_each(|(ends, is_wall)| canvas.stroke(&ends, if is_wall { WALL } else { JOIN }, 1.0));
    }
    mesh.links().for_each(|(_, ends)| canvas.stroke(&ends, LINK, 2.0));
    canvas.stroke(&path, PATH, 3.0);
    output::write(file, canvas.pixmap.encode_png().expect("its size is one that a PNG can have"))
}

impl Canvas {
    fn new(bounds: Bounds, pixels: u32) -> Self {
        let pixels_in_metre = (f64::from(pixels) - 2.0 * MARGIN) / bounds.size().xz().max_element();
        let size = (bounds.size().xz() * pixels_in_metre + 2.0 * MARGIN).round().as_uvec2();
        let mut pixmap =
            Pixmap::new(size.x, size.y).expect("each side has its margins, and at most 8,192 pixels");
        let [red, green, blue, alpha] = BACKGROUND;
        pixmap.fill(Color::from_rgba8(red, green, blue, alpha));
        Self { pixmap, corner: bounds.min, pixels_in_metre }
    }

    fn fill(&mut self, corners: &[DVec3], colour: [u8; 4]) {
        if let Some(outline) = self.trace(corners) {
            let paint = Paint { anti_alias: false, ..paint(colour) };
            self.pixmap.fill_path(&outline, &paint, FillRule::Winding, Transform::identity(), None);
        }
    }

    fn stroke(&mut self, points: &[DVec3], colour: [u8; 4], width: f32) {
        if let Some(line) = self.trace(points) {
            self.pixmap.stroke_path(
                &line,
                &paint(colour),
                &Stroke { width, ..Stroke::default() },
                Transform::identity(),
                None,
            );
        }
    }

    fn trace(&self, points: &[DVec3]) -> Option<tiny_skia::Path> {
        let mut builder = PathBuilder::new();
        for point in
            points.iter().map(|&it| ((it - self.corner).xz() * self.pixels_in_metre + MARGIN).as_vec2())
        {
            if builder.is_empty() {
                builder.move_to(point.x, point.y);
            } else {
                builder.line_to(point.x, point.y);
            }
        }
        builder.finish()
    }
}

fn paint([red, green, blue, alpha]: [u8; 4]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}
