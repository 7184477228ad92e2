//! Finds the hits in a machine's record of a whole thermal cycle.

use std::ops::Range;

/// A hit is sought between these shares of the record's work.
const SEED_WORK: [f64; 2] = [0.1, 0.3];
/// The ram counts as moving from this share of its speed, and as stopped below that one.
const START_SPEED: f64 = 0.1;
const STOP_SPEED: f64 = 0.25;
/// Under this share of the load the specimen is not touched.
const CONTACT_LOAD: f64 = 0.02;
/// A fall to this share of the load ends the hit.
const UNLOADED: f64 = 0.1;

/// Another hit does this share of the work of the one found first, and reaches the second share of
/// its load. Less is creep under a preload, or the ram coming to rest.
const OTHER_HIT: [f64; 2] = [0.03, 0.2];
const MOST_HITS: usize = 100;
/// Elastic loading raises the load by more than this share a reading, within the same share of the
/// hit's early travel.
const ELASTIC_STEP: f64 = 0.02;
/// A rest of this share of the hit's duration is a pause.
const PAUSE: f64 = 0.5;
/// A hit that starts under this share of its load starts from contact.
const FROM_CONTACT: f64 = 0.3;

pub struct Hit {
    pub rows: Range<usize>,
    /// What makes deformation and load positive.
    pub signs: [f64; 2],
    /// Whether it starts from no load, so that its first reading is the contact.
    pub from_contact: bool,
}

/// The middle of three neighbours, which ignores one junk row.
fn steady(values: &[f64], i: usize) -> f64 {
    let i = i.clamp(1, values.len() - 2);
    let [a, b, c] = [values[i - 1], values[i], values[i + 1]];
    a.min(b).max(a.max(b).min(c))
}

/// The hits in their order. `deformation` is strain or stroke and `load` stress or force, of either
/// sign. Without `times` the rows count as evenly spaced.
pub fn find_all(deformation: &[f64], load: &[f64], times: &[f64]) -> Vec<Hit> {
    let within = |rows: &Range<usize>| {
        let times = times.get(rows.clone()).unwrap_or_default();
        let hit = find(&deformation[rows.clone()], &load[rows.clone()], times)?;
        Some(Hit { rows: rows.start + hit.rows.start..rows.start + hit.rows.end, ..hit })
    };
    let work_and_load = |Hit { rows, signs, .. }: &Hit| {
        (rows.start + 1..rows.end).fold([0.0, 0.0f64], |[work, peak], i| {
            let force = signs[1] * steady(load, i);
            [work + force * signs[0] * (deformation[i] - deformation[i - 1]), peak.max(force)]
        })
    };
    let (mut hits, mut unsearched) = (Vec::<Hit>::new(), Vec::new());
    let mut least = [0.0; 2];
    unsearched.push(0..load.len());
    while let Some(rows) = unsearched.pop().filter(|_| hits.len() < MOST_HITS) {
        let Some(hit) = within(&rows) else { continue };
        let [work, peak] = work_and_load(&hit);
        match hits.first() {
            None => least = [OTHER_HIT[0] * work, OTHER_HIT[1] * peak],
            Some(first) if first.signs == hit.signs && work > least[0] && peak > least[1] => {}
            Some(_) => continue,
        }
        unsearched.extend([rows.start..hit.rows.start, hit.rows.end..rows.end]);
        hits.push(hit);
    }
    hits.sort_by_key(|hit| hit.rows.start);
    hits
}

/// `None` if nothing is deformed under load.
fn find(deformation: &[f64], load: &[f64], times: &[f64]) -> Option<Hit> {
    let count = load.len();
    if count < 3 {
        return None;
    }
    let mut work = vec![0.0; count];
    let (mut sum, mut signed_load, mut before) = (0.0, 0.0, steady(deformation, 0));
    for (i, work) in work.iter_mut().enumerate() {
        let (here, force) = (steady(deformation, i), steady(load, i));
        sum += force.abs() * (here - before);
        signed_load += force * force.abs() * (here - before);
        (*work, before) = (sum, here);
    }
    // The load's square weighs the hit far above a ram's return under preload.
    let extreme = work
        .iter()
        .copied()
        .fold(0.0, |most: f64, work| if work.abs() > most.abs() { work } else { most });
    let signs = [extreme.signum(), (signed_load * extreme).signum()];
    let [early, seed] = SEED_WORK.map(|share| work.iter().position(|work| work / extreme >= share));
    let (early, seed) = (early?.saturating_sub(1), seed?);

    let timed = times.get(seed).is_some_and(|&time| time > times[early]);
    let time = |i: usize| if timed { times[i] } else { i as f64 };
    let (moved, loaded) = (|i: usize| signs[0] * deformation[i], |i: usize| signs[1] * load[i]);
    let speed = (moved(seed) - moved(early)) / (time(seed) - time(early));
    let level = signs[1] * steady(load, seed);
    if !(speed > 0.0 && speed.is_finite() && level > 0.0) {
        return None;
    }
    // Against a slow ramp, the record falls while the ram rests and rises while it moves.
    let lead = |i: usize, share: f64| moved(i) - share * speed * time(i);
    let mut start =
        (0..=early).rev().min_by(|&a, &b| lead(a, START_SPEED).total_cmp(&lead(b, START_SPEED)))?;
    // Elastic loading can be slower than that. At its knee, one row may show no rise.
    while start > 0
        && loaded(start - 1).min(loaded(start.saturating_sub(2)))
            < (1.0 - ELASTIC_STEP) * loaded(start)
        && (moved(start - 1) - moved(start)).abs() < ELASTIC_STEP * (moved(seed) - moved(start))
    {
        start -= 1;
    }
    let start = (start..seed)
        .rfind(|&i| signs[1] * steady(load, i) <= CONTACT_LOAD * level)
        .unwrap_or(start);
    let unloaded =
        (seed..count).find(|&i| signs[1] * steady(load, i) < UNLOADED * level).unwrap_or(count);
    let mut end =
        (seed..unloaded).max_by(|&a, &b| lead(a, STOP_SPEED).total_cmp(&lead(b, STOP_SPEED)))?;
    // A pause under load ends it too: the metal softens meanwhile.
    let pause = PAUSE * (moved(end) - moved(start)) / speed;
    let mut furthest = seed;
    for i in seed..=end {
        if lead(i, STOP_SPEED) >= lead(furthest, STOP_SPEED) {
            furthest = i;
        } else if time(i) - time(furthest) > pause {
            end = furthest;
            break;
        }
    }
    Some(Hit { rows: start..end + 1, signs, from_contact: loaded(start) < FROM_CONTACT * level })
}
