//! The lists of sources in a script or manifest of any form, with all the text between them.

use bstr::ByteSlice;

use super::phrases::{Base, Passage, Phrase};
use crate::prover::paths;
use crate::prover::project::build_lists::{Listed, is_compiled};
use crate::prover::tree::Snapshot;

/// Each list, after the text that leads up to it. The last is empty.
pub fn lists_in<'t>(side: &Snapshot, passage: &Passage<'t>) -> Vec<(Passage<'t>, Vec<Listed>)> {
    let (mut lists, mut end) = (Vec::<(Passage, Vec<Listed>)>::new(), passage.span.start);
    for phrase in passage.phrases().filter(|phrase| !phrase.is_prose() && phrase.base == Base::Unsaid) {
        let Some(path) = listed_by(side, &phrase) else { continue };
        let (span, margin) = (&phrase.at.span, usize::from(phrase.is_a_whole_string()));
        let (gap, quote) =
            (passage.part(end..span.start - margin), passage.part(span.start - margin..span.start));
        let has_a_comma = passage.source.get(span.end + margin) == Some(&b',');
        let listed = Listed { path: path.into(), quote: quote.text().to_vec(), has_a_comma };
        let is_blank = gap.text().iter().all(|byte| b" \t\r\n\\".contains(byte));
        let goes_on = |last: &Listed| {
            last.has_a_comma || phrase.lists_modules() || !gap.text().replace("\\\n", "").contains(&b'\n')
        };
        match lists.last_mut().filter(|(_, list)| is_blank && list.last().is_some_and(goes_on)) {
            Some((_, list)) => list.push(listed),
            None => lists.push((gap, vec![listed])),
        }
        end = span.end + margin + usize::from(has_a_comma);
    }
    lists.push((passage.part(end..passage.span.end), Vec::new()));
    lists
}

/// The source that a phrase stands for, if it is in a list where another may join it.
fn listed_by(side: &Snapshot, phrase: &Phrase) -> Option<String> {
    let (word, folder) = (&*phrase.word, paths::folder(phrase.at.file));
    if side.profile(word).is_some()
        && (is_compiled(word) || phrase.is_shipped() || phrase.is_given_to_a_test_runner())
    {
        return paths::ancestors(phrase.at.file)
            .filter_map(|base| paths::follow(base, word))
            .find(|path| side.has_file(path));
    }
    let module = phrase.lists_modules().then(|| word.replace('.', "/"))?;
    let roots = ["", "src/", "lib/"].into_iter();
    let files = roots.flat_map(|root| {
        ["/__init__.py", ".py"].map(|ending| paths::join(folder, &format!("{root}{module}{ending}")))
    });
    files.into_iter().find(|path| side.has_file(path))
}
