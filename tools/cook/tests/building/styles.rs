use cellstream::glam::{DVec3, Vec3};
use cellstream::pack::model::Semantic;

use crate::site::{ROCK_TRIANGLES, Site, resident, triangles};

type Triangle = [DVec3; 3];

const ROCKS: &str = "id = 'a', mesh = 'rock.obj', position = [5020, 3, 20], rotation = [10, 40, 0]
id = 'b', mesh = 'rock.obj', position = [5035, 0, 40], scale = [-2, 1, 1.3]";

fn site(keys: &str, actors: &str) -> Site {
    let grid = "grid = [{ name = 'main', cell_size = 64, loading_range = 100, proxy = 'p' }]";
    Site::new(
        &format!("{grid}\nproxy_layer = [{{ name = 'p', cell_size = 64, loading_range = 900, {keys} }}]"),
        actors,
    )
}

/// The triangles of a world's one cell, and those of its proxy.
fn surfaces(site: &Site) -> [Vec<Triangle>; 2] {
    let (_, pack) = site.cook();
    [pack.stand_ins()[0].cell, pack.stand_ins()[0].proxy].map(|cell| triangles(&pack, cell))
}

/// The greatest distance from random points and corners of either surface to the other, by brute force.
fn hausdorff(one: &[Triangle], other: &[Triangle]) -> f64 {
    let distance = |point: DVec3, &[a, b, c]: &Triangle| {
        let (u, v, to) = (b - a, c - a, point - a);
        let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
        let [s, t] = [vv * to.dot(u) - uv * to.dot(v), uu * to.dot(v) - uv * to.dot(u)]
            .map(|it| it / (uu * vv - uv * uv));
        let side = |from: DVec3, along: DVec3| {
            point
                .distance(from + along * ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0))
        };
        match s >= 0.0 && t >= 0.0 && s + t <= 1.0 {
            true => to.distance(u * s + v * t),
            false => side(a, u).min(side(a, v)).min(side(b, c - b)),
        }
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let mut furthest = |from: &[Triangle], to: &[Triangle]| {
        let probe = |worst: f64, nth: usize| {
            let ([a, b, c], along) = (from[rng.usize(..from.len())], rng.f64());
            let point = if nth.is_multiple_of(3) { a } else { a.lerp(b.lerp(c, along), rng.f64().sqrt()) };
            // A point that is nearer than the worst so far needs no exact distance.
            let mut distances = to.iter().map(|triangle| distance(point, triangle));
            distances
                .try_fold(f64::INFINITY, |least, it| (it > worst).then(|| least.min(it)))
                .unwrap_or(worst)
        };
        (0..600).fold(0.0, probe)
    };
    furthest(one, other).max(furthest(other, one))
}

#[test]
fn simplified_proxies_keep_under_a_tenth_within_their_error() {
    for error in [0.5, 1.0, 2.0] {
        let [source, proxy] = surfaces(&site(&format!("error = {error}"), ROCKS));
        let measured = hausdorff(&source, &proxy);
        println!("error {error} m: {} of {} triangles, {measured:.2} m apart", proxy.len(), source.len());
        assert!(proxy.len() * 10 < source.len() && measured <= error);
    }
}

#[test]
fn specks_that_no_collapse_keeps_do_not_stop_the_rest_from_being_simplified() {
    let site = site("error = 1", "id = 'a', mesh = 'speckled.obj'");
    let speck = |x: i32| format!("v {x} 30 0\nv {x} 30.01 0\nv {x} 30 0.01\nf -3 -2 -1\n");
    let rock = std::fs::read_to_string(site.path("world/rock.obj")).unwrap();
    site.write("speckled.obj", rock + &String::from_iter([-9, 0, 9].map(speck)));
    let [source, proxy] = surfaces(&site);
    assert!(
        proxy.len() * 10 < source.len() && hausdorff(&source, &proxy) <= 1.0,
        "{} triangles",
        proxy.len()
    );
    assert_eq!(proxy.iter().filter(|[corner, ..]| corner.y > 29.0).count(), 3);
}

#[test]
fn the_error_wins_over_the_share_and_says_so() {
    let (cooked, _) = site("error = 0.01", ROCKS).cook();
    assert!(cooked.warnings.iter().any(|it| it.message.contains("of the triangles to stay within 0.01 m")));
}

