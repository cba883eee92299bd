//! A bar chart of the libraries' instructions, as SVG.

use crate::host::Row;
use crate::library::Library;
use crate::table::grouped;

const WIDTH: usize = 720;
const LEFT: usize = 220;
const LONGEST_BAR: u64 = 430;
const TOP: usize = 44;
const ROW: usize = 20;
const GAP: usize = 14;

pub fn svg(rows: &[Row]) -> String {
    let most = rows.iter().map(|row| row.instructions_per_tick).max().unwrap_or(1);
    let top = |index: usize| TOP + index * ROW + index / Library::all().count() * GAP;
    let height = top(rows.len());
    let mut lines = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#222">"##
        ),
        format!(r##"<rect width="{WIDTH}" height="{height}" fill="#fff"/>"##),
        r#"<text x="12" y="24" font-weight="bold">Library instructions for each cabinet and tick (fewer is better)</text>"#.into(),
    ];
    for (index, row) in rows.iter().enumerate() {
        let (y, baseline, ours) = (top(index), top(index) + 13, row.library == Library::Tickstep);
        let length = (row.instructions_per_tick * LONGEST_BAR).div_ceil(most) as usize;
        let colour = if ours { "#d9480f" } else { "#868e96" };
        if ours {
            lines.push(format!(
                r#"<text x="12" y="{baseline}" font-weight="bold">{}</text>"#,
                row.case
            ));
        }
        let (name, count) = (row.library, grouped(row.instructions_per_tick));
        lines.extend([
            format!(r#"<text x="{}" y="{baseline}" text-anchor="end">{name}</text>"#, LEFT - 8),
            format!(r#"<rect x="{LEFT}" y="{y}" width="{length}" height="16" fill="{colour}"/>"#),
            format!(r#"<text x="{}" y="{baseline}">{count}</text>"#, LEFT + length + 6),
        ]);
    }
    lines.join("\n") + "\n</svg>\n"
}
