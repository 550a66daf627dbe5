//! Random operations on the store and on a plain list of actors, which must agree after each.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::entity::{Actor, Placement};
use crate::pack::{ActorId, AssetId, Bounds};

type State = (Placement, BTreeMap<ComponentId, Vec<Value>>);

struct Twin {
    entity: Entity,
    id: ActorId,
    seat: Seat,
    scope: Scope,
    is_playing: bool,
    is_listed: bool,
    cooked: State,
    committed: State,
    now: State,
    /// A change has been committed since it was last clean.
    is_written: bool,
    /// The components that had changed when it was marked clean.
    early: BTreeSet<ComponentId>,
}

struct Run {
    rng: Rng,
    world: Settings,
    /// The cells' own settings, which number the components in reverse.
    pack: Settings,
    cells: Vec<AlignedBytes>,
    entities: Entities,
    /// The oldest first.
    twins: Vec<Twin>,
    gone: Vec<Entity>,
}

#[test]
fn the_store_agrees_with_a_plain_model() {
    for seed in 0..8 {
        let (world, mut pack) = (settings(), settings());
        pack.components.reverse();
        let mut entities =
            Entities::new(&Settings { components: world.components[..1].into(), ..settings() });
        entities.extend(&world);
        let (cells, twins, gone) = Default::default();
        let mut run = Run { rng: Rng::with_seed(seed), world, pack, cells, entities, twins, gone };
        for step in 0..600 {
            run.step();
            if step % 24 == 0 {
                run.compare();
            }
        }
    }
}

fn value(rng: &mut Rng, field: &FieldSchema) -> Value {
    let one = |rng: &mut Rng| {
        let (whole, name) = (rng.u32(..3), "é".repeat(rng.usize(..3) * 40));
        let (float, named) = (whole as f32 / 2.0, Some(&name).filter(|name| !name.is_empty()));
        match field.ty {
            FieldType::Bool => Value::Bool(whole == 1),
            FieldType::String => Value::String(name),
            FieldType::Vec2 => Value::Vec2([1.0, float]),
            FieldType::Vec3 => Value::Vec3([1.0, 2.0, float]),
            FieldType::Vec4 => Value::Vec4([1.0, 2.0, 3.0, float]),
            FieldType::DVec3 => Value::DVec3([1.0, 2.0, float.into()]),
            FieldType::Enum => Value::Enum(field.variants[whole as usize].clone()),
            FieldType::Actor | FieldType::SoftActor => Value::Actor(named.map(|it| ActorId::named(it))),
            FieldType::Asset => Value::Asset(named.map(|it| AssetId::named(it))),
            ty => Value::U32(whole).convert(&FieldSchema::new("", ty)).unwrap(),
        }
    };
    if field.is_list { Value::List((0..rng.usize(..3)).map(|_| one(rng)).collect()) } else { one(rng) }
}

/// Near the origin, or as far from there as makes the index by place wrap around.
fn position(rng: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| f64::from(rng.i32(-40..40) + 4096 * rng.i32(-9..9).pow(3) / 700)))
}

fn scoped(value: &Value, scope: Scope) -> Value {
    match value {
        Value::Actor(id) => Value::Actor(id.map(|id| id.within(scope))),
        Value::List(items) => Value::List(items.iter().map(|item| scoped(item, scope)).collect()),
        _ => value.clone(),
    }
}

fn cooked<'a>(cells: &'a [AlignedBytes], pack: &'a Settings, seat: Seat) -> Actor<'a> {
    Actors::open(&cells[seat.cell.index()], pack).unwrap().get(seat.row as usize).unwrap()
}

impl Run {
    fn step(&mut self) {
        match self.rng.u32(..40) {
            _ if self.twins.is_empty() => self.add(),
            0 if self.twins.len() < 20 => self.add(),
            1..4 => self.commit(),
            4 => {
                let mut column = self.entities.column_mut(bind::<Health>());
                for (entity, health) in column.iter_mut().filter(|_| self.rng.bool()) {
                    health.hp += 1.0;
                    let twin = self.twins.iter_mut().find(|twin| twin.entity == entity).unwrap();
                    twin.now.1.insert(HEALTH, vec![Value::F32(health.hp)]);
                }
            }
            5 => {
                for (entity, placement) in self.entities.placements_mut().iter_mut() {
                    placement.position.x += f64::from(self.rng.u8(..2)) * 9.0;
                    self.twins.iter_mut().find(|twin| twin.entity == entity).unwrap().now.0 = *placement;
                }
            }
            6..9 => {
                let twin = self.twins.remove(self.rng.usize(..self.twins.len()));
                self.entities.remove(twin.entity);
                self.gone.push(twin.entity);
            }
            _ => self.change_one(),
        }
    }

