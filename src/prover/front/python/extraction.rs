//! Finds blocks that became functions, and checks what the tokens cannot: the signature, the call
//! and the `return`. This is trusted, since those are then left out of the outline.

use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;

use super::forms::with_syntax;
use super::grammar::{dotted, field, has_comment, kind, parts, sole_expression, without_brackets};
use super::liveness;
use super::outliner::is_docstring;
use crate::prover::front::syntax::Node;
use crate::prover::model::{File, ItemRef, Kind, Span};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Changed;
use crate::prover::words::qualified_words;

/// An annotation of the new function is evaluated but compared with nothing, so it must be harmless.
const HARMLESS_TYPES: [&str; 13] = [
    "None",
    "bool",
    "bytes",
    "complex",
    "dict",
    "float",
    "frozenset",
    "int",
    "list",
    "object",
    "set",
    "str",
    "tuple",
];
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
    borrowed_annotations: Vec<(String, String)>,
    body: Span,
    /// Each statement and comment of the body, without white space.
    texts: Vec<Vec<u8>>,
}

pub fn find(before: &Changed, after: &Changed) -> Vec<Extraction> {
    let functions = after
        .files
        .iter()
        .flat_map(File::all_items)
        .filter(|item| item.kind == Kind::Function && !item.is_unparsed);
    let is_new = |item: &ItemRef| {
        let name = item.word().to_owned();
        let mentions = |file: &Rc<File>| {
            file.items
                .iter()
                .flat_map(|item| &item.references)
                .any(|reference| reference.path.contains(&name))
        };
        !before.files.iter().any(|file| {
            file.items_named(&name).next().is_some() || file.imports_named(&name).next().is_some()
        }) && !before.files.iter().any(mentions)
    };
    let known: BTreeSet<&str> =
        before.files.iter().flat_map(|file| file.top_level_names()).map(|name| name.as_str()).collect();
    let unknown = functions.filter(|item| !item.binds.iter().any(|name| known.contains(name.as_str())));
    unknown
        .take(MOST_CANDIDATES)
        .filter(is_new)
        .filter_map(|function| examine(function, before, after))
        .collect()
}

/// The statements and comments of a function's body.
pub fn body_of(function: Node) -> Vec<Node> {
    let colon = function.children().find(|child| child.is(":")).map_or(0, Node::end);
    let after_colon = function.children().filter(|child| child.start() >= colon);
    after_colon
        .flat_map(|child| if child.is(kind::block) { child.children().collect() } else { vec![child] })
        .collect()
}

fn squeezed(node: Node) -> Vec<u8> {
    node.bytes()
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace() && !b"(),".contains(byte))
        .collect()
}

/// The names of `a` or `a, b`.
fn plain_names(node: Node) -> Option<Vec<String>> {
    let node = without_brackets(node);
    let is_tuple =
        matches!(node.kind(), kind::tuple | kind::expression_list | kind::pattern_list | kind::tuple_pattern)
            && parts(node).count() > 1;
    let nodes: Vec<Node> = if is_tuple { parts(node).collect() } else { vec![node] };
    nodes.into_iter().map(|name| name.is(kind::identifier).then(|| name.text().into_owned())).collect()
}

fn examine(function: ItemRef, before: &Changed, after: &Changed) -> Option<Extraction> {
    let name = function.binds.first()?.word.clone();
    let mut callers = after.files.iter().flat_map(File::all_items).flat_map(|item| {
        let calls = item.references.iter().filter(|reference| reference.path.last() == Some(&name));
        calls.map(|reference| (item.clone(), reference.offset)).collect::<Vec<_>>()
    });
    let (caller, offset) =
        callers.next().filter(|(caller, _)| *caller != function && callers.next().is_none())?;
    let old_file = before.files.iter().find(|file| file.path == caller.file.path)?;
    let old_caller =
        old_file.all_items().find(|item| item.full_name() == caller.full_name() && !item.is_unparsed)?;

    let definition = |root: Node, item: &ItemRef, work: &mut dyn FnMut(Node)| {
        root.descendants()
            .find(|node| node.is(kind::function_definition) && item.span.contains(&node.start()))
            .map(work)
    };
    let (mut signature, mut block) = (None, None);
    with_syntax(&function.file, |root| {
        definition(root, &function, &mut |node| signature = read_signature(node))
    })?;
    let signature = signature?;
    let call = with_syntax(&caller.file, |root| read_call(root, offset, &signature))?;
    let is_imported_above = |name: &String| {
        function
            .file
            .imports_named(name)
            .any(|index| function.file.imports[index].span.end < function.span.start)
    };
    let mut words = signature
        .borrowed_annotations
        .iter()
        .flat_map(|(_, text)| qualified_words(text.as_bytes(), 0..text.len(), "."));
    let is_beside_its_caller = function.file.path == caller.file.path
        && (function.span.start > caller.span.start
            || words
                .all(|(_, path)| is_imported_above(&path[0]) || HARMLESS_TYPES.contains(&path[0].as_str())));
    with_syntax(old_file, |root| {
        definition(root, &old_caller, &mut |node| {
            block = find_block(node, &signature, is_beside_its_caller || has_lazy_annotations(&function.file))
        })
    })?;
    Some(Extraction {
        name,
        caller_path: caller.file.path.clone(),
        block: block?,
        call,
        function,
        body: signature.body,
    })
}

fn has_lazy_annotations(file: &File) -> bool {
    file.imports.iter().any(|import| import.source == "from __future__ import annotations")
}

