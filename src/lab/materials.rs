//! Tells the materials in DATA apart, by their labels or by their stresses, and keeps one.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::Survey;
use super::groups::{Member, same_condition};
use crate::curves::{SmoothCurve, Stage};
use crate::numeric::{distinct, quantile};
use crate::{Error, Result};

/// Series that differ by more than this in ln stress, condition after condition, are not one
/// material.
const OTHER_MATERIAL: f64 = 0.15;
/// The same for groups that a column of the table names.
const OTHER_LABEL: f64 = 0.1;
/// Rates within this factor are compared, allowing for a rate sensitivity of the second figure.
const NEAR_RATES: [f64; 2] = [2.0, 0.25];
/// One shared condition must differ by this much to say so.
const OTHER_MATERIAL_AT_ONCE: f64 = 0.5;
/// Without names to go by, so many conditions must split.
const LEAST_SPLITS: usize = 3;

/// At most so many tests of one condition are compared.
const MOST_REPEATS: usize = 50;

/// A label without the letter case, spaces and hyphens that people vary. `1.5Mn` is not `15Mn`.
fn folded(label: &str) -> String {
    let letters = label.trim_end_matches(['.', ' ']).nfkc().flat_map(char::to_lowercase);
    letters.filter(|c| !c.is_whitespace() && !"-_–".contains(*c)).collect()
}

/// Each repeated condition's members, with their ln stress relative to the first.
fn repeat_levels(members: &[Member]) -> Vec<Vec<(usize, f64)>> {
    let (mut repeated, mut first) = (Vec::new(), 0);
    for condition in members.chunk_by(same_condition) {
        if let Some(base) = condition.get(1).and_then(|_| SmoothCurve::new(&condition[0].curve)) {
            let level = |(offset, member): (usize, &Member)| {
                Some((first + offset, SmoothCurve::new(&member.curve)?.above(&base)?))
            };
            repeated
                .push(condition.iter().enumerate().take(MOST_REPEATS).filter_map(level).collect());
        }
        first += condition.len();
    }
    repeated
}

/// For each pair of series, how far they disagree wherever they meet: at one condition, or by the
/// hotter being the harder at neighbouring temperatures.
fn disagreements<'a>(
    members: &[Member],
    names: &'a [String],
    repeated: &[Vec<(usize, f64)>],
) -> BTreeMap<[&'a String; 2], Vec<f64>> {
    let mut gaps: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for levels in repeated {
        for (a, b) in levels.iter().flat_map(|a| levels.iter().map(move |b| (a, b))) {
            if names[a.0] < names[b.0] {
                gaps.entry([&names[a.0], &names[b.0]]).or_default().push((a.1 - b.1).abs());
            }
        }
    }
    for (pair, names) in
        members.windows(2).zip(names.windows(2)).filter(|(_, names)| names[0] != names[1])
    {
        let [slow, fast] = [&pair[0].curve, &pair[1].curve];
        let ratio = fast.rate / slow.rate;
        if slow.temperature == fast.temperature && ratio > 1.0 && ratio < NEAR_RATES[0] {
            let gap = SmoothCurve::new(fast)
                .zip(SmoothCurve::new(slow))
                .and_then(|(fast, slow)| fast.above(&slow));
            let unexplained = |gap: f64| (gap - gap.clamp(0.0, NEAR_RATES[1] * ratio.ln())).abs();
            let pair = [(&names[0]).min(&names[1]), (&names[0]).max(&names[1])];
            gaps.entry(pair).or_default().extend(gap.map(unexplained));
        }
    }
    gaps.retain(|_, gaps| !gaps.is_empty());
    let compared: BTreeSet<_> = gaps.keys().copied().collect();
    let mut colder = BTreeMap::new();
    for (index, member) in members.iter().enumerate() {
        let Some(before) = colder.insert(member.curve.rate.to_bits(), index) else { continue };
        let pair = [(&names[before]).min(&names[index]), (&names[before]).max(&names[index])];
        if pair[0] != pair[1] && !compared.contains(&pair) {
            let curves =
                SmoothCurve::new(&member.curve).zip(SmoothCurve::new(&members[before].curve));
            // A phase change can make the hotter test somewhat harder.
            let excess = curves
                .and_then(|(hotter, colder)| hotter.above(&colder))
                .map(|gap| gap - OTHER_MATERIAL_AT_ONCE);
            // Only the steps that go wrong tell: where series alternate, every other step is too
            // steep instead.
            excess
                .into_iter()
                .filter(|&excess| excess > 0.0)
                .for_each(|excess| gaps.entry(pair).or_default().push(OTHER_MATERIAL + excess));
        }
    }
    gaps
}

