//! A spawnable prefab is a root.

use cellstream::pack::{Pack, Value};
use cellstream::{ActorId, AssetId};
use cellstream_cook::Cooker;

use crate::game::{Game, settle, sorted};

const CART: &str = "spawnable = true
actor = [
    { id = 'bed', mesh = 'models/mat.obj', references = ['gate'] },
    { id = 'gate', position = [1, 2, 3], assets = ['creak'], components.door.hp = 9 },
]";

#[test]
fn a_request_gives_its_actors_and_all_that_they_need() {
    for (folder, cart) in
        [("base", AssetId::prefab("cart")), ("winter", AssetId::prefab("cart").in_pack("winter"))]
    {
        let game = Game::new();
        game.write(&format!("{folder}/prefabs/cart.toml"), CART);
        ["base", "winter"].into_iter().for_each(|name| drop(game.cook(name)));
        let mut world = game.world(900.0);
        game.mount(&mut world).unwrap();
        assert!(world.prefab(cart).is_none());
        world.request(cart).unwrap();
        settle(&mut world);

        let actors = world.prefab(cart).unwrap();
        let [bed, gate] = ["bed", "gate"].map(|id| actors.find(ActorId::named(id)).unwrap());
        assert_eq!((actors.len(), bed.references()), (2, &[gate.id()][..]));
        assert_eq!(
            (gate.position().to_array(), gate.field("door", "hp")),
            ([1.0, 2.0, 3.0], Some(Value::U32(9)))
        );
        assert!(world.asset(bed.model().unwrap()).unwrap().model().is_some(), "{folder}");
        assert_eq!(world.asset(gate.assets()[0]).unwrap().bytes(), b"creak.ogg");

        world.release(cart);
        settle(&mut world);
        assert!(world.prefab(cart).is_none() && world.stats().resident_bytes == 0, "{folder}");
    }
}

#[test]
fn a_chosen_root_keeps_the_asset_and_the_prefab_of_its_name() {
    let game = Game::new();
    game.write("base/prefabs/boss.toml", "spawnable = true");
    game.write("base/prefabs/cart.toml", "spawnable = true\nid = 'horn'\nassets = ['honk']");
    let assets =
        "{ id = 'honk', file = 'echo.ogg', streaming_links = ['tune'] }, { id = 'tune', file = 'boss.bin' }";
    game.write("base/assets/cart.toml", format!("asset = [{assets}]"));
    let roots = |pack: Pack| sorted(pack.roots().map(|root| pack.root(root).name.to_owned()));
    assert_eq!(roots(game.cook("base")), ["boss", "boss", "cart", "tune"]);
    assert_eq!(roots(game.cook_with(Cooker::new(&game.jobs).root("cart"), "base")), ["cart", "tune"]);
    let pack = game.cook_with(Cooker::new(&game.jobs).root("boss"), "base");
    assert!(!game.stored(&pack).contains(&"honk".into()));
    assert_eq!(roots(pack), ["boss", "boss"]);
}

#[test]
fn a_packed_one_is_its_batches() {
    let game = Game::new();
    let planks = "{ id = 'a', mesh = 'models/mat.obj' }, { id = 'b', mesh = 'models/mat.obj' }";
    game.write("base/prefabs/deck.toml", format!("spawnable = true\npacked = true\nactor = [{planks}]"));
    game.cook("base");
    let mut world = game.world(900.0);
    world.request(AssetId::prefab("deck")).unwrap();
    settle(&mut world);
    let actors = world.prefab(AssetId::prefab("deck")).unwrap().iter();
    assert_eq!(Vec::from_iter(actors.map(|it| (it.name(), it.instances().len()))), [("#models/mat.obj", 2)]);
}
