//! The placement of an actor that is on the move, rounded to a few bytes.

use glam::{I64Vec3, Mat3, Quat, Vec4};

use super::reachable;
use crate::entity::Placement;
use crate::pack::Malformed;
use crate::pack::codec::{Put, Reader, unzigzag, zigzag};
use crate::pack::sections::require;
use crate::pack::stored::Stored;

/// Steps in a metre.
const FINE: f64 = 1024.0;
/// Steps in one of a quaternion's parts. With its sign, a part fits two bytes.
const TURN: f32 = 8191.0;

/// A position to the millimetre; and a rotation, or else whole axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) struct Pose {
    position: [i64; 3],
    axes: Result<[i16; 4], Mat3>,
}

impl Pose {
    /// No pose takes more bytes.
    pub(in crate::net) const MAX_BYTES: usize = 67;
}

impl From<Placement> for Pose {
    fn from(Placement { position, basis, .. }: Placement) -> Self {
        let is_rigid =
            (basis * basis.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-4) && basis.determinant() > 0.0;
        let rotation = || Quat::from_mat3(&basis).to_array().map(|part| (part * TURN).round() as i16);
        let position = (reachable(position) * FINE).round().as_i64vec3().into();
        Self { position, axes: is_rigid.then(rotation).ok_or(basis) }
    }
}

impl From<Pose> for Placement {
    fn from(Pose { position, axes }: Pose) -> Self {
        let turn = |parts: [i16; 4]| {
            Mat3::from_quat(Quat::from_vec4(Vec4::from(parts.map(f32::from)).normalize_or(Vec4::W)))
        };
        Self::new(I64Vec3::from(position).as_dvec3() / FINE, axes.map_or_else(|basis| basis, turn))
    }
}

impl Stored for Pose {
    fn put(&self, out: &mut Vec<u8>) {
        self.position.iter().for_each(|&part| out.number(zigzag(part)));
        self.axes.is_ok().put(out);
        match &self.axes {
            Ok(rotation) => rotation.iter().for_each(|&part| out.number(zigzag(part.into()))),
            Err(basis) => out.plain(basis),
        }
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let position = [from.number()?, from.number()?, from.number()?].map(unzigzag);
        if bool::take(from)? {
            let parts: [u16; 4] = [from.number()?, from.number()?, from.number()?, from.number()?];
            return Ok(Self { position, axes: Ok(parts.map(|part| unzigzag(part.into()) as i16)) });
        }
        let basis: Mat3 = from.plain()?;
        require(basis.is_finite(), "a pose is not finite").map(|()| Self { position, axes: Err(basis) })
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;

    #[test]
    fn a_pose_is_within_a_millimetre_and_a_thousandth_of_its_placement() {
        let mut rng = fastrand::Rng::with_seed(5);
        for nth in 0..2000 {
            let mut part = || rng.f32() * 2.0 - 1.0;
            let rotation = Quat::from_xyzw(part(), part(), part(), part()).normalize();
            let scale = if nth % 2 == 0 { Vec3::ONE } else { Vec3::new(part(), part(), part()) * 3.0 };
            let position = DVec3::new(part().into(), part().into(), part().into()) * 10_f64.powi(nth % 12);
            let exact = Placement::new(position, Mat3::from_quat(rotation) * Mat3::from_diagonal(scale));
            let bytes = Pose::from(exact).to_bytes();
            let rounded = Placement::from(Pose::from_bytes(&bytes).unwrap());
            assert!(bytes.len() <= Pose::MAX_BYTES);
            assert!(
                rounded.position.abs_diff_eq(position, 1e-3) && rounded.basis.abs_diff_eq(exact.basis, 1e-3),
                "{exact:?}"
            );
        }
    }
}
