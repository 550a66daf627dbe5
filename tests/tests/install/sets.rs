//! Installing and cooking a part of a world.

use std::collections::BTreeSet;

use cellstream::install::{InstallError, Publisher};
use cellstream::pack::{Pack, PackError, Selection, SelectionError};
use cellstream::{ActorId, AssetId, Event, RequestError, Source, State};
use cellstream_cook::Cooker;
use cellstream_tests::{Host, inline_jobs, noise};

use crate::shop::{Shop, hashes};

const SETTINGS: &str = "
name = 'coast'
grid = [{ name = 'main', cell_size = 64, loading_range = 100, proxy = 'far' }]
proxy_layer = [{ name = 'far', style = 'instanced', cell_size = 64, loading_range = 500 }]
layer = [{ name = 'winter' }, { name = 'sleds', parent = 'winter' }, { name = 'war' }]
set = [
    { name = 'demo', roots = ['menu'], regions = [{ min = [0, -9], max = [50, 9] }], layers = [] },
    { name = 'harbour', regions = [{ min = [0, -9], max = [50, 9] }] },
    { name = 'winter', layers = ['winter'] },
    { name = 'front', roots = ['menu'] },
]";

fn coast() -> Shop {
    let shop = Shop::new();
    shop.studio.write("world.toml", SETTINGS);
    shop.studio.write("hut.obj", "v 0 0 0\nv 1 0 0\nv 0 3 1\nf 1 2 3\n");
    for (seed, (id, keys)) in (0..).zip([
        ("menu", "root = true\nlinks = ['font']"),
        ("boss", "root = true"),
        ("font", ""),
        ("bell", ""),
    ]) {
        shop.studio.asset(id, noise(seed, 5000), keys);
    }
    for (id, x, keys) in [
        ("sky", 0.0, "spatial = false"),
        ("snow", 0.0, "spatial = false\nlayers = ['winter']"),
        ("pier", 10.0, "mesh = 'hut.obj'"),
        ("tent", 20.0, "layers = ['war']"),
        ("church", 300.0, "mesh = 'hut.obj'\nassets = ['bell']"),
        ("castle", 2000.0, "mesh = 'hut.obj'"),
        ("sled", 3000.0, "layers = ['sleds']"),
    ] {
        shop.studio.actor(id, x, keys);
    }
    shop.publish();
    shop
}

/// The installed actors and roots, and the columns of the installed proxies.
fn contents(pack: &Pack) -> String {
    let actors = ["sky", "snow", "pier", "tent", "church", "castle", "sled"];
    // Any set or root brings the table that locates every actor.
    let is_empty = !pack.groups().any(|group| pack.is_installed(group));
    let cell = |id| pack.cell(pack.find_actor(ActorId::named(id)).unwrap().unwrap());
    let actors = actors.into_iter().filter(|id| !is_empty && pack.is_installed(cell(id).group));
    let roots = pack.roots().map(|root| pack.root(root)).filter(|root| pack.is_installed(root.group));
    let proxies =
        pack.stand_ins().iter().map(|pair| pack.cell(pair.proxy)).filter(|it| pack.is_installed(it.group));
    let names = actors.chain(BTreeSet::from_iter(roots.map(|root| root.name))).map(String::from);
    Vec::from_iter(names.chain(proxies.map(|proxy| format!("far{}", proxy.place.unwrap().x)))).join(" ")
}

fn set(name: &str) -> Selection {
    Selection::nothing().set(name)
}

#[test]
fn a_set_has_its_roots_its_cells_the_always_loaded_and_the_proxies_in_sight() {
    let shop = coast();
    for (selection, expected) in [
        (set("demo"), "sky pier menu far0 far4"),
        (set("harbour"), "sky snow pier tent far0 far4"),
        (set("winter"), "sky snow sled"),
        (set("front"), "sky menu"),
        (set("front").set("winter").root("boss"), "sky snow sled boss menu"),
        (Selection::nothing().root("boss"), "boss"),
        (Selection::nothing(), ""),
        (Selection::everything(), "sky snow pier tent church castle sled boss menu far0 far4 far31"),
    ] {
        let before = Pack::open(shop.player.pack()).map(|pack| pack.presence(&selection).unwrap());
        let downloaded = shop.sync(shop.installer().select(selection.clone())).downloaded;
        let (pack, foretold) = (shop.installed(), before.map_or(usize::MAX, |it| it.missing_groups));
        assert_eq!(contents(&pack), expected);
        assert!(pack.presence(&selection).unwrap().is_complete() && downloaded.groups <= foretold);
        assert_eq!(pack.presence(&selection).unwrap().groups, hashes(&pack).len());
    }
}

