//! What an actor carries, from its file to the host: components, tags and references.

use std::num::NonZero;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use cellstream::entity::{BindError, Flag, Text};
use cellstream::pack::Value;
use cellstream::{ActorId, CellId, Event, Source, State, component};
use cellstream_tests::{Host, Site, disk};

use crate::site;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Chest {
    open: Flag,
    _padding: u32,
    debt: i64,
    tilt: i32,
    uses: u32,
    serial: u64,
    mass: f64,
    hp: f32,
    label: Text,
    _tail: u32,
}
component!(Chest = "chest" { open, debt, tilt, uses, serial, mass, hp, label });

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Count {
    r#type: u32,
}
component!(Count = "count" { r#type });

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cursed;
component!(Cursed = "cursed" {});

/// One cell of actors named by number. Every seventh has `count`, and every third is `cursed`.
fn vault() -> Site {
    let site = site();
    site.write(
        "world.toml",
        "[component.count]
        fields = { type = 'u32' }
        [component.cursed]
        [component.chest.fields]
        open = 'bool'
        debt = 'i64'
        tilt = 'i32'
        uses = 'u32'
        serial = 'u64'
        mass = 'f64'
        hp = 'f32'
        label = 'string'",
    );
    let actor = |nth: u32| {
        let count = if nth.is_multiple_of(7) { &format!("components.count.type = {nth}") } else { "" };
        let cursed = if nth.is_multiple_of(3) { "components.cursed = {}" } else { "" };
        format!("[[actor]]\nid = '{nth}'\n{count}\n{cursed}\n")
    };
    site.write("actors/numbers.toml", String::from_iter((0..100).map(actor)));
    site
}

#[test]
fn every_field_type_reaches_the_host_and_an_omitted_one_is_zero() {
    let site = vault();
    let values =
        "open = true\ndebt = -5000000000\ntilt = -7\nuses = 4000000000\nserial = 9000000000\nmass = 0.1";
    site.actor("full", 1.0, &format!("[components.chest]\n{values}\nhp = 2.5\nlabel = 'Skål'"));
    site.actor("empty", 1.0, "[components.chest]");
    site.cook();
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]));
    host.settle();
    let (chest, actors) = (host.world.bind::<Chest>().unwrap(), host.world.actors_in(CellId(0)));
    let find = |name| actors.find(ActorId::named(name)).unwrap();
    let entities = host.world.entities();
    let row = |name| entities.get(entities.find(ActorId::named(name)).unwrap(), chest);
    let read = |name| {
        let Chest { open, debt, tilt, uses, serial, mass, hp, label, .. } = *row(name).unwrap();
        (open.get(), debt, tilt, uses, serial, mass, hp, entities.pool().text(label))
    };
    assert_eq!(read("full"), (true, -5_000_000_000, -7, 4_000_000_000, 9_000_000_000, 0.1, 2.5, "Skål"));
    assert_eq!(read("empty"), (false, 0, 0, 0, 0, 0.0, 0.0, ""));
    assert!(row("1").is_none() && entities.column(chest).rows().len() == 2);

    let by_name = [
        ("open", Value::Bool(true)),
        ("debt", Value::I64(-5_000_000_000)),
        ("tilt", Value::I32(-7)),
        ("uses", Value::U32(4_000_000_000)),
        ("serial", Value::U64(9_000_000_000)),
        ("mass", Value::F64(0.1)),
        ("hp", Value::F32(2.5)),
        ("label", Value::String("Skål".into())),
    ];
    for (field, value) in by_name {
        assert_eq!(
            (find("full").field("chest", field), find("1").field("chest", field)),
            (Some(value), None)
        );
    }
    assert_eq!((find("full").field("chest", "lid"), find("full").field("box", "hp")), (None, None));
}