    fn add(&mut self) {
        let Self { rng, pack, .. } = self;
        let first = rng.usize(..40);
        let actors = Vec::from_iter((first..first + rng.usize(1..20)).map(|name| {
            let row = |(id, schema): (u32, &ComponentSchema)| {
                let values = schema.fields.iter().map(|field| value(rng, field)).collect();
                rng.bool().then_some((ComponentId(id), values))
            };
            let components: Components = (0..).zip(&pack.components).filter_map(row).collect();
            (name.to_string(), position(rng), components)
        }));
        let seat = Seat { cell: CellId(self.cells.len() as u32), row: rng.u32(..2) };
        let scope = Scope::of_owner(["", "annex"][rng.usize(..2)]);
        self.cells.push(cell(pack, &actors));
        let columns = crate::pack::CellColumns::open(&self.cells[seat.cell.index()]).unwrap();
        let (run, mut added) = (Actors::new(columns, pack, seat.row as usize..15), Vec::new());
        self.entities.add(run, scope, seat, |entity| added.push(entity));
        assert_eq!(added.len(), run.len());
        for ((entity, actor), row) in added.into_iter().zip(run.iter()).zip(seat.row..) {
            let (_, position, components) = actors.iter().find(|(name, ..)| name == actor.name()).unwrap();
            assert_eq!(&Vec::from_iter(actor.values()), components);
            let components = components.iter().map(|(id, values)| {
                (ComponentId(3 - id.0), values.iter().map(|value| scoped(value, scope)).collect())
            });
            let now: State = (Placement::at(*position), components.collect());
            self.twins.push(Twin {
                entity,
                id: actor.id().within(scope),
                seat: Seat { row, ..seat },
                scope,
                is_playing: false,
                is_listed: true,
                cooked: now.clone(),
                committed: now.clone(),
                now,
                is_written: false,
                early: BTreeSet::new(),
            });
        }
    }

    fn change_one(&mut self) {
        let Self { rng, entities, .. } = self;
        let twin = rng.choice(&mut self.twins).unwrap();
        let (entity, id) = (twin.entity, ComponentId([0, 1, 3][rng.usize(..3)]));
        let schema = &self.world.components[id.index()];
        let nth = rng.usize(..schema.fields.len());
        let (field, has) = (&schema.fields[nth], twin.now.1.contains_key(&id));
        let (value, placement) = (value(rng, field), Placement::at(position(rng)));
        let set =
            |state: &mut State| state.1.get_mut(&id).into_iter().for_each(|row| row[nth] = value.clone());
        match rng.u32(..24) {
            0..6 => {
                twin.is_playing = rng.u32(..4) > 0;
                entities.set_playing(entity, twin.is_playing);
            }
            6..14 => {
                assert_eq!(entities.set_field(entity, &schema.name, &field.name, &value).is_ok(), has);
                set(&mut twin.now);
            }
            14 | 15 => {
                assert_eq!(entities.restore_field(entity, id, nth, &value), has);
                [&mut twin.now, &mut twin.committed].into_iter().for_each(set);
            }
            16 | 17 => {
                twin.now.0 = if rng.u32(..4) == 0 { Placement::at(DVec3::INFINITY) } else { placement };
                *entities.placement_mut(entity).unwrap() = twin.now.0;
            }
            18 => {
                entities.restore_placement(entity, placement);
                (twin.now.0, twin.committed.0) = (placement, placement);
            }
            19 | 20 => {
                let only = rng.bool().then_some(id);
                let name = only.map(|only: ComponentId| &self.world.components[only.index()].name);
                let was = (cooked(&self.cells, &self.pack, twin.seat), twin.scope);
                entities.revert(entity, was, |schema| name.is_none_or(|name| *name == schema.name));
                twin.is_written = true;
                let reverted = twin.cooked.1.iter().filter(|&(&id, _)| only.is_none_or(|only| only == id));
                twin.now.1.extend(reverted.map(|(&id, row)| (id, row.clone())));
            }
            21 | 22 => {
                entities.mark_clean(entity);
                twin.early.extend(twin.now.1.keys().filter(|id| twin.now.1[id] != twin.committed.1[id]));
                (twin.committed.1, twin.is_written) = (twin.now.1.clone(), false);
            }
            _ => {
                entities.unlist(entity);
                twin.is_listed = false;
            }
        }
    }

