//! Warns of huge clusters, and shows the chain of references that spans each.

use std::collections::VecDeque;

use cellstream::pack::Bounds;
use foldhash::HashMap;
use glam::DVec3;

use super::{Survey, worst};
use crate::diagnostic::quoted;
use crate::partition::cluster::ties;
use crate::source::ActorIndex;

/// The links that are shown at each end of a long chain.
const ENDS: usize = 2;

/// One step along a chain.
#[derive(Clone, Copy)]
struct Link {
    from: ActorIndex,
    to: ActorIndex,
    /// Whether it is `from` that names `to`.
    is_forward: bool,
}

impl Survey<'_> {
    pub(super) fn warn_of_huge_clusters(&self) {
        let mut clusters = HashMap::<_, Vec<_>>::default();
        for (member, &leader) in (0..).map(ActorIndex).zip(self.leaders).filter(|&(own, &it)| own != it) {
            clusters.entry(leader).or_insert_with(|| vec![leader]).push(member);
        }
        let mut clusters = Vec::from_iter(clusters.into_values().filter(|it| self.actor(it[0]).spatial));
        clusters.sort_unstable_by_key(|members| members[0]);

        let thresholds = self.world.thresholds;
        let cases = clusters.iter().map(|members| {
            let size = members.iter().map(|&it| Bounds::point(self.centre(it))).collect::<Bounds>().size();
            let range = self.world.settings.grids[self.actor(members[0]).grid.index()].loading_range;
            let by_span = size.max_element() / (range * thresholds.cluster_span);
            let by_count = members.len() as f64 / thresholds.cluster_actors;
            let key = if by_span > by_count { "cluster_span" } else { "cluster_actors" };
            (by_span.max(by_count), (members, size, key))
        });
        for ((members, size, key), others) in worst(cases) {
            let chain = self.chain_across(members, size.max_position());
            let length = |link: Link| self.centre(link.from).distance(self.centre(link.to));
            let longest = (0..chain.len()).max_by(|&a, &b| length(chain[a]).total_cmp(&length(chain[b])));
            let longest = longest.expect("the ends of a cluster differ");
            let link @ Link { from, to, is_forward } = chain[longest];
            let [holder, target] = if is_forward { [from, to] } else { [to, from] }.map(|it| self.actor(it));
            let (count, span, chain) = (members.len(), size.max_element(), self.describe(&chain, longest));
            let (from, to, length) = (quoted(&holder.id), quoted(&target.id), length(link));
            self.diagnostics
                .warning(
                    holder.origin,
                    format!("{count} actors across {span:.0} m load as one cluster: {chain}{others}"),
                )
                .also(target.origin, "the other end of the longest link")
                .help(format!(
                    "break the chain with `soft_references`, first at its longest link ({length:.0} \
                     m, from {from} to {to}), or raise `{key}` in `[check]`"
                ));
        }
    }

    /// On the axes that count for its grid.
    fn centre(&self, actor: ActorIndex) -> DVec3 {
        self.world.settings.grids[self.actor(actor).grid.index()].flatten(self.bounds[actor.index()].centre())
    }

    /// The shortest chain between the members that lie farthest apart along `axis`.
    fn chain_across(&self, members: &[ActorIndex], axis: usize) -> Vec<Link> {
        let mut links = HashMap::<_, Vec<_>>::default();
        for &from in members {
            for to in ties(self.actor(from), &self.world.actors) {
                links.entry(from).or_default().push(Link { from, to, is_forward: true });
                links.entry(to).or_default().push(Link { from: to, to: from, is_forward: false });
            }
        }
        // Of equals, these take the first and the last, so the two differ even if all lie at one point.
        let along =
            |a: &&ActorIndex, b: &&ActorIndex| self.centre(**a)[axis].total_cmp(&self.centre(**b)[axis]);
        let ends = members.iter().min_by(along).zip(members.iter().max_by(along));
        let (&start, &end) = ends.expect("a cluster has members");

        let (mut arrivals, mut open) = (HashMap::default(), VecDeque::from([start]));
        while let Some(actor) = open.pop_front() {
            for &link in links[&actor].iter().filter(|link| link.to != start) {
                arrivals.entry(link.to).or_insert_with(|| {
                    open.push_back(link.to);
                    link
                });
            }
        }
        let back = std::iter::successors(arrivals.get(&end), |link| arrivals.get(&link.from));
        let mut chain = Vec::from_iter(back.copied());
        chain.reverse();
        chain
    }

    /// The chain's ends and its longest link, with each arrow pointing at the actor that is named.
    fn describe(&self, chain: &[Link], longest: usize) -> String {
        let id = |actor| quoted(&self.actor(actor).id);
        let (mut text, mut skipped) = (id(chain[0].from), 0);
        for (nth, link) in chain.iter().enumerate() {
            if nth != longest && (ENDS..chain.len().saturating_sub(ENDS)).contains(&nth) {
                skipped += 1;
                continue;
            }
            match std::mem::take(&mut skipped) {
                0 => {}
                1 => text += &format!(" {} {}", chain[nth - 1].arrow(), id(link.from)),
                links => text += &format!(" …{links} links… {}", id(link.from)),
            }
            text += &format!(" {} {}", link.arrow(), id(link.to));
        }
        text
    }
}

impl Link {
    fn arrow(self) -> &'static str {
        if self.is_forward { "->" } else { "<-" }
    }
}
