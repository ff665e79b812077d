//! Code that has the name of its module as data, or is its docstring, and so must keep that module.

use bstr::ByteSlice;

use super::lookup::Lookup;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Binding, ItemRef, Kind, Mention, Reference, Resolution};

/// Whether it is the module's name, other than to find the module itself or to tell that it is the script.
fn is_data(item: &ItemRef, used: &Reference) -> bool {
    let (before, after) = (item.file.text(item.span.start..used.offset), item.file.text_from(used.offset));
    let rest = after.strip_prefix(b"__name__").unwrap_or_default().trim_start_with(|c| " =!\"'".contains(c));
    used.mention == Mention::Implicit
        && matches!(used.first(), "__name__" | "__spec__")
        && !before.ends_with(b"sys.modules[")
        && !rest.starts_with(b"__main__")
}

impl Lookup<'_> {
    /// A docstring that code reads may neither leave its module nor come to it.
    pub fn module_that_it_documents(&self, item: &ItemRef) -> Option<Binding> {
        let path = &item.file.path;
        let is_read = || {
            item.is_pinned || self.modules.habits.reads_the_docstring_of(item.file.profile.short_name(path))
        };
        (item.kind == Kind::Docstring && item.parent.is_none() && is_read()).then(|| {
            let name = format!("{path} (a module whose docstring is read)");
            Binding::to(Resolution::Module { path: path.clone(), name }, &[])
        })
    }

    pub fn name_of_its_module(&self, item: &ItemRef) -> Option<Binding> {
        let is_needed = item.references.iter().any(|used| is_data(item, used));
        let name = is_needed.then(|| self.modules.layout().name_of(&item.file.path))?;
        Some(Binding::within_reach(PythonFact::ModuleName(name), true))
    }
}
