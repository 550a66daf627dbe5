//! Why a command ends with status 1.

use std::io;
use std::path::{Path, PathBuf};

use cellstream::MountError;
use cellstream::install::InstallError;
use cellstream::pack::PackError;
use cellstream::persist::SaveError;
use cellstream_cook::{CookError, Diagnostics, Severity};

use crate::console::{counted, suggestion};
use crate::trace::Fault;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("found {}", counted(.0.count(Severity::Error), "mistake"))]
    Mistakes(Diagnostics),
    #[error("the pack has {}", counted(.0.len(), "faulty file"))]
    Damage(Vec<PackError>),
    #[error("{} failed", counted(*.0, "load"))]
    FailedLoads(usize),
    #[error(transparent)]
    Cook(CookError),
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Mount(#[from] MountError),
    #[error(transparent)]
    Generator(#[from] cellstream::procgen::GeneratorError),
    #[error(transparent)]
    State(#[from] cellstream::persist::StateError),
    #[error(transparent)]
    Unsavable(#[from] cellstream::persist::Unsavable),
    #[error(transparent)]
    Nav(#[from] cellstream::nav::NavError),
    #[error("`{0}` is not in play; put a source near it, and settle")]
    OutOfPlay(String),
    #[error(transparent)]
    Gameplay(#[from] cellstream::gameplay::GameplayError),
    #[error("`{agent}` cannot use `{object}`: {cause}")]
    Unusable { agent: String, object: String, cause: cellstream::gameplay::ClaimError },
    #[error(transparent)]
    Framework(#[from] cellstream::framework::Error),
    #[error("cannot use the address {address}: {cause}")]
    Socket { address: std::net::SocketAddr, cause: io::Error },
    #[error("the script has a step that a client may not play: it cannot {0}")]
    ServersStep(&'static str),
    #[error(transparent)]
    Install(#[from] InstallError),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error("{lack} `{name}`{}", .help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
    Unknown { lack: &'static str, name: String, help: Option<String> },
    #[error("cannot start threads: {0}; ask for fewer with `--jobs`")]
    Threads(io::Error),
    #[error("cannot write to standard output: {0}")]
    Output(io::Error),
    #[error("cannot use `{path}`: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[error("`{0}` is not as the demo left it; move it away, or give `--out` another folder")]
    InTheWay(PathBuf),
    #[error("`{path}` {fault}")]
    Trace { path: PathBuf, fault: Fault },
}

impl Error {
    /// That `name`, from the command line, is none of `known`.
    pub(crate) fn unknown<'a>(lack: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self::Unknown { lack, name: name.into(), help: suggestion(name, known) }
    }

    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }
}

impl From<CookError> for Error {
    fn from(error: CookError) -> Self {
        match error {
            CookError::Authoring(diagnostics) => Self::Mistakes(diagnostics),
            other => Self::Cook(other),
        }
    }
}
