//! Makes any one group of a plan, or says what it would hold without making it.

use std::borrow::Cow;

use cellstream::pack::write::SegmentWriter;
use cellstream::pack::{AssetId, GroupId, Kind, Object};

use super::Plan;
use super::content::Content;
use super::levels::LevelOf;
use crate::BuildError;
use crate::build::{Generated, TaskId};
use crate::store::{Inputs, Key};

/// Raise this whenever the same members would be stored as other bytes.
const VERSION: u32 = 1;

/// An object of a group.
pub(super) struct Member<'a> {
    pub id: AssetId,
    pub kind: Kind,
    pub name: Cow<'a, str>,
    pub links: Vec<AssetId>,
    pub content: Cow<'a, Content>,
}

impl Member<'_> {
    /// One that is a cell's alone, or a page.
    pub(super) fn of_cell(kind: Kind, name: String, links: Vec<AssetId>, content: Content) -> Self {
        Self { id: AssetId::of(kind, &name), kind, name: name.into(), links, content: Cow::Owned(content) }
    }
}

/// What a group is for.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Assets,
    Level(LevelOf),
    /// Each with its position among the plan's cells or proxies.
    Cell(usize),
    Proxy(usize),
    Page(usize),
}

impl Plan {
    pub(crate) fn groups(&self) -> impl ExactSizeIterator<Item = GroupId> + use<> {
        (0..self.first_page_group().0 + self.table.pages() as u32).map(GroupId)
    }

    pub(super) fn role(&self, group: GroupId) -> Role {
        let Some(level) = group.index().checked_sub(self.asset_groups().len()) else { return Role::Assets };
        let Some(cell) = level.checked_sub(self.levels.len()) else { return Role::Level(self.levels[level]) };
        let Some(proxy) = cell.checked_sub(self.works.cells.len()) else { return Role::Cell(cell) };
        proxy.checked_sub(self.works.proxies.len()).map_or(Role::Proxy(proxy), Role::Page)
    }

    /// Sorted. All come before it.
    pub(crate) fn needs(&self, group: GroupId) -> Vec<GroupId> {
        self.linked_groups(group).into_iter().filter(|&need| !self.is_declassed(need)).collect()
    }

    fn linked_groups(&self, group: GroupId) -> Vec<GroupId> {
        let before = match self.role(group) {
            Role::Assets => return self.grouping.needs.links(group.0).iter().copied().map(GroupId).collect(),
            Role::Level(level) => level.before(group),
            Role::Cell(_) | Role::Proxy(_) | Role::Page(_) => None,
        };
        let own = self.linked_by(group).into_iter().filter(|&object| !self.objects.get(object).is_in_base());
        super::distinct(own.map(|object| self.grouping.home(object)).chain(before))
    }

    /// The objects that a group links to, but for those that are a cell's alone.
    pub(super) fn linked_by(&self, group: GroupId) -> Vec<u32> {
        match self.role(group) {
            Role::Assets => {
                let members = self.grouping.members.links(group.0).iter();
                super::distinct(members.flat_map(|&member| self.objects.links.links(member)).copied())
            }
            Role::Level(level) => self.linked_by_level(level),
            Role::Cell(cell) => self.named_in(cell),
            Role::Page(_) => Vec::new(),
            Role::Proxy(proxy) => {
                let shared = self.works.shared_by(&self.works.proxies[proxy]).iter();
                super::distinct(shared.map(|&id| self.objects.linked(id)))
            }
        }
    }

    /// What has to be built for a group.
    pub(crate) fn tasks(&self, group: GroupId) -> Vec<TaskId> {
        match self.role(group) {
            Role::Assets => {
                let task =
                    |content: &Content| if let Content::Built(task) = *content { Some(task) } else { None };
                self.objects_in(group).filter_map(|object| task(&object.content)).collect()
            }
            Role::Level(_) | Role::Page(_) => Vec::new(),
            Role::Cell(cell) => self.works.attachments(cell).map(|(_, task)| task).collect(),
            Role::Proxy(proxy) => vec![self.works.proxy_task(proxy)],
        }
    }

