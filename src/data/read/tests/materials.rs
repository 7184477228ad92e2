//! Keeps one of the materials in DATA, which their labels or their stresses tell apart.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::groups::Member;
use super::listing::Survey;
use crate::common::{Result, Setting, error};
use crate::data::curves::{Curve, Stage};
use crate::data::screen::materials::{Series, material_labels};

/// A label without the letter case, spaces and hyphens that people vary. `1.5Mn` is not `15Mn`.
fn folded(label: &str) -> String {
    let letters = label.trim_end_matches(['.', ' ']).nfkc().flat_map(char::to_lowercase);
    letters.filter(|c| !c.is_whitespace() && !"-_–".contains(*c)).collect()
}

/// Relabels sorted members whose stresses fall into groups, and says whether they do.
fn label_by_stress(members: &mut [Member]) -> bool {
    // What `inspect` wrote has passed this check.
    if members
        .iter()
        .all(|member| member.curve.stage == Stage::Finished && member.origin == members[0].origin)
    {
        return false;
    }
    let each = |name: &dyn Fn(&Member) -> String| members.iter().map(name).collect();
    let by_column = members[0].tags.iter().map(|[column, _]| {
        Series::Column(each(&|member| {
            let tag = member.tags.iter().find(|tag| tag[0] == *column);
            tag.map(|tag| tag.join("=")).unwrap_or_default()
        }))
    });
    let unnumbered = |member: &Member| {
        let words =
            member.family.split('_').filter(|word| !word.chars().all(|c| c.is_ascii_digit()));
        words.collect::<Vec<_>>().join("_")
    };
    let by_file = [
        each(&|member| member.family.clone()),
        each(&unnumbered),
        each(&|member| member.origin.clone()),
    ];
    let series = by_column.chain(by_file.map(Series::Files));
    let curves: Vec<&Curve> = members.iter().map(|member| &member.curve).collect();
    let Some(labels) = material_labels(&curves, series) else { return false };
    members.iter_mut().zip(labels).for_each(|(member, label)| member.material = label);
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
    let by_stress = given.len() < 2 && !given.contains_key(&key) && label_by_stress(members);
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
            return Err(error!(
                [Setting::Material, " is `{wanted}`, but DATA holds one unnamed material"],
                ["leave it out, or name the model with ", Setting::Name]
            ));
        }
        Some(wanted) => {
            return Err(error!(
                [Setting::Material, " is `{wanted}`, but DATA holds {listed}"],
                "choose one of those"
            ));
        }
        None if found.len() > 1 => {
            let sign =
                if by_stress { "as their stresses disagree throughout" } else { "by their labels" };
            survey.doubts.push(error!(
                "DATA holds several materials, {sign}: {listed}",
                [
                    "choose one with ",
                    Setting::Material.with("NAME"),
                    ", or give ",
                    Setting::Material.with("all"),
                    " if they are one"
                ]
            ));
        }
        None => {}
    }
    let name = given.get(&key).or(given.values().next().filter(|_| given.len() == 1));
    survey.data.material_name = name.map(|(label, _)| label.clone());
    Ok(())
}
