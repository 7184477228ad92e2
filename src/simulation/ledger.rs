//! Keeps the results while a test runs.

use super::element::POINTS;
use super::flow::Instant;
use super::state::{State, weighted_mean};
use super::{
    Blow, Drive, Effort, Fields, FlowStress, LoadPoint, Outside, Simulation, SimulationSettings,
    Stop, Summary,
};
use crate::runtime::kinetics::History;
use crate::runtime::model::{self, Interval, Range};

/// The method's own error must not carry a test at the edge of the tested rates over that edge.
const RATE_SLACK: f64 = 1.005;

pub(super) struct Ledger {
    history: Vec<LoadPoint>,
    /// mm³.
    first_volume: f64,
    tested: Option<Range>,
    is_of_table: bool,
    /// Plastic work inside the tested range and outside it.
    work: [f64; 2],
}

impl Ledger {
    pub fn new(start: &State, material: &dyn FlowStress) -> Self {
        let widened = |range: Range| Range {
            strain: Interval { min: 0.0, ..range.strain },
            rate: Interval { min: range.rate.min / RATE_SLACK, max: range.rate.max * RATE_SLACK },
            ..range
        };
        let (first_volume, tested) = (start.volume(), material.tested().map(widened));
        Self {
            history: Vec::new(),
            first_volume,
            tested,
            is_of_table: material.is_table(),
            work: [0.0; 2],
        }
    }

    /// Enters a solved instant, and raises the state's range flags.
    pub fn record(&mut self, load: LoadPoint, instant: &Instant, state: &mut State) {
        self.history.push(load);
        let Some(tested) = self.tested else { return };
        for (index, point) in state.flow.points.iter().enumerate() {
            let [strain, rate, temperature] = instant.conditions(index, point);
            let retained = instant
                .histories
                .get(index)
                .map(|past| past.retained_strain + strain - instant.strains[index]);
            let flags = tested.flags(retained.unwrap_or(strain), rate, temperature);
            state.flags[index] |= flags.0;
            self.work[usize::from(!flags.is_inside())] +=
                state.volumes[index] * point.stress * point.rate * instant.lead;
        }
    }

    /// Enters an instant at which nothing flows.
    pub fn record_rest(&mut self, load: LoadPoint) {
        self.history.push(load);
    }

    fn outside(&self, state: &State) -> Outside {
        let percent = |mask: i32| {
            let raised = state.flags.iter().map(|flags| f64::from(flags & mask != 0));
            100.0 * weighted_mean(raised, &state.volumes)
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

    fn fields(state: &State) -> Fields {
        let State { volumes, strains, histories, flags, temperatures, flow, speed, .. } = state;
        let by_element = |value: &dyn Fn(usize) -> f64| {
            let mean = |(element, volumes): (usize, &[f64])| {
                weighted_mean((POINTS * element..POINTS * (element + 1)).map(value), volumes)
            };
            volumes.chunks(POINTS).enumerate().map(mean).collect()
        };
        let remembered = |value: fn(&History) -> f64| {
            if histories.is_empty() {
                Vec::new()
            } else {
                by_element(&|point| value(&histories[point]))
            }
        };
        let any = |flags: &[i32]| flags.iter().fold(0, |any, flags| any | flags);
        Fields {
            strain: by_element(&|point| strains[point]),
            rate: by_element(&|point| speed * flow.points[point].rate),
            stress: by_element(&|point| flow.points[point].stress),
            mean_stress: flow.mean_stresses.clone(),
            range_flags: flags.chunks(POINTS).map(any).collect(),
            retained_strain: remembered(|past| past.retained_strain),
            fraction: remembered(|past| past.fraction),
            dynamic_fraction: remembered(|past| past.dynamic_fraction),
            grain_size: if histories.iter().all(|past| past.grain_size > 0.0) {
                remembered(|past| past.grain_size)
            } else {
                Vec::new()
            },
            temperature: temperatures.clone(),
            velocity: flow.velocities.chunks(2).map(|v| [speed * v[0], speed * v[1]]).collect(),
        }
    }

    /// A blow ends, and the next begins, with a load at the same stroke.
    fn blows(&self) -> Vec<Blow> {
        let loaded: Vec<_> = self.history.iter().filter(|point| point.load > 0.0).collect();
        let blow = |points: &[&LoadPoint]| Blow {
            first_load: points[0].load,
            peak_load: Interval::around(points.iter().map(|point| point.load)).max,
        };
        loaded.chunk_by(|a, b| a.stroke < b.stroke).map(blow).collect()
    }

    pub fn close(
        self,
        settings: &SimulationSettings,
        state: State,
        stop: Option<Stop>,
        effort: Effort,
    ) -> Simulation {
        let fields = Self::fields(&state);
        let State { ref mesh, stroke, ref contact, .. } = state;
        let radius_of = |node: usize| mesh.nodes[node][0];
        let contact_radius = Interval::around(contact.touching_nodes().map(radius_of)).max;
        let strain = Interval::around(fields.strain.iter().copied());
        let summary = Summary {
            reduction: stroke / settings.specimen.height,
            height: settings.specimen.height - stroke,
            barrel_diameter: 2.0 * Interval::around((0..mesh.nodes.len()).map(radius_of)).max,
            contact_diameter: 2.0 * contact_radius,
            folded: (contact_radius - state.rim_radius()).max(0.0),
            mean_strain: state.mean(&state.strains),
            peak_strain: strain.max,
            least_strain: strain.min,
            peak_temperature: Interval::around(fields.temperature.iter().copied()).max,
            volume_change_percent: 100.0 * (state.volume() / self.first_volume - 1.0),
            outside_tested_range: self.tested.map(|_| self.outside(&state)),
            blows: if matches!(settings.drive, Drive::Schedule(_)) {
                self.blows()
            } else {
                Vec::new()
            },
        };
        let (settings, history) = (settings.clone(), self.history);
        Simulation {
            settings,
            stop,
            history,
            summary,
            mesh: state.mesh,
            fields,
            effort,
            is_of_table: self.is_of_table,
        }
    }
}