    /// About the size of a group, in bytes, without what has yet to be built.
    pub(crate) fn weight(&self, group: GroupId) -> u64 {
        let built =
            || self.tasks(group).into_iter().map(|it| Content::Built(it).len(&self.works)).sum::<u64>();
        match self.role(group) {
            Role::Assets => self.objects_in(group).map(|object| object.weight(&self.works)).sum(),
            Role::Level(level) => self.member_of_level(level).content.len(&self.works),
            Role::Cell(cell) => self.weight_of_actors(cell) + built(),
            Role::Proxy(_) => built(),
            Role::Page(page) => self.member_of_page(page).content.len(&self.works),
        }
    }

    /// Two groups with one key have the same bytes. It takes no building, and reads only files that have changed.
    pub(crate) fn key(&self, group: GroupId) -> Result<Key, BuildError> {
        let mut inputs = Inputs::of("group", VERSION);
        if let Role::Proxy(proxy) = self.role(group) {
            let shared = self.works.shared_by(&self.works.proxies[proxy]).iter().map(|&id| self.relinked(id));
            inputs.value(*self.works.key(self.works.proxy_task(proxy))).list(&Vec::from_iter(shared));
            return Ok(inputs.key());
        }
        for Member { id, kind, name, links, content } in self.members(group)? {
            inputs.value(id).value(kind as u32).text(&name).list(&links).value(content.key(&self.works)?);
        }
        Ok(inputs.key())
    }

    /// Reads and builds all that a group holds, and adds it to `segment`.
    pub(crate) fn push(&self, group: GroupId, segment: &mut SegmentWriter) -> Result<(), BuildError> {
        let members = self.members(group)?;
        let contents =
            members.iter().map(|it| it.content.read(&self.works)).collect::<Result<Vec<_>, _>>()?;
        let mut objects = Vec::from_iter(members.iter().zip(&contents).map(|(member, bytes)| Object {
            id: member.id,
            kind: member.kind,
            name: &member.name,
            links: &member.links,
            bytes,
        }));
        if let Role::Cell(_) = self.role(group) {
            // A builder attaches nothing by giving nothing.
            objects.retain(|object| !object.bytes.is_empty());
        }
        Ok(segment.push(&objects, &self.needs(group))?)
    }

    /// In the order that hosts are told of them. Those of a proxy are known only once it is built.
    fn members(&self, group: GroupId) -> Result<Vec<Member<'_>>, BuildError> {
        Ok(match self.role(group) {
            Role::Assets => self.assets_in(group),
            Role::Level(level) => vec![self.member_of_level(level)],
            Role::Cell(cell) => self.members_of_cell(cell),
            Role::Page(page) => vec![self.member_of_page(page)],
            Role::Proxy(proxy) => {
                let member = |Generated { kind, name, links, bytes }| {
                    let links = links.into_iter().map(|link| self.relinked(link)).collect();
                    Member::of_cell(kind, name, links, Content::Bytes(bytes))
                };
                Generated::read_all(&self.works.fetch(self.works.proxy_task(proxy))?)
                    .into_iter()
                    .map(member)
                    .collect()
            }
        })
    }

    fn assets_in(&self, group: GroupId) -> Vec<Member<'_>> {
        let mut members = Vec::from_iter(self.grouping.members.links(group.0).iter().map(|&member| {
            let (object, links) = (self.objects.get(member), self.ids(self.objects.links.links(member)));
            let (name, content) = (Cow::from(&object.name), Cow::Borrowed(&object.content));
            Member { id: object.id, kind: object.kind, name, links, content }
        }));
        // Each kind links only to those before it, but for entries and aliases, which have no events. Entries
        // go last. Aliases go first, so that they resolve whenever their originals do. Mips go with images.
        members.sort_unstable_by(|one, other| {
            let [one, other] = [one, other].map(|it| {
                let place = if it.kind == Kind::Mips { Kind::Image } else { it.kind };
                (it.kind != Kind::Alias, it.kind == Kind::Entry, place, &it.name, it.id)
            });
            one.cmp(&other)
        });
        members
    }

    /// What a proxy's link is stored as.
    fn relinked(&self, link: AssetId) -> AssetId {
        self.objects.find(link).map_or(link, |object| self.objects.get(object).id)
    }

    pub(super) fn ids(&self, objects: &[u32]) -> Vec<AssetId> {
        objects.iter().map(|&object| self.objects.get(object).id).collect()
    }
}
