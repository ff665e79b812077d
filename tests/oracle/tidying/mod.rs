//! Tidies a program in one of four ways: with care, or with one ordinary slip.

mod definitions;
mod imports;
mod text;

use fastrand::Rng;
pub use imports::with_unused_imports;
pub use text::Rewrite;

use crate::commit::{Commit, Edit, Slip};
use crate::languages::Language;
use crate::model::*;

pub const KINDS: [&str; 4] = ["comments", "imports", "dead-code", "format"];

/// `None` if the program has nothing to tidy in this way.
pub fn make(
    language: &dyn Language,
    seed: u64,
    before: &Program,
    (kind, is_careful): (&'static str, bool),
    rng: &mut Rng,
) -> Option<Commit> {
    let (after, slip, edit) = match kind {
        "imports" => imports::make(before, is_careful, rng).map(|(after, slip)| (after, slip, Edit::None))?,
        "dead-code" => {
            definitions::make(before, is_careful, rng).map(|(after, slip)| (after, slip, Edit::Discard))?
        }
        _ => {
            let rewrite = text::make(kind, &language.render(before), is_careful, rng)?;
            (before.clone(), rewrite.slip(), Edit::Rewrite(rewrite))
        }
    };
    Some(Commit::new(language, (seed, kind), slip.map(Slip::Tidying), edit, [before.clone(), after]))
}

/// Drops the imports of a module that its code needed, and no longer does.
fn drop_spent_imports(before: &Program, after: &mut Program, module: ModuleId) {
    let is_spent = |import: &Import| {
        !import.is_exported && before.needs(module, *import) && !after.needs(module, *import)
    };
    after.modules[module].imports =
        after.modules[module].imports.iter().copied().filter(|import| !is_spent(import)).collect();
}
