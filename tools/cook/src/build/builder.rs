//! The trait of builders, and what they give.

use super::view::CellView;

/// Why a transformer or a builder failed. The cook reports it with the cell's name.
pub type BuildError = Box<dyn std::error::Error + Send + Sync>;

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
///     fn finish(
///         &self,
///         results: &mut dyn Iterator<Item = (CellView<'_>, Vec<u8>)>,
///     ) -> Result<Vec<Output>, BuildError> {
///         Ok(vec![Output::new("census", results.flat_map(|(_, line)| line).collect())])
///     }
/// }
///
/// # let jobs = cellstream::jobs::Scheduler::builder().build()?;
/// let cooker = Cooker::new(&jobs).builder(Census).cache("harbour.cache");
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Builder: Sync {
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

    /// Makes root assets from the results of all cells, which are read one at a time and in a fixed order.
    /// It runs in every cook.
    fn finish(
        &self,
        _results: &mut dyn Iterator<Item = (CellView<'_>, Vec<u8>)>,
    ) -> Result<Vec<Output>, BuildError> {
        Ok(Vec::new())
    }
}

/// An asset that a [`Builder`] makes for the whole world. A game requests it like any root.
#[derive(Debug)]
#[must_use]
pub struct Output {
    pub(super) id: String,
    pub(super) bytes: Vec<u8>,
    pub(super) links: Vec<Output>,
}

impl Output {
    /// One of up to 1 GiB, with an id that no `[[asset]]` entry or other output has.
    pub fn new(id: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { id: id.into(), bytes, links: Vec::new() }
    }

    /// Adds an asset that is resident whenever this one is.
    ///
    /// ```
    /// # use cellstream_cook::Output;
    /// let atlas = Output::new("atlas", vec![0; 1024]).link(Output::new("atlas.legend", b"{}".into()));
    /// ```
    pub fn link(mut self, other: Self) -> Self {
        self.links.push(other);
        self
    }
}

/// How much of a builder's work one cook did.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BuildCount {
    /// The builder's name; or `proxy:` and that of a proxy layer.
    pub name: String,
    /// Cells that were built.
    pub built: usize,
    /// Cells whose results were in the cache.
    pub skipped: usize,
}
