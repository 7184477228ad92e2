//! Fills in the sources and notes of the routines. A source in fortran_examples/ also compiles as it
//! stands, so what is to be filled in there stands in comments:
//!
//! | Mark | Meaning |
//! |---|---|
//! | `{name}` | the value of that placeholder |
//! | `!export: TEXT` | a line that is exported in place of the next one |
//! | `!linked:` to `!end` | lines that a standalone routine leaves out. The last may be missing |

use std::collections::HashMap;
use std::fmt::Display;

/// The values of the placeholders.
pub struct Template {
    is_linked: bool,
    values: HashMap<&'static str, String>,
}

impl Template {
    pub fn new(is_linked: bool) -> Self {
        Self { is_linked, values: HashMap::new() }
    }

    pub fn set(&mut self, placeholder: &'static str, value: impl Display) {
        self.values.insert(placeholder, value.to_string());
    }

    /// A value is put in as it is, even if it holds braces.
    pub fn fill(&self, text: &str) -> String {
        let (mut lines, mut chosen, mut is_left_out) =
            (text.split_inclusive('\n'), String::new(), false);
        while let Some(line) = lines.next() {
            match (line.trim(), line.split_once("!export: ")) {
                ("!linked:", _) => is_left_out = !self.is_linked,
                ("!end", _) => is_left_out = false,
                _ if is_left_out => {}
                (_, Some((indent, exported))) => {
                    chosen.extend([indent, exported]);
                    lines.next();
                }
                _ => chosen += line,
            }
        }
        let mut pieces = chosen.split(['{', '}']);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        while let Some((placeholder, after)) = pieces.next().zip(pieces.next()) {
            filled.extend([&self.values[placeholder], after]);
        }
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_choose_lines_and_values_stay_as_they_are() {
        let text = "  !export: call f{number}()\n  call f1()\n!linked:\nlink\n!end\n{file}\n";
        for (is_linked, link) in [(true, "link\n"), (false, "")] {
            let mut template = Template::new(is_linked);
            template.set("number", 7);
            template.set("file", "{number}.f");
            assert_eq!(template.fill(text), format!("  call f7()\n{link}{{number}}.f\n"));
        }
    }
}
