//! Reads the input as a save of each form.

use std::hint::black_box;

use cellstream::persist::Save;

/// The magic number and the version.
const PREAMBLE: usize = 12;
/// With the checksum and the length.
const HEADER: usize = 24;

const SAMPLE: &str = r#"{"version": 1, "seed": 7, "clock": 1.25, "layers": {"night": "loaded", "day": "activated"},
"facts": {"a": [true, -5, 0.5, "text", {"i32": -70000}, {"u32": 300}, {"u64": 1}, {"f32": "nan:ffc00001"}],
  "b": [{"vec2": [1, 2]}, {"vec3": [1, 2, 3]}, {"vec4": [1, 2, 3, "inf"]}, {"dvec3": [1, 2, 3]}, {"enum": "calm"}],
  "c": [{"actor": "cart"}, {"actor": null}, {"asset": {"id": "00ff"}}, {"asset": null}]},
"blocks": {"bag": {"hex": "00ff"}}, "sections": {"agents": "Ann"},
"actors": [{"name": "gate", "tags": ["door", "town"], "components": {"door": {"hp": 5, "open": true}, "lock": {"key": ""}}},
  {"name": "cart", "prefab": "cart", "position": [1, 2, 3], "basis": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]},
  {"name": "cart/wheel", "prefab": "cart", "child": "wheel", "destroyed": true},
  {"name": "palm", "owner": "isles", "spawned": true, "position": [4, 5, 6]}]}"#;

/// Takes its input as JSON, and as all that follows the header of a binary save.
#[derive(Debug)]
pub struct SaveHarness;

impl SaveHarness {
    /// An input of each form, with every kind of record and value.
    pub fn samples() -> [Vec<u8>; 2] {
        [Save::from_bytes(SAMPLE.as_bytes()).unwrap().to_bytes().split_off(HEADER), SAMPLE.into()]
    }

    /// Returns whether it is accepted as either.
    pub fn run(input: &[u8]) -> bool {
        let (checksum, len) = (crc32fast::hash(input).to_le_bytes(), (input.len() as u64).to_le_bytes());
        let sealed =
            Save::from_bytes(&[&Save::default().to_bytes()[..PREAMBLE], &checksum, &len, input].concat());
        if let Err(error) = &sealed {
            assert!(!error.to_string().contains("checksum"), "the input never reached the validator");
        }
        let accepted = Vec::from_iter([sealed, Save::from_bytes(input)].into_iter().flatten());
        accepted.iter().for_each(walk);
        !accepted.is_empty()
    }
}

/// Whatever is read can be edited, and written in either form and read again.
fn walk(save: &Save) {
    let (bytes, mut copy) = (save.to_bytes(), save.clone());
    for changes in save.actors() {
        assert!(copy.remove_actor(changes.id()));
        copy.set_actor(black_box(&changes)).unwrap();
    }
    for written in [copy.to_bytes(), copy.to_json().into()] {
        assert_eq!(Save::from_bytes(&written).unwrap().to_bytes(), bytes);
    }
}
