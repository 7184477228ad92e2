//! Readers and interpolation written from the solvers' rules, sharing no code with the exporters.

use std::collections::HashMap;

/// Stress by temperature, then rate, then strain, each ascending.
pub type Curves = Vec<(f64, Vec<(f64, Vec<(f64, f64)>)>)>;

#[derive(Clone, Copy)]
pub struct Solver {
    pub log_rate: bool,
    /// Continues its last slopes instead of holding its end values.
    pub extrapolates: bool,
}

fn between<T>(
    nodes: &[(f64, T)],
    x: f64,
    log: bool,
    extrapolates: bool,
    value: impl Fn(&T) -> f64,
) -> f64 {
    if nodes.len() == 1 {
        return value(&nodes[0].1);
    }
    let upper = (1..nodes.len()).find(|&i| nodes[i].0 >= x).unwrap_or(nodes.len() - 1);
    let ((a, below), (b, above)) = (&nodes[upper - 1], &nodes[upper]);
    let weight = if log && *a > 0.0 { (x / a).ln() / (b / a).ln() } else { (x - a) / (b - a) };
    let weight = if extrapolates { weight } else { weight.clamp(0.0, 1.0) };
    (1.0 - weight) * value(below) + weight * value(above)
}

impl Solver {
    pub fn stress(self, curves: &Curves, [strain, rate, temperature]: [f64; 3]) -> f64 {
        between(curves, temperature, false, self.extrapolates, |by_rate| {
            between(by_rate, rate, self.log_rate, self.extrapolates, |curve| {
                between(curve, strain, false, self.extrapolates, |&stress| stress)
            })
        })
    }
}

/// Files a point, requiring that each axis arrives in ascending order and each curve starts at 0.
fn add(curves: &mut Curves, [strain, rate, temperature, stress]: [f64; 4]) {
    fn entry<T: Default>(list: &mut Vec<(f64, T)>, key: f64) -> &mut T {
        if list.last().is_none_or(|last| last.0 < key) {
            list.push((key, T::default()));
        }
        &mut list.iter_mut().find(|entry| entry.0 == key).expect("ascending order").1
    }
    let curve = entry(entry(curves, temperature), rate);
    assert!(curve.last().map_or(strain == 0.0, |last| last.0 < strain) && stress > 0.0);
    curve.push((strain, stress));
}

fn real(field: &str) -> f64 {
    assert!(
        field.trim().len() <= 20 && field.contains('.'),
        "`{field}` is no real of 20 characters"
    );
    field.trim().parse().unwrap()
}

/// Abaqus, and CalculiX, whose one block has no rate.
pub fn plastic(text: &str) -> Curves {
    let (mut curves, mut rate) = (Curves::new(), None);
    for line in
        text.lines().filter(|line| !line.starts_with("**") && !line.starts_with("*MATERIAL, NAME="))
    {
        if let Some(parameters) = line.strip_prefix("*PLASTIC") {
            let next = parameters.strip_prefix(", RATE=").map_or(0.0, real);
            assert!(rate.map_or(next == 0.0, |last| last < next), "rates ascend from 0");
            rate = Some(next);
        } else {
            let [stress, strain, temperature] = line.split(',').map(real).collect::<Vec<_>>()[..]
            else {
                panic!("{line}")
            };
            add(&mut curves, [strain, rate.unwrap(), temperature, stress]);
        }
    }
    curves
}

pub fn ansys(text: &str) -> Curves {
    let (mut curves, mut rate, mut temperature) = (Curves::new(), f64::NAN, f64::NAN);
    let commands =
        text.lines().flat_map(|line| line.split('$')).filter(|line| !line.starts_with('!'));
    for command in commands {
        match command.split(',').collect::<Vec<_>>()[..] {
            ["TB", "PLASTIC", _, "", "", "MISO"] => {}
            ["TBFIELD", "TEMP", value] => temperature = real(value),
            ["TBFIELD", "PLSR", value] => rate = real(value),
            ["TBPT", "DEFI", strain, stress] => {
                add(&mut curves, [real(strain), rate, temperature, real(stress)])
            }
            _ => panic!("{command}"),
        }
    }
    curves
}

