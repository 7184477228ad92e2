//! The plan against a volume that no smooth law would give.

use approx::assert_relative_eq;

use super::*;
use crate::runtime::volume::Volume;

fn smooth_model() -> Model {
    Model::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/format-1/arrhenius.flow"))
        .unwrap()
}

/// A volume with one node raised by a tenth, off the lines along which nodes are first chosen.
fn model_with_a_spike() -> (Model, [f64; 3]) {
    let mut model = smooth_model();
    let axes = model.volume.axes().clone();
    let [e, r, t] = [(0, 0.33), (1, 0.7), (2, 990.0)]
        .map(|(axis, x)| axes[axis].nodes().partition_point(|&node| node < x));
    let mut stresses: Vec<f32> = model.volume.stresses().collect();
    stresses[e + axes[0].nodes().len() * (r + axes[1].nodes().len() * t)] *= 1.1;
    let point = [axes[0].nodes()[e], axes[1].nodes()[r], axes[2].nodes()[t]];
    model.volume = Volume::new(axes, &stresses).unwrap();
    (model, point)
}

#[test]
fn one_odd_node_of_the_volume_is_found_and_followed() {
    use Rule::{Linear, LogCoordinate, LogLog, LogStress};
    let smooth_model = smooth_model();
    let (spiked, [strain, rate, temperature]) = model_with_a_spike();
    for rules in
        [[Linear; 3], [Linear, LogCoordinate, Linear], [LogLog, LogLog, LogStress], [LogLog; 3]]
    {
        let readings = [rules];
        let plan =
            |model| TablePlan::new(model, &TableSettings::default(), &readings, [0; 3]).unwrap();
        let error_at_spike = |table: &Table| {
            let read = table
                .resampled([vec![strain], vec![rate], vec![temperature]], rules)
                .stresses[[0, 0, 0]];
            100.0 * (read / spiked.volume.stress(strain, rate, temperature) - 1.0).abs()
        };
        let smooth = plan(&smooth_model).table();
        assert!(error_at_spike(&smooth) > 8.0);
        assert_relative_eq!(
            plan(&spiked).errors(&smooth).inside_percent,
            error_at_spike(&smooth),
            max_relative = 1e-9
        );
        assert!(error_at_spike(&plan(&spiked).table()) <= 1.0);
    }
}
