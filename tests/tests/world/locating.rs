//! What persistence asks of a provider: where an actor is, where its assets are, and what it was called.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use cellstream::entity::Actors;
use cellstream::glam::{DAffine3, DVec3};
use cellstream::pack::write::{
    ActorDescription, ActorTable, Contents, PackWriter, SegmentWriter, encode_cell,
};
use cellstream::pack::{Bounds, CellInfo, GroupId, Kind, LayerLogic, Object, Pack, PackError, Settings};
use cellstream::{ActorId, AssetId, Cause, CellId, Provider};
use cellstream_cook::Cooker;
use cellstream_tests::{Host, Site, Town, inline_jobs};

use crate::site;

fn is_proxy(pack: &Pack, cell: CellId) -> bool {
    pack.cell(cell).place.is_some_and(|at| pack.settings().grids[at.grid.index()].is_proxy())
}

/// The actors of cells and of proxies, by reading them all. The latter have no cell.
fn everyone(pack: &Pack) -> BTreeMap<ActorId, Option<CellId>> {
    let mut all = BTreeMap::new();
    for cell in pack.cells() {
        let ids =
            |objects: &[Object<'_>]| Actors::open(objects[0].bytes, pack.settings()).unwrap().ids().to_vec();
        for id in pack.read(pack.cell(cell).group, ids).unwrap() {
            all.entry(id).or_insert((!is_proxy(pack, cell)).then_some(cell));
        }
    }
    all
}

fn write_crowd(site: &Site, extra: &str) {
    let actor = |nth| format!("[[actor]]\nid = 'p{nth}'\nposition = [{}, 0, 9]\n", nth % 40 * 64 + 9);
    site.write("actors/crowd.toml", String::from_iter((1..4000).map(actor)) + extra);
}

fn pages(pack: &Pack) -> Vec<GroupId> {
    pack.groups()
        .filter(|&group| pack.read(group, |objects| objects[0].kind == Kind::Page).unwrap())
        .collect()
}

#[test]
fn a_pack_and_its_unpacked_world_locate_every_actor_and_no_proxy() {
    let (site, jobs) = (site(), inline_jobs());
    write_crowd(&site, "");
    let pack = Town { seed: 4, side: 4 }.cook_in_full(&site, "town", LayerLogic::Or);
    let unpacked = Cooker::new(&jobs).live(site.world()).unwrap().current();
    let mut asked = Vec::from_iter(everyone(&pack));
    assert!(pages(&pack).len() > 3 && asked.iter().any(|(_, cell)| cell.is_none()));
    assert!(
        pack.actor_ids().unwrap().into_iter().eq(asked.iter().filter_map(|&(id, cell)| cell.and(Some(id))))
    );

    asked.extend_from_within(..100);
    asked.extend([0, 1, u64::MAX].map(|id| (bytemuck::cast(id), None)));
    fastrand::Rng::with_seed(1).shuffle(&mut asked);
    let (ids, cells): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
    for provider in [&pack as &dyn Provider, &*unpacked] {
        assert!(provider.locate(&ids).unwrap() == cells && provider.locate(&[]).unwrap().is_empty());
    }
    assert!(ids.iter().zip(cells).take(300).all(|(&id, cell)| pack.find_actor(id).unwrap() == cell));
}

#[test]
fn an_edit_that_renumbers_every_cell_changes_one_or_two_pages() {
    let site = site();
    let cook = |extra: &str| {
        write_crowd(&site, extra);
        let pack = site.cook();
        HashSet::<_>::from_iter(pages(&pack).into_iter().map(|page| pack.group_hash(page)))
    };
    let before = cook("[[actor]]\nid = 'p0'\nposition = [9, 0, 9]");
    let splitter =
        (0..).map(|nth| format!("q{nth}")).find(|it| u64::from(ActorId::named(it)) % 4096 == 0).unwrap();
    for (extra, changed) in [
        ("[[actor]]\nid = 'p0'\nposition = [10, 0, 9]".into(), 0),
        ("[[actor]]\nid = 'p0'\nposition = [-900, 0, 9]".into(), 1),
        (
            format!(
                "[[actor]]\nid = 'p0'\nposition = [9, 0, 9]\n[[actor]]\nid = '{splitter}'\nspatial = false"
            ),
            2,
        ),
    ] {
        assert_eq!(cook(&extra).difference(&before).count(), changed, "{extra}");
    }
}

#[test]
fn a_damaged_page_fails_only_the_searches_that_need_it() {
    let site = site();
    write_crowd(&site, "");
    let pack = site.cook();
    let (ids, last) = (pack.actor_ids().unwrap(), pack.group(*pages(&pack).last().unwrap()));
    let (path, _) = pack.segments().nth(last.file.0 as usize).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[last.offset as usize] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert!(pack.find_actor(ids[0]).unwrap().is_some());
    let error = Provider::locate(&pack, &ids).unwrap_err();
    assert!(
        matches!(error, Cause::Pack(_)) && error.to_string().contains(&*path.to_string_lossy()),
        "{error}"
    );
}

/// Two cells, with the actors `a` and `b`, and a table that says `listed`. Its keys are made from `named`.
fn write_by_hand(site: &Site, listed: &[(&str, u32)], named: [usize; 2]) -> Pack {
    let (settings, mut segment) = (&Settings::default(), SegmentWriter::default());
    let mut push = |kind, name, bytes: &[u8]| {
        segment.push(&[Object { id: AssetId::of(kind, name), kind, name, links: &[], bytes }], &[]).unwrap();
    };
    let cells = [0, 1].map(|nth| {
        let name = ["a", "b"][nth as usize];
        let (model, collider, instances, assets, references, soft_references, tags, components) =
            Default::default();
        let transform = DAffine3::IDENTITY;
        let actor = ActorDescription {
            footing: None,
            name,
            transform,
            model,
            collider,
            instances,
            assets,
            references,
            soft_references,
            tags,
            components,
        };
        push(Kind::Cell, name, &encode_cell(settings, DVec3::ZERO, &[actor]));
        CellInfo {
            place: None,
            layers: &[],
            bounds: Bounds::point(DVec3::ZERO),
            group: GroupId(nth),
            client_only: nth == 1,
        }
    });
    let rows = listed.iter().map(|&(name, cell)| (ActorId::named(name), CellId(cell))).collect();
    let table = ActorTable::new(rows, named.map(|nth| cells[nth]).into_iter(), settings);
    push(Kind::Page, "page", &table.encode(0));
    let writer = PackWriter::new(&site.pack()).unwrap();
    let segments = [writer.write(segment).unwrap()];
    let contents =
        Contents { cells: cells.into(), pages: vec![table.info(0, GroupId(2))], ..Contents::empty(settings) };
    writer.commit(&segments, &contents).unwrap();
    Pack::open(site.pack()).unwrap()
}

#[test]
fn verifying_finds_a_table_that_disagrees_with_the_cells() {
    let (site, jobs, right) = (site(), inline_jobs(), [("a", 0), ("b", 1)]);
    write_by_hand(&site, &right, [0, 1]).verify(&jobs, drop).unwrap();
    for wrong in [&[("a", 1), ("b", 0)][..], &[("a", 0)], &[("a", 0), ("b", 1), ("c", 1)]] {
        let errors = write_by_hand(&site, wrong, [0, 1]).verify(&jobs, drop).unwrap_err();
        assert!(errors[0].to_string().contains("an actor is not in the cell"), "{errors:?}");
    }
    let unknown = write_by_hand(&site, &right, [0, 0]).find_actor(ActorId::named("b"));
    assert!(matches!(unknown, Err(PackError::Damaged { .. })), "{unknown:?}");
}

#[test]
fn whatever_an_actor_links_to_has_a_home_and_an_add_on_may_link_to_no_more_than_before() {
    let (site, jobs) = (site(), inline_jobs());
    let point = |nth: u32| format!("v {} {} {}\n", nth % 23, nth * nth % 17, nth % 5);
    let rock = String::from_iter(
        (0..2000).map(point).chain((1..1999).map(|nth| format!("f {nth} {} {}\n", nth + 1, nth + 2))),
    );
    for name in ["one", "other"] {
        site.write(&format!("{name}.obj"), &rock);
        let keys = format!("mesh = '{name}.obj'\ncollider = 'mesh'\nassets = ['hum']");
        site.write(
            &format!("prefabs/{name}.toml"),
            format!("spawnable = true\n[[actor]]\nid = 'it'\n{keys}"),
        );
    }
    site.asset("hum", "mm", "");
    site.actor("rock", 0.0, "mesh = 'one.obj'\ncollider = 'box'");
    let (pack, unpacked) = (site.cook(), Cooker::new(&jobs).live(site.world()).unwrap().current());
    let scanned = pack.scan(&jobs, |group, objects| {
        let holders = objects.iter().filter(|it| matches!(it.kind, Kind::Cell | Kind::Prefab));
        let actors = holders.flat_map(|it| Actors::open(it.bytes, pack.settings()).unwrap().iter());
        let links = actors.flat_map(|it| it.assets().iter().copied().chain(it.model()).chain(it.collider()));
        (Vec::from_iter(links), Vec::from_iter(objects.iter().map(|it| (it.id, (it.kind, group)))))
    });
    let (links, objects): (Vec<_>, Vec<_>) = scanned.unwrap().into_iter().unzip();
    let (links, objects) = (links.concat(), BTreeMap::from_iter(objects.concat()));
    assert!(links.iter().any(|link| objects[link].0 == Kind::Alias));
    for (&id, &(kind, group)) in &objects {
        let expected = (links.contains(&id).then_some(group), kind.is_exported().then_some(group));
        for provider in [&pack as &dyn Provider, &*unpacked] {
            assert_eq!((provider.find_home(id), provider.find_export(id)), expected, "{kind:?}");
        }
    }
}

#[test]
fn a_reload_takes_on_other_renames() {
    let site = site();
    site.write("world.toml", "layer = [{ name = 'fair' }]");
    site.actor("gate", 0.0, "");
    site.cook();
    let mut host = Host::plain(&site);
    site.write("world.toml", "layer = [{ name = 'fair', renamed_from = 'market' }]");
    site.actor("gate", 0.0, "renamed_from = 'door'");
    host.world.reload(site.cook()).unwrap();
    host.world.settle(|_, _| {});
    let Settings { renames, layers, .. } = host.world.settings();
    assert_eq!([&renames[0].from, &renames[0].to, &layers[0].renamed_from[0]], ["door", "gate", "market"]);
}
