//! What a file loads.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, ImportDeclarationSpecifier, ModuleExportName};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, SourceType};
use rustc_hash::FxHashSet;

use super::erasure::Erasure;
use super::parsing::{self, range};
use super::{jsdoc, loaders, rough};
use crate::prover::model::{Load, Mention, Summary, Timing};

#[derive(Default)]
struct Collector<'a> {
    loads: Vec<Load>,
    /// For each node that is open, whether it is code that runs later.
    open: Vec<bool>,
    deferred: usize,
    statement: usize,
    /// The functions that are called where they stand, and the loads that are awaited.
    immediate: FxHashSet<oxc_span::Span>,
    /// The entries of `module.exports = { … }`, each of which counts as a statement.
    entries: FxHashSet<oxc_span::Span>,
    /// The expression of the latest statement that is nothing else.
    unused: oxc_span::Span,
    erasure: Erasure<'a>,
}

/// What a node has run by the time that it is evaluated, and that would otherwise run later.
fn run_at_once<'a>(kind: AstKind<'a>) -> Option<&'a Expression<'a>> {
    let callee = match kind {
        AstKind::AwaitExpression(wait) => return Some(wait.argument.get_inner_expression()),
        AstKind::CallExpression(call) => call.callee.get_inner_expression(),
        AstKind::NewExpression(call) => call.callee.get_inner_expression(),
        _ => return None,
    };
    match callee {
        Expression::StaticMemberExpression(member) if matches!(&*member.property.name, "call" | "apply") => {
            Some(member.object.get_inner_expression())
        }
        _ => Some(callee),
    }
}

fn is_deferred(kind: AstKind) -> bool {
    match kind {
        AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => true,
        AstKind::PropertyDefinition(field) => !field.r#static,
        AstKind::AccessorProperty(field) => !field.r#static,
        _ => false,
    }
}

/// `None` for what may be the whole module, as the default of a CommonJS one is.
fn member(name: &ModuleExportName) -> Option<String> {
    Some(name.name().to_string()).filter(|name| name != "default")
}

fn taken(specifier: &ImportDeclarationSpecifier) -> Option<String> {
    match specifier {
        ImportDeclarationSpecifier::ImportSpecifier(named) => member(&named.imported),
        _ => None,
    }
}

impl<'a> Visit<'a> for Collector<'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        if let AstKind::ExpressionStatement(statement) = kind {
            self.unused = statement.expression.span();
        }
        self.erasure.enter(kind, self.loads.len());
        let is_later = is_deferred(kind) && !self.immediate.contains(&kind.span());
        self.open.push(is_later);
        self.deferred += usize::from(is_later);
        if self.deferred == 0 {
            self.immediate.extend(run_at_once(kind).map(GetSpan::span));
        }
        if self.open.len() == 2 || self.entries.contains(&kind.span()) {
            self.statement = kind.span().start as usize;
        }
        if let (3, AstKind::AssignmentExpression(assignment)) = (self.open.len(), kind)
            && let (Some("exports"), Expression::ObjectExpression(object)) =
                (assignment.left.get_identifier_name(), &assignment.right)
        {
            self.entries.extend(object.properties.iter().map(GetSpan::span));
        }
        for source in loaders::patterns(kind) {
            self.loads.push(Load { offset: self.statement, source, is_embedded: true, ..Load::default() });
        }
        if let Some((module, stubbed)) = loaders::rewiring(kind).as_deref().and_then(<[_]>::split_first) {
            // A key may be relative to the test or to the module, which may be a folder.
            let places =
                |key: &String| [key.clone(), format!("{module}/{key}"), format!("{module}/../{key}")];
            for source in stubbed.iter().flat_map(places).chain([module.clone()]) {
                self.loads.push(Load { offset: self.statement, source, is_legacy: true, ..Load::default() });
            }
        }
        let Some(loading) = loaders::loading(kind) else { return };
        let is_legacy = loading.mention != Mention::Imported;
        let load = Load {
            offset: self.statement,
            source: loading.specifier.to_owned(),
            is_legacy,
            is_for_effect: match kind {
                AstKind::ImportDeclaration(import) => import.specifiers.is_none(),
                _ => loading.gives_the_module && self.unused == kind.span(),
            },
            ..Load::default()
        };
        // An import runs before all of its file's own code.
        let hoisted = |is_type: bool| Load {
            offset: 0,
            timing: if is_type { Timing::Never } else { Timing::Load },
            ..load.clone()
        };
        self.loads.push(match kind {
            AstKind::ImportDeclaration(import) => {
                let members: Option<_> = import.specifiers.iter().flatten().map(taken).collect();
                Load { members: members.unwrap_or_default(), ..hoisted(import.import_kind.is_type()) }
            }
            AstKind::ExportFromDeclaration(export) => {
                let members: Option<_> = export.specifiers.iter().map(|named| member(&named.local)).collect();
                Load { members: members.unwrap_or_default(), ..hoisted(export.export_kind.is_type()) }
            }
            AstKind::ExportAllDeclaration(export) => {
                Load { is_glob: export.exported.is_none(), ..hoisted(export.export_kind.is_type()) }
            }
            AstKind::TSImportType(_) | AstKind::TSExternalModuleDeclaration(_) => {
                Load { timing: Timing::Never, ..load }
            }
            AstKind::TSExternalModuleReference(_) => Load { timing: Timing::Load, ..load },
            _ if loading.gives_the_module
                && self.deferred == 0
                && (is_legacy || self.immediate.contains(&kind.span())) =>
            {
                Load { timing: Timing::Load, ..load }
            }
            _ => load,
        });
    }

    fn leave_node(&mut self, _kind: AstKind<'a>) {
        self.erasure.leave();
        self.deferred -= usize::from(self.open.pop() == Some(true));
    }
}