/// Each member's group, if the values of an unread column, or series of files or sheets, disagree throughout.
fn by_series(members: &[Member], repeated: &[Vec<(usize, f64)>]) -> Option<Vec<String>> {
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
    let columns = members.iter().take(1).flat_map(|member| &member.tags).map(|[column, _]| {
        let label = |member: &Member| {
            let tag = member.tags.iter().find(|tag| tag[0] == *column);
            tag.map(|tag| tag.join("=")).unwrap_or_default()
        };
        (members.iter().map(label).collect::<Vec<_>>(), OTHER_LABEL)
    });
    let series =
        series.into_iter().map(|name| (members.iter().map(name).collect(), OTHER_MATERIAL));
    let found = columns.chain(series).find(|(names, least)| {
        // The temperatures of each series' tests.
        let mut sizes: BTreeMap<&String, Vec<f64>> = BTreeMap::new();
        names.iter().zip(members).for_each(|(name, member)| {
            sizes.entry(name).or_default().push(member.curve.temperature)
        });
        let differ = |(pair, gaps): (&[&String; 2], &Vec<f64>)| {
            let least = if gaps.len() > 1 { *least } else { OTHER_MATERIAL_AT_ONCE };
            quantile(gaps.iter().copied(), 0.5) > least
                && pair.iter().all(|series| sizes[series].len() > 1)
        };
        // Series of one test, or of one temperature each, are no materials.
        let spans = sizes
            .values()
            .any(|temperatures| temperatures.iter().any(|&own| own != temperatures[0]));
        2 * sizes.len() <= members.len()
            && (spans || !repeated.is_empty())
            && !names.iter().any(String::is_empty)
            && disagreements(members, names, repeated).iter().any(differ)
    });
    found.map(|(names, _)| names)
}

/// Relabels sorted members whose stresses fall into groups, and says whether they do.
fn label_by_disagreement(members: &mut [Member]) -> bool {
    // What `inspect` wrote has passed this check.
    if members
        .iter()
        .all(|member| member.curve.stage == Stage::Finished && member.origin == members[0].origin)
    {
        return false;
    }
    let repeated = repeat_levels(members);
    if let Some(names) = by_series(members, &repeated) {
        members.iter_mut().zip(names).for_each(|(member, name)| member.material = Some(name));
        return true;
    }
    let widest_gap = |levels: &Vec<(usize, f64)>| {
        let sorted = distinct(levels.iter().map(|level| level.1));
        let widest = sorted.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        (widest[1] - widest[0] > OTHER_MATERIAL).then_some(widest[0])
    };
    let splits: Vec<_> =
        repeated.iter().filter_map(|levels| Some((levels, widest_gap(levels)?))).collect();
    if splits.len() < LEAST_SPLITS || 4 * splits.len() < 3 * repeated.len() {
        return false;
    }
    members.iter_mut().for_each(|member| member.material = None);
    for (levels, limit) in splits {
        for &(index, level) in levels {
            members[index].material =
                Some(if level > limit { "harder" } else { "softer" }.to_owned());
        }
    }
    true
}

/// Each folded label, with its first spelling and its count of tests.
fn labels(members: &[Member]) -> BTreeMap<String, (String, usize)> {
    let mut labels = BTreeMap::new();
    for label in members.iter().filter_map(|member| member.material.as_ref()) {
        labels.entry(folded(label)).or_insert_with(|| (label.clone(), 0)).1 += 1;
    }
    labels
}

/// Keeps the `wanted` material of sorted members, or lists them all if there are several.
pub fn select(members: &mut Vec<Member>, wanted: Option<&str>, survey: &mut Survey) -> Result<()> {
    let (given, key) = (labels(members), wanted.map(folded).unwrap_or_default());
    let by_stress = given.len() < 2 && !given.contains_key(&key) && label_by_disagreement(members);
    let found = labels(members);
    members
        .iter()
        .for_each(|member| survey.tests[member.index].material.clone_from(&member.material));
    let listed: Vec<String> =
        found.values().map(|(label, count)| format!("`{label}` ({count} tests)")).collect();
    let listed = listed.join(", ");
    match wanted {
        Some(_) if found.contains_key(&key) => {
            for other in members.extract_if(.., |member| {
                member.material.as_deref().map(folded).as_ref() != Some(&key)
            }) {
                survey.tests[other.index].excluded = Some("not the chosen material".to_owned());
            }
        }
        Some(_) if found.len() > 1 && key == "all" => {}
        Some(wanted) if found.is_empty() => {
            return Err(Error::Request(format!(
                "--material is `{wanted}`, but DATA holds one unnamed material; leave it \
                 out, or name the model with --name"
            )));
        }
        Some(wanted) => {
            return Err(Error::Request(format!(
                "--material is `{wanted}`, but DATA holds {listed}; choose one of those"
            )));
        }
        None if found.len() > 1 => {
            let sign =
                if by_stress { "as their stresses disagree throughout" } else { "by their labels" };
            survey.doubts.push(Error::Request(format!(
                "DATA holds several materials, {sign}: {listed}. Choose one with --material \
                 NAME, or give --material all if they are one"
            )));
        }
        None => {}
    }
    let name = given.get(&key).or(given.values().next().filter(|_| given.len() == 1));
    survey.data.material_name = name.map(|(label, _)| label.clone());
    Ok(())
}
