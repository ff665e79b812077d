//! What a Go declaration binds, and what it does when the program starts.

use bstr::ByteSlice;

use super::effects::conduct;
use super::grammar::{field, kind};
use super::handling::{callee, moment};
use super::lexer::{lex, unquoted};
use super::summary::{Declared, declared};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{child, fields, squeezed};
use crate::prover::model::{
    Access, Activity, Conduct, Form, Import, Item, Kind, Name, Namespace, Role, Visibility,
};

pub fn is_exported(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

fn access_of(word: &str) -> Access {
    if is_exported(word) { Access::Public } else { Access::Package }
}

/// Of a top-level name, whose first letter a move may change.
pub fn visibility(word: &str, offset: usize) -> Visibility {
    let text = if is_exported(word) { "exported" } else { "unexported" }.to_owned();
    Visibility { name: Name::any(word), access: access_of(word), text, offset, ..Visibility::default() }
}

fn member(word: &str, offset: usize) -> Visibility {
    Visibility {
        name: Name::new(word, Namespace::Member),
        access: access_of(word),
        offset,
        ..Visibility::default()
    }
}

/// The name by which a package is known, if it follows convention.
fn conventional_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

pub fn import(spec: Node) -> Import {
    let source = spec.field(field::path).map(|path| unquoted(path.bytes())).unwrap_or_default();
    let alias = spec.field(field::name).map(Node::text).unwrap_or_default().into_owned();
    let (form, name) = match alias.as_str() {
        "." => (Form::Glob, String::new()),
        "" => (Form::Module, conventional_name(&source).to_owned()),
        _ => (Form::Module, alias.clone()),
    };
    // The embed package is imported only so that its directive works.
    Import {
        form,
        name,
        is_ambient: source == "embed",
        source,
        member: alias,
        is_hoisted: true,
        ..Import::default()
    }
}

fn is_spec(node: &Node) -> bool {
    matches!(node.kind(), kind::var_spec | kind::const_spec | kind::type_spec | kind::type_alias)
}

/// The parts of a `var`, `const` or `type` declaration.
pub fn specs(node: Node) -> Vec<Node> {
    let list = child(node, kind::var_spec_list).unwrap_or(node);
    [node].into_iter().chain(list.children()).filter(is_spec).collect()
}

/// The top-level names that it declares.
pub fn names(node: Node) -> Vec<Node> {
    let function = node.is(kind::function_declaration).then_some(node);
    specs(node).into_iter().chain(function).flat_map(|spec| fields(spec, field::name)).collect()
}

/// With `iota` or a repeated value, a constant means what its place in the group says.
pub fn counts_its_specs(group: Node) -> bool {
    group
        .descendants()
        .any(|node| node.is(kind::iota) || (node.is(kind::const_spec) && node.field(field::value).is_none()))
}

/// Whether the tool chain finds the thing by this exact name.
pub fn is_found_by_name(name: Node) -> bool {
    let word = name.text().to_lowercase();
    let is_shaped_like_a_test = |function: Node| {
        let parameters = child(function, kind::parameter_list).map(squeezed).unwrap_or_default();
        function.is(kind::function_declaration)
            && function.field(field::result).is_none()
            && !parameters.contains(',')
            && ((parameters == "()" && word.starts_with("example")) || parameters.contains("*testing."))
    };
    matches!(word.as_str(), "main" | "init")
        || (["test", "benchmark", "example", "fuzz"].iter().any(|start| word.starts_with(start))
            && name.parent().is_some_and(is_shaped_like_a_test))
}

fn calls_unknown_code(node: Node) -> bool {
    let mut callees = node.descendants().filter_map(callee).filter(|callee| moment(*callee).1 == 0);
    callees.any(|callee| conduct(&callee.text().replace("filepath.", "path/filepath.")) > Conduct::CallsBack)
}

fn definition(kind: Kind, mut binds: Vec<Name>, computes: impl FnOnce() -> bool) -> Item {
    let activity = match kind {
        Kind::Declaration => Activity::Runs,
        Kind::Function if binds == [Name::any("init")] => Activity::Runs,
        Kind::Variable if computes() => Activity::Computes,
        _ => Activity::Inert,
    };
    binds.retain(|name| name.owner.is_some() || !matches!(name.word.as_str(), "_" | "init"));
    Item {
        role: Role::Definition,
        kind,
        binds,
        activity,
        is_variable: kind == Kind::Variable,
        ..Item::default()
    }
}

/// The item for a declaration or a spec, without its tokens.
pub fn item(node: Node) -> Item {
    let kind = match specs(node).as_slice() {
        [only] if only.is(kind::type_alias) => Kind::TypeAlias,
        _ => match node.kind() {
            kind::var_declaration | kind::var_spec => Kind::Variable,
            kind::const_declaration | kind::const_spec => Kind::Constant,
            kind::type_declaration | kind::type_spec => Kind::Type,
            kind::method_declaration => Kind::Method,
            kind::function_declaration => Kind::Function,
            _ => Kind::Declaration,
        },
    };
    let receiver = node
        .field(field::receiver)
        .and_then(|list| list.descendants().find(|part| part.is(kind::type_identifier)));
    let method = (receiver.zip(node.field(field::name)))
        .map(|(receiver, name)| Name::new(name.text(), Namespace::Member).owned_by(receiver.text()));
    let binds = names(node).into_iter().map(|name| Name::any(name.text())).chain(method).collect();
    definition(kind, binds, || calls_unknown_code(node))
}

/// The fields and methods that it declares. Unexported ones cannot be reached from another package.
pub fn members<'a>(node: Node<'a>) -> impl Iterator<Item = Visibility> {
    let members = node.descendants().filter(|part| {
        matches!(part.kind(), kind::field_declaration | kind::method_elem | kind::method_declaration)
    });
    let embedded = |member: Node<'a>| {
        let of_type = member.field(field::of_type).filter(|_| member.field(field::name).is_none())?;
        of_type.descendants().find(|part| part.is(kind::type_identifier))
    };
    members
        .flat_map(move |part| fields(part, field::name).chain(embedded(part)))
        .map(|name| member(&name.text(), name.start()))
}

/// The item for a declaration at `offset` that only the lexer can read.
pub fn unparsed_item(text: &[u8], offset: usize) -> Item {
    let code: Vec<_> = lex(text).filter(|lexeme| !lexeme.is_comment()).collect();
    let texts: Vec<&[u8]> = code.iter().map(|lexeme| lexeme.text).collect();
    let found = declared(code.iter().copied()).unwrap_or_default();
    let words = |wanted: Declared| {
        found.iter().filter(move |(_, what)| *what == wanted).map(|(word, _)| word.to_str_lossy())
    };
    let kind = match texts.as_slice() {
        [b"var", ..] => Kind::Variable,
        [b"const", ..] => Kind::Constant,
        [b"type", ..] => Kind::Type,
        [b"func", b"(", ..] => Kind::Method,
        [b"func", ..] => Kind::Function,
        _ => Kind::Declaration,
    };
    let receiver = code
        .iter()
        .take_while(|lexeme| !matches!(lexeme.text, b")" | b"["))
        .last()
        .filter(|_| kind == Kind::Method);
    let binds = match receiver.zip(words(Declared::Member).next()) {
        Some((receiver, name)) => {
            vec![Name::new(name, Namespace::Member).owned_by(receiver.text.to_str_lossy())]
        }
        None => words(Declared::TopLevel).map(Name::any).collect(),
    };
    let visibilities = words(Declared::Member).map(|word| member(&word, offset)).collect();
    Item { visibilities, ..definition(kind, binds, || true) }
}
