//! Flow curves as people collect them: long tables, pairs of columns, handbook tables, a file per
//! test.

use flowstress::curves::Dataset;
use flowstress::lab::ReadSettings;
use flowstress::units::{StressUnit, TemperatureUnit};

use crate::invented::*;
use crate::support::known_stress;

/// A line for each strain of each test, from its temperature, rate, strain and stress.
pub fn long(line: impl Fn(f64, f64, f64, f64) -> String) -> String {
    MATRIX.map(|(t, r)| lines(STRAINS, |e| line(t, r, e, known_stress(e, r, t)))).concat()
}

pub fn pairs() -> String {
    lines(STRAINS, |e| across(|t, r| format!("{e},{}", known_stress(e, r, t))))
}

/// Rows of strain, rate, and the stress at 900 and 1000 C.
pub fn handbook_rows() -> String {
    let row = |e: f64, r: f64| {
        format!("{e},{r},{},{}", known_stress(e, r, 900.0), known_stress(e, r, 1000.0))
    };
    STRAINS.map(|e| lines([0.1, 1.0], |r| row(e, r))).concat()
}

/// Reads a file whose stresses have no unit, and perhaps its temperatures neither.
#[track_caller]
fn read_bare(name: &str, contents: impl AsRef<[u8]>, unit: Option<TemperatureUnit>) -> Dataset {
    let stress_unit = Some(StressUnit::MPa);
    let settings = ReadSettings { temperature_unit: unit, stress_unit, ..Default::default() };
    read_with(&[(name, contents.as_ref())], &settings).unwrap()
}

fn in_unit(unit: TemperatureUnit) -> ReadSettings {
    ReadSettings { temperature_unit: Some(unit), ..Default::default() }
}

#[test]
fn units_in_names_are_converted() {
    for (header, [degrees, zero, per_rate, per_strain, per_stress]) in [
        (
            "T (K),Strain rate (1/min),True strain (%),Stress (GPa)",
            [1.0, 273.15, 60.0, 100.0, 1e-3],
        ),
        (
            "temperature_F,strain_rate_per_s,strain_percent,stress_ksi",
            [1.8, 32.0, 1.0, 100.0, 0.145_037_74],
        ),
        ("T/℃,ε̇/s⁻¹,ε,σ/Pa", [1.0, 0.0, 1.0, -1.0, -1e6]),
        (
            "Temperatur T [°C],Umformgeschwindigkeit [1/s],Umformgrad φ,Fließspannung kf [N/mm²]",
            [1.0, 0.0, 1.0, 1.0, 1.0],
        ),
        ("变形温度（℃）,应变速率（s-1）,真应变,真应力（MPa）", [1.0, 0.0, 1.0, 1.0, 1.0]),
    ] {
        let body = long(|t, r, e, s| {
            format!("{},{},{},{}", t * degrees + zero, r * per_rate, e * per_strain, s * per_stress)
        });
        assert_known(&read("a.csv", format!("{header}\n{body}")).curves, &MATRIX);
    }
}

#[test]
fn values_in_a_doubtful_or_unknown_unit_are_refused() {
    let plain = long(|t, r, e, s| format!("{t},{r},{e},{s}"));
    for (header, phrases) in [
        ("T_C,rate,true strain %,stress_MPa", ["given in %", "may be a fraction"]),
        ("T_C,rate,strain,stress (bar)", ["stress (bar)", "known unit"]),
        ("temp (Reaumur),rate,strain,stress_MPa", ["its temperature", "temp (Reaumur)"]),
        ("1/T,rate,strain,σ/σmax", ["1/T", "normalised"]),
    ] {
        refused("a.csv", format!("{header}\n{plain}"), &phrases);
    }
}

#[test]
fn a_thousand_is_never_read_as_one() {
    refused(
        "a.csv",
        format!("Stress in MPa\nTemperature in C\nstrain,rate,900,\"1,000\"\n{}", handbook_rows()),
        &["thousands"],
    );
    refused(
        "a_1s-1.csv",
        format!("Temperature: 1.000 °C\n{}", flow_file(1000.0, 1.0, 1.0)),
        &["thousands"],
    );
    let grouped =
        long(|t, r, e, s| format!("{};{r};{e};{s}", if t < 1e3 { "900.0" } else { "1'000.0" }));
    assert_known(
        &read("a.csv", format!("T (C);rate;strain;stress_MPa\n{grouped}")).curves,
        &MATRIX,
    );
}

