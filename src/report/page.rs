//! The frame of every page. maud escapes all text, so names from users' files stay text.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figure::Figure;

/// Whatever a page comes to hold, it can fetch nothing. WebGL plots compile code, hence the eval.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src \
                      'unsafe-inline'; img-src data: blob:";

/// plotly.js as a script element, without the TeX renderer that its crate puts after it.
fn plotly_script() -> PreEscaped<String> {
    let scripts = plotly::Plot::offline_js_sources();
    PreEscaped(scripts.split_inclusive("</script>").take(1).collect())
}

/// A whole page: `kind` says what it is, and `subject` of what.
pub(super) fn page(
    kind: &str,
    subject: &str,
    opening: Markup,
    figures: &[Figure],
    closing: Markup,
) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=1024";
                title { (subject) ": " (kind) }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("assets/page.css"))) }
            }
            body {
                header { p.kind { (kind) } h1 { (subject) } }
                main {
                    (opening)
                    noscript { p.warning { "The figures need JavaScript." } }
                    nav { @for figure in figures { a href={ "#" (figure.id) } { (figure.title) } } }
                    @for (index, figure) in figures.iter().enumerate() { (framed(index + 1, figure)) }
                    (closing)
                }
                footer { "Written by flowstress " (env!("CARGO_PKG_VERSION")) ". Strain is equivalent plastic strain." }
                (plotly_script())
                script type="module" { (PreEscaped(include_str!("assets/figures.js"))) }
            }
        }
    }
    .into_string()
}

fn framed(number: usize, figure: &Figure) -> Markup {
    // No `<` may be left to end the script element early.
    let data = figure.to_json().to_string().replace('<', "\\u003c");
    html! {
        figure id=(figure.id) {
            div.heading {
                h2 { (number) ". " (figure.title) }
                button data-save="svg" { "Save SVG" }
                button data-save="csv" { "Save CSV" }
            }
            figcaption { (figure.caption) }
            div.sliders {
                @for slider in &figure.sliders {
                    @let stops: Vec<_> = slider.stops.iter().map(f64::to_string).collect();
                    label {
                        (slider.label)
                        input type="range" min="0" max=(stops.len() - 1) value=(slider.start)
                            data-stops=(stops.join(" ")) autocomplete="off";
                        output { (stops[slider.start]) }
                    }
                }
            }
            div.plot {}
            script type="application/json" { (PreEscaped(data)) }
        }
    }
}

/// Labelled lines. An empty label continues the line above.
pub(super) fn facts<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> Markup {
    html! {
        dl { @for (label, text) in rows { @if !label.is_empty() { dt { (label) } } dd { (text) } } }
    }
}

/// A table whose first column names each row.
pub(super) fn table(heads: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! {
        table {
            thead { tr { @for head in heads { th { (head) } } } }
            tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
        }
    }
}

/// Large figures side by side, each with what it is. The first is the page's own result.
pub(super) fn tiles(tiles: impl IntoIterator<Item = (String, String)>) -> Markup {
    html! {
        div.tiles { @for (figure, meaning) in tiles { div { strong { (figure) } span { (meaning) } } } }
    }
}

/// A list under a heading, or nothing if it is empty.
pub(super) fn listed(heading: &str, items: &[impl ToString]) -> Markup {
    html! {
        @if !items.is_empty() { section { h2 { (heading) } ul { @for item in items { li { (item.to_string()) } } } } }
    }
}
