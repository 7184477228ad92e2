//! A figure: panels on a grid, as the data and the layout that plotly.js draws.

use serde_json::{Value, json};

use super::trace::{Trace, merge};
use crate::common::numeric::significant;
use crate::runtime::model::Interval;

/// The page's column, in pixels. It is fixed, so that a print is the screen scaled down.
const WIDTH: f64 = 960.0;
/// Around each panel, for ticks and titles: left, right, top and bottom.
const PADDING: [f64; 4] = [64.0, 12.0, 28.0, 52.0];
const COLOUR_BAR: f64 = 72.0;
const LEGEND_LINE: f64 = 22.0;
const LEGEND_ENTRIES_PER_LINE: usize = 10;

/// A quantity with its unit. The title also heads its column in the figure's CSV.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub title: &'static str,
    options: Value,
}

impl Axis {
    pub fn linear(title: &'static str) -> Self {
        Self { title, options: json!({}) }
    }

    pub fn from_zero(title: &'static str) -> Self {
        Self::linear(title).with(json!({"rangemode": "tozero"}))
    }

    /// With ticks at whole decades if `span` has a few.
    pub fn log(title: &'static str, span: Interval) -> Self {
        let decades = (span.max / span.min).log10();
        let ticks = if decades > 1.5 { json!((decades / 5.0).ceil()) } else { json!("D2") };
        Self::linear(title).with(json!({"type": "log", "dtick": ticks, "tickformat": "~g"}))
    }

    /// Further plotly.js options.
    pub fn with(mut self, options: Value) -> Self {
        merge(&mut self.options, options);
        self
    }

    fn layout(&self) -> Value {
        let mut layout = json!({
            "title": {"text": self.title, "standoff": 6}, "showline": true, "mirror": true,
            "linecolor": "#8a9099", "gridcolor": "#e9ebee", "ticks": "outside", "ticklen": 3,
            "zeroline": false,
        });
        merge(&mut layout, self.options.clone());
        layout
    }
}

/// One pair of axes, or with a third a rotatable scene.
#[derive(Clone, Debug)]
pub(super) struct Panel {
    title: String,
    axes: Vec<Axis>,
    traces: Vec<Trace>,
    /// Along x.
    shaded: Option<Interval>,
    is_to_scale: bool,
}

impl Panel {
    pub fn new(title: impl Into<String>, axes: impl Into<Vec<Axis>>) -> Self {
        let (title, axes) = (title.into(), axes.into());
        Self { title, axes, traces: Vec::new(), shaded: None, is_to_scale: false }
    }

    pub fn with(mut self, traces: impl IntoIterator<Item = Trace>) -> Self {
        self.traces.extend(traces);
        self
    }

    /// Marks the tested part of the x axis.
    pub fn shaded(self, tested: Interval) -> Self {
        Self { shaded: Some(tested), ..self }
    }

    /// One unit is as long on both axes.
    pub fn undistorted(self) -> Self {
        Self { is_to_scale: true, ..self }
    }

    /// Adds the panel's axes to `layout`, and returns the keys that tie a trace to them.
    fn place(&self, number: usize, [x, y]: [[f64; 2]; 2], layout: &mut Value) -> Value {
        let suffix = if number == 0 { String::new() } else { (number + 1).to_string() };
        let (x_name, y_name) = (format!("x{suffix}"), format!("y{suffix}"));
        let mut axes: Vec<Value> = self.axes.iter().map(Axis::layout).collect();
        append(
            &mut layout["annotations"],
            json!({
                "text": format!("<b>{}</b>", self.title), "showarrow": false, "xref": "paper",
                "yref": "paper", "x": x[0], "y": y[1], "xanchor": "left", "yanchor": "bottom",
            }),
        );
        if let [x_axis, y_axis, z_axis] = &axes[..] {
            layout["scene"] = json!({
                "domain": {"x": x, "y": y}, "xaxis": x_axis, "yaxis": y_axis, "zaxis": z_axis,
                "aspectmode": "manual", "aspectratio": {"x": 1.25, "y": 1.25, "z": 0.9},
                "camera": {"eye": {"x": 1.55, "y": -1.7, "z": 0.7}, "center": {"z": -0.24}},
            });
            return json!({});
        }
        merge(&mut axes[0], json!({"domain": x, "anchor": y_name}));
        merge(&mut axes[1], json!({"domain": y, "anchor": x_name}));
        if self.is_to_scale {
            merge(&mut axes[1], json!({"scaleanchor": x_name}));
        }
        layout[format!("xaxis{suffix}")] = axes[0].take();
        layout[format!("yaxis{suffix}")] = axes[1].take();
        if let Some(Interval { min, max }) = self.shaded {
            append(
                &mut layout["shapes"],
                json!({
                    "type": "rect", "xref": x_name, "yref": format!("{y_name} domain"), "x0": min,
                    "x1": max, "y0": 0, "y1": 1, "layer": "below", "fillcolor": "rgba(86,180,233,0.16)",
                    "line": {"width": 1, "color": "rgba(0,114,178,0.35)"},
                }),
            );
        }
        json!({"xaxis": x_name, "yaxis": y_name})
    }
}