fn read_signature(function: Node) -> Option<Signature> {
    let is_harmless = |annotation: Node| {
        let words = qualified_words(annotation.bytes(), 0..annotation.bytes().len(), ".");
        words.iter().all(|(_, path)| HARMLESS_TYPES.contains(&path.join(".").as_str()))
            && !annotation.bytes().contains_str("(")
            && !["None[", "bool[", "bytes[", "complex[", "float[", "int[", "object[", "str["]
                .iter()
                .any(|bad| annotation.bytes().contains_str(bad))
    };
    let list = function.field(field::parameters).filter(|list| !has_comment(*list))?;
    let is_plain = !function.parent()?.is(kind::decorated_definition)
        && function.field(field::type_parameters).is_none();
    if !is_plain
        || parts(list).last().is_some_and(|last| last.bytes() == b"*")
        || !function.field(field::return_type).is_none_or(is_harmless)
    {
        return None;
    }
    let (mut parameters, mut borrowed_annotations) = (Vec::new(), Vec::new());
    for parameter in parts(list).filter(|parameter| parameter.bytes() != b"*") {
        let name = if parameter.is(kind::typed_parameter) { parts(parameter).next()? } else { parameter };
        let name = name.is(kind::identifier).then(|| name.text().into_owned())?;
        let annotation = parameter.field(field::annotation).filter(|annotation| !is_harmless(*annotation));
        borrowed_annotations
            .extend(annotation.map(|annotation| (name.clone(), annotation.text().into_owned())));
        parameters.push(name);
    }
    let mut nodes = body_of(function);
    if nodes.first().is_some_and(|first| is_docstring(*first)) {
        nodes.remove(0);
    }
    let results = match nodes.pop_if(|last| last.is(kind::return_statement)) {
        Some(last) if has_comment(last) => return None,
        Some(last) => plain_names(parts(last).next()?)?,
        None => Vec::new(),
    };
    Some(Signature {
        is_async: function.bytes().starts_with(b"async"),
        keyword_only_from: parts(list)
            .position(|parameter| parameter.bytes() == b"*")
            .unwrap_or(parameters.len()),
        parameters,
        results,
        borrowed_annotations,
        body: nodes.first()?.start()..nodes.last()?.end(),
        texts: nodes.into_iter().map(squeezed).collect(),
    })
}

/// The statement around the callee at `offset`, if it passes each parameter the variable of that
/// name, and assigns each result to the variable of that name.
fn read_call(root: Node, offset: usize, signature: &Signature) -> Option<Span> {
    let call = root.descendants().filter(|node| node.is(kind::call) && node.start() == offset).last()?;
    dotted(call.field(field::function)?)?;
    let value = if signature.is_async {
        call.parent().filter(|parent| parent.is(kind::await_expression))?
    } else {
        call
    };
    let statement = value
        .ancestors()
        .find(|node| node.is(kind::expression_statement))
        .filter(|statement| !has_comment(*statement))?;
    let whole = sole_expression(statement)?;
    let targets = match whole.kind() {
        kind::assignment
            if without_brackets(whole.field(field::right)?) == value
                && whole.field(field::annotation).is_none() =>
        {
            plain_names(whole.field(field::left)?)?
        }
        _ => (whole == value).then(Vec::new)?,
    };
    let arguments: Vec<Node> =
        parts(call.field(field::arguments).filter(|list| list.is(kind::argument_list))?).collect();
    let positional = arguments.iter().take_while(|argument| argument.is(kind::identifier)).count();
    let keyword = |argument: &Node| {
        let (name, value) = (argument.field(field::name)?, argument.field(field::value)?);
        (argument.is(kind::keyword_argument) && name.bytes() == value.bytes())
            .then(|| name.text().into_owned())
    };
    let keywords = arguments[positional..].iter().map(keyword).collect::<Option<BTreeSet<_>>>()?;
    let holds = targets == signature.results
        && arguments.len() == signature.parameters.len()
        && positional <= signature.keyword_only_from
        && arguments
            .iter()
            .zip(&signature.parameters)
            .take(positional)
            .all(|(argument, name)| argument.bytes() == name.as_bytes())
        && keywords == signature.parameters[positional..].iter().cloned().collect();
    holds.then(|| statement.span())
}

/// The run of statements in `caller` that reads like the body and has exactly its signature.
fn find_block(caller: Node, signature: &Signature, may_borrow_annotations: bool) -> Option<Span> {
    let is_annotated = |(name, annotation): &(String, String)| {
        caller.field(field::parameters).into_iter().flat_map(parts).any(|parameter| {
            parts(parameter).next().is_some_and(|first| first.text() == *name)
                && parameter.field(field::annotation).is_some_and(|own| own.text() == *annotation)
        })
    };
    if !signature.borrowed_annotations.iter().all(|borrowed| may_borrow_annotations && is_annotated(borrowed))
    {
        return None;
    }
    caller.descendants().filter(|node| node.is(kind::block)).find_map(|block| {
        let nodes: Vec<Node> = block.children().collect();
        let texts: Vec<Vec<u8>> = nodes.iter().copied().map(squeezed).collect();
        let start = texts.windows(signature.texts.len()).position(|window| window == signature.texts)?;
        let run = &nodes[start..start + signature.texts.len()];
        let flow = liveness::of_block(caller, run)?;
        let as_set = |names: &[String]| names.iter().cloned().collect::<BTreeSet<_>>();
        let is_exact = flow.inputs == as_set(&signature.parameters)
            && flow.outputs == as_set(&signature.results)
            && flow.inputs.len() == signature.parameters.len();
        (is_exact && flow.awaits == signature.is_async).then(|| run[0].start()..run[run.len() - 1].end())
    })
}
