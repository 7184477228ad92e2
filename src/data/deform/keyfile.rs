//! A whole keyword file: its units, its materials, and where their flow-stress records lie.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{FlowStressRecord, UnitSystem};
use crate::common::{Result, Setting, error, files, text};
use crate::runtime::model::Material;

/// Keywords whose next line is the user's own text, whatever it looks like.
const FOLLOWED_BY_TEXT: [&str; 7] =
    ["MTNAME", "TITLE", "OPRNAM", "SIMNAM", "MODNAM", "OBJNAM", "PRSNAM"];
/// Keywords followed by as many lines of text as their last operand says.
const FOLLOWED_BY_NAMES: [&str; 2] = ["UNNAME", "UENAME"];
const MAX_NAME_BYTES: usize = 64;

/// What the user must say where a file does not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Needed if the file has no UNIT line.
    pub units: Option<UnitSystem>,
    /// A number or a name; needed if the file has several materials.
    pub material: Option<String>,
}

/// One material of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyMaterial {
    /// Its number.
    pub number: u32,
    /// Empty if the file gives none.
    pub name: String,
    /// The first line and the bytes of each of its FSTRES records.
    records: Vec<(usize, Range<usize>)>,
    /// The bytes of its last GRNDAT record.
    grain: Option<Range<usize>>,
}

/// A keyword file, kept byte for byte.
#[derive(Clone, Debug)]
pub struct KeyFile {
    path: PathBuf,
    bytes: Vec<u8>,
    units: Option<UnitSystem>,
    materials: Vec<KeyMaterial>,
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || c == ',' || c == '\u{feff}')
        .filter(|word| !word.is_empty())
}

/// Each line with its end: CR LF, LF or CR.
fn lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = match memchr::memchr2(b'\r', b'\n', bytes) {
            Some(end) if bytes[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => bytes.len(),
        };
        bytes.split_off(..end).filter(|line| !line.is_empty())
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start_matches('\u{feff}').starts_with('*')
}

