//! Where a pack's bytes are: by size of group, and by root. It reads only the index.

use std::cmp::Reverse;

use cellstream::io::Extent;
use cellstream::pack::{GroupId, Pack, RootInfo};
use serde::Serialize;

use crate::console::{counted, row, size};

/// Where each size class starts, in stored bytes.
const CLASSES: [u64; 7] = [0, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 16 << 20];
const HEAVIEST: usize = 10;

#[derive(Debug, Serialize)]
pub(in crate::commands) struct Weights {
    size_classes: Vec<SizeClass>,
    heaviest_roots: Vec<Root>,
}

#[derive(Debug, Serialize)]
struct SizeClass {
    from_bytes: u64,
    groups: usize,
    bytes: u64,
}

/// What a root costs with nothing else resident.
#[derive(Debug, Serialize)]
struct Root {
    name: String,
    /// In memory.
    bytes: u64,
    groups: usize,
    reads: usize,
}

impl Weights {
    pub(super) fn of(pack: &Pack) -> Self {
        let mut size_classes = CLASSES.map(|from_bytes| SizeClass { from_bytes, groups: 0, bytes: 0 });
        for bytes in pack.groups().map(|group| pack.group(group).stored_len()) {
            let class = &mut size_classes[CLASSES.partition_point(|&from| from <= bytes) - 1];
            (class.groups, class.bytes) = (class.groups + 1, class.bytes + bytes);
        }
        Self { size_classes: size_classes.into(), heaviest_roots: heaviest_roots(pack) }
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let classes = self.size_classes.iter().filter(|class| class.groups > 0).map(|class| {
            let (from, groups, bytes) =
                (size(class.from_bytes), counted(class.groups, "group"), size(class.bytes));
            row("size class", format_args!("from {from:>9}: {groups}, {bytes}"))
        });
        classes.chain(self.heaviest_roots.iter().map(|Root { name, bytes, groups, reads }| {
            let (bytes, groups, reads) = (size(*bytes), counted(*groups, "group"), counted(*reads, "read"));
            row("heavy root", format_args!("{name}: {bytes} in {groups} and {reads}"))
        }))
    }
}

/// Weighs roots in order of a bound on their weight, until no other can be among the heaviest.
fn heaviest_roots(pack: &Pack) -> Vec<Root> {
    let (mut bounds, mut so_far) = (Vec::<u64>::new(), 0);
    for info in pack.groups().map(|group| pack.group(group)) {
        so_far += info.len as u64;
        let needs = info.needs.iter().map(|need| bounds[need.index()]);
        bounds.push(needs.fold(info.len as u64, u64::saturating_add).min(so_far));
    }
    let mut roots = Vec::from_iter(pack.roots().map(|root| pack.root(root)));
    roots.sort_unstable_by_key(|root| (Reverse(bounds[root.group.index()]), root.name));
    let mut heaviest = Vec::<(u64, RootInfo<'_>, Vec<GroupId>)>::new();
    for root in roots {
        if heaviest.get(HEAVIEST - 1).is_some_and(|lightest| lightest.0 >= bounds[root.group.index()]) {
            break;
        }
        let groups = pack.closure([root.group]);
        let bytes = groups.iter().map(|&group| pack.group(group).len as u64).sum();
        heaviest.insert(heaviest.partition_point(|other| other.0 >= bytes), (bytes, root, groups));
        heaviest.truncate(HEAVIEST);
    }
    Vec::from_iter(heaviest.into_iter().map(|(bytes, root, groups)| {
        let mut extents = Vec::new();
        groups.iter().for_each(|&group| extents.extend(pack.group(group).extents()));
        Root {
            name: root.name.into(),
            bytes,
            groups: groups.len(),
            reads: Extent::merge(&mut extents).count(),
        }
    }))
}
