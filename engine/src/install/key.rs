//! What a game can pin a site by: a release's hash, or its publisher's Ed25519 key.

use std::str::FromStr;
use std::{fmt, io};

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

use crate::pack::ContentHash;

/// Keeps a secret from being taken for a public key, and shipped as one.
const SECRET_PREFIX: &str = "cellstream-secret-";

/// Text that is not the key or the release that it should be. It is not quoted, since it may be a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct InvalidText(&'static str);

/// Names one cook of a world by all its content. It displays and parses as 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Release(pub(super) ContentHash);

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Release {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let hash = digits::<16>(text).ok_or(InvalidText("a release: 32 hexadecimal digits"))?;
        Ok(Self(bytemuck::cast(hash)))
    }
}

/// Signs releases. Keep it out of the game and the site.
///
/// ```
/// use cellstream::install::{PublicKey, SecretKey};
///
/// let secret = SecretKey::generate()?;
/// let (for_the_vault, for_the_game) = (secret.reveal(), secret.public().to_string());
/// assert_eq!(for_the_vault.parse::<SecretKey>()?.public(), for_the_game.parse::<PublicKey>()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SecretKey(SigningKey);

impl SecretKey {
    /// A new key, from the system's source of randomness.
    pub fn generate() -> io::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// The key that checks this one's signatures.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// The text that parses as this key.
    pub fn reveal(&self) -> String {
        format!("{SECRET_PREFIX}{}", hex::encode(self.0.as_bytes()))
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

impl FromStr for SecretKey {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let seed = text.trim().strip_prefix(SECRET_PREFIX).and_then(digits);
        let seed = seed.ok_or(InvalidText("a secret key, as `cellstream keygen` writes it"))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }
}

/// Checks who published a release. It displays and parses as 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    pub(super) fn has_signed(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        self.0.verify_strict(message, &Signature::from_bytes(signature)).is_ok()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0.as_bytes()))
    }
}

impl FromStr for PublicKey {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let key = digits(text).and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
        key.map(Self)
            .ok_or(InvalidText("a public key: the 64 hexadecimal digits that `cellstream keygen` prints"))
    }
}

fn digits<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    hex::decode_to_slice(text.trim(), &mut bytes).ok().map(|()| bytes)
}
