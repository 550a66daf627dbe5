//! The sun, and the map of the shadows that it casts around the camera.

use cellstream::glam::camera::rh::{proj::directx, view};
use cellstream::glam::{DVec3, Mat4, Vec3};

use crate::camera::Camera;

/// Towards the sun. It has a length of one.
pub(super) const SUN: Vec3 = Vec3::new(-0.6, 0.64, 0.48);
/// The side of the shadow map, in texels.
pub(super) const SHADOW_SIDE: u32 = 2048;
/// The side of one of its texels, in metres.
pub(super) const SHADOW_TEXEL: f32 = 0.15;
/// How far the map reaches towards the sun and away from it, in metres.
const DEPTH: f32 = 1000.0;

/// From offsets from the eye to the shadow map's clip space. Its depth falls with distance, as the camera's does.
pub(super) fn to_shadow(camera: &Camera) -> Mat4 {
    let (texel, half) = (f64::from(SHADOW_TEXEL), SHADOW_SIDE as f32 * SHADOW_TEXEL / 2.0);
    let to_sun = view::look_to_mat4(Vec3::ZERO, -SUN, Vec3::Y);
    let across = |point: DVec3| to_sun.as_dmat4().transform_vector3(point);
    // The map moves by whole texels of the world, or the edges of shadows would crawl.
    let centre = (across(camera.eye + camera.ahead() * f64::from(half) * 0.7) / texel).round() * texel;
    let shift = Mat4::from_translation((across(camera.eye) - centre).as_vec3());
    directx::orthographic(-half, half, -half, half, DEPTH, -DEPTH) * shift * to_sun
}
