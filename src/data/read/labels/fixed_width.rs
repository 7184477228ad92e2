//! Headers of tables whose cells are separated by spaces.

use std::borrow::Cow;
use std::path::Path;

use super::vocabulary::meaning;
use crate::common::Result;
use crate::data::read::cells::grid::{Grid, Row};

/// The words of a line with the character at which each ends, joined where `joins(gap, word)`.
fn phrases(line: &str, joins: impl Fn(&str, &str) -> bool) -> Vec<(usize, String)> {
    let (mut found, mut gap, mut place): (Vec<(usize, String)>, _, _) =
        (Vec::new(), String::new(), 0);
    for word in line.trim_end().split(' ') {
        place += word.chars().count() + 1;
        gap.push(' ');
        if word.is_empty() || word == "/" || word == "#" {
            gap.push_str(word);
            continue;
        }
        match found.last_mut() {
            Some(last) if joins(&gap, word) => *last = (place, format!("{} {word}", last.1)),
            _ => found.push((place, word.to_owned())),
        }
        gap.clear();
    }
    found
}

/// Where spaces separate, names may hold spaces and units may be missing. This puts the lines just
/// above the numbers into the numbers' columns.
fn align_header(head: &mut [Row], text: &str) {
    let is_data = |row: &Row| row.cells.len() > 1 && 2 * row.numbers() > row.cells.len();
    let Some(first) = (0..head.len()).find(|&i| head[i..].iter().take(2).all(is_data)) else {
        return;
    };
    let width = head[first].cells.len();
    let counter = |row: &Row| row.cell(0).parse::<u32>().ok().map(u64::from);
    let counted = head.get(first + 1).is_some_and(|next| {
        counter(next).is_some() && counter(next) == counter(&head[first]).map(|n| n + 1)
    });
    let mut names: Vec<(usize, String)> = Vec::new();
    for row in &mut head[first.saturating_sub(2)..first] {
        let line = &text[row.start..row.end];
        let bracketed = |word: &str| word.starts_with(['(', '[']);
        let ways = [
            phrases(line, |gap, _| !gap.contains('/')),
            phrases(line, |gap, word| gap.len() == 1 || gap.len() == 2 && bracketed(word)),
            phrases(line, |_, word| bracketed(word)),
            phrases(line, |_, _| false),
        ];
        let has_names = names.iter().filter(|(_, name)| meaning(name).is_some()).count() > 1;
        // A leading row number may have no name.
        let may_shift = counted && width > 2 && (!has_names || names[0].1.is_empty());
        let fitting = |way: &Vec<(usize, String)>| match way.len() {
            count if count == width => Some(way.clone()),
            count if count + 1 == width && may_shift => {
                Some([&[(0, String::new())], &way[..]].concat())
            }
            _ => None,
        };
        if let Some(found) = ways.iter().find_map(fitting) {
            names = found;
            row.cells = names.iter().map(|(_, name)| name.trim_matches('"').to_owned()).collect();
        } else if has_names {
            row.cells = vec![String::new(); width];
            for (end, unit) in &ways[3] {
                let nearest = (0..width).min_by_key(|&column| names[column].0.abs_diff(*end));
                row.cells[nearest.unwrap_or(0)].push_str(unit);
            }
        }
    }
}

/// A text file, or with its name a sheet, as a grid whose names stand over their numbers.
pub fn open_grid<'a>(path: &'a Path, sheet: String, text: Cow<'a, str>) -> Result<Grid<'a>> {
    let mut grid = Grid::new(path, sheet, text)?;
    if grid.is_spaced() {
        align_header(&mut grid.head, &grid.text);
    }
    Ok(grid)
}
