//! The modules that code may drop from `sys.modules`, or replace there, by a name that it does not write in place.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::lookup::Lookup;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Binding, ItemRef};
use crate::prover::paths;
use crate::prover::project::is_vendored;
use crate::prover::project::python::is_among_tests;
use crate::prover::tree::Snapshot;
use crate::text;

#[derive(Default)]
pub struct Reloading {
    names: OnceCell<FxHashSet<String>>,
}

fn writes_to_the_table(source: &[u8]) -> bool {
    says!(
        source,
        r#"(?x-u) (sys\.modules\.pop\( | \bdel\s+sys\.modules\[) \s* \w | sys\.modules\[ \w+ \] \s* =[^=] | sys\.modules\.update\(
            | item\(\s* sys\.modules, \s* \w | \.dict\(\s* ["']?sys\.modules"#
    )
}

/// The strings and keywords of each file that does so, and of those that may use it as a helper.
fn names_in_reach(side: &Snapshot) -> FxHashSet<String> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)["']([\w.]+)["']|,\s*(\w+)=(?:[\w.]*Mock|None)\b"#));
    let is_own = |path: &str| path.ends_with(".py") && !is_vendored(path);
    let writers = side.files_where(is_own, writes_to_the_table);
    let may_use_one = |path: &str| {
        writers.iter().any(|writer| match paths::stem(writer) {
            _ if ***writer == *path => true,
            "conftest" => paths::is_under(path, paths::folder(writer)),
            "__init__" => false,
            helper => is_among_tests(path) && side.spells(path, helper),
        })
    };
    let listing = side.listing().filter(|_| !writers.is_empty()).unwrap_or_default();
    let users = listing.iter().filter(|(path, _)| is_own(path) && may_use_one(path));
    let texts = users.filter_map(|(path, _)| side.bytes(path));
    texts.flat_map(|text| text::captured(&NAME, &text).collect::<Vec<_>>()).collect()
}

impl Reloading {
    /// What leaves such a module is no longer loaded afresh, or replaced, with it.
    pub fn need_of(&self, lookup: &Lookup, item: &ItemRef) -> Option<Binding> {
        let names = self.names.get_or_init(|| names_in_reach(lookup.side));
        let module = (!names.is_empty() && item.parent.is_none())
            .then(|| lookup.modules.layout().name_of(&item.file.path))?;
        names.contains(&module).then(|| Binding::within_reach(PythonFact::Reloaded(module), true))
    }
}
