//! Gathers the `[[asset]]` entries and the objects of importers, and resolves their links, which may form cycles.

use cellstream::jobs::Scheduler;
use cellstream::pack::Settings;

use super::asset_ids::AssetIds;
use super::base::Base;
use super::classes::find_class;
use super::descriptor::{Asset, AssetIndex};
use super::files::{Files, read_clip, read_path};
use super::importing::{Added, Product};
use super::names::{Lost, Name, Names, distinct};
use super::scan::TomlFile;
use super::sections::{self, Entry};
use super::table::{Item, Table};
use crate::diagnostic::Diagnostics;
use crate::graph::{Link, Object};

struct Written {
    id: Name,
    file: Option<Name>,
    clip: Option<Name>,
    class: Option<Name>,
    root: bool,
    links: Vec<Name>,
    streaming_links: Vec<Name>,
    debug_links: Vec<Name>,
}

impl Entry for Written {
    const KEY: &str = "asset";
}

/// Returns the assets whose files exist, and every id.
pub(super) fn read<'d>(
    (toml, classes): (&[TomlFile], &[String]),
    (added, importer_failed): (Vec<Added<'_>>, bool),
    files: &mut Files<'_>,
    base: Option<&'d Base>,
    jobs: &Scheduler,
    diagnostics: &'d Diagnostics,
) -> (Vec<Asset>, AssetIds<'d>) {
    let (written, lost) = sections::read(toml, jobs, diagnostics, |top| {
        top.optional(Written::KEY).map(|assets| assets.tables(read_asset)).unwrap_or_default()
    });
    let mut ids = Names::new("asset", diagnostics);
    ids.lost = if importer_failed { Lost::everything() } else { lost };

    let (mut declared, mut kept) = (Vec::new(), 0);
    let mut declare = |asset: Written, file: Option<_>| {
        let is_new = ids.declare(&asset.id.text, asset.id.at, file.is_some().then_some(AssetIndex(kept)));
        let file = file.filter(|_| is_new);
        kept += u32::from(file.is_some());
        declared.push((asset, file));
    };
    for mut asset in written.into_iter().flatten() {
        let file = asset.file.take().and_then(|name| files.find(name));
        let file = file.or_else(|| files.clip_as_file(asset.clip.take()?));
        declare(asset, file.map(|file| (file, None)));
    }
    for Added { importer, object: Object { id, content, root, links, class, .. }, at } in added {
        let [links, streaming_links, debug_links] =
            [Link::Required, Link::Streaming, Link::Debug].map(|sort| {
                links
                    .iter()
                    .filter(|link| link.0 == sort)
                    .map(|(_, to)| Name { text: to.clone(), at })
                    .collect()
            });
        let id = Name { text: id, at };
        let file = Product::find((importer, &id), content, files, diagnostics);
        declare(
            Written {
                id,
                file: None,
                clip: None,
                class: class.map(|text| Name { text, at }),
                root,
                links,
                streaming_links,
                debug_links,
            },
            file,
        );
    }

    let ids = AssetIds::new(ids, kept, base, diagnostics);
    let settings = Settings::default().classes(classes.into());
    let assets = declared.into_iter().filter_map(|(asset, file)| {
        let id = asset.id.text;
        let [links, debug_links] = [&asset.links, &asset.debug_links]
            .map(|links| distinct(links.iter().filter_map(|link| ids.resolve(link, &id)).collect()));
        let streaming_links = distinct(
            asset.streaming_links.iter().filter_map(|link| ids.resolve_as_root(link, &id)).collect(),
        );
        let class = asset.class.and_then(|name| find_class(&name.text, &settings, (diagnostics, name.at)));
        let (class, (file, product)) = (class.unwrap_or_default(), file?);
        Some(Asset { id, file, product, class, root: asset.root, links, streaming_links, debug_links })
    });
    (assets.collect(), ids)
}

fn read_asset(table: &mut Table<'_>) -> Option<Written> {
    let id = table.required("id").and_then(Name::read);
    let clip = table.optional("clip");
    let file = if clip.is_some() { table.optional("file") } else { table.required("file") };
    if let (Some(_), Some(clip)) = (file, clip) {
        clip.error("an asset has a `file` or a `clip`, not both")
            .help("write two entries, and link one to the other");
    }
    let (file, clip) = (file.and_then(read_path), clip.and_then(|item| read_clip(item, None)));
    let class = table.optional("class").and_then(Name::read);
    let root = table.optional("root").and_then(Item::boolean).unwrap_or(false);
    let [links, streaming_links, debug_links] =
        ["links", "streaming_links", "debug_links"].map(|key| Name::list(table.optional(key)));
    Some(Written { id: id?, file, clip, class, root, links, streaming_links, debug_links })
}
