//! What a cook skips, and that skipping never changes a byte.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use cellstream_cook::{BuildCount, BuildError, Builder, CellView, Cooker, trim_cache};
use fastrand::Rng;

use crate::site::{Site, counts, jobs};

const SETTINGS: &str = "grid = [{ name = 'main', cell_size = 64, loading_range = 100, proxy = 'near' }]
    proxy_layer = [{ name = 'near', style = 'merged', cell_size = 128, loading_range = 900 }]
    minimap = { pixel_size = 4 }
    layer = [{ name = 'day' }, { name = 'night' }]
    component.door.fields = { hp = 'f32', label = 'string' }
";
const MODELS: &str = "id = 'a', mesh = 'mat.obj', position = [20, 0, 20]
id = 'b', mesh = 'rock.obj', position = [900, 0, 20]";

/// Until the date of a file is past, the cache remembers nothing of it.
fn let_dates_pass() {
    std::thread::sleep(Duration::from_millis(30));
}

fn pair(count: &BuildCount) -> (usize, usize) {
    (count.built, count.skipped)
}

fn entries(site: &Site) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(site.path("cache")).min_depth(2).sort_by_file_name();
    walk.into_iter().map(|entry| entry.unwrap().into_path()).collect()
}

/// Enough text for the cache to keep what it parses to.
fn crowd(rng: &mut Rng, first: usize) -> Vec<String> {
    Vec::from_iter((first..first + 300).map(|nth| person(rng, nth)))
}

fn person(rng: &mut Rng, nth: usize) -> String {
    let keys = [
        "mesh = 'mat.obj'",
        "assets = ['song']",
        "layers = ['night']",
        "prefab = 'hut'\noverrides.door.tags = ['red']",
        "soft_references = ['a']",
        "components.door.label = 'in'",
    ];
    format!(
        "[[actor]]\nid = 'p{nth}'\nposition = [{}, 0, 9]\n{}\n",
        rng.u32(..300),
        keys[rng.usize(..keys.len())]
    )
}

#[test]
fn after_any_edits_and_any_damage_an_incremental_cook_gives_the_bytes_of_a_clean_one() {
    let (site, jobs, mut rng) = (Site::new(SETTINGS, MODELS), jobs(1), Rng::with_seed(5));
    let (mut people, mut assets) = (crowd(&mut rng, 0), "[[asset]]\nid = 'song'\nfile = 'song'\n".to_owned());
    site.write("song", "la");
    site.write("prefabs/hut.toml", "actor = [{ id = 'door' }]");
    for round in 0..36 {
        let text = |site: &Site, name: &str| fs::read_to_string(site.path("world").join(name)).unwrap();
        match round % 12 {
            0 => people[rng.usize(..300)] = person(&mut rng, 1000 + round),
            1 => people.insert(0, person(&mut rng, 1000 + round)),
            2 => site.paint([rng.u8(..), 0, 0]),
            3 => site.write("all.mtl", text(&site, "all.mtl").replace("Kd 0.", "Kd 0.1")),
            4 => site.write("mat.obj", text(&site, "mat.obj").replacen("v -1", "v -11", 1)),
            5 => {
                assets.insert_str(0, &format!("[[asset]]\nid = 'n{round}'\nfile = 'all.mtl'\nroot = true\n"));
            }
            6 => site.write(
                "world.toml",
                text(&site, "world.toml").replacen(
                    "layer = [{ name = 'd",
                    &format!("layer = [{{ name = 'd{round}' }}, {{ name = 'd"),
                    1,
                ),
            ),
            7 => site.write(&format!("prefabs/a{round}.toml"), "actor = [{ id = 'door', tags = ['other'] }]"),
            8 => site.write(&format!("actors/a{round}.toml"), crowd(&mut rng, 1000 * round).concat()),
            9 => {
                // The same size and the same date.
                let (path, date) =
                    (site.path("world/song"), |path| fs::metadata(path).unwrap().modified().unwrap());
                let before = date(&path);
                fs::write(&path, format!("{round:02}")).unwrap();
                File::options().append(true).open(&path).unwrap().set_modified(before).unwrap();
                if !cfg!(unix) {
                    site.write("song", format!("{round:02}"));
                }
            }
            10 => fs::remove_dir_all(site.path("pack")).unwrap(),
            _ => site.write(
                "prefabs/hut.toml",
                format!("actor = [{{ id = 'door', position = [{round}, 0, 0] }}]"),
            ),
        }
        site.write("actors/people.toml", people.concat());
        site.write("assets/all.toml", &assets);
        for path in if round % 5 == 4 { entries(&site) } else { Vec::new() } {
            let Some(mut bytes) = Some(fs::read(&path).unwrap()).filter(|it| !it.is_empty()) else {
                continue;
            };
            match (rng.u8(..6), rng.usize(..bytes.len())) {
                (0, _) => fs::remove_file(path).unwrap(),
                (1, at) => fs::write(path, &bytes[..at]).unwrap(),
                (2, at) => {
                    bytes[at] ^= 4;
                    fs::write(path, bytes).unwrap();
                }
                _ => {}
            }
        }
        let_dates_pass();
        site.cook_with(Cooker::new(&jobs).cache(site.path("cache")));
        Cooker::new(&jobs).cook(site.path("world"), site.path("clean")).unwrap();
        assert!(site.index() == fs::read(site.path("clean/pack.index")).unwrap(), "round {round}");
    }
}

