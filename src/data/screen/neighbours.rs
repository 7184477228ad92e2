//! Faults that only other tests show: copies, curves out of order, and repeats that disagree.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, FindingKind, Matrix, percent};
use crate::common::numeric::{mean, quantile, significant};
use crate::common::{Setting, Text, text};
use crate::data::curves::{Curve, Profile};
use crate::runtime::model::Interval;

/// All in ln stress. Specimens differ by a few per cent, so a smaller mean reversal means nothing.
/// Curves that cross need the second figure.
const LEAST_REVERSAL: [f64; 2] = [0.05, 0.1];
const REPEAT_TOLERANCE: f64 = 0.1;
/// Curves this close everywhere are the same numbers.
const SAME_NUMBERS: f64 = 1e-6;
/// One line traced twice: curves this close in the root mean square, where the tests beside them
/// are at least the second figure apart.
const SAME_LINE: f64 = 0.03;
const CLEAR_GAP: f64 = 0.2;

/// Indices into a matrix's temperatures and rates.
type Place = [usize; 2];
const TEMPERATURE: usize = 0;
const RATE: usize = 1;

#[derive(Clone, Copy)]
struct Test<'a> {
    index: usize,
    curve: &'a Curve,
    profile: &'a Profile,
}

impl Test<'_> {
    fn finding(&self, kind: FindingKind, message: impl Into<Text>) -> Finding {
        Finding::new(kind, self.index, self.curve, message)
    }
}

/// The repeats at one condition, each with its level above the first, softest first.
fn ranked<'a>(repeats: &[Test<'a>]) -> Vec<(f64, Test<'a>)> {
    let level = |test: &Test<'a>| Some((test.profile.above(repeats[0].profile)?, *test));
    let mut ranked: Vec<_> = repeats.iter().filter_map(level).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked
}

fn disagreement(ranked: &[(f64, Test)]) -> Option<Finding> {
    let (softest, middle, hardest) = (ranked.first()?, ranked[ranked.len() / 2].0, ranked.last()?);
    let spread = hardest.0 - softest.0;
    let (odd, word) = if hardest.0 - middle > middle - softest.0 {
        (hardest, "hardest")
    } else {
        (softest, "softest")
    };
    let message = text![
        "the ",
        ranked.len(),
        " repeats disagree by ",
        percent(spread),
        " %, and this is the {word}. The fit follows their mean; ",
        Setting::Exclude,
        " leaves out a bad one"
    ];
    (spread > REPEAT_TOLERANCE).then(|| odd.1.finding(FindingKind::RepeatsDisagree, message))
}

/// The pairs with the same numbers, wherever they are in the matrix.
fn identical<'a>(tests: &[Test<'a>]) -> Vec<[Test<'a>; 2]> {
    // Level curves of round numbers agree by chance.
    let varies =
        |test: &&Test| Interval::around(test.profile.logs.iter().copied()).width() > SAME_NUMBERS;
    let mut sorted: Vec<Test> = tests.iter().filter(varies).copied().collect();
    sorted.sort_by(|a, b| {
        mean(a.profile.logs.iter().copied()).total_cmp(&mean(b.profile.logs.iter().copied()))
    });
    let are_same = |pair: &[Test; 2]| {
        pair[0]
            .profile
            .gaps(pair[1].profile)
            .is_some_and(|gaps| gaps.iter().all(|gap| gap.abs() < SAME_NUMBERS))
    };
    sorted.windows(2).map(|pair| [pair[0], pair[1]]).filter(are_same).collect()
}

/// The median test of each condition.
struct Grid<'a> {
    matrix: Matrix,
    cells: BTreeMap<Place, Test<'a>>,
}

