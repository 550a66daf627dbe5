//! Colliders are shared objects that a host reads without any render asset.

use cellstream::glam::{DVec3, Vec3};
use cellstream::pack::{Collider, ColliderShape, Kind};
use cellstream::{Source, World};
use cellstream_cook::{BuildError, Builder, CellView, Cooker};

use crate::game::{Game, SETTINGS, activated, actor, settle};

/// A tetrahedron with a volume of 36, and one face dented in by a pyramid with a volume of 6.
const DENTED: &str =
    "v 0 0 0\nv 6 0 0\nv 0 6 0\nv 0 0 6\nv 1 1 1\nf 1 2 4\nf 1 4 3\nf 2 3 4\nf 1 3 5\nf 3 2 5\nf 2 1 5\n";

fn game_with(actors: &str) -> Game {
    let game = Game::new();
    game.write("base/rock.obj", DENTED);
    game.write("base/actors/all.toml", actors);
    game
}

fn collider_of<'a>(world: &'a World, id: &str) -> Option<Collider<'a>> {
    Some(world.asset(actor(world, id).collider()?).unwrap().collider().unwrap())
}

/// It is right only if the triangles are closed and face outwards.
fn volume(collider: Collider<'_>) -> f32 {
    let corners =
        collider.triangles().iter().map(|it| it.map(|at| collider.positions()[at as usize] + Vec3::ONE));
    corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() / 6.0
}

#[test]
fn a_server_gets_each_shape_and_nothing_to_draw() {
    let game = game_with(
        "actor = [
            { id = 'none', mesh = 'rock.obj' },
            { id = 'box', mesh = 'rock.obj', collider = 'box' },
            { id = 'hull', mesh = 'rock.obj', collider = 'hull' },
            { id = 'mesh', mesh = 'rock.obj', collider = 'mesh' },
            { id = 'other', mesh = 'models/mat.obj', collider = 'rock.obj' },
            { id = 'other hull', collider = { shape = 'hull', mesh = 'rock.obj' } },
            { id = 'wall', extent = [1, 2, 3], collider = 'box' },
            { id = 'flat', mesh = 'models/mat.obj', collider = 'hull' },
        ]",
    );
    game.cook("base");
    let mut world = World::builder(&game.jobs).without("render").mount(game.path("base.pack")).unwrap();
    world.add_source(Source::at([0.0; 3])).unwrap();
    let ready = ["box:rock.obj", "extent:1,2,3", "hull:models/mat.obj", "hull:rock.obj", "mesh:rock.obj"];
    assert_eq!(settle(&mut world), ready);
    assert!(collider_of(&world, "none").is_none());
    for (id, expected) in [
        ("box", (ColliderShape::Box, 8, 216.0)),
        ("hull", (ColliderShape::Hull, 4, 36.0)),
        ("mesh", (ColliderShape::Mesh, 5, 30.0)),
        ("other", (ColliderShape::Mesh, 5, 30.0)),
        ("other hull", (ColliderShape::Hull, 4, 36.0)),
        ("wall", (ColliderShape::Box, 8, 48.0)),
        ("flat", (ColliderShape::Hull, 4, 0.0)),
    ] {
        let collider = collider_of(&world, id).unwrap();
        assert_eq!((collider.shape(), collider.positions().len(), volume(collider)), expected, "{id}");
    }
}

#[test]
fn batches_keep_colliders_apart() {
    let rocks = |ids: [&str; 4]| {
        let colliders = ids.into_iter().zip(["hull", "hull", "none", "none"]);
        String::from_iter(
            colliders
                .map(|(id, it)| format!("[[actor]]\nid = '{id}'\nmesh = 'rock.obj'\ncollider = '{it}'\n")),
        )
    };
    let game = game_with(&rocks(["a", "b", "c", "d"]));
    game.write("base/world.toml", format!("{SETTINGS}[[transformer]]\nkind = 'batch'\nmin_count = 2"));
    game.write("base/prefabs/pile.toml", format!("packed = true\n{}", rocks(["e", "f", "g", "h"])));
    game.write(
        "base/actors/pile.toml",
        "id = 'pile'\nprefab = 'pile'\ngrid = 'inside'\noverrides.h.collider = 'hull'",
    );
    let scatter = "id = 'scree'\nmesh = 'rock.obj'\ncollider = 'box'\nlist = [[1, 0, 1], [2, 0, 2]]";
    game.write("base/actors/scree.toml", format!("[[scatter]]\n{scatter}"));
    game.cook("base");
    let world = game.world(0.0);
    for (id, copies, shape) in [
        ("batch:a", 2, Some(ColliderShape::Hull)),
        ("batch:c", 2, None),
        ("pile/#rock.obj+hull:rock.obj", 3, Some(ColliderShape::Hull)),
        ("pile/#rock.obj", 1, None),
        ("scree/0,0", 2, Some(ColliderShape::Box)),
    ] {
        assert_eq!(
            (actor(&world, id).instances().len(), collider_of(&world, id).map(|it| it.shape())),
            (copies, shape)
        );
    }
}