    fn commit(&mut self) {
        self.entities.commit();
        for twin in self.twins.iter_mut().filter(|twin| !twin.now.0.is_finite()) {
            twin.now.0 = twin.committed.0;
        }
        self.expect(self.entities.moved().to_vec(), |twin| twin.now.0 != twin.committed.0);
        for id in (0..4).map(ComponentId) {
            let has_changed =
                |it: &Twin| it.now.1.get(&id) != it.committed.1.get(&id) || it.early.contains(&id);
            self.expect(self.entities.table(id).changed.clone(), has_changed);
        }
        for twin in &mut self.twins {
            twin.is_written |= twin.now.1 != twin.committed.1;
            (twin.committed, twin.early) = (twin.now.clone(), BTreeSet::new());
        }
    }

    /// `found` are those of which `holds` is true, once each.
    #[track_caller]
    fn expect(&self, found: impl IntoIterator<Item = Entity>, holds: impl Fn(&Twin) -> bool) {
        let mut expected = Vec::from_iter(self.twins.iter().filter(|it| holds(it)).map(|it| it.entity));
        let mut found = Vec::from_iter(found);
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }

    fn compare(&mut self) {
        let (centre, radius) =
            (position(&mut self.rng), [10.0, 40.0, 5e3, f64::INFINITY][self.rng.usize(..4)]);
        let (entities, bounds) = (&self.entities, Bounds::around(centre, DVec3::new(radius, 1e5, 20.0)));
        let filed = |twin: &Twin| (twin.is_playing && twin.is_listed).then_some(twin.committed.0.position);
        self.expect(entities.within(centre, radius), |it| {
            filed(it).is_some_and(|at| at.distance(centre) <= radius)
        });
        self.expect(entities.inside(bounds), |it| {
            filed(it).is_some_and(|at| at.clamp(bounds.min, bounds.max) == at)
        });
        self.expect(entities.all().to_vec(), |_| true);
        let written = entities.all().iter().copied().filter(|&entity| entities.is_written(entity));
        self.expect(written, |twin| twin.is_written || twin.now.1 != twin.committed.1);
        self.expect(entities.placements().owners().to_vec(), |twin| twin.is_playing);
        let markers = entities.column(bind::<Marker>()).iter().map(|(entity, _)| entity);
        self.expect(markers, |twin| twin.is_playing && twin.now.1.contains_key(&ComponentId(2)));
        let ids = entities.placements().owners().iter().map(|&entity| entities.id(entity).unwrap());
        assert_eq!(Vec::from_iter(ids), entities.ids());
        assert!(
            self.gone
                .iter()
                .all(|&entity| !entities.contains(entity) && entities.placement(entity).is_none())
        );
        self.twins.iter().for_each(|twin| self.compare_one(twin));
    }

    fn compare_one(&self, twin: &Twin) {
        let (entities, entity) = (&self.entities, twin.entity);
        let newest = self.twins.iter().rfind(|other| other.id == twin.id && other.is_listed);
        assert_eq!(entities.find(twin.id), newest.map(|it| it.entity));
        assert_eq!((entities.id(entity), entities.seat(entity)), (Some(twin.id), Some(twin.seat)));
        assert_eq!(entities.placement(entity), Some(&twin.now.0));
        assert_eq!(entities.is_displaced(entity), twin.now.0 != twin.committed.0 && twin.now.0.is_finite());
        let hp = entities.column(bind::<Health>()).get(entity).map(|health| vec![Value::F32(health.hp)]);
        assert_eq!(hp.as_ref(), twin.now.1.get(&HEALTH).filter(|_| twin.is_playing));

        let (mut differences, actor) = (BTreeMap::new(), cooked(&self.cells, &self.pack, twin.seat));
        entities.for_each_difference(
            entity,
            (actor, twin.scope),
            |schema| schema.persist,
            |id, nth, value| {
                assert!(differences.insert((id, nth), value).is_none());
            },
        );
        for (id, schema) in (0..).map(ComponentId).zip(&self.world.components) {
            for (nth, field) in schema.fields.iter().enumerate() {
                let [now, cooked] =
                    [&twin.now, &twin.cooked].map(|state| state.1.get(&id).map(|row| &row[nth]));
                assert_eq!(entities.field(entity, &schema.name, &field.name).ok().as_ref(), now);
                assert_eq!(differences.get(&(id, nth)), now.filter(|_| schema.persist && now != cooked));
            }
        }
    }
}
