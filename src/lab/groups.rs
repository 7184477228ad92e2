//! What belongs together: the pieces of one test, a test saved twice, and the tests of one material.

use std::collections::{BTreeMap, BTreeSet};

use super::Notes;
use super::draft::Draft;
use crate::curves::{Curve, SmoothCurve, Stage};
use crate::numeric::{distinct, linear, quantile};

/// Series that differ by more than this in ln stress, condition after condition, are not one material.
const OTHER_MATERIAL: f64 = 0.15;
/// One shared condition must differ by this much to say so.
const OTHER_MATERIAL_AT_ONCE: f64 = 0.5;
/// Without names to go by, so many conditions must split.
const LEAST_SPLITS: usize = 3;

/// A test that has been read.
pub struct Member {
    /// Its place among the reading's tests.
    pub index: usize,
    pub curve: Curve,
    pub origin: String,
    pub family: String,
    pub material: Option<String>,
}

/// Joins a table whose rows were dealt out over several files.
pub fn join_fragments(drafts: Vec<Draft>, notes: &mut Notes) -> Vec<Draft> {
    let condition = |draft: &Draft| {
        let facts = &draft.said.stated;
        let plain = draft.name.is_empty()
            && !draft.is_record
            && draft.thermocouples.is_empty()
            && draft.rates.is_empty();
        plain.then_some((
            facts.temperature?.value.to_bits(),
            facts.rate?.to_bits(),
            facts.material.clone(),
        ))
    };
    let mut pieces: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, draft) in drafts.iter().enumerate() {
        condition(draft)
            .into_iter()
            .for_each(|condition| pieces.entry(condition).or_default().push(index));
    }
    let shared: Vec<&Vec<usize>> = pieces.values().filter(|pieces| pieces.len() > 1).collect();
    let disjoint = |pieces: &&Vec<usize>| {
        let strains = || pieces.iter().flat_map(|&index| drafts[index].deformation.iter().copied());
        pieces.iter().all(|&index| drafts[index].meanings == drafts[pieces[0]].meanings)
            && distinct(strains()).len() == strains().count()
    };
    let has_scraps = shared.iter().copied().flatten().any(|&index| drafts[index].load.len() < 3);
    if !has_scraps || !shared.iter().all(disjoint) {
        return drafts;
    }
    let mut drafts: Vec<Option<Draft>> = drafts.into_iter().map(Some).collect();
    for pieces in shared {
        let mut parts: Vec<Draft> =
            pieces.iter().filter_map(|&index| drafts[index].take()).collect();
        parts.iter().for_each(|part| {
            notes.add(
                &part.origin,
                "the rows of one table are spread over several files, and are joined",
            )
        });
        let mut rows: Vec<(f64, f64)> = parts
            .iter()
            .flat_map(|part| part.deformation.iter().copied().zip(part.load.iter().copied()))
            .collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (deformation, load) = rows.into_iter().unzip();
        drafts[pieces[0]] = Some(Draft { deformation, load, ..parts.swap_remove(0) });
    }
    drafts.into_iter().flatten().collect()
}

/// Whether two curves of one condition end in the same stresses, or one is the other after `inspect`.
fn is_same_test(a: &Member, b: &Member) -> bool {
    let (x, y) = (&a.curve.points, &b.curve.points);
    let rewritten = (a.curve.stage == Stage::Finished) != (b.curve.stage == Stage::Finished)
        && !a.curve.name.is_empty()
        && a.curve.name == b.curve.name;
    let same_stresses = x.len().abs_diff(y.len()) <= 2
        && x.iter()
            .rev()
            .zip(y.iter().rev())
            .all(|(p, q)| (p.stress / q.stress - 1.0).abs() < 1e-4);
    a.origin != b.origin && a.material == b.material && (rewritten || same_stresses)
}

fn same_condition(a: &Member, b: &Member) -> bool {
    (a.curve.temperature, a.curve.rate) == (b.curve.temperature, b.curve.rate)
}

