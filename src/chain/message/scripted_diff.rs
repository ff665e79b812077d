//! Scripted diffs: a script in a commit's message that makes the commit from its parent.

use bstr::ByteSlice;

use crate::git::Commit;
use crate::text::code;

const BEGIN: &str = "-BEGIN VERIFY SCRIPT-";
const END: &str = "-END VERIFY SCRIPT-";

/// `None` if the message has no marker. The error is Markdown, and names the marker that is wrong.
pub fn script_in(message: &[u8]) -> Option<std::result::Result<Vec<u8>, String>> {
    let (mut script, mut is_inside, mut has_a_marker) = (Vec::new(), false, false);
    for line in message.lines() {
        let letters = || {
            line.iter()
                .filter(|byte| byte.is_ascii_alphabetic())
                .map(|byte| byte.to_ascii_uppercase() as char)
                .collect::<String>()
        };
        let resembles_one = || {
            line.len() < 40
                && line.trim().starts_with(b"-")
                && ["BEGINVERIFYSCRIPT", "ENDVERIFYSCRIPT"]
                    .iter()
                    .any(|marker| strsim::damerau_levenshtein(&letters(), marker) <= 2)
        };
        let fault = match (line.trim_end().to_str(), is_inside) {
            (Ok(BEGIN), false) | (Ok(END), true) => {
                (is_inside, has_a_marker) = (!is_inside, true);
                continue;
            }
            (Ok(BEGIN), true) => format!("`{BEGIN}` comes twice with no `{END}` between"),
            (Ok(END), false) => format!("`{END}` has no `{BEGIN}` before it"),
            _ if resembles_one() => format!(
                "{} is a mistyped marker: each is exactly `{BEGIN}` or `{END}`, alone on its line",
                code(line.as_bstr())
            ),
            _ => {
                script.extend([line, b"\n"].concat().into_iter().filter(|_| is_inside));
                continue;
            }
        };
        return Some(Err(fault));
    }
    has_a_marker.then(|| match (is_inside, script.trim().is_empty()) {
        (true, _) => Err(format!("`{BEGIN}` has no `{END}` after it")),
        (false, true) => Err("the script between the markers is empty".to_owned()),
        (false, false) => Ok(script),
    })
}

pub fn has_markers(commit: &Commit) -> bool {
    script_in(commit.message.as_bytes()).is_some()
}

/// The script as text, if its markers are right.
pub fn text_of(commit: &Commit) -> Option<String> {
    Some(script_in(commit.message.as_bytes())?.ok()?.to_str_lossy().into_owned())
}
