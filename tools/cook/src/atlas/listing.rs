//! One actor of an atlas.

use std::fmt;

use cellstream::pack::Bounds;
use serde::Serialize;

use super::{Atlas, Home};
use crate::diagnostic::Place;
use crate::partition::bounds_of;
use crate::source::{Actor, ActorIndex, Omission, Omitted};

/// What a cook makes of an actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fate {
    /// It is in the pack, under its id.
    Cooked,
    /// A transformer merges it into a batch.
    Merged,
    /// It is a child of a packed prefab: only its mesh is kept, in a batch.
    Packed,
    /// A transformer strips it.
    Stripped,
    /// It is editor-only.
    EditorOnly,
    /// An override removes it.
    Removed,
}

/// An actor of an [`Atlas`]. One that is packed, editor-only or removed has no bounds, tags or layers.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub(super) atlas: &'a Atlas,
    pub(super) subject: Subject<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Placed(ActorIndex),
    Omitted(&'a Omitted),
}

impl<'a> Listing<'a> {
    /// Its whole id.
    pub fn id(&self) -> &'a str {
        match self.subject {
            Subject::Placed(index) => &self.atlas.world.actors[index.index()].id,
            Subject::Omitted(omitted) => &omitted.id,
        }
    }

    /// Where its id is written: in the prefab for a child, at the terrain or scatter for a part of one, and at
    /// its first member for any other batch.
    pub fn place(&self) -> Place {
        let origin = match self.subject {
            Subject::Placed(index) => self.atlas.world.actors[index.index()].origin,
            Subject::Omitted(omitted) => omitted.origin,
        };
        self.atlas.texts.place(origin, None)
    }

    /// For a prefab's child: the nearest instance above it that is not itself packed, editor-only or removed.
    pub fn instance(&self) -> Option<Self> {
        match self.subject {
            Subject::Placed(index) => self.atlas.world.actors[index.index()].instance,
            Subject::Omitted(omitted) => omitted.instance,
        }
        .map(|index| self.other(index))
    }

    /// What a cook makes of it.
    pub fn fate(&self) -> Fate {
        match self.subject {
            Subject::Placed(index) => match self.atlas.homes[index.index()] {
                Home::Cell(_) => Fate::Cooked,
                Home::Batch(_) => Fate::Merged,
                Home::Stripped => Fate::Stripped,
            },
            Subject::Omitted(omitted) => match omitted.omission {
                Omission::Packed(_) => Fate::Packed,
                Omission::EditorOnly => Fate::EditorOnly,
                Omission::Removed => Fate::Removed,
            },
        }
    }

    /// The cooked batch that draws it, if it is merged or packed.
    pub fn batch(&self) -> Option<Self> {
        let first = match self.subject {
            Subject::Placed(index) => Some(index).filter(|_| self.fate() == Fate::Merged),
            Subject::Omitted(&Omitted { omission: Omission::Packed(batch), .. }) => batch,
            Subject::Omitted(_) => None,
        }?;
        match self.atlas.homes[first.index()] {
            Home::Cell(_) => Some(self.other(first)),
            Home::Batch(batch) => Some(self.other(batch)),
            Home::Stripped => None,
        }
    }

    /// The name of the cell that holds it, or its batch.
    pub fn cell(&self) -> Option<&'a str> {
        let Subject::Placed(index) = self.batch().unwrap_or(*self).subject else { return None };
        let Home::Cell(cell) = self.atlas.homes[index.index()] else { return None };
        Some(&self.atlas.cell_names[cell])
    }

    /// The box around it, in the world's space.
    pub fn bounds(&self) -> Option<Bounds> {
        self.placed().map(|actor| bounds_of(actor, &self.atlas.world, &self.atlas.texts))
    }

    /// Its labels.
    pub fn tags(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.placed().into_iter().flat_map(|actor| &actor.tags).map(|tag| &**tag)
    }

    /// The names of its runtime layers.
    pub fn layers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let layers = &self.atlas.world.settings.layers;
        self.placed()
            .into_iter()
            .flat_map(|actor| &actor.layers)
            .map(move |layer| &*layers[layer.index()].name)
    }

    fn placed(&self) -> Option<&'a Actor> {
        let Subject::Placed(index) = self.subject else { return None };
        Some(&self.atlas.world.actors[index.index()])
    }

    fn other(&self, index: ActorIndex) -> Self {
        Self { subject: Subject::Placed(index), ..*self }
    }
}

impl fmt::Debug for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Listing").field(&self.id()).finish()
    }
}
