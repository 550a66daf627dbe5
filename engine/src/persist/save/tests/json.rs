use super::*;
use crate::entity::Placement;
use crate::pack::{AssetId, Value};
use crate::persist::{Fate, Origin};

#[test]
fn json_loses_nothing() {
    for save in (0..200).map(sample) {
        let json = save.to_json();
        let read = Save::from_bytes(json.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{json}"));
        assert_eq!(read.to_bytes(), save.to_bytes(), "{json}");
    }
}

#[test]
fn the_example_in_the_manual_is_what_is_written() {
    let manual = include_str!("../../../../../docs/saves.md");
    let example = manual.split("```json\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(Save::from_bytes(example.as_bytes()).unwrap().to_json(), example);
}

#[test]
fn what_a_person_would_type_is_read() {
    let text = r#"{"clock": 1e3, "version": 1,
        "facts": {"a": 50, "b": "angry", "c": [1, 2.5], "d": 18446744073709551615, "e": {"f32": 3},
                  "f": {"actor": "mill"}, "g": {"asset": {"name": "creak", "owner": "isles"}}},
        "actors": [{"name": "cart", "prefab": "cart", "position": [1, 2, 3], "destroyed": false}, {"name": "idle"}]}"#;
    let save = Save::from_bytes(format!("\u{feff}\r\n {}", text.replace('\n', "\r\n")).as_bytes()).unwrap();
    let facts = [
        Value::I64(50),
        Value::String("angry".into()),
        Value::List(vec![Value::I64(1), Value::F64(2.5)]),
        Value::U64(u64::MAX),
        Value::F32(3.0),
        Value::Actor(Some(ActorId::named("mill"))),
        Value::Asset(Some(AssetId::named("creak").in_pack("isles"))),
    ];
    assert!(save.sorted_facts().into_values().eq(&facts));
    let (origin, fate) =
        (Origin::Spawned { prefab: Some("cart".into()) }, Fate::Moved(Placement::at([1.0, 2.0, 3.0])));
    assert!(save.actors().eq([Changes { name: "cart".into(), origin, fate, ..Changes::default() }]));
    assert_eq!(save.clock, Duration::from_secs(1000));
}

#[test]
fn a_mistake_is_told_with_its_line() {
    let deep = format!(r#""facts": {{"a": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    for (entry, words) in [
        (r#""sead": 1"#, "unknown key `sead`; the choices are `version`, `seed`"),
        (r#""seed": 1, "se\u0065d": 1"#, "given twice"),
        (r#""seed": -1"#, "expected a u64, and found `-1`"),
        (r#""seed": 1 1"#, "at column 11"),
        (r#""clock": -0.5"#, "seconds from 0 up"),
        (r#""layers": {"night": "on"}"#, r#"or "activated", and found `"on"`"#),
        (r#""facts": {"a": {"f33": 1}}"#, "unknown type `f33`"),
        (r#""facts": {"a": {"f32": 1e39}}"#, "expected an f32"),
        (r#""facts": {"a": {"f32": "nan:1"}}"#, "expected an f32"),
        (r#""facts": {"a": {"vec2": [1]}}"#, "a list of 2"),
        (r#""facts": {"a": 18446744073709551616}"#, "expected a u64"),
        (r#""facts": {"a": null}"#, "expected a value"),
        (&deep, "a list holds a list"),
        (r#""blocks": {"a": {"hex": "abc"}}"#, "pairs of hexadecimal digits"),
        (r#""actors": [{}]"#, "needs a `name`"),
        (r#""actors": [{"name": "a"}, {"name": "a"}]"#, "the actor `a` is listed twice"),
        (r#""actors": [{"name": "a", "spawned": true}]"#, "`a`: a spawned actor has no position"),
        (r#""actors": [{"name": "a", "position": [0, "inf", 0]}]"#, "NaN or an infinity"),
        (r#""actors": [{"name": "a", "child": "b"}]"#, "`child` needs `prefab`"),
        (r#""actors": [{"name": "a", "components": {"door": {"hp": 1, "hp": 2}}}]"#, "given twice"),
    ] {
        let error =
            Save::from_bytes(format!("{{\n\"version\": 1,\n{entry}\n}}").as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("line 3: ") && error.contains(words), "`{words}` is not in `{error}`");
    }
}

#[test]
fn other_text_is_refused() {
    let refusal = |bytes: &[u8]| Save::from_bytes(bytes).unwrap_err();
    assert_eq!(refusal(br#"{"novelty": 1, "version": 2}"#), BadSave::Newer { found: 2 });
    assert_eq!(refusal(b"\xff\xfe{\0"), BadSave::Utf16);
    assert_eq!(refusal(b"seed = 1"), BadSave::NotASave);
    assert!(refusal(b"{}").to_string().contains("version"));
    let json = sample(3).to_json();
    (0..json.trim_end().len()).for_each(|len| drop(refusal(&json.as_bytes()[..len])));
}
