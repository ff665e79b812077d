//! A picture of which files gave code to which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::review::Review;
use crate::text::{self, html};

/// As many as fit a screen.
const MOST_FLOWS: usize = 24;
const MOST_CHARACTERS: usize = 52;
const ROW_HEIGHT: usize = 26;
const THICKEST: f64 = 18.0;

/// The end of a path that is too long for its column.
fn label(path: &str) -> String {
    let excess = path.chars().count().saturating_sub(MOST_CHARACTERS);
    html(if excess == 0 {
        path.to_owned()
    } else {
        format!("…{}", path.chars().skip(excess + 1).collect::<String>())
    })
}

/// Empty if nothing went to another file.
pub fn picture(reviews: &[Review]) -> String {
    let mut totals: BTreeMap<[&str; 2], usize> = BTreeMap::new();
    for moved in reviews
        .iter()
        .flat_map(|review| &review.findings.moves)
        .filter(|moved| moved.from.path != moved.to.path)
    {
        *totals.entry([&moved.from.path, &moved.to.path]).or_default() += moved.lines;
    }
    let mut flows: Vec<([&str; 2], usize)> = totals.into_iter().collect();
    flows.sort_by_key(|(_, lines)| Reverse(*lines));
    let omitted = flows.len().saturating_sub(MOST_FLOWS);
    flows.truncate(MOST_FLOWS);
    let Some(most) = flows.first().map(|(_, lines)| (*lines).max(1)) else { return String::new() };
    flows.sort();

    let columns = [0, 1].map(|side| {
        flows.iter().map(|(paths, _)| paths[side]).fold(Vec::new(), |mut seen, path| {
            seen.extend((!seen.contains(&path)).then_some(path));
            seen
        })
    });
    let height = ROW_HEIGHT * columns[0].len().max(columns[1].len());
    let y = |side: usize, path: &str| {
        let place = columns[side].iter().position(|known| *known == path).unwrap_or(0);
        (2 * place + 1) * height / (2 * columns[side].len())
    };
    let mut svg = String::new();
    for ([from, to], lines) in &flows {
        let (start, end, width) = (y(0, from), y(1, to), (THICKEST * *lines as f64 / most as f64).max(1.5));
        let title = html(format!("{from} → {to}: {}", text::count(*lines, "line")));
        svg += &format!(
            "<path d=\"M410 {start}C550 {start} 550 {end} 690 {end}\" stroke-width=\"{width:.1}\"><title>{title}</title></path>\n"
        );
    }
    for (side, place) in ["x=\"400\" text-anchor=\"end\"", "x=\"700\""].into_iter().enumerate() {
        svg.extend(
            columns[side]
                .iter()
                .map(|path| format!("<text {place} y=\"{}\">{}</text>\n", y(side, path), label(path))),
        );
    }
    let rest = if omitted == 0 { String::new() } else { format!(", without the {omitted} smallest flows") };
    format!(
        "<figure><figcaption>Which files gave code to which{rest}</figcaption>\n\
         <svg viewBox=\"0 0 1100 {height}\" role=\"img\" aria-label=\"Code moved between files\">\n{svg}</svg></figure>\n"
    )
}
