//! What a test prints, which only the report of a failure has unless some code catches it.

use bstr::ByteSlice;
use ruff_python_ast::NodeKind as Is;

use super::values::owner_of;
use crate::prover::front::python::shapes::{DEFINITIONS, callee, name_of};
use crate::prover::front::python::syntax::{Node, with_tree};
use crate::prover::model::File;
use crate::prover::paths;
use crate::prover::project::python::is_test;
use crate::prover::words::has_word;

/// Whether a test does nothing with it but print it.
pub fn is_printed_by_a_test(node: Node) -> bool {
    let prints =
        |it: Node| callee(it).is_some_and(|it| it.bytes() == b"print") && !it.bytes().contains_str("file=");
    (prints(node) || node.is_in(Is::Arguments) && node.ancestors().nth(1).is_some_and(prints))
        && owner_of(node).is_some_and(|it| it.is(Is::StmtFunctionDef) && name_of(it).starts_with("test"))
}

fn uses_a_capture_fixture(code: &[u8]) -> bool {
    code.contains_str("capsys") || code.contains_str("capfd")
}

fn catches(code: &[u8]) -> bool {
    uses_a_capture_fixture(code) || code.contains_str("stdout")
}

/// Of a `conftest.py`, only what runs by itself and what the tests name counts, with all that those name.
fn catches_for(conftest: Node, tests: &[u8]) -> bool {
    let runs_by_itself = |part: &Node| {
        !part.is_any(&DEFINITIONS)
            || name_of(*part).starts_with("pytest_")
            || part.bytes().contains_str("autouse")
    };
    let (active, mut idle): (Vec<Node>, Vec<Node>) = conftest.children().partition(runs_by_itself);
    let mut pending: Vec<&[u8]> = active.iter().map(|part| part.bytes()).chain([tests]).collect();
    while let Some(code) = pending.pop() {
        if catches(code) {
            return true;
        }
        pending.extend(idle.extract_if(.., |part| has_word(code, &name_of(*part))).map(Node::bytes));
    }
    false
}

/// Whether the file at `path` may read what the tests of a file print.
pub fn may_catch_output(path: &str, source: &[u8], tests: &File) -> bool {
    match paths::name(path) {
        _ if path == &*tests.path => catches(source),
        "conftest.py" => {
            catches(source) && with_tree(source, |it| catches_for(it, &tests.source)).unwrap_or(true)
        }
        _ => !is_test(path) && uses_a_capture_fixture(source),
    }
}
