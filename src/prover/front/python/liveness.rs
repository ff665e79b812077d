//! Which variables flow into and out of a run of statements.

use std::collections::BTreeSet;

use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::classify;
use super::effects::is_among;
use super::scopes::{Level, Scope, Usage, is_bound_here, usage};
use super::shapes::{
    COMPREHENSIONS, DEFINITIONS, IMPORTS, assignment, callee, is_docstring_of_a_definition, last_name,
    parameters,
};
use super::syntax::Node;

type Names = BTreeSet<String>;

/// These see the frame that they are called in.
const FRAME_READERS: [&str; 8] =
    ["locals", "vars", "eval", "exec", "dir", "_getframe", "currentframe", "breakpoint"];
/// These have finished with a generator when they return.
const CONSUMERS: [&str; 10] = ["sum", "any", "all", "min", "max", "list", "set", "tuple", "dict", "sorted"];
/// In the names of functions whose results do something when they are collected.
const RESOURCES: &str = "open temp socket mmap lock connect pool executor task future sharedmemory";
/// They give a way to an object that does not keep it alive.
const WEAK_HOLDS: &str = "addressof data_ptr fileno finalize id proxy ref";
const CLOSURES: [Is; 4] = [Is::StmtFunctionDef, Is::ExprLambda, Is::StmtClassDef, Is::ExprGenerator];
const LOOPS: [Is; 2] = [Is::StmtFor, Is::StmtWhile];

pub struct Flow {
    pub inputs: Names,
    pub outputs: Names,
    pub awaits: bool,
}

/// Whether a name is a comprehension's own variable.
fn is_comprehension_variable(name: Node) -> bool {
    name.ancestors().filter(|outer| outer.is_any(&COMPREHENSIONS)).any(|outer| {
        let first_iterable = outer.child(Is::Comprehension).and_then(|clause| clause.children().nth(1));
        Scope::of_comprehension(outer).assigns(&name.word())
            && !first_iterable.is_some_and(|iterable| iterable.contains(name))
    })
}

fn reads(node: Node) -> impl Iterator<Item = String> {
    let is_read = |name: &Node| name.is(Is::ExprName) && usage(*name) != Some(Usage::Write);
    let names = node.descendants().filter(is_read).filter(|name| !is_comprehension_variable(*name));
    names.map(|name| name.word().into_owned())
}

fn assigned<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Names {
    Scope::of(Level::Function, nodes).names().collect()
}

/// Walks `statements`, adding to `bound` what is certain to be assigned, and to `exposed` what may
/// be read before that.
fn walk<'a>(statements: impl IntoIterator<Item = Node<'a>>, bound: &mut Names, exposed: &mut Names) {
    for statement in statements {
        let mut expose =
            |node: Node, bound: &Names| exposed.extend(reads(node).filter(|name| !bound.contains(name)));
        match statement.kind() {
            Some(Is::StmtIf) => {
                let others = statement.children().filter(|part| part.is(Is::ElifElseClause));
                let clauses: Vec<Node> = [statement].into_iter().chain(others).collect();
                let tests: Vec<Node> = clauses
                    .iter()
                    .filter_map(|clause| clause.first())
                    .filter(|test| !test.is_block())
                    .collect();
                tests.iter().for_each(|test| expose(*test, bound));
                let mut on_every_path = (tests.len() == clauses.len()).then(|| bound.clone());
                for block in clauses.iter().filter_map(|clause| clause.body()) {
                    let mut branch = bound.clone();
                    walk(block.children(), &mut branch, exposed);
                    on_every_path = Some(on_every_path.map_or(branch.clone(), |names| &names & &branch));
                }
                *bound = on_every_path.unwrap_or_default();
            }
            Some(Is::StmtFor | Is::StmtWhile | Is::StmtWith) => {
                let body = statement.body();
                let rest = || statement.children().filter(|part| Some(*part) != body);
                rest().for_each(|part| expose(part, bound));
                let mut inside = &*bound | &header_targets(statement);
                walk(body.into_iter().flat_map(Node::children), &mut inside, exposed);
                // A loop's body may not run, and a context manager may swallow an error that cuts its body short.
                if statement.is(Is::StmtWith) {
                    let earlier = assigned_before(statement);
                    inside.retain(|name| !earlier.contains(name));
                    bound.extend(inside.into_iter().chain(header_targets(statement)));
                }
            }
            _ => {
                expose(statement, bound);
                if let Some((targets, Some(_))) = assignment(statement) {
                    bound.extend(assigned(targets));
                }
            }
        }
    }
}

fn assigned_before(statement: Node) -> Names {
    let function = statement.ancestors().find(|outer| outer.is(Is::StmtFunctionDef));
    let earlier = function.into_iter().flat_map(Node::descendants).take_while(|node| *node != statement);
    earlier.filter(|node| is_bound_here(*node)).map(|name| name.word().into_owned()).collect()
}

/// Whether a value may have to outlive the last use of its variable, as an open file must its descriptor.
fn may_hold_a_resource(node: Node, outputs: &Names) -> bool {
    let is_dropped = |target: &Node| target.is(Is::ExprName) && !outputs.contains(&*target.word());
    let is_a_resource = |maker: Node| {
        let name = last_name(maker).to_lowercase();
        RESOURCES.split(' ').any(|part| name.contains(part))
    };
    let is_a_weak_hold = callee(node).is_some_and(|function| is_among(WEAK_HOLDS, &last_name(function)));
    is_a_weak_hold
        || assignment(node).is_some_and(|(targets, value)| {
            targets.iter().any(is_dropped) && value.and_then(callee).is_some_and(is_a_resource)
        })
}

