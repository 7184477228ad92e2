//! What is one test: its pieces in several files, or the same test saved twice.

use std::collections::BTreeMap;

use super::Notes;
use super::draft::Draft;
use crate::curves::{Curve, SmoothCurve, Stage};
use crate::numeric::{distinct, linear, quantile};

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

/// Whether two curves of one condition end in the same stresses, or the second is the first after
/// `inspect`.
fn is_same_test(a: &Member, b: &Member) -> bool {
    let (x, y) = (&a.curve.points, &b.curve.points);
    let is_close = || {
        let curves = SmoothCurve::new(&a.curve).zip(SmoothCurve::new(&b.curve));
        curves.and_then(|(a, b)| above(&a, &b)).is_some_and(|gap| gap.abs() < 0.005)
    };
    let rewritten = a.curve.stage != Stage::Finished
        && b.curve.stage == Stage::Finished
        && if a.curve.name.is_empty() {
            b.curve.name.starts_with(&a.curve.label()) && is_close()
        } else {
            a.curve.name == b.curve.name
        };
    let same_stresses = x.len().abs_diff(y.len()) <= 2
        && x.iter()
            .rev()
            .zip(y.iter().rev())
            .all(|(p, q)| (p.stress / q.stress - 1.0).abs() < 1e-4);
    (a.material == b.material || a.material.is_none() || b.material.is_none())
        && (rewritten || same_stresses)
}

pub fn same_condition(a: &Member, b: &Member) -> bool {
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

/// How far one curve lies above another in ln stress, past the start of the strains that they
/// share.
pub fn above(curve: &SmoothCurve, base: &SmoothCurve) -> Option<f64> {
    let shared = curve.span_within(base.span())?;
    let strains = linear(shared.min + 0.2 * shared.width(), shared.max, 9);
    let ratios = curve.stresses(&strains).into_iter().zip(base.stresses(&strains));
    Some(quantile(ratios.map(|(own, other)| (own / other).ln()), 0.5))
}