#[test]
fn a_cook_of_some_sets_stores_what_a_sync_of_them_installs_and_builds_no_more() {
    let (shop, jobs) = (coast(), inline_jobs());
    shop.sync(shop.installer().select(set("demo").set("winter").root("boss")));
    let cooker = Cooker::new(&jobs).set("demo").set("winter").root("boss");
    assert_eq!(cooker.cook(shop.studio.world(), shop.studio.pack()).unwrap().builds[0].built, 2);
    shop.assert_up_to_date();
    shop.cooked().verify(&jobs, |_| {}).unwrap();
    assert_eq!(contents(&shop.cooked()), contents(&shop.installed()));

    // Published, it installs as a whole; and the full game then adds to it.
    Publisher::new(&jobs).publish(&shop.cooked(), shop.www()).unwrap();
    let demo = shop.sync(shop.installer());
    let error = shop.refusal(shop.installer().select(set("harbour")));
    assert!(
        demo.downloaded.groups == 0
            && matches!(error, InstallError::Selection(SelectionError::NotCooked { .. }))
    );
    let had = hashes(&shop.installed()).len();
    shop.publish();
    assert_eq!(shop.sync(shop.installer()).downloaded.groups, shop.cooked().groups().len() - had);

    let error = Cooker::new(&jobs).set("dmeo").check(shop.studio.world()).unwrap_err();
    assert!(error.to_string().contains("did you mean `demo`?"), "{error}");
}

#[test]
fn what_is_not_installed_is_absent_and_not_failed_until_a_sync_brings_it() {
    let (shop, jobs) = (coast(), inline_jobs());
    for is_cooked in [false, true] {
        match is_cooked {
            true => _ = Cooker::new(&jobs).set("demo").cook(shop.studio.world(), shop.player.pack()).unwrap(),
            false => _ = shop.sync(shop.installer().select(set("demo"))),
        }
        let mut host = Host::plain(&shop.player);
        assert_eq!(host.world.request(AssetId::named("boss")), Err(RequestError::Absent("boss".into())));
        host.add(Source::at([300.0, 0.0, 0.0]));
        let mut absent = 0;
        host.world.settle(|_, event| {
            assert!(!matches!(event, Event::Failed(_)), "{event:?}");
            absent += usize::from(matches!(event, Event::Absent(_)));
        });
        assert_eq!((absent, host.actors(State::Activated)), (1, vec!["sky".into()]));

        shop.sync(shop.installer());
        host.world.reload(shop.installed()).unwrap();
        host.world.settle(|_, _| {});
        assert_eq!(host.actors(State::Activated), ["church", "sky"]);
        assert_eq!(host.world.request(AssetId::named("boss")), Ok(()));
    }
}

#[test]
fn tools_cope_with_a_partial_pack() {
    let (shop, jobs) = (coast(), inline_jobs());
    shop.sync(shop.installer().select(set("demo")));
    let pack = shop.installed();
    let filled = pack.scan(&jobs, |_, objects| !objects.is_empty()).unwrap();
    assert_eq!(filled, Vec::from_iter(pack.groups().map(|group| pack.is_installed(group))));
    let boss = pack.root(pack.find_root(AssetId::named("boss")).unwrap());
    assert!(matches!(pack.read(boss.group, |_| ()), Err(PackError::NotInstalled { .. })));
    let missing = pack.presence(&Selection::nothing().root("boss")).unwrap();
    assert_eq!((missing.missing_groups, missing.missing_bytes), (1, pack.group(boss.group).stored_len()));
    assert!(Publisher::new(&jobs).publish(&pack, shop.www()).is_err());

    shop.player.write("world.toml", "name = 'mod'\nbase = '../pack'");
    shop.player.actor("shed", 0.0, "mesh = 'hut.obj'\nassets = ['bell']");
    let add_on = shop.player.world().with_file_name("mod");
    Cooker::new(&jobs).cook(shop.player.world(), &add_on).unwrap();
    assert_eq!(Pack::open(add_on).unwrap().imports().len(), 2);
}