/// Each curve is resampled to its LCINT even points, as LS-DYNA does.
pub fn ls_dyna(text: &str, id: u32) -> Curves {
    let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with('$')).collect();
    assert_eq!([lines[0], lines[lines.len() - 1]], ["*KEYWORD", "*END"]);
    let mut blocks = HashMap::new();
    for block in lines[1..lines.len() - 1].chunk_by(|_, next| !next.starts_with('*')) {
        assert!(block.iter().all(|line| line.len() <= 80));
        let id: u32 = block[1][..10].trim().parse().unwrap();
        assert!(blocks.insert(id, block).is_none(), "tables and curves share their IDs");
    }
    let children = |id: u32, keyword: &str| -> Vec<(f64, u32)> {
        assert_eq!(blocks[&id][0], keyword);
        blocks[&id][2..]
            .iter()
            .map(|line| (real(&line[..20]), line[20..40].trim().parse().unwrap()))
            .collect()
    };
    let curve = |id: u32| {
        let block = blocks[&id];
        assert_eq!(block[0], "*DEFINE_CURVE");
        let given: Vec<(f64, f64)> =
            block[2..].iter().map(|line| (real(&line[..20]), real(&line[20..40]))).collect();
        let points: u32 = block[1][70..80].trim().parse().unwrap();
        let step = given[given.len() - 1].0 / f64::from(points - 1);
        // Far from the given points the resampled curve is the given one, so those are left out.
        let mut near: Vec<i64> =
            given.iter().flat_map(|point| (-1..=2).map(|i| (point.0 / step) as i64 + i)).collect();
        near.retain(|i| (0..i64::from(points)).contains(i));
        near.sort_unstable();
        near.dedup();
        near.into_iter()
            .map(|i| i as f64 * step)
            .map(|x| (x, between(&given, x, false, false, |&s| s)))
            .collect()
    };
    let by_rate = |table| {
        children(table, "*DEFINE_TABLE_2D")
            .into_iter()
            .map(|(rate, id)| (rate, curve(id)))
            .collect()
    };
    children(id, "*DEFINE_TABLE_3D")
        .into_iter()
        .map(|(temperature, table)| (temperature, by_rate(table)))
        .collect()
}

pub fn csv(text: &str) -> Curves {
    let mut curves = Curves::new();
    for line in text.lines().filter(|line| !line.starts_with('#')).skip(1) {
        let values: Vec<f64> = line.split(',').map(|field| field.parse().unwrap()).collect();
        add(&mut curves, [values[2], values[1], values[0], values[3]]);
    }
    curves
}

/// LAW103's stress at a strain, a rate in 1/s and a temperature in kelvin.
pub fn law103(text: &str) -> impl Fn([f64; 3]) -> f64 + use<> {
    let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).collect();
    assert!(
        lines.len() == 8
            && lines[0].starts_with("/MAT/LAW103/")
            && lines.iter().all(|line| line.len() <= 100)
    );
    let field = |line: usize, index: usize| real(&lines[line][20 * index..20 * index + 20]);
    let [a, m1, m2, m3, m4] = [0, 1, 2, 3, 4].map(|index| field(4, index));
    let (m5, m7, offset) = (field(5, 0), field(5, 1), field(6, 2));
    move |[strain, rate, kelvin]| {
        let (x, t) = (strain + offset, kelvin - 273.15);
        a * (m1 * t).exp()
            * x.powf(m2)
            * rate.powf(m3)
            * (m4 / x).exp()
            * (1.0 + x).powf(m5 * t)
            * (m7 * x).exp()
    }
}

/// A legacy VTK file's bytes after the line that starts with `keyword`.
pub fn vtk_block<'a>(bytes: &'a [u8], keyword: &str) -> &'a [u8] {
    let marker = format!("\n{keyword}");
    let start =
        bytes.windows(marker.len()).position(|window| window == marker.as_bytes()).unwrap() + 1;
    let line = bytes[start..].iter().position(|&byte| byte == b'\n').unwrap();
    &bytes[start + line + 1..]
}
