//! A rename may part the two names that one word stands for, as in `{ total }` or `import total`. So both
//! trees are checked with such words written twice, and that must change nothing.

use bstr::ByteSlice;

use super::parallel::does_the_same;
use crate::prover::model::{File, Import};
use crate::prover::words::names;

/// Whether `long` is `short` with some shorthand written out.
pub fn only_expands(short: &File, long: &File) -> bool {
    // Where the two are the same up to.
    let (mut read, mut written) = (0, 0);
    let mut has_longer_imports = false;
    for name in names(&short.source) {
        let text = short.text(read..name.end);
        if !long.text_from(written).starts_with(text) {
            return false;
        }
        (read, written) = (name.end, written + text.len());
        let is_in_an_import = || {
            let mut tokens = short.items.iter().flat_map(|item| &item.tokens);
            short.imports.iter().any(|import| import.span.contains(&name.start))
                && !tokens.any(|token| token.span().contains(&name.start))
        };
        for joint in [": ", " as "] {
            let repeats = |text: &[u8]| {
                let rest = text.strip_prefix(joint.as_bytes()).unwrap_or_default();
                names(rest)
                    .next()
                    .is_some_and(|next| next.start == 0 && rest.get(next) == Some(short.text(name.clone())))
            };
            if repeats(long.text_from(written)) && !repeats(short.text_from(read)) {
                let is_in_code = joint == ": " && short.shorthands.contains(&name.start);
                if !is_in_code && !is_in_an_import() {
                    return false;
                }
                has_longer_imports |= !is_in_code;
                written += joint.len() + name.len();
            }
        }
    }
    let is_same = |(old, new): (&Import, &Import)| {
        let place = |import: &Import| import.owner.map(|(item, _)| item);
        let unplaced = |import: &Import| Import { owner: None, ..import.clone() };
        (&old.name, &old.source, &old.member, place(old)) == (&new.name, &new.source, &new.member, place(new))
            && does_the_same(&unplaced(old), &unplaced(new))
    };
    short.text_from(read).as_bstr() == long.text_from(written)
        && (!has_longer_imports
            || (short.imports.len() == long.imports.len()
                && short.items.len() == long.items.len()
                && short.faults.len() == long.faults.len()
                && short.imports.iter().zip(&long.imports).all(is_same)))
}
