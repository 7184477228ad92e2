//! The test, step by step. Each step is solved once, in its middle, on the shape that the last
//! velocities predict there; that is second order in the step and keeps the volume.

use super::contact::Patch;
use super::element::{Geometry, POINTS, dot, shapes};
use super::flow::{Flow, FlowSolver, Instant};
use super::heat::HeatSolver;
use super::ledger::Ledger;
use super::remesh::remeshed;
use super::state::State;
use super::stroke::Break;
use super::{Drive, FlowStress, Friction, LoadPoint, Mesh, Simulation, SimulationSettings, Stop};
use crate::common::Result;
use crate::runtime::kinetics::Increment;
use crate::runtime::model::Interval;

/// Of the longest step. Stress changes fastest just after yield.
const FIRST_STEP: f64 = 0.1;
const STEP_GROWTH: f64 = 1.3;
/// Of the longest step. A step that fails is halved, down to this.
const SHORTEST_STEP: f64 = 0.02;
/// Nodes may leave the die in this many solves of a step, so that contact cannot cycle.
const RELEASING_PASSES: usize = 3;
/// A mesh is replaced when its least even element has fallen to this share of what it began with.
const WORN: f64 = 0.2;
/// Of the first step: the least with which a slower leg begins.
const LEAST_RESTART: f64 = 1e-3;
/// In a pause. The results get the first of these steps, the last but one, and six between.
const REST_STEPS: usize = 100;
const REST_STEPS_PER_POINT: usize = 14;

struct Test<'a> {
    material: &'a dyn FlowStress,
    settings: &'a SimulationSettings,
    flow_solver: FlowSolver,
    heat_solver: Option<HeatSolver>,
    state: State,
    /// In the middle of the step.
    geometry: Vec<Geometry>,
    /// Of the least even element: when the mesh was new, and now.
    evenness: [f64; 2],
    /// When the present leg began, s.
    resumed: f64,
    ledger: Ledger,
}

/// Simulates a test. One that cannot be finished is no error: it has a [`Simulation::stop`], and
/// its results up to there.
pub fn simulate(material: &dyn FlowStress, settings: &SimulationSettings) -> Result<Simulation> {
    settings.check()?;
    let mut test = Test::new(material, settings);
    let stop = test.run().err();
    Ok(test.ledger.close(settings, test.state, stop, test.flow_solver.effort))
}

impl<'a> Test<'a> {
    fn new(material: &'a dyn FlowStress, settings: &'a SimulationSettings) -> Self {
        let state = State::new(settings, material.memory().is_some());
        let heat_solver = |heating| HeatSolver::new(&state.mesh, heating, settings.temperature);
        Self {
            material,
            settings,
            flow_solver: FlowSolver::new(&state.mesh),
            heat_solver: settings.heating.map(heat_solver),
            geometry: vec![Geometry::default(); state.mesh.elements.len()],
            evenness: [1.0; 2],
            resumed: 0.0,
            ledger: Ledger::new(&state, material),
            state,
        }
    }

    fn run(&mut self) -> std::result::Result<(), Stop> {
        let last_stroke = self.settings.reduction * self.settings.specimen.height;
        for Break { stroke, rest, warming } in
            self.settings.drive.breaks(self.settings.specimen, last_stroke)
        {
            self.leg(stroke)?;
            self.rest(rest, warming)?;
        }
        if matches!(self.settings.drive, Drive::Schedule(_)) {
            Ok(())
        } else {
            self.leg(last_stroke)
        }
    }

    /// Goes on to `last_stroke` with no break, and finds the load at both ends.
    fn leg(&mut self, last_stroke: f64) -> std::result::Result<(), Stop> {
        let SimulationSettings { specimen, strain_step: longest, .. } = *self.settings;
        let mut step = FIRST_STEP * longest;
        let first_stroke = self.state.stroke;
        let just_after = specimen.stroke_at(specimen.strain_at(first_stroke) + step);
        let speed = self.speed_over(first_stroke, just_after.min(last_stroke));
        if self.heat_solver.is_some() && speed < self.state.speed {
            // The heat of a faster leg leaves within very little travel.
            step *= (speed / self.state.speed).max(LEAST_RESTART);
        }
        self.state.warming.fill(0.0);
        self.step(first_stroke, speed)?;
        while self.state.stroke < last_stroke {
            let strain = specimen.strain_at(self.state.stroke);
            // The last steps share what is left, so that none is a sliver.
            let left = specimen.strain_at(last_stroke) - strain;
            let count = (left / step).ceil();
            let end =
                if count > 1.0 { specimen.stroke_at(strain + left / count) } else { last_stroke };
            let (speed, [new, now]) = (self.speed_over(self.state.stroke, end), self.evenness);
            let renewed = now < WORN * new && self.step_remeshed(end, speed);
            let mut outcome = if renewed { Ok(()) } else { self.step(end, speed) };
            let last_try = step / 2.0 < SHORTEST_STEP * longest;
            let distorted = matches!(outcome, Err(Stop::MeshDistorted { .. }));
            if last_try && distorted && self.step_remeshed(end, speed) {
                outcome = Ok(());
            }
            match outcome {
                Ok(()) => {
                    self.flow_solver.effort.steps += 1;
                    step = longest.min(STEP_GROWTH * step);
                }
                Err(stop) if last_try => return Err(stop),
                Err(_) => step /= 2.0,
            }
        }
        let just_before =
            specimen.stroke_at(specimen.strain_at(last_stroke) - FIRST_STEP * longest);
        self.step(last_stroke, self.speed_over(just_before.max(first_stroke), last_stroke))
    }

