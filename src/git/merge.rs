//! Three-way merges of text, in memory.

use git2::MergeFileInput;

const FIRST_LINE: &[u8] = b"\x01\n";

/// `None` if the two conflict.
pub fn merge_text(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    // libgit2 cannot hand back an empty result, and a first line that all three share changes nothing else.
    let padded = [base, ours, theirs].map(|text| [FIRST_LINE, text].concat());
    let [base, ours, theirs] = padded.each_ref().map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text);
        input
    });
    let merged = git2::merge_file(&base, &ours, &theirs, None).ok()?;
    merged.is_automergeable().then(|| merged.content().strip_prefix(FIRST_LINE).map(<[u8]>::to_vec))?
}
