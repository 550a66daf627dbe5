//! Pins, signatures, and sites that are not what they should be.

use std::fs;

use cellstream::install::{InstallError, PublicKey, SecretKey};
use cellstream_tests::noise;

use crate::shop::{Shop, files};

fn publish_signed(shop: &Shop, key: &SecretKey) -> cellstream::install::Release {
    shop.publish_with(|publisher| publisher.sign(key.clone())).unwrap().release
}

#[test]
fn a_trusting_game_takes_only_what_its_keys_have_signed() {
    let (shop, [ours, theirs]) = (Shop::with_roots(1, 100), [(); 2].map(|()| SecretKey::generate().unwrap()));
    let trusting = || shop.installer().trust(ours.public());
    assert!(matches!(shop.refusal(trusting()), InstallError::Untrusted { .. }));
    publish_signed(&shop, &theirs);
    assert!(matches!(shop.refusal(trusting()), InstallError::Untrusted { .. }));
    shop.sync(trusting().trust(theirs.public()));
    publish_signed(&shop, &ours);
    shop.sync(trusting());
    assert!(matches!(shop.publish_with(|it| it), Err(InstallError::KeyNeeded { .. })));
    assert!(
        ours.reveal().parse::<PublicKey>().is_err()
            && ours.public().to_string().parse::<SecretKey>().is_err()
    );
    assert!(!format!("{ours:?}").contains(&ours.reveal()[20..]));
}

#[test]
fn no_changed_or_missing_byte_of_a_signed_site_is_installed() {
    let (shop, key) = (Shop::new(), SecretKey::generate().unwrap());
    shop.root(0, noise(0, 40));
    publish_signed(&shop, &key);
    let is_fetched = |path: &std::path::Path, bytes: &[u8]| {
        !bytes.is_empty() && !path.starts_with(shop.www().join("releases"))
    };
    let fetched =
        Vec::from_iter(files(&shop.www()).into_iter().filter(|(path, bytes)| is_fetched(path, bytes)));
    assert_eq!(fetched.len(), 3);
    for (path, sound) in fetched {
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 1;
            for bytes in [&flipped[..], &sound[..at]] {
                fs::write(&path, bytes).unwrap();
                // LZ4 can say one thing in several ways, so a changed piece may still be the same piece.
                if shop.installer().trust(key.public()).connections(1).sync(shop.player.pack()).is_ok() {
                    assert!(path.starts_with(shop.www().join("index")));
                    shop.assert_up_to_date();
                }
                let _ = fs::remove_dir_all(shop.player.pack());
            }
        }
        assert_eq!(
            shop.publish_with(|it| it.sign(key.clone())).map(|it| it.written_files > 0).ok(),
            Some(true)
        );
    }
    shop.sync(shop.installer().trust(key.public()));
}

#[test]
fn a_group_that_passes_its_checksum_and_is_not_the_group_is_refused() {
    let shop = Shop::with_roots(1, 50_000);
    let (path, sound) = files(&shop.www().join("groups")).pop_first().unwrap();
    let mut forged = sound.clone();
    // CRC-32's own polynomial, which it cannot see.
    forged[1000..].iter_mut().zip([0x41, 0x06, 0x71, 0xdb, 0x01]).for_each(|(byte, flip)| *byte ^= flip);
    fs::write(&path, forged).unwrap();
    assert!(shop.refusal(shop.installer()).to_string().contains("does not match its hash"));
    fs::write(&path, sound).unwrap();
    shop.sync(shop.installer());
}

#[test]
fn an_old_signed_release_is_refused_unless_it_is_pinned_or_published_again() {
    let (shop, key) = (Shop::with_roots(1, 100), SecretKey::generate().unwrap());
    let (trusting, latest) = (|| shop.installer().trust(key.public()), shop.www().join("latest"));
    let (old, old_head) = (publish_signed(&shop, &key), fs::read(&latest).unwrap());
    shop.root(0, noise(1, 100));
    publish_signed(&shop, &key);
    shop.sync(trusting());

    let new_head = fs::read(&latest).unwrap();
    fs::write(&latest, old_head).unwrap();
    assert!(matches!(shop.refusal(trusting()), InstallError::Rollback { .. }));
    assert_eq!(shop.sync(trusting().release(old)).release, old);
    assert!(matches!(shop.refusal(trusting()), InstallError::Rollback { .. }), "a pin lowers no bar");

    fs::write(&latest, new_head).unwrap();
    shop.root(0, noise(0, 100));
    publish_signed(&shop, &key);
    assert_eq!(shop.sync(trusting()).release, old);
}

#[test]
fn a_pinned_release_cannot_be_swapped_for_another() {
    let shop = Shop::with_roots(1, 100);
    let pinned = shop.publish().release;
    shop.root(0, noise(1, 100));
    shop.publish();
    fs::copy(shop.www().join("latest"), shop.www().join(format!("releases/{pinned}"))).unwrap();
    assert!(shop.refusal(shop.installer().release(pinned)).to_string().contains("another release"));
}

#[test]
fn another_version_or_another_world_is_refused_by_name() {
    let shop = Shop::with_roots(1, 100);
    shop.sync(shop.installer());
    shop.studio.write("world.toml", "name = 'winter'");
    shop.publish();
    assert!(matches!(shop.refusal(shop.installer()), InstallError::OtherWorld { .. }));
    let latest = shop.www().join("latest");
    let sound = fs::read(&latest).unwrap();
    for (at, words) in [(8, "site version 2"), (12, "format version 2")] {
        fs::write(&latest, [&sound[..at], &[2], &sound[at + 1..], b"and more"].concat()).unwrap();
        assert!(shop.refusal(shop.installer()).to_string().contains(words));
    }
}
