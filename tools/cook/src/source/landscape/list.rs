//! Reads the copies of a scatter from a CSV file, as spreadsheets and modelling tools save one.

use csv::{ByteRecord, ReaderBuilder, Trim};
use glam::{DAffine3, DVec3};

use super::Site;
use super::scatter::OFF_THE_TERRAIN;
use crate::diagnostic::{nearest, quoted};
use crate::source::keys::Pose;
use crate::source::limits::{MAX_METRES, MAX_SCATTERED};
use crate::source::names::Name;

/// The columns, in the order of a file with no header.
const COLUMNS: [&str; 7] = ["x", "y", "z", "yaw", "scale", "pitch", "roll"];
/// The most faulty rows that are reported. One mistake in an export spoils them all.
const MAX_FAULTS: usize = 8;

/// For each of [`COLUMNS`], its place in a row.
type Layout = [Option<usize>; COLUMNS.len()];

/// A name in a header that is nearly that of a missing column, and that column.
type Slip = (String, &'static str);

/// What is wrong with a row, and the remedy.
struct Fault(String, &'static str);

/// `stand` puts a copy on the ground, unless it is off the terrain.
pub(super) fn read_csv(
    name: &Name,
    stand: impl Fn(Pose) -> Option<DAffine3>,
    site: &mut Site<'_, '_>,
) -> Option<Vec<DAffine3>> {
    let (file, diagnostics, shown) = (site.files.find(name.clone())?, site.diagnostics, quoted(&name.text));
    let unreadable =
        |error| _ = diagnostics.error(name.at, format!("the file {shown} cannot be read: {error}"));
    let bytes = std::fs::read(&file.path).map_err(unreadable).ok()?;
    if bytes.contains(&0) {
        diagnostics
            .error(name.at, format!("the file {shown} is not UTF-8 text"))
            .help("save it as UTF-8 CSV");
        return None;
    }
    let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
    let first_line = text.split(is_break).find(|line| !line.trim_ascii().is_empty() && line[0] != b'#');
    let delimiter = [b';', b'\t'].into_iter().find(|it| first_line.is_some_and(|line| line.contains(it)));
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(delimiter.unwrap_or(b','))
        .from_reader(text);

    let (mut copies, mut layout, mut faults, mut row) = (Vec::new(), None, 0, ByteRecord::new());
    while faults < MAX_FAULTS && reader.read_byte_record(&mut row).map_err(|it| unreadable(it.into())).ok()? {
        // Some spreadsheets name their separator in a line of its own.
        if row.iter().all(<[u8]>::is_empty) || row[0].starts_with(b"#") || row[0].starts_with(b"sep=") {
            continue;
        }
        let place = || format!("{shown}, line {}", line_of(&row, text));
        let report = |Fault(fault, remedy)| {
            diagnostics.error(name.at, format!("in {}: {fault}", place())).help(remedy);
        };
        if layout.is_none() && row.iter().all(|field| number(field).is_none()) {
            let (header, slips) = read_header(&row).map_err(report).ok()?;
            for (written, meant) in slips {
                diagnostics
                    .warning(name.at, format!("in {}: the column {} is not read", place(), quoted(&written)))
                    .help(format!("did you mean `{meant}`?"));
            }
            layout = Some((header, row.len()));
            continue;
        }
        let in_order = || (std::array::from_fn(Some), COLUMNS.len());
        let copy = read_row(&row, *layout.get_or_insert_with(in_order)).and_then(|pose| {
            stand(pose).ok_or_else(|| Fault("this place is off the terrain".into(), OFF_THE_TERRAIN))
        });
        if site.scattered_left == 0 {
            let fault = format!("this takes the world over the limit of {MAX_SCATTERED} scattered places");
            report(Fault(fault, "list fewer, or split the world"));
            return None;
        }
        site.scattered_left -= 1;
        faults += usize::from(copy.map(|copy| copies.push(copy)).map_err(report).is_err());
    }
    (faults == 0).then_some(copies)
}

fn read_header(row: &ByteRecord) -> Result<(Layout, Vec<Slip>), Fault> {
    let names: Vec<_> = row.iter().map(|name| String::from_utf8_lossy(name).to_lowercase()).collect();
    let layout = COLUMNS.map(|column| names.iter().position(|name| name == column));
    if layout[0].and(layout[2]).is_none() {
        let remedy = "name the columns `x`, `y`, `z`, `yaw`, `scale`, `pitch` and `roll`, in any order";
        return Err(Fault("the header must name the columns `x` and `z`".into(), remedy));
    }
    let missing =
        COLUMNS.into_iter().zip(layout).filter(|(column, place)| place.is_none() && column.len() > 1);
    let others = || names.iter().map(String::as_str).filter(|name| !COLUMNS.contains(name));
    Ok((
        layout,
        missing.filter_map(|(column, _)| Some((nearest(column, others())?.into(), column))).collect(),
    ))
}

fn read_row(row: &ByteRecord, (layout, width): (Layout, usize)) -> Result<Pose, Fault> {
    if row.iter().skip(width).any(|field| !field.is_empty()) {
        let fault = format!("this row has {} fields, and there are {width} columns", row.len());
        return Err(Fault(
            fault,
            "name every column in a header, and write decimals with `.` between commas",
        ));
    }
    let value = |column: usize, default: Option<f64>| {
        let field = layout[column].and_then(|place| row.get(place)).unwrap_or_default();
        let value = if field.is_empty() { default } else { number(field) };
        value.filter(|value| value.abs() <= MAX_METRES).ok_or_else(|| {
            let written =
                if field.is_empty() { "nothing".into() } else { quoted(&String::from_utf8_lossy(field)) };
            let fault = format!("`{}` takes a number within ±{MAX_METRES:e}, not {written}", COLUMNS[column]);
            Fault(fault, "with no header, the columns are x, y, z, yaw, scale, pitch and roll")
        })
    };
    Ok(Pose {
        position: Some(DVec3::new(value(0, None)?, value(1, Some(0.0))?, value(2, None)?)),
        rotation: Some(DVec3::new(value(5, Some(0.0))?, value(3, Some(0.0))?, value(6, Some(0.0))?)),
        scale: Some(DVec3::splat(value(4, Some(1.0))?)),
    })
}

/// Reads a number with a decimal point or a decimal comma.
fn number(field: &[u8]) -> Option<f64> {
    let text = str::from_utf8(field).ok()?;
    text.parse().or_else(|_| text.replace(',', ".").parse()).ok()
}

/// The reader's own count falls short after a blank line or a carriage return.
fn line_of(row: &ByteRecord, text: &[u8]) -> usize {
    let start = row.position().map_or(0, |position| position.byte() as usize);
    let before = &text[..start + text[start..].iter().take_while(|byte| is_break(byte)).count()];
    let count = |ending| before.iter().filter(|&&byte| byte == ending).count();
    1 + count(b'\n').max(count(b'\r'))
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}
