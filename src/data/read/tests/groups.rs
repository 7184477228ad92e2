//! What is one test: its pieces in several files, or the same test saved twice.

use std::collections::BTreeMap;

use crate::common::numeric::distinct;
use crate::data::curves::{Curve, Point, Profile, Stage};
use crate::data::read::layouts::draft::Draft;
use crate::data::read::layouts::rows::LEAST_READINGS;
use crate::data::read::notes::Notes;

/// Stresses this close, as a share, are one number written twice.
const SAME_STRESS: f64 = 1e-4;
/// A flat curve repeats a stress many times; so many of its places are tried.
const MOST_ALIGNMENTS: usize = 1000;
/// A copy shares this much of its readings, and a prepared one its level within the second figure
/// in ln stress.
const SHARED_READINGS: f64 = 0.8;
const SAME_LEVEL: f64 = 0.005;

/// A test that has been read.
pub struct Member {
    /// Its place among the reading's tests.
    pub index: usize,
    pub curve: Curve,
    pub origin: String,
    pub family: String,
    pub material: Option<String>,
    /// The names and contents of the unread columns that do not change within it.
    pub tags: Vec<[String; 2]>,
}

impl Member {
    pub fn new(index: usize, curve: Curve) -> Self {
        let (origin, family) = Default::default();
        Self { index, curve, origin, family, material: None, tags: Vec::new() }
    }
}

/// Joins a table whose rows were dealt out over several files.
pub fn join_fragments(drafts: Vec<Draft>, notes: &mut Notes) -> Vec<Draft> {
    let condition = |draft: &Draft| {
        let facts = draft.stated();
        let plain = draft.name.is_empty()
            && !draft.is_record
            && draft.thermocouples.is_empty()
            && draft.rates.is_empty();
        plain.then_some((facts.temperature?.value.to_bits(), facts.rate?.to_bits(), facts.material))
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
    let has_scraps =
        shared.iter().copied().flatten().any(|&index| drafts[index].load.len() < LEAST_READINGS);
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

/// Whether nearly all stresses of one curve recur in the other, in their order. A copy in plastic
/// strain lacks the elastic readings, and may add one at yield.
fn share_stresses(a: &[Point], b: &[Point]) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let is_same = |p: &Point, q: &Point| (p.stress / q.stress - 1.0).abs() < SAME_STRESS;
    let middle = short.len() / 2;
    let shared = |at: usize| {
        let pairs = short[middle..].iter().zip(&long[at..]);
        let back = short[..middle].iter().rev().zip(long[..at].iter().rev());
        pairs.take_while(|(p, q)| is_same(p, q)).count()
            + back.take_while(|(p, q)| is_same(p, q)).count()
    };
    let candidates = (0..long.len()).filter(|&at| is_same(&short[middle], &long[at]));
    candidates
        .take(MOST_ALIGNMENTS)
        .any(|at| shared(at) as f64 >= SHARED_READINGS * short.len() as f64)
}

/// Whether two curves of one condition have the same stresses, or the second is the first after
/// `inspect`.
fn is_same_test(a: &Member, b: &Member) -> bool {
    let is_close = || {
        let curves = Profile::of(&a.curve).zip(Profile::of(&b.curve));
        curves.and_then(|(a, b)| a.above(&b)).is_some_and(|gap| gap.abs() < SAME_LEVEL)
    };
    let rewritten = a.curve.stage != Stage::Finished
        && b.curve.stage == Stage::Finished
        && if a.curve.name.is_empty() {
            b.curve.name.starts_with(&a.curve.label()) && is_close()
        } else {
            a.curve.name == b.curve.name
        };
    (a.material == b.material || a.material.is_none() || b.material.is_none())
        && (rewritten || share_stresses(&a.curve.points, &b.curve.points))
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
