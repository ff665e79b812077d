//! A commit's word and its kinds of refactoring, as trailers. Messages are bytes here, in whatever encoding they have.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::word::{self, Declaration, Kind};
use crate::prover::kinds::{Kinds, UnknownKind};
use crate::text;

const KEY: &str = "Verify-Chain";
pub const REFACTORINGS: &str = "Verify-Chain-Refactorings";

/// All that the message claims. Like the word it counts in any paragraph, as it must after a squash.
pub fn refactorings(message: &str) -> Result<Kinds, UnknownKind> {
    let mut is_listing = false;
    let lists = message.lines().filter_map(|line| {
        if line.starts_with([' ', '\t']) && !line.trim().is_empty() {
            return is_listing.then_some(line);
        }
        let entry = line.split_once(':').filter(|(key, _)| key.trim_end().eq_ignore_ascii_case(REFACTORINGS));
        is_listing = entry.is_some();
        entry.map(|(_, list)| list)
    });
    lists.collect::<Vec<_>>().join(",").parse()
}

fn is_trailer(line: &[u8]) -> bool {
    let is_a_key =
        |key: &[u8]| !key.is_empty() && key.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    line.split_once_str(":").is_some_and(|(key, _)| is_a_key(key.trim_end()))
        || line.starts_with(b"(cherry picked from commit ")
}

/// The lines of the last paragraph, if git reads it as trailers.
fn trailers(message: &[u8]) -> Vec<&[u8]> {
    let lines: Vec<&[u8]> = message.trim().lines().collect();
    let last =
        lines.iter().rposition(|line| line.trim().is_empty()).map_or(&[][..], |blank| &lines[blank + 1..]);
    let starts = || last.iter().filter(|line| !line.starts_with(b" ") && !line.starts_with(b"\t"));
    let (all, count) = (starts().count(), starts().filter(|line| is_trailer(line)).count());
    let is_vouched_for =
        last.iter().any(|line| line.starts_with(b"Signed-off-by: ") || line.starts_with(b"(cherry picked"));
    if count > 0 && (count == all || (is_vouched_for && count * 4 >= all)) {
        last.to_vec()
    } else {
        Vec::new()
    }
}

/// The message without this program's trailers, in any paragraph, and with `kind` wherever else it has a word.
pub fn unlabelled(message: &[u8], kind: Kind) -> Vec<u8> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\b(non_)?mechanical_provable\b"));
    let (mut kept, mut is_dropping) = (Vec::<&[u8]>::new(), false);
    for line in message.lines_with_terminator() {
        let (is_blank, key) =
            (line.trim().is_empty(), line.split_once_str(":").map(|(key, _)| key.trim_end()));
        let is_ours = key.is_some_and(|key| {
            [KEY, REFACTORINGS].iter().any(|own| key.eq_ignore_ascii_case(own.as_bytes()))
        });
        let leaves_a_gap = is_dropping && is_blank && kept.last().is_some_and(|last| last.trim().is_empty());
        is_dropping =
            !kept.is_empty() && (is_ours || (is_dropping && !is_blank && line.trim_start() != line));
        kept.extend((!is_dropping && !leaves_a_gap).then_some(line));
    }
    WORD.replace_all(&kept.concat(), kind.word().as_bytes()).into_owned()
}

/// Adds the word and the kinds, unless the message already has them.
pub fn with_word(message: &[u8], kind: Kind, kinds: Kinds) -> Vec<u8> {
    let message = message.split_str("\0").next().unwrap_or_default().trim_ascii_end();
    let text = message.to_str_lossy();
    let is_claimed = refactorings(&text).map_or(kinds == Kinds::MOVES, |own| own.union(kinds) == own);
    let word =
        (word::declaration(&text) == Declaration::Neither).then(|| format!("{KEY}: {}\n", kind.word()));
    let added: String =
        word.into_iter().chain((!is_claimed).then(|| format!("{REFACTORINGS}: {kinds}\n"))).collect();
    let gap = match () {
        () if message.is_empty() => "",
        () if trailers(message).is_empty() && !added.is_empty() => "\n\n",
        () => "\n",
    };
    [message, gap.as_bytes(), added.as_bytes()].concat()
}

/// The message for a part that is taken out of a commit. It credits the same people.
pub fn for_a_part_of(message: &[u8], kinds: Kinds) -> Vec<u8> {
    let subject = message.trim().lines().take_while(|line| !line.trim().is_empty()).map(<[u8]>::trim);
    let word = Kind::NonMechanical.word();
    let subject = [format!("({word})"), format!("[{word}]"), word.to_owned()]
        .iter()
        .fold(bstr::join(" ", subject), |text, word| text.replace(word, ""));
    let mut is_credit = false;
    let credits = trailers(message).into_iter().filter(|line| {
        if line.trim_start() == *line {
            is_credit =
                line.split_once_str(":").is_some_and(|(key, _)| key.to_ascii_lowercase().ends_with(b"-by"));
        }
        is_credit
    });
    let text = [
        subject.trim_with(|c| c == ':' || c == ' '),
        format!(" ({} only)\n\n", kinds.plural()).as_bytes(),
        &bstr::join("\n", credits),
    ]
    .concat();
    with_word(text.trim(), Kind::Mechanical, kinds)
}