#[test]
fn columns_can_be_named_where_a_header_is_missing_or_unknown() {
    let body = long(|t, r, e, s| format!("{r}\t{}\t{e}\t{s}", t + 273.15));
    refused("a.dat", &body, &["--columns"]);
    let settings = ReadSettings {
        columns: ["rate", "temperature_K", "strain", "stress_MPa"].map(String::from).into(),
        ..Default::default()
    };
    for header in ["", "vitesse\ttheta\tallongement\tcontrainte\n", "rate\ttheta\tstrain\tstress\n"]
    {
        let text = header.to_owned() + &body;
        assert_known(&read_with(&[("a.dat", text.as_bytes())], &settings).unwrap().curves, &MATRIX);
    }
    let other_order = format!(
        "strain\tT (K)\trate\tstress_MPa\n{}",
        long(|t, r, e, s| format!("{e}\t{}\t{r}\t{s}", t + 273.15))
    );
    assert_refusal(
        read_with(&[("a.dat", other_order.as_bytes())], &settings),
        &["--columns has nothing to act on"],
    );
}

#[test]
fn a_measured_temperature_splits_where_strain_resets() {
    let body = MATRIX.map(|(t, r)| {
        lines(&cycle(t, r)[30..151], |at| {
            format!("{},{},{r},{}", at.temperature, at.strain, at.stress)
        })
    });
    let data = read("a.csv", format!("temp_C,phi,phip,kf_MPa\n{}", body.concat()));
    assert_known(&data.curves, &MATRIX);
    assert_eq!(data.curves[0].signals.temperatures.last(), Some(&906.0));
}

#[test]
fn conditions_given_once_for_a_block_hold_for_its_rows() {
    let merged =
        long(|t, r, e, s| if e == 0.1 { format!("{t},{r},{e},{s}") } else { format!(",,{e},{s}") });
    assert_known(&read("a.csv", format!("T (C),rate,strain,stress_MPa\n{merged}")).curves, &MATRIX);
    let blocks = MATRIX
        .map(|(t, r)| format!("T = {t} °C; strain rate = {r} /s\n{}\n", flow_file(t, r, 1.0)))
        .concat();
    assert_known(&read("a.csv", &blocks).curves, &MATRIX);
    refused(
        "a.csv",
        blocks.replace("T = 1000 °C", "at 1000 degrees"),
        &["line 19", "may start another test"],
    );
    refused(
        "a.csv",
        blocks.replacen("stress_MPa", "stress_ksi", 1),
        &["line 11", "other columns or units"],
    );
}

#[test]
fn pairs_take_their_conditions_from_names_or_from_label_rows() {
    let names = across(|_, _| "True strain,True stress (MPa)".into());
    for header in [
        "Units: C; MPa\n".to_owned()
            + &across(|t, r| format!("Strain-{t}-{r}-60%,Stress-{t}-{r}-60%")),
        across(|t, r| format!("ε,σ/MPa {t}℃ {r}s-1")),
        format!("900 °C,,,,1000 °C,,,\n{}\n{names}", across(|_, r| format!("{r} /s,"))),
        // Origin: long names, units and comments.
        format!(
            "{names}\n{}\n{}",
            across(|_, _| ",MPa".into()),
            across(|t, r| format!(",{t}C-{r}/s"))
        ),
        // WebPlotDigitizer: all data sets in one file.
        format!(
            "Stress in MPa\n{}\n{}",
            across(|t, r| format!("{t}C_{r}s-1,")),
            across(|_, _| "X,Y".into())
        ),
    ] {
        let ragged = format!("{header}\n{}--,--,,,--,--,,\n", pairs());
        assert_known(&read("a.csv", &ragged).curves, &MATRIX);
        refused(
            "a.csv",
            format!("{ragged}1100 C\n{}", pairs()),
            &["`1100 C` interrupts the table"],
        );
    }
    refused(
        "a.csv",
        format!(
            "Stress in MPa\nSet 0,,Set 1,,Set 2,,Set 3,\n{}\n{}",
            across(|_, _| "X,Y".into()),
            pairs()
        ),
        &["nothing gives its temperature"],
    );
}

#[test]
fn an_origin_sheet_may_share_one_column_of_strain() {
    let body =
        lines(STRAINS, |e| format!(",{e},{}", across(|t, r| known_stress(e, r, t).to_string())));
    let header = format!(
        "Long Name,Strain,{}\nUnits,,{}\nComments,,{}",
        across(|_, _| "Stress".into()),
        across(|_, _| "MPa".into()),
        across(|t, r| format!("{t} C {r}/s"))
    );
    assert_known(&read("Book1.csv", format!("{header}\n{body}")).curves, &MATRIX);
}

