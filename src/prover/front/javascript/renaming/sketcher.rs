//! Makes the sketch of a JavaScript or TypeScript file.

use std::collections::BTreeMap;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind, TSMethodSignatureKind};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use super::values::{
    annotation_of, around, bound_to, container_of, declared, local_of, named_by, value, word_of,
};
use super::{messages, probes};
use crate::prover::front::javascript::handling::callee_of;
use crate::prover::front::javascript::linkage::{DEFAULT, WHOLE, assigned_export};
use crate::prover::front::javascript::parsing;
use crate::prover::front::javascript::syntax::{Node, Syntax};
use crate::prover::front::objects::{
    Access, Call, Class, Function, Loose, Make, Member, Probe, Sight, Sketch, Value,
};
use crate::prover::model::{File, Kind};
use crate::prover::paths;
use crate::prover::project::node::{is_declaration_file, is_typescript};

#[derive(Default)]
struct Sketcher {
    sketch: Sketch,
    classes: BTreeMap<usize, Class>,
}

/// Runs `work` on the file's tree, if it has one.
pub fn with_tree<T>(file: &File, work: impl FnOnce(Node) -> T) -> Option<T> {
    let dialect = match paths::extension(&file.path) {
        _ if is_declaration_file(&file.path) => SourceType::d_ts(),
        "tsx" => SourceType::tsx(),
        _ if is_typescript(&file.path) => SourceType::ts(),
        _ => SourceType::jsx(),
    };
    let parse = || {
        let arena = Allocator::default();
        let (parsed, _) = parsing::parse_around_errors(&arena, &file.source, dialect).ok()?;
        let syntax =
            Syntax::new(SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic);
        Some(work(syntax.root()))
    };
    parsing::with_room_for(&file.source, parse).ok()?
}

pub fn sketch(file: &File) -> Sketch {
    let draw = |root: Node| {
        let mut sketcher = Sketcher::default();
        root.descendants().for_each(|node| sketcher.node(node));
        let classes = sketcher.classes.into_iter().map(|(start, class)| (start, Rc::new(class)));
        Sketch { classes: classes.collect(), ..sketcher.sketch }
    };
    with_tree(file, draw).unwrap_or_default()
}

fn decorators(node: Node) -> Vec<Value> {
    let own = node.children().filter(|part| matches!(part.kind(), AstKind::Decorator(_)));
    own.filter_map(|it| it.children().next()).map(|it| value(callee_of(it).unwrap_or(it))).collect()
}

/// Its own, or that of the variable which it is the value of.
fn name_of(node: Node) -> String {
    let is_a_name = |it: &Node| matches!(it.kind(), AstKind::BindingIdentifier(_));
    let outer = node.with_wrappers().parent();
    let variable = outer.children().next().filter(|_| matches!(outer.kind(), AstKind::VariableDeclarator(_)));
    node.children().chain(variable).find(is_a_name).and_then(word_of).unwrap_or_default()
}

/// The type that an object literal is said to have.
fn type_of(literal: Node) -> Option<Node> {
    let outer = literal.parent();
    match outer.kind() {
        AstKind::TSSatisfiesExpression(_) => outer.children().next_back(),
        AstKind::ParenthesizedExpression(_) => type_of(outer),
        AstKind::ReturnStatement(_) => annotation_of(around(outer).find(|it| it.is_function())?),
        _ => annotation_of(outer),
    }
}

/// Where the word of a name starts.
fn start_of(name: Node) -> usize {
    name.start() + usize::from(matches!(name.kind(), AstKind::PrivateIdentifier(_)))
}

