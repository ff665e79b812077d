//! The imports that TypeScript drops, since nothing needs their names when the program runs.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, ImportDeclarationSpecifier, MethodDefinition, TSModuleReference, TSType};
use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::DEFAULT;
use super::lookup::{Lookup, is_a_type};
use crate::prover::model::{Binding, Dependence, Kind, Load, Namespace, Timing};
use crate::prover::project::node::Request;
use crate::prover::words::word_spans;

/// What a name means to the compiler where it stands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Position {
    #[default]
    Code,
    /// Code in the head of a member that has decorators.
    Decorated,
    /// Its rest parameter, whose metadata is the type of an element.
    DecoratedRest,
    Type,
    Doubtful(Dependence),
}

/// A local name, and the export that it stands for unless that is the whole module.
type Imported<'a> = (&'a str, Option<String>);

#[derive(Default)]
pub struct Erasure<'a> {
    /// Of each open node.
    positions: Vec<Position>,
    /// The constructors of the classes that have decorators.
    decorated: FxHashSet<Span>,
    /// The latest name that is asked for a member.
    selected: Span,
    values: FxHashSet<&'a str>,
    doubtful: FxHashMap<&'a str, FxHashSet<Dependence>>,
    /// By the index of their loads.
    imports: Vec<(usize, Vec<Imported<'a>>)>,
    relays: Vec<(usize, Vec<String>)>,
}

fn imported<'a>(specifier: &ImportDeclarationSpecifier<'a>) -> Option<Imported<'a>> {
    let export = match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type() => return None,
        ImportDeclarationSpecifier::ImportSpecifier(named) => Some(named.imported.name().to_string()),
        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some(DEFAULT.to_owned()),
        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
    };
    Some((specifier.local().name.as_str(), export))
}

impl<'a> Erasure<'a> {
    fn is_decorated(&self, method: &MethodDefinition) -> bool {
        !method.decorators.is_empty()
            || self.decorated.contains(&method.span)
            || method.value.params.items.iter().any(|it| !it.decorators.is_empty())
    }

    fn position_in(&self, kind: AstKind, outer: Position) -> Position {
        const METADATA: Position = Position::Doubtful(Dependence::Metadata);
        const NULLABLE: Position = Position::Doubtful(Dependence::NullableMetadata);
        match kind {
            _ if outer == Position::Type => outer,
            AstKind::TSTypeAnnotation(_) if outer == Position::Decorated => METADATA,
            AstKind::FormalParameterRest(_) if outer == Position::Decorated => Position::DecoratedRest,
            AstKind::TSTypeAnnotation(_) if outer == Position::DecoratedRest => outer,
            AstKind::TSArrayType(_) if outer == Position::DecoratedRest => METADATA,
            AstKind::TSUnionType(union) if outer == METADATA => {
                let is_nullish =
                    |it: &&TSType| matches!(it, TSType::TSNullKeyword(_) | TSType::TSUndefinedKeyword(_));
                match union.types.iter().filter(|it| !is_nullish(it)).count() {
                    1 if union.types.len() == 1 => outer,
                    1 => NULLABLE,
                    _ => Position::Type,
                }
            }
            AstKind::IdentifierReference(_)
            | AstKind::TSParenthesizedType(_)
            | AstKind::TSQualifiedName(_)
            | AstKind::TSTypeReference(_)
                if outer == METADATA || outer == NULLABLE =>
            {
                outer
            }
            _ if outer == METADATA || outer == NULLABLE => Position::Type,
            AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeReference(_)
            | AstKind::TSTypeQuery(_)
            | AstKind::TSInterfaceDeclaration(_)
            | AstKind::TSTypeAliasDeclaration(_)
            | AstKind::TSClassImplements(_) => Position::Type,
            AstKind::TSTypeParameterInstantiation(_) => Position::Type,
            AstKind::ExportNamedDeclaration(list) if list.export_kind.is_type() => Position::Type,
            AstKind::ExportSpecifier(named) if named.export_kind.is_type() => Position::Type,
            AstKind::Class(class) if class.declare => Position::Type,
            AstKind::ExportSpecifier(_) | AstKind::TSImportEqualsDeclaration(_) => {
                Position::Doubtful(Dependence::Value)
            }
            AstKind::TSEnumMember(_) => Position::Doubtful(Dependence::Constant),
            AstKind::MethodDefinition(method) if self.is_decorated(method) => Position::Decorated,
            AstKind::PropertyDefinition(field) if !field.decorators.is_empty() => Position::Decorated,
            AstKind::AccessorProperty(field) if !field.decorators.is_empty() => Position::Decorated,
            AstKind::FunctionBody(_) | AstKind::ArrowFunctionExpression(_) => Position::Code,
            _ => outer,
        }
    }

