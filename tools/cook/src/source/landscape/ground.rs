//! A whole terrain, for scatters to stand on.

use cellstream::pack::Heightfield;
use glam::{DQuat, DVec2, DVec3, UVec2, Vec3Swizzles};

/// A rectangle of x and z.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub min: DVec2,
    pub max: DVec2,
}

/// The plane at height zero, or a terrain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground<'a>(pub Option<Heightfield<'a>>);

/// A place on the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub height: f64,
    pub normal: DVec3,
}

impl Ground<'_> {
    /// What a terrain covers.
    pub(super) fn region(self) -> Option<Region> {
        let field = self.0?;
        Some(Region { min: field.vertex(UVec2::ZERO).xz(), max: field.vertex(field.lattice().size - 1).xz() })
    }

    /// The triangle over `at`, as [`Heightfield::height_at`] picks it. `None` off the terrain.
    pub(super) fn footing(self, at: DVec2) -> Option<Footing> {
        let Some(field) = self.0 else { return Some(Footing { height: 0.0, normal: DVec3::Y }) };
        let (height, lattice) = (field.height_at(at)?, field.lattice());
        let steps = (at - lattice.origin.xz()) / lattice.step.xz();
        let first = steps.as_uvec2().min(lattice.size - 2);
        let along = steps - first.as_dvec2();
        let beside = first + if along.x >= along.y { UVec2::X } else { UVec2::Y };
        let [first, beside, opposite] = [first, beside, first + 1].map(|corner| field.vertex(corner));
        let normal = (beside - first).cross(opposite - first).normalize();
        Some(Footing { height, normal: normal * normal.y.signum() })
    }
}

impl Footing {
    /// The turn that takes what is upright to square with the slope.
    pub(super) fn lean(self) -> DQuat {
        DQuat::from_rotation_arc(DVec3::Y, self.normal)
    }
}
