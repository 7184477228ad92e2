//! Keeps the results while a test runs.

use super::element::{POINTS, geometries};
use super::flow::{Flow, Instant};
use super::stepping::State;
use super::{
    Effort, Fields, LoadPoint, Mesh, Outside, Simulation, SimulationSettings, Stop, Summary,
};
use crate::model::{self, Interval, Range};

/// The method's own error must not carry a test at the edge of the tested rates over that edge.
const RATE_SLACK: f64 = 1.005;

pub(super) struct Ledger {
    history: Vec<LoadPoint>,
    /// Of each Gauss point at the start, mm³.
    volumes: Vec<f64>,
    tested: Option<Range>,
    /// Those ever raised at each Gauss point.
    flags: Vec<i32>,
    /// Plastic work inside the tested range and outside it.
    work: [f64; 2],
}

fn point_volumes(mesh: &Mesh) -> Vec<f64> {
    let geometry = geometries(&mesh.elements, &mesh.nodes).expect("only sound meshes are kept");
    geometry.iter().flat_map(|element| element.points.map(|point| point.volume)).collect()
}

fn weighted_mean(values: impl IntoIterator<Item = f64>, weights: &[f64]) -> f64 {
    let sum: f64 = values.into_iter().zip(weights).map(|(value, weight)| value * weight).sum();
    sum / weights.iter().sum::<f64>()
}

impl Ledger {
    pub fn new(mesh: &Mesh, tested: Option<Range>) -> Self {
        let volumes = point_volumes(mesh);
        let widened = |range: Range| Range {
            strain: Interval { min: 0.0, ..range.strain },
            rate: Interval { min: range.rate.min / RATE_SLACK, max: range.rate.max * RATE_SLACK },
            ..range
        };
        let (flags, tested) = (vec![0; volumes.len()], tested.map(widened));
        Self { history: Vec::new(), volumes, tested, flags, work: [0.0; 2] }
    }

    /// The mean over the specimen of values at the Gauss points.
    pub fn mean(&self, values: &[f64]) -> f64 {
        // From the first, so that a uniform field comes out exactly.
        values[0] + weighted_mean(values.iter().map(|value| value - values[0]), &self.volumes)
    }

    pub fn record(&mut self, load: LoadPoint, instant: &Instant, flow: &Flow) {
        self.history.push(load);
        let Some(tested) = self.tested else { return };
        for (index, point) in flow.points.iter().enumerate() {
            let [strain, rate, temperature] = instant.conditions(index, point);
            let flags = tested.flags(strain, rate, temperature);
            self.flags[index] |= flags.0;
            self.work[usize::from(!flags.is_inside())] +=
                self.volumes[index] * point.stress * point.rate * instant.lead;
        }
    }

    fn outside(&self) -> Outside {
        let percent = |mask: i32| {
            let raised = self.flags.iter().map(|flags| f64::from(flags & mask != 0));
            100.0 * weighted_mean(raised, &self.volumes)
        };
        let [inside, outside] = self.work;
        Outside {
            volume_percent: percent(!0),
            strain_above_percent: percent(model::FLOWSTRESS_STRAIN_ABOVE),
            rate_below_percent: percent(model::FLOWSTRESS_RATE_BELOW),
            rate_above_percent: percent(model::FLOWSTRESS_RATE_ABOVE),
            temperature_below_percent: percent(model::FLOWSTRESS_TEMPERATURE_BELOW),
            temperature_above_percent: percent(model::FLOWSTRESS_TEMPERATURE_ABOVE),
            work_percent: if outside > 0.0 { 100.0 * outside / (inside + outside) } else { 0.0 },
        }
    }

    fn fields(&self, State { strains, temperatures, flow, speed, .. }: &State) -> Fields {
        let by_element = |value: &dyn Fn(usize) -> f64| {
            let mean = |(element, volumes): (usize, &[f64])| {
                weighted_mean((POINTS * element..POINTS * (element + 1)).map(value), volumes)
            };
            self.volumes.chunks(POINTS).enumerate().map(mean).collect()
        };
        let any = |flags: &[i32]| flags.iter().fold(0, |any, flags| any | flags);
        Fields {
            strain: by_element(&|point| strains[point]),
            rate: by_element(&|point| speed * flow.points[point].rate),
            stress: by_element(&|point| flow.points[point].stress),
            mean_stress: flow.mean_stresses.clone(),
            range_flags: self.flags.chunks(POINTS).map(any).collect(),
            temperature: temperatures.clone(),
            velocity: flow.velocities.chunks(2).map(|v| [speed * v[0], speed * v[1]]).collect(),
        }
    }

    pub fn close(
        self,
        settings: &SimulationSettings,
        state: State,
        stop: Option<Stop>,
        effort: Effort,
    ) -> Simulation {
        let fields = self.fields(&state);
        let State { mesh, stroke, contact, strains, .. } = state;
        let radius_of = |node: usize| mesh.nodes[node][0];
        let contact_radius = Interval::around(contact.touching_nodes().map(radius_of)).max;
        let strain = Interval::around(fields.strain.iter().copied());
        let volume_ratio =
            point_volumes(&mesh).iter().sum::<f64>() / self.volumes.iter().sum::<f64>();
        let summary = Summary {
            reduction: stroke / settings.specimen.height,
            height: settings.specimen.height - stroke,
            barrel_diameter: 2.0 * Interval::around((0..mesh.nodes.len()).map(radius_of)).max,
            contact_diameter: 2.0 * contact_radius,
            folded: (contact_radius - radius_of(mesh.nodes.len() - 1)).max(0.0),
            mean_strain: self.mean(&strains),
            peak_strain: strain.max,
            least_strain: strain.min,
            peak_temperature: Interval::around(fields.temperature.iter().copied()).max,
            volume_change_percent: 100.0 * (volume_ratio - 1.0),
            outside_tested_range: self.tested.map(|_| self.outside()),
        };
        let (settings, history) = (settings.clone(), self.history);
        Simulation { settings, stop, history, summary, mesh, fields, effort }
    }
}
