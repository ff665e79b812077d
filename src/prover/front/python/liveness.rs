//! Which variables flow into and out of a run of statements.

use std::collections::BTreeSet;

use super::classify;
use super::grammar::{field, is_comprehension, is_import, kind, parts, sole_expression};
use super::outliner::{is_docstring, is_first_statement};
use super::scopes::{Access, Level, Scope, access};
use crate::prover::front::syntax::Node;

type Names = BTreeSet<String>;

/// These see the frame that they are called in.
const FRAME_READERS: [&[u8]; 8] =
    [b"locals", b"vars", b"eval", b"exec", b"dir", b"_getframe", b"currentframe", b"breakpoint"];

pub struct Flow {
    pub inputs: Names,
    pub outputs: Names,
    pub awaits: bool,
}

fn is_closure(node: Node) -> bool {
    matches!(
        node.kind(),
        kind::function_definition | kind::lambda | kind::class_definition | kind::generator_expression
    )
}

fn is_loop(node: Node) -> bool {
    matches!(node.kind(), kind::for_statement | kind::while_statement)
}

/// Whether an identifier is a comprehension's own variable.
fn is_comprehension_variable(name: Node) -> bool {
    name.ancestors().filter(|outer| is_comprehension(*outer)).any(|outer| {
        let first_iterable = parts(outer)
            .find(|part| part.is(kind::for_in_clause))
            .and_then(|clause| clause.field(field::right));
        Scope::of_comprehension(outer).assigns(&name.text())
            && !first_iterable.is_some_and(|iterable| iterable.contains(name))
    })
}

fn reads(node: Node) -> impl Iterator<Item = Node> {
    let is_read =
        |name: &Node| name.is(kind::identifier) && matches!(access(*name), Access::Read | Access::Update);
    node.descendants().filter(is_read).filter(|name| !is_comprehension_variable(*name))
}

fn assigned<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Names {
    Scope::of(Level::Function, nodes).assigned.into_iter().collect()
}

/// Walks `statements`, adding to `bound` what is certain to be assigned, and to `exposed` what may
/// be read before that.
fn walk<'a>(statements: impl IntoIterator<Item = Node<'a>>, bound: &mut Names, exposed: &mut Names) {
    for statement in statements {
        let mut expose = |node: Node, bound: &Names| {
            exposed
                .extend(reads(node).map(|name| name.text().into_owned()).filter(|name| !bound.contains(name)))
        };
        match statement.kind() {
            kind::if_statement => {
                let clauses: Vec<Node> = [statement]
                    .into_iter()
                    .chain(parts(statement).filter(|part| part.role() == field::alternative))
                    .collect();
                clauses
                    .iter()
                    .filter_map(|clause| clause.field(field::condition))
                    .for_each(|condition| expose(condition, bound));
                let mut on_every_path =
                    (!clauses.iter().any(|clause| clause.is(kind::else_clause))).then(|| bound.clone());
                for block in
                    clauses.iter().filter_map(|clause| parts(*clause).find(|part| part.is(kind::block)))
                {
                    let mut branch = bound.clone();
                    walk(parts(block), &mut branch, exposed);
                    on_every_path = Some(on_every_path.map_or(branch.clone(), |names| &names & &branch));
                }
                *bound = on_every_path.unwrap_or_default();
            }
            kind::for_statement | kind::while_statement | kind::with_statement => {
                let (body, rest): (Vec<Node>, Vec<Node>) =
                    parts(statement).partition(|part| part.role() == field::body);
                rest.iter().for_each(|part| expose(*part, bound));
                let mut inside = &*bound | &header_targets(statement);
                walk(body.into_iter().flat_map(parts), &mut inside, exposed);
                // A loop's body may not run, and `suppress` may cut one short.
                if statement.is(kind::with_statement)
                    && !rest
                        .iter()
                        .any(|part| part.text().contains("suppress") || part.text().contains("raises"))
                {
                    *bound = inside;
                }
            }
            _ => {
                expose(statement, bound);
                let assignment = sole_expression(statement)
                    .filter(|node| node.is(kind::assignment) && node.field(field::right).is_some());
                bound.extend(assigned(assignment.and_then(|node| node.field(field::left))));
            }
        }
    }
}

fn header_targets(statement: Node) -> Names {
    let aliases = parts(statement)
        .filter(|part| part.is(kind::with_clause))
        .flat_map(Node::descendants)
        .filter(|node| node.is(kind::as_pattern_target));
    assigned(statement.field(field::left).into_iter().chain(aliases))
}