impl Sketcher {
    fn node(&mut self, node: Node) {
        let (at, probe) = (node.start(), probes::sight(node));
        self.sketch.probes.extend(probe.map(|(sight, subject)| Probe {
            at,
            sight,
            subject,
            is_for_a_message: messages::is_in_a_message(node),
            is_test_output: false,
            test: None,
        }));
        match node.kind() {
            AstKind::Class(_) => self.class(node, Make::Class),
            AstKind::TSInterfaceDeclaration(_) | AstKind::TSTypeLiteral(_) => {
                self.class(node, Make::Interface)
            }
            AstKind::ObjectExpression(_) => self.class(node, Make::Literal),
            AstKind::TSEnumDeclaration(_) => self.class(node, Make::Enum),
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => self.function(node),
            AstKind::CallExpression(_) | AstKind::NewExpression(_) | AstKind::JSXOpeningElement(_) => {
                self.call(node)
            }
            AstKind::BindingIdentifier(_) => self.binding(node),
            AstKind::ComputedMemberExpression(_) if node.is_assigned() => self.store(node),
            AstKind::IdentifierReference(_) if node.is_assigned() => self.assign(node, bound_to(node)),
            AstKind::IdentifierName(_) | AstKind::PrivateIdentifier(_) | AstKind::JSXIdentifier(_) => {
                self.name(node)
            }
            AstKind::StringLiteral(_) | AstKind::TemplateElement(_) if messages::is_a_message(node) => {
                self.sketch.messages.push(node.span());
            }
            AstKind::ExportDefaultDeclaration(_) => {
                self.sketch.globals.entry(DEFAULT.to_owned()).or_default().extend(node.children().map(value));
            }
            // What a rest pattern leaves is a copy.
            AstKind::ObjectPattern(own) if own.rest.is_some() => {
                self.sketch.probes.push(Probe {
                    at,
                    sight: Sight::Stored,
                    is_for_a_message: false,
                    is_test_output: false,
                    test: None,
                    subject: Value::Either(bound_to(node)),
                });
            }
            _ => {}
        }
        let has_a_name = match node.kind() {
            AstKind::Function(own) => own.is_expression() && own.id.is_some(),
            kind => matches!(
                kind,
                AstKind::IdentifierReference(_)
                    | AstKind::StaticMemberExpression(_)
                    | AstKind::ThisExpression(_)
            ),
        };
        if let Some(taker) = has_a_name.then(|| probes::taker_of(node)).flatten() {
            self.sketch.loose.push(Loose { at, value: value(node), taker });
        }
        if let Some((name, own)) =
            assigned_export(node).filter(|_| matches!(node.parent().kind(), AstKind::Program(_)))
        {
            let found = node.descendants().find(|it| it.is(own));
            self.sketch.globals.entry(name.to_owned()).or_default().extend(found.map(value));
        }
    }

    fn class(&mut self, node: Node, make: Make) {
        let base = |part: Node| match (part.kind(), node.kind()) {
            (AstKind::TSClassImplements(_) | AstKind::TSInterfaceHeritage(_), _) => Some(named_by(part)),
            (_, AstKind::Class(own)) if own.heritage.as_ref().is_some_and(|it| part.is(&it.expression)) => {
                Some(value(part))
            }
            _ => None,
        };
        let bases = match make {
            Make::Literal => type_of(node).map(named_by).into_iter().collect(),
            _ => node.children().filter_map(base).collect(),
        };
        let (span, word, decorators) = (node.span(), name_of(node), decorators(node));
        self.classes.insert(node.start(), Class { make, span, word, bases, decorators, members: Vec::new() });
    }

