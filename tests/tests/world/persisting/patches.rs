//! Saves that are older than the packs.

use cellstream::glam::DAffine3;
use cellstream::pack::Pack;
use cellstream::persist::{ActorName, Ownerless};

use super::*;

#[test]
fn a_save_outlives_other_cells_fields_and_actors_and_keeps_what_has_no_owner() {
    let (old, new) = (village(), site());
    let (mut host, _) = play(&old);
    ["gate", "cart", "vault"].into_iter().for_each(|name| set_hp(&mut host, name, 5.0));
    host.world.set_field("gate", "door", "label", &Value::String("mine".into())).unwrap();
    host.world.place("cart", at(FAR)).unwrap();
    host.world.spawn("w", Some("wagon"), at(0.0)).unwrap();
    host.set_layer("night", State::Loaded);

    let door = "[component.door]\npersist = true\nfields = { age = 'u32', hp = 'f64' }";
    new.write(
        "world.toml",
        format!("grid = [{{ name = 'main', cell_size = 7, loading_range = 150 }}]\n{door}"),
    );
    new.asset("horse", "horse", "");
    new.actor("gate", 90.0, HP);
    new.actor("cart", -FAR, &format!("assets = ['horse']\n{HP}"));
    let (mut patched, player) = play(&new);
    let actor = |name: &str| Ownerless::Actor { owner: String::new(), name: name.into() };
    let label = Ownerless::Field { component: "door".into(), field: "label".into() };
    let expected = [actor("vault"), actor("w"), label, Ownerless::Layer { name: "night".into() }];
    assert_eq!(patched.world.load(saved(&mut host)).unwrap(), expected);
    assert_eq!(visit(&mut patched, player, 0.0), ["gate"]);
    assert_eq!(patched.world.field("gate", "door", "hp").unwrap(), Value::F64(5.0));
    set_hp(&mut patched, "gate", 6.0);
    assert_eq!((visit(&mut patched, player, FAR), entries(&patched)), (vec!["cart".into()], vec!["horse"]));

    assert_eq!(host.world.load(saved(&mut patched)).unwrap(), []);
    host.settle();
    assert_eq!(host.actors(State::Activated), ["gate", "w", "w/seat", "w/wheel"]);
    assert_eq!(host.world.field("gate", "door", "label").unwrap(), Value::String("mine".into()));
    assert_eq!((hp(&host, "gate"), hp(&host, "vault")), (6.0, 5.0));
    assert_eq!(host.world.layer_state(host.world.settings().find_layer("night").unwrap()), State::Loaded);
}

#[test]
fn state_follows_renamed_actors_components_fields_and_layers() {
    let (old, new) = (village(), site());
    let (mut host, _) = play(&old);
    set_hp(&mut host, "gate", 5.0);
    host.world.destroy("cart").unwrap();
    host.set_layer("night", State::Activated);

    let hatch =
        "persist = true\nrenamed_from = 'door'\nfields = { life = { type = 'f32', renamed_from = 'hp' } }";
    new.write(
        "world.toml",
        format!("layer = [{{ name = 'dark', renamed_from = 'night' }}]\n[component.hatch]\n{hatch}"),
    );
    new.actor("portal", 0.0, "renamed_from = 'gate'\nlayers = ['dark']\ncomponents.hatch = {}");
    new.actor("barrow", 0.0, "renamed_from = ['trolley', 'cart']");
    let (mut patched, player) = play(&new);
    assert_eq!(patched.world.load(saved(&mut host)).unwrap(), []);
    assert_eq!(visit(&mut patched, player, 0.0), ["portal"]);
    assert_eq!(patched.world.field("portal", "hatch", "life").unwrap(), Value::F32(5.0));
}

