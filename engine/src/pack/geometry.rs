//! Boxes and transforms as they are stored.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Mat4, Vec3, Vec3Swizzles};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub min: DVec3,
    /// The corner with the highest coordinates.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds nothing: its union with any other is that other.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box that reaches `half_size` to each side of `centre`.
    pub fn around(centre: DVec3, half_size: DVec3) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    /// The box that holds `point` alone.
    pub fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    /// Whether the box holds no point at all.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The length of each side.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it meets another in x and z, at whatever heights.
    #[inline]
    pub fn overlaps_in_plan(&self, other: &Self) -> bool {
        (self.min.xz().cmple(other.max.xz()) & other.min.xz().cmple(self.max.xz())).all()
    }

    /// The part of the box that is no further than `reach` from the origin along any axis.
    pub(crate) fn clamped(self, reach: f64) -> Self {
        Self { min: self.min.max(DVec3::splat(-reach)), max: self.max.min(DVec3::splat(reach)) }
    }

    /// The smallest box that holds this one after `transform`.
    #[must_use]
    pub fn transformed(self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::around(transform.transform_point3(self.centre()), transform.matrix3.abs() * self.size() / 2.0)
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Bounds>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

/// A 3 by 4 matrix in columns, ready to upload as instance data.
///
/// A matrix keeps the shear that nested scales and rotations can produce.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// Where the x, y and z axes go: rotation, scale and shear.
    pub axes: [Vec3; 3],
    /// Where the origin goes, in metres.
    pub translation: Vec3,
}

impl From<DAffine3> for Transform {
    fn from(affine: DAffine3) -> Self {
        let [x, y, z, translation] = affine.to_cols_array_2d().map(|column| DVec3::from(column).as_vec3());
        Self { axes: [x, y, z], translation }
    }
}

impl From<Transform> for DAffine3 {
    fn from(Transform { axes: [x, y, z], translation }: Transform) -> Self {
        Self::from_cols(x.into(), y.into(), z.into(), translation.into())
    }
}

impl From<Transform> for Mat4 {
    fn from(Transform { axes: [x, y, z], translation }: Transform) -> Self {
        Self::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), translation.extend(1.0))
    }
}
