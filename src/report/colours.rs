//! Colours that colour-blind readers can tell apart, and that keep their order in grey.

use serde_json::{Value, json};

use crate::runtime::model::Interval;

/// Red, green and blue.
#[derive(Clone, Copy, Debug)]
pub(super) struct Colour([u8; 3]);

// From the palette of Okabe and Ito.
pub(super) const BLUE: Colour = Colour([0, 114, 178]);
pub(super) const ORANGE: Colour = Colour([230, 159, 0]);
pub(super) const GREEN: Colour = Colour([0, 158, 115]);
pub(super) const VERMILION: Colour = Colour([213, 94, 0]);
pub(super) const BLACK: Colour = Colour([28, 33, 40]);
pub(super) const GREY: Colour = Colour([138, 144, 153]);

/// Evenly spaced along the plasma scale of Smith and van der Walt, short of its pale end.
const ORDERED: [[u8; 3]; 6] =
    [[13, 8, 135], [92, 1, 166], [156, 23, 158], [204, 71, 120], [237, 121, 83], [253, 180, 47]];

impl Colour {
    pub fn css(self, opacity: f64) -> String {
        let [red, green, blue] = self.0;
        format!("rgba({red},{green},{blue},{opacity})")
    }

    /// The `index`-th of `count` ordered colours, from cold to hot.
    pub fn ordered(index: usize, count: usize) -> Self {
        let place = (ORDERED.len() - 1) as f64 * index as f64 / (count.max(2) - 1) as f64;
        let below = (place as usize).min(ORDERED.len() - 2);
        Self(std::array::from_fn(|channel| {
            let [low, high] = [below, below + 1].map(|stop| f64::from(ORDERED[stop][channel]));
            (low + (place - below as f64) * (high - low)).round() as u8
        }))
    }
}

/// For a quantity that only grows.
pub(super) fn scale() -> Value {
    json!("Viridis")
}

/// Orange below zero and blue above, with a step at zero.
pub(super) fn signed_scale(span: Interval) -> Value {
    let zero = (-span.min / span.width()).clamp(1e-6, 1.0 - 1e-6);
    json!([[0, VERMILION.css(1.0)], [zero, "#f6c89f"], [zero, "#e3eff7"], [1, BLUE.css(1.0)]])
}
