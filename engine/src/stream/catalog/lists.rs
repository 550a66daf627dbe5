//! A short list for each of many things, in two arrays.

#[derive(Debug)]
pub(in crate::stream) struct Lists<T> {
    /// Where each list starts, up to the last that is not empty.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    #[inline]
    pub(super) fn get(&self, owner: u32) -> &[T] {
        let start = |owner: usize| self.starts.get(owner).map_or(self.items.len(), |&start| start as usize);
        &self.items[start(owner as usize)..start(owner as usize + 1)]
    }
}

/// Takes each item with its owner. The lists come out sorted and distinct.
impl<T: Ord> FromIterator<(u32, T)> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = (u32, T)>>(pairs: I) -> Self {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        pairs.dedup();
        let mut starts = Vec::new();
        for (at, &(owner, _)) in (0..).zip(&pairs) {
            starts.resize(owner as usize + 1, at);
        }
        Self { starts, items: pairs.into_iter().map(|(_, item)| item).collect() }
    }
}
