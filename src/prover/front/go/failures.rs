//! Which of Go's statements surely return an error, surely return none, or only pass one on.

use crate::prover::model::{Construct, Hazard, Slot, SymbolId, Syntax, Written};

/// These never give `nil`.
const ERROR_MAKERS: [&str; 3] = ["errors.Errorf", "errors.New", "fmt.Errorf"];

pub fn outcomes(result: &str) -> Option<(&str, String)> {
    let success = if result == "error" { "" } else { result.strip_prefix('(')?.strip_suffix(",error)")? };
    Some((success, "error".to_owned()))
}

fn variable(node: &Syntax) -> Option<SymbolId> {
    if let Construct::Local(id, _) = node.construct { Some(id) } else { None }
}

fn is_nil(code: Written, node: &Syntax) -> bool {
    node.text(code) == "nil" && variable(node).is_none()
}

fn returned<'s>(code: Written, statement: &'s Syntax) -> Vec<&'s Syntax> {
    let is_a_value = |part: &&Syntax| part.slot == Slot::Value && statement.construct == Construct::Return;
    match statement.children.iter().find(is_a_value) {
        Some(list) if list.construct == Construct::List => {
            list.children.iter().filter(|child| child.keyword(code) != ",").collect()
        }
        value => value.into_iter().collect(),
    }
}

/// For a node that has its construct.
pub fn describe(code: Written, node: &mut Syntax) {
    if node.is("if_statement") {
        return describe_test(code, node);
    }
    let makes_an_error = |value: &Syntax| {
        let callee = value.children.first().filter(|_| value.construct == Construct::Call);
        callee.is_some_and(|it| it.construct == Construct::Reference && ERROR_MAKERS.contains(&it.text(code)))
    };
    node.hazard = match returned(code, node).as_slice() {
        [only] if is_nil(code, only) => Some(Hazard::Succeeds),
        [.., last] if makes_an_error(last) => Some(Hazard::Fails),
        _ => node.hazard,
    };
}

/// `if err != nil { return err }`, perhaps with a statement before the condition.
fn describe_test(code: Written, test: &mut Syntax) {
    let Some(place) = test.children.iter().position(|child| child.construct == Construct::Block) else {
        return;
    };
    let Some(([_, head @ .., condition], [block, otherwise @ ..])) =
        test.children.split_at_mut_checked(place)
    else {
        return;
    };
    let (error, exit) = match (condition.children.as_slice(), block.children.as_mut_slice()) {
        ([error, sign, nil], [_, exit, _]) if sign.keyword(code) == "!=" && is_nil(code, nil) => {
            (variable(error), exit)
        }
        _ => return,
    };
    let values = returned(code, exit);
    let Some((_, others)) =
        values.split_last().filter(|(last, _)| error.is_some() && variable(last) == error)
    else {
        return;
    };
    let is_fixed = |value: &&Syntax| is_nil(code, value) || matches!(value.construct, Construct::Literal(_));
    let is_its_declaration = |first: &Syntax| match first.children.as_slice() {
        [name, sign, _] => variable(name) == error && sign.keyword(code) == ":=",
        _ => false,
    };
    if !others.iter().all(is_fixed) {
        return;
    }
    let forwards = otherwise.is_empty() && head.first().is_some_and(is_its_declaration);
    exit.hazard = Some(Hazard::Fails);
    test.hazard = forwards.then_some(Hazard::Forwards);
}
