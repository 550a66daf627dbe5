//! Disjoint sets of small numbers.

/// A union-find over borrowed memory. The least member stands for its set, whatever the order of uniting.
#[derive(Debug)]
pub(super) struct Sets<'a>(&'a mut [u32]);

impl<'a> Sets<'a> {
    /// Each position of `parents` in a set of its own.
    pub(super) fn new(parents: &'a mut [u32]) -> Self {
        (0..).zip(&mut *parents).for_each(|(member, parent)| *parent = member);
        Self(parents)
    }

    #[inline]
    pub(super) fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    #[inline]
    pub(super) fn unite(&mut self, one: u32, other: u32) {
        let [one, other] = [one, other].map(|member| self.find(member));
        self.0[one.max(other) as usize] = one.min(other);
    }

    /// Leaves the number of each member's set in the memory, counting from zero, and returns how many there are.
    pub(super) fn number(self) -> u32 {
        let mut count = 0;
        for member in 0..self.0.len() {
            // A parent comes before its children, so it has its number already.
            let parent = self.0[member] as usize;
            self.0[member] = if parent == member { count } else { self.0[parent] };
            count += u32::from(parent == member);
        }
        count
    }
}
