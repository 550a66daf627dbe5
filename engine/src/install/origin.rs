//! Where a site's files come from: a folder, or a web server.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;
use std::time::Duration;

use ureq::Agent;

use super::InstallError;
use super::site::SiteFile;

/// How long a server may say nothing.
const SILENCE: Duration = Duration::from_secs(15);
/// How long a server may take over one file, which has at most 4 MiB.
const PATIENCE: Duration = Duration::from_secs(30 * 60);

#[derive(Debug)]
pub(super) enum Origin {
    Folder(PathBuf),
    Web { address: String, agent: Agent },
}

/// Why a file did not come.
#[derive(Debug)]
pub(super) enum Refusal {
    Missing,
    /// Asking again will not help.
    Lasting(io::Error),
    Passing(io::Error),
}

impl Origin {
    /// Keeps up to `connections` alive between requests.
    pub(super) fn new(site: &OsStr, connections: usize) -> Result<Self, InstallError> {
        let Some((address, (scheme, _))) = site.to_str().and_then(|it| Some((it, it.split_once("://")?)))
        else {
            return Ok(Self::Folder(site.into()));
        };
        let refuse = |cause| Err(InstallError::Address { site: address.into(), cause });
        let is_secure = match &*scheme.to_ascii_lowercase() {
            "http" => false,
            "https" if cfg!(feature = "https") => true,
            "https" => return refuse("this build lacks the feature `https`"),
            _ => return refuse("give a folder, or an address that starts with `http://` or `https://`"),
        };
        if address.contains(['?', '#']) || address.parse::<ureq::http::Uri>().is_err() {
            return refuse("it must name a host and a folder, with no query");
        }
        let config = Agent::config_builder()
            .user_agent(concat!("cellstream/", env!("CARGO_PKG_VERSION")))
            .https_only(is_secure)
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .timeout_connect(Some(SILENCE))
            .timeout_per_read(Some(SILENCE))
            .timeout_global(Some(PATIENCE));
        #[cfg(feature = "https")]
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, and a site holds no secret")]
        let config = config.tls_config(
            ureq::tls::TlsConfig::builder()
                .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
                .root_certs(ureq::tls::RootCerts::PlatformVerifier)
                .build(),
        );
        Ok(Self::Web { address: address.trim_end_matches('/').into(), agent: config.build().new_agent() })
    }

    /// The site, for messages.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Folder(folder) => folder.display().to_string(),
            Self::Web { address, .. } => address.clone(),
        }
    }

    pub(super) fn locate(&self, file: SiteFile) -> String {
        format!("{}/{file}", self.name())
    }

    /// Whether a second try can give another answer.
    pub(super) fn is_fickle(&self) -> bool {
        matches!(self, Self::Web { .. })
    }

    pub(super) fn open(&self, file: SiteFile) -> Result<Box<dyn Read>, Refusal> {
        match self {
            Self::Folder(folder) => match File::open(folder.join(file.to_string())) {
                Ok(file) => Ok(Box::new(file)),
                Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    Err(Refusal::Missing)
                }
                Err(cause) => Err(Refusal::Lasting(cause)),
            },
            Self::Web { agent, .. } => {
                let mut request = agent.get(self.locate(file));
                if file == SiteFile::Latest {
                    request = request.header("Cache-Control", "no-cache");
                }
                Ok(Box::new(request.call()?.into_body().into_reader()))
            }
        }
    }
}

impl From<ureq::Error> for Refusal {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::StatusCode(404 | 410) => Self::Missing,
            ureq::Error::StatusCode(status) if status < 500 && ![408, 429].contains(&status) => {
                Self::Lasting(error.into_io())
            }
            _ => Self::Passing(error.into_io()),
        }
    }
}
