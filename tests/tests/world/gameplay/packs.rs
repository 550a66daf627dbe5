//! Gameplay through add-ons, patches, reloads and partial packs.

use cellstream::AssetId;
use cellstream::gameplay::{ClaimEnd, Query, SlotId, SlotStatus};
use cellstream::glam::{DAffine3, DVec3};
use cellstream::pack::{Pack, Selection};
use cellstream::persist::{ActorName, EndReason, Ownerless};
use cellstream_cook::Cooker;
use cellstream_tests::inline_jobs;

use super::*;

const STOOL: &str = "smart_object = [{ name = 'stool' }]";

fn village(x: f64) -> Site {
    let site = town(STOOL);
    site.actor("home", x, "spawner = { prefab = 'guard', marker = true }");
    site.actor("stool", 0.0, "smart_object = 'stool'");
    site
}

fn stool(host: &Host, object: ActorId) -> cellstream::gameplay::Slot<'_> {
    host.world.smart_objects().slot(SlotId { object, nth: 0 }).unwrap()
}

#[test]
fn an_add_on_builds_on_the_gameplay_of_its_base_and_leaves_that_alone() {
    let (base, fair) = (village(0.0), site());
    let (mut host, _) = play(&base);
    fair.write(
        "world.toml",
        format!(
            "name = 'fair'\nbase = '../../{}/pack'\nschedule = [{{ name = 'fair', inherits = ['night'] }}]",
            base.pack().parent().and_then(|it| it.file_name()).unwrap().display()
        ),
    );
    fair.asset("ball", "ball", "");
    fair.write("prefabs/juggler.toml", "spawnable = true\nid = 'body'");
    let values = "components = { person.hp = 7, loot = { item = 'ball', keeper = 'stool' } }";
    let spawner = format!("[spawner]\nprefab = 'juggler'\nactor = 'jo'\nwhen.schedule = 'night'\n{values}");
    fair.actor("tent", 1.0, &format!("marker = true\nsmart_object = 'stool'\nlayers = ['night']\n{spawner}"));
    let (pack, jo) = (std::sync::Arc::new(fair.cook()), ActorName::owned("fair", "jo"));

    let (guard, seat) = (entity(&host, "home/actor"), ActorId::named("stool"));
    stool(&host, seat).claim(host.world.user(guard).unwrap()).unwrap();
    let aside = DAffine3::from_translation(DVec3::X * 30.0);
    let mount = host.world.mount_as("fair", pack.clone(), aside).unwrap();
    assert_eq!(standard(&mut host, "fair"), ["home", "home/actor", "home/actor/hat", "jo", "stool", "tent"]);
    assert_eq!(host.world.markers().get(ActorName::owned("fair", "tent")).unwrap().position().x, 31.0);
    let ball = Value::Asset(Some(AssetId::named("ball").in_pack("fair")));
    assert_eq!(
        ["item", "keeper"].map(|it| host.world.field(jo, "loot", it).unwrap()),
        [ball, Value::Actor(Some(seat))]
    );
    stool(&host, ActorId::owned("fair", "tent")).claim(host.world.user(guard).unwrap()).unwrap();
    host.world.set_field(jo, "person", "hp", &Value::U32(8)).unwrap();
    host.world.detach(jo).unwrap();

    host.world.unmount(mount);
    let is_lost =
        |event: &Event| matches!(event, Event::ClaimEnded(_, ClaimEnd::Object(EndReason::Unloaded)));
    assert_eq!(host.settle().iter().filter(|event| is_lost(event)).count(), 1);
    assert_eq!(
        (cast(&mut host).len(), host.world.schedules().count(), entity(&host, "home/actor")),
        (4, 0, guard)
    );
    assert_eq!(stool(&host, seat).status(), SlotStatus::Claimed(ActorId::named("home/actor")));

    let mut again = Host::plain(&base).changing();
    let ownerless = again.world.load(saved(&mut host)).unwrap();
    assert_eq!(
        ownerless,
        [Ownerless::Owner { owner: "fair".into(), actors: 1 }, Ownerless::Schedule { name: "fair".into() }]
    );
    again.world.mount_as("fair", pack, aside).unwrap();
    assert_eq!(
        (cast(&mut again), again.world.field(jo, "person", "hp").unwrap()),
        (vec!["jo".into()], Value::U32(8))
    );
    assert!(again.world.schedules().eq(["night", "fair"]));
}

