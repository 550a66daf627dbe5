//! Reads all that a host can read of a loaded group, and checks what the API promises of it.

use std::hint::black_box;

use bytemuck::{Pod, Zeroable};
use cellstream::entity::{Actors, Entity, Flag, Text};
use cellstream::glam::{Affine2, Vec3Swizzles};
use cellstream::pack::model::{Attribute, Attributes, Mesh};
use cellstream::{Asset, World};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Door {
    key: u64,
    open: Flag,
    hp: f32,
    label: Text,
}
cellstream::component!(Door = "door" { key, open, hp, label });

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Marker {}
cellstream::component!(Marker = "marker" {});

pub(crate) fn actors(world: &World, actors: Actors<'_>) {
    assert_eq!([actors.ids().len(), actors.transforms().len(), actors.models().len()], [actors.len(); 3]);
    for actor in actors.iter() {
        assert_eq!(actors.find(actor.id()).map(|found| found.name()), Some(actor.name()));
        black_box((actor.transform(), actor.model(), actor.assets(), Vec::from_iter(actor.tags())));
        black_box((actor.references(), actor.soft_references(), actor.instances(), actor.collider()));
        for component in &world.settings().components {
            for field in &component.fields {
                black_box(actor.field(&component.name, &field.name));
            }
        }
    }
}

/// Its live components, which must be those that were cooked.
pub(crate) fn entity(world: &World, entity: Entity) {
    let (entities, cooked) = (world.entities(), world.actor(entity).unwrap());
    for component in &world.settings().components {
        for field in &component.fields {
            let now = entities.field(entity, &component.name, &field.name).ok();
            // As text, since a NaN is not equal to itself.
            assert_eq!(format!("{now:?}"), format!("{:?}", cooked.field(&component.name, &field.name)));
        }
    }
    black_box((entities.placement(entity).unwrap(), entities.get(entity, world.bind::<Marker>().unwrap())));
    if let Some(door) = entities.get(entity, world.bind::<Door>().unwrap()) {
        black_box((entities.pool().text(door.label), door.open.get()));
    }
}

pub(crate) fn asset(asset: Asset<'_>) {
    assert!(asset.bytes().as_ptr().addr().is_multiple_of(16), "{asset:?} is not aligned");
    assert!(*asset.pin() == *asset.bytes());
    black_box((asset.name(), asset.links(), asset.content()));
    let follow = |link| assert!(asset.link(link).is_some(), "{link:?} of {asset:?} leads nowhere");
    if let Some(model) = asset.model() {
        black_box(model.bounds());
        model.instances().iter().for_each(|instance| follow(instance.mesh));
        let mut read = 0;
        for (position, node) in (0..).zip(model.nodes()) {
            assert!(node.parent < Some(position));
            node.skeleton.into_iter().chain(node.light).for_each(follow);
            read += node.name.len() + node.morph_weights.len() + model.instances()[node.instances].len();
        }
        assert!(read <= asset.bytes().len(), "reading the model takes more than linear time");
    }
    if let Some(skeleton) = asset.skeleton() {
        let mut is_posed = vec![false; skeleton.inverse_bind_matrices().len()];
        for &position in skeleton.parents_first() {
            assert!(skeleton.joint(position).unwrap().parent.is_none_or(|parent| is_posed[parent as usize]));
            is_posed[position as usize] = true;
        }
        assert_eq!(is_posed, vec![true; skeleton.joints().count()]);
    }
    if let Some(clip) = asset.clip() {
        for channel in clip.channels() {
            assert!(channel.is_whole() && channel.times.is_sorted() && channel.times[0] <= clip.duration());
        }
        let read: usize = clip.channels().map(|channel| channel.values.len()).sum();
        assert!(read <= asset.bytes().len(), "reading the clip takes more than linear time");
    }
    if let Some(collider) = asset.collider() {
        assert!(
            collider
                .triangles()
                .as_flattened()
                .iter()
                .all(|&at| collider.positions()[at as usize].is_finite())
        );
        black_box((collider.shape(), collider.bounds()));
    }
    black_box(asset.light());
    if let Some(material) = asset.material() {
        black_box((material.name(), material.surface()));
        for texture in material.textures() {
            follow(texture.image);
            black_box((material.texture(texture.slot).unwrap(), Affine2::from(texture.transform)));
        }
        let slots: usize = material.textures().map(|texture| texture.slot.len()).sum();
        let parameters: usize = material.parameters().map(|(name, values)| name.len() + values.len()).sum();
        assert!(
            slots.max(parameters) <= asset.bytes().len(),
            "reading the material takes more than linear time"
        );
    }
    if let Some(mips) = asset.mips() {
        let shape = mips.shape();
        for mip in mips.iter() {
            let rows =
                [shape.mip_blocks(mip.index).y, mip.size.z, shape.layers, shape.faces].map(|it| it as usize);
            assert!(mip.index < shape.mips && mip.bytes.as_ptr().addr().is_multiple_of(16));
            assert_eq!(mip.bytes.len(), mip.row_bytes * rows.iter().product::<usize>());
        }
    }
    if let Some(tile) = asset.heightfield() {
        let far = tile.vertex(tile.lattice().size - 1);
        black_box((tile.bounds(), tile.height_at(far.xz())));
    }
    if let Some(mesh) = asset.mesh() {
        mesh.primitives().filter_map(|primitive| primitive.material()).for_each(follow);
        assert!(geometry(mesh) <= asset.bytes().len(), "reading the mesh takes more than linear time");
    }
}

/// Returns a lower bound on the bytes that the mesh would take if no two parts shared any.
fn geometry(mesh: Mesh<'_>) -> usize {
    const RECORD: usize = 8;
    black_box((mesh.bounds(), mesh.morph_weights()));
    let mut read = 0;
    for primitive in mesh.primitives() {
        let (indices, vertices) = (primitive.indices(), primitive.vertex_count());
        assert!(indices.iter().all(|index| index < vertices));
        assert!(indices.count().is_multiple_of(primitive.topology().corners()));
        assert!(mesh.buffer()[primitive.index_offset()..].starts_with(indices.bytes()));
        read += indices.bytes().len() + RECORD * primitive.morph_targets().len();
        for attribute in primitive.morph_targets().chain([primitive.attributes()]).flat_map(Attributes::iter)
        {
            assert!(mesh.buffer()[attribute.offset()..].starts_with(attribute.bytes()));
            assert_eq!(values(attribute), vertices as usize);
            read += RECORD + attribute.name().len();
        }
    }
    read
}

fn values(attribute: Attribute<'_>) -> usize {
    black_box((attribute.semantic(), attribute.as_slice::<f32, 3>(), attribute.as_slice::<i8, 4>()));
    attribute.floats().map(black_box).count()
}
