//! A model as an OpenRadioss `/MAT/LAW103` card: a Hensel-Spittel law fitted to the volume.
//! OpenRadioss' own tables cannot make rate sensitivity depend on temperature.

use std::fmt::Write;

use ndarray::Array3;

use super::Export;
use super::capabilities::Capabilities;
use super::cards::{comments, finish, number, read_back, real};
use super::plan::{TablePlan, TableSettings, WINDOW};
use super::settings::UNITS;
use crate::common::files::OutputKind;
use crate::common::numeric::{distinct, geometric, graded_strains, linear, mean, significant};
use crate::common::{Result, Setting, require, text};
use crate::data::curves::resample::Sample;
use crate::data::table::{Rule, Table};
use crate::fit::methods::hensel_spittel::{Form, HenselSpittel, fit_hensel_spittel};
use crate::runtime::model::{Interval, Model};
use crate::runtime::units::TemperatureUnit;

pub(super) const FORMAT: Capabilities = Capabilities {
    aliases: &["openradioss"],
    takes: &[&WINDOW, UNITS, &[Setting::Tolerance, Setting::Id]],
    limit: |_| "LAW103 is an equation and has no nodes".into(),
    temperature_unit: TemperatureUnit::Kelvin,
    if_short: || {
        let [strains, rates, temperatures] = WINDOW;
        text![
            "narrow the window with ",
            strains,
            ", ",
            rates,
            " and ",
            temperatures,
            ", or use the user routine"
        ]
    },
    ..Capabilities::table(
        "radioss",
        "An OpenRadioss /MAT/LAW103 card: a Hensel-Spittel fit",
        OutputKind::RadiossCard,
        |model, settings| export(model, &settings.table(), settings.id.unwrap_or(1)),
    )
};

/// ln stress is straight in ln rate and in temperature, so these rules give the law itself there.
const READINGS: &[[Rule; 3]] = &[[Rule::Linear, Rule::LogLog, Rule::LogStress]];
/// Samples along strain, rate and temperature in the window.
const SAMPLES: [usize; 3] = [24, 9, 9];
const FIELD_WIDTH: usize = 20;
const LONGEST_TITLE: usize = 100;

/// The card of material `id`, fitted in the settings' window. `model` must serve kelvin. Density,
/// elasticity and the start temperature are left as parameters that the deck must define.
pub fn export(model: &Model, settings: &TableSettings, id: u32) -> Result<Export> {
    let units = model.volume.units();
    let (_, scale, time) = units.names();
    require!(
        scale == TemperatureUnit::Kelvin,
        "LAW103 runs in kelvin, not in {scale}",
        ["give ", Setting::TemperatureUnit.with("K"), " or leave it out"]
    );
    Setting::Id.check(id, 1..=99_999_999, ", as a material number")?;
    require!(
        settings.most_nodes == [None; 3],
        "LAW103 is an equation and has no nodes",
        "leave out the limits on them"
    );
    let plan = TablePlan::new(model, settings, READINGS, [0; 3])?;
    let strains = model.volume.axes()[0].nodes();
    // The solver turns its own rates into 1/s and its temperatures into C, but knows of no time scale.
    let to_law = |strain: f64, rate: f64, kelvin: f64| {
        [strain, rate / time.in_seconds(), scale.to_celsius(kelvin)]
    };
    let grids = grids(plan.window(), strains[strains.len() - 1]);
    let samples_in_window: usize = grids[0].iter().map(Vec::len).product();
    let samples: Vec<Sample> = grids
        .into_iter()
        .flat_map(|axes| {
            let Table { axes, stresses } = plan.sample(axes);
            let sample = |((t, r, e), &stress): ((usize, usize, usize), &f64)| {
                let [strain, rate, temperature] = to_law(axes[0][e], axes[1][r], axes[2][t]);
                Sample { strain, rate, temperature, stress }
            };
            stresses.indexed_iter().map(sample).collect::<Vec<_>>()
        })
        .collect();
    let cards = cards(&best_law(&samples));

    let law = read_back(read(&cards))?;
    let [strain_window, rate_window, temperature_window] = plan.window();
    let conversions = units.conversions();
    let extent = |axis: usize| {
        let nodes = model.volume.axes()[axis].nodes();
        [nodes[0], nodes[1], nodes[nodes.len() - 1]].map(|x| conversions[axis].to_host(x))
    };
    let axes = [
        distinct([strains, &graded_strains(strain_window.min, strain_window.max, 100)].concat()),
        distinct(extent(1).into_iter().chain([rate_window.min])),
        distinct(extent(2).into_iter().chain([temperature_window.min])),
    ];
    let stresses =
        Array3::from_shape_fn((axes[2].len(), axes[1].len(), axes[0].len()), |(t, r, e)| {
            let [strain, rate, temperature] = to_law(axes[0][e], axes[1][r], axes[2][t]);
            // The law has no stress at rate 0, and the rules need its logarithm.
            law.ln_stress_at(strain, rate.max(f64::MIN_POSITIVE), temperature)
                .exp()
                .max(f64::MIN_POSITIVE)
        });
    let table = Table { axes, stresses };
    let error = plan.errors(&table);

    let in_window = &samples[..samples_in_window];
    let miss = |s: &Sample| {
        100.0 * (law.ln_stress_at(s.strain, s.rate, s.temperature).exp() / s.stress - 1.0).abs()
    };
    let (mean_error, worst_error) = (mean(in_window.iter().map(miss)), error.inside_percent);

    let usage = vec![
        format!(
            "Where fitted, this law is {mean_error:.1} % off the model on average, and \
             {worst_error:.1} % at worst."
        ),
        "Include this file, and define RHO, YOUNG, POISSON and TINIT (in K) with".to_owned(),
        "/PARAMETER/GLOBAL/REAL, or write their values in place of the & names.".to_owned(),
        "For adiabatic heating, set RhoCp and ETA on its last line.".to_owned(),
    ];
    let mut title = format!("Material {}", model.material.title());
    while title.len() > LONGEST_TITLE {
        title.pop();
    }
    // An ampersand would start a parameter.
    let text = comments("# ", model, &usage)
        + &format!("/MAT/LAW103/{id}\n{}\n{cards}", title.replace('&', "+"));
    let description = format!("OpenRadioss /MAT/LAW103/{id} (Hensel-Spittel), in {units}");
    let mut export = finish(text, description, &table, [error, settings.tolerance], usage);
    export.report.nodes = [0; 3];
    Ok(export)
}