#[test]
fn each_mount_has_its_own_state_which_waits_while_it_is_away() {
    let (base, guest) = (village(), village());
    guest.write("world.toml", format!("name = 'isle'{SETTINGS}"));
    guest.cook();
    let (mut host, _) = play(&base);
    let mount = |host: &mut Host, z| {
        let at = DAffine3::from_translation([0.0, 0.0, z].into());
        host.world.mount(Pack::open(guest.pack()).unwrap(), at).unwrap()
    };
    let mounts = [0.0, 50.0].map(|z| mount(&mut host, z));
    assert_eq!(mounts.map(|id| host.world.mount_name(id).unwrap().to_owned()), ["isle", "isle@0,0,50"]);
    let (gate, vault) = (ActorName::owned("isle@0,0,50", "gate"), ActorName::owned("isle", "vault"));
    host.settle();
    host.world.set_field(gate, "door", "hp", &Value::F32(5.0)).unwrap();
    host.world.place(vault, at(1.0)).unwrap();
    host.settle();
    assert_eq!((host.world.entities().all().len(), hp(&host, "gate")), (7, 100.0));

    mounts.into_iter().for_each(|id| assert!(host.world.unmount(id)));
    host.settle();
    assert_eq!(entries(&host), ["cart", "gate"]);
    let save = saved(&mut host);
    let away = |owner: &str| Ownerless::Owner { owner: owner.into(), actors: 1 };
    assert_eq!(host.world.load(save).unwrap(), [away("isle"), away("isle@0,0,50")]);
    [50.0, 0.0].into_iter().for_each(|z| _ = mount(&mut host, z));
    host.settle();
    assert_eq!(host.world.field(gate, "door", "hp").unwrap(), Value::F32(5.0));
    assert!(host.world.entities().find(vault.id()).is_some());
}

#[test]
fn a_moved_actor_takes_its_new_assets_from_a_reload() {
    let site = village();
    let (mut host, player) = play(&site);
    host.world.place("cart", at(-FAR)).unwrap();
    set_hp(&mut host, "cart", 5.0);
    visit(&mut host, player, -FAR);
    site.actor("cart", 10.0, &format!("assets = ['wheel']\n{HP}"));
    host.world.reload(site.cook()).unwrap();
    assert_eq!((visit(&mut host, player, -FAR), entries(&host)), (vec!["cart".into()], vec!["wheel"]));
    assert_eq!(hp(&host, "cart"), 5.0);
    host.unload();
}

#[test]
fn a_tag_that_a_patch_adds_counts_once_the_actors_cell_has_loaded() {
    let site = village();
    let (mut host, _) = play(&site);
    host.world.destroy("gate").unwrap();
    let save = saved(&mut host);
    drop(host);
    site.actor("gate", 0.0, "tags = ['mended']");
    let (mut patched, player) = play(&site);
    patched.world.load(save.clone()).unwrap();
    assert_eq!(visit(&mut patched, player, 0.0), ["cart"]);
    patched.world.reset("mended", cellstream::persist::Reset::All);
    assert_eq!(visit(&mut patched, player, 0.0), ["cart", "gate"]);
}

#[test]
fn a_mount_keeps_its_live_state_when_it_returns_at_once_or_with_a_rename() {
    let (base, old, new) = (village(), village(), village());
    [&old, &new].into_iter().for_each(|site| site.write("world.toml", format!("name = 'isle'{SETTINGS}")));
    std::fs::remove_file(new.world().join("actors/gate.toml")).unwrap();
    new.actor("portal", 0.0, &format!("renamed_from = 'gate'\n{HP}"));
    let (mut host, _) = play(&base);
    let mount = |host: &mut Host, site: &Site| host.world.mount(site.cook(), DAffine3::IDENTITY).unwrap();
    let [gate, portal, cart] = ["gate", "portal", "cart"].map(|name| ActorName::owned("isle", name));
    let first = mount(&mut host, &old);
    for x in [20.0, 30.0] {
        host.settle();
        host.world.place(cart, at(x)).unwrap();
    }
    host.frame();
    host.world.set_field(gate, "door", "hp", &Value::F32(5.0)).unwrap();
    host.world.destroy("typo").unwrap();
    host.world.unmount(first);
    let second = mount(&mut host, &old);
    let mut ownerless = Vec::new();
    host.settle_with(|_, event| {
        if let cellstream::Event::Ownerless(id) = event {
            ownerless.push(id);
        }
    });
    assert_eq!(ownerless, [ActorId::named("typo")]);
    assert_eq!(host.world.placement(cart).unwrap(), at(30.0));
    host.world.unmount(second);
    host.settle();
    mount(&mut host, &new);
    host.settle();
    assert_eq!(host.world.field(portal, "door", "hp").unwrap(), Value::F32(5.0));
    assert_eq!(host.world.placement(cart).unwrap(), at(30.0));
}
