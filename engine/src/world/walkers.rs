//! Ties the walkers of each size's crowd to the placements of their actors.

use std::time::Duration;

use cellstream_jobs::Scheduler;
use glam::{DVec3, Mat3, Vec3};

use crate::entity::{Entities, Entity, Placement};
use crate::nav::{Crowd, Gait, NavError, SizeId, Walker, WalkerId};
use crate::pack::ActorId;
use crate::paving::Paver;

/// A walker that is slower than this share of its speed keeps facing as it was.
const SHUFFLE: f64 = 0.1;

#[derive(Debug)]
pub(super) struct Walkers {
    /// By size.
    crowds: Vec<Crowd>,
    /// Scratch: those whose actors are out of play or have been moved by hand.
    strays: Vec<(WalkerId, Option<DVec3>)>,
}

fn walker_id(actor: ActorId) -> WalkerId {
    WalkerId(actor.into())
}

fn entity_of(walker: &Walker, entities: &Entities) -> Option<Entity> {
    entities.find(bytemuck::cast(walker.id().0)).filter(|&entity| entities.is_playing(entity))
}

impl Walkers {
    pub(super) fn new(sizes: usize) -> Self {
        Self { crowds: std::iter::repeat_with(Crowd::default).take(sizes).collect(), strays: Vec::new() }
    }

    pub(super) fn get(&self, actor: ActorId) -> Option<&Walker> {
        self.crowds.iter().find_map(|crowd| crowd.get(walker_id(actor)))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Walker> {
        self.crowds.iter().flat_map(Crowd::walkers)
    }

    pub(super) fn remove(&mut self, actor: ActorId) -> bool {
        self.crowds.iter_mut().any(|crowd| crowd.remove(walker_id(actor)).is_some())
    }

    /// Sending one where it is going already changes nothing.
    pub(super) fn send(
        &mut self,
        entity: Entity,
        (size, gait): (SizeId, Gait),
        target: Option<DVec3>,
        entities: &Entities,
    ) -> Result<bool, NavError> {
        let crowd = self.crowds.get_mut(usize::from(size.0)).ok_or(NavError::UnknownSize(size))?;
        let found =
            entities.id(entity).zip(entities.placement(entity)).filter(|_| entities.is_playing(entity));
        let Some((id, placement)) = found.map(|(actor, placement)| (walker_id(actor), placement)) else {
            return Ok(false);
        };
        target.map(crate::nav::check_point).transpose()?;
        crowd.add(id, placement.position, gait)?;
        if crowd.get(id).is_some_and(|walker| walker.target() != target) {
            crowd.send(id, target)?;
        }
        (0..)
            .map(SizeId)
            .zip(&mut self.crowds)
            .filter(|&(other, _)| other != size)
            .for_each(|(_, crowd)| _ = crowd.remove(id));
        Ok(true)
    }

    pub(super) fn update(
        &mut self,
        (jobs, elapsed): (&Scheduler, Duration),
        paver: &Paver,
        entities: &mut Entities,
    ) {
        for (mesh, crowd) in (0..).map_while(|size| paver.mesh(SizeId(size))).zip(&mut self.crowds) {
            let place = |walker| Some(entities.placement(entity_of(walker, entities)?)?.position);
            self.strays.extend(
                crowd
                    .walkers()
                    .iter()
                    .map(|it| (it, place(it)))
                    .filter(|(it, place)| *place != Some(it.position()))
                    .map(|(it, place)| (it.id(), place)),
            );
            for (id, place) in self.strays.drain(..) {
                // The commit puts right a place that is not finite.
                _ = place.map(|place| crowd.place(id, place)).ok_or_else(|| crowd.remove(id));
            }
            crowd.update(jobs, mesh, elapsed);
            for walker in crowd.walkers() {
                let entity = entity_of(walker, entities)
                    .filter(|&it| entities.placement(it).is_some_and(|it| it.position != walker.position()));
                if let Some(placement) = entity.and_then(|entity| entities.placement_mut(entity)) {
                    *placement = Placement::new(walker.position(), facing(walker, placement.basis));
                }
            }
        }
    }
}

/// A basis of the same scale whose z axis is the way that a walker goes.
fn facing(walker: &Walker, basis: Mat3) -> Mat3 {
    if walker.velocity().length() < SHUFFLE * walker.gait().speed {
        return basis;
    }
    // From the y axis alone, so that rounding cannot add up over many frames.
    let (ahead, height) = (walker.velocity().normalize().as_vec3(), basis.y_axis.length());
    let [wide, long] =
        [basis.x_axis, basis.z_axis].map(|axis| (axis.length() / height * 1024.0).round() / 1024.0 * height);
    Mat3::from_cols(Vec3::Y.cross(ahead) * wide.copysign(basis.determinant()), Vec3::Y * height, ahead * long)
}