#[test]
fn a_mistake_in_cached_actors_is_shown_where_they_are_now() {
    let site = Site::new("", "");
    let filler =
        String::from_iter((0..400).map(|nth| format!("[[actor]]\nid = 'an actor with a long id, {nth}'\n")));
    site.write("actors/m.toml", filler + "[[actor]]\nid = 'last'\nreferences = ['anchor']\n");
    site.write("actors/z.toml", "id = 'anchor'");
    site.cook();
    fs::rename(site.path("world/actors/m.toml"), site.path("world/actors/zz.toml")).unwrap();
    site.write("actors/z.toml", "id = 'gone'");
    site.refuses(Cooker::new(&jobs(0)).cache(site.path("cache")), "zz.toml:803");
}

#[test]
fn whatever_is_wrong_with_cached_actors_is_said_in_every_cook() {
    let (site, jobs) = (Site::new(SETTINGS, MODELS), jobs(0));
    let filler = String::from_iter(
        (0..200).map(|nth| format!("[[actor]]\nid = 'an actor with a rather long id, {nth}'\n")),
    );
    for (mistake, word) in [
        ("components.dor.hp = 1", "dor"),
        ("components.door.hpp = 1", "hpp"),
        ("components.door.hp = 'full'", "hp"),
        ("layers = ['nigth']", "nigth"),
        ("grid = 'mian'", "mian"),
        ("proxy = 'naer'", "naer"),
        ("assets = ['silence']", "silence"),
        ("prefab = 'castle'", "castle"),
        ("mesh = 'gone.obj'", "gone.obj"),
        ("references = ['ghost']", "ghost"),
        ("postion = [0, 0, 0]", "postion"),
    ] {
        site.write("actors/many.toml", format!("{filler}{mistake}"));
        (0..2).for_each(|_| site.refuses(Cooker::new(&jobs).cache(site.path("cache")), word));
    }
}

#[test]
fn a_cook_imports_and_writes_only_what_an_edit_has_touched() {
    let site = Site::new("", MODELS);
    let cook = || {
        let_dates_pass();
        let (cooked, _) = site.cook();
        (pair(&cooked.models), pair(&cooked.segments))
    };
    assert_eq!([cook(), cook()], [((2, 0), (3, 0)), ((0, 2), (0, 3))]);
    site.actors(&MODELS.replace("900", "901"));
    assert_eq!(cook(), ((0, 2), (1, 2)), "an actor");
    site.write("all.mtl", "newmtl red\nKd 1 0 0\nnewmtl halves\n");
    assert_eq!(cook(), ((2, 0), (1, 2)), "the materials of both");

    let segment = site.cook().1.segments().next().unwrap().0;
    fs::write(&segment, Vec::from_iter(fs::read(&segment).unwrap().iter().map(|byte| byte ^ 1))).unwrap();
    assert_eq!(cook(), ((0, 2), (1, 2)), "a damaged segment");
}

#[test]
fn trimming_keeps_what_the_last_cook_used() {
    let site = Site::new(SETTINGS, &MODELS.replace("900", "500"));
    site.cook();
    site.actors(MODELS);
    site.cook();
    let long_ago = SystemTime::now() - Duration::from_hours(48);
    entries(&site)
        .iter()
        .for_each(|it| File::options().append(true).open(it).unwrap().set_modified(long_ago).unwrap());
    site.cook();
    let is_fresh = |file: &fs::Metadata| file.modified().unwrap() > long_ago + Duration::from_hours(1);
    let fresh =
        entries(&site).iter().map(|it| it.metadata().unwrap()).filter(is_fresh).map(|it| it.len()).sum();
    let trimmed = trim_cache(site.path("cache"), fresh).unwrap();
    assert!(trimmed.kept_bytes == fresh && trimmed.deleted_bytes > 0, "{trimmed:?}");
    assert_eq!(counts(&site.cook().0), [(0, 2), (0, 2)]);
}

/// Edits a texture in the middle of a cook.
struct Meddler(PathBuf);

impl Builder for Meddler {
    fn name(&self) -> &str {
        "meddler"
    }

    fn version(&self) -> u32 {
        1
    }

    fn build(&self, _: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        Ok(fs::write(&self.0, "another picture").map(|()| Vec::new())?)
    }
}

#[test]
fn a_file_that_changes_during_a_cook_fails_it_and_leaves_the_cache_right() {
    let (site, jobs) = (Site::new(SETTINGS, MODELS), jobs(0));
    let cooker = Cooker::new(&jobs).builder(Meddler(site.path("world/halves.png"))).cache(site.path("cache"));
    site.refuses(cooker, "halves.png`: it has changed");
    site.paint([0, 0, 255]);
    site.cook();
    Cooker::new(&jobs).cook(site.path("world"), site.path("clean")).unwrap();
    assert!(site.index() == fs::read(site.path("clean/pack.index")).unwrap());
}