impl Grid<'_> {
    fn above(&self, a: Place, b: Place) -> Option<f64> {
        self.cells.get(&a)?.profile.above(self.cells.get(&b)?.profile)
    }

    /// Each place with the next tested one along `axis`.
    fn pairs(&self, axis: usize) -> Vec<[Place; 2]> {
        let mut places: Vec<Place> = self.cells.keys().copied().collect();
        places.sort_by_key(|place| (place[1 - axis], place[axis]));
        let pairs = places.windows(2).map(|pair| [pair[0], pair[1]]);
        pairs.filter(|[a, b]| a[1 - axis] == b[1 - axis]).collect()
    }

    /// How far a test is from what its neighbours imply: the median twist of the rectangles around it.
    fn oddness(&self, place: Place) -> f64 {
        let twist = |[down, across]: [isize; 2]| {
            let (row, column) =
                (place[0].checked_add_signed(down)?, place[1].checked_add_signed(across)?);
            Some(
                (self.above(place, [row, place[1]])?
                    - self.above([place[0], column], [row, column])?)
                .abs(),
            )
        };
        let steps = [-2, -1, 1, 2];
        let corners = steps.into_iter().flat_map(|down| steps.map(|across| [down, across]));
        let twists: Vec<f64> = corners.filter_map(twist).collect();
        if twists.is_empty() { 0.0 } else { quantile(twists, 0.5) }
    }

    /// The pair with its odder test first.
    fn blamed(&self, [a, b]: [Place; 2]) -> [Place; 2] {
        if self.oddness(a) > self.oddness(b) { [a, b] } else { [b, a] }
    }

    fn is_traced_twice(&self, [a, b]: [Place; 2], axis: usize) -> bool {
        let gap_beside = |offset: isize| {
            let [mut a, mut b] = [a, b];
            a[1 - axis] = a[1 - axis].checked_add_signed(offset)?;
            b[1 - axis] = a[1 - axis];
            if axis == TEMPERATURE { self.above(a, b) } else { self.above(b, a) }
        };
        let gaps = self.cells[&a].profile.gaps(self.cells[&b].profile);
        gaps.is_some_and(|gaps| mean(gaps.iter().map(|gap| gap * gap)).sqrt() < SAME_LINE)
            && [-1, 1]
                .into_iter()
                .filter_map(gap_beside)
                .reduce(f64::min)
                .is_some_and(|gap| gap > CLEAR_GAP)
    }

    /// How much the later of a pair lies on the wrong side of the earlier, over most of its course.
    fn reversal(&self, [a, b]: [Place; 2], axis: usize) -> Option<f64> {
        let [weaker, stronger] = if axis == TEMPERATURE { [b, a] } else { [a, b] };
        let gaps = self.cells[&weaker].profile.gaps(self.cells[&stronger].profile)?;
        // Heating and recrystallisation make curves cross, but only late or only early.
        let throughout = quantile(gaps.iter().copied(), 0.1) > 0.0;
        Some(mean(gaps)).filter(|&gap| gap > LEAST_REVERSAL[usize::from(!throughout)])
    }

    fn out_of_order(&self, pair: [Place; 2], axis: usize, reversal: f64) -> Finding {
        let [odd, other] = self.blamed(pair);
        let (is, than, gap) = match (axis, odd == pair[1]) {
            (TEMPERATURE, true) => ("harder", "colder", reversal),
            (TEMPERATURE, false) => ("softer", "hotter", -reversal),
            (_, true) => ("softer", "slower", -reversal),
            (_, false) => ("harder", "faster", reversal),
        };
        let real = if axis == RATE {
            text!["; if strain ageing makes it real, give ", Setting::AllowRateSoftening]
        } else {
            Text::default()
        };
        let message = text![
            "it is ",
            percent(gap),
            " % {is} than the {than} test at ",
            self.cells[&other].curve.label(),
            ". Check both labels, or leave one out with ",
            Setting::Exclude,
            real
        ];
        self.cells[&odd].finding(FindingKind::OutOfOrder, message)
    }

    /// One finding for two whole lines of the matrix.
    fn swapped(
        &self,
        [a, b]: [usize; 2],
        axis: usize,
        reversals: &[f64],
        compared: usize,
    ) -> Finding {
        let (values, unit, is, others) = match axis {
            TEMPERATURE => (&self.matrix.temperatures, "C", "harder", "rates"),
            _ => (&self.matrix.rates, "/s", "softer", "temperatures"),
        };
        let message = text![
            significant(values[b], 5),
            " {unit} is {is} than ",
            significant(values[a], 5),
            " {unit} at ",
            reversals.len(),
            " of {compared} {others}, by about ",
            percent(mean(reversals.iter().copied())),
            " %. The labels may be swapped or wrong: correct them in a manifest, or leave tests \
             out with ",
            Setting::Exclude
        ];
        Finding::general(FindingKind::OutOfOrder, message)
    }

    /// `copies` are out of order for a reason that is known already.
    fn reversals(&self, axis: usize, copies: &BTreeSet<Place>) -> Vec<Finding> {
        let mut lines: BTreeMap<[usize; 2], Vec<[Place; 2]>> = BTreeMap::new();
        for pair in self
            .pairs(axis)
            .into_iter()
            .filter(|pair| !pair.iter().any(|place| copies.contains(place)))
        {
            lines.entry(pair.map(|place| place[axis])).or_default().push(pair);
        }
        let mut findings = Vec::new();
        for (line, pairs) in lines {
            let (reversed, sizes): (Vec<[Place; 2]>, Vec<f64>) =
                pairs.iter().filter_map(|&pair| Some((pair, self.reversal(pair, axis)?))).unzip();
            if sizes.len() > 1 && 2 * sizes.len() > pairs.len() {
                findings.push(self.swapped(line, axis, &sizes, pairs.len()));
            } else {
                findings.extend(
                    reversed
                        .into_iter()
                        .zip(sizes)
                        .map(|(pair, size)| self.out_of_order(pair, axis, size)),
                );
            }
        }
        findings
    }
}