/// Where to sample: the window, and thinly the yield point and large strains, where a law fitted to
/// the window alone falls to zero or grows without bound.
fn grids([strains, rates, temperatures]: [Interval; 3], last_strain: f64) -> [[Vec<f64>; 3]; 2] {
    // A window of one rate or temperature must still give the law its slope there.
    let (rate_margin, temperature_margin) =
        ((1.5 * rates.min / rates.max).max(1.0), (10.0 - temperatures.width()).max(0.0));
    let grid = |strains: Vec<f64>, [rate_count, temperature_count]: [usize; 2]| {
        [
            strains,
            geometric(rates.min / rate_margin, rates.max * rate_margin, rate_count),
            linear(
                temperatures.min - temperature_margin,
                temperatures.max + temperature_margin,
                temperature_count,
            ),
        ]
    };
    let beyond =
        [0.0, strains.min / 2.0].into_iter().chain(linear(strains.max, last_strain, 5)).collect();
    [
        grid(graded_strains(strains.min, strains.max, SAMPLES[0]), [SAMPLES[1], SAMPLES[2]]),
        grid(beyond, [3, 3]),
    ]
}

/// The fit whose strain offset leaves the least squared error in ln stress.
fn best_law(samples: &[Sample]) -> HenselSpittel {
    let fitted = geometric(1e-3, 0.3, 12).into_iter().map(|offset| {
        let law = fit_hensel_spittel(samples, Form::Short, significant(offset, 2));
        let miss = |s: &Sample| {
            (law.ln_stress_at(s.strain, s.rate, s.temperature) - s.stress.ln()).powi(2)
        };
        (samples.iter().map(miss).sum::<f64>(), law)
    });
    fitted.min_by(|a, b| a.0.total_cmp(&b.0)).expect("offsets were tried").1
}

/// The lines after the title.
fn cards(law: &HenselSpittel) -> String {
    let [ln_a, m1, m2, m3, m4, m5, m7, ..] = law.coefficients;
    let value = |name: &'static str, value: f64| (name, real(value).to_string());
    // A parameter's name starts in its field's first column.
    let parameter = |name: &'static str, parameter: &str| (name, format!("&{parameter:<19}"));
    let lines = [
        vec![parameter("RHO_I", "RHO")],
        vec![parameter("E", "YOUNG"), parameter("Nu", "POISSON")],
        vec![
            value("A0", ln_a.exp()),
            value("m1", m1),
            value("m2", m2),
            value("m3", m3),
            value("m4", m4),
        ],
        vec![value("m5", m5), value("m7", m7)],
        vec![
            ("Fsmooth", "0".to_owned()),
            value("Fcut", 0.0),
            value("EPS_0", law.strain_offset),
            value("Pmin", 0.0),
        ],
        vec![value("RhoCp", 0.0), parameter("T0", "TINIT"), value("ETA", 0.0)],
    ];
    let mut text = String::new();
    for fields in lines {
        let names: String =
            fields.iter().map(|field| format!("{:>FIELD_WIDTH$}", field.0)).collect();
        let values: String =
            fields.iter().map(|field| format!("{:>FIELD_WIDTH$}", field.1)).collect();
        let _ = writeln!(text, "#{}\n{}", &names[1..], values.trim_end());
    }
    text
}

fn read(cards: &str) -> Option<HenselSpittel> {
    let lines: Vec<&str> = cards.lines().filter(|line| !line.starts_with('#')).collect();
    let field = |line: usize, index: usize| {
        number(lines.get(line)?.get(index * FIELD_WIDTH..(index + 1) * FIELD_WIDTH)?)
            .filter(|value| value.is_finite())
    };
    let coefficients = [
        field(2, 0)?.ln(),
        field(2, 1)?,
        field(2, 2)?,
        field(2, 3)?,
        field(2, 4)?,
        field(3, 0)?,
        field(3, 1)?,
        0.0,
        0.0,
    ];
    Some(HenselSpittel { coefficients, strain_offset: field(4, 2)? })
}
