//! How one actor differs from its cooked or generated state, as plain data.

use crate::entity::Placement;
use crate::pack::{ActorId, Value};

/// How one actor differs from its cooked or generated state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Empty for the base pack, else the name of the actor's mount or generator.
    pub owner: String,
    /// The actor's name among its owner's.
    pub name: String,
    /// The actor's tags, by which its state can be reset. `None` while they are not known.
    pub tags: Option<Vec<String>>,
    /// Where it comes from.
    pub origin: Origin,
    /// Where it is. A spawned actor is always [`Fate::Moved`].
    pub fate: Fate,
    /// The fields that differ. They are kept sorted by name, and of two with one name the last counts.
    pub fields: Vec<FieldChange>,
}

impl Changes {
    /// The actor's id in the world.
    pub fn id(&self) -> ActorId {
        ActorId::owned(&self.owner, &self.name)
    }

    /// Whether a save can hold it.
    pub(super) fn check(&self) -> Result<(), Unsavable> {
        self.fate.check(self.origin.borrowed())?;
        self.fields.iter().try_for_each(|change| check_value(&change.value))
    }
}

/// Where an actor comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A pack or a generated tile lists it.
    #[default]
    Listed,
    /// The game spawned it.
    Spawned {
        /// What it was spawned from, if anything.
        prefab: Option<String>,
    },
    /// It is a part of a spawned prefab.
    Child {
        /// The prefab's name.
        prefab: String,
        /// The actor's name within the prefab.
        child: String,
    },
}

impl Origin {
    pub(crate) fn borrowed(&self) -> OriginRef<'_> {
        match self {
            Self::Listed => OriginRef::Listed,
            Self::Spawned { prefab } => OriginRef::Spawned { prefab: prefab.as_deref() },
            Self::Child { prefab, child } => OriginRef::Child { prefab, child },
        }
    }
}

/// An [`Origin`] that borrows its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OriginRef<'a> {
    Listed,
    Spawned { prefab: Option<&'a str> },
    Child { prefab: &'a str, child: &'a str },
}

impl From<OriginRef<'_>> for Origin {
    fn from(origin: OriginRef<'_>) -> Self {
        match origin {
            OriginRef::Listed => Self::Listed,
            OriginRef::Spawned { prefab } => Self::Spawned { prefab: prefab.map(Into::into) },
            OriginRef::Child { prefab, child } => Self::Child { prefab: prefab.into(), child: child.into() },
        }
    }
}

/// Where an actor is, if anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fate {
    /// Where its origin puts it.
    #[default]
    InPlace,
    /// Here.
    Moved(Placement),
    /// Gone for good.
    Destroyed,
}

impl Fate {
    /// Whether a save can hold it for an actor of this origin.
    pub(super) fn check(&self, origin: OriginRef<'_>) -> Result<(), Unsavable> {
        match (self, origin) {
            (Self::InPlace, OriginRef::Spawned { .. }) => Err(Unsavable::Unplaced),
            (Self::Moved(placement), _) if !placement.is_finite() => Err(Unsavable::NotFinite),
            _ => Ok(()),
        }
    }
}

/// A field that differs.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    /// The name of its component.
    pub component: String,
    /// Its name.
    pub field: String,
    /// What it holds now.
    pub value: Value,
}

/// State that no save can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum Unsavable {
    #[error("a spawned actor has no position")]
    Unplaced,
    #[error("a placement holds NaN or an infinity")]
    NotFinite,
    #[error("a list holds a list")]
    NestedList,
}

/// Whether a save can hold `value`.
pub(super) fn check_value(value: &Value) -> Result<(), Unsavable> {
    match value {
        Value::List(items) if items.iter().any(|item| matches!(item, Value::List(_))) => {
            Err(Unsavable::NestedList)
        }
        _ => Ok(()),
    }
}
