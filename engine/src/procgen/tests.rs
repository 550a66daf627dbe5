//! Tiles one at a time, with no world. Those that stream are in the `world` tests.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, UVec2, Vec3Swizzles};

use super::*;
use crate::entity::Placement;
use crate::pack::{
    ActorId, AssetId, Bounds, ComponentSchema, ContentHash, FieldSchema, FieldType, Heightfield, Settings,
    Value,
};
use crate::stream::{Made, Tiling};

/// The tile at 10,000 km along x and along -z.
const FAR: TileId = TileId::new(156_250, -156_250);

fn settings() -> Settings {
    let height = FieldSchema { default: Value::F32(12.0), ..FieldSchema::new("height", FieldType::F32) };
    let others = [("age", FieldType::U32), ("owner", FieldType::SoftActor), ("sound", FieldType::Asset)];
    let fields = others.map(|(name, ty)| FieldSchema::new(name, ty)).into_iter().chain([height]);
    Settings { components: vec![ComponentSchema::new("tree", fields)], ..Settings::default() }
}

fn oaks(density: f64) -> Scatter {
    Scatter::new("oak", Blueprint::new().with("tree"), density).scale(0.8..=1.4)
}

fn wilds() -> Landscape {
    Landscape::new(Layout::named("wilds"))
        .scatter(oaks(0.004))
        .scatter(Scatter::new("grass", Blueprint::new(), 0.02).batched().aligned())
        .scatter(Scatter::new("inn", Blueprint::new(), 1e-4).surveyed(200.0))
}

fn maker(generator: impl Generator, seed: u64) -> Maker {
    Maker::new(Arc::new(generator), &settings(), None).unwrap().with_seed(seed)
}

fn ground(made: &Made) -> Heightfield<'_> {
    made.group().object(1).unwrap().heightfield().unwrap()
}

fn around(middle: TileId, reach: i32) -> impl Iterator<Item = TileId> + Clone {
    (-reach..=reach).flat_map(move |z| (-reach..=reach).map(move |x| TileId::new(middle.x + x, middle.z + z)))
}

/// A generator that builds with a closure.
struct Custom<F>(F);