impl KeyFile {
    /// Reads and scans a file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?)
    }

    /// Scans a file's bytes. `path` is for messages.
    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let mut units = None;
        let mut materials = BTreeMap::<u32, KeyMaterial>::new();
        // The material whose record, or whose name, the next lines belong to.
        let (mut in_record, mut awaiting_name) = (None, None);
        let (mut end, mut text_lines, mut in_grain) = (0, 0usize, None);
        for (number, raw) in (1..).zip(lines(&bytes)) {
            end += raw.len();
            if text_lines > 0 {
                text_lines -= 1;
                if let Some(material) = awaiting_name.take() {
                    materials.entry(material).or_default().name =
                        files::decode(raw).trim().to_owned();
                }
                continue;
            }
            let line = String::from_utf8_lossy(raw);
            let mut operands = words(&line);
            let Some(first) = operands.next().filter(|_| !is_comment(&line)) else { continue };
            if !first.starts_with(|c: char| c.is_ascii_alphabetic()) {
                if let Some(record) =
                    in_record.and_then(|material| materials.get_mut(&material)?.records.last_mut())
                {
                    record.1.end = end;
                }
                if let Some(record) =
                    in_grain.and_then(|material| materials.get_mut(&material)?.grain.as_mut())
                {
                    record.end = end;
                }
                continue;
            }
            (in_record, in_grain) = (None, None);
            let keyword = first.to_ascii_uppercase();
            let mut operand = || {
                let word = operands.next().unwrap_or_default();
                word.parse::<u32>().map_err(|_| {
                    error!("{keyword} is followed by `{word}`", "it needs a whole number")
                        .at_line(path, number)
                })
            };
            match keyword.as_str() {
                "UNIT" => {
                    let found = [UnitSystem::Si, UnitSystem::English]
                        .get((operand()? as usize).wrapping_sub(1))
                        .copied();
                    if found.is_none() || units.is_some_and(|earlier| Some(earlier) != found) {
                        return Err(error!(
                            ["`", line.trim(), "` is unclear"],
                            "a file needs one system, UNIT 1 (SI) or UNIT 2 (English)"
                        )
                        .at_line(path, number));
                    }
                    units = found;
                }
                "GRNDAT" => {
                    let material = operand()?;
                    materials.entry(material).or_default().grain = Some(end - raw.len()..end);
                    in_grain = Some(material);
                }
                "MTNAME" => awaiting_name = Some(operand()?),
                "FSTRES" => {
                    let material = operand()?;
                    materials
                        .entry(material)
                        .or_default()
                        .records
                        .push((number, end - raw.len()..end));
                    in_record = Some(material);
                }
                other if FOLLOWED_BY_NAMES.contains(&other) => {
                    text_lines = operands.last().and_then(|count| count.parse().ok()).unwrap_or(0);
                }
                _ => {}
            }
            text_lines += usize::from(FOLLOWED_BY_TEXT.contains(&keyword.as_str()));
        }
        let materials = materials
            .into_iter()
            .map(|(number, material)| KeyMaterial { number, ..material })
            .collect();
        Ok(Self { path: path.to_owned(), bytes, units, materials })
    }

    /// All its materials, by number.
    pub fn materials(&self) -> &[KeyMaterial] {
        &self.materials
    }

    /// The file's units. They are never guessed: ksi for MPa is wrong by a factor of 6.9.
    pub fn units(&self, selection: &Selection) -> Result<UnitSystem> {
        match (self.units, selection.units) {
            (Some(stated), Some(given)) if stated != given => Err(error!(
                ["its UNIT line says {stated}, but ", Setting::Units, " says {given}"],
                ["leave out ", Setting::Units]
            )
            .in_file(&self.path)),
            (stated, given) => stated.or(given).ok_or_else(|| {
                error!(
                    "it has no UNIT line",
                    [
                        "give ",
                        Setting::Units.with("si"),
                        " (MPa, C) or ",
                        Setting::Units.with("english"),
                        " (ksi, F)"
                    ]
                )
                .in_file(&self.path)
            }),
        }
    }

    /// The selected material, or the only one. Among several none is guessed: one may be the die's.
    pub fn material(&self, selection: &Selection) -> Result<&KeyMaterial> {
        let is_wanted = |material: &&KeyMaterial| {
            selection.material.as_ref().is_none_or(|wanted| match wanted.parse::<u32>() {
                Ok(number) if self.materials.iter().any(|other| other.number == number) => {
                    material.number == number
                }
                _ => material.name.eq_ignore_ascii_case(wanted),
            })
        };
        let listed: Vec<String> =
            self.materials.iter().map(|m| format!("{} ({})", m.number, m.name)).collect();
        let found: Vec<_> = self.materials.iter().filter(is_wanted).collect();
        let remedy = text!["give ", Setting::Material, " one of ", listed.join(", ")];
        let error = match (&found[..], &selection.material) {
            ([material], _) => return Ok(material),
            _ if listed.is_empty() => error!(
                "it has no material (no MTNAME or FSTRES line)",
                "export one from DEFORM, and keep it plain text, not UTF-16"
            ),
            ([], Some(wanted)) => error!("it has no material `{wanted}`", remedy),
            _ => error!("it has several materials", remedy),
        };
        Err(error.in_file(&self.path))
    }

    fn record_place(&self, material: &KeyMaterial) -> Result<(usize, Range<usize>)> {
        let number = material.number;
        match &material.records[..] {
            [only] => Ok(only.clone()),
            [] => Err(error!(
                "material {number} has no FSTRES record",
                "give it any flow stress in DEFORM and export it again"
            )
            .in_file(&self.path)),
            [_, (line, _), ..] => {
                Err(error!("material {number} has a second FSTRES record", "remove one")
                    .at_line(&self.path, *line))
            }
        }
    }

    /// A material's table.
    pub fn record(&self, material: &KeyMaterial) -> Result<FlowStressRecord> {
        let (first_line, place) = self.record_place(material)?;
        let text: Vec<_> = lines(&self.bytes[place]).map(String::from_utf8_lossy).collect();
        let lines = (first_line..).zip(&text).filter(|(_, line)| !is_comment(line));
        let words: Vec<_> =
            lines.flat_map(|(number, line)| words(line).map(move |word| (number, word))).collect();
        FlowStressRecord::parse(material.number, first_line, &words[2..])
            .map_err(|(line, problem)| problem.at_line(&self.path, line))
    }

    /// The file's bytes with only that material's flow-stress record replaced, in its own line ends.
    pub fn with_record(
        &self,
        material: &KeyMaterial,
        record: &FlowStressRecord,
    ) -> Result<Vec<u8>> {
        let (_, place) = self.record_place(material)?;
        Ok(self.spliced(place, &record.to_text("\r\n")))
    }

    /// The text of a material's GRNDAT record.
    pub(crate) fn grain_text(&self, material: &KeyMaterial) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes[material.grain.clone()?]).into_owned())
    }

    /// The file's bytes with that record replaced, or else added before the flow stress.
    pub(crate) fn with_grain_text(&self, material: &KeyMaterial, text: &str) -> Result<Vec<u8>> {
        let (_, flow_stress) = self.record_place(material)?;
        Ok(self
            .spliced(material.grain.clone().unwrap_or(flow_stress.start..flow_stress.start), text))
    }

    /// Lines of `text` that end in CR LF get the file's own line ends.
    fn spliced(&self, place: Range<usize>, text: &str) -> Vec<u8> {
        let first_line = lines(&self.bytes).next().unwrap_or_default();
        let line_end =
            ["\r\n", "\n", "\r"].into_iter().find(|end| first_line.ends_with(end.as_bytes()));
        let text = text.replace("\r\n", line_end.unwrap_or("\r\n"));
        [&self.bytes[..place.start], text.as_bytes(), &self.bytes[place.end..]].concat()
    }
}

/// A new material file that holds a name and a flow-stress table, and invents no other property.
/// `comments` must be single lines.
pub fn material_file(
    material: &Material,
    comments: &[String],
    units: UnitSystem,
    record: &FlowStressRecord,
) -> Vec<u8> {
    let mut name = material.title();
    while name.len() > MAX_NAME_BYTES {
        name.pop();
    }
    let mut lines =
        vec!["*".to_owned(), "*  DEFORM MATERIAL KEYWORD FILE".to_owned(), "*".to_owned()];
    lines.extend(comments.iter().map(|comment| format!("*  {comment}")));
    let number = record.material;
    lines.push(format!(
        "*\r\nUNIT  {:8}\r\n*\r\n*  Property Data of Material{number:6}\r\n*",
        units.number()
    ));
    lines.push(format!("MTNAME{number:8}\r\n{name}"));
    lines.push(record.to_text("\r\n"));
    lines.join("\r\n").into_bytes()
}
