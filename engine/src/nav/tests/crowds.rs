//! Walkers.

use std::time::Duration;

use glam::DVec2;

use super::*;

const FRAME: Duration = Duration::from_millis(33);

fn crowd(errands: impl IntoIterator<Item = [DVec3; 2]>) -> Crowd {
    let mut crowd = Crowd::default();
    for (id, [from, to]) in (0..).map(WalkerId).zip(errands) {
        crowd.add(id, from, Gait::new(1.5)).unwrap();
        assert_eq!(crowd.send(id, Some(to)), Ok(true));
    }
    crowd
}

/// Runs until all have arrived, and returns the least distance that there has been between two.
fn play(crowd: &mut Crowd, jobs: &Scheduler, mesh: &Mesh, seconds: usize) -> f64 {
    let mut least = f64::INFINITY;
    for _ in 0..seconds * 30 {
        let before = Vec::from_iter(crowd.walkers().iter().map(Walker::position));
        crowd.update(jobs, mesh, FRAME);
        for (nth, walker) in crowd.walkers().iter().enumerate() {
            let is_on_link = !walker.is_on_mesh();
            assert!(is_on_link || mesh.height(walker.position()).is_some(), "{walker:?}");
            assert!(walker.position().xz().distance(before[nth].xz()) < 1.5 * 0.034, "{walker:?}");
            least = crowd.walkers()[..nth]
                .iter()
                .map(|it| it.position().distance(walker.position()))
                .fold(least, f64::min);
        }
        if crowd.walkers().iter().all(|walker| walker.progress() == Progress::Arrived) {
            return least;
        }
    }
    panic!("{:?}", Vec::from_iter(crowd.walkers().iter().map(|it| (it.progress(), it.position()))));
}

#[test]
fn walkers_who_cross_a_circle_steer_round_each_other_the_same_way_on_any_workers() {
    let (mesh, threads) = (Yard::flat(15.0).mesh(), Scheduler::builder().workers(2).build().unwrap());
    for count in [2, 5, 40] {
        let ends = [&*JOBS, &threads].map(|jobs| {
            let start = |nth| {
                (DVec2::from_angle(std::f64::consts::TAU * f64::from(nth) / f64::from(count)) * 10.0)
                    .extend(0.0)
                    .xzy()
            };
            let mut crowd = crowd((0..count).map(|nth| [start(nth), -start(nth)]));
            let least = play(&mut crowd, jobs, &mesh, 60);
            assert!(least > if count < 10 { 0.69 } else { 0.5 }, "{count} came within {least}");
            (0..150).for_each(|_| crowd.update(jobs, &mesh, FRAME));
            assert!(crowd.walkers().iter().all(|it| it.position().distance(it.target().unwrap()) < 0.4));
            Vec::from_iter(crowd.walkers().iter().map(Walker::position))
        });
        assert_eq!(ends[0], ends[1]);
    }
}

#[test]
fn two_groups_pass_through_one_gate_and_gather_round_their_targets() {
    let mesh = Yard::flat(15.0).wall([0.0, -15.0], [0.0, -1.6]).wall([0.0, 1.6], [0.0, 15.0]).mesh();
    let errand = |nth: i32| {
        let side = f64::from(nth % 2 * 2 - 1);
        [DVec3::new(side * 6.0, 0.0, f64::from(nth / 2) - 4.0), DVec3::new(side * -9.0, 0.0, 9.0)]
    };
    let mut crowd = crowd((0..16).map(errand));
    assert!(play(&mut crowd, &JOBS, &mesh, 90) > 0.45);
    assert!(crowd.walkers().iter().all(|it| it.position().distance(it.target().unwrap()) < 4.0));
}

#[test]
fn a_walker_searches_again_when_the_mesh_changes_and_takes_a_link() {
    let (open, shut) = (Yard::flat(15.0), Yard::flat(15.0).wall([0.0, -15.0], [0.0, 15.0]));
    let (mut editor, mut crowd) = (open.editor(open.tiles()), crowd([[DVec3::X * -10.0, DVec3::X * 10.0]]));
    let mut run = |editor: &mut Editor, frames| {
        (0..frames).for_each(|_| crowd.update(&JOBS, &editor.commit(), FRAME));
        (crowd.walkers()[0].progress(), crowd.walkers()[0].position().round().xz().to_array())
    };
    assert_eq!(run(&mut editor, 40), (Progress::Walking, [-8.0, 0.0]));
    shut.tiles().into_iter().for_each(|tile| editor.insert(tile).unwrap());
    assert_eq!(run(&mut editor, 40), (Progress::Blocked, [-8.0, 0.0]));
    editor.set_link(LinkId(1), Some(Link::one_way([-2.0, 0.0, 8.0], [2.0, 0.0, 8.0]))).unwrap();
    assert_eq!(run(&mut editor, 240), (Progress::OnLink(LinkId(1)), [0.0, 8.0]));
    editor.set_link(LinkId(1), None).unwrap();
    assert_eq!(run(&mut editor, 300), (Progress::Arrived, [10.0, 0.0]));
}

#[test]
fn bad_walkers_are_refused_and_one_off_the_mesh_waits() {
    let (mesh, mut crowd) =
        (Yard::flat(9.0).mesh(), crowd([[DVec3::X * 99.0, DVec3::ZERO], [DVec3::Z, DVec3::ZERO]]));
    assert_eq!(
        crowd.add(WalkerId(5), [0.0; 3], Gait::new(0.0)),
        Err(NavError::NotPositive("a walker's speed"))
    );
    assert!(crowd.send(WalkerId(0), Some(DVec3::NAN)).is_err() && crowd.send(WalkerId(5), None) == Ok(false));
    crowd.update(&JOBS, &mesh, FRAME);
    let lost = crowd.remove(WalkerId(0)).unwrap();
    assert_eq!(
        (lost.progress(), lost.position(), lost.is_on_mesh()),
        (Progress::Waiting, DVec3::X * 99.0, false)
    );
    assert_eq!(crowd.get(WalkerId(1)).unwrap().progress(), Progress::Walking);
}
