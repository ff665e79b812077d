//! Writes a commit's word as a trailer. Messages are bytes here, in whatever encoding they have.

use bstr::ByteSlice;

use super::word::Kind;

const KEY: &str = "Verify-Chain";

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

pub fn with_word(message: &[u8], kind: Kind) -> Vec<u8> {
    let message = message.split_str("\0").next().unwrap_or_default().trim_ascii_end();
    let gap = if message.is_empty() {
        ""
    } else if trailers(message).is_empty() {
        "\n\n"
    } else {
        "\n"
    };
    [message, format!("{gap}{KEY}: {}\n", kind.word()).as_bytes()].concat()
}

/// The message for the moves that are taken out of a commit. It credits the same people.
pub fn for_moves_of(message: &[u8]) -> Vec<u8> {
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
    let text =
        [subject.trim_with(|c| c == ':' || c == ' '), b" (moves only)\n\n", &bstr::join("\n", credits)]
            .concat();
    with_word(text.trim(), Kind::Mechanical)
}
