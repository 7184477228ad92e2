//! The options of this run, so that it can be made again.

use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use flowstress::{Fault, Text};

/// These decide no number in a model.
const UNRECORDED: [&str; 5] = ["output", "force", "json", "name", "note"];

/// The command's name and the options that were given, in one order and without folders, so that
/// the same fit has the same bytes wherever and however it was typed.
pub fn recorded(command: &Command, matches: &ArgMatches) -> Vec<String> {
    let mut words = vec![command.get_name().to_owned()];
    for argument in command.get_arguments() {
        let id = argument.get_id().as_str();
        let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
        let Some(long) = argument.get_long().filter(|_| is_given && !UNRECORDED.contains(&id))
        else {
            continue;
        };
        let values: Vec<_> = matches.get_raw(id).into_iter().flatten().collect();
        if !argument.get_action().takes_values() {
            words.push(format!("--{long}"));
        } else if argument.get_default_values() != values {
            let is_path = matches.try_get_one::<PathBuf>(id).is_ok();
            words.extend(values.into_iter().map(|value| {
                let name = Path::new(value).file_name().filter(|_| is_path);
                format!("--{long}={}", name.unwrap_or(value).display())
            }));
        }
    }
    words
}

/// This run's command, with an option for each unit that is missing.
pub fn with_units(missing: &[Fault]) -> String {
    let mut words: Vec<String> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let options = missing.iter().filter_map(|fault| fault.setting);
    words.splice(
        end..end,
        options.flat_map(|option| [Text::from(option).to_string(), "UNIT".to_owned()]),
    );
    let quoted = |word: &String| match word.contains(' ') {
        _ if cfg!(unix) => shlex::try_quote(word).map_or(word.clone(), Into::into),
        true => format!("\"{word}\""),
        false => word.clone(),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
