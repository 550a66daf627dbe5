//! How a host names an actor that may not be loaded, and why it may not get at it.

use std::fmt;

use crate::entity::FieldError;
use crate::pack::ActorId;
use crate::stream::Cause;

/// An actor by name. A plain text converts to the name of an actor of the base pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActorName<'a> {
    /// Empty for the base pack, or else the name of a [mount](crate::World::mount_name) or of a generator.
    pub owner: &'a str,
    /// Its `id` key, with any prefab prefixes.
    pub name: &'a str,
}

impl<'a> ActorName<'a> {
    /// An actor of a mount or of a generator.
    pub fn owned(owner: &'a str, name: &'a str) -> Self {
        Self { owner, name }
    }

    /// Its id in the world.
    pub fn id(self) -> ActorId {
        ActorId::owned(self.owner, self.name)
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for ActorName<'a> {
    fn from(name: &'a T) -> Self {
        Self { owner: "", name: name.as_ref() }
    }
}

impl fmt::Display for ActorName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)?;
        if self.owner.is_empty() { Ok(()) } else { write!(f, " of `{}`", self.owner) }
    }
}

/// Why an actor's state cannot be read or changed. Nothing has changed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum StateError {
    #[error("there is no actor {actor}; one that the cook has merged into a batch has no id of its own")]
    Unknown { actor: String },
    #[error("the actor {actor} has been destroyed")]
    Destroyed { actor: String },
    #[error("the actor {actor} is not loaded; `recall` it, and wait for `Event::Recalled`")]
    NotRecalled { actor: String },
    #[error("the actor {actor} cannot be read: {cause}")]
    Unreadable { actor: String, cause: Cause },
    #[error(transparent)]
    Field(#[from] FieldError),
    #[error("`{component}` is not kept while an actor is unloaded; declare it with `persist = true`")]
    NotPersistent { component: String },
    #[error("the actor {actor} is a tile of terrain, which can be neither moved nor destroyed")]
    Terrain { actor: String },
    #[error("the actor {actor} is the server's; a client may change only what it has spawned itself")]
    NotAuthority { actor: String },
    #[error("a placement must be finite")]
    NotFinite,
    #[error("an actor needs a name")]
    Nameless,
    #[error("there is an actor {actor} already, or there was; choose another name")]
    Taken { actor: String },
    #[error("no mount or generator is called `{owner}`")]
    NoOwner { owner: String },
    #[error("the pack has no prefab `{prefab}` to spawn; set `spawnable = true` in its file and cook again")]
    NoPrefab { prefab: String },
}