#[test]
fn terrain_collides_as_its_heightfield() {
    let game =
        game_with("[[terrain]]\nid = 'land'\nheightmap = 'land.raw'\nsize = [2, 2]\nheight_range = [0, 1]");
    game.write("base/land.raw", [0; 8]);
    game.cook("base");
    let world = game.world(0.0);
    assert_eq!(world.asset(actor(&world, "land/0,0").collider().unwrap()).unwrap().kind(), Kind::Heightfield);
}

#[test]
fn copies_are_stored_once() {
    let game = game_with("actor = [{ id = 'a', collider = 'a.obj' }, { id = 'b', collider = 'b.obj' }]");
    let strip = String::from_iter((0..400).map(|x| format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf -1 -2 -3\n")));
    ["base/a.obj", "base/b.obj"].into_iter().for_each(|name| game.write(name, &strip));
    let pack = game.cook("base");
    assert_eq!(pack.bounds().max, DVec3::new(399.0, 1.0, 1.0));
    let world = game.world(0.0);
    assert_eq!(actor(&world, "a").collider(), actor(&world, "b").collider());
    assert_eq!(collider_of(&world, "a").unwrap().triangles().len(), 400);
}

#[test]
fn an_add_on_makes_its_own_from_a_model_of_its_base() {
    let game = Game::new();
    game.write("winter/actors/all.toml", "id = 'sled'\nmesh = 'models/mat.obj'\ncollider = 'mesh'");
    assert_eq!(game.stored(&game.cook("winter")), ["mesh:models/mat.obj"]);
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    assert_eq!(activated(&world), ["mill", "sled"]);
    assert_eq!(collider_of(&world, "sled").unwrap().triangles().len(), 2);
}

struct Volumes;

impl Builder for Volumes {
    fn name(&self) -> &str {
        "volumes"
    }

    fn version(&self) -> u32 {
        1
    }

    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        let volumes = cell.actors().map(|actor| actor.collider(volume)).collect::<Result<Vec<_>, _>>()?;
        Ok(format!("{volumes:?}").into())
    }
}

#[test]
fn a_builder_reads_them_and_runs_again_when_they_change() {
    let game = game_with("");
    for (collider, rock, expected) in [
        ("'rock.obj'", DENTED.to_owned(), "[Some(30.0)]"),
        ("'rock.obj'", DENTED.replace("1 1 1", "1 1 2"), "[Some(24.0)]"),
        ("false", DENTED.to_owned(), "[None]"),
    ] {
        game.write("base/rock.obj", rock);
        game.write("base/actors/all.toml", format!("id = 'a'\nextent = [1, 1, 1]\ncollider = {collider}"));
        game.cook_with(Cooker::new(&game.jobs).cache(game.path("cache")).builder(Volumes), "base");
        let world = game.world(0.0);
        assert_eq!(world.assets().find(|it| it.kind() == Kind::File).unwrap().bytes(), expected.as_bytes());
    }
    game.write("base/actors/all.toml", "actor = [{ id = 'a', collider = 'rock.obj' }, { id = 'b' }]");
    let atlas = Cooker::new(&game.jobs).atlas(game.path("base")).unwrap();
    assert!(atlas.affected_by(&[game.path("base/rock.obj")]).map(|it| it.id()).eq(["a"]));
}

#[test]
fn each_mistake_is_one_error() {
    let game = Game::new();
    game.write("winter/line.obj", "v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3");
    for (keys, words) in [
        ("collider = 'hul'", "did you mean `hull`?"),
        ("collider = true", "not `true`"),
        ("collider = 'hull'", "nothing to make its `collider` from"),
        ("collider = 'lnie.obj'", "`line.obj`"),
        ("mesh = 'lnie.obj'\ncollider = 'hull'", "`line.obj`"),
        ("mesh = 'line.obj'\ncollider = 'hull'", "no triangle with an area"),
    ] {
        game.write("winter/actors/all.toml", format!("id = 'a'\n{keys}"));
        game.says(&[words]);
    }
}