pub(super) fn compare(curves: &[Curve], profiles: &[Option<Profile>]) -> Vec<Finding> {
    let test =
        |(index, curve)| Some(Test { index, curve, profile: Option::as_ref(&profiles[index])? });
    let tests: Vec<Test> = curves.iter().enumerate().filter_map(test).collect();
    let mut grid = Grid { matrix: Matrix::of(curves), cells: BTreeMap::new() };
    let mut repeats: BTreeMap<Place, Vec<Test>> = BTreeMap::new();
    tests
        .iter()
        .for_each(|&test| repeats.entry(grid.matrix.place_of(test.curve)).or_default().push(test));
    let mut findings = Vec::new();
    for (place, repeats) in repeats {
        let ranked = ranked(&repeats);
        findings.extend(disagreement(&ranked));
        grid.cells
            .insert(place, ranked.get(ranked.len() / 2).map_or(repeats[0], |median| median.1));
    }

    let mut copies = BTreeSet::new();
    let mut report = |pair: [Test; 2], likeness: &str| {
        let places = pair.map(|test| grid.matrix.place_of(test.curve));
        let odd = usize::from(grid.blamed(places)[0] == places[1]);
        let message = text![
            "its stresses are {likeness} those of the test at ",
            pair[1 - odd].curve.label(),
            ", so one looks like a copy. Check the source, or leave it out with ",
            Setting::Exclude
        ];
        if copies.insert(places[odd]) {
            findings.push(pair[odd].finding(FindingKind::Copy, message));
        }
    };
    identical(&tests).into_iter().for_each(|pair| report(pair, "exactly"));
    for axis in [TEMPERATURE, RATE] {
        for pair in grid.pairs(axis).into_iter().filter(|&pair| grid.is_traced_twice(pair, axis)) {
            report(pair.map(|place| grid.cells[&place]), "nearly");
        }
    }
    findings.extend([TEMPERATURE, RATE].into_iter().flat_map(|axis| grid.reversals(axis, &copies)));
    findings
}