#[test]
fn handbook_tables_are_read_whichever_way_they_run() {
    let by_rate = |t: f64| {
        format!(
            "epsilon,0.1,1\n{}",
            lines(STRAINS, |e| format!(
                "{e},{},{}",
                known_stress(e, 0.1, t),
                known_stress(e, 1.0, t)
            ))
        )
    };
    let by_strain = lines(MATRIX, |(t, r)| {
        format!("{t},{r},{}", STRAINS.map(|e| known_stress(e, r, t).to_string()).join(","))
    });
    let celsius = Some(TemperatureUnit::Celsius);
    let titled =
        format!("Flow stress in MPa\nStrain,Strain rate (1/s),900 °C,1000 °C\n{}", handbook_rows());
    for data in [
        read_bare(
            "a.xlsx",
            workbook(&[("Sheet1", format!(",,900,1000\n{}", handbook_rows()))]),
            celsius,
        ),
        read("a.csv", titled),
        read_bare(
            "a.xlsx",
            workbook(&[("900°C", by_rate(900.0)), ("1000°C", by_rate(1000.0))]),
            None,
        ),
        read_bare(
            "a.xlsx",
            workbook(&[("900", by_rate(900.0)), ("1000", by_rate(1000.0))]),
            celsius,
        ),
        read_bare("a.csv", format!("T (C),rate,0.1,0.2,0.3,0.4,0.5,0.6\n{by_strain}"), None),
    ] {
        assert_known(&data.curves, &MATRIX);
    }
    refused("Inconel 625.csv", by_rate(900.0), &["625 in the name"]);
    refused(
        "a.csv",
        format!("strain,rate,900,1000,hot\n{}", handbook_rows()),
        &["`hot` stands among the numbers"],
    );
}

fn per_test(
    name: impl Fn(f64, f64) -> String,
    title: impl Fn(f64, f64) -> String,
    settings: &ReadSettings,
) -> flowstress::Result<flowstress::curves::Dataset> {
    let files = MATRIX.map(|(t, r)| (name(t, r), title(t, r) + &flow_file(t, r, 1.0)));
    read_with(&files.each_ref().map(|(name, text)| (name.as_str(), text.as_bytes())), settings)
}

#[test]
fn a_file_per_test_has_its_conditions_in_its_name_its_folder_or_its_header() {
    let (plain, none) = (ReadSettings::default(), |_, _| String::new());
    let serial = |t: f64, r: f64| format!("run{}.csv", t + 10.0 * r);
    let kelvin = |t: f64, r: f64| format!("{}_{r:.3}.csv", t + 273.15);
    for data in [
        per_test(|t, r| format!("AISI4140_{t}C_{r}s-1.txt"), none, &plain),
        per_test(|t, r| format!("{t}℃/rate{r}.csv"), none, &plain),
        per_test(
            serial,
            |t, r| {
                format!("# Temperature: {} K\n# Strain rate: {r:e} s^-1\n# Al, 6.19\n", t + 273.15)
            },
            &plain,
        ),
        per_test(kelvin, none, &in_unit(TemperatureUnit::Kelvin)),
    ] {
        assert_known(&data.unwrap().curves, &MATRIX);
    }
    assert_refusal(per_test(kelvin, none, &plain), &["1173.15", "--temperature-unit"]);
    assert_refusal(
        per_test(|t, r| format!("{t}C_{}.csv", r.ceil() + r.floor()), none, &plain),
        &["nothing gives its strain rate"],
    );
    let ambient = |_, _| "Temperature: 23 °C\n".to_owned();
    assert_refusal(
        per_test(|t, r| format!("{t}C_{r}s-1.csv"), ambient, &plain),
        &["gives 23 C, but its file's name 1000 C"],
    );
}

#[test]
fn a_table_shuffled_over_files_is_joined() {
    let rows = long(|t, r, e, s| format!("{e},{r},{t},{s}"));
    let part = |own: fn(usize) -> bool| {
        let rows = rows.lines().enumerate().filter(|(index, _)| own(*index));
        format!(
            "Strain,Strain rate (s-1),Deformation Temperature (C),FlowStress (MPa)\n{}",
            lines(rows, |(_, row)| row.to_owned())
        )
    };
    let (training, testing) = (part(|index| index % 5 != 0), part(|index| index % 5 == 0));
    let files = [("train.csv", training.as_bytes()), ("test.csv", testing.as_bytes())];
    assert_known(&read_with(&files, &ReadSettings::default()).unwrap().curves, &MATRIX);
}

