//! However a table is spelled and saved, it gives the clean file's curves.

use encoding_rs::{GBK, UTF_8, WINDOWS_1252};
use flowstress::lab;
use proptest::prelude::*;
use proptest::sample::select;

use crate::invented::*;
use crate::support::Folder;

/// Each language's names and units, and its usual legacy encoding.
const HEADERS: [([(&str, &str); 4], &encoding_rs::Encoding); 4] = [
    ([("temperature_C", ""), ("strain_rate_per_s", ""), ("strain", ""), ("stress_MPa", "")], UTF_8),
    (
        [
            ("Temperature", "(°C)"),
            ("Strain rate", "(1/s)"),
            ("True strain", "(-)"),
            ("True stress", "(MPa)"),
        ],
        WINDOWS_1252,
    ),
    (
        [
            ("Temperatur", "[°C]"),
            ("Dehnrate", "[1/s]"),
            ("Umformgrad", "[-]"),
            ("Fließspannung", "[N/mm²]"),
        ],
        WINDOWS_1252,
    ),
    ([("温度", "(℃)"), ("应变速率", "(s-1)"), ("真应变", ""), ("真应力", "(MPa)")], GBK),
];

#[derive(Clone, Debug)]
struct Spelling {
    language: usize,
    order: Vec<usize>,
    separator: &'static str,
    line_end: &'static str,
    title: &'static str,
    encoding: &'static str,
    /// Decimal commas, capitals, a row of units, quotes, and exponents.
    switches: [bool; 5],
}

fn spellings() -> impl Strategy<Value = Spelling> {
    let parts = (
        0..HEADERS.len(),
        Just(vec![0, 1, 2, 3]).prop_shuffle(),
        select(&[",", ", ", ";", "\t", "|", "   "][..]),
        select(&["\n", "\r\n", "\r", "\n\n"][..]),
        select(
            &["", "Hot compression, batch 7\n", "# stress and strain\n\n", "sep=;\n", "12\" bar\n"]
                [..],
        ),
        select(&["utf-8", "marked", "utf-16", "legacy"][..]),
        any::<[bool; 5]>(),
    );
    parts.prop_map(|(language, order, separator, line_end, title, encoding, switches)| Spelling {
        language,
        order,
        separator,
        line_end,
        title,
        encoding,
        switches,
    })
}

impl Spelling {
    fn save(&self, rows: &[[f64; 4]]) -> Vec<u8> {
        let [commas, capitals, unit_row, quotes, exponents] = self.switches;
        let (names, legacy) = HEADERS[self.language];
        let is_spaced = self.separator.trim_matches(' ').is_empty();
        let quotes = quotes && !self.separator.contains(' ');
        let line = |cell: &dyn Fn(usize) -> String| {
            let cells = self
                .order
                .iter()
                .map(|&column| if quotes { format!("\"{}\"", cell(column)) } else { cell(column) });
            cells.collect::<Vec<_>>().join(self.separator)
        };
        let header = match unit_row && !is_spaced {
            true => {
                line(&|column| names[column].0.into())
                    + "\n"
                    + &line(&|column| names[column].1.into())
            }
            false => {
                line(&|column| format!("{} {}", names[column].0, names[column].1).trim().into())
            }
        };
        let mark = if commas && (quotes || !self.separator.contains(',')) { "," } else { "." };
        let number = |value: f64| {
            if exponents { format!("{value:e}") } else { value.to_string() }.replace('.', mark)
        };
        let text = format!(
            "{}{header}\n{}",
            self.title,
            lines(rows, |row| line(&|column| number(row[column])))
        );
        let text = if capitals { text.to_uppercase() } else { text }.replace('\n', self.line_end);
        match self.encoding {
            "marked" => format!("\u{feff}{text}").into(),
            "utf-16" => {
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            "legacy" => encoded(&text, legacy),
            _ => text.into(),
        }
    }
}

/// Tests at distinct conditions in ascending order, as rows of the tidy columns.
fn tests() -> impl Strategy<Value = Vec<[f64; 4]>> {
    let stresses = prop::collection::vec(prop::collection::vec(5.0..900.0, 3..12), 1..6);
    (20..1100, 1e-3..50.0, stresses).prop_map(|(coldest, rate, tests)| {
        let rows = |(test, stresses): (i32, Vec<f64>)| {
            let row = move |(index, stress): (i32, f64)| {
                [f64::from(coldest + 50 * test), rate, 0.07 * f64::from(index), stress]
            };
            (1..).zip(stresses).map(row)
        };
        (0..).zip(tests).flat_map(rows).collect()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn curves_and_queries_come_back_exactly(rows in tests(), spelling in spellings()) {
        let folder = Folder::new();
        let path = folder.write("table.csv", spelling.save(&rows));
        let curves = lab::read(&[&path], &Default::default())?.curves;
        let found = curves.iter().flat_map(|curve| {
            curve.points.iter().map(|at| [curve.temperature, curve.rate, at.strain, at.stress])
        });
        prop_assert_eq!(&found.collect::<Vec<_>>(), &rows);
        let queries: Vec<[f64; 3]> = rows.iter().map(|&[t, r, e, _]| [t, r, e]).collect();
        prop_assert_eq!(lab::read_points(&path)?, queries);
    }

    #[test]
    fn names_and_labels_survive_the_tidy_file(
        name in "[-=+@#' ,;\"|a-zä温]{0,8}[a-z]",
        material in "[-=+@#',;\"|a-zä温]{0,8}[a-z]",
    ) {
        let mut data = read("900C_1s-1.csv", flow_file(900.0, 1.0, 1.0));
        (data.curves[0].name, data.material_name) = (name.trim().to_owned(), Some(material));
        let again = read("tidy.csv", lab::tidy_text(&data));
        prop_assert_eq!((again.curves, again.material_name), (data.curves, data.material_name));
    }
}
