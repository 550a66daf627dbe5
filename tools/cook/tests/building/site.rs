//! A world with a few models, beside its pack and its cache.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::fs;
use std::path::PathBuf;

use cellstream::entity::Actors;
use cellstream::glam::{DAffine3, DVec3};
use cellstream::jobs::Scheduler;
use cellstream::pack::model::Semantic;
use cellstream::pack::{AssetId, CellId, Kind, Object, Pack};
use cellstream_cook::{Cooked, Cooker};
use tempfile::TempDir;

pub(crate) const ROCK_TRIANGLES: usize = 2 * 32 * 64;

pub(crate) struct Site(TempDir);

pub(crate) fn jobs(workers: usize) -> Scheduler {
    Scheduler::builder().workers(workers).build().unwrap()
}

/// A lumpy ball of about 5 m radius.
fn rock() -> String {
    let mut text = String::from("mtllib all.mtl\nusemtl red\n");
    for (row, column) in (0..=32).flat_map(|row| (0..64).map(move |column| (row, column))) {
        let (down, round) = (PI * (f64::from(row) + 0.1) / 32.2, PI * f64::from(column) / 32.0);
        let radius = 5.0 + 0.6 * (4.0 * down).sin() * (3.0 * round).cos();
        let at = DVec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin()) * radius;
        text += &format!("v {} {} {}\n", at.x, at.y, at.z);
    }
    for (row, column) in (0..32).flat_map(|row| (0..64).map(move |column| (row, column))) {
        let [a, b] = [column, (column + 1) % 64].map(|column| 1 + row * 64 + column);
        text += &format!("f {a} {b} {}\nf {a} {} {}\n", b + 64, b + 64, a + 64);
    }
    text
}

impl Site {
    /// `rock.obj` is red. `mat.obj` is a square of 20 m, blue where x is negative and green elsewhere.
    pub(crate) fn new(settings: &str, actors: &str) -> Self {
        let site = Self(TempDir::new().unwrap());
        site.write("world.toml", settings);
        site.actors(actors);
        site.write("rock.obj", rock());
        site.write("all.mtl", "newmtl red\nKd 0.8 0.1 0.1\nnewmtl halves\nKd 1 1 1\nmap_Kd halves.png\n");
        let corners = "v -10 0 -10\nv -10 0 10\nv 10 0 10\nv 10 0 -10\nvt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\n";
        site.write("mat.obj", format!("mtllib all.mtl\nusemtl halves\n{corners}f 1/1 2/2 3/3 4/4\n"));
        site.paint([0, 0, 255]);
        site
    }

    pub(crate) fn paint(&self, left: [u8; 3]) {
        let image =
            image::RgbImage::from_fn(128, 128, |x, _| image::Rgb(if x < 64 { left } else { [0, 255, 0] }));
        image.save(self.path("world/halves.png")).unwrap();
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path("world").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Each line is the keys of one actor.
    pub(crate) fn actors(&self, lines: &str) {
        let tables: String = lines.lines().map(|keys| format!("{{ {keys} }},\n")).collect();
        self.write("actors/all.toml", format!("actor = [\n{tables}]"));
    }

    pub(crate) fn cook_with(&self, cooker: Cooker<'_>) -> (Cooked, Pack) {
        let cooked =
            cooker.cook(self.path("world"), self.path("pack")).unwrap_or_else(|error| panic!("{error}"));
        let pack = Pack::open(self.path("pack")).unwrap();
        pack.verify(&jobs(0), drop).unwrap();
        (cooked, pack)
    }

    pub(crate) fn cook(&self) -> (Cooked, Pack) {
        self.cook_with(Cooker::new(&jobs(0)).cache(self.path("cache")))
    }

    #[track_caller]
    pub(crate) fn refuses(&self, cooker: Cooker<'_>, words: &str) {
        let said = cooker.cook(self.path("world"), self.path("pack")).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
    }

    /// The index names every segment by its hash, so it stands for the whole pack.
    pub(crate) fn index(&self) -> Vec<u8> {
        let files = walkdir::WalkDir::new(self.path("pack")).into_iter().flatten();
        let mut indices = files.filter(|file| file.file_name().to_string_lossy().contains("index"));
        fs::read(indices.next().unwrap().path()).unwrap()
    }
}

/// Cells built and skipped, for each builder.
pub(crate) fn counts(cooked: &Cooked) -> Vec<(usize, usize)> {
    cooked.builds.iter().map(|count| (count.built, count.skipped)).collect()
}

pub(crate) fn is_proxy(pack: &Pack, cell: CellId) -> bool {
    pack.cell(cell).place.is_some_and(|place| pack.settings().grids[place.grid.index()].is_proxy())
}

pub(crate) fn with_actors<R>(pack: &Pack, cell: CellId, visit: impl FnOnce(Actors<'_>) -> R) -> R {
    pack.read(pack.cell(cell).group, |all| visit(Actors::open(all[0].bytes, pack.settings()).unwrap()))
        .unwrap()
}

/// Shows `visit` every object that is resident when `cell` is.
pub(crate) fn resident(pack: &Pack, cell: CellId, mut visit: impl FnMut(&Object<'_>)) {
    let mut groups = vec![pack.cell(cell).group];
    while let Some(group) = groups.pop() {
        groups.extend(pack.group(group).needs);
        pack.read(group, |objects| objects.iter().for_each(&mut visit)).unwrap();
    }
}

/// All that a renderer would draw for `cell`, in the world's space.
pub(crate) fn triangles(pack: &Pack, cell: CellId) -> Vec<[DVec3; 3]> {
    let (mut meshes, mut models) = (BTreeMap::<AssetId, Vec<[DVec3; 3]>>::new(), BTreeMap::new());
    resident(pack, cell, |object| {
        if object.kind == Kind::Model {
            models.insert(object.id, object.links.to_vec());
        }
        for primitive in object.mesh().into_iter().flat_map(|mesh| mesh.primitives()) {
            let points = Vec::from_iter(primitive.attributes().get(Semantic::Position).unwrap().floats());
            let corners =
                Vec::from_iter(primitive.indices().iter().map(|at| points[at as usize].truncate().into()));
            meshes.entry(object.id).or_default().extend(corners.as_chunks().0);
        }
    });
    with_actors(pack, cell, |actors| {
        let mut all = Vec::new();
        for actor in actors.iter() {
            for copy in actor.instances().iter().map(|&copy| actors.to_world() * DAffine3::from(copy)) {
                let own = actor
                    .model()
                    .iter()
                    .flat_map(|id| &models[id])
                    .flat_map(|id| &meshes[id])
                    .copied()
                    .collect::<Vec<_>>();
                all.extend(own.iter().map(|corners| corners.map(|at| copy.transform_point3(at))));
            }
        }
        all
    })
}
