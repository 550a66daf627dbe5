//! Names that fit in an event: a static string, or a place in the profiler's table.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

/// The name of a scope, job or counter: any `&'static str`, or from
/// [`Profiler::intern`](super::Profiler::intern).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub(super) Spelling);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Static(&'static str),
    Interned(usize),
}

impl From<&'static str> for Name {
    #[inline]
    fn from(text: &'static str) -> Self {
        Self(Spelling::Static(text))
    }
}

#[derive(Clone, Default)]
pub(super) struct Names {
    texts: Vec<Arc<str>>,
    places: HashMap<Arc<str>, usize>,
}

impl Names {
    pub(super) fn intern(&mut self, text: &str) -> Name {
        let place = self.places.get(text).copied().unwrap_or_else(|| {
            let text = Arc::from(text);
            self.places.insert(Arc::clone(&text), self.texts.len());
            self.texts.push(text);
            self.texts.len() - 1
        });
        Name(Spelling::Interned(place))
    }

    pub(super) fn text(&self, name: Name) -> &str {
        match name.0 {
            Spelling::Static(text) => text,
            Spelling::Interned(place) => {
                self.texts.get(place).map_or("(another profiler's name)", |text| text)
            }
        }
    }

    pub(super) fn owned_text(&self, name: Name) -> Cow<'static, str> {
        match name.0 {
            Spelling::Static(text) => text.into(),
            Spelling::Interned(_) => self.text(name).to_owned().into(),
        }
    }
}
