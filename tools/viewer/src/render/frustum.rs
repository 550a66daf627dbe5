//! Which boxes a view can see.

use cellstream::glam::{DMat4, DVec4, Mat4, Vec4Swizzles};
use cellstream::pack::Bounds;

/// The four sides of a view, facing inwards. Those of a perspective meet at the eye, so they leave out what is behind it.
#[derive(Debug)]
pub(super) struct Frustum([DVec4; 4]);

impl Frustum {
    pub(super) fn new(to_clip: Mat4) -> Self {
        let DMat4 { x_axis: x, y_axis: y, w_axis: w, .. } = to_clip.as_dmat4().transpose();
        Self([w + x, w - x, w + y, w - y])
    }

    /// Never false for a box that is in view; it may be true for one just past a corner.
    pub(super) fn touches(&self, bounds: Bounds) -> bool {
        let (centre, half) = (bounds.centre().extend(1.0), bounds.size() / 2.0);
        self.0.iter().all(|side| side.dot(centre) + side.xyz().abs().dot(half) >= 0.0)
    }
}
