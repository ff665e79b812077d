//! Finds blocks that became functions, and checks what the tokens cannot: the signature, the call
//! and the `return`. This is trusted, since those are then left out of the outline.

use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::layout::{self, Entry};
use super::shapes::{
    annotation_of, arguments, assignment, callee, dotted, is_lone_string, name_of, parameters,
};
use super::syntax::{Node, Syntax, with_tree};
use super::{imports, liveness};
use crate::prover::model::{File, ItemRef, Kind, Span};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Changed;
use crate::prover::words::qualified_words;

/// An annotation of the new function is evaluated but compared with nothing, so it must be harmless.
const PLAIN_TYPES: [&str; 7] = ["bool", "bytes", "complex", "float", "int", "object", "str"];
const CONTAINER_TYPES: [&str; 5] = ["dict", "frozenset", "list", "set", "tuple"];
/// Each costs a few parses, and a commit with more new functions than this is no extraction.
const MOST_CANDIDATES: usize = 50;

pub struct Extraction {
    pub name: String,
    pub caller_path: TreePath,
    /// In the caller, before and after.
    pub block: Span,
    pub call: Span,
    pub function: ItemRef,
    pub body: Span,
}

/// What a new function says about itself.
struct Signature {
    is_async: bool,
    parameters: Vec<String>,
    keyword_only_from: usize,
    results: Vec<String>,
    /// Annotations that must be those of the caller's parameters of the same names.
    borrowed_annotations: Vec<(String, Vec<u8>)>,
    body: Span,
    /// Each statement and comment of the body, without white space.
    texts: Vec<Vec<u8>>,
}

pub fn find(before: &Changed, after: &Changed) -> Vec<Extraction> {
    let is_unknown = |item: &ItemRef| !before.files.iter().any(|file| file.binds(item.word()));
    let is_unmentioned =
        |item: &ItemRef| !before.files.iter().flat_map(File::all_items).any(|old| old.mentions(item.word()));
    (after.files.iter().flat_map(File::all_items))
        .filter(|item| item.kind == Kind::Function && !item.is_unparsed && is_unknown(item))
        .take(MOST_CANDIDATES)
        .filter(is_unmentioned)
        .filter_map(|function| examine(function, before, after))
        .collect()
}

fn squeezed(syntax: &Syntax, entries: &[Entry]) -> Vec<Vec<u8>> {
    let matters = |byte: &u8| !byte.is_ascii_whitespace() && !b"(),".contains(byte);
    entries
        .iter()
        .map(|entry| syntax.text(entry.span.clone()).iter().copied().filter(matters).collect())
        .collect()
}

/// The names of `a` or `a, b`.
fn plain_names(node: Node) -> Option<Vec<String>> {
    let is_tuple = node.is(Is::ExprTuple) && node.children().count() > 1;
    let nodes: Vec<Node> = if is_tuple { node.children().collect() } else { vec![node] };
    nodes.into_iter().map(|name| name.is(Is::ExprName).then(|| name.word().into_owned())).collect()
}

/// Runs `work` on the first `def` in an item.
fn with_function<T>(item: &ItemRef, work: impl FnOnce(Node) -> Option<T>) -> Option<T> {
    let is_it = |node: &Node| node.is(Is::StmtFunctionDef) && item.span.contains(&node.start());
    with_tree(&item.file.source, |module| work(module.descendants().find(is_it)?)).ok()?
}

fn examine(function: ItemRef, before: &Changed, after: &Changed) -> Option<Extraction> {
    let name = function.word().to_owned();
    let callers = after.files.iter().flat_map(File::all_items).flat_map(|item| {
        let calls = item.references.iter().filter(|reference| reference.last() == name);
        calls.map(|reference| (item.clone(), reference.offset)).collect::<Vec<_>>()
    });
    let (caller, offset) = callers.exactly_one().ok().filter(|(caller, _)| *caller != function)?;
    let old_file: &Rc<File> = before.files.iter().find(|file| file.path == caller.file.path)?;
    let old_caller =
        old_file.all_items().find(|item| item.full_name() == caller.full_name() && !item.is_unparsed)?;

    let signature = with_function(&function, read_signature)?;
    let call = with_tree(&caller.file.source, |module| read_call(module, offset, &signature)).ok()??;
    let file = &function.file;
    let is_known_above = |name: &String| {
        file.imports_named(name).any(|id| file.imports[id].span.end < function.span.start)
            || ["None"].iter().chain(&PLAIN_TYPES).chain(&CONTAINER_TYPES).any(|known| known == name)
    };
    let mut words =
        signature.borrowed_annotations.iter().flat_map(|(_, text)| qualified_words(text, 0..text.len(), "."));
    let is_beside_its_caller = file.path == caller.file.path
        && (function.span.start > caller.span.start
            || words.all(|(_, path)| path.first().is_some_and(is_known_above)));
    let may_borrow = is_beside_its_caller || file.imports.iter().any(imports::defers_annotations);
    let block = with_function(&old_caller, |node| find_block(node, &signature, may_borrow))?;
    Some(Extraction {
        name,
        caller_path: caller.file.path.clone(),
        block,
        call,
        function,
        body: signature.body,
    })
}

