//! Long ways, and ways through land that is not loaded.

use super::*;

const START: [f64; 3] = [-180.0, 0.0, -100.0];
const GOAL: [f64; 3] = [180.0, 0.0, -100.0];

/// Three long walls, with their gaps at alternate ends, and a yard with no gate.
fn switchback() -> Yard {
    let settings = NavSettings { cell_size: 0.4, ..NavSettings::default() };
    let yard = Yard { settings, ..Yard::default() }.floor([-200.0, -130.0], [200.0, 130.0], 0.0);
    let yard = yard
        .wall([-100.0, -130.0], [-100.0, 100.0])
        .wall([10.0, -100.0], [10.0, 130.0])
        .wall([100.0, -130.0], [100.0, 100.0]);
    yard.wall([120.0, 30.0], [200.0, 30.0])
        .wall([120.0, 30.0], [120.0, 90.0])
        .wall([120.0, 90.0], [200.0, 90.0])
}

fn shortest() -> f64 {
    let corners = [[-180.0, -100.0], [-100.0, 100.0], [10.0, -100.0], [100.0, 100.0], [180.0, -100.0]]
        .map(glam::DVec2::from);
    corners.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

#[test]
fn a_long_path_is_whole_or_says_that_it_is_not() {
    let mesh = switchback().mesh();
    let whole = path(&mesh, START, GOAL);
    assert!(
        whole.status() == Status::Complete && whole.points().last().unwrap().distance(GOAL.into()) < 1e-6
    );
    assert!((1.0..1.02).contains(&(whole.length() / shortest())), "{:?}", whole.points());
    assert_on_mesh(&mesh, &whole);
    for limit in [0, 1, 40] {
        let part = ask(&mesh, Request::new(START, GOAL).limit(limit));
        assert!(part.status() == Status::Partial && part.points().last().unwrap().x < 10.0, "{part:?}");
        assert_on_mesh(&mesh, &part);
    }
}

#[test]
fn a_long_path_takes_a_link_that_is_shorter_or_the_only_way() {
    let mut editor = switchback().editor(switchback().tiles());
    editor.set_link(LinkId(1), Some(Link::one_way([-102.0, 0.0, -100.0], [-98.0, 0.0, -100.0]))).unwrap();
    editor.set_link(LinkId(2), Some(Link::one_way([150.0, 0.0, 92.0], [150.0, 0.0, 88.0]))).unwrap();
    let mesh = editor.commit();
    let links =
        |path: Path| Vec::from_iter((0..path.points().len()).filter_map(|nth| Some(path.link_from(nth)?.0)));
    assert_eq!(
        [path(&mesh, START, [150.0, 0.0, 60.0]), path(&mesh, GOAL, START)].map(links),
        [vec![1, 2], vec![]]
    );
    assert_eq!(path(&mesh, [150.0, 0.0, 60.0], START).status(), Status::Unreachable);
}

#[test]
fn roads_lead_through_unloaded_land_and_the_way_is_refined_as_tiles_arrive() {
    let (yard, tiles) = (switchback(), switchback().tiles());
    let mut editor = yard.editor([]);
    let roads = Roads::from_bytes(&editor.commit(), [&Roads::of(&yard.mesh()).to_bytes()[..]]).unwrap();
    let stops =
        [vec![START.into()], roads.route(START.into(), GOAL.into()).unwrap(), vec![GOAL.into()]].concat();
    let length = stops.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>();
    assert!((1.0..1.1).contains(&(length / shortest())), "{length} m: {stops:.0?}");
    assert_eq!(
        [[170.0, 0.0, 60.0], [900.0, 0.0, 0.0]].map(|to| roads.route(START.into(), to.into())),
        [None, None]
    );

    editor.set_roads(Some(roads)).unwrap();
    let (mut at, mut walked, mut legs) = (DVec3::from(START), 0.0, 0);
    loop {
        let scale = *editor.commit().scale();
        for tile in &tiles {
            let is_near = scale.patch_bounds(scale.patch_of(tile.key())).centre().distance(at) < 100.0;
            if is_near { editor.insert(tile.clone()).unwrap() } else { _ = editor.remove(tile.key()) }
        }
        let (mesh, leg) = (editor.commit(), path(&editor.commit(), at, GOAL));
        assert_on_mesh(&mesh, &leg);
        let walled_in = path(&mesh, at, [170.0, 0.0, 60.0]);
        assert!(walled_in.onward().is_empty() && (legs > 0 || walled_in.status() == Status::NotLoaded));
        (at, walked, legs) = (*leg.points().last().unwrap(), walked + leg.length(), legs + 1);
        if leg.status() == Status::Complete {
            break;
        }
        assert!(
            leg.status() == Status::NotLoaded
                && leg.onward().last().unwrap().distance(GOAL.into()) < 1e-6
                && legs < 20,
            "{leg:?}"
        );
    }
    assert!(legs > 3 && walked < 1.1 * shortest(), "{walked} m in {legs} legs");
}