fn custom<F: Fn(&mut Tile<'_>) -> Result<(), Fault> + Send + Sync + 'static>(build: F) -> Maker {
    maker(Custom(build), 1)
}

impl<F: Fn(&mut Tile<'_>) -> Result<(), Fault> + Send + Sync + 'static> Generator for Custom<F> {
    fn layout(&self) -> Layout {
        Layout::named("custom")
    }

    fn survey(&self, survey: &mut Survey) -> Result<(), Fault> {
        let (site, next) = (survey.site(), survey.site().offset(1, 0).tile);
        survey.register("inn", "house", site.centre().extend(0.0).xzy(), [("road", next, "inn")])?;
        Ok(survey.register("well", "water", site.corner().extend(0.0).xzy(), [])?)
    }

    fn build(&self, tile: &mut Tile<'_>) -> Result<(), Fault> {
        self.0(tile)
    }
}

#[test]
fn a_tile_depends_only_on_the_seed_and_its_coordinates() {
    let bytes = |maker: &Maker, tile| maker.make(tile).unwrap().bytes().to_vec();
    let (one, again, other) = (maker(wilds(), 1), maker(wilds(), 1), maker(wilds(), 2));
    let mut tiles = Vec::from_iter(around(TileId::new(0, 0), 1).map(|tile| (tile, bytes(&one, tile))));
    fastrand::Rng::with_seed(3).shuffle(&mut tiles);
    for (tile, first) in tiles {
        assert!(bytes(&again, tile) == first && bytes(&other, tile) != first, "{tile}");
    }
}

/// Saves hold only what differs from these, so they must be the same on every platform and in every version.
#[test]
fn a_seed_gives_the_same_land_everywhere() {
    let (maker, mut facts) = (maker(wilds(), 1), Vec::<u8>::new());
    for made in [TileId::new(-1, 2), FAR].map(|tile| maker.make(tile).unwrap()) {
        facts.extend(bytemuck::cast_slice(ground(&made).samples()));
        for actor in made.actors().iter() {
            facts.extend(actor.name().bytes().chain(bytemuck::cast_slice(actor.instances()).iter().copied()));
        }
    }
    assert_eq!(ContentHash::of(&facts).to_string(), "2989b4834e576694c369b1bb78abffee");
}

#[test]
fn edges_match_to_the_bit_however_far_out() {
    let edge = TileId::new(15_000_000, -15_000_000);
    for (tile_size, squares, first) in
        [(64, 32, TileId::new(-1, -1)), (64, 32, FAR), (50, 80, FAR), (63, 128, edge)]
    {
        let relief = Relief { squares, wavelength: 90.0, ..Relief::default() };
        let maker = maker(Landscape::new(Layout { tile_size, ..Layout::named("hills") }).relief(relief), 5);
        let make =
            |step: UVec2| maker.make(TileId::new(first.x + step.x as i32, first.z + step.y as i32)).unwrap();
        for (across, along) in [(UVec2::X, UVec2::Y), (UVec2::Y, UVec2::X)] {
            let tiles = [UVec2::ZERO, across].map(make);
            let [one, other] = tiles.each_ref().map(ground);
            assert!(one.bounds().size().y > 1.0, "the ground is flat");
            for at in (0..=squares).map(|nth| along * nth) {
                assert_eq!(one.vertex(at + across * squares), other.vertex(at), "{first} {at}");
            }
        }
    }
}

#[test]
fn copies_stand_on_the_ground_to_a_tenth_of_a_millimetre_at_ten_thousand_kilometres() {
    let made = maker(wilds(), 1).make(FAR).unwrap();
    let (actors, ground) = (made.actors(), ground(&made));
    let copies = actors.iter().filter(|it| !it.name().ends_with("/ground")).flat_map(|it| it.instances());
    let spots = Vec::from_iter(copies.map(|it| actors.to_world().transform_point3(it.translation.into())));
    assert!((95..=102).contains(&spots.len()), "{} is not 0.024 a square metre", spots.len());
    for spot in spots {
        assert!((ground.height_at(spot.xz()).unwrap() - spot.y).abs() < 1e-4, "{spot}");
    }
}

#[test]
fn no_setting_of_a_scatter_moves_or_renames_a_copy() {
    let placed = |landscape: Landscape| {
        let maker = maker(landscape, 1);
        let tiles = Vec::from_iter(around(FAR, 2).map(|tile| maker.make(tile).unwrap()));
        let actors =
            tiles.iter().flat_map(|made| made.actors().iter()).filter(|it| it.name().contains("/oak#"));
        Vec::from_iter(actors.map(|it| (it.id(), it.name().to_owned(), it.transform())))
    };
    let bare = || Landscape::new(Layout::named("wilds"));
    let all = placed(bare().scatter(oaks(0.004)));
    assert_eq!(placed(wilds()), all, "another scatter has moved them");
    let middle = all.iter().map(|it| it.2.translation.y).sum::<f64>() / all.len() as f64;
    for thinned in [oaks(0.002), oaks(0.004).slope(0.0..=6.0), oaks(0.004).height(middle..=1e3)] {
        let some = placed(bare().scatter(thinned.clone()));
        assert!(
            (1..all.len()).contains(&some.len()) && some.iter().all(|it| all.contains(it)),
            "{thinned:?}"
        );
    }
}

#[test]
fn a_landscapes_ties_go_both_ways_to_every_landmark_in_range() {
    let reserved = Bounds { min: [0.0; 3].into(), max: [128.0, 0.0, 128.0].into() };
    let maker = maker(wilds().reserve(reserved), 1);
    let survey =
        |reach| Vec::from_iter(around(TileId::new(0, 0), reach).flat_map(|tile| maker.survey(tile).unwrap()));
    let (inner, all) = (survey(3), survey(7));
    assert!(
        inner.len() > 10
            && !all
                .iter()
                .any(|it| it.position.xz().clamp(DVec2::ZERO, DVec2::splat(128.0)) == it.position.xz())
    );
    for one in inner {
        let near =
            all.iter().filter(|it| it.id != one.id && it.position.xz().distance(one.position.xz()) <= 200.0);
        assert_eq!(Vec::from_iter(one.ties.iter().map(|tie| tie.id)), Vec::from_iter(near.map(|it| it.id)));
        assert!(one.ties.iter().all(|tie| TileId::of_actor(&tie.name) == Some(tie.tile)));
    }
}

#[test]
fn the_full_pass_sees_the_survey_and_each_landmark_becomes_an_actor() {
    let maker = custom(|tile| {
        let (inn, next) = (&tile.landmarks()[0], tile.survey(TileId::new(4, -2))?);
        assert_eq!(inn.ties[0].id, next[0].id);
        Ok(tile.place(
            inn.local_name(),
            Placement::at(inn.position.with_y(5.0)),
            &Blueprint::new().tag("lit"),
        )?)
    });
    let (made, found) = (maker.make(TileId::new(3, -2)).unwrap(), maker.survey(TileId::new(3, -2)).unwrap());
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.id)),
        ["3,-2/inn", "3,-2/well"].map(|it| ActorId::owned("custom", it))
    );
    let [inn, well] = [0, 1].map(|nth| made.actors().find(ActorId::named(&found[nth].name)).unwrap());
    assert_eq!(
        (inn.position(), Vec::from_iter(inn.tags())),
        ([224.0, 5.0, -96.0].into(), vec!["lit", "house"])
    );
    assert_eq!(inn.soft_references(), [ActorId::named("4,-2/inn")]);
    assert_eq!((well.position(), Vec::from_iter(well.tags())), (found[1].position, vec!["water"]));
}

