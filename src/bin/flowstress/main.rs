//! The command line. It only translates: whatever it does, a Rust caller can do.

mod compare;
mod constants;
mod data_options;
mod eval;
mod export;
mod fit;
mod inspect;
mod invocation;
mod kinetics;
mod model_commands;
mod options;
mod output;
mod prepare_options;
mod read_options;
mod report;
mod schedule;
mod simulate;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Fits hot-compression curves and serves flow stress to FEM solvers.
///
/// Units are MPa, degrees Celsius and 1/s; strain is equivalent plastic strain.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Example:\n  flowstress fit gleeble/ -o steel.flow\n  flowstress report \
                  steel.flow -o report.html\n  flowstress export steel.flow --format deform -o \
                  steel.key"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Inspect(Box<inspect::Inspect>),
    Fit(Box<fit::Fit>),
    Info(model_commands::Info),
    Report(report::Report),
    Export(Box<export::Export>),
    Eval(eval::Eval),
    Simulate(Box<simulate::Simulate>),
    Schedule(schedule::RunSchedule),
    Verify(Box<verify::Verify>),
    Compare(Box<compare::Compare>),
    Constants(Box<constants::PrintConstants>),
    Kinetics(Box<kinetics::FindKinetics>),
    Tabulate(model_commands::Tabulate),
    Share(model_commands::Share),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Example:\n  flowstress completions bash > \
                            ~/.local/share/bash-completion/completions/flowstress")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    flowstress::word_settings_with(options::as_option);
    flowstress::files::defer_signals_while_writing();
    let mut definition = Cli::command();
    let matches = definition.get_matches_mut();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let invocation = || {
        let (name, matches) = matches.subcommand()?;
        Some(invocation::recorded(definition.find_subcommand(name)?, matches))
    };
    let outcome = match cli.command {
        Command::Fit(command) => command.run(invocation()),
        Command::Compare(command) => command.run(),
        Command::Constants(command) => command.run(),
        Command::Kinetics(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Schedule(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Tabulate(command) => command.run(invocation()),
        Command::Inspect(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Share(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "flowstress", &mut script);
            output::stream(|out| out.write_all(&script))
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error}"));
            if let flowstress::Error::MissingUnits(missing) = &error {
                let command = invocation::with_units(missing);
                output::note(format_args!("Run again, with each UNIT filled in:\n  {command}"));
            }
            ExitCode::FAILURE
        }
    }
}
