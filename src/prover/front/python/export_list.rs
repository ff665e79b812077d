//! Reads an `__all__` that is made of literals, in one statement or several.

use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is, Operator};
use rustc_hash::FxHashMap;

use super::shapes::{arguments, assignment, callee, dotted_text, sole_expression};
use super::syntax::Node;

pub const EXPORT_LIST: &str = "__all__";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// With whether the value is a list or a tuple, here and below.
    Assign(Is),
    Add(Is),
    Call,
}

/// The names that each statement lists, by where it starts. Empty unless those statements are all that
/// touches `__all__`, and none of them can fail.
pub fn read(module: Node) -> FxHashMap<usize, Vec<String>> {
    let read_step = |statement: Node| {
        let mut names = Vec::new();
        Some((step(statement, &mut names)?, (statement.start(), names)))
    };
    let (steps, lists): (Vec<Step>, FxHashMap<_, _>) = module.children().filter_map(read_step).unzip();
    let Some((Step::Assign(kind), later)) = steps.split_first() else { return FxHashMap::default() };
    let extends = |step: &Step| match step {
        Step::Assign(_) => false,
        Step::Add(added) => *kind == Is::ExprList || added == kind,
        Step::Call => *kind == Is::ExprList,
    };
    let mentions = module.descendants().filter(|node| node.word() == EXPORT_LIST).count();
    if later.iter().all(extends) && mentions == steps.len() { lists } else { FxHashMap::default() }
}

fn step(statement: Node, names: &mut Vec<String>) -> Option<Step> {
    if let Some(call) = sole_expression(statement) {
        let method = dotted_text(callee(call)?)?;
        let argument = arguments(call).next().filter(|_| arguments(call).count() == 1)?;
        match method.strip_prefix(EXPORT_LIST)? {
            ".append" => names.push(entry(argument)?),
            ".extend" => drop(sequence(argument, names)?),
            _ => return None,
        }
        return Some(Step::Call);
    }
    statement.first().filter(|target| target.is(Is::ExprName) && target.word() == EXPORT_LIST)?;
    match statement.ast()? {
        Ast::StmtAugAssign(update) if update.op == Operator::Add => {
            sequence(statement.children().last()?, names).map(Step::Add)
        }
        _ => {
            let (_, value) = assignment(statement).filter(|(targets, _)| targets.len() == 1)?;
            sequence(value?, names).map(Step::Assign)
        }
    }
}

fn sequence(value: Node, names: &mut Vec<String>) -> Option<Is> {
    match value.ast()? {
        Ast::ExprList(_) | Ast::ExprTuple(_) => {
            names.extend(value.children().map(entry).collect::<Option<Vec<_>>>()?);
            value.kind()
        }
        Ast::ExprBinOp(sum) if sum.op == Operator::Add => {
            let left = sequence(value.first()?, names)?;
            sequence(value.children().last()?, names).filter(|right| *right == left)
        }
        _ => None,
    }
}

fn entry(string: Node) -> Option<String> {
    let Some(Ast::ExprStringLiteral(literal)) = string.ast() else { return None };
    let name = literal.value.to_str();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_name && str::from_utf8(string.bytes()).is_ok()).then(|| name.to_owned())
}
