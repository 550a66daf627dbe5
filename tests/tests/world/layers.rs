//! What the host hears of layers.

use cellstream::{Event, State};
use cellstream_tests::Host;

use crate::site;

#[test]
fn a_layer_tells_of_each_change_in_its_effective_state_and_of_no_other() {
    let site = site();
    site.write(
        "world.toml",
        "layer = [{ name = 'town' }, { name = 'market', parent = 'town', initial = 'loaded' },
                  { name = 'ruins', parent = 'town' }]",
    );
    site.cook();
    let mut host = Host::plain(&site);
    let mut changes = |sets: &[(&str, State)]| {
        sets.iter().for_each(|&(name, state)| host.set_layer(name, state));
        Vec::from_iter(host.settle().into_iter().map(|event| match event {
            Event::LayerChanged(layer, state) => {
                format!("{} {state:?}", host.world.settings().layers[layer.index()].name)
            }
            _ => panic!("{event:?}"),
        }))
    };
    assert_eq!(changes(&[]), [""; 0]);
    assert_eq!(changes(&[("town", State::Activated)]), ["town Activated", "market Loaded"]);
    assert_eq!(changes(&[("town", State::Unloaded), ("town", State::Activated)]), [""; 0]);
    assert_eq!(changes(&[("town", State::Loaded), ("market", State::Activated)]), ["town Loaded"]);
}
