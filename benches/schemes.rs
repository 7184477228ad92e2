//! Scheme B against Scheme A on measured alloys: `flowstress verify` with its defaults.
//!
//!     cargo bench --bench schemes              one condition of each alloy, placed as the paper's
//!     cargo bench --bench schemes -- --all     every inner condition

mod support;

use flowstress::analysis::verify::{Trial, VerifySettings, inner_conditions, verify};
use flowstress::curves::Dataset;
use flowstress::lab;
use support::numbers::mean;
use support::{geometric_mean, shared};

fn print(name: &str, count: usize, [linear, log, fitted]: [f64; 3]) {
    let ratios = format!("{:10.2}{:10.2}", fitted / linear, fitted / log);
    println!("{name:26}{count:11}{linear:10.2}{log:10.2}{fitted:10.2}{ratios}");
}

fn main() {
    let all = std::env::args().any(|argument| argument == "--all");
    println!("mean size of the load errors, %");
    let heads = ["A linear", "A log", "B", "B/linear", "B/log"].map(|head| format!("{head:>10}"));
    println!("{:26}{:>11}{}", "", "conditions", heads.concat());
    let (mut alloys, mut trials): (Vec<[f64; 3]>, Vec<[Option<f64>; 3]>) = Default::default();
    // The alloys of the accuracy benchmark, which holds no set twice; here with all their readings.
    for listed in lab::data_files(&[shared("accuracy/points")]).unwrap() {
        let path = shared("data/curves").join(listed.file_name().unwrap());
        let data: Dataset = lab::read(&[&path], &Default::default()).unwrap();
        let mut conditions = inner_conditions(&data.curves);
        if !all {
            // The coldest inner temperature, at its fastest inner rate.
            let coldest = conditions.iter().rfind(|c| c.temperature == conditions[0].temperature);
            conditions = coldest.into_iter().copied().collect();
        }
        let result = verify(&data, &conditions, &VerifySettings::default(), &|_| ()).unwrap();
        let errors =
            result.schemes.named().map(|(_, s)| s.mean_abs_load_error_percent.unwrap_or(f64::NAN));
        print(&path.file_stem().unwrap().to_string_lossy(), result.compared, errors);
        alloys.extend(errors.iter().all(|error| error.is_finite()).then_some(errors));
        trials.extend(result.trials.iter().map(Trial::errors));
    }
    let finished: Vec<[f64; 3]> =
        trials.iter().filter_map(|[a, b, c]| Some([(*a)?, (*b)?, (*c)?])).collect();
    let column = |rows: &[[f64; 3]], i: usize| rows.iter().map(|row| row[i]).collect::<Vec<_>>();
    println!();
    print("mean of conditions", finished.len(), [0, 1, 2].map(|i| mean(column(&finished, i))));
    print("mean of alloys", finished.len(), [0, 1, 2].map(|i| mean(column(&alloys, i))));
    let geometric = [0, 1, 2].map(|i| geometric_mean(column(&alloys, i)));
    print("geometric mean of alloys", finished.len(), geometric);
    let [linear, log] = [0, 1].map(|i| finished.iter().filter(|row| row[2] < row[i]).count());
    println!("B is closer than A linear at {linear} conditions, and than A log at {log}");
    let failures = [0, 1, 2].map(|i| trials.iter().filter(|errors| errors[i].is_none()).count());
    println!("failures of A linear, A log and B at {} conditions: {failures:?}", trials.len());
}
