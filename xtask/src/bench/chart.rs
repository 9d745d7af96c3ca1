//! A bar chart, as SVG, of steady time against native code.

use super::report::{Line, number};

const WIDTH: f64 = 820.0;
const LEFT: f64 = 120.0;
const PLOT: f64 = WIDTH - LEFT - 50.0;
const TOP: f64 = 64.0;
const BAR: f64 = 11.0;
const GAP: f64 = 10.0;
const COLOURS: [&str; 6] = ["#1f6fb2", "#8a97a3", "#5fb0e6", "#2a9d76", "#e08a2e", "#8e6bb8"];

/// Each line has a value for each title. The scale is logarithmic, so that a bar starts at native speed.
pub fn draw(titles: &[String], lines: &[Line]) -> String {
    let largest = lines.iter().flat_map(|line| line.values.iter().flatten()).fold(4.0, |a: f64, &b| a.max(b));
    let doublings = largest.log2().ceil();
    let x = |ratio: f64| LEFT + PLOT * ratio.log2().max(0.0) / doublings;
    let mut shapes =
        vec![text(LEFT, 20.0, "font-size='14'", "Steady time as a multiple of native code (less is better)")];
    let mut left = 20.0;
    for (title, colour) in titles.iter().zip(COLOURS.iter().cycle()) {
        shapes.extend([bar(left, 34.0, BAR, colour), text(left + BAR + 4.0, 43.0, "", title)]);
        left += 30.0 + 6.8 * title.len() as f64;
    }

    let mut y = TOP;
    for line in lines {
        let weight = if line.is_mean { "bold" } else { "normal" };
        let middle = y + BAR * line.values.iter().flatten().count() as f64 / 2.0 + 4.0;
        shapes.push(text(
            LEFT - 8.0,
            middle,
            &format!("text-anchor='end' font-weight='{weight}'"),
            &line.label,
        ));
        for (value, colour) in line.values.iter().zip(COLOURS.iter().cycle()) {
            if let Some(ratio) = *value {
                shapes.push(bar(LEFT, y, (x(ratio) - LEFT).max(1.0), colour));
                shapes.push(text(x(ratio) + 4.0, y + 9.0, "font-size='10'", &number(ratio)));
                y += BAR;
            }
        }
        y += GAP;
    }

    let grid = (0..=doublings as i32).map(|power| 2f64.powi(power)).flat_map(|ratio| {
        let line = format!("<path d='M{:.1} {}V{y}' stroke='#ddd'/>", x(ratio), TOP - 6.0);
        [line, text(x(ratio), y + 14.0, "text-anchor='middle'", &format!("{ratio}x"))]
    });
    let body = grid.chain(shapes).collect::<Vec<_>>().join("\n");
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{}' font-family='sans-serif' \
         font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n{body}\n</svg>\n",
        y + 24.0
    )
}

fn bar(x: f64, y: f64, width: f64, colour: &str) -> String {
    format!("<rect x='{x:.1}' y='{y}' width='{width:.1}' height='{}' fill='{colour}'/>", BAR - 1.0)
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    format!("<text x='{x:.1}' y='{y}' {attributes}>{content}</text>")
}