fn is_harmless(annotation: Node) -> bool {
    let is_container = |name: Node| CONTAINER_TYPES.contains(&&*name.word());
    match annotation.ast() {
        Some(Ast::ExprName(_)) => is_container(annotation) || PLAIN_TYPES.contains(&&*annotation.word()),
        Some(Ast::ExprNoneLiteral(_)) => true,
        Some(Ast::ExprEllipsisLiteral(_)) => annotation.is_in(Is::ExprTuple),
        Some(Ast::ExprStringLiteral(_)) => !annotation.is_in(Is::ExprBinOp) && annotation.bytes().is_ascii(),
        Some(Ast::ExprSubscript(_)) => {
            annotation.first().is_some_and(is_container) && annotation.children().all(is_harmless)
        }
        Some(Ast::ExprTuple(_)) => !annotation.is_in(Is::ExprBinOp) && annotation.children().all(is_harmless),
        Some(Ast::ExprBinOp(union)) => {
            union.op.is_bit_or()
                && annotation.children().all(is_harmless)
                && !annotation.children().all(|side| side.is(Is::ExprNoneLiteral))
        }
        _ => false,
    }
}

fn read_signature(function: Node) -> Option<Signature> {
    let (Ast::StmtFunctionDef(definition), block) = (function.ast()?, function.body()?) else { return None };
    let list = &definition.parameters;
    let is_plain = definition.decorator_list.is_empty()
        && definition.type_params.is_none()
        && list.len() == list.args.len() + list.kwonlyargs.len()
        && list.iter_non_variadic_params().all(|parameter| parameter.default.is_none())
        && parameters(function).map(name_of).all_unique()
        && annotation_of(function).is_none_or(is_harmless)
        && !function.syntax.has_comment(function.start()..layout::extent(block).start);
    let borrowed = |parameter: Node| {
        let annotation = annotation_of(parameter).filter(|annotation| !is_harmless(*annotation))?;
        Some((name_of(parameter).into_owned(), annotation.bytes().to_vec()))
    };
    let mut entries = is_plain.then(|| layout::entries(block))?;
    if entries.first()?.statement.is_some_and(|first| is_lone_string(first) && first.bytes().is_utf8()) {
        entries.remove(0);
    }
    let returned = entries.pop_if(|last| last.statement.is_some_and(|last| last.is(Is::StmtReturn)));
    let results = match returned.and_then(|last| last.statement) {
        Some(last) if last.has_comment() => return None,
        Some(last) => plain_names(last.first()?)?,
        None => Vec::new(),
    };
    Some(Signature {
        is_async: definition.is_async,
        keyword_only_from: list.args.len(),
        parameters: parameters(function).map(|parameter| name_of(parameter).into_owned()).collect(),
        results,
        borrowed_annotations: parameters(function).filter_map(borrowed).collect(),
        body: entries.first()?.span.start..entries.last()?.span.end,
        texts: squeezed(function.syntax, &entries),
    })
}

/// The statement around the callee at `offset`, if it passes each parameter the variable of that
/// name, and assigns each result to the variable of that name.
fn read_call(module: Node, offset: usize, signature: &Signature) -> Option<Span> {
    let call = module.descendants().filter(|node| node.is(Is::ExprCall) && node.start() == offset).last()?;
    dotted(callee(call)?)?;
    let value =
        if signature.is_async { call.parent().filter(|parent| parent.is(Is::ExprAwait))? } else { call };
    let statement = value.parent().filter(|statement| !statement.has_comment())?;
    let targets = match statement.kind()? {
        Is::StmtExpr => Vec::new(),
        Is::StmtAssign => plain_names(assignment(statement)?.0.into_iter().exactly_one().ok()?)?,
        _ => return None,
    };
    let positional: Vec<_> =
        arguments(call).take_while(|argument| argument.is(Is::ExprName)).map(Node::word).collect();
    let keyword = |argument: Node| {
        let (name, value) = argument.children().collect_tuple().filter(|_| argument.is(Is::Keyword))?;
        (value.is(Is::ExprName) && name.word() == value.word()).then(|| name.word().into_owned())
    };
    let keywords: BTreeSet<String> =
        arguments(call).skip(positional.len()).map(keyword).collect::<Option<_>>()?;
    let (by_position, by_name) = signature.parameters.split_at_checked(positional.len())?;
    let holds = targets == signature.results
        && arguments(call).count() == signature.parameters.len()
        && positional.len() <= signature.keyword_only_from
        && positional == by_position
        && keywords == by_name.iter().cloned().collect();
    holds.then(|| statement.span())
}

/// The run of statements in `caller` that reads like the body and has exactly its signature.
fn find_block(caller: Node, signature: &Signature, may_borrow_annotations: bool) -> Option<Span> {
    let is_annotated = |(name, annotation): &(String, Vec<u8>)| {
        parameters(caller).any(|parameter| {
            name_of(parameter) == *name
                && annotation_of(parameter).is_some_and(|own| own.bytes() == annotation)
        })
    };
    if !signature.borrowed_annotations.iter().all(|borrowed| may_borrow_annotations && is_annotated(borrowed))
    {
        return None;
    }
    caller.descendants().filter(|node| node.is_block()).find_map(|block| {
        let (entries, length) = (layout::entries(block), signature.texts.len());
        let start =
            squeezed(caller.syntax, &entries).windows(length).position(|window| window == signature.texts)?;
        let run = entries.get(start..start + length)?;
        let statements: Vec<Node> = run.iter().filter_map(|entry| entry.statement).collect();
        let flow = liveness::of_block(caller, &statements)?;
        let as_set = |names: &[String]| names.iter().cloned().collect::<BTreeSet<_>>();
        let is_exact =
            flow.inputs == as_set(&signature.parameters) && flow.outputs == as_set(&signature.results);
        (is_exact && flow.awaits == signature.is_async)
            .then_some(run.first()?.span.start..run.last()?.span.end)
    })
}