#[test]
fn sparse_columns_keep_their_owners_in_batches_of_any_size() {
    let site = vault();
    site.cook();
    for size in [1, 5, 64, u32::MAX] {
        let mut host = Host::simulated(&site, disk(0), |world| world.batch_size(NonZero::new(size).unwrap()));
        let (count, cursed) = (host.world.bind::<Count>().unwrap(), host.world.bind::<Cursed>().unwrap());
        host.add(Source::at([0.0; 3]));
        host.settle_with(|world, event| {
            let Event::Arrived(batch) = event else { return };
            for (entity, actor) in world.entities_of(batch).zip(world.actors(batch).iter()) {
                let number = actor.name().parse::<u32>().unwrap();
                assert_eq!(world.entities().get(entity, cursed).is_some(), number.is_multiple_of(3));
            }
        });
        let entities = host.world.entities();
        let number = |owner| host.world.actor(owner).unwrap().name().parse::<u32>().unwrap();
        let mut counted =
            Vec::from_iter(entities.column(count).iter().map(|(owner, row)| (number(owner), row.r#type)));
        let mut marked = Vec::from_iter(entities.column(cursed).iter().map(|(owner, Cursed)| number(owner)));
        counted.sort_unstable();
        marked.sort_unstable();
        assert_eq!(counted, Vec::from_iter((0..100).step_by(7).map(|nth| (nth, nth))), "batches of {size}");
        assert_eq!(marked, Vec::from_iter((0..100).step_by(3)), "batches of {size}");
        host.unload();
    }
}

#[test]
fn systems_run_once_an_update_and_destroy_for_good() {
    let site = vault();
    site.cook();
    let mut host = Host::plain(&site).changing();
    let (count, cursed) = (host.world.bind::<Count>().unwrap(), host.world.bind::<Cursed>().unwrap());
    let added = host.world.add_system("age", (count.write(), cursed.read()), |tick, (mut counts, cursed)| {
        counts.for_each(tick.jobs, |entity, count| match cursed.get(entity) {
            Some(Cursed) => tick.destroy(entity),
            None => count.r#type += tick.elapsed.as_secs() as u32,
        });
    });
    added.unwrap();
    let seventh = |host: &Host| host.world.field("7", "count", "type").unwrap();
    let camera = host.add(Source::at([0.0; 3]));
    host.settle();
    assert_eq!(seventh(&host), Value::U32(7));

    host.world.update(Duration::from_secs(2));
    assert_eq!((seventh(&host), host.world.entities().changed(count).len()), (Value::U32(9), 10));
    assert!(host.world.remove_system("age"));
    host.world.update(Duration::from_secs(2));
    assert_eq!((seventh(&host), host.world.entities().changed(count).len()), (Value::U32(9), 0));

    for x in [1e4, 0.0] {
        host.world.move_source(camera, [x, 0.0, 0.0]).unwrap();
        host.settle();
    }
    let is_there = |nth: u32| host.world.entities().find(ActorId::named(&nth.to_string())).is_some();
    assert_eq!(Vec::from_iter((0..100).filter(|&nth| !is_there(nth))), [0, 21, 42, 63, 84]);
}

#[test]
fn a_type_that_differs_from_its_component_is_refused_with_both_layouts() {
    let site = site();
    let bind = |declaration: &str| {
        site.write("world.toml", declaration);
        site.cook();
        Host::plain(&site).world.bind::<Count>().map(drop)
    };
    assert_eq!(bind("component.count.fields = { type = 'u32' }"), Ok(()));
    assert_eq!(
        bind("component.tally.fields = { type = 'u32' }"),
        Err(BindError::Undeclared { name: "count" })
    );
    for (fields, cooked) in [
        ("type = 'f32'", "{ type: f32 at 0 } in 4 bytes"),
        ("kind = 'u32'", "{ kind: u32 at 0 } in 4 bytes"),
        ("type = 'u32', more = 'u64'", "{ type: u32 at 0, more: u64 at 8 } in 16 bytes"),
    ] {
        let message = bind(&format!("component.count.fields = {{ {fields} }}")).unwrap_err().to_string();
        assert!(message.contains(cooked) && message.contains("{ type: u32 at 0 } in 4 bytes"), "{message}");
    }
}

#[test]
fn a_hard_reference_brings_its_target_and_a_soft_one_does_not() {
    let site = site();
    site.write("world.toml", "check.cluster_span = false");
    site.actor("door", 0.0, "references = ['lever']\nsoft_references = ['miller']\ntags = ['oak', 'locked']");
    site.actor("lever", 900.0, "tags = ['iron']");
    site.actor("miller", 5000.0, "");
    site.cook();
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]));
    host.settle();
    assert_eq!(host.actors(State::Activated), ["door", "lever"]);
    let actors = host.world.actors_in(host.world.cells().next().unwrap().0);
    let door = actors.find(ActorId::named("door")).unwrap();
    let lever = actors.find(door.references()[0]).unwrap();
    assert_eq!((door.references().len(), door.soft_references()), (1, &[ActorId::named("miller")][..]));
    assert_eq!(Vec::from_iter(door.tags()), ["oak", "locked"]);
    assert_eq!(
        (Vec::from_iter(lever.tags()), lever.references(), lever.model()),
        (vec!["iron"], &[][..], None)
    );
    host.unload();
}