fn append(list: &mut Value, item: Value) {
    list.as_array_mut().expect("the layout starts with this list").push(item);
}

/// Chooses among the steps of the traces that move with it.
#[derive(Clone, Debug)]
pub(super) struct Slider {
    pub label: &'static str,
    pub stops: Vec<f64>,
    pub start: usize,
}

/// What a page shows under one heading.
#[derive(Clone, Debug)]
pub(super) struct Figure {
    /// Its anchor, and the name of its saved files.
    pub id: &'static str,
    pub title: String,
    pub caption: String,
    pub sliders: Vec<Slider>,
    /// Each row's height in pixels, its number of columns, and its panels.
    rows: Vec<(f64, usize, Vec<Panel>)>,
}

impl Figure {
    pub fn new(id: &'static str, title: impl Into<String>, caption: impl Into<String>) -> Self {
        let (title, caption) = (title.into(), caption.into());
        Self { id, title, caption, sliders: Vec::new(), rows: Vec::new() }
    }

    /// Adds rows of `columns` panels, each `height` pixels high.
    pub fn grid(mut self, columns: usize, height: f64, panels: impl Into<Vec<Panel>>) -> Self {
        self.rows.extend(panels.into().chunks(columns).map(|row| (height, columns, row.to_vec())));
        self
    }

    /// Adds one row.
    pub fn row(self, height: f64, panels: impl Into<Vec<Panel>>) -> Self {
        let panels = panels.into();
        self.grid(panels.len(), height, panels)
    }

    /// Adds as few rows of up to three panels as hold them evenly.
    pub fn panels(self, panels: Vec<Panel>) -> Self {
        let (columns, height) = match panels.len() {
            1 => (1, 440.0),
            2 | 4 => (2, 370.0),
            _ => (3, 320.0),
        };
        self.grid(columns, height, panels)
    }

    pub fn slider(mut self, label: &'static str, stops: &[f64], start: usize) -> Self {
        let stops = stops.iter().map(|&stop| significant(stop, 4)).collect();
        self.sliders.push(Slider { label, stops, start });
        self
    }

    /// What the page's script reads.
    pub fn to_json(&self) -> Value {
        let panels = || self.rows.iter().flat_map(|(_, _, panels)| panels);
        let mut names: Vec<&str> = Vec::new();
        let mut is_first_named = Vec::new();
        for trace in panels().flat_map(|panel| &panel.traces) {
            let new = trace.legend_name().filter(|name| !names.contains(name));
            is_first_named.push(new.is_some());
            names.extend(new);
        }
        let legend = LEGEND_LINE * names.len().div_ceil(LEGEND_ENTRIES_PER_LINE) as f64;
        let height: f64 = self.rows.iter().map(|row| row.0).sum();
        let mut layout = json!({
            "width": WIDTH, "height": height + legend,
            "margin": {"l": 0, "r": 0, "t": legend, "b": 0, "autoexpand": false},
            "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#1c2128"},
            "legend": {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top",
                "x": 0, "traceorder": "normal", "bgcolor": "rgba(0,0,0,0)"},
            "showlegend": !names.is_empty(), "barmode": "overlay", "uirevision": "kept",
            "annotations": [], "shapes": [],
        });

        let (mut traces, mut top, mut number) = (Vec::new(), 0.0, 0);
        for (row_height, columns, panels) in &self.rows {
            let has_bar = |panel: &Panel| panel.traces.iter().any(Trace::has_colour_bar);
            let bars = panels.iter().filter(|panel| has_bar(panel)).count();
            let width = (WIDTH - COLOUR_BAR * bars as f64) / *columns as f64;
            let y = [top + row_height - PADDING[3], top + PADDING[2]].map(|y| 1.0 - y / height);
            let mut left = 0.0;
            for panel in panels {
                let x = [left + PADDING[0], left + width - PADDING[1]].map(|x| x / WIDTH);
                let ties = panel.place(number, [x, y], &mut layout);
                let bar = json!({"x": x[1], "xanchor": "left", "y": y[0], "yanchor": "bottom",
                    "len": y[1] - y[0], "thickness": 11, "xpad": 6, "ypad": 0, "outlinewidth": 0});
                let titles: Vec<_> = panel.axes.iter().map(|axis| axis.title).collect();
                for trace in &panel.traces {
                    let in_legend = is_first_named[traces.len()];
                    traces.push(trace.to_json(&panel.title, &titles, &ties, &bar, in_legend));
                }
                left += width + if has_bar(panel) { COLOUR_BAR } else { 0.0 };
                number += usize::from(panel.axes.len() == 2);
            }
            top += row_height;
        }
        json!({"layout": layout, "traces": traces})
    }
}