    fn function(&mut self, node: Node) {
        let (is_deferred, expression) = match node.kind() {
            AstKind::Function(own) => (own.r#async || own.generator, None),
            AstKind::ArrowFunctionExpression(own) => (
                own.r#async,
                node.children().next_back().filter(|it| !matches!(it.kind(), AstKind::FunctionBody(_))),
            ),
            _ => return,
        };
        let is_its_return = |it: &Node| {
            matches!(it.kind(), AstKind::ReturnStatement(_))
                && around(*it).find(|it| it.is_function()) == Some(node)
        };
        let returned = node.descendants().filter(is_its_return).filter_map(|it| it.children().next());
        let result = match annotation_of(node) {
            _ if is_deferred => Value::Unknown,
            Some(written) => declared(written),
            None => match returned.chain(expression).map(value).collect::<Vec<_>>() {
                values if values.is_empty() => Value::Unknown,
                values => Value::Either(values),
            },
        };
        let function = Function { span: node.span(), word: name_of(node), result, ..Function::default() };
        self.sketch.functions.insert(node.start(), Rc::new(function));
    }

    fn call(&mut self, node: Node) {
        let mut parts = node.children().filter(|part| !part.is_erased());
        let callee = parts.next().map(value).unwrap_or_default();
        let given = |part: Node| match part.kind() {
            AstKind::JSXAttribute(own) => {
                part.children().next_back().filter(|_| own.value.is_some()).map(value)
            }
            _ => Some(value(part)),
        };
        let arguments = parts.filter_map(given).map(|value| (None, value)).collect();
        self.sketch.calls.push(Call { at: node.start(), callee, arguments, is_spread: false });
    }

    /// To assign to a member or an element of something outside hands the value to it.
    fn store(&mut self, target: Node) {
        let (at, callee) = (target.start(), target.children().next().map(value).unwrap_or_default());
        let arguments = bound_to(target).into_iter().map(|value| (Some(at), value)).collect();
        self.sketch.calls.push(Call { at, callee, arguments, is_spread: false });
    }

    fn assign(&mut self, name: Node, values: Vec<Value>) {
        match local_of(name) {
            Some(at) => self.sketch.variables.entry(at).or_default().extend(values),
            None => self.sketch.globals.entry(word_of(name).unwrap_or_default()).or_default().extend(values),
        }
    }

    fn binding(&mut self, name: Node) {
        let (values, outer) = (bound_to(name), name.parent());
        let own = values.iter().find(|it| matches!(it, Value::Function(_) | Value::Class(_)));
        self.sketch.declared.extend(own.map(|own| (name.start(), own.clone())));
        if name.local().is_none() {
            self.sketch.definitions.insert(name.start(), Kind::Variable);
        }
        if matches!(outer.kind(), AstKind::FormalParameter(own) if own.has_modifier()) {
            let class = container_of(outer.parent().parent().parent()).start();
            self.add_member(class, name, Kind::Field, values.clone(), decorators(outer));
        }
        self.assign(name, values);
    }

    fn add_member(
        &mut self,
        class: usize,
        name: Node,
        kind: Kind,
        values: Vec<Value>,
        decorators: Vec<Value>,
    ) {
        let (at, word) = (start_of(name), word_of(name).unwrap_or_default());
        let values = if values.is_empty() { vec![Value::Nothing] } else { values };
        let member = |value| Member {
            at,
            word: word.clone(),
            kind,
            is_assigned: kind == Kind::Field,
            value,
            decorators: decorators.clone(),
        };
        self.classes
            .get_mut(&class)
            .into_iter()
            .for_each(|class| class.members.extend(values.iter().cloned().map(member)));
    }

    /// The name of a member, where it is declared or asked for.
    fn name(&mut self, name: Node) {
        let outer = name.parent();
        let own = || outer.children().next_back().filter(|it| *it != name && !it.is_erased()).map(value);
        let typed = || annotation_of(outer).map(declared);
        let (kind, values): (_, Vec<Value>) = match outer.kind() {
            AstKind::MethodDefinition(it) => match it.kind {
                MethodDefinitionKind::Get => (Kind::Method, own().map(Value::result).into_iter().collect()),
                MethodDefinitionKind::Set => (Kind::Method, Vec::new()),
                _ => (Kind::Method, own().into_iter().collect()),
            },
            AstKind::PropertyDefinition(_) | AstKind::AccessorProperty(_) => {
                (Kind::Field, typed().into_iter().chain(own()).collect())
            }
            AstKind::ObjectProperty(_) if self.export_key(name, outer.parent().parent().parent(), own()) => {
                return;
            }
            AstKind::ObjectProperty(it) if it.kind != PropertyKind::Init => {
                (Kind::Field, vec![Value::Unknown])
            }
            AstKind::ObjectProperty(it) => {
                let mut later = outer.parent().children().filter(|other| other.start() > outer.start());
                let replaced = later
                    .any(|other| matches!(other.kind(), AstKind::SpreadElement(_)))
                    .then_some(Value::Unknown);
                (
                    if it.value.is_function() { Kind::Method } else { Kind::Field },
                    own().into_iter().chain(replaced).collect(),
                )
            }
            AstKind::TSMethodSignature(it) if it.kind == TSMethodSignatureKind::Method => {
                (Kind::Method, vec![Value::Unknown])
            }
            AstKind::TSPropertySignature(_)
                if annotation_of(outer).is_some_and(|it| matches!(it.kind(), AstKind::TSFunctionType(_))) =>
            {
                (Kind::Method, vec![Value::Unknown])
            }
            AstKind::TSPropertySignature(_) | AstKind::TSMethodSignature(_) => {
                (Kind::Field, vec![typed().unwrap_or_default()])
            }
            AstKind::TSEnumMember(_) => (Kind::EnumConstant, vec![Value::Scalar]),
            _ => return self.access(name),
        };
        let parameters = outer.descendants().filter(|it| it.parent().parent().parent() == outer);
        let decorators = [outer].into_iter().chain(parameters).flat_map(decorators).collect();
        self.add_member(container_of(outer).start(), name, kind, values, decorators);
    }

    /// Whether a key is one of `module.exports = { … }`, each of which is a top-level name.
    fn export_key(&mut self, name: Node, statement: Node, own: Option<Value>) -> bool {
        let is_one = assigned_export(statement).is_some_and(|(export, _)| export == WHOLE)
            && matches!(statement.parent().kind(), AstKind::Program(_));
        if is_one {
            self.sketch.definitions.insert(name.start(), Kind::Export);
            self.sketch.declared.extend(own.clone().map(|own| (name.start(), own)));
            // One that only lists a name is an export, which leads to that name.
            let own = own.filter(|it| !matches!(it, Value::Named(..)));
            self.sketch.globals.entry(word_of(name).unwrap_or_default()).or_default().extend(own);
        }
        is_one
    }

    fn access(&mut self, name: Node) {
        let (outer, word) = (name.parent(), word_of(name).unwrap_or_default());
        let owner = outer.children().next().filter(|it| *it != name);
        let receiver = match outer.kind() {
            AstKind::BindingProperty(_) => Value::Either(bound_to(outer.parent())),
            // Its element may be of any maker.
            AstKind::JSXAttribute(_) => return,
            _ => owner.map(value).unwrap_or_default(),
        };
        let is_written = owner.is_some() && outer.is_assigned();
        let is_by_this = owner.is_some_and(|it| matches!(it.kind(), AstKind::ThisExpression(_)));
        let statement = outer.parent().parent();
        match &receiver {
            _ if !is_written => {}
            Value::Instance(class) | Value::Class(class) if is_by_this => {
                self.add_member(*class, name, Kind::Field, bound_to(outer), Vec::new());
            }
            _ if assigned_export(statement).is_some() => {
                self.sketch.definitions.extend([(name.start(), Kind::Export)])
            }
            _ => self.store(outer),
        }
        let is_required = matches!(outer.parent().kind(), AstKind::CallExpression(call) if outer.is(&call.callee) && !call.optional);
        let receiver = match receiver {
            Value::Either(mut only) if only.len() == 1 => only.pop().unwrap_or_default(),
            receiver => receiver,
        };
        self.sketch.accesses.insert(start_of(name), Access { word, receiver, is_written, is_required });
    }
}