fn header_targets(statement: Node) -> Names {
    let items = statement.children().filter(|part| part.is(Is::WithItem));
    let aliases = items.filter_map(|item| item.children().nth(1));
    assigned(statement.first().filter(|_| statement.is(Is::StmtFor)).into_iter().chain(aliases))
}

/// What is certain to be assigned when `node` is reached.
fn bound_at(function: Node, node: Node) -> Names {
    let mut bound = assigned(parameters(function).filter_map(Node::first));
    let lineage: Vec<Node> =
        [node].into_iter().chain(node.ancestors()).take_while(|outer| *outer != function).collect();
    for inner in lineage.into_iter().rev() {
        match inner.parent() {
            Some(block) if block.is_block() => {
                walk(block.children().take_while(|earlier| *earlier != inner), &mut bound, &mut Names::new());
            }
            Some(statement) if statement.body() == Some(inner) => bound.extend(header_targets(statement)),
            _ => {}
        }
    }
    bound
}

fn awaits(node: Node) -> bool {
    match node.ast() {
        Some(Ast::StmtFor(statement)) => statement.is_async,
        Some(Ast::StmtWith(statement)) => statement.is_async,
        Some(Ast::Comprehension(clause)) => clause.is_async,
        _ => node.is(Is::ExprAwait),
    }
}

fn sees_the_frame(node: Node) -> bool {
    node.is_any(&[Is::StmtGlobal, Is::StmtNonlocal, Is::StmtDelete])
        || (!node.is(Is::Identifier) && FRAME_READERS.contains(&&*last_name(node)))
}

/// `None` if the block cannot safely run in a frame of its own.
pub fn of_block(function: Node, block: &[Node]) -> Option<Flow> {
    let (first, last) = (*block.first()?, *block.last()?);
    let is_inside = |node: Node| node.start() >= first.start() && node.end() <= last.end();
    let around: Vec<Node> = first.ancestors().take_while(|outer| *outer != function).collect();
    let is_within = |kinds: &[Is]| around.iter().any(|outer| outer.is_any(kinds));
    let inside = || block.iter().flat_map(|statement| statement.descendants());
    let is_body_of_an_inner_loop = |body: Node| {
        body.parent()
            .is_some_and(|outer| outer.is_any(&LOOPS) && outer.body() == Some(body) && is_inside(outer))
    };
    let crosses = |node: Node| match node.kind() {
        Some(Is::StmtReturn | Is::ExprYield | Is::ExprYieldFrom) => true,
        Some(Is::StmtBreak | Is::StmtContinue) => !node.ancestors().any(is_body_of_an_inner_loop),
        _ => node.is_any(&IMPORTS) || node.is_any(&DEFINITIONS),
    };
    if inside().any(crosses)
        || function.descendants().any(sees_the_frame)
        || is_within(&CLOSURES)
        || !block.iter().all(|statement| classify::ignores_its_class(*statement))
        || is_docstring_of_a_definition(first)
    {
        return None;
    }

    let scope = Scope::of_function(function);
    let (written, mut bound, mut exposed) = (assigned(block.iter().copied()), Names::new(), Names::new());
    walk(block.iter().copied(), &mut bound, &mut exposed);
    exposed.retain(|name| scope.assigns(name));
    // A closure shares its variables with the frame that made it.
    let is_assigned_outside =
        |node: &Node| is_bound_here(*node) && !is_inside(*node) && !node.is_in(Is::Parameter);
    let assigned_outside = assigned(function.descendants().filter(is_assigned_outside));
    for closure in function.descendants().skip(1).filter(|node| node.is_any(&CLOSURES)) {
        let consumer = closure.ancestors().nth(1).filter(|_| closure.is_in(Is::Arguments)).and_then(callee);
        let is_consumed_at_once = closure.is(Is::ExprGenerator)
            && closure.parent().is_some_and(|list| list.children().count() == 1)
            && consumer.is_some_and(|name| CONSUMERS.contains(&&*name.word()));
        let is_shared = |name: String| match is_inside(closure) {
            true => assigned_outside.contains(&name) || (written.contains(&name) && is_within(&LOOPS)),
            false => written.contains(&name),
        };
        if !is_consumed_at_once && reads(closure).any(is_shared) {
            return None;
        }
    }

    let mut live = Names::new();
    for inner in [last].into_iter().chain(around.iter().copied()) {
        let following =
            inner.parent().into_iter().flat_map(Node::children).filter(|next| next.start() >= inner.end());
        walk(following, &mut Names::new(), &mut live);
        // In a loop, what comes before the block also comes after it.
        if inner.is_any(&LOOPS) {
            walk([inner], &mut Names::new(), &mut live);
        }
    }
    let outputs = &written & &live;
    let inputs = &exposed | &(&outputs - &bound);
    // A handler would no longer see what the block had assigned when it raised.
    let may_be_caught = is_within(&[Is::StmtTry, Is::StmtWith]);
    let handlers = function.descendants().filter(|node| node.is(Is::ExceptHandlerExceptHandler));
    let unbound_by_handlers = assigned(handlers.filter_map(|handler| handler.child(Is::Identifier)));
    let is_sound = inputs.is_subset(&bound_at(function, first))
        && (outputs.is_empty() || !may_be_caught)
        && !inside().any(|node| may_hold_a_resource(node, &outputs))
        && unbound_by_handlers.is_disjoint(&(&inputs | &outputs));
    is_sound.then(|| Flow { inputs, outputs, awaits: inside().any(awaits) })
}
