//! Where the variable of a pattern is in scope, which follows the flow of control.

use super::grammar::{field, kind, parts};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::child;
use crate::prover::model::Span;

#[derive(Default)]
pub struct Reach {
    pub certain: Vec<Span>,
    /// Whether it is in scope here depends on constants or on jumps, which are not followed.
    pub possible: Option<Span>,
}

/// Whether a statement can complete normally. `None` if that is not plain.
fn completes(statement: Node) -> Option<bool> {
    match statement.kind() {
        kind::return_statement
        | kind::throw_statement
        | kind::break_statement
        | kind::continue_statement
        | kind::yield_statement => Some(false),
        kind::block | kind::synchronized_statement => parts(statement).last().map_or(Some(true), completes),
        kind::if_statement => {
            let branch = |name: &str| statement.field(name).map_or(Some(true), completes);
            match (branch(field::consequence), branch(field::alternative)) {
                (Some(true), _) | (_, Some(true)) => Some(true),
                (one, other) => one.and(other),
            }
        }
        kind::while_statement
        | kind::do_statement
        | kind::for_statement
        | kind::labeled_statement
        | kind::switch_expression
        | kind::try_statement
        | kind::try_with_resources_statement => None,
        _ => Some(true),
    }
}

/// The statements after this one in its block.
fn following(statement: Node) -> Option<Span> {
    let block = statement.ancestors().find(|outer| !outer.is(kind::labeled_statement))?;
    let is_a_list =
        matches!(block.kind(), kind::block | kind::constructor_body | kind::switch_block_statement_group);
    is_a_list.then(|| statement.end()..block.end())
}

impl Reach {
    /// Of the variable that `name` declares in an `instanceof` or a `case`.
    pub fn of(name: Node) -> Self {
        let mut reach = Self::default();
        match name
            .ancestors()
            .find(|outer| matches!(outer.kind(), kind::instanceof_expression | kind::switch_label))
        {
            Some(label) if label.is(kind::switch_label) => {
                reach.certain.extend(label.parent().map(|case| name.end()..case.end()));
            }
            Some(test) => reach.follow(test),
            None => {}
        }
        reach
    }

    /// Goes outwards for as long as the value of the expression shows that the test held.
    fn follow(&mut self, mut expression: Node) {
        let mut value = true;
        while let Some(outer) = expression.parent() {
            let operator = outer.field(field::operator).map_or("", Node::kind);
            let branch =
                |is_first: bool| outer.field(if is_first { field::consequence } else { field::alternative });
            let is_condition = expression.role() == field::condition;
            match outer.kind() {
                kind::parenthesized_expression => {}
                kind::unary_expression if operator == "!" => value = !value,
                kind::binary_expression if operator == if value { "&&" } else { "||" } => {
                    self.certain.push(expression.end()..outer.end());
                }
                kind::ternary_expression if is_condition => {
                    return self.certain.extend(branch(value).map(Node::span));
                }
                kind::guard if value => {
                    return self.certain.extend(outer.ancestors().nth(1).map(|case| outer.end()..case.end()));
                }
                kind::if_statement => {
                    self.certain.extend(branch(value).map(Node::span));
                    let [matched, other] =
                        [value, !value].map(|which| branch(which).map_or(Some(true), completes));
                    return match (matched, other) {
                        (Some(false), _) | (_, Some(true)) => {}
                        (Some(true), Some(false)) => self.after(outer, true),
                        _ => self.after(outer, false),
                    };
                }
                kind::while_statement | kind::for_statement if is_condition && value => {
                    return self.certain.push(expression.end()..outer.end());
                }
                kind::while_statement | kind::for_statement | kind::do_statement
                    if is_condition && !value =>
                {
                    return self
                        .after(outer, !outer.descendants().any(|inner| inner.is(kind::break_statement)));
                }
                _ => return,
            }
            expression = outer;
        }
    }

    fn after(&mut self, statement: Node, is_certain: bool) {
        // A jump to a label can leave the statement without the test having held.
        if is_certain && statement.parent().is_some_and(|outer| !outer.is(kind::labeled_statement)) {
            self.certain.extend(following(statement));
        } else {
            self.possible = following(statement);
        }
    }
}

/// The name that a node declares as a pattern's variable.
pub fn variable(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        kind::instanceof_expression => node.field(field::name),
        kind::type_pattern | kind::record_pattern_component => child(node, kind::identifier),
        _ => None,
    }
}
