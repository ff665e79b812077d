//! What a statement is, and what it does while its module loads.

use super::grammar::{
    dotted, dotted_text, field, is_import, kind, parts, sole_expression, undecorated, without_brackets,
};
use crate::prover::front::syntax::Node;
use crate::prover::model::{Activity, Copying, Item, Kind, Role};

/// Calls that build an unchanging value from their arguments alone.
const CONSTANT_MAKERS: [&str; 16] = [
    "TypeVar",
    "ParamSpec",
    "TypeVarTuple",
    "NewType",
    "namedtuple",
    "NamedTuple",
    "TypedDict",
    "Enum",
    "compile",
    "frozenset",
    "timedelta",
    "Decimal",
    "Fraction",
    "getLogger",
    "object",
    "auto",
];
/// Calls that may read state, and change none.
const READERS: [&str; 44] = [
    "bool",
    "bytes",
    "dict",
    "float",
    "int",
    "len",
    "list",
    "max",
    "min",
    "range",
    "set",
    "sorted",
    "str",
    "sum",
    "tuple",
    "zip",
    "isinstance",
    "getattr",
    "hasattr",
    "property",
    "defaultdict",
    "OrderedDict",
    "deque",
    "Counter",
    "Lock",
    "RLock",
    "ContextVar",
    "partial",
    "Path",
    "resolve",
    "dirname",
    "abspath",
    "join",
    "getenv",
    "get",
    "format",
    "lower",
    "upper",
    "split",
    "strip",
    "keys",
    "values",
    "items",
    "dedent",
];
/// Describe a field or parameter of the definition that they stand in.
const DESCRIPTORS: [&str; 6] = ["field", "Field", "ConfigDict", "PrivateAttr", "ib", "Factory"];
/// Decorators that only wrap or mark, by their last name or by their first.
const WRAPPERS: [&str; 24] = [
    "staticmethod",
    "classmethod",
    "property",
    "setter",
    "getter",
    "deleter",
    "cached_property",
    "abstractmethod",
    "dataclass",
    "cache",
    "lru_cache",
    "wraps",
    "total_ordering",
    "contextmanager",
    "asynccontextmanager",
    "overload",
    "override",
    "final",
    "runtime_checkable",
    "unique",
    "fixture",
    "patch",
    "jit",
    "no_grad",
];
const WRAPPER_MODULES: [&str; 6] = ["pytest", "unittest", "mock", "attr", "attrs", "typing"];

fn is_pytest_mark(callee: &str) -> bool {
    callee.starts_with("pytest.mark.") || callee == "pytest.param"
}

fn last_name(node: Node) -> String {
    node.field(field::attribute).unwrap_or(node).text().into_owned()
}

pub fn is_immutable_literal(node: Node) -> bool {
    match node.kind() {
        kind::integer
        | kind::float
        | kind::true_literal
        | kind::false_literal
        | kind::none
        | kind::ellipsis => true,
        kind::string => !node.children().any(|part| part.is(kind::interpolation)),
        kind::tuple
        | kind::expression_list
        | kind::parenthesized_expression
        | kind::unary_operator
        | kind::binary_operator
        | kind::concatenated_string => parts(node).all(is_immutable_literal),
        _ => false,
    }
}

/// The most that evaluating `node` does. Function bodies are not evaluated.
fn activity(node: Node) -> Activity {
    let own = match node.kind() {
        kind::block if node.parent().is_some_and(|parent| parent.is(kind::function_definition)) => {
            return Activity::Inert;
        }
        kind::lambda | kind::annotation => return Activity::Inert,
        kind::decorator => {
            let Some(expression) = parts(node).next() else { return Activity::Registers };
            let callee = expression.field(field::function).unwrap_or(expression);
            let first =
                dotted(callee).and_then(|names| Some(names.first()?.text().into_owned())).unwrap_or_default();
            let is_wrapper =
                WRAPPERS.contains(&last_name(callee).as_str()) || WRAPPER_MODULES.contains(&first.as_str());
            let arguments =
                expression.field(field::arguments).map_or(Activity::Inert, activity).min(Activity::Reads);
            return if is_wrapper { arguments } else { Activity::Registers };
        }
        kind::call => node.field(field::function).map_or(Activity::Computes, |callee| {
            match last_name(callee).as_str() {
                name if CONSTANT_MAKERS.contains(&name)
                    || DESCRIPTORS.contains(&name)
                    || is_pytest_mark(&callee.text()) =>
                {
                    Activity::Inert
                }
                name if READERS.contains(&name) && (name != "get" || callee.text().contains("environ")) => {
                    Activity::Reads
                }
                _ => Activity::Computes,
            }
        }),
        kind::await_expression | kind::yield_expression | kind::named_expression => Activity::Computes,
        // Unless it is called, or is a base class, a member is state that a statement could set.
        kind::attribute | kind::subscript
            if !node
                .ancestors()
                .take(3)
                .chain([node])
                .any(|outer| matches!(outer.role(), field::function | field::superclasses)) =>
        {
            Activity::Reads
        }
        _ => Activity::Inert,
    };
    node.children().map(activity).fold(own, Activity::max)
}

/// The value of `a = b = value`, if every target is made of plain names.
fn assigned_value(statement: Node) -> Option<Option<Node>> {
    let mut node = sole_expression(statement).filter(|node| node.is(kind::assignment))?;
    while node.is(kind::assignment) {
        if node
            .field(field::left)?
            .descendants()
            .any(|part| matches!(part.kind(), kind::attribute | kind::subscript))
        {
            return None;
        }
        let Some(right) = node.field(field::right) else { return Some(None) };
        node = right;
    }
    Some(Some(without_brackets(node)))
}

