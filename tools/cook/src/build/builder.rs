//! The trait of builders, and what they give.

use super::view::CellView;
use crate::BuildError;

/// Derives bytes from each cell of actors. A cell is skipped if the cache has its result.
///
/// The result must depend on nothing but the name, the version, the settings and the [`CellView`].
///
/// ```
/// use cellstream_cook::{BuildError, Builder, CellView, Cooker, Output};
///
/// struct Census;
///
/// impl Builder for Census {
///     fn name(&self) -> &str {
///         "census"
///     }
///
///     fn version(&self) -> u32 {
///         1
///     }
///
///     fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
///         Ok(format!("{}: {} actors\n", cell.name(), cell.actors().len()).into())
///     }
///
///     fn outputs(&self) -> Vec<Output> {
///         vec![Output::new("census")]
///     }
///
///     fn finish(
///         &self,
///         _output: &str,
///         results: &mut dyn Iterator<Item = (CellView<'_>, Vec<u8>)>,
///     ) -> Result<Vec<u8>, BuildError> {
///         Ok(results.flat_map(|(_, line)| line).collect())
///     }
/// }
///
/// # let jobs = cellstream::jobs::Scheduler::builder().build()?;
/// let cooker = Cooker::new(&jobs).builder(Census).cache("harbour.cache");
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Builder: Send + Sync {
    /// Names its results in the cache, in the pack and in reports.
    fn name(&self) -> &str;

    /// Raise this whenever the same cell and settings would give another result.
    fn version(&self) -> u32;

    /// All else that its results depend on, in any form.
    fn settings(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Whether to build this cell at all. It is asked in every cook.
    fn wants(&self, _cell: CellView<'_>) -> bool {
        true
    }

    /// The result for one cell, of up to 1 GiB. Cells are built side by side, and an error fails the cook.
    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError>;

    /// Whether a result that is not empty loads with its cell, as the asset
    /// `AssetId::of(Kind::File, "CELL#BUILDER")`. If not, only [`finish`](Self::finish) sees it.
    fn attaches(&self) -> bool {
        true
    }

    /// The root assets that it makes for the whole world.
    fn outputs(&self) -> Vec<Output> {
        Vec::new()
    }

    /// The bytes of one of its [`outputs`](Self::outputs), up to 1 GiB, from the results of all cells. Those
    /// are read one at a time, in a fixed order. It is skipped if none of them has changed.
    fn finish(
        &self,
        _output: &str,
        _results: &mut dyn Iterator<Item = (CellView<'_>, Vec<u8>)>,
    ) -> Result<Vec<u8>, BuildError> {
        Err("it has outputs, and no `finish` to make them".into())
    }
}

/// An asset that a [`Builder`] makes for the whole world. A game requests it like any root.
#[derive(Debug)]
#[must_use]
pub struct Output {
    pub(super) id: String,
    pub(super) links: Vec<Output>,
}

impl Output {
    /// One with an id that no `[[asset]]` entry or other output has.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), links: Vec::new() }
    }

    /// Adds an asset that is resident whenever this one is.
    ///
    /// ```
    /// # use cellstream_cook::Output;
    /// let atlas = Output::new("atlas").link(Output::new("atlas.legend"));
    /// ```
    pub fn link(mut self, other: Self) -> Self {
        self.links.push(other);
        self
    }
}

/// How much of one kind of work a cook did.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BuildCount {
    /// The builder's name; `proxy:` and that of a proxy layer; `nav`; `models`; or `segments`.
    pub name: String,
    /// The cells that were built, the models that were imported, or the segments that were made.
    pub built: usize,
    /// Those that an earlier cook had done.
    pub skipped: usize,
}

impl BuildCount {
    pub(crate) fn of(name: impl Into<String>, were_skipped: impl ExactSizeIterator<Item = bool>) -> Self {
        let (all, skipped) = (were_skipped.len(), were_skipped.filter(|&it| it).count());
        Self { name: name.into(), built: all - skipped, skipped }
    }
}
