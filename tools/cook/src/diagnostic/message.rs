//! A finished diagnostic, as data and as text for a terminal.
//!
//! Control characters are written as escapes, so an author's text cannot move the cursor or pose as
//! another message.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::file::Excerpt;

/// The most bytes of an author's text that a message quotes.
const MAX_QUOTED: usize = 200;

/// How bad a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input can be used, but may not do what its author meant.
    Warning,
}

/// How [`Diagnostic::render`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Text alone.
    Plain,
    /// With ANSI colours.
    Coloured,
}

/// One error or warning. It displays as [`Style::Plain`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where the fault is, then every other place involved. Never empty.
    pub places: Vec<Place>,
}

/// A place that a diagnostic points at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The file's path, starting as the caller gave it.
    pub file: String,
    /// From 1; `None` for a file as a whole.
    pub line: Option<u32>,
    /// From 1, in characters; `None` for a file as a whole.
    pub column: Option<u32>,
    /// The part that this place plays.
    pub label: Option<String>,
    #[serde(skip)]
    source: String,
    #[serde(skip)]
    marked: Range<usize>,
}

impl Diagnostic {
    pub(super) fn new(severity: Severity, message: &str, help: Option<&str>, places: Vec<Place>) -> Self {
        Self { severity, message: printable(message), help: help.map(printable), places }
    }

    /// Draws the message, each place as `file:line:column` with its source line, and the remedy.
    pub fn render(&self, style: Style) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let kinds =
            std::iter::once(AnnotationKind::Primary).chain(std::iter::repeat(AnnotationKind::Context));
        let group = level
            .primary_title(&self.message)
            .elements(self.places.iter().zip(kinds).flat_map(|(place, kind)| place.elements(kind)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        match style {
            Style::Plain => Renderer::plain().render(&[group]),
            Style::Coloured => Renderer::styled().render(&[group]),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Style::Plain))
    }
}

impl Place {
    pub(super) fn new(path: &Path, excerpt: Option<Excerpt<'_>>, label: Option<&str>) -> Self {
        let position = excerpt.as_ref().map(|excerpt| excerpt.position);
        let [before, marked, after] = excerpt
            .map_or([""; 3], |excerpt| [excerpt.before, excerpt.marked, excerpt.after])
            .map(|part| printable(&part.replace('\t', " ")));
        Self {
            file: printable(&path.to_string_lossy()),
            line: position.map(|position| position.line),
            column: position.map(|position| position.column),
            label: label.map(printable),
            marked: before.len()..before.len() + marked.len(),
            source: before + &marked + &after,
        }
    }

    fn elements(&self, kind: AnnotationKind) -> Vec<Element<'_>> {
        let origin = Origin::path(&self.file);
        let (Some(line), Some(column)) = (self.line, self.column) else {
            return vec![origin.into()];
        };
        let (line, column) = (line as usize, column as usize);
        let annotation = kind.span(self.marked.clone()).label(self.label.as_deref());
        let snippet = Snippet::source(&self.source).line_start(line).annotation(annotation);
        // A snippet counts its own column, which is wrong where the line was shortened or escaped.
        if self.source[..self.marked.start].chars().count() + 1 == column {
            vec![snippet.path(&self.file).into()]
        } else {
            vec![origin.line(line).char_column(column).into(), snippet.into()]
        }
    }
}

/// An author's text in backticks, shortened to one line of reasonable length.
pub(crate) fn quoted(text: &str) -> String {
    let shown = text[..text.floor_char_boundary(MAX_QUOTED)].lines().next().unwrap_or_default();
    if shown.len() < text.len() { format!("`{shown}…`") } else { format!("`{shown}`") }
}

fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