/// `None` for text that does not parse.
fn parsed_loads(source: &[u8], dialect: SourceType) -> Option<Vec<Load>> {
    let (arena, text) = (Allocator::default(), parsing::readable(source).ok()?);
    let parsed = Some(parsing::parse(&arena, &text, dialect, false)).filter(|parsed| !parsed.panicked)?;
    // A component's markup can pass for JSX, with its script as text.
    if text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
        return None;
    }
    let mut collector = Collector::default();
    collector.visit_program(&parsed.program);
    if dialect.is_typescript() {
        collector.erasure.mark(&mut collector.loads);
    }
    for span in parsed.program.comments.iter().map(|comment| range(comment.span)) {
        let path = source.get(span.clone()).and_then(rough::referenced_path);
        let load = |source| Load {
            offset: span.start,
            source,
            is_embedded: true,
            timing: Timing::Never,
            ..Load::default()
        };
        collector.loads.extend(path.map(|path| load(globset::escape(&path))));
        let types = jsdoc::imports_in(
            source.get(span.clone()).filter(|_| !dialect.is_typescript()).unwrap_or_default(),
        );
        collector.loads.extend(types.iter().filter_map(|path| path.split_first()).map(
            |(specifier, members)| Load {
                members: members.to_vec(),
                is_embedded: false,
                ..load(specifier.clone())
            },
        ));
    }
    Some(collector.loads)
}

fn guessed_loads(source: &[u8]) -> Vec<Load> {
    // Without its NUL bytes, UTF-16 reads as ASCII.
    let text: Vec<u8> = source.iter().copied().filter(|byte| *byte != 0).collect();
    let load = |quoted: rough::Quoted| Load {
        source: quoted.text,
        timing: if quoted.is_loaded { Timing::Load } else { Timing::Call },
        ..Load::default()
    };
    rough::specifiers(&rough::without_examples(&text)).into_iter().map(load).collect()
}

pub fn summarise(source: &[u8], dialect: SourceType) -> Summary {
    // Qt keeps its translations in XML files that end in `.ts`.
    if source.starts_with(b"<?xml") {
        return Summary::default();
    }
    let mut loads = parsing::with_room_for(source, || parsed_loads(source, dialect))
        .ok()
        .flatten()
        .unwrap_or_else(|| guessed_loads(source));
    loads.sort_by_key(|load| load.offset);
    Summary { loads, ..Summary::default() }
}
