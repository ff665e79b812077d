//! Which line of a run became which, and by what edits.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;

use super::comparison::{Comparison, NEW, OLD, Run, SIDES, changes, is_letter, words};

/// In a larger run, lines are paired only by their places.
const MOST_PAIRS_TRIED: usize = 40_000;
/// A longer line is data or generated, and slow to compare.
const LONGEST_LINE: usize = 1000;
/// Where a word like these changes, the line's logic does. Such an edit is the same only beside the same name.
const LOGIC: &str = "False NULL None True and await break const continue else false if in is let mut nil not null \
    nullptr or return true undefined var";

/// The text that went, and what took its place.
pub type Edit<'t> = [&'t [u8]; 2];

pub fn is_a_name(word: &[u8]) -> bool {
    word.first().is_some_and(|first| is_letter(*first) && !first.is_ascii_digit())
        && !LOGIC.split_whitespace().any(|logic| logic.as_bytes() == word)
}

/// How many words two sorted lists share, in hundredths of all.
fn likeness(one: &[&[u8]], other: &[&[u8]]) -> usize {
    let shared = one.iter().merge_join_by(other, Ord::cmp).filter(|pair| pair.is_both()).count();
    200 * shared / (one.len() + other.len()).max(1)
}

/// In order, each old line with the new one that is most like it.
pub fn pairs(comparison: &Comparison, run: &Run) -> Vec<[usize; 2]> {
    const LEAST_LIKENESS: usize = 50;
    let (rows, columns) = (run[OLD].len(), run[NEW].len());
    if rows == columns {
        return run[OLD].clone().zip(run[NEW].clone()).map(<[usize; 2]>::from).collect();
    } else if rows * columns > MOST_PAIRS_TRIED {
        return Vec::new();
    }
    let sorted = |side: usize, index: usize| {
        words(comparison.key(side, index))
            .into_iter()
            .filter(|word| !word.trim().is_empty())
            .sorted()
            .collect_vec()
    };
    let [old, new] = SIDES.map(|side| run[side].clone().map(|index| sorted(side, index)).collect_vec());
    let score = |row: usize, column: usize| {
        Some(likeness(&old[row], &new[column])).filter(|own| *own >= LEAST_LIKENESS)
    };
    // The best total for the lines from each place on.
    let mut best = vec![vec![0; columns + 1]; rows + 1];
    for (row, column) in (0..rows).rev().cartesian_product((0..columns).rev()) {
        let paired = score(row, column).map_or(0, |own| own + best[row + 1][column + 1]);
        best[row][column] = paired.max(best[row + 1][column]).max(best[row][column + 1]);
    }
    let (mut row, mut column, mut found) = (0, 0, Vec::new());
    while row < rows && column < columns {
        if best[row][column] == best[row + 1][column] {
            row += 1;
        } else if best[row][column] == best[row][column + 1] {
            column += 1;
        } else {
            found.push([run[OLD].start + row, run[NEW].start + column]);
            (row, column) = (row + 1, column + 1);
        }
    }
    found
}

/// The edits that make one line of the other. `None` if it is too long to tell.
pub fn edits(lines: [&[u8]; 2]) -> Option<Vec<Edit<'_>>> {
    let words = lines.iter().all(|line| line.len() <= LONGEST_LINE).then(|| lines.map(words))?;
    let text = |side: usize, range: &Range<usize>| {
        let length = |words: &[&[u8]]| words.iter().map(|word| word.len()).sum::<usize>();
        &lines[side][length(&words[side][..range.start])..length(&words[side][..range.end])]
    };
    let widened = changes(&words[OLD], &words[NEW]).map(|change| anchored(&words, change));
    let joined = widened.coalesce(|one, next| match one[OLD].end > next[OLD].start {
        true => {
            Ok(SIDES.map(|side| one[side].start.min(next[side].start)..one[side].end.max(next[side].end)))
        }
        false => Err((one, next)),
    });
    Some(joined.map(|change| SIDES.map(|side| text(side, &change[side]))).collect())
}

/// Widens an edit to the nearest name, unless it says enough by itself: it is of names, and leaves none of them
/// behind, or it is of the line's end.
fn anchored(words: &[Vec<&[u8]>; 2], change: Run) -> Run {
    let [old, new] = SIDES.map(|side| &words[side][change[side].clone()]);
    let is_of_names = old.iter().chain(new).any(|word| is_a_name(word));
    let is_left_behind = !old.is_empty() && {
        let mut kept = [&words[NEW][..change[NEW].start], &words[NEW][change[NEW].end..]].into_iter();
        kept.any(|part| part.windows(old.len()).any(|window| window == old))
    };
    if (is_of_names && !is_left_behind) || old.iter().chain(new).eq([b"\r"].iter()) {
        return change;
    }
    let (earlier, later) = (&words[OLD][..change[OLD].start], &words[OLD][change[OLD].end..]);
    let back = earlier.iter().rev().position(|word| is_a_name(word)).filter(|_| !is_left_behind);
    let (back, ahead) = match (back, later.iter().position(|word| is_a_name(word))) {
        (Some(back), _) => (back + 1, 0),
        (None, Some(ahead)) => (0, ahead + 1),
        (None, None) => (earlier.len(), later.len()),
    };
    SIDES.map(|side| {
        change[side].start.saturating_sub(back)..(change[side].end + ahead).min(words[side].len())
    })
}
