use super::*;
use crate::entity::Placement;
use crate::pack::Value;
use crate::persist::{Fate, FieldChange, Origin};

#[test]
fn a_save_comes_back_as_it_was() {
    for save in (0..200).map(sample) {
        let read = Save::from_bytes(&save.to_bytes()).unwrap();
        assert_eq!((shown(&read), read.to_bytes()), (shown(&save), save.to_bytes()));
    }
}

#[test]
fn long_records_with_many_names_come_back() {
    let mut save = Save::default();
    for count in [1, 100, 127, 128, 20_000] {
        let tags = Some((0..count).rev().map(|tag| format!("tag {tag}")).collect());
        let changes = Changes { name: "x".repeat(count), tags, fate: Fate::Destroyed, ..Changes::default() };
        save.set_actor(&changes).unwrap();
    }
    assert!(Save::from_bytes(&save.to_bytes()).unwrap().actors().eq(save.actors()));
}

#[test]
fn equal_state_has_equal_bytes_whatever_its_history() {
    for seed in 0..50 {
        let (save, mut other) = (sample(seed), sample(seed + 50));
        Vec::from_iter(other.actors()).iter().for_each(|changes| assert!(other.remove_actor(changes.id())));
        for mut changes in Vec::from_iter(save.actors()).into_iter().rev() {
            changes.fields.reverse();
            other.set_actor(&changes).unwrap();
        }
        other.facts.replace(&save.facts);
        assert_eq!(
            Save { actors: other.actors, facts: other.facts, ..save.clone() }.to_bytes(),
            save.to_bytes()
        );
    }
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    let bytes = sample(3).to_bytes();
    assert!(bytes.len() > 300);
    for at in 0..bytes.len() {
        assert_eq!(Save::from_bytes(&bytes[..at]).unwrap_err().to_string(), "it is damaged: it is cut short");
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            assert!(Save::from_bytes(&flipped).is_err(), "bit {bit} of byte {at}");
        }
    }
    assert!(Save::from_bytes(&[&bytes[..], &[0]].concat()).is_err());
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut bytes = sample(0).to_bytes();
    bytes[8] = 7;
    assert_eq!(Save::from_bytes(&bytes).unwrap_err(), BadSave::Newer { found: 7 });
}

/// Why a save is refused whose body, after its seed and clock, is these parts.
fn refusal(parts: &[&[u8]]) -> String {
    let body = [&[0; 10][..], &parts.concat()].concat();
    let (checksum, len) = (crc32fast::hash(&body).to_le_bytes(), (body.len() as u64).to_le_bytes());
    let bytes = [&Save::default().to_bytes()[..12], &checksum, &len, &body].concat();
    Save::from_bytes(&bytes).unwrap_err().to_string()
}

#[test]
fn nonsense_under_a_good_checksum_is_refused() {
    let huge = &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f][..];
    // No layers, facts, blocks or sections, and the empty word.
    let start = &[0, 0, 0, 0, 1, 0][..];
    let cases: [(&[&[u8]], &str); 12] = [
        (&[huge], "cut short"),
        (&[&[1], huge], "cut short"),
        (&[&[0, 1, 0, 18], huge], "cut short"),
        (&[&[0xff; 11]], "out of range"),
        (&[&[0, 1, 0, 18, 1, 18, 0]], "no known type"),
        (&[&[2, 0, 1, 0, 2]], "a name is listed twice"),
        (&[&[0, 0, 0, 0, 2, 0, 0]], "a name is listed twice"),
        (&[start, &[3, 12, 0, 0], &[3, 12, 0, 0]], "an actor is listed twice"),
        (&[start, &[9, 0, 0, 0, 0, 0, 1, 0, 0, 1]], "a field is listed twice"),
        (&[start, &[3, 12, 1, 0]], "unlisted name"),
        (&[start, &[3, 0, 0, 0]], "says nothing"),
        (&[start, &[27, 4, 0, 0], &[0xff; 24]], "not finite"),
    ];
    for (parts, words) in cases {
        assert!(refusal(parts).contains(words), "`{words}` is not in `{}`", refusal(parts));
    }
}

#[test]
fn what_could_not_be_read_back_is_not_taken() {
    let value = Value::List(vec![Value::List(Vec::new())]);
    let fields = vec![FieldChange { component: "a".into(), field: "b".into(), value }];
    for (changes, fault) in [
        (Changes { origin: Origin::Spawned { prefab: None }, ..Changes::default() }, Unsavable::Unplaced),
        (
            Changes { fate: Fate::Moved(Placement::at([f64::NAN; 3])), ..Changes::default() },
            Unsavable::NotFinite,
        ),
        (Changes { fields, ..Changes::default() }, Unsavable::NestedList),
    ] {
        assert_eq!(Save::default().set_actor(&changes), Err(fault));
    }
}
