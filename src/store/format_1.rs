//! The migration from format 1. It left out the constants below, which were those of release 0.1.0.

use serde_json::{Value, json};

/// The law and the record of a format-1 file, as format 2 has them. What is malformed stays so.
pub fn migrate(parts: &mut Value) {
    update(parts, "/law", law);
    update(parts, "/record", record);
}

/// Changes what a JSON pointer leads to. A `*` in it stands for every item of a list.
fn update(value: &mut Value, pointer: &str, change: fn(&mut Value)) {
    let (path, rest) = pointer.split_once("/*").map_or((pointer, None), |(a, b)| (a, Some(b)));
    match (value.pointer_mut(path), rest) {
        (Some(Value::Array(items)), Some(rest)) => {
            items.iter_mut().for_each(|item| update(item, rest, change))
        }
        (Some(found), None) => change(found),
        _ => {}
    }
}

/// Adds the `fields` to an object.
fn add(object: &mut Value, fields: Value) {
    if let (Value::Object(object), Value::Object(fields)) = (object, fields) {
        object.extend(fields);
    }
}

fn law(law: &mut Value) {
    let end = |axis: &str, end: &str| law["tested"][axis][end].as_f64().unwrap_or(f64::NAN);
    let is_hybrid = law["core"].get("hybrid").is_some();
    let [factor, share] = [(0, 30.0, 1.0), (1, 0.15, 0.0)].map(|(axis, beyond, none)| {
        if is_hybrid && law["assumed_axes"][axis] == false { beyond } else { none }
    });
    let widened = |name: &str, sign: f64| {
        end("temperature", name) + sign * (share * (end("temperature", name) + 273.15))
    };
    let fields = json!({
        "reach": {
            "strain": law["tested"]["strain"],
            "rate": { "min": end("rate", "min") / factor, "max": end("rate", "max") * factor },
            "temperature": { "min": widened("min", -1.0), "max": widened("max", 1.0) },
        },
        "continuation": {
            "max_early_drop": 0.48,
            "early_secant": 1.25,
            "late_secant": 0.15,
            "fading_strain": (end("strain", "max") / 2.0).min(0.3),
            "max_late_change": 0.3,
            "late_rise_is_suspect": law["late_rise_is_suspect"],
            "allow_rate_softening": law["allow_rate_softening"],
            "least_rate_sensitivity": 1e-3,
            "knots_per_decade": if law["core"].get("table").is_some() { 40.0 } else { 8.0 },
            "measured_knot_weight": 100.0,
            "rate_floor": (end("rate", "min") / 100.0).min(1e-6),
            "solidus": law["solidus"],
            "molten_share": 0.01,
            "melting_span": 50.0,
        },
    });
    add(law, fields);
    update(law, "/backbone", |backbone| {
        add(backbone, json!({ "ceiling_power": 4.0, "settled_strain": 0.08 }))
    });
    update(law, "/backbone/transus", |transus| add(transus, json!({ "approach": 80.0 })));
    update(law, "/kernel", |kernel| {
        add(kernel, json!({ "lengths": [2.0, 1.0, 1.0], "jitter": 3e-4, "noise": 0.0 }));
        add(kernel, json!({ "narrow_variance": 0.03, "narrow_lengths": [0.1, 0.1] }));
    });
    update(law, "/calibration", |band| {
        add(band, json!({ "strain_allowance": [0.3, 0.2], "drift": 0.15 }));
        add(band, json!({ "assumption_allowance": [0.08, 0.003] }));
    });
    for scaling in ["/core/network/scaling", "/core/hybrid/ensemble/scaling"] {
        update(law, scaling, |scaling| add(scaling, json!({ "floor_share": 0.5 })));
    }
    update(law, "/core/table", |table| {
        let rule =
            table["logarithmic"].as_bool().map(|is_log| if is_log { "log-log" } else { "linear" });
        add(table, json!({ "rules": [rule, rule, "linear"], "table": table.clone() }));
    });
}

fn record(record: &mut Value) {
    for text in [
        "/notes/*",
        "/preparation/applied/*/text",
        "/preparation/not_applied/*/text",
        "/preparation/findings/*/message",
    ] {
        update(record, text, |text| *text = json!([text.take()]));
    }
    update(record, "/settings/training", |training| {
        add(training, json!({ "through_tests": training["method"] == "hybrid" }));
    });
    update(record, "/settings/prepare", |prepare| add(prepare, json!({ "corrected": [] })));
    // These had the fields of one part among their own.
    for score in ["/validation/held_out", "/validation/rivals/*", "/validation/extrapolated"] {
        update(record, score, |score| add(score, json!({ "statistics": score.clone() })));
    }
    update(record, "/preparation/findings/*/curve", |test| {
        add(test, json!({ "condition": test.clone() }))
    });
    update(record, "/preparation/tests/*", |test| {
        add(test, json!({ "to_final_height": false, "elastic_readings": 0 }))
    });
}
