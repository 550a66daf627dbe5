//! The second pass: a tile's actors and ground, and the cell's group that they become.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DVec2, DVec3};

use super::draft::Draft;
use super::ground::Ground;
use super::survey::check_spot;
use super::{Blueprint, Fault, Landmark, Maker, Site, TileError, TileId};
use crate::entity::Placement;
use crate::pack::write::{MAX_GROUP_BYTES, encode_cell};
use crate::pack::{ActorId, AssetId, Bounds, Heightfield, Kind, Lattice, Object, encode_group};

/// What [`Generator::build`](super::Generator::build) fills. Places are in the world's space.
///
/// Its methods take names within the tile. An actor's whole name starts with the tile's coordinates, as in
/// `3,-2/oak7`, and saves know it by that: derive it from nothing that may change, such as a running count.
#[derive(Debug)]
pub struct Tile<'a> {
    maker: &'a Maker,
    site: Site,
    bounds: Bounds,
    landmarks: &'a [Landmark],
    actors: Vec<Draft>,
    /// By the id of each one's name alone: a position in `actors`.
    positions: HashMap<ActorId, usize>,
    copies: usize,
    ground: Option<(Lattice, Vec<u16>)>,
}

impl<'a> Tile<'a> {
    /// The most actors in a tile.
    pub const MAX_ACTORS: usize = 1 << 18;
    /// The most copies in all its batches.
    pub const MAX_COPIES: usize = 1 << 20;
    /// The name of the actor that has its ground.
    pub const GROUND: &'static str = "ground";

    pub(super) fn new(maker: &'a Maker, site: Site, bounds: Bounds, landmarks: &'a [Landmark]) -> Self {
        let (actors, positions) = Default::default();
        Self { maker, site, bounds, landmarks, actors, positions, copies: 0, ground: None }
    }

    /// Where it is.
    pub fn site(&self) -> Site {
        self.site
    }