    /// Lets heat flow while the die stands still. A material without elasticity then bears no load.
    fn rest(&mut self, times: Interval, warming: f64) -> std::result::Result<(), Stop> {
        self.resumed = times.max;
        if times.width() == 0.0 {
            self.shift_temperatures(warming);
            return Ok(());
        }
        let patches = self.state.contact.patches(&self.state.mesh.nodes);
        let duration = times.width() / REST_STEPS as f64;
        for step in 1..=REST_STEPS {
            self.shift_temperatures(warming / REST_STEPS as f64);
            let State { mesh, temperatures, .. } = &mut self.state;
            if let Some(solver) = &mut self.heat_solver {
                let heats = vec![0.0; temperatures.len()];
                *temperatures = solver
                    .conduct(mesh, &self.geometry, &patches, temperatures, heats, duration)
                    .ok_or(Stop::NoEquilibrium)?;
            }
            remember(self.material, &mut self.state, 0.0, duration);
            if step % REST_STEPS_PER_POINT == 1 {
                let State { stroke, ref temperatures, .. } = self.state;
                let time = times.min + step as f64 * duration;
                self.ledger.record_rest(self.load_point(time, stroke, 0.0, temperatures));
            }
        }
        Ok(())
    }

    /// Of the specimen and the dies alike.
    fn shift_temperatures(&mut self, change: f64) {
        let dies = self.heat_solver.iter_mut().map(|solver| &mut solver.die_temperature);
        self.state
            .temperatures
            .iter_mut()
            .chain(dies)
            .for_each(|temperature| *temperature += change);
    }

    /// Of one die towards the mid-plane, between two strokes.
    fn speed_over(&self, first: f64, last: f64) -> f64 {
        self.settings.drive.speed_over(self.settings.specimen, first, last) / 2.0
    }

    fn load_point(&self, time: f64, stroke: f64, load: f64, temperatures: &[f64]) -> LoadPoint {
        LoadPoint {
            time,
            stroke,
            load,
            nominal_strain: self.settings.specimen.strain_at(stroke),
            mean_temperature: self.state.mean(&at_points(&self.state.mesh, temperatures)),
            centre_temperature: temperatures[0],
            surface_temperature: temperatures[self.state.mesh.columns],
        }
    }

    /// As [`step`](Self::step), on a new mesh. Did it succeed?
    fn step_remeshed(&mut self, end: f64, speed: f64) -> bool {
        let Some(fresh) = remeshed(&self.state) else { return false };
        let worn = std::mem::replace(&mut self.state, fresh);
        if self.step(end, speed).is_err() {
            self.state = worn;
            return false;
        }
        self.evenness[0] = self.evenness[1];
        self.flow_solver.effort.remeshings += 1;
        true
    }

