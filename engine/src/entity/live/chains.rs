//! Buckets of small numbers, linked through an array. Unlike a hash map, it leaves nothing behind when a number
//! goes, so it allocates only when it passes its peak.

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Link {
    /// [`END`] if it is in none.
    bucket: u32,
    before: u32,
    after: u32,
}

const LOOSE: Link = Link { bucket: END, before: END, after: END };

#[derive(Debug, Default)]
pub(super) struct Chains {
    heads: Vec<u32>,
    links: Vec<Link>,
}

impl Chains {
    pub(super) fn buckets(&self) -> usize {
        self.heads.len()
    }

    /// Makes room for one more number.
    pub(super) fn push(&mut self) {
        self.links.push(LOOSE);
    }

    /// Changes the number of buckets. Items that share a bucket before and after keep their order.
    pub(super) fn resize(&mut self, buckets: usize, bucket_of: impl Fn(u32) -> usize) {
        for head in std::mem::replace(&mut self.heads, vec![END; buckets]) {
            let mut item = self.from(head).last().unwrap_or(END);
            while item != END {
                let before = self.links[item as usize].before;
                self.insert(item, bucket_of(item));
                item = before;
            }
        }
    }

    /// Puts an item that is in no bucket at the front of one.
    pub(super) fn insert(&mut self, item: u32, bucket: usize) {
        let after = std::mem::replace(&mut self.heads[bucket], item);
        self.links[item as usize] = Link { bucket: bucket as u32, before: END, after };
        if after != END {
            self.links[after as usize].before = item;
        }
    }

    /// Takes an item out of its bucket, if it is in one.
    pub(super) fn remove(&mut self, item: u32) {
        let Link { bucket, before, after } = std::mem::replace(&mut self.links[item as usize], LOOSE);
        if before != END {
            self.links[before as usize].after = after;
        } else if bucket != END {
            self.heads[bucket as usize] = after;
        }
        if after != END {
            self.links[after as usize].before = before;
        }
    }

    pub(super) fn bucket_of(&self, item: u32) -> Option<usize> {
        Some(self.links[item as usize].bucket).filter(|&bucket| bucket != END).map(|bucket| bucket as usize)
    }

    /// The items of a bucket, the newest first.
    pub(super) fn items(&self, bucket: usize) -> impl Iterator<Item = u32> + use<'_> {
        self.from(self.heads.get(bucket).copied().unwrap_or(END))
    }

    fn from(&self, head: u32) -> impl Iterator<Item = u32> + use<'_> {
        let present = |item: u32| (item != END).then_some(item);
        std::iter::successors(present(head), move |&item| present(self.links[item as usize].after))
    }

    pub(super) fn bytes(&self) -> usize {
        super::table::reserved(&self.heads) + super::table::reserved(&self.links)
    }
}
