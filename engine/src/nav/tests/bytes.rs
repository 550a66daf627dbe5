//! Damaged tiles, swatches and roads.

use fastrand::Rng;

use super::*;
use crate::pack::LayerId;

/// Each truncation, and then many small changes.
fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = Rng::with_seed(1);
    let changed = std::iter::repeat_with(move || {
        let (mut bytes, at) = (bytes.to_vec(), rng.usize(..bytes.len()));
        bytes[at] = [rng.u8(..), bytes[at].wrapping_add(1), 0, 255][rng.usize(..4)];
        bytes
    });
    (0..bytes.len()).map(|len| bytes[..len].to_vec()).chain(changed.take(3000))
}

fn yard() -> Yard {
    Yard::default().ramp([-9.0, -9.0], [9.0, 9.0], [0.0, 3.0]).with(Obstacle::cylinder(
        [4.0, 0.0, 4.0],
        1.0,
        5.0,
    ))
}

#[test]
fn no_tile_that_is_accepted_makes_a_query_fail() {
    let (tiles, mut accepted) = (yard().tiles(), 0);
    let (mut editor, last) = (yard().editor(tiles.clone()), tiles.last().unwrap());
    for tile in damaged(&last.to_bytes()).filter_map(|bytes| Tile::from_bytes(&bytes).ok()) {
        let key = tile.key();
        if editor.insert(tile).is_ok() {
            let (mesh, [from, to]) = (editor.commit(), [[-5.0, 1.0, -5.0], [7.0, 2.5, 7.0]]);
            let found = ask(&mesh, Request::new(from, to).or_approach());
            assert!(found.points().iter().all(|point| point.is_finite()));
            let start = mesh.nearest(from, mesh.reach()).unwrap();
            assert!(
                mesh.raycast(&start, to, mesh.filter()).is_some()
                    && mesh.slide(&start, to, mesh.filter()).is_some()
            );
            assert!(Searcher::default().random_point(&mesh, (&start, 99.0), mesh.filter(), || 0.9).is_some());
            accepted += usize::from(editor.remove(key));
        }
    }
    assert!((500..3000).contains(&accepted), "{accepted}");
}

#[test]
fn no_roads_that_are_accepted_make_a_route_fail() {
    let mesh = yard().mesh();
    let bytes = Roads::of(&mesh).to_bytes();
    let accepted = damaged(&bytes).filter_map(|bytes| Roads::from_bytes(&mesh, [&bytes[..]]).ok());
    let routes =
        Vec::from_iter(accepted.map(|roads| roads.route([-5.0, 0.0, -5.0].into(), [7.0, 0.0, 7.0].into())));
    assert!(
        routes.iter().flatten().flatten().all(|point| point.is_finite())
            && (500..3000).contains(&routes.len())
    );
}

#[test]
fn a_swatch_gives_the_variant_whose_conditions_hold_and_survives_damage() {
    let ([off, on], bridge) = ([Yard::flat(5.0), yard()].map(|it| it.tiles().pop().unwrap()), [LayerId(2)]);
    let mut swatch = Swatch::default();
    [(&off, false), (&on, true)]
        .into_iter()
        .for_each(|(tile, is_on)| swatch.push(SizeId(0), tile, [(&bridge[..], is_on)]));
    let (key, bytes) = (on.key(), swatch.to_bytes());
    let pick = |bytes: &[u8], size, is_on: bool| {
        Swatch::from_bytes(bytes)?.tile(SizeId(size), key, |layers| is_on && layers == bridge)
    };
    assert_eq!(
        [pick(&bytes, 0, false), pick(&bytes, 0, true), pick(&bytes, 1, true)],
        [Ok(Some(off)), Ok(Some(on)), Ok(None)]
    );
    assert!(damaged(&bytes).filter(|bytes| pick(bytes, 0, true).is_err()).count() >= bytes.len());
}
