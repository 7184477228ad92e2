//! Model files whose checksum is right and whose contents are not.

mod support;

use flowstress::Model;
use flowstress::fit::FittedModel;
use flowstress::model::Refusal;
use serde_json::{Value, json};
use support::forgery::Forgery;
use support::{Folder, repository};

fn released(method: &str) -> Forgery {
    let path = repository().join(format!("tests/released/format-1/{method}.flow"));
    Forgery::of(&std::fs::read(path).unwrap())
}

/// The same model in today's format.
fn migrated(method: &str) -> Forgery {
    let folder = Folder::new();
    Forgery::of(
        &FittedModel::open(folder.write("old.flow", released(method).to_bytes()))
            .unwrap()
            .to_bytes(),
    )
}

fn open(file: &Forgery) -> Result<Model, Refusal> {
    Model::open(Folder::new().write("forged.flow", file.to_bytes())).map_err(|error| error.refusal)
}

#[track_caller]
fn assert_damaged(file: &Forgery, phrase: &str) {
    match open(file) {
        Err(Refusal::Damaged(reason)) => assert!(reason.contains(phrase), "{reason}"),
        other => panic!("{:?}", other.map(|_| "it opened")),
    }
}

#[test]
fn a_node_whose_key_is_off_the_lattice_is_refused_on_every_axis() {
    let with_axis = |axis: usize, offset: f64, bits: u32, nodes: &[f64]| {
        let mut file = released("arrhenius");
        file.set_axis(axis, offset, bits, nodes);
        file.set_stresses(file.shape(), &[100.0]);
        file
    };
    for axis in 0..3 {
        assert!(open(&with_axis(axis, -1.0, 0, &[1.0 + (-32_f64).exp2(), 2.0])).is_ok());
        for (offset, bits, nodes) in [
            // The first key is a little above 2^-32, which rounding hides on the way back.
            (-(1.0 - (-53_f64).exp2()), 0, [1.0 + (-32_f64).exp2(), 2.0]),
            // Both nodes have one key.
            (1e20, 0, [0.0, 1.0]),
            // A subnormal offset would trap on every lookup.
            (5e-324, 0, [1.0, 2.0]),
            (1.0, 21, [0.0, 0.015625]),
            (1.0, 64, [0.0, 1.0]),
        ] {
            assert_damaged(&with_axis(axis, offset, bits, &nodes), "lattice");
        }
    }
}

#[test]
fn stresses_that_could_blend_to_zero_or_have_another_shape_are_refused() {
    let mut file = released("arrhenius");
    let [temperatures, rates, strains] = file.shape();
    for pattern in [[100.0, 0.0], [100.0, -1.0], [100.0, f32::INFINITY], [1e5, 1e-20], [1e20, 1.0]]
    {
        file.set_stresses(file.shape(), &pattern);
        assert_damaged(&file, "a node's stress");
    }
    file.set_stresses([strains, rates, temperatures], &[100.0]);
    assert_damaged(&file, "shape");
}

#[test]
fn the_least_stress_beside_the_greatest_stays_positive() {
    let mut file = released("arrhenius");
    file.set_stresses(file.shape(), &[1e6, 1e-9]);
    let volume = open(&file).unwrap().volume;
    let [strains, rates, temperatures] = volume.axes().each_ref().map(|axis| {
        axis.nodes().iter().flat_map(|x| [x.next_down(), *x, x.next_up()]).collect::<Vec<_>>()
    });
    for &strain in &strains {
        for &rate in &rates {
            assert!(temperatures.iter().all(|&t| volume.stress(strain, rate, t) > 0.0));
        }
    }
}

/// Every way to spoil one part of `value`. Of a list, the first and the last item are spoilt.
fn spoilt(value: &Value) -> Vec<Value> {
    let within = |key: &dyn serde_json::value::Index| {
        let with_part = |part| {
            let mut whole = value.clone();
            whole[key] = part;
            whole
        };
        spoilt(&value[key]).into_iter().map(with_part).collect::<Vec<_>>()
    };
    match value {
        Value::Object(fields) => fields.keys().flat_map(|key| within(key)).collect(),
        Value::Array(items) if !items.is_empty() => {
            let reversed: Vec<_> = items.iter().rev().collect();
            let doubled = [&items[..], items].concat();
            let lists = [json!([]), json!(items[1..]), json!(reversed), json!(doubled)];
            [lists.to_vec(), within(&0), within(&(items.len() - 1))].concat()
        }
        Value::Bool(flag) => vec![json!(!flag)],
        _ => [0.0, -1.0, -1e308, 1e-308, 1e90, 1e308]
            .map(Value::from)
            .into_iter()
            .chain([json!(0), json!(u64::MAX), json!(null)])
            .collect(),
    }
}

#[test]
fn a_spoilt_law_of_any_kind_is_refused_or_evaluates_without_a_panic() {
    let folder = Folder::new();
    let methods = ["hybrid", "bpnn", "arrhenius", "hensel-spittel", "johnson-cook", "table-log"];
    for (method, mut file) in methods
        .into_iter()
        .flat_map(|method| [(method, released(method)), (method, migrated(method))])
    {
        let mut refused = 0;
        for stored in spoilt(&file.json("law")) {
            file.set_json("law", &stored);
            let law = match FittedModel::open(folder.write("forged.flow", file.to_bytes())) {
                Ok(fitted) => fitted.law,
                Err(error) => {
                    assert!(error.to_string().contains("damaged"), "{error}");
                    refused += 1;
                    continue;
                }
            };
            for [strain, rate, temperature] in [[0.3, 1.0, 900.0], [0.0; 3], [9.0, 1e9, 9e3]] {
                assert!(law.eval(strain, rate, temperature).stress > 0.0, "{stored}");
                assert!(law.band().factor(strain, rate, temperature) >= 1.0, "{stored}");
            }
            assert!(law.band().next_test().is_some(), "{stored}");
        }
        assert!(refused > 100, "{method}: {refused}");
    }
}

#[test]
fn a_law_that_lacks_a_value_is_damage_and_not_a_different_law() {
    for (method, list, phrase) in [
        ("hybrid", "/core/hybrid/remainders", "remainders"),
        ("hybrid", "/core/hybrid/ensemble/members/0", "weights"),
        ("bpnn", "/core/network/weights", "weights"),
        ("table-log", "/core/table/stresses", "table"),
        ("arrhenius", "/measured_rates", "tested range"),
    ] {
        let (folder, mut file) = (Folder::new(), released(method));
        let mut law = file.json("law");
        law.pointer_mut(list).unwrap().as_array_mut().unwrap().pop();
        file.set_json("law", &law);
        folder.write("forged.flow", file.to_bytes());
        let command = "eval forged.flow --law --strain 0.3 --rate 1 --temperature 900";
        folder.refuses(command, &["forged.flow", "damaged", phrase]);
    }
}

#[test]
fn a_kind_that_this_release_lacks_is_from_a_newer_one_and_solvers_still_get_the_volume() {
    for (part, place, unknown) in [
        ("law", "/core", json!({ "spline": { "knots": [] } })),
        ("law", "/core/network/scaling/variables", json!("spline")),
        ("record", "/settings/training/method", json!("spline")),
    ] {
        let (folder, mut file) = (Folder::new(), released("bpnn"));
        let mut stored = file.json(part);
        *stored.pointer_mut(place).unwrap() = unknown;
        file.set_json(part, &stored);
        folder.write("forged.flow", file.to_bytes());
        folder.refuses("info forged.flow", &["newer release", "`spline`", "upgrade"]);
        assert!(open(&file).is_ok());
    }
}
