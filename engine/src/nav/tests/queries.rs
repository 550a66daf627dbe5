//! Each kind of question.

use super::*;

const WEST: [f64; 3] = [-8.0, 0.0, 0.0];
const EAST: [f64; 3] = [8.0, 0.0, 0.0];
const MARSH: AreaId = AreaId(1);

fn walled() -> Yard {
    Yard::flat(15.0).wall([0.0, -15.0], [0.0, 15.0])
}

/// A marsh lies across the way, but for a gap at its south end.
fn marsh(cost: f64) -> Mesh {
    let mut yard = Yard::flat(15.0).paint([-3.0, -15.0], [3.0, 6.0], MARSH.0);
    yard.settings.areas.push(Area { name: "marsh".into(), cost });
    yard.mesh()
}

#[test]
fn a_path_goes_round_an_area_that_costs_more_than_the_detour_or_is_excluded() {
    let is_straight =
        |path: Path| path.status() == Status::Complete && path.points().iter().all(|it| it.z.abs() < 1.0);
    assert_eq!([1.0, 1.3, 4.0].map(|cost| is_straight(path(&marsh(cost), WEST, EAST))), [true, true, false]);

    let mesh = marsh(1.0);
    assert_eq!(mesh.nearest([0.0; 3], mesh.reach()).unwrap().area(), MARSH);
    for filter in [mesh.filter().clone().exclude(MARSH), mesh.filter().clone().cost(MARSH, 9.0).unwrap()] {
        let round = ask(&mesh, Request::new(WEST, EAST).filter(&filter));
        assert!((21.0..22.5).contains(&round.length()), "{:?}", round.points());
    }
    let dry = mesh.filter().clone().exclude(MARSH);
    let statuses = [Request::new(WEST, [0.0; 3]), Request::new([0.0, 0.0, -2.0], WEST)].map(|request| {
        let request = request.filter(&dry);
        [ask(&mesh, request).status(), Searcher::default().reachability(&mesh, &request)]
    });
    assert_eq!(statuses, [[Status::Unreachable; 2], [Status::Complete; 2]]);
}

#[test]
fn an_answer_says_whether_it_is_complete_partial_unreachable_or_not_loaded() {
    let (yard, request) = (walled(), Request::new(WEST, EAST));
    let mesh = yard.mesh();
    assert_eq!((ask(&mesh, request).status(), ask(&mesh, request).points()), (Status::Unreachable, &[][..]));
    let near = ask(&mesh, request.or_approach());
    assert!(
        near.status() == Status::Partial && near.points()[1].distance([-0.7, 0.0, 0.0].into()) < 0.1,
        "{near:?}"
    );
    for end in [[-8.0, 9.0, 0.0], [900.0, 0.0, 0.0], [f64::NAN; 3]] {
        assert_eq!(path(&mesh, WEST, end).status(), Status::Unreachable, "{end:?}");
    }

    let yard = Yard::flat(40.0);
    let mut editor = yard.editor(yard.tiles().into_iter().filter(|tile| tile.key().x != 1));
    let (mesh, far) = (editor.commit(), [35.0, 0.0, 0.0]);
    for goal in [far, [20.0, 0.0, 0.0]] {
        let cut = path(&mesh, WEST, goal);
        assert!(
            cut.status() == Status::NotLoaded && (cut.points().last().unwrap().x - 12.7).abs() < 0.01,
            "{cut:?}"
        );
    }
    assert_eq!(path(&mesh, [20.0, 0.0, 0.0], WEST).status(), Status::NotLoaded);
    let cut = path(&mesh, WEST, far);
    yard.tiles().into_iter().for_each(|tile| editor.insert(tile).unwrap());
    assert!(!cut.is_stale(&mesh) && cut.is_stale(&editor.commit()));
    assert_eq!(path(&editor.commit(), WEST, far).status(), Status::Complete);
}