/// What is certain to be assigned when `node` is reached.
fn bound_at(function: Node, node: Node) -> Names {
    let mut bound = assigned(function.field(field::parameters));
    let lineage: Vec<Node> =
        [node].into_iter().chain(node.ancestors()).take_while(|outer| *outer != function).collect();
    for inner in lineage.into_iter().rev() {
        match inner.parent() {
            Some(block) if block.is(kind::block) => walk(
                parts(block).take_while(|earlier| earlier.end() <= inner.start()),
                &mut bound,
                &mut Names::new(),
            ),
            Some(statement) if inner.role() == field::body && statement != function => {
                bound.extend(header_targets(statement))
            }
            _ => {}
        }
    }
    bound
}

/// `None` if the block cannot safely run in a frame of its own.
pub fn of_block(function: Node, block: &[Node]) -> Option<Flow> {
    let (first, last) = (*block.first()?, *block.last()?);
    let is_inside = |node: Node| node.start() >= first.start() && node.end() <= last.end();
    let around: Vec<Node> = first.ancestors().take_while(|outer| *outer != function).collect();
    let inside = || block.iter().flat_map(|statement| statement.descendants());
    let crosses = |node: Node| match node.kind() {
        kind::return_statement | kind::yield_expression => true,
        kind::break_statement | kind::continue_statement => !node.ancestors().any(|body| {
            body.role() == field::body
                && body.parent().is_some_and(|outer| is_loop(outer) && is_inside(outer))
        }),
        _ => is_import(node) || matches!(node.kind(), kind::function_definition | kind::class_definition),
    };
    let sees_the_frame = |node: Node| {
        matches!(node.kind(), kind::global_statement | kind::nonlocal_statement | kind::delete_statement)
            || (node.is(kind::identifier) && FRAME_READERS.contains(&node.bytes()))
    };
    if inside().any(crosses)
        || function.descendants().any(sees_the_frame)
        || around.iter().any(|outer| is_closure(*outer))
        || !block.iter().all(|statement| classify::ignores_its_class(*statement))
        || (is_docstring(first) && is_first_statement(first))
    {
        return None;
    }

    let scope = Scope::of_function(function);
    let (written, mut bound, mut exposed) = (assigned(block.iter().copied()), Names::new(), Names::new());
    walk(block.iter().copied(), &mut bound, &mut exposed);
    exposed.retain(|name| scope.assigns(name));
    // A closure shares its variables with the frame that made it.
    let assigned_outside = |name: &str| {
        function.descendants().any(|node| {
            node.is(kind::identifier)
                && node.text() == name
                && !is_inside(node)
                && matches!(access(node), Access::Write | Access::Update)
                && !node.ancestors().any(|outer| outer.is(kind::parameters))
        })
    };
    for closure in function.descendants().skip(1).filter(|node| is_closure(*node)) {
        let is_consumed_at_once = closure.is(kind::generator_expression)
            && closure.parent().and_then(|call| call.field(field::function)).is_some_and(|callee| {
                matches!(
                    callee.bytes(),
                    b"sum"
                        | b"any"
                        | b"all"
                        | b"min"
                        | b"max"
                        | b"list"
                        | b"set"
                        | b"tuple"
                        | b"dict"
                        | b"sorted"
                )
            });
        let is_shared = |name: Node| {
            if is_inside(closure) {
                assigned_outside(&name.text())
                    || (written.contains(&*name.text()) && around.iter().any(|outer| is_loop(*outer)))
            } else {
                written.contains(&*name.text())
            }
        };
        if !is_consumed_at_once && reads(closure).any(is_shared) {
            return None;
        }
    }

    let mut live = Names::new();
    for inner in [last].into_iter().chain(around.iter().copied()) {
        let following = inner.parent().into_iter().flat_map(parts).filter(|next| next.start() >= inner.end());
        walk(following, &mut Names::new(), &mut live);
        // In a loop, what comes before the block also comes after it.
        if is_loop(inner) {
            walk([inner], &mut Names::new(), &mut live);
        }
    }
    let outputs = &written & &live;
    let inputs = &exposed | &(&outputs - &bound);
    // A handler would no longer see what the block had assigned when it raised.
    let may_be_caught =
        around.iter().any(|outer| matches!(outer.kind(), kind::try_statement | kind::with_statement));
    let is_unbound_by_a_handler =
        function.descendants().filter(|node| node.is(kind::except_clause)).any(|clause| {
            !assigned(parts(clause).filter(|part| !part.is(kind::block))).is_disjoint(&(&inputs | &outputs))
        });
    let is_sound = inputs.is_subset(&bound_at(function, first))
        && (outputs.is_empty() || !may_be_caught)
        && !is_unbound_by_a_handler;
    let awaits = inside().any(|node| node.is(kind::await_expression) || node.is("async"));
    is_sound.then_some(Flow { inputs, outputs, awaits })
}