    /// `next_load` is the index that the node's load gets, if it has one.
    pub fn enter(&mut self, kind: AstKind<'a>, next_load: usize) {
        let position = self.position_in(kind, self.positions.last().copied().unwrap_or_default());
        self.positions.push(position);
        match kind {
            AstKind::Class(class) if !class.decorators.is_empty() => {
                let constructors = class
                    .body
                    .body
                    .iter()
                    .filter(|it| it.method_definition_kind().is_some_and(|it| it.is_constructor()));
                self.decorated.extend(constructors.map(oxc_span::GetSpan::span));
            }
            AstKind::StaticMemberExpression(member) if let Expression::Identifier(name) = &member.object => {
                self.selected = name.span;
            }
            AstKind::IdentifierReference(name) => {
                let may_be_an_enum = self.selected == name.span && name.name.starts_with(char::is_uppercase);
                let usage = match position {
                    Position::Type => return,
                    Position::Doubtful(usage) => usage,
                    _ if may_be_an_enum => Dependence::Value,
                    _ => return self.values.extend([name.name.as_str()]),
                };
                self.doubtful.entry(name.name.as_str()).or_default().insert(usage);
            }
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => self.values.extend(["React", "h", "jsx"]),
            AstKind::ImportDeclaration(import) if let Some(specifiers) = &import.specifiers => {
                self.imports.push((next_load, specifiers.iter().filter_map(imported).collect()));
            }
            AstKind::TSImportEqualsDeclaration(import)
                if matches!(import.module_reference, TSModuleReference::ExternalModuleReference(_)) =>
            {
                self.imports.push((next_load, vec![(import.id.name.as_str(), None)]));
            }
            AstKind::ExportDeclaration(export) if let Some(name) = export.declaration.id() => {
                self.values.insert(name.name.as_str());
            }
            AstKind::ExportFromDeclaration(export) => {
                let named = export.specifiers.iter().filter(|it| !it.export_kind.is_type());
                self.relays.push((next_load, named.map(|it| it.local.name().to_string()).collect()));
            }
            _ => {}
        }
    }

    pub fn leave(&mut self) {
        self.positions.pop();
    }

    /// `None` if one of the names is needed, whatever it is.
    fn doubts_about(&self, names: &[Imported]) -> Option<Vec<(String, Dependence)>> {
        let mut doubts = Vec::new();
        for (local, export) in names {
            (!self.values.contains(local)).then_some(())?;
            for usage in self.doubtful.get(local).into_iter().flatten() {
                doubts.push((export.clone()?, *usage));
            }
        }
        Some(doubts)
    }

    /// Each load that may be dropped is also there as a load of types.
    pub fn mark(&self, loads: &mut Vec<Load>) {
        let imports =
            self.imports.iter().filter_map(|(index, names)| Some((*index, self.doubts_about(names)?)));
        let relays = (self.relays.iter()).map(|(index, names)| {
            (*index, names.iter().map(|name| (name.clone(), Dependence::Value)).collect())
        });
        for (index, doubts) in imports.chain(relays) {
            if let Some(load) = loads.get_mut(index).filter(|load| load.timing == Timing::Load) {
                let for_types = Load { timing: Timing::Never, ..load.clone() };
                load.is_erasable_but_for = Some(doubts);
                loads.push(for_types);
            }
        }
    }
}

/// An interface, an alias, or a namespace of those.
pub fn is_only_a_type(binding: &Binding) -> bool {
    is_a_type(binding)
        || binding
            .item()
            .is_some_and(|it| it.kind == Kind::Statement && it.is_hoisted && it.has_token("namespace"))
}

/// Whether the compiler drops a load of the file at `path`.
pub fn is_erased(lookup: &Lookup, path: &str, load: &Load) -> bool {
    let Some(doubts) = &load.is_erasable_but_for else { return false };
    let settings = lookup.project().settings(path);
    // It saves an outline of each file that a barrel passes on.
    let is_plainly_a_value = |name: &str| {
        let places = lookup.places(path, &load.source, Request::Import);
        let mut texts = places.iter().filter_map(|place| lookup.side.bytes(place.path()?));
        texts.any(|text| {
            word_spans(&text, name).filter_map(|at| text.get(..at.start)).any(|lead| {
                says!(lead, r"(?-u)(^|\n)export (abstract class|async function|class|const|function|let) $")
            })
        })
    };
    let is_needed = |(name, usage): &(String, Dependence)| {
        let is_inlined = |binding: &Binding| {
            let is_constant = binding.item().is_some_and(|it| {
                it.kind == Kind::Enum && (*usage == Dependence::Constant || it.has_token("const"))
            });
            is_constant && !settings.is_on("isolatedModules")
        };
        let meaning = || {
            lookup.query(Namespace::Any).in_module(
                path,
                &load.source,
                std::slice::from_ref(name),
                Request::Import,
            )
        };
        let is_emitted = match usage {
            Dependence::Metadata => settings.is_on("emitDecoratorMetadata"),
            Dependence::NullableMetadata => {
                settings.is_on("emitDecoratorMetadata")
                    && !settings.flag("strictNullChecks").unwrap_or(settings.is_on("strict"))
            }
            Dependence::Value | Dependence::Constant => true,
        };
        is_emitted
            && (is_plainly_a_value(name) || !meaning().iter().all(|it| is_only_a_type(it) || is_inlined(it)))
    };
    !settings.keeps_imports() && !doubts.iter().any(is_needed)
}