#[test]
fn instanced_and_merged_proxies_are_exact() {
    for style in ["instanced", "merged"] {
        let [source, proxy] = surfaces(&site(&format!("style = '{style}'"), ROCKS));
        assert!(proxy.len() == source.len() && hausdorff(&source, &proxy) < 1e-3, "{style}");
    }
    let [_, mirrored] = surfaces(&site("style = 'merged'", "id = 'a', mesh = 'mat.obj', scale = [-1, 1, 1]"));
    assert!(mirrored.iter().all(|&[a, b, c]| (b - a).cross(c - a).y > 0.0), "it faces down");
}

#[test]
fn a_shell_follows_the_surface_and_takes_its_colours() {
    let actors = "id = 'mat', mesh = 'mat.obj', position = [20, 0, 20]
        id = 'rock', mesh = 'rock.obj', position = [50, 0, 20]";
    let site = site("style = 'approximated', voxel_size = 1", actors);
    let [source, proxy] = surfaces(&site);
    let measured = hausdorff(&source, &proxy);
    println!("shell: {} of {} triangles, {measured:.2} m apart", proxy.len(), source.len());
    assert!(measured < 1.5 && proxy.len() < source.len() / 4);

    let (pack, mut seen) = (site.cook().1, [0; 3]);
    resident(&pack, pack.stand_ins()[0].proxy, |object| {
        for attributes in object.mesh().into_iter().flat_map(|it| it.primitives()).map(|it| it.attributes()) {
            let [places, colours] =
                [Semantic::Position, Semantic::Color(0)].map(|it| attributes.get(it).unwrap());
            for (x, colour) in places.floats().map(|place| place.x + 32.0).zip(colours.floats()) {
                let (band, expected) = match x {
                    ..18.0 => (0, Vec3::Z),
                    22.0..35.0 => (1, Vec3::Y),
                    35.0.. => (2, Vec3::new(0.8, 0.1, 0.1)),
                    _ => continue,
                };
                assert!(colour.truncate().abs_diff_eq(expected, 0.02), "{colour} at {x}");
                seen[band] += 1;
            }
        }
    });
    assert!(!seen.contains(&0), "{seen:?}");
}

#[test]
fn dense_foliage_stays_small_in_every_style() {
    let place = |at| {
        format!(
            "id = '{at}', mesh = 'rock.obj', scale = 0.2, position = [{}, 0, {}]\n",
            2.0 + f64::from(at % 150) * 0.4,
            2.0 + f64::from(at / 150) * 0.4
        )
    };
    let actors: String = (0..22_500).map(place).collect();
    for style in ["instanced", "merged", "simplified", "approximated"] {
        let site = site(&format!("style = '{style}', error = 0.3"), &actors);
        let (_, pack) = site.cook();
        let bytes = pack.group(pack.cell(pack.stand_ins()[0].proxy).group).len;
        println!("{style}: {bytes} bytes for {} triangles", 22_500 * ROCK_TRIANGLES);
        assert!((1000..1_500_000).contains(&bytes), "{style}");
    }
}

#[test]
fn terrain_and_scatters_take_part() {
    let site = site("error = 0.5", "");
    let height =
        |x: u32, z: u32| 30_000.0 + 25_000.0 * (f64::from(x) / 19.0).sin() * (f64::from(z) / 27.0).cos();
    let heights = (0..65 * 65).flat_map(|at| (height(at % 65, at / 65) as u16).to_le_bytes());
    site.write("hills.r16", Vec::from_iter(heights));
    let terrain = "terrain = [{ id = 'hills', heightmap = 'hills.r16', height_range = [0, 20] }]";
    site.write("actors/land.toml", terrain);
    let ([_, proxy], (_, pack), mut source) = (surfaces(&site), site.cook(), Vec::new());
    resident(&pack, pack.stand_ins()[0].cell, |object| {
        for (tile, at) in object.heightfield().into_iter().flat_map(|it| (0..64 * 64).map(move |at| (it, at)))
        {
            let [a, b, c, d] =
                [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, z)| tile.vertex((at % 64 + x, at / 64 + z).into()));
            source.extend([[a, b, c], [a, c, d]]);
        }
    });
    let measured = hausdorff(&source, &proxy);
    println!("terrain: {} of {} triangles, {measured:.2} m apart", proxy.len(), source.len());
    assert!(proxy.len() * 10 < source.len() && measured <= 0.5);

    let scatter =
        "scatter = [{ id = 'rocks', mesh = 'rock.obj', terrain = 'hills', density = 0.01, scale = 0.5 }]";
    site.write("actors/land.toml", format!("{terrain}\n{scatter}"));
    let [rocks, with_rocks] = surfaces(&site);
    assert!((proxy.len() + 1..proxy.len() + rocks.len() / 10).contains(&with_rocks.len()));
}
