//! Real tests, where they are at hand.

use flowstress::curves::Curve;
use flowstress::fit::Assumptions;
use flowstress::lab::{ReadSettings, read};
use flowstress::prepare::{PrepareSettings, prepare_assuming};
use flowstress::screen::FindingKind;
use flowstress::screen::FindingKind::*;

use crate::prepared;
use crate::support::shared;

fn curves(path: &str) -> Option<Vec<Curve>> {
    Some(read(&[shared(&format!("data/{path}"))?], &ReadSettings::default()).unwrap().curves)
}

#[test]
fn the_known_faults_are_found() {
    let faults: [(&str, FindingKind, &[&str]); 8] = [
        ("flawed/mg_az31.csv", OutOfOrder, &["400 C is harder than 375 C"]),
        ("flawed/cp_ti_table.csv", Spike, &["at strain 0.4,"]),
        ("flawed/tc21_c.csv", Spike, &["1100 C, 0.01 /s", "1100 C, 0.1 /s", "1100 C, 1 /s"]),
        ("flawed/ta15.csv", Jump, &["800 C, 10 /s"]),
        ("flawed/ti1023.csv", Copy, &["775 C, 0.1 /s", "775 C, 0.01 /s"]),
        ("flawed/ti1023.csv", OutOfOrder, &["850 C is harder than 825 C"]),
        ("curves/ni_fgh98.csv", Short, &["1025 C, 0.01 /s"]),
        ("lab/gleeble_csv_uniaxial", LateRise, &["400 C", "450 C"]),
    ];
    for (path, kind, starts) in faults {
        let Some(curves) = curves(path) else { return };
        let findings =
            prepared(curves).1.findings.into_iter().filter(|finding| finding.kind == kind);
        let texts: Vec<String> = findings.map(|finding| finding.to_string()).collect();
        let matches = texts.iter().zip(starts).all(|(text, start)| text.starts_with(start));
        assert!(matches && texts.len() == starts.len(), "{path}: {texts:#?}");
    }
    let findings =
        |path| curves(path).map(|curves| prepared(curves).1.findings).unwrap_or_default();
    assert!(findings("lab/gleeble_d01").iter().any(|finding| finding.kind == BadThermocouple));
    assert!(
        findings("curves/tpmplt_unnamed.csv").iter().any(|finding| finding.kind == OutOfOrder
            && finding.to_string().starts_with("1050 C, 0.1 /s"))
    );
}

#[test]
fn clean_sets_give_no_finding_and_plastic_ones_stay_as_they_are() {
    for (name, is_plastic) in
        [("3cr2mo", true), ("bst_steel", true), ("aa6082", false), ("aa6082_200_500C", false)]
    {
        let Some(given) = curves(&format!("curves/{name}.csv")) else { return };
        let (curves, preparation) = prepared(given.clone());
        assert_eq!(preparation.findings, [], "{name}");
        assert!(
            curves.iter().zip(&given).all(|(a, b)| (a.points == b.points) == is_plastic),
            "{name}"
        );
    }
}

#[test]
fn a_dilatometers_thermocouple_is_trusted_at_every_rate() {
    let Some(given) = curves("lab/dil805_german_averaged") else { return };
    let (curves, preparation) = prepared(given);
    assert_eq!(preparation.findings, []);
    assert!(curves.iter().all(|curve| curve.corrections.heating));
}

#[test]
fn no_real_record_keeps_its_tail() {
    for path in [
        "lab/gleeble_csv_plane_strain",
        "lab/gleeble_d01",
        "lab/dil805_full_cycle",
        "curves/al_psc_hyde.csv",
    ] {
        for curve in curves(path).map(|curves| prepared(curves).0).unwrap_or_default() {
            let last = curve.points[curve.points.len() - 1];
            let before =
                curve.points.iter().find(|point| point.strain > 0.92 * last.strain).unwrap();
            assert!(last.stress > 0.98 * before.stress, "{path}: {}", curve.label());
        }
    }
}

#[test]
fn a_peak_that_a_swing_in_temperature_made_is_taken_out() {
    let Some(given) = curves("lab/dil805_deformation") else { return };
    let peak = |curves: &[Curve]| {
        let at = |strain: f64| {
            curves[0].points.iter().find(|point| point.strain > strain).unwrap().stress
        };
        at(0.25) / at(0.55)
    };
    assert!(peak(&given) > 1.2);
    let assumptions = Assumptions { rate_sensitivity: Some(0.15), activation_energy: Some(190.0) };
    let (data, _) =
        prepare_assuming(given.into(), &PrepareSettings::default(), assumptions).unwrap();
    assert!((0.97..1.07).contains(&peak(&data.curves)), "{}", peak(&data.curves));
}