#[test]
fn a_ray_stops_at_a_wall_or_an_excluded_area_and_a_move_slides_along_it() {
    let mesh = walled().mesh();
    let start = mesh.nearest(WEST, mesh.reach()).unwrap();
    let hit = mesh.raycast(&start, [8.0, 0.0, 4.0], mesh.filter()).unwrap();
    assert!(
        hit.normal == Some(DVec3::NEG_X) && hit.spot.position().distance([-0.7, 0.0, 1.825].into()) < 1e-6,
        "{hit:?}"
    );
    assert_eq!(mesh.raycast(&start, [-3.0, 0.0, 14.0], mesh.filter()).unwrap().normal, None);
    let slid = mesh.slide(&hit.spot, [2.0, 0.0, 5.0], mesh.filter()).unwrap();
    assert!(slid.position().distance([-0.7, 0.0, 5.0].into()) < 1e-6, "{slid:?}");
    assert_eq!(mesh.slide(&start, DVec3::NAN, mesh.filter()), None);

    let mesh = marsh(1.0);
    let (start, dry) = (mesh.nearest(WEST, mesh.reach()).unwrap(), mesh.filter().clone().exclude(MARSH));
    let ends =
        [mesh.raycast(&start, EAST, &dry).unwrap().spot, mesh.slide(&start, [-1.0, 0.0, 0.0], &dry).unwrap()];
    assert!(ends.iter().all(|end| (end.position().x + 3.1).abs() < 1e-6), "{ends:?}");
}

#[test]
fn the_nearest_point_and_the_height_are_those_of_the_nearest_storey() {
    let mesh = Yard::flat(9.0).floor([-9.0, -9.0], [0.0, 9.0], 3.0).mesh();
    assert_eq!([-50.0, 1.4, 1.6, 50.0].map(|y| mesh.height([-4.0, y, 0.0])), [0.0, 0.0, 3.0, 3.0].map(Some));
    assert_eq!(mesh.height([11.0, 0.0, 0.0]), None);
    let edge = mesh.nearest([11.0, 0.0, 1.0], [3.0; 3]).unwrap().position();
    assert!(edge.distance([8.3, 0.0, 1.0].into()) < 1e-6, "{edge}");
    assert_eq!([2.0, f64::NAN, -1.0].map(|reach| mesh.nearest([11.0, 0.0, 1.0], [reach; 3])), [None; 3]);
}

#[test]
fn random_points_are_reachable_within_their_radius_and_spread_evenly() {
    let (mesh, mut rng, mut searcher) = (walled().mesh(), fastrand::Rng::with_seed(1), Searcher::default());
    let start = mesh.nearest([-2.0, 0.0, 0.0], mesh.reach()).unwrap();
    for radius in [0.1, 6.0, f64::INFINITY] {
        let mut draw = || {
            searcher.random_point(&mesh, (&start, radius), mesh.filter(), || rng.f64()).unwrap().position()
        };
        let points = Vec::from_iter((0..1000).map(|_| draw()));
        assert!(points.iter().all(|it| it.x < 0.0
            && it.distance(start.position()) <= radius + 1e-9
            && mesh.height(*it).is_some()));
        let [south, outer] =
            [0.0, radius.min(14.0) / 2.0].map(|z| points.iter().filter(|it| it.z > z).count());
        assert!(
            (440..560).contains(&south) && (130..300).contains(&outer),
            "{south} and {outer} within {radius}"
        );
    }
}

#[test]
fn a_batch_gives_what_one_searcher_does() {
    let mesh = Yard::flat(30.0).wall([0.0, -30.0], [0.0, 20.0]).mesh();
    let requests =
        Vec::from_iter((0..101).map(|nth| Request::new([-9.0, 0.0, f64::from(nth) / 2.0 - 25.0], EAST)));
    let (jobs, mut paths) = (Scheduler::builder().workers(2).build().unwrap(), vec![Path::default(); 101]);
    Searchers::default().find(&jobs, &mesh, &requests, &mut paths);
    assert!(
        requests
            .iter()
            .zip(&paths)
            .all(|(request, path)| ask(&mesh, *request) == *path && path.length() > 20.0)
    );
}
