//! Models and their parts: objects that a renderer and an animator read in place.
//!
//! A [`Model`] places meshes, skeletons and lights, a [`Mesh`] draws with materials, and a [`Material`] samples images. Each is
//! an object of its own and holds no ids, only a [`LinkIndex`] for each object that it needs. Reading never
//! allocates. Each view has an owned description that encodes it; `docs/models.md` describes the bytes.

mod attribute;
mod clip;
mod encoding;
mod instances;
mod light;
mod material;
mod mesh;
mod mips;
mod node;
mod primitive;
mod skeleton;
#[cfg(test)]
mod tests;
mod texel;
mod texture;

pub use attribute::{Attribute, AttributeDescription, Scalar, ScalarType, Semantic, VertexFormat};
pub use clip::{Channel, Clip, Interpolation, Property};
pub use encoding::LinkIndex;
pub use instances::{Instance, Model, ModelDescription};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material, MaterialDescription, Surface};
pub use mesh::{Mesh, MeshDescription};
pub use mips::{Mip, Mips, TextureShape};
pub use node::{Node, NodeId, Pose};
pub use primitive::{Attributes, Indices, Primitive, PrimitiveDescription, Topology};
pub use skeleton::{Joint, Skeleton, SkeletonDescription};
pub use texel::TexelFormat;
pub use texture::{ColorSpace, Filter, MipFilter, Sampler, Texture, TextureTransform, Wrap};
