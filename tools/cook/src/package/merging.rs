//! Strips what no root requires, and turns copies into aliases, before objects are grouped.

use cellstream::jobs::Scheduler;
use cellstream::pack::{Kind, Savings};
use foldhash::HashMap;

use super::content::Content;
use super::objects::{Object, Objects};
use crate::build::Works;
use crate::graph::{Payload, originals};
use crate::store::{Inputs, Key};

/// What two objects must share to be worth hashing. Entries, models, clips and prefabs are never merged, because hosts
/// and add-ons know them by id; nor is what is yet to be built.
fn likeness(object: &Object, works: &Works) -> Option<(Kind, u64)> {
    let sort = match object.kind {
        _ if matches!(object.content, Content::Built(_) | Content::InBase) => return None,
        Kind::File | Kind::Image => Kind::File,
        Kind::Mips | Kind::Material | Kind::Mesh | Kind::Skeleton | Kind::Collider => object.kind,
        _ => return None,
    };
    Some((sort, whole_len(object, works)))
}

/// With its levels of detail.
fn whole_len(object: &Object, works: &Works) -> u64 {
    object.content.len(works) + object.levels.iter().map(|level| level.content.len(works)).sum::<u64>()
}

fn whole_key(object: &Object, works: &Works) -> Option<Key> {
    let mut inputs = Inputs::of("copy", 1);
    for level in &object.levels {
        inputs.value(level.content.key(works).ok()?);
    }
    Some(inputs.value(object.content.key(works).ok()?).key())
}

/// Merges the copies among what `roots` require, and points `roots` at the originals.
pub(super) fn merge_copies(
    objects: &mut Objects,
    roots: &mut [u32],
    works: &Works,
    jobs: &Scheduler,
) -> Savings {
    let required = objects.links.reached(roots.iter().copied());
    let (mut alike, mut savings) = (HashMap::<_, Vec<u32>>::default(), Savings::default());
    for ((number, object), is_required) in (0..).zip(&objects.list).zip(required) {
        match likeness(object, works) {
            Some(likeness) if is_required => alike.entry(likeness).or_default().push(number),
            Some((_, len)) => savings.stripped += len,
            None => {}
        }
    }
    let suspects = Vec::from_iter(alike.into_values().filter(|all| all.len() > 1).flatten());
    // A file that cannot be read is reported when its group is stored.
    let keys = jobs.map(&suspects, |&object| whole_key(objects.get(object), works));
    let keys: HashMap<_, _> = suspects.into_iter().zip(keys).collect();

    let originals = originals(&objects.links, |number| {
        let (object, key) = (objects.get(number), (*keys.get(&number)?)?);
        // An image can serve as a file. Ids are hashes, so any one copy is unlikely to be the one that is kept,
        // and adding or editing it seldom rewrites the links to the others.
        let rank = (object.kind != Kind::Image, object.id);
        likeness(object, works).map(|(sort, len)| Payload { content: (sort, key), len, rank })
    });
    let copies = (0..).zip(&originals).filter(|&(number, &original)| number != original);
    savings.deduplicated = copies.map(|(copy, _)| whole_len(objects.get(copy), works)).sum();
    roots.iter_mut().for_each(|root| *root = originals[*root as usize]);
    objects.replace(&originals);
    savings
}
