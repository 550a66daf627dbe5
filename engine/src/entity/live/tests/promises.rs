//! What the model does not reach: typed strings and lists, bad bytes, errors and memory.

use super::*;
use crate::entity::FieldError;

#[test]
fn strings_and_lists_outlast_compaction_and_memory_stays_flat() {
    let ((mut entities, all), sign) = (crowd(100), bind::<Sign>());
    let mut sizes = Vec::new();
    for frame in 0..60 {
        for (nth, &entity) in all.iter().enumerate().step_by(2).filter(|(nth, _)| nth % 4 == 0 || frame == 0)
        {
            let pool = entities.pool_mut();
            let label = pool.new_text(&format!("{nth:3} in {frame:3}")).unwrap();
            let lines = pool.new_list(&[label, Text::default(), label]).unwrap();
            let row = entities.get_mut(entity, sign).unwrap();
            (row.label, row.lines) = (label, lines);
        }
        entities.commit();
        for (nth, &entity) in all.iter().enumerate().step_by(2) {
            let (row, pool) = (entities.get(entity, sign).unwrap(), entities.pool());
            let label = format!("{nth:3} in {:3}", if nth % 4 == 0 { frame } else { 0 });
            assert_eq!(pool.text(row.label), label);
            assert!(pool.list(row.lines).iter().map(|&line| pool.text(line)).eq([&*label, "", &label]));
        }
        sizes.push(entities.bytes());
    }
    assert!(sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
}

#[test]
fn any_bytes_in_a_row_read_as_some_value() {
    let ((mut entities, all), sign) = (crowd(200), bind::<Sign>());
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        entities.pool_mut().new_text(&"ü".repeat(2000)).unwrap();
        let (rows, _) = entities.column_mut(sign).into_parts();
        let word = |rng: &mut fastrand::Rng| rng.u32(..) >> rng.u32(..32);
        bytemuck::cast_slice_mut::<_, u32>(rows).fill_with(|| word(&mut rng));
        entities.commit();
        for field in &settings().components[SIGN.index()].fields {
            let read = |&entity| entities.field(entity, "sign", &field.name).unwrap();
            assert!(all.iter().step_by(2).map(read).all(|value| value.fits(field)));
        }
    }
}

#[test]
fn a_bad_write_by_name_says_why_and_changes_nothing() {
    let (mut entities, all) = crowd(3);
    entities.remove(all[2]);
    let mut fault = |entity, component, field, value| {
        entities.set_field(entity, component, field, &value).unwrap_err().to_string()
    };
    let (sad, one) = (Value::String("sad".into()), Value::I64(-1));
    assert!(fault(all[0], "sing", "reads", one.clone()).starts_with("there is no component `sing`"));
    assert_eq!(fault(all[0], "sign", "read", one.clone()), "component `sign` has no field `read`");
    assert_eq!(fault(all[1], "sign", "reads", one.clone()), "the actor has no component `sign`");
    assert_eq!(fault(all[2], "sign", "reads", one.clone()), FieldError::Gone.to_string());
    assert_eq!(fault(all[0], "sign", "reads", one), "`sign.reads` takes `u32`, not -1");
    let expected = r#"`sign.mood` takes one of ["calm", "angry", "asleep"], not "sad""#;
    assert_eq!(fault(all[0], "sign", "mood", sad), expected);
    assert!(!entities.is_written(all[0]));

    entities.set_field(all[0], "sign", "reads", &Value::F64(3.0)).unwrap();
    assert_eq!(entities.get(all[0], bind::<Sign>()).unwrap().reads, 3);
}

#[test]
fn a_query_by_place_finds_its_neighbours_among_many() {
    let (entities, all) = crowd(9000);
    for centre in [0, 15, 16, 4095, 4100, 8999_usize] {
        let mut found = Vec::from_iter(entities.within(DVec3::X * centre as f64, 20.0));
        found.sort_by(|&a, &b| f64::total_cmp(&x(&entities, a), &x(&entities, b)));
        assert_eq!(found, all[centre.saturating_sub(20)..all.len().min(centre + 21)]);
    }
    for radius in [-1.0, f64::NAN] {
        assert_eq!(entities.within(DVec3::ZERO, radius).count(), 0);
    }
    assert_eq!(entities.within(DVec3::MAX, 1.0).count(), 0);
}

fn x(entities: &Entities, entity: Entity) -> f64 {
    entities.placement(entity).unwrap().position.x
}