#[test]
fn utf_16_without_its_mark_is_refused_as_no_text() {
    let bytes: Vec<u8> =
        flow_file(900.0, 1.0, 1.0).encode_utf16().flat_map(u16::to_le_bytes).collect();
    refused("900C_1s-1.csv", bytes, &["save it as CSV in UTF-8"]);
}

#[test]
fn units_may_stand_in_titles_further_header_lines_or_the_cells() {
    let ksi = |t, r, e, s: f64| format!("{},{r},{e},{}", 1.8 * t + 32.0, s / 6.894_757);
    for header in [
        "# temperatures in F, stresses in ksi, E = 200 GPa\ntemp,rate,strain,stress",
        "temp,rate,strain,stress\nT,edot,eps,sigma\nF,1/s,-,ksi",
        "F,1/s,,ksi\ntemp,rate,strain,stress",
    ] {
        assert_known(&read("a.csv", format!("{header}\n{}", long(ksi))).curves, &MATRIX);
    }
    let cells = long(|t, r, e, s| format!("{t}°C,{r}/s,{e},{s}"));
    assert_known(
        &read("a.csv", format!("Temperature,Rate,Strain,Stress_MPa\n{cells}")).curves,
        &MATRIX,
    );
    let top = "Strain,Strain rate,Temperature (K),\n,,1173.15,1273.15";
    assert_known(&read_bare("a.csv", format!("{top}\n{}", handbook_rows()), None).curves, &MATRIX);
    let stresses =
        lines(STRAINS, |e| format!("{e},{}", across(|t, r| known_stress(e, r, t).to_string())));
    let top = ",900 C,,1000 C,\nstrain,0.1/s,1/s,0.1/s,1/s";
    assert_known(&read_bare("a.csv", format!("{top}\n{stresses}"), None).curves, &MATRIX);
}

#[test]
fn other_numbers_are_not_taken_for_conditions() {
    let file = flow_file(900.0, 1.0, 1.0);
    let others =
        "Austenitizing temperature: 1200 C\nDie temperature: 250 C\nCooling rate: 5 C/s\nRate: 15";
    assert_known(&read("900C_1s-1.csv", format!("{others}\n{file}")).curves, &[(900.0, 1.0)]);
    refused("900C.csv", format!("Rate: 15\n{file}"), &["nothing gives its strain rate"]);
    let numbered = [1, 2, 3, 4]
        .map(|n| format!("Strain {n},Stress {n}"))
        .join(",")
        .replace("Strain 1", "Strain");
    refused(
        "900C.csv",
        format!("Stress in MPa\n{numbered}\n{}", pairs()),
        &["nothing gives its strain rate"],
    );
}

#[test]
fn of_nominal_and_true_pairs_the_true_ones_are_read() {
    let labels = across(|t, r| format!("{t}C {r}/s,,,"));
    let names = across(|_, _| "Eng strain,Eng stress,True strain,True stress (MPa)".into());
    let body = lines(STRAINS, |e| across(|t, r| format!("0.5,1,{e},{}", known_stress(e, r, t))));
    assert_known(&read("a.csv", format!("{labels}\n{names}\n{body}")).curves, &MATRIX);
}

#[test]
fn strokes_that_start_well_into_the_test_keep_their_zero() {
    let rows = long(|t, r, e, s| {
        format!("{t},{r},{},{},10,15", -HEIGHT * (-e).exp_m1(), s * AREA * e.exp())
    });
    let header = "temperature_C,strain_rate_per_s,stroke_mm,force_N,diameter_mm,height_mm";
    assert_known(&read("a.csv", format!("{header}\n{rows}")).curves, &MATRIX);
}

#[test]
fn a_gap_among_spaces_does_not_shift_the_columns() {
    let names = across(|t, r| format!("strain,stress_{t}C_{r}s-1"));
    let text = format!("{names}\n{},,0.7,150,0.7,80,0.7,110\n", pairs()).replace(',', "   ");
    refused("a.txt", text, &["line 8", "6 cells under a header of 8"]);
}

#[test]
fn a_label_given_once_or_with_another_space_keeps_its_test_whole() {
    let row = |t, r, e: f64, s| match e {
        0.1 => format!("S{t}/{r},C\u{a0}45,{t},{r},{e},{s}"),
        0.2 => format!(",C\u{a0}45,{t},{r},{e},{s}"),
        _ => format!("S{t}/{r},C 45,{t},{r},{e},{s}"),
    };
    let text = format!("test,material,T (C),rate,strain,stress_MPa\n{}", long(row));
    assert_known(&read("a.csv", text).curves, &MATRIX);
}