    /// Goes on to the stroke `end`, or only finds the load if that is the present one. A failure
    /// changes nothing.
    fn step(&mut self, end: f64, speed: f64) -> std::result::Result<(), Stop> {
        let SimulationSettings { specimen, friction, ref drive, .. } = *self.settings;
        let (now, mut next) = (&self.state, self.state.clone());
        let (travel, stroke) = ((end - now.stroke) / 2.0, (now.stroke + end) / 2.0);
        next.contact.begin_step(&now.mesh.nodes, (specimen.height - now.stroke) / 2.0, travel);
        next.contact.capture(&next.flow.velocities);
        next.contact.prescribed().for_each(|(at, value)| next.flow.velocities[at] = value);

        next.mesh.nodes = moved(&now.mesh, &next.flow, travel / 2.0);
        next.mesh.evenness()?;
        for (element, geometry) in self.geometry.iter_mut().enumerate() {
            geometry.reshape(&next.mesh.corners(element));
        }
        let warmed = |(now, warming): (&f64, &f64)| now + warming * travel / 2.0;
        let mut nodal: Vec<f64> = now.temperatures.iter().zip(&now.warming).map(warmed).collect();
        let nominal_strain = specimen.strain_at(stroke);
        if let Some(recorded) = &self.settings.recorded_temperature {
            nodal.fill(recorded.at(nominal_strain));
            next.temperatures.fill(recorded.at(specimen.strain_at(end)));
        }
        let temperatures = at_points(&now.mesh, &nodal);
        let instant = Instant {
            material: self.material,
            geometry: &self.geometry,
            strains: &now.strains,
            histories: &now.histories,
            temperatures: &temperatures,
            lead: travel / 2.0,
            speed,
            half_height: (specimen.height - stroke) / 2.0,
            radius: specimen.diameter / 2.0 * (nominal_strain / 2.0).exp(),
            friction: if let Friction::Shear(factor) = friction { factor } else { 0.0 },
        };
        let nominal_rate = speed / instant.half_height;
        let typical = self.material.response(nominal_strain, nominal_rate, temperatures[0]).stress;
        let pressure = now.flow.load / specimen.area_at(nominal_strain);
        self.flow_solver.set_penalty(typical.max(pressure).max(0.1), instant.half_height);
        let patches = equilibrate(&mut self.flow_solver, &instant, &mut next)?;

        next.mesh.nodes = moved(&now.mesh, &next.flow, travel);
        let evenness = next.mesh.evenness()?;
        for (strain, point) in next.strains.iter_mut().zip(&next.flow.points) {
            *strain += travel * point.rate;
        }
        if let Some(solver) = self.heat_solver.as_mut().filter(|_| travel > 0.0) {
            next.temperatures = solver
                .step(&now.mesh, &instant, &next.flow, &patches, &now.temperatures)
                .ok_or(Stop::NoEquilibrium)?;
            let warming = |(after, before): (&f64, &f64)| (after - before) / travel;
            next.warming = next.temperatures.iter().zip(&now.temperatures).map(warming).collect();
        }
        let time = drive.time_at(specimen, stroke).max(self.resumed);
        let point = self.load_point(time, stroke, next.flow.load, &nodal);
        self.ledger.record(point, &instant, &mut next);
        remember(self.material, &mut next, travel, travel / speed);
        self.evenness[1] = evenness;
        self.state = State { stroke: end, speed, ..next };
        Ok(())
    }
}

/// Advances the histories over a step that has been made, in which one die went by `travel`.
fn remember(material: &dyn FlowStress, state: &mut State, travel: f64, duration: f64) {
    let Some(memory) = material.memory() else { return };
    let temperatures = at_points(&state.mesh, &state.temperatures);
    for (index, history) in state.histories.iter_mut().enumerate() {
        let (strain, flow) = (state.strains[index], travel * state.flow.points[index].rate);
        memory.advance(
            history,
            Increment { strain, flow, duration, temperature: temperatures[index] },
        );
        history.soften(strain, |e, r, t| material.response(e, r, t).stress);
    }
}

/// Finds the flow and the contact that agree with each other.
fn equilibrate(
    solver: &mut FlowSolver,
    instant: &Instant,
    State { mesh, contact, flow, .. }: &mut State,
) -> std::result::Result<Vec<Patch>, Stop> {
    let mut passes = 0;
    loop {
        let patches = contact.patches(&mesh.nodes);
        let solved = solver.solve(instant, contact.prescribed(), &patches, flow);
        let unusable = flow.points.iter().position(|at| at.stress.is_nan() || at.stress <= 0.0);
        if let Some(index) = unusable {
            let [strain, rate, temperature] = instant.conditions(index, &flow.points[index]);
            return Err(Stop::NonPositiveStress { strain, rate, temperature });
        }
        solved.ok_or(Stop::NoEquilibrium)?;
        passes += 1;
        let changed = contact.capture(&flow.velocities)
            || (passes <= RELEASING_PASSES && contact.release(&flow.forces, flow.load));
        if !changed {
            return Ok(patches);
        }
    }
}

/// The nodes after the die has travelled on.
fn moved(mesh: &Mesh, flow: &Flow, travel: f64) -> Vec<[f64; 2]> {
    let pairs = mesh.nodes.iter().zip(flow.velocities.as_chunks().0);
    pairs.map(|([r, z], [radial, axial])| [r + travel * radial, z + travel * axial]).collect()
}

/// Nodal values at the Gauss points.
fn at_points(mesh: &Mesh, nodal: &[f64]) -> Vec<f64> {
    let shapes: [[f64; 4]; POINTS] = std::array::from_fn(shapes);
    let element = |nodes: &[usize; 4]| shapes.map(|at| dot(&at, &nodes.map(|node| nodal[node])));
    mesh.elements.iter().flat_map(element).collect()
}