    /// What its survey has registered. Each becomes an actor, with its kind as a tag and its ties as soft references:
    /// the one that is [placed](Self::place) under its [name](Landmark::local_name), or else a bare one.
    pub fn landmarks(&self) -> &'a [Landmark] {
        self.landmarks
    }

    /// Surveys another tile, such as to lay a road towards it.
    pub fn survey(&self, tile: TileId) -> Result<Vec<Landmark>, Fault> {
        self.maker.try_survey(tile)
    }

    /// The world's id for an actor of this tile, for a field or a reference.
    pub fn id_of(&self, name: &str) -> ActorId {
        ActorId::named(&self.site.tile.name_of(name)).within(self.maker.scope)
    }

    /// Adds an actor, whose origin must be within the tile.
    pub fn place(
        &mut self,
        name: &str,
        placement: Placement,
        blueprint: &Blueprint,
    ) -> Result<(), TileError> {
        self.check(name, &placement)?;
        let actor = self.draft(name, placement.into(), blueprint)?;
        if let Some(prefab) = &blueprint.prefab {
            let unlisted = || TileError::UnlistedPrefab { name: name.into(), prefab: prefab.clone() };
            let children = self.maker.prefab(prefab).ok_or_else(unlisted)?.children(&actor, self.maker.scope);
            children.into_iter().try_for_each(|child| self.add(child))?;
        }
        self.add(actor)
    }

    /// Adds an instance batch: one actor that draws its model at each of `copies`. With none it adds nothing.
    pub fn batch(
        &mut self,
        name: &str,
        copies: impl IntoIterator<Item = Placement>,
        blueprint: &Blueprint,
    ) -> Result<(), TileError> {
        if blueprint.prefab.is_some() {
            return Err(TileError::BatchedPrefab(name.into()));
        }
        let origin = self.origin();
        let relative = |copy: Placement| {
            self.check(name, &copy).map(|()| Placement::new(copy.position - origin, copy.basis).into())
        };
        let instances: Vec<_> =
            copies.into_iter().take(Self::MAX_COPIES + 1).map(relative).collect::<Result<_, _>>()?;
        let actor = Draft { instances, ..self.draft(name, DAffine3::from_translation(origin), blueprint)? };
        if actor.instances.is_empty() { Ok(()) } else { self.add(actor) }
    }

    /// Covers the tile with a heightfield of `squares` by `squares`, sampled from `height` over x and z.
    ///
    /// Heights are stored in 16 bits across `heights`. Tiles that give the same three arguments have the same
    /// vertices along their common edge, to the bit. `squares` must divide 1,024 times the tile's size, as any power
    /// of two up to 1,024 does.
    pub fn ground(
        &mut self,
        squares: u32,
        heights: RangeInclusive<f64>,
        height: impl FnMut(DVec2) -> f64,
    ) -> Result<(), TileError> {
        let ground = Ground::new(self.site, squares, &heights)?;
        let (samples, id) = (ground.samples(height)?, self.ground_id());
        let actor = self.draft(
            Self::GROUND,
            DAffine3::from_translation(ground.lattice.origin),
            &Blueprint::new().collider(id),
        )?;
        self.add(Draft { assets: vec![id], ..actor })?;
        self.ground = Some((ground.lattice, samples));
        Ok(())
    }

    /// The height of its [ground](Self::ground) over a point, as [`World::terrain_height`](crate::World::terrain_height)
    /// will give it.
    pub fn height_at(&self, point: DVec2) -> Option<f64> {
        self.heightfield()?.height_at(point)
    }

    /// The bytes of the cell's group.
    pub(super) fn finish(mut self) -> Result<Vec<u8>, TileError> {
        let (scope, ground_id) = (self.maker.scope, self.ground_id());
        for landmark in self.landmarks {
            let own = landmark.id.within(scope);
            if !self.positions.contains_key(&own) {
                self.place(landmark.local_name(), Placement::at(landmark.position), &Blueprint::new())?;
            }
            let actor = &mut self.actors[self.positions[&own]];
            actor.tags.extend((!actor.tags.contains(&landmark.kind)).then(|| landmark.kind.clone()));
            actor.soft_references.extend(landmark.ties.iter().map(|tie| tie.id));
        }
        self.actors.iter_mut().for_each(|actor| actor.redirect(|id| id.within(scope)));

        let links: HashSet<_> =
            self.actors.iter().flat_map(Draft::links).filter(|&id| id != ground_id).collect();
        let mut links = Vec::from_iter(links);
        links.sort_unstable();
        let actors = Vec::from_iter(self.actors.iter().map(Draft::description));
        let (cell, heights) = (
            encode_cell(&self.maker.settings, self.origin(), &actors),
            self.heightfield().map(|it| it.encode()),
        );
        let name = format!("{}:{}", self.maker.name, self.site.tile);
        let ground_name = format!("{name}/{}", Self::GROUND);
        let own = Object {
            id: AssetId::of(Kind::Cell, &name),
            kind: Kind::Cell,
            name: &name,
            links: &links,
            bytes: &cell,
        };
        let ground = heights.as_deref().map(|bytes| Object {
            id: ground_id,
            kind: Kind::Heightfield,
            name: &ground_name,
            links: &[],
            bytes,
        });
        let group = encode_group(&Vec::from_iter([own].into_iter().chain(ground)));
        let most = MAX_GROUP_BYTES as usize;
        if group.len() <= most { Ok(group) } else { Err(TileError::TooMany { what: "bytes", most }) }
    }

    fn check(&self, name: &str, placement: &Placement) -> Result<(), TileError> {
        let position = placement.position;
        check_spot(self.site, name, position)?;
        if !placement.is_finite() {
            return Err(TileError::NotFinite(name.into()));
        }
        let is_astray = self.maker.is_3d() && !(self.bounds.min.y..=self.bounds.max.y).contains(&position.y);
        if is_astray { Err(TileError::Outside { name: name.into(), position }) } else { Ok(()) }
    }

    fn draft(&self, name: &str, transform: DAffine3, blueprint: &Blueprint) -> Result<Draft, TileError> {
        let draft = Draft::of(blueprint, name, &self.maker.settings)?;
        Ok(Draft { name: self.site.tile.name_of(name), transform, ..draft })
    }

    fn add(&mut self, actor: Draft) -> Result<(), TileError> {
        if self.actors.len() == Self::MAX_ACTORS {
            return Err(TileError::TooMany { what: "actors", most: Self::MAX_ACTORS });
        }
        if self.copies + actor.instances.len() > Self::MAX_COPIES {
            return Err(TileError::TooMany { what: "copies in batches", most: Self::MAX_COPIES });
        }
        let id = ActorId::named(&actor.name);
        if self.positions.contains_key(&id) {
            return Err(TileError::Twice(actor.name.split_once('/').map_or("", |(_, local)| local).into()));
        }
        self.positions.insert(id, self.actors.len());
        self.copies += actor.instances.len();
        self.actors.push(actor);
        Ok(())
    }

    fn origin(&self) -> DVec3 {
        self.bounds.centre()
    }

    fn heightfield(&self) -> Option<Heightfield<'_>> {
        self.ground.as_ref().and_then(|(lattice, samples)| Heightfield::new(lattice, samples).ok())
    }

    /// It covers the seed, since a host may take an asset's id to stand for its bytes.
    fn ground_id(&self) -> AssetId {
        let Site { seed, tile, .. } = self.site;
        self.maker.scope.apply(AssetId::of(Kind::Heightfield, &format!("{tile}/{seed}")))
    }
}
