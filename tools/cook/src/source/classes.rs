//! The classes of assets: those that `world.toml` declares, and what names them.

use cellstream::pack::{ClassId, Settings};

use super::names::Name;
use super::table::Table;
use crate::diagnostic::{Diagnostics, Location, quoted, suggestion};

/// The game's own.
pub(super) fn declare(top: &mut Table<'_>, diagnostics: &Diagnostics) -> Vec<String> {
    let mut settings = Settings::default();
    for Name { text, at } in Name::list(top.optional("classes")) {
        if settings.find_class(&text).is_some() {
            diagnostics
                .error(at, format!("there is a class {} already", quoted(&text)))
                .help("remove this one");
        } else if settings.classes.len() == Settings::MAX_CLASSES {
            diagnostics.error(
                at,
                format!("the class {} is over the limit of {}", quoted(&text), Settings::MAX_CLASSES),
            );
            break;
        } else {
            settings.classes.push(text);
        }
    }
    settings.classes
}

/// An unknown name is reported at `at`.
pub(crate) fn find_class(
    name: &str,
    settings: &Settings,
    (diagnostics, at): (&Diagnostics, Location),
) -> Option<ClassId> {
    let found = settings.find_class(name);
    if found.is_none() {
        let known = Vec::from_iter(settings.all_classes().map(|(_, name)| name));
        let help = suggestion(name, &known).unwrap_or("add it to `classes` in world.toml".into());
        diagnostics.error(at, format!("unknown class {}", quoted(name))).help(help);
    }
    found
}