#[test]
fn fields_have_defaults_and_their_assets_are_links() {
    let creak = AssetId::named("creak");
    let made = custom(move |tile| {
        let oak = (Blueprint::new().set("tree", "age", Value::I64(80)).set(
            "tree",
            "sound",
            Value::Asset(Some(creak)),
        ))
        .set("tree", "owner", Value::Actor(Some(tile.id_of("inn"))));
        Ok(tile.place("oak", Placement::at([1.0; 3]), &oak)?)
    });
    let made = made.make(TileId::new(0, 0)).unwrap();
    let oak = made.actors().find(ActorId::named("0,0/oak")).unwrap();
    let expected = [Value::U32(80), Value::F32(12.0), Value::Actor(Some(ActorId::named("0,0/inn")))];
    assert_eq!(["age", "height", "owner"].map(|field| oak.field("tree", field).unwrap()), expected);
    assert_eq!(made.group().object(0).unwrap().links, [creak]);
}

#[test]
fn each_mistake_in_a_tile_names_its_cause() {
    type Build = fn(&mut Tile<'_>) -> Result<(), TileError>;
    fn put(tile: &mut Tile<'_>, blueprint: Blueprint) -> Result<(), TileError> {
        tile.place("oak", Placement::at([1.0; 3]), &blueprint)
    }
    let bare = Blueprint::new;
    let cases: [(Build, &str); 15] = [
        (|tile| tile.place("", Placement::at([1.0; 3]), &Blueprint::new()), "an empty name"),
        (|tile| (0..2).try_for_each(|_| put(tile, Blueprint::new())), "`oak` is there twice"),
        (|tile| tile.place("oak", Placement::at([f64::NAN; 3]), &Blueprint::new()), "`oak` has a NaN"),
        (|tile| tile.place("oak", Placement::at([65.0; 3]), &Blueprint::new()), "outside its tile"),
        (
            |tile| tile.batch("oaks", [Placement::at([-1.0; 3])], &Blueprint::new()),
            "`oaks` is at [-1, -1, -1]",
        ),
        (|tile| put(tile, Blueprint::new().with("tre")), "the component `tre`"),
        (|tile| put(tile, Blueprint::new().set("tree", "aeg", Value::U32(1))), "sets `tree.aeg`, which"),
        (|tile| put(tile, Blueprint::new().set("tree", "age", Value::I32(-1))), "to -1, but its type is u32"),
        (|tile| put(tile, Blueprint::new().prefab("hut")), "the prefab `hut`; list that"),
        (|tile| tile.ground(0, 0.0..=1.0, |_| 0.0), "cannot have 0 squares"),
        (|tile| tile.ground(30, 0.0..=1.0, |_| 0.0), "cannot have 30 squares along 64 m"),
        (|tile| tile.ground(4, 0.0..=f64::INFINITY, |_| 0.0), "0 to inf is not a range"),
        (|tile| tile.ground(4, 0.0..=1.0, |at| at.x), "the ground is at [16, 16, 0]"),
        (
            |tile| tile.batch("oaks", std::iter::repeat(Placement::at([1.0; 3])), &Blueprint::new()),
            "1048576 copies",
        ),
        (|tile| panic!("no luck at {}", tile.site().tile), "it panicked: no luck at 0,0"),
    ];
    assert!(custom(move |tile| Ok(put(tile, bare())?)).make(TileId::new(0, 0)).is_ok());
    for (build, expected) in cases {
        let cause = custom(move |tile| Ok(build(tile)?)).make(TileId::new(0, 0)).unwrap_err().to_string();
        assert!(
            cause.starts_with("the generator `custom` failed at tile 0,0: ") && cause.contains(expected),
            "{cause}"
        );
    }
}

#[test]
fn settings_that_could_make_no_tile_are_refused() {
    let named = || Layout::named("wilds");
    let with = |scatter| Landscape::new(named()).scatter(scatter);
    let cases = [
        (Landscape::new(Layout::named("")), "needs a name"),
        (Landscape::new(Layout { tile_size: 0, ..named() }), "`tile_size` is 0 m"),
        (Landscape::new(Layout { survey_range: Some(1e4), ..named() }), "must be from 0 to 8192"),
        (Landscape::new(Layout { survey_range: Some(f64::NAN), ..named() }), "is NaN m"),
        (Landscape::new(Layout { grid: Some("fine".into()), ..named() }), "no grid `fine`"),
        (Landscape::new(Layout { layers: vec!["night".into()], ..named() }), "no runtime layer `night`"),
        (wilds().relief(Relief { octaves: 99, ..Relief::default() }), "`octaves`"),
        (wilds().relief(Relief { wavelength: f64::NAN, ..Relief::default() }), "`wavelength`"),
        (wilds().relief(Relief { squares: 33, ..Relief::default() }), "33 squares"),
        (wilds().scatter(oaks(0.1)), "the scatter `oak`: its name is taken"),
        (with(oaks(1e9)), "its density"),
        (with(oaks(f64::NAN)), "its density"),
        (with(oaks(0.01).surveyed(1000.0)), "too dense to survey"),
        (with(oaks(1e-9).surveyed(1e5)), "its ties"),
        (with(oaks(0.1).slope(0.0..=100.0)), "its slope"),
        (with(oaks(0.1).scale(0.0..=1.0)), "its scale"),
    ];
    for (landscape, expected) in cases {
        let error = Maker::new(Arc::new(landscape), &settings(), None).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

fn cached(generator: impl Generator, settings: &Settings, cache: &TileCache) -> Maker {
    Maker::new(Arc::new(generator), settings, Some(cache.clone())).unwrap()
}

fn files(folder: &Path) -> Vec<std::path::PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_cache_is_keyed_by_all_that_a_tile_depends_on() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, usual) = (TileCache::open(&folder, 1 << 20).unwrap(), settings());
    let mut changed = settings();
    changed.components[0].fields[3].default = Value::F32(13.0);
    let makers = [
        cached(wilds(), &usual, &cache),
        cached(wilds(), &usual, &cache).with_seed(1),
        cached(wilds(), &changed, &cache),
        cached(wilds().scatter(Scatter::new("elm", Blueprint::new(), 0.001)), &usual, &cache),
        cached(Landscape::new(Layout::named("other")), &usual, &cache),
        cached(Landscape::new(Layout { version: 1, ..Layout::named("other") }), &usual, &cache),
    ];
    let make_all = || {
        let tiles =
            makers.iter().flat_map(|maker| [FAR, TileId::new(0, 0)].map(|tile| maker.make(tile).unwrap()));
        Vec::from_iter(tiles.map(|made| made.bytes().to_vec()))
    };
    let built = make_all();
    assert_eq!((cache.stats().hits, cache.stats().misses), (0, 12));
    assert!(make_all() == built && cache.stats().hits == 12);
}

#[test]
fn a_damaged_or_unwritable_cache_only_costs_a_build() {
    let folder = tempfile::tempdir().unwrap();
    let cache = TileCache::open(&folder, 1 << 20).unwrap();
    let maker = cached(wilds(), &settings(), &cache);
    let (whole, mut rng) = (maker.make(FAR).unwrap(), fastrand::Rng::with_seed(1));
    let file = files(folder.path()).remove(0);
    maker.make(TileId::new(0, 0)).unwrap();
    let neighbour = fs::read(files(folder.path()).iter().find(|&it| *it != file).unwrap()).unwrap();
    for round in 0..60 {
        let mut bytes = fs::read(&file).unwrap();
        let at = rng.usize(..bytes.len());
        match round % 3 {
            _ if round == 0 => bytes.clone_from(&neighbour),
            0 => bytes.truncate(at),
            _ => bytes[at] ^= 1 << rng.u8(..8),
        }
        fs::write(&file, bytes).unwrap();
        assert!(maker.make(FAR).unwrap().bytes() == whole.bytes());
        assert_eq!((cache.stats().damaged, cache.stats().hits), (round + 1, 0));
    }
    fs::remove_dir_all(&folder).unwrap();
    assert!(maker.make(FAR).unwrap().bytes() == whole.bytes());
    assert_eq!((cache.stats().damaged, cache.stats().unwritten), (61, 1));
}

#[test]
fn the_cache_keeps_under_its_cap_and_drops_the_least_recently_used() {
    let (folder, key) = (tempfile::tempdir().unwrap(), |nth: u8| ContentHash::from([nth; 16]));
    fs::write(folder.path().join("notes.tile"), [0; 50_000]).unwrap();
    fs::write(folder.path().join(".unfinished-tile-x"), "left by a crash").unwrap();
    let cache = TileCache::open(&folder, 4 * 4096).unwrap();
    for nth in 0..10 {
        cache.put(key(nth), &[nth; 4000]);
        assert_eq!(cache.get(key(0)), Some(vec![0; 4000]));
        assert_eq!(files(folder.path()).len(), usize::from(nth + 1).min(4) + 1);
    }
    cache.put(key(10), &[0; 5 * 4096]);
    assert_eq!((cache.stats().bytes, cache.stats().unwritten), (4 * 4096, 1));
    cache.get(key(7)).unwrap();

    let smaller = TileCache::open(&folder, 2 * 4096).unwrap();
    assert_eq!(Vec::from_iter((0..=10).filter(|&nth| smaller.get(key(nth)).is_some())), [0, 7]);
    assert!(files(folder.path()).len() == 3 && folder.path().join("notes.tile").exists());
}

#[test]
fn noise_is_smooth_and_fills_its_range() {
    let (noise, mut random) =
        (Noise::new(1, "hills"), Site { seed: 1, tile: FAR, size: 64 }.random("points"));
    let (mut low, mut high) = (0.0_f64, 0.0_f64);
    for _ in 0..20_000 {
        let point = (DVec2::new(random.unit(), random.unit()) - 0.5) * 2e7;
        let (here, at_seam) = (noise.at(point), point.with_x(point.x.round()));
        assert!((noise.at(at_seam + 1e-6) - noise.at(at_seam - 1e-6)).abs() < 2e-5);
        (low, high) = (low.min(here), high.max(here));
    }
    assert!((-1.0..-0.8).contains(&low) && (0.8..=1.0).contains(&high), "{low} {high}");
}
