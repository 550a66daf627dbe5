//! `cellstream why`.

use std::collections::HashMap;
use std::path::PathBuf;

use cellstream::entity::Actors;
use cellstream::jobs::Scheduler;
use cellstream::pack::{AssetId, GroupId, Kind, Object, Pack};
use cellstream_cook::graph::Graph;
use serde::Serialize;

use crate::console::{Format, Outcome, counted, kind_name, row, size};
use crate::error::{Error, Result};
use crate::options::Threads;
use crate::progress;

/// Show the chain of links that pulls an asset in
///
/// It is the shortest from any root or actor. Finding it reads the whole pack.
#[derive(Debug, clap::Args)]
pub(crate) struct Why {
    /// A folder that `cook` has written
    pack: PathBuf,
    /// An asset's id, a file's or a model's path, or a part such as `mill.glb#mesh/sails`
    id: String,
    /// Start the chain at this root, prefab or cell
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
    #[command(flatten)]
    threads: Threads,
}

/// An object without its bytes.
struct Node {
    id: AssetId,
    kind: Kind,
    name: String,
    bytes: usize,
    links: Vec<AssetId>,
    group: GroupId,
}

impl Why {
    pub(super) fn run(self, format: Format) -> Result {
        let pack = Pack::open(&self.pack)?;
        let nodes = read(&pack, &self.threads.for_batch()?)?;
        let places: HashMap<_, _> = nodes.iter().map(|node| node.id).zip(0_u32..).collect();
        let asked = nodes.iter().filter(|node| node.name == self.id).min_by_key(|node| node.kind);
        let names = nodes.iter().map(|node| &*node.name);
        let asked = asked.ok_or_else(|| Error::unknown("the pack has no asset", &self.id, names))?;
        let original =
            asked.links.first().filter(|_| asked.kind == Kind::Alias).and_then(|id| places.get(id));
        let target = original.copied().unwrap_or(places[&asked.id]);

        let links = nodes.iter().zip(0..).flat_map(|(node, from)| {
            let places = &places;
            node.links.iter().filter_map(move |link| Some((*places.get(link)?, from)))
        });
        // A level of detail links to its asset, but it is the asset that brings it.
        let levels = pack.details().chunk_by(|one, other| one.asset == other.asset).flat_map(|levels| {
            let (places, asset) = (&places, levels[0].asset);
            (1..=levels.len() as u8)
                .filter_map(move |nth| Some((*places.get(&asset.detail(nth))?, *places.get(&asset)?)))
        });
        let (reached, toward) = search(&Graph::of_links(nodes.len(), links.chain(levels)), target);
        let node = |place: u32| &nodes[place as usize];
        let is_holder =
            |&place: &u32| node(place).kind == Kind::Cell || pack.find_root(node(place).id).is_some();
        let holders = Vec::from_iter(reached.into_iter().filter(is_holder));
        let start = match &self.from {
            None => holders.first().copied().unwrap_or(target),
            Some(from) => holders.iter().copied().find(|&it| node(it).name == *from).ok_or_else(|| {
                let names = holders.iter().map(|&it| &*node(it).name);
                Error::unknown("the asset is not required by a root or cell", from, names)
            })?,
        };

        let path =
            std::iter::successors(Some(start), |&place| (place != target).then(|| toward[place as usize]));
        let path = Vec::from_iter(path.map(node));
        let mut chain = Vec::from_iter(path.iter().map(|node| Step::of(node)));
        if let [cell @ Node { kind: Kind::Cell, .. }, next, ..] = path[..] {
            let actor = actor_naming(&pack, cell.group, next.id)?;
            chain.splice(1..1, actor.map(|name| Step { kind: "actor".into(), name, bytes: 0 }));
        }
        let cells = holders.iter().filter(|&&it| node(it).kind == Kind::Cell).count();
        let copy_of = original.map(|&original| &*node(original).name);
        format.print(&Reason { chain, copy_of, roots: holders.len() - cells, cells })
    }
}

/// Every object of a pack, and those of its base that it links to.
fn read(pack: &Pack, jobs: &Scheduler) -> Result<Vec<Node>> {
    let bar = progress::bar("Reading", pack.groups().len() as u64);
    let groups = pack.scan(jobs, |group, objects| {
        bar.inc(1);
        Vec::from_iter(objects.iter().filter(|it| it.kind != Kind::Page).map(
            |&Object { id, kind, name, links, bytes }| {
                // What follows a cell in its group comes with it, linked or not.
                let own = objects[1..].iter().take_while(|_| kind == Kind::Cell).map(|it| it.id);
                let links = links.iter().copied().chain(own).collect();
                Node { id, kind, name: name.into(), bytes: bytes.len(), links, group }
            },
        ))
    });
    let imports = pack.imports().map(|it| {
        let kind = [Kind::Entry, Kind::Clip].into_iter().find(|&kind| it.id == AssetId::of(kind, it.name));
        let kind = kind.unwrap_or(Kind::Model);
        Node { id: it.id, kind, name: it.name.into(), bytes: 0, links: Vec::new(), group: it.group }
    });
    Ok(groups.map_err(Error::Damage)?.into_iter().flatten().chain(imports).collect())
}

/// What `target` reaches, nearest first; and by node, its neighbour on a shortest way back.
fn search(graph: &Graph, target: u32) -> (Vec<u32>, Vec<u32>) {
    const UNSEEN: u32 = u32::MAX;
    let (mut reached, mut toward, mut done) = (vec![target], vec![UNSEEN; graph.len()], 0);
    toward[target as usize] = target;
    while let Some(&node) = reached.get(done) {
        for &next in graph.links(node) {
            if toward[next as usize] == UNSEEN {
                toward[next as usize] = node;
                reached.push(next);
            }
        }
        done += 1;
    }
    (reached, toward)
}

fn actor_naming(pack: &Pack, cell: GroupId, asset: AssetId) -> Result<Option<String>> {
    Ok(pack.read(cell, |objects| {
        let mut actors = Actors::open(objects.first()?.bytes, pack.settings()).ok()?.iter();
        Some(
            actors
                .find(|it| {
                    [it.model(), it.collider()].contains(&Some(asset)) || it.assets().contains(&asset)
                })?
                .name()
                .into(),
        )
    })?)
}

#[derive(Debug, Serialize)]
struct Reason<'a> {
    chain: Vec<Step>,
    /// What is stored in place of the asset, and ends the chain.
    copy_of: Option<&'a str>,
    /// How many require it.
    roots: usize,
    cells: usize,
}

#[derive(Debug, Serialize)]
struct Step {
    kind: String,
    name: String,
    bytes: usize,
}

impl Step {
    fn of(node: &Node) -> Self {
        Self { kind: kind_name(node.kind), name: node.name.clone(), bytes: node.bytes }
    }
}

impl Outcome for Reason<'_> {
    fn lines(&self) -> Vec<String> {
        let steps = self.chain.iter().enumerate().map(|(depth, Step { kind, name, bytes })| {
            let arrow = if depth == 0 { "" } else { "-> " };
            let weight = if *bytes == 0 { String::new() } else { format!(" ({})", size(*bytes)) };
            row(kind, format_args!("{arrow}{name}{weight}"))
        });
        let (roots, cells) = (counted(self.roots, "root"), counted(self.cells, "cell"));
        let copy = self.copy_of.map(|original| row("copy of", original));
        copy.into_iter()
            .chain(steps)
            .chain([row("required by", format_args!("{roots} and {cells}"))])
            .collect()
    }
}
