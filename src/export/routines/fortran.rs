//! Fortran text: literals, comments, and the two source forms.

use std::path::Path;

/// Fixed form ends at this column.
const LAST_COLUMN: usize = 72;
/// A string literal is never split across lines, as compilers pad lines to different lengths.
const LONGEST_LITERAL: usize = 40;

/// How a Fortran file is laid out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Columns 7 to 72, which also suits compilers that read 132.
    Fixed,
    /// As in `.f90` files.
    Free,
}

impl Form {
    /// The form that compilers expect of a file with this name.
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["f90", "f95", "f03", "f08"].iter().any(|free| extension == *free) {
            Self::Free
        } else {
            Self::Fixed
        }
    }

    /// Lays out free-form source whose comments have lines of their own.
    pub(super) fn lay_out(self, source: &str) -> String {
        if self == Self::Free {
            return source.to_owned();
        }
        let (mut text, mut statement) = (String::new(), String::new());
        let mut remark: Vec<&str> = Vec::new();
        for line in source.lines() {
            let trimmed = line.trim();
            if let Some(words) = trimmed.strip_prefix("! ") {
                remark.push(words);
                // A short line, or a full stop, ends a paragraph.
                if line.len() > LAST_COLUMN + 8 && !words.ends_with('.') {
                    continue;
                }
            }
            if !remark.is_empty() {
                let options = textwrap::Options::new(LAST_COLUMN)
                    .initial_indent("! ")
                    .subsequent_indent("! ");
                text += &(textwrap::fill(&remark.join(" "), options) + "\n");
                remark.clear();
            }
            if trimmed.starts_with("! ") {
                continue;
            }
            if trimmed.is_empty() || trimmed.starts_with('!') {
                text += &format!("{trimmed}\n");
                continue;
            }
            statement += if statement.is_empty() { line } else { trimmed };
            match statement.strip_suffix('&') {
                Some(unfinished) => statement.truncate(unfinished.len()),
                None => push_fixed(&mut text, &std::mem::take(&mut statement)),
            }
        }
        text
    }
}

/// Breaks a statement at blanks outside its strings.
fn push_fixed(text: &mut String, statement: &str) {
    let indent = " ".repeat(statement.len() - statement.trim_start().len());
    let mut is_quoted = false;
    let words = statement.trim().split(|c| {
        is_quoted ^= c == '\'';
        c == ' ' && !is_quoted
    });
    let mut line = format!("     {indent}");
    for word in words {
        if line.len() + 1 + word.len() > LAST_COLUMN {
            *text += &(line + "\n");
            let room = LAST_COLUMN.saturating_sub(7 + word.len());
            line = format!("     &{}", " ".repeat((indent.len() + 1).min(room)));
        }
        line += &format!(" {word}");
    }
    *text += &(line + "\n");
}

/// One line of anyone's text as a comment that no preprocessor acts on.
pub(super) fn comment(line: &str) -> String {
    format!("! {}\n", line.replace('\\', "/").replace("/*", "/ *").replace("??", "? ?"))
}

/// An expression with exactly these bytes, in ASCII, on continued lines.
pub(super) fn string(bytes: &[u8]) -> String {
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte) && !b"'\\&!?".contains(byte);
    let mut parts = Vec::new();
    for run in bytes.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
        match run {
            [byte] if !is_plain(byte) => parts.push(format!("char({byte})")),
            _ => parts.extend(
                run.chunks(LONGEST_LITERAL)
                    .map(|part| format!("'{}'", String::from_utf8_lossy(part))),
            ),
        }
    }
    let lines: Vec<String> = parts.chunks(2).map(|parts| parts.join(" // ")).collect();
    if lines.is_empty() { "''".to_owned() } else { format!("&\n    {}", lines.join(" // &\n    ")) }
}

/// A double-precision literal.
pub(super) fn double(value: f64) -> String {
    format!("{value:e}").replace('e', "d")
}
