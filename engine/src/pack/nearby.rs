//! Finds the cells around a point, in time that follows the cells found and not the size of the world.

use std::ops::Range;

use glam::DVec3;

use super::place::square;
use super::{Bounds, CellId, CellPlace, GridId, Settings};

/// The cells of one level of one grid.
#[derive(Debug)]
struct Sheet {
    grid: GridId,
    level: u16,
    /// The furthest that a cell's bounds stick out of its square, with some slack for rounding.
    overhang: f64,
    rows: Range<usize>,
}

#[derive(Debug)]
struct Row {
    /// Its y, then its z.
    at: (i64, i64),
    cells: Range<u32>,
}

/// Finds cells by place, as a [`Provider`](crate::Provider) has to. Empty squares take no memory and no time.
#[derive(Debug, Default)]
pub struct CellRows {
    sheets: Vec<Sheet>,
    rows: Vec<Row>,
    /// By cell.
    columns: Vec<i64>,
}

impl CellRows {
    /// Takes the place and the bounds of each cell, sorted by place.
    pub fn new(cells: impl Iterator<Item = (Option<CellPlace>, Bounds)>, settings: &Settings) -> Self {
        let mut columns = Vec::with_capacity(cells.size_hint().0);
        let (mut sheets, mut rows) = (Vec::<Sheet>::new(), Vec::<Row>::new());
        for (id, (place, bounds)) in (0..).zip(cells) {
            columns.push(place.map_or(0, |place| place.x));
            let Some(place) = place else { continue };
            let (grid, level, side) = (place.grid, place.level, place.side(settings));
            let sheet = match sheets.last_mut() {
                Some(sheet) if (sheet.grid, sheet.level) == (grid, level) => sheet,
                _ => sheets.push_mut(Sheet { grid, level, overhang: 0.0, rows: rows.len()..rows.len() }),
            };
            let centre = place.centre(settings);
            let reach = (bounds.max - centre).max(centre - bounds.min);
            let reach = settings.grids[grid.index()].flatten(reach).max_element();
            sheet.overhang = sheet.overhang.max((reach - side / 2.0).max(0.0) + side / 1024.0);
            match rows[sheet.rows.start..].last_mut() {
                Some(row) if row.at == (place.y, place.z) => row.cells.end = id + 1,
                _ => rows.push(Row { at: (place.y, place.z), cells: id..id + 1 }),
            }
            sheet.rows.end = rows.len();
        }
        Self { sheets, rows, columns }
    }

    /// Visits each cell of `grid` whose bounds come within `radius` of `centre`, and a few more.
    pub fn for_each_near(
        &self,
        (grid, settings): (GridId, &Settings),
        centre: DVec3,
        radius: f64,
        mut visit: impl FnMut(CellId),
    ) {
        for sheet in self.sheets.iter().filter(|sheet| sheet.grid == grid) {
            let corner = |by: f64| square(&settings.grids[grid.index()], sheet.level, centre + by);
            let (low, high) = (corner(-radius - sheet.overhang), corner(radius + sheet.overhang));
            let mut rows = skip_to(&self.rows[sheet.rows.clone()], |row| row.at < (low.y, low.z));
            while let Some((row @ &Row { at: (y, z), .. }, rest)) = rows.split_first()
                && (y, z) <= (high.y, high.z)
            {
                rows = if z < low.z {
                    skip_to(rest, |row| row.at < (y, low.z))
                } else if z > high.z {
                    skip_to(rest, |row| row.at.0 == y)
                } else {
                    let columns = &self.columns[row.cells.start as usize..row.cells.end as usize];
                    let first = columns.partition_point(|&x| x < low.x);
                    let count = columns[first..].iter().take_while(|&&x| x <= high.x).count();
                    (row.cells.start + first as u32..).take(count).map(CellId).for_each(&mut visit);
                    rest
                };
            }
        }
    }
}

fn skip_to(rows: &[Row], is_before: impl Fn(&Row) -> bool) -> &[Row] {
    &rows[rows.partition_point(is_before)..]
}
