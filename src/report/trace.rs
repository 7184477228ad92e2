//! The marks within a panel, in plotly.js's terms. Names come from this program, never from files.

use serde_json::{Value, json};

use super::colours::{self, Colour};
use crate::common::numeric::significant;
use crate::runtime::model::Interval;

/// Enough for the saved numbers, and short enough to keep the page small.
const DIGITS: usize = 5;

/// A list for plotly.js, in which NaN becomes a gap.
pub(super) fn numbers(values: impl IntoIterator<Item = f64>) -> Value {
    let short = |x: f64| x.is_finite().then(|| significant(x, DIGITS));
    values.into_iter().map(short).collect()
}

/// A value for each of `rows` and `columns`.
pub(super) fn matrix(rows: &[f64], columns: &[f64], value: impl Fn(f64, f64) -> f64) -> Value {
    rows.iter().map(|&row| numbers(columns.iter().map(|&column| value(row, column)))).collect()
}

/// A quantity that is shown as colour.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shading {
    pub title: &'static str,
    pub span: Interval,
    /// Whether zero is the neutral middle of the colours.
    pub is_signed: bool,
}

impl Shading {
    pub fn over(title: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let Interval { min, max } = Interval::around(values);
        // A uniform field must not have its rounding errors painted as contours.
        let margin = (0.01 * min.abs().max(max.abs()) - 0.5 * (max - min)).max(1e-9);
        Self { title, span: Interval { min: min - margin, max: max + margin }, is_signed: false }
    }

    /// `limits` is the letter that starts the names of the scale's ends in that kind of trace.
    fn options(self, limits: char) -> Value {
        let Interval { min, max } = self.span;
        let scale =
            if self.is_signed { colours::signed_scale(self.span) } else { colours::scale() };
        json!({
            "colorscale": scale, format!("{limits}min"): min, format!("{limits}max"): max,
            "showscale": false, "colorbar": {"title": {"text": self.title, "side": "right"}},
        })
    }

    /// About a dozen filled bands, at round values that include zero.
    fn contours(self) -> Value {
        let rough = self.span.width() / 18.0;
        let decade = 10f64.powf(rough.log10().floor());
        let size =
            decade * [1.0, 2.0, 5.0].into_iter().find(|n| n * decade >= rough).unwrap_or(10.0);
        let (start, end) = ((self.span.min / size).ceil(), (self.span.max / size).floor());
        // plotly.js colours each band as at its middle, over exactly this span.
        let span = Interval { min: (start - 0.5) * size, max: (end + 0.5) * size };
        let mut options = Self { span, ..self }.options('z');
        merge(
            &mut options,
            json!({
                "autocontour": false, "contours": {"start": start * size, "end": end * size, "size": size},
                "line": {"width": 0.4, "color": "rgba(255,255,255,0.55)"},
            }),
        );
        options
    }
}

/// One series of marks.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    options: Value,
    /// Columns that hold for all its rows in the figure's CSV.
    constants: Value,
    /// The title of what it shows as colour.
    shading: Option<&'static str>,
    /// A slider's index, and what stands in its place at each stop.
    steps: Option<(usize, Vec<Trace>)>,
}

impl Trace {
    pub fn new(options: Value) -> Self {
        Self { options, constants: json!({}), shading: None, steps: None }
    }

    fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (x, y): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
        Self::new(json!({"type": "scatter", "x": numbers(x), "y": numbers(y)}))
    }

    pub fn line(points: impl IntoIterator<Item = (f64, f64)>, colour: Colour) -> Self {
        Self::points(points)
            .with(json!({"mode": "lines", "line": {"color": colour.css(1.0), "width": 1.7}}))
    }

    pub fn markers(points: impl IntoIterator<Item = (f64, f64)>, colour: Colour) -> Self {
        let marker = json!({"color": colour.css(1.0), "size": 5, "symbol": "circle-open"});
        Self::points(points).with(json!({"mode": "markers", "marker": marker}))
    }

    /// Two traces: the lower edge, and the upper one with the fill between. They are the `line`
    /// divided and multiplied by the `factors`.
    pub fn band(line: &[(f64, f64)], factors: &[f64], colour: Colour) -> [Self; 2] {
        let edge = |at: fn(f64, f64) -> f64| {
            Self::points(line.iter().zip(factors).map(|(&(x, y), &factor)| (x, at(y, factor))))
                .with(json!({"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}))
        };
        let fill = json!({"fill": "tonexty", "fillcolor": colour.css(0.16)});
        let (low, high) = (edge(|y, factor| y / factor), edge(|y, factor| y * factor));
        [low.series("90 % band, low"), high.with(fill).series("90 % band, high")]
    }

    pub fn bars(x: Value, y: Value, colour: Colour) -> Self {
        Self::new(json!({"type": "bar", "x": x, "y": y, "marker": {"color": colour.css(0.8)}}))
    }

    /// `z` has a row for each of `y`.
    pub fn contour(x: &[f64], y: &[f64], z: Value, shading: Shading) -> Self {
        let (x, y) = (numbers(x.iter().copied()), numbers(y.iter().copied()));
        Self::shaded(json!({"type": "contour", "x": x, "y": y, "z": z}), shading)
            .with(shading.contours())
    }

    /// A table of coloured cells, with a row of `z` for each of `y`.
    pub fn cells(x: Value, y: Value, z: Value, shading: Shading) -> Self {
        let options = json!({"type": "heatmap", "x": x, "y": y, "z": z, "xgap": 2, "ygap": 2, "hoverongaps": false});
        Self::shaded(options, shading).with(shading.options('z'))
    }

    /// A coloured sheet in a scene. All four are matrices of one shape.
    pub fn surface([x, y, z]: [Value; 3], colour: Value, shading: Shading) -> Self {
        let unlit = json!({"ambient": 1, "diffuse": 0, "specular": 0, "fresnel": 0});
        let options = json!({"type": "surface", "x": x, "y": y, "z": z, "surfacecolor": colour, "lighting": unlit});
        Self::shaded(options, shading).with(shading.options('c'))
    }

    /// Two traces: a deformed grid, and the contours of `z` on it. `name` must be unique in the figure.
    pub fn field(name: &str, [x, y, z]: [Vec<Vec<f64>>; 3], shading: Shading) -> [Self; 2] {
        let (a, b): (Vec<usize>, Vec<usize>) = ((0..x[0].len()).collect(), (0..x.len()).collect());
        let [x, y, z] = [x, y, z].map(|rows| rows.into_iter().map(numbers).collect::<Value>());
        let bare = json!({"showgrid": false, "showticklabels": "none", "smoothing": 0,
            "startline": true, "endline": true, "startlinecolor": "#1c2128", "endlinecolor": "#1c2128"});
        let grid = json!({"type": "carpet", "carpet": name, "a": a, "b": b, "x": x, "y": y, "aaxis": bare, "baxis": bare});
        let contours = json!({"type": "contourcarpet", "carpet": name, "a": a, "b": b, "z": z});
        [Self::new(grid), Self::shaded(contours, shading).with(shading.contours())]
    }

    fn shaded(options: Value, shading: Shading) -> Self {
        Self { shading: Some(shading.title), ..Self::new(options) }
    }

    /// One of `steps` at a time, as the figure's `slider`-th slider chooses.
    pub fn moving(slider: usize, steps: Vec<Self>) -> Self {
        let first = steps[0].clone();
        Self { steps: Some((slider, steps)), ..first }
    }

    /// Further plotly.js options. Those that are objects are added to, not replaced.
    pub fn with(mut self, options: Value) -> Self {
        for (key, value) in options.as_object().into_iter().flatten() {
            match &mut self.options[key] {
                own @ Value::Object(_) => merge(own, value.clone()),
                own => *own = value.clone(),
            }
        }
        self
    }

    /// Gives it an entry in the legend, which hides and shows all traces of that name.
    pub fn named(self, name: impl Into<String>) -> Self {
        let name = name.into();
        self.with(json!({"name": name, "legendgroup": name}))
    }

    /// Hides and shows it with the traces of that name, without standing for them in the legend.
    pub fn beside(self, name: &str) -> Self {
        self.with(json!({"name": name, "legendgroup": name, "showlegend": false}))
    }

    /// A column of the CSV that has one value for the whole trace.
    pub fn at(mut self, title: &str, value: f64) -> Self {
        self.constants[title] = json!(significant(value, DIGITS));
        self
    }

    /// What its rows are, in the CSV.
    pub fn series(mut self, name: &str) -> Self {
        self.constants["Series"] = json!(name);
        self
    }

    pub fn with_colour_bar(self) -> Self {
        self.with(json!({"showscale": true}))
    }

    pub fn has_colour_bar(&self) -> bool {
        self.options["showscale"] == true
    }

    pub fn legend_name(&self) -> Option<&str> {
        self.options["legendgroup"].as_str().filter(|_| self.options["showlegend"] != false)
    }

    /// `ties` binds it to its panel's axes, whose titles are `axes`; `bar` places its colour bar.
    pub fn to_json(
        &self,
        panel: &str,
        axes: &[&str],
        ties: &Value,
        bar: &Value,
        in_legend: bool,
    ) -> Value {
        let step = |trace: &Self| {
            let mut trace = trace.clone().with(ties.clone()).with(json!({"showlegend": in_legend}));
            if trace.has_colour_bar() {
                trace = trace.with(json!({"colorbar": bar}));
            }
            let columns: Vec<&str> = axes.iter().copied().chain(trace.shading).collect();
            json!({"plot": trace.options, "panel": panel, "columns": columns, "constants": trace.constants})
        };
        match &self.steps {
            Some((slider, steps)) => {
                json!({"slider": slider, "steps": steps.iter().map(step).collect::<Value>()})
            }
            None => json!({"steps": [step(self)]}),
        }
    }
}

/// Sets each of the object `more`'s keys in `object`.
pub(super) fn merge(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}
