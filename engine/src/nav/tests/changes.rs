//! Links, and tiles that are replaced under paths and readers.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

const WEST: [f64; 3] = [-20.0, 0.0, 3.0];
const EAST: [f64; 3] = [20.0, 0.0, 3.0];
const JUMP: LinkId = LinkId(7);

fn chasm() -> Yard {
    Yard::default().floor([-30.0, -10.0], [-14.0, 10.0], 0.0).floor([14.0, -10.0], [30.0, 10.0], 0.0)
}

#[test]
fn a_link_crosses_tiles_one_way_or_both_and_can_be_switched() {
    let (mut editor, link) =
        (chasm().editor(chasm().tiles()), Link::one_way([-15.0, 0.0, -5.0], [15.0, 0.0, 5.0]));
    let mut set = |link| {
        editor.set_link(JUMP, link).unwrap();
        let mesh = editor.commit();
        let requests = [Request::new(WEST, EAST), Request::new(EAST, WEST)];
        let paths = requests.map(|request| ask(&mesh, request));
        assert_eq!(
            requests.map(|it| Searcher::default().reachability(&mesh, &it)),
            paths.each_ref().map(Path::status)
        );
        (mesh, paths)
    };
    let found =
        |(_, paths): &(Mesh, [Path; 2])| paths.each_ref().map(|path| path.status() == Status::Complete);
    let open = set(Some(link));
    let (mesh, [over, _]) = &open;
    assert_eq!(
        (found(&open), [0, 1, 2].map(|nth| over.link_from(nth))),
        ([true, false], [None, Some(JUMP), None])
    );
    assert!(over.points()[1].distance(link.ends[0]) < 1e-6 && over.points()[2].distance(link.ends[1]) < 1e-6);
    assert!(
        !over.is_stale(&set(Some(link)).0)
            && over.is_stale(&set(Some(link.open(false))).0)
            && !over.is_stale(mesh)
    );
    assert_eq!(found(&set(Some(link.open(false)))), [false; 2]);
    let both = set(Some(Link::two_way(link.ends[0], link.ends[1]).area(AreaId(3))));
    assert_eq!(found(&both), [true; 2]);
    let filter = both.0.filter().clone().exclude(AreaId(3));
    assert_eq!(ask(&both.0, Request::new(WEST, EAST).filter(&filter)).status(), Status::Unreachable);
    assert_eq!(found(&set(None)), [false; 2]);
}

#[test]
fn replacing_a_tile_with_a_smaller_one_leaves_no_link_path_or_spot_dangling() {
    let post = |yard: Yard, nth| {
        yard.with(Obstacle::cylinder(
            [17.0 + f64::from(nth % 3) * 3.0, 0.0, f64::from(nth / 3) * 5.0 + 1.0],
            0.2,
            2.0,
        ))
    };
    let mut editor = chasm().editor((0..6).fold(chasm(), post).tiles());
    editor.set_link(JUMP, Some(Link::two_way([-15.0, 0.0, 0.0], [24.5, 0.0, 8.5]))).unwrap();
    let before = editor.commit();
    let (over, aside) = (path(&before, WEST, [18.5, 0.0, 3.0]), path(&before, WEST, [-16.0, 0.0, -8.0]));
    let (spot, key) =
        (before.nearest([24.5, 0.0, 8.5], before.reach()).unwrap(), before.scale().tile_at(EAST.into()));

    chasm().tiles().into_iter().for_each(|tile| editor.insert(tile).unwrap());
    let after = editor.commit();
    assert!(after.polygons().count() < before.polygons().count());
    assert!(over.is_stale(&after) && !aside.is_stale(&after));
    assert_on_mesh(&before, &over);
    assert_eq!(path(&after, WEST, EAST).points().len(), 4);
    assert_eq!(after.raycast(&spot, EAST, after.filter()).unwrap().normal, None);

    assert!(editor.remove(key) && !editor.remove(key));
    let gone = editor.commit();
    assert_eq!((gone.links().count(), gone.slide(&spot, EAST, gone.filter())), (0, None));
    assert_eq!(path(&gone, WEST, EAST).status(), Status::NotLoaded);
}

#[test]
fn readers_see_whole_versions_while_tiles_are_replaced() {
    let versions =
        [Yard::flat(25.0).wall([0.0, -25.0], [0.0, 15.0]), Yard::flat(25.0).wall([0.0, -15.0], [0.0, 25.0])];
    let (tiles, expected) =
        (versions.each_ref().map(Yard::tiles), versions.each_ref().map(|it| path(&it.mesh(), WEST, EAST)));
    let (mut editor, is_over) = (versions[0].editor(tiles[0].clone()), AtomicBool::new(false));
    editor.commit();
    let reader = editor.reader();
    std::thread::scope(|scope| {
        let read = || {
            // Relaxed: it only ends the loop.
            while !is_over.load(Ordering::Relaxed) {
                let found = path(&reader.mesh(), WEST, EAST);
                assert!(expected.iter().any(|it| it.points() == found.points()), "{found:?}");
            }
        };
        _ = [scope.spawn(read), scope.spawn(read)];
        for tiles in tiles.iter().cycle().take(300) {
            tiles.iter().for_each(|tile| editor.insert(tile.clone()).unwrap());
            editor.commit();
        }
        is_over.store(true, Ordering::Relaxed);
    });
    assert_eq!(path(&reader.mesh(), WEST, EAST).points(), expected[1].points());
}
