use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::pack::Value;
use crate::persist::{FieldChange, Origin, samples};

/// Each actor's changes as `Debug` shows them, under which a NaN equals itself.
type Model = BTreeMap<ActorId, String>;

fn assert_holds(store: &Store, model: &Model) {
    let shown = |record: Record<'_>| format!("{:?}", record.to_changes());
    assert_eq!(store.len(), model.len());
    assert!(store.iter().map(|(id, record)| (id, shown(record))).eq(model.clone()));
    assert!(model.iter().all(|(id, changes)| store.get(*id).map(shown).as_ref() == Some(changes)));
}

#[test]
fn the_store_and_its_snapshots_agree_with_a_plain_map() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let (mut store, mut model, mut snapshots) = (Store::default(), Model::new(), Vec::new());
        for step in 0..6000 {
            let mut changes = samples::changes(&mut rng, 10 << (2 * seed));
            if rng.u8(..100) == 0 {
                let value = Value::String("x".repeat(rng.usize(..80_000)));
                changes.fields.push(FieldChange { component: "diary".into(), field: "text".into(), value });
            }
            if rng.u8(..5) == 0 {
                assert_eq!(store.remove(changes.id()), model.remove(&changes.id()).is_some());
                assert!(store.get(changes.id()).is_none());
                continue;
            }
            store.insert(&changes);
            let named = changes.fields.drain(..).map(|it| ((it.component.clone(), it.field.clone()), it));
            changes.fields = BTreeMap::from_iter(named).into_values().collect();
            let is_spawned = matches!(changes.origin, Origin::Spawned { .. });
            if is_spawned || changes.fate != Fate::InPlace || !changes.fields.is_empty() {
                model.insert(changes.id(), format!("{changes:?}"));
            } else {
                model.remove(&changes.id());
            }
            if step % 1500 == 0 {
                snapshots.push((store.clone(), model.clone()));
            }
        }
        assert_holds(&store, &model);
        snapshots.iter().for_each(|(store, model)| assert_holds(store, model));
    }
}

#[test]
fn keys_that_differ_only_in_their_last_bits_are_kept_apart() {
    let mut records = Node::default();
    (0..40).for_each(|key| records.put(key, Some(&[key as u8; 20_000])));
    assert!(
        records
            .iter()
            .map(|(key, bytes)| (key, bytes[0], bytes.len()))
            .eq((0..40).map(|key| (key, key as u8, 20_000)))
    );
}

#[test]
fn an_opened_door_takes_under_48_bytes() {
    let mut store = Store::default();
    for number in 0..10_000 {
        let name = format!("door_{number:07}");
        let mut draft = store.write(ActorId::named(&name), "", &name, OriginRef::Listed, Fate::InPlace);
        draft.tags(["door"]);
        draft.field("door", "open", &Value::Bool(true));
        draft.finish();
    }
    assert!(store.bytes() < 48 * store.len(), "{} bytes", store.bytes());
}
