//! The report: a dump of a recorder as one page, which needs nothing else.

mod findings;
mod recording;
mod timeline;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use findings::{Hitch, Lateness};
use recording::Recording;
use serde::Serialize;
use timeline::Timeline;

use crate::error::{Error, Result};
use crate::minimap::Minimap;
use crate::trace::{self, Fault};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/style.css");
/// They share one scope.
const SCRIPTS: [&str; 5] = [
    include_str!("page/data.js"),
    include_str!("page/map.js"),
    include_str!("page/charts.js"),
    include_str!("page/panels.js"),
    include_str!("page/main.js"),
];

/// What the page's scripts are given. `page/types.d.ts` describes it to them.
#[derive(Debug, Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    recording: &'a Recording,
    timeline: Timeline<'a>,
    hitches: Vec<Hitch<'a>>,
    lates: Vec<Lateness<'a>>,
    minimap: Option<Picture>,
}

#[derive(Debug, Serialize)]
struct Picture {
    url: String,
    /// In decimetres.
    area: [f64; 4],
}

/// The page for a dump, which has come from `path`.
pub(crate) fn render(dump: &[u8], path: &Path, minimap: Option<Minimap>) -> Result<String> {
    let at_fault = |fault| Error::Trace { path: path.into(), fault };
    let trace = match trace::parse(dump) {
        Err(Fault::Empty) => None,
        parsed => Some(parsed.map_err(at_fault)?),
    };
    let recording = &Recording::read(dump).map_err(at_fault)?;
    let minimap = minimap.map(|Minimap { png, bounds }| Picture {
        url: format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)),
        area: [bounds.min.x, bounds.min.z, bounds.max.x, bounds.max.z].map(|metres| metres * 10.0),
    });
    let (timeline, hitches) =
        (Timeline::of(trace.as_ref(), recording), findings::hitches(recording, trace.as_ref()));
    let data = Data { recording, timeline, hitches, lates: findings::lates(recording), minimap };
    // With no `<`, no text can end the element that holds it. The scripts show text only as text.
    let json = serde_json::to_string(&data).expect("its keys are texts").replace('<', "\\u003c");
    Ok(format!(
        "{PAGE}<style>\n{STYLE}</style>\n<script id=\"data\" type=\"application/json\">{json}</script>\n<script type=\"module\">\n{}</script>\n",
        SCRIPTS.concat()
    ))
}
