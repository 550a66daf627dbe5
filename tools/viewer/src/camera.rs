//! Where the world is seen from. Its matrices have no translation: the eye is subtracted in `f64` first.

use std::f64::consts::FRAC_PI_2;

use cellstream::glam::camera::rh::{proj::directx, view};
use cellstream::glam::{DQuat, DVec2, DVec3, Mat4, UVec2, Vec3, Vec3Swizzles};

/// From the bottom of the view to its top, in radians.
const ANGLE: f64 = 60_f64.to_radians();
/// The nearest that is drawn, in metres. There is no farthest.
const NEAR: f32 = 0.1;
/// Looking straight up or down would leave the view's own up undefined.
const STEEPEST: f64 = FRAC_PI_2 - 1e-3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub eye: DVec3,
    /// To the left of -z, in radians.
    yaw: f64,
    /// Above the horizon, in radians.
    pitch: f64,
}

impl Camera {
    pub(crate) fn looking(eye: DVec3, target: DVec3) -> Self {
        let ahead = (target - eye).normalize_or(DVec3::NEG_Z);
        let yaw = if ahead.xz() == DVec2::ZERO { 0.0 } else { (-ahead.x).atan2(-ahead.z) };
        Self { eye, yaw, pitch: ahead.y.atan2(ahead.xz().length()).clamp(-STEEPEST, STEEPEST) }
    }

    /// Turns to the right by x, and up by y.
    pub(crate) fn turn(&mut self, radians: DVec2) {
        self.yaw -= radians.x;
        self.pitch = (self.pitch + radians.y).clamp(-STEEPEST, STEEPEST);
    }

    /// From its own axes to the world's, as if it were level.
    pub(crate) fn heading(&self) -> DQuat {
        DQuat::from_rotation_y(self.yaw)
    }

    /// From its own axes to the world's.
    pub(crate) fn rotation(&self) -> DQuat {
        self.heading() * DQuat::from_rotation_x(self.pitch)
    }

    pub(crate) fn ahead(&self) -> DVec3 {
        self.rotation() * DVec3::NEG_Z
    }

    /// From offsets from the eye to clip space. Depth falls from 1 to 0, which keeps it precise far away.
    pub(crate) fn to_clip(self, size: UVec2) -> Mat4 {
        directx::perspective_infinite_reverse(ANGLE as f32, size.x as f32 / size.y as f32, NEAR)
            * view::look_to_mat4(Vec3::ZERO, self.ahead().as_vec3(), Vec3::Y)
    }
}

/// How many pixels a metre covers at a distance of one, in a view of this size.
pub(crate) fn resolution(size: UVec2) -> f64 {
    f64::from(size.y) / (2.0 * (ANGLE / 2.0).tan())
}
