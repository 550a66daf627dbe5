use std::sync::mpsc;

use super::*;
use crate::entity::Placement;
use crate::entity::live::tests::{Health, Sign, bind, crowd};
use crate::pack::{ActorId, Settings};

const SECOND: Duration = Duration::from_secs(1);

fn scheduler(workers: usize) -> Scheduler {
    Scheduler::builder().workers(workers).background_workers(0).build().unwrap()
}

#[test]
fn systems_act_as_if_run_in_order_on_any_number_of_workers() {
    for workers in [0, 3] {
        let ((mut entities, all), jobs, mut systems) = (crowd(1000), scheduler(workers), Systems::default());
        let (health, sign) = (bind::<Health>(), bind::<Sign>());
        let added = [
            systems.add(&entities, "drift".into(), Placement::WRITE, |tick, mut placements| {
                placements.for_each(tick.jobs, |_, it| it.position.x += tick.elapsed.as_secs_f64());
            }),
            systems.add(
                &entities,
                "wear".into(),
                (health.write(), Placement::READ),
                |tick, (mut health, at)| {
                    health.for_each(tick.jobs, |entity, health| {
                        health.hp += at.get(entity).unwrap().position.x as f32;
                        if health.hp > 2900.0 {
                            tick.destroy(entity);
                        }
                    });
                },
            ),
            systems.add(
                &entities,
                "tell".into(),
                (sign.write(), health.read(), Pool::WRITE),
                |_, (mut signs, health, pool)| {
                    for (entity, sign) in signs.iter_mut() {
                        sign.label = pool.new_text(&health.get(entity).unwrap().hp.to_string()).unwrap();
                    }
                },
            ),
        ];
        assert_eq!(added, [Ok(()), Ok(()), Ok(())]);
        for _ in 0..2 {
            systems.run(&mut entities, (&jobs, &()), SECOND);
            entities.commit();
        }
        for (nth, &entity) in all.iter().enumerate().step_by(2) {
            assert_eq!(
                entities.pool().text(entities.get(entity, sign).unwrap().label),
                (3 * nth + 3).to_string()
            );
        }
        assert_eq!(
            [entities.moved(), entities.changed(health), entities.changed(sign)].map(<[_]>::len),
            [1000, 1000, 500]
        );

        let mut doomed = Vec::from_iter((966..1000).map(|nth| ActorId::named(&nth.to_string())));
        doomed.sort();
        assert!(std::iter::from_fn(|| entities.id(systems.next_doomed()?)).eq(doomed));
    }
}

#[test]
fn systems_that_share_nothing_run_at_once() {
    let ((mut entities, _), mut systems) = (crowd(2), Systems::default());
    let ((to_one, for_one), (to_other, for_other)) = (mpsc::channel(), mpsc::channel());
    let meet = |to: &mpsc::Sender<()>, from: &mpsc::Receiver<()>| {
        to.send(()).unwrap();
        from.recv_timeout(60 * SECOND).expect("the other system starts while this one runs");
    };
    let (health, sign) =
        ((bind::<Health>().write(), Placement::READ), (bind::<Sign>().write(), Placement::READ));
    systems.add(&entities, "one".into(), health, move |_, _| meet(&to_other, &for_one)).unwrap();
    systems.add(&entities, "other".into(), sign, move |_, _| meet(&to_one, &for_other)).unwrap();
    systems.run(&mut entities, (&scheduler(1), &()), SECOND);
}

#[test]
fn a_system_keeps_its_state_as_others_come_and_go() {
    let ((mut entities, all), jobs, mut systems) = (crowd(2), scheduler(0), Systems::default());
    let (health, first, mut runs) = (bind::<Health>(), all[0], 0.0);
    systems
        .add(&entities, "double".into(), health.write(), move |_, mut it| {
            it.get_mut(first).unwrap().hp *= 2.0;
        })
        .unwrap();
    systems
        .add(&entities, "count".into(), health.write(), move |_, mut health| {
            runs += 1.0;
            health.get_mut(first).unwrap().hp += runs;
        })
        .unwrap();
    (0..2).for_each(|_| systems.run(&mut entities, (&jobs, &()), SECOND));
    assert!(systems.remove("double") && !systems.remove("double"));
    systems.run(&mut entities, (&jobs, &()), SECOND);
    entities.commit();
    assert_eq!((entities.get(first, health).unwrap().hp, entities.changed(health)), (7.0, &[first][..]));
}

#[test]
fn a_system_that_cannot_run_is_refused() {
    let ((entities, _), mut systems, health) = (crowd(1), Systems::default(), bind::<Health>());
    let name = || "heal".to_owned();
    let overlap = systems.add(&entities, name(), (health.read(), health.write()), |_, _| {});
    assert_eq!(overlap, Err(SystemError::Overlap { name: name() }));
    let foreign = systems.add(&Entities::new(&Settings::default()), name(), health.read(), |_, _| {});
    assert_eq!(foreign, Err(SystemError::Foreign { name: name() }));
    assert_eq!(systems.add(&entities, name(), (health.read(), health.read()), |_, _| {}), Ok(()));
    assert_eq!(
        systems.add(&entities, name(), Pool::READ, |_, _| {}),
        Err(SystemError::NameTaken { name: name() })
    );
}
