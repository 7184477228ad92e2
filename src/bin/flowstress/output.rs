//! Results go to stdout; progress and notes go to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::Mutex;

use flowstress::{Error, OnProgress, Progress, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// Writes to stdout. A reader that has seen enough, as `head` has, is no failure.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Io { action: "write", path: "standard output".into(), cause })
        }
        _ => Ok(()),
    }
}

/// A summary, for people or as JSON.
pub fn summary(summary: &(impl Display + Serialize), json: bool) -> Result<()> {
    stream(|out| {
        if json {
            serde_json::to_writer_pretty(&mut *out, summary)?;
            writeln!(out)
        } else {
            write!(out, "{summary}")
        }
    })
}

pub fn note(text: impl Display) {
    // With stderr closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn notes(notes: &[impl Display]) {
    notes.iter().for_each(|text| note(format_args!("note: {text}")));
}

/// Runs `work` under a progress bar, or with a line per stage where stderr is no terminal.
pub fn with_progress<T>(work: impl FnOnce(OnProgress) -> T) -> T {
    let style = ProgressStyle::with_template("{msg:22} {bar:40} {pos}/{len}")
        .expect("the template is valid");
    let bar = ProgressBar::new(0).with_style(style);
    let current = Mutex::new("");
    let outcome = work(&|Progress { stage, done, total }| {
        if let Ok(mut current) = current.lock()
            && std::mem::replace(&mut *current, stage) != stage
        {
            if bar.is_hidden() {
                note(format_args!("{stage} ..."));
            }
            bar.set_message(stage);
            bar.set_length(total as u64);
        }
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    outcome
}
