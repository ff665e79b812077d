//! The interpreter's errors spell the names of parameters, functions and classes.

use ruff_python_ast::NodeKind as Is;

use super::messages::is_in_a_message;
use super::values::Locals;
use crate::prover::front::objects::{Objects, place};
use crate::prover::front::python::shapes::{callee, last_name};
use crate::prover::front::python::syntax::{Node, with_tree};
use crate::prover::words::{has_word, is_among};

/// Their texts say what was called wrongly, or lacks a member.
const NAMING_ERRORS: [&str; 2] = ["AttributeError", "TypeError"];

/// The variable that gets such an error, the code that may raise it, and the code that has the variable.
fn catch_at(node: Node) -> Option<[Node; 3]> {
    let (caught, outer) = (node.first()?, node.parent()?);
    let [variable, scope] = match node.kind()? {
        Is::ExceptHandlerExceptHandler => [node.child(Is::Identifier)?, node],
        Is::WithItem if is_among("assertRaises raises", &last_name(callee(caught)?)) => {
            [node.children().nth(1)?, outer.parent()?]
        }
        _ => return None,
    };
    NAMING_ERRORS.iter().any(|it| has_word(caught.bytes(), it)).then_some([variable, outer.body()?, scope])
}

/// Where code keeps or prints the text of such an error, which comes from code that spells `word`.
pub fn shown_near(objects: &Objects, word: &str) -> Option<String> {
    let files = objects.spelling(word);
    let mut catchers = files.iter().filter(|file| NAMING_ERRORS.iter().any(|it| has_word(&file.source, it)));
    catchers.find_map(|file| {
        let locals = Locals::of(file);
        let use_of = |[variable, tried, scope]: [Node; 3]| {
            has_word(tried.bytes(), word).then_some(())?;
            let is_a_use =
                |it: &Node| it.is(Is::ExprName) && *it != variable && it.bytes() == variable.bytes();
            let mut uses = scope.descendants().filter(is_a_use);
            Some(uses.find(|it| !it.is_in(Is::StmtRaise) && !is_in_a_message(*it, &locals))?.start())
        };
        let at = with_tree(&file.source, |module| module.descendants().filter_map(catch_at).find_map(use_of));
        Some(format!("the error at {}", place(file, at.ok()??)))
    })
}
