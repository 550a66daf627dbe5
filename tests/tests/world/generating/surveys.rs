//! The first pass, as a host sees it.

use std::collections::{BTreeSet, HashSet};

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::procgen::{Layout, TileId};
use cellstream::{ActorId, Event, Source};
use cellstream_tests::{inline_jobs, threaded_jobs};

use super::{Posts, endless, wilds};

#[test]
fn a_landmark_and_its_ties_are_known_before_its_tile_is_ever_built() {
    let posts = Posts { layout: Layout::named("posts").survey_range(Some(1000.0)), ..Posts::new() };
    let mut host = endless(&inline_jobs(), posts.clone(), |world| world);
    let player = host.add(Source::at([32.0; 3]).range(10.0));
    host.settle();
    assert_eq!((posts.built(), host.world.landmarks().count()), (vec![TileId::new(0, 0)], 33 * 33));

    let id = ActorId::owned("posts", "15,-3/post");
    let post = host.world.landmark(id).unwrap().clone();
    assert_eq!((post.position, &*post.kind), (DVec3::new(992.0, 0.0, -160.0), "post"));
    let [wire] = &post.ties[..] else { panic!("{post:?}") };
    assert_eq!((&*wire.label, &*wire.name, host.world.landmark(wire.id)), ("wire", "115,-3/post", None));

    host.world.move_source(player, post.position).unwrap();
    host.settle();
    let actors = host.world.actors_in(host.world.cells().next().unwrap().0);
    assert_eq!(actors.iter().map(|it| (it.name(), it.position())).next(), Some((&*post.name, post.position)));

    host.world.move_source(player, [7000.0, 0.0, 0.0]).unwrap();
    host.settle();
    assert!(
        host.world.landmark(id).is_none()
            && host.world.landmark(wire.id).is_some_and(|it| it.name == wire.name)
    );
    host.unload();
}

#[test]
fn events_tell_of_each_survey_once_and_before_its_actors() {
    let mut host = endless(&threaded_jobs(), wilds(), |world| world);
    let (player, mut rng) = (host.add(Source::at([0.0; 3])), fastrand::Rng::with_seed(1));
    let (mut known, mut inns) = (HashSet::new(), 0);
    for round in 0..30 {
        let mut check = |world: &mut cellstream::World, event| match event {
            Event::Surveyed(tract) => assert!(known.insert(tract)),
            Event::Forgotten(tract) => assert!(known.remove(&tract)),
            Event::Arrived(batch) if world.actors(batch).iter().any(|it| it.name().contains("/inn#")) => {
                assert!(known.contains(&world.tract_of(batch.cell()).unwrap()));
                inns += 1;
            }
            _ => {}
        };
        let at = DVec3::new(rng.f64(), 0.0, rng.f64()) * 3000.0;
        host.world.move_source(player, at).unwrap();
        host.update();
        if round % 3 == 0 {
            continue;
        }
        host.settle_with(&mut check);
        let world = &host.world;
        assert_eq!(
            world.landmarks().count(),
            known.iter().map(|&it| world.landmarks_in(it).len()).sum::<usize>()
        );
        let near = world.landmarks().filter(|it| it.position.xz().distance(at.xz()) <= 400.0);
        let ids = |found: &mut dyn Iterator<Item = &cellstream::procgen::Landmark>| {
            BTreeSet::from_iter(found.map(|it| it.id))
        };
        assert_eq!(ids(&mut world.landmarks_near(at, 400.0)), ids(&mut { near }));
    }
    assert!(inns > 10, "{inns}");
    host.world.remove_source(player);
    host.settle();
    assert_eq!(host.world.landmarks().count(), 0);
}