#[test]
fn a_character_follows_its_spawner_through_a_patch_and_a_rename() {
    let site = village(0.0);
    let (mut host, _) = play(&site);
    set_hp(&mut host, "home/actor", 5);
    let patched = village(FAR);
    std::fs::remove_file(patched.world().join("actors/home.toml")).unwrap();
    patched.actor("hut", 40.0, "renamed_from = 'home'\nspawner = 'guard'");
    patched.cook();
    let (mut again, _) = resumed(&mut host, &patched, 0.0);
    again.settle();
    assert_eq!((x_of(&again, "hut/actor"), hp(&mut again, "hut/actor")), (40.0, Value::U32(5)));

    host.world.detach("home/actor").unwrap();
    let (mut again, _) = resumed(&mut host, &patched, FAR);
    assert_eq!(cast(&mut again), ["hut/actor", "hut/actor/hat"]);
}

#[test]
fn a_reload_brings_edited_spawners_markers_and_schedules() {
    let site = village(0.0);
    let (mut host, _) = play(&site);
    standard(&mut host, "day");
    site.actor("home", 0.0, "spawner = { prefab = 'guard', offset = [4, 0, 0], components.person.hp = 9 }");
    site.actor("sign", 0.0, "marker = true\nlayers = ['night']");
    site.write(
        "world.toml",
        format!("{}{STOOL}", SETTINGS.replace("layers = ['day']", "layers = ['night']")),
    );
    host.world.reload(site.cook()).unwrap();
    assert!(cast(&mut host).contains(&"sign".into()));
    assert_eq!((x_of(&host, "home/actor"), hp(&mut host, "home/actor")), (4.0, Value::U32(9)));
    assert!(host.world.markers().find(Query::all()).map(|it| it.actor().name).eq(["sign"]));
}

#[test]
fn a_partial_pack_has_the_prefabs_of_the_spawners_that_it_has() {
    let site = town("set = [{ name = 'demo', regions = [{ min = [-50, -50], max = [50, 50] }] }]");
    site.write("prefabs/boss.toml", "spawnable = true\nid = 'body'");
    site.asset("menu", "menu", "root = true");
    site.actor("home", 0.0, "spawner = 'guard'");
    site.actor("lair", FAR, "spawner = 'boss'");
    let has = |pack: &Pack| {
        ["guard", "boss"]
            .map(|it| pack.presence(&Selection::nothing().root(it)).is_ok_and(|it| it.is_complete()))
    };
    let jobs = inline_jobs();
    for (cooker, expected) in
        [(Cooker::new(&jobs).root("menu"), [true, true]), (Cooker::new(&jobs).set("demo"), [true, false])]
    {
        cooker.cook(site.world(), site.pack()).unwrap();
        assert_eq!(has(&Pack::open(site.pack()).unwrap()), expected);
        let mut host = Host::plain(&site).changing();
        host.add(Source::at([0.0; 3]));
        assert_eq!(cast(&mut host), ["home", "home/actor", "home/actor/hat"]);
    }
}

#[test]
fn batching_leaves_fixtures_alone_and_a_cache_changes_nothing() {
    let site = town("transformer = [{ kind = 'batch' }]");
    site.write("post.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    for (name, keys) in [
        ("a", ""),
        ("b", ""),
        ("sign", "marker.when.any = [{ fact = 'x', is = 2 }, { days = 'mon' }]"),
        ("post", "spawner = 'guard'"),
    ] {
        site.actor(name, 0.0, &format!("mesh = 'post.obj'\n{keys}"));
    }
    let (mut host, _) = play(&site);
    assert_eq!(cast(&mut host), ["batch:a", "post", "post/actor", "post/actor/hat", "sign"]);
    let (jobs, clean) = (inline_jobs(), site.pack_files());
    for _ in 0..2 {
        Cooker::new(&jobs)
            .cache(site.pack().with_extension("cache"))
            .cook(site.world(), site.pack())
            .unwrap();
        assert!(site.pack_files() == clean);
    }
}