fn is_module_logger(value: Node) -> bool {
    let callee = value.field(field::function).map(last_name).unwrap_or_default();
    matches!(callee.as_str(), "getLogger" | "get_logger" | "init_logger")
        && value
            .field(field::arguments)
            .is_some_and(|arguments| parts(arguments).map(Node::bytes).eq([b"__name__"]))
}

/// An `if` or `try` that does nothing but import, and set flags or fallbacks.
fn is_conditional_import(statement: Node) -> bool {
    let is_plain = |inner: Node| {
        is_import(inner)
            || matches!(inner.kind(), kind::pass_statement | kind::if_statement | kind::try_statement)
            || assigned_value(inner).flatten().is_some_and(is_immutable_literal)
    };
    matches!(statement.kind(), kind::if_statement | kind::try_statement)
        && statement.descendants().any(is_import)
        && statement.descendants().filter(|node| node.is(kind::block)).flat_map(parts).all(is_plain)
        && activity(statement) <= Activity::Reads
}

/// An enum builds its members while it is being defined.
fn runs_its_own_methods(class: Node) -> bool {
    let mut names = class
        .field(field::body)
        .into_iter()
        .flat_map(parts)
        .filter_map(|member| undecorated(member).field(field::name));
    class
        .field(field::superclasses)
        .is_some_and(|bases| bases.text().contains("Enum") || bases.text().contains("Flag"))
        && names.any(|name| matches!(name.bytes(), b"__init__" | b"__new__" | b"_generate_next_value_"))
}

/// Whether a function would mean the same inside a class and outside one.
pub fn ignores_its_class(function: Node) -> bool {
    let is_special = |name: &[u8]| {
        matches!(name, b"super" | b"__class__") || (name.starts_with(b"__") && !name.ends_with(b"__"))
    };
    !function.field(field::name).is_some_and(|name| name.bytes().starts_with(b"__"))
        && !function.descendants().any(|node| node.is(kind::identifier) && is_special(node.bytes()))
}

/// The `@staticmethod` that alone ties a method to its class.
pub fn static_decorator(statement: Node) -> Option<Node> {
    let first = parts(statement).next().filter(|first| first.is(kind::decorator))?;
    let is_static = parts(first).next().and_then(dotted_text).is_some_and(|name| name == "staticmethod");
    (is_static && undecorated(statement).is(kind::function_definition) && ignores_its_class(statement))
        .then_some(first)
}

/// An item with everything but its names, span and tokens.
pub fn describe(statement: Node, in_class: bool) -> Item {
    let definition = undecorated(statement);
    let item = |role: Role, kind: Kind, activity: Activity| Item { role, kind, activity, ..Item::default() };
    // Definitions may be reordered even if their defaults or fields call something.
    let defining = || match activity(statement) {
        Activity::Computes
            if parts(statement)
                .any(|part| part.is(kind::decorator) && activity(part) == Activity::Registers) =>
        {
            Activity::Registers
        }
        Activity::Computes => Activity::Reads,
        Activity::Registers if definition == statement => Activity::Reads,
        other => other,
    };
    match definition.kind() {
        kind::function_definition if !in_class => item(
            if ignores_its_class(definition) { Role::Standalone } else { Role::Definition },
            Kind::Function,
            defining(),
        ),
        kind::function_definition
            if static_decorator(statement).is_some() && ignores_its_class(definition) =>
        {
            item(Role::Standalone, Kind::StaticMethod, defining())
        }
        kind::function_definition => item(Role::Definition, Kind::Method, defining()),
        kind::class_definition => Item {
            is_plain_container: definition == statement && definition.field(field::superclasses).is_none(),
            ..item(
                Role::Definition,
                Kind::Class,
                if runs_its_own_methods(definition) { Activity::Computes } else { defining() },
            )
        },
        _ if in_class => Item {
            is_variable: !assigned_value(statement).flatten().is_some_and(is_immutable_literal),
            ..item(Role::Field, Kind::Field, activity(statement))
        },
        kind::type_alias_statement => item(Role::Definition, Kind::TypeAlias, Activity::Inert),
        _ if is_conditional_import(statement) => Item {
            copying: Copying::PerFile,
            ..item(Role::Definition, Kind::ConditionalImport, Activity::Reads)
        },
        _ => match assigned_value(statement) {
            None if sole_expression(statement).is_some_and(is_immutable_literal) => {
                item(Role::Statement, Kind::String, Activity::Inert)
            }
            None => Item { is_variable: true, ..item(Role::Statement, Kind::Statement, Activity::Runs) },
            Some(Some(value)) if is_immutable_literal(value) => Item {
                copying: Copying::IntoNewFiles,
                ..item(Role::Definition, Kind::Constant, Activity::Inert)
            },
            Some(Some(value)) if is_module_logger(value) => {
                Item { copying: Copying::PerFile, ..item(Role::Definition, Kind::Logger, Activity::Inert) }
            }
            // It binds nothing, so no other file can import it.
            Some(None) => {
                Item { is_pinned: true, ..item(Role::Definition, Kind::Declaration, Activity::Inert) }
            }
            Some(value) => {
                let maker =
                    value.and_then(|value| value.field(field::function)).map(last_name).unwrap_or_default();
                Item {
                    is_variable: !CONSTANT_MAKERS.contains(&maker.as_str()),
                    ..item(Role::Definition, Kind::Variable, activity(statement))
                }
            }
        },
    }
}
