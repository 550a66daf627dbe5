//! What a run does with its sources.

use std::f64::consts::TAU;

use cellstream::glam::{DVec2, DVec3, Vec3Swizzles};
use cellstream::pack::GridId;
use cellstream::{Motion, SourceError};

use super::{Run, STATES};
use crate::oracle::{Lobe, Viewer};

impl Run<'_> {
    pub(super) fn anywhere(&mut self) -> DVec3 {
        let ground = (DVec2::new(self.rng.f64(), self.rng.f64()) * 1.4 - 0.2) * self.stage.town.width();
        ground.extend(self.rng.f64() * 100.0 - 50.0).xzy()
    }

    fn viewer(&mut self) -> Viewer {
        let (at, rng) = (self.anywhere(), &mut self.rng);
        let lobes = Vec::from_iter((0..rng.usize(..5).saturating_sub(2)).map(|_| Lobe {
            angle: if rng.bool() { 360.0 } else { 360.0 - rng.f64() * 359.0 },
            yaw: rng.f64() * 720.0,
            offset: DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 40.0 - 20.0,
            range_scale: rng.f64() * 1.5,
        }));
        Viewer {
            yaw: rng.f64() * 360.0,
            enabled: rng.u8(..10) > 0,
            range: rng.bool().then(|| rng.f64() * 120.0),
            range_scale: if rng.bool() { 1.0 } else { rng.f64() * 1.5 },
            state: STATES[rng.usize(..4)],
            resolution: [0.0, 100.0, 400.0, 2000.0][rng.usize(..4)],
            priority: rng.i32(-1..2),
            only_grid: (rng.u8(..5) == 0).then(|| GridId(rng.u32(..2))),
            only_proxies: (rng.u8(..4) == 0).then(|| (2..6).filter(|_| rng.bool()).map(GridId).collect()),
            lobes,
            ..Viewer::at(at)
        }
    }

    pub(super) fn place_source(&mut self) {
        let (viewer, nth, goal) = (self.viewer(), self.rng.usize(..3), self.anywhere());
        let source = if self.rng.bool() { viewer.source().goal(goal) } else { viewer.source() };
        if let Some(&id) = self.sources.get(nth) {
            self.oracle.replace(nth, viewer, &self.host.world);
            self.host.world.set_source(id, source).unwrap();
        } else {
            self.oracle.viewers.push(viewer);
            self.sources.push(self.host.add(source));
        }
    }

    /// Takes a step, which may be shorter or longer than a margin, or teleports.
    pub(super) fn move_source(&mut self) {
        let Some(nth) = self.rng.choice(0..self.sources.len()) else { return };
        let step = DVec2::from_angle(self.rng.f64() * TAU).extend(0.2).xzy() * self.rng.f64() * 20.0;
        let old = self.oracle.viewers[nth].clone();
        let at = if self.rng.u8(..5) == 0 { self.anywhere() } else { old.at + step };
        self.oracle.replace(nth, Viewer { at, ..old }, &self.host.world);
        let velocity = step * f64::from(self.rng.u8(..4));
        self.host.world.move_source(self.sources[nth], Motion::to(at).velocity(velocity)).unwrap();
    }

    pub(super) fn prepare_or_commit(&mut self) {
        let Some(nth) = self.rng.choice(0..self.sources.len()) else { return };
        let (id, prepared, next) = (self.sources[nth], self.oracle.destinations.remove(&nth), self.viewer());
        let world = &mut self.host.world;
        match (prepared, self.rng.u8(..4)) {
            (Some(viewer), 0) => assert_eq!(world.cancel_destination(id), Ok(viewer.source())),
            (Some(viewer), 1 | 2) => {
                self.oracle.replace(nth, viewer, world);
                world.commit_source(id).unwrap();
            }
            (None, 0) => assert_eq!(world.commit_source(id), Err(SourceError::NotPrepared)),
            _ => {
                world.prepare_source(id, next.source()).unwrap();
                self.oracle.destinations.insert(nth, next);
            }
        }
    }

    pub(super) fn remove_source(&mut self) {
        if let Some(id) = self.sources.pop() {
            self.oracle.viewers.pop();
            self.oracle.destinations.remove(&self.sources.len());
            assert!(self.host.world.remove_source(id).is_some());
        }
    }
}
