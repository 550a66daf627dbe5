//! Progress bars. They draw on standard error if that is a terminal, and vanish when dropped.

use std::time::Duration;

use cellstream_cook::{Progress, Stage};
use indicatif::{ProgressBar, ProgressStyle};

pub(crate) fn bar(activity: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg:<13}[{bar:40}] {percent:>3}%  {elapsed}")
        .expect("the template is well formed")
        .progress_chars("=> ");
    let bar = ProgressBar::new(length).with_style(style).with_message(activity);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// A listener for a cooker, with one bar that each stage fills in turn.
pub(crate) fn of_cook() -> impl Fn(Progress) + Sync {
    let bar = bar("Reading", 1);
    move |Progress { stage, done, total, .. }| {
        bar.set_length(total.max(1));
        bar.set_position(done);
        bar.set_message(match stage {
            Stage::Reading => "Reading",
            Stage::Importing => "Importing",
            Stage::Partitioning => "Partitioning",
            Stage::Building => "Building",
            Stage::Writing => "Writing",
            _ => "Cooking",
        });
    }
}
