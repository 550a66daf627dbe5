//! The trait of importers, and the objects that they add.

use std::fmt;
use std::path::Path;

use crate::BuildError;
use crate::store::{Digest, Store};

/// Adds a studio's own content to a world. Each object becomes an asset like an `[[asset]]` entry, and either
/// sort can link to the other.
///
/// ```
/// use std::path::Path;
///
/// use cellstream_cook::graph::{Content, Importer, Link, Objects};
/// use cellstream_cook::{BuildError, Cooker};
///
/// /// Each line of `quests.txt` is a quest's id, then those of the assets that it requires.
/// struct Quests;
///
/// impl Importer for Quests {
///     fn name(&self) -> &str {
///         "quests"
///     }
///
///     fn version(&self) -> u32 {
///         1
///     }
///
///     fn import(&self, world: &Path, objects: &mut Objects<'_>) -> Result<(), BuildError> {
///         for line in std::fs::read_to_string(world.join("quests.txt"))?.lines() {
///             let mut words = line.split_whitespace();
///             let Some(id) = words.next() else { continue };
///             let script = Content::step([format!("quests/{id}.lua")], [], |files| Ok(files[0].trim_ascii().into()));
///             objects.add(id, script).root().links(Link::Required, words).defined_in("quests.txt");
///         }
///         Ok(())
///     }
/// }
///
/// # let jobs = cellstream::jobs::Scheduler::builder().build()?;
/// let cooker = Cooker::new(&jobs).importer(Quests);
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Importer: Send + Sync {
    /// Names its steps in the cache, and it in reports. What it makes for an object is the file `NAME:ID`.
    fn name(&self) -> &str;

    /// Raise this whenever one of its steps would give another result from the same files and settings.
    fn version(&self) -> u32;

    /// Adds the objects of the world in this folder, in any order. It runs in every cook, so leave slow work to
    /// [`Content::step`].
    fn import(&self, world: &Path, objects: &mut Objects<'_>) -> Result<(), BuildError>;
}

/// What a link from one object to another does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// The target is resident whenever the object is. Cycles are allowed.
    Required,
    /// It loads nothing. If the object is in the pack, the target is a root there.
    Streaming,
    /// It is required in a [debug cook](crate::Cooker::debug), and ignored in any other.
    Debug,
}

/// An object's bytes, of which there may be 1 GiB. Paths are relative to the world folder.
#[derive(Debug)]
pub struct Content(pub(crate) Supply<Vec<u8>>);

/// `Bytes` are those in hand, or what stands for them.
#[derive(Debug)]
pub(crate) enum Supply<Bytes> {
    Bytes(Bytes),
    File(String),
    Step { files: Vec<String>, settings: Vec<u8>, make: Make },
}

type MakeFn = dyn Fn(&[Vec<u8>]) -> Result<Vec<u8>, BuildError> + Send + Sync;

pub(crate) struct Make(pub Box<MakeFn>);

impl fmt::Debug for Make {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("Make")
    }
}

impl Content {
    /// These bytes. They leave memory when the object is added.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Supply::Bytes(bytes.into()))
    }

    /// Those of a file, unchanged.
    pub fn file(path: impl Into<String>) -> Self {
        Self(Supply::File(path.into()))
    }

    /// What `make` gives for the bytes of `files`. Steps run side by side, and one is skipped if the cache has
    /// its result. So that must depend on nothing but those bytes, `settings`, the object's id, and the
    /// importer's name and version.
    pub fn step(
        files: impl IntoIterator<Item: Into<String>>,
        settings: impl Into<Vec<u8>>,
        make: impl Fn(&[Vec<u8>]) -> Result<Vec<u8>, BuildError> + Send + Sync + 'static,
    ) -> Self {
        let files = files.into_iter().map(Into::into).collect();
        Self(Supply::Step { files, settings: settings.into(), make: Make(Box::new(make)) })
    }
}

/// What one [`Importer`] has added.
#[derive(Debug)]
pub struct Objects<'a> {
    pub(crate) store: &'a Store,
    pub(crate) list: Vec<Object>,
}

impl Objects<'_> {
    /// Adds an object with an id that no other object or entry has. It is stripped unless it is a root, or some
    /// root or actor leads to it.
    pub fn add(&mut self, id: impl Into<String>, Content(content): Content) -> &mut Object {
        let content = match content {
            Supply::Bytes(bytes) => Supply::Bytes(self.store.hold(&bytes)),
            Supply::File(path) => Supply::File(path),
            Supply::Step { files, settings, make } => Supply::Step { files, settings, make },
        };
        self.list.push_mut(Object {
            id: id.into(),
            content,
            class: None,
            root: false,
            links: Vec::new(),
            source: None,
        })
    }
}

/// An object that has just been added.
#[derive(Debug)]
pub struct Object {
    pub(crate) id: String,
    pub(crate) content: Supply<Result<Digest, BuildError>>,
    pub(crate) class: Option<String>,
    pub(crate) root: bool,
    pub(crate) links: Vec<(Link, String)>,
    pub(crate) source: Option<String>,
}

impl Object {
    /// Lets the game request it by its id.
    pub fn root(&mut self) -> &mut Self {
        self.root = true;
        self
    }

    /// Puts its bytes in a class of assets, which a cook or a world can leave out.
    pub fn class(&mut self, name: impl Into<String>) -> &mut Self {
        self.class = Some(name.into());
        self
    }

    /// Links it to the objects or entries with these ids, which may be added later.
    pub fn links(&mut self, link: Link, targets: impl IntoIterator<Item: Into<String>>) -> &mut Self {
        self.links.extend(targets.into_iter().map(|target| (link, target.into())));
        self
    }

    /// Names the file that an author would edit, for errors and for [`Atlas`](crate::Atlas).
    pub fn defined_in(&mut self, path: impl Into<String>) -> &mut Self {
        self.source = Some(path.into());
        self
    }
}
