//! Why a world cannot do what a game asks of its gameplay.

/// A name is not one that the world's packs declare, or a character is not in a state for this. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum GameplayError {
    #[error("there is no schedule `{name}`; declare it as a `[[schedule]]` in world.toml")]
    UnknownSchedule { name: String },
    #[error("there is no condition `{name}`; add it to `conditions` in world.toml")]
    UnknownCondition { name: String },
    #[error("{actor} is not a character; name the `actor` of a spawner")]
    NotACharacter { actor: String },
    #[error("the character {actor} has been destroyed; respawn it first")]
    Killed { actor: String },
}