/// Takes out of sorted members those that repeat another, and returns each with the one that stays.
pub fn remove_twins(members: &mut Vec<Member>) -> Vec<(usize, usize)> {
    let mut twins = Vec::new();
    for condition in members.chunk_by(same_condition) {
        // The record is kept rather than what was made of it, and plastic strain rather than total.
        let mut order: Vec<&Member> = condition.iter().collect();
        order.sort_by_key(|member| {
            (member.curve.stage == Stage::Finished, member.curve.stage != Stage::Plastic)
        });
        let mut kept: Vec<&Member> = Vec::new();
        for member in order {
            match kept.iter().find(|earlier| is_same_test(earlier, member)) {
                Some(earlier) => twins.push((member.index, earlier.index)),
                None => kept.push(member),
            }
        }
    }
    members.retain(|member| twins.iter().all(|twin| twin.0 != member.index));
    twins
}

/// How far one curve lies above another in ln stress, past the start of the strains that they share.
fn above(curve: &SmoothCurve, base: &SmoothCurve) -> Option<f64> {
    let shared = curve.span_within(base.span())?;
    let strains = linear(shared.min + 0.2 * shared.width(), shared.max, 9);
    let ratios = curve.stresses(&strains).into_iter().zip(base.stresses(&strains));
    Some(quantile(ratios.map(|(own, other)| (own / other).ln()), 0.5))
}

/// Names the materials among sorted members that have no labels, where repeats disagree throughout.
pub fn label_by_disagreement(members: &mut [Member]) {
    if members.iter().any(|member| member.material.is_some())
        || members.iter().all(|member| member.curve.stage == Stage::Finished)
    {
        return;
    }
    // Each repeated condition's members, with their ln stress relative to the first.
    let mut repeated: Vec<Vec<(usize, f64)>> = Vec::new();
    let mut first = 0;
    for condition in members.chunk_by(same_condition) {
        if let Some(base) = condition.get(1).and_then(|_| SmoothCurve::new(&condition[0].curve)) {
            let level = |(offset, member): (usize, &Member)| {
                Some((first + offset, above(&SmoothCurve::new(&member.curve)?, &base)?))
            };
            repeated.push(condition.iter().enumerate().take(50).filter_map(level).collect());
        }
        first += condition.len();
    }
    let series: [fn(&Member) -> String; 3] = [
        |member| member.family.clone(),
        |member| {
            member
                .family
                .split('_')
                .filter(|word| !word.chars().all(|c| c.is_ascii_digit()))
                .collect::<Vec<_>>()
                .join("_")
        },
        |member| member.origin.clone(),
    ];
    for name in series {
        let mut gaps: BTreeMap<[String; 2], Vec<f64>> = BTreeMap::new();
        for (a, b) in repeated
            .iter()
            .flat_map(|levels| levels.iter().flat_map(move |a| levels.iter().map(move |b| (a, b))))
        {
            let pair = [name(&members[a.0]), name(&members[b.0])];
            if pair[0] < pair[1] {
                gaps.entry(pair).or_default().push(a.1 - b.1);
            }
        }
        let size =
            |series: &String| members.iter().filter(|member| name(member) == *series).count();
        let differ = |(pair, gaps): (&[String; 2], &Vec<f64>)| {
            let gap = quantile(gaps.iter().map(|gap| gap.abs()), 0.5);
            gap > if gaps.len() > 1 { OTHER_MATERIAL } else { OTHER_MATERIAL_AT_ONCE }
                && pair.iter().all(|series| size(series) > 1)
        };
        let names: BTreeSet<String> = members.iter().map(name).collect();
        // Series that each hold one condition's repeats are no materials.
        if 2 * names.len() <= members.len() && gaps.iter().any(differ) && !names.contains("") {
            members.iter_mut().for_each(|member| member.material = Some(name(member)));
            return;
        }
    }
    let widest_gap = |levels: &Vec<(usize, f64)>| {
        let sorted = distinct(levels.iter().map(|level| level.1));
        let widest = sorted.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        (widest[1] - widest[0] > OTHER_MATERIAL).then_some(widest[0])
    };
    let splits: Vec<_> =
        repeated.iter().filter_map(|levels| Some((levels, widest_gap(levels)?))).collect();
    if splits.len() >= LEAST_SPLITS && 4 * splits.len() >= 3 * repeated.len() {
        for (levels, limit) in splits {
            for &(index, level) in levels {
                members[index].material =
                    Some(if level > limit { "harder" } else { "softer" }.to_owned());
            }
        }
    }
}
