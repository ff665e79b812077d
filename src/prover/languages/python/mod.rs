//! Python.

mod classify;
mod extraction;
mod forms;
mod grammar;
mod import_statements;
mod imports;
mod layout;
mod liveness;
mod modules;
mod outliner;
mod references;
mod resolver;
mod scan;
mod scopes;
mod tokens;

use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::prover::language::{Changed, Language, Load, Resolver, Scope};
use crate::prover::outline::Outline;
use crate::prover::paths;
use crate::prover::snapshot::{ItemRef, Snapshot};

pub struct Python;

impl Language for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn claims(&self, path: &str) -> bool {
        matches!(paths::extension(path), "py" | "pyi")
    }

    fn interpreter(&self) -> Option<&'static str> {
        Some("python")
    }

    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String> {
        outliner::outline(&source, &forms::Forms::default())
    }

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a> {
        Box::new(resolver::PythonResolver::new(side, scope))
    }

    fn scan_loads(&self, source: &[u8]) -> Vec<Load> {
        scan::loads(source)
    }

    fn apply_forms(&self, before: Changed, after: Changed) -> Vec<String> {
        forms::apply(&before, &after)
    }

    fn lets_others_assign(&self) -> bool {
        true
    }

    fn is_index(&self, path: &str) -> bool {
        paths::stem(path) == "__init__"
    }

    fn is_private(&self, name: &str) -> bool {
        name.starts_with('_')
    }

    fn is_entry_point(&self, path: &str) -> bool {
        let stem = paths::stem(path);
        stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest"
    }

    /// Into or out of a class; or, as a method, into the class of its receiver.
    fn may_change_container(&self, before: &ItemRef, after: &ItemRef) -> bool {
        before.parent.is_none() != after.parent.is_none() || after.label == "method"
    }

    fn reveals_place(&self, name: &str) -> bool {
        matches!(
            name,
            "__name__"
                | "__file__"
                | "__package__"
                | "__path__"
                | "__spec__"
                | "__doc__"
                | "globals"
                | "eval"
                | "exec"
        )
    }

    fn may_relay(&self, source: &[u8], handle: &str) -> bool {
        let aliased = format!("{handle} as ");
        let names_it = |line: &[u8]| line.contains_str(handle) || line.contains_str(". import");
        source.contains_str(&aliased)
            || source.lines().any(|line| line.contains_str("import *") && names_it(line))
    }
}
