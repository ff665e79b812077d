//! What an item needs of its file and project in order to mean the same.

use super::linkage::STRICT;
use super::lookup::Lookup;
use super::tokens::JSX_FACTORY;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{Form, ItemRef, Kind, Mention, Namespace, Reference, Timing, TokenKind};
use crate::prover::project::node::{Format, is_declaration_file, is_typescript};

pub fn is_jsx(used: &Reference) -> bool {
    used.mention == Mention::Implicit && used.namespace == Namespace::Value && used.first() == JSX_FACTORY
}

/// A type that a decorator may be told of.
pub fn is_metadata(used: &Reference) -> bool {
    used.mention == Mention::Implicit && used.namespace == Namespace::Any
}

/// The compiler's options that change what this item is compiled to.
fn options(lookup: &Lookup, item: &ItemRef) -> Vec<JavaScriptFact> {
    let settings = lookup.project().settings(&item.file.path);
    let has = |word: &str| {
        is_typescript(&item.file.path) && item.texts(TokenKind::Leaf).any(|text| text == word.as_bytes())
    };
    let mut options = Vec::new();
    if item.references.iter().any(is_jsx) {
        let names = ["jsxFactory", "jsxFragmentFactory", "jsxImportSource", "reactNamespace"].into_iter();
        let texts = names.filter_map(|name| Some((name, settings.text(name)?.to_owned())));
        options.extend(texts.filter(|(_, value)| value != "react"));
    }
    if has("@") {
        let flags = ["experimentalDecorators", "emitDecoratorMetadata"].into_iter();
        options.extend(flags.filter(|name| settings.is_on(name)).map(|name| (name, true.to_string())));
    }
    if settings.defines_fields() && has("class") {
        options.push(("useDefineForClassFields", true.to_string()));
    }
    options.into_iter().map(|(name, value)| JavaScriptFact::CompilerOption(name, value)).collect()
}

pub fn of(lookup: &Lookup, item: &ItemRef, is_global: bool) -> Vec<JavaScriptFact> {
    // A suite is nothing but its members, and each of those has its own.
    if item.is_plain_container {
        return Vec::new();
    }
    let (path, module) = (&item.file.path, lookup.module(&item.file));
    let (format, is_typed) = (lookup.project().format(path), is_typescript(path));
    let is_module = module.has_es_syntax || format == Format::Module;
    let uses_meta =
        || item.references.iter().any(|used| used.mention == Mention::OwnPlace && used.last() == "meta");
    // These exist in CommonJS alone, even where TypeScript compiles ES syntax to it.
    let uses_commonjs = || {
        item.references.iter().any(|used| {
            !used.has_specifier()
                && matches!(used.first(), "require" | "__dirname" | "__filename" | "module" | "exports")
        })
    };
    let is_strict = is_module || module.directives.iter().any(|text| text == STRICT);
    let is_always_strict = matches!(item.kind, Kind::Class | Kind::Type | Kind::Member)
        || (item.kind == Kind::Constant
            && item.references.is_empty()
            && !item.has_token("function")
            && !item.has_token("=>"));
    let is_a_type = matches!(item.kind, Kind::Type | Kind::Member);
    let is_exported = || {
        let mut exports = item.file.imports.iter().filter(|import| import.form == Form::Export);
        !is_a_type && exports.any(|export| export.source.is_empty() && item.has_word(&export.member))
    };
    // A compiler may turn either into a use of `Promise`.
    let waits = || {
        item.has_token("async")
            || item.references.iter().any(|it| it.mention == Mention::Imported && it.timing != Timing::Never)
    };
    let facts = [
        (is_strict && !is_always_strict, JavaScriptFact::Directive(STRICT.to_owned())),
        (is_typed, JavaScriptFact::TypeScript),
        (is_module && !is_typed, JavaScriptFact::ModuleSyntax),
        (
            format == Format::Module && (!is_typed || uses_commonjs() || uses_meta()),
            JavaScriptFact::NativeModule,
        ),
        (format == Format::CommonJs && module.has_es_syntax && !is_typed, JavaScriptFact::DeclaredCommonJs),
        (is_declaration_file(path), JavaScriptFact::DeclarationFile),
        (
            module.directives.iter().any(|text| text == "use server") && is_exported(),
            JavaScriptFact::ServerAction,
        ),
        (is_global, JavaScriptFact::GlobalScope),
        (item.is_pinned && item.has_token("declare") && is_exported(), JavaScriptFact::ExportedDeclaration),
        (is_typed && waits() && item.file.binds("Promise"), JavaScriptFact::OwnPromise),
        (!is_module && uses_meta(), JavaScriptFact::NoModule),
        (module.has_es_syntax && module.has_legacy_exports, JavaScriptFact::MixedExports),
    ];
    let pragmas = module.pragmas.iter().filter(|_| item.references.iter().any(is_jsx));
    let for_tests = module.test_pragmas.iter().filter(|_| module.tests.contains_key(&item.id));
    (module
        .directives
        .iter()
        .filter(|text| *text != STRICT && !is_a_type)
        .cloned()
        .map(JavaScriptFact::Directive))
    .chain(module.file_pragmas.iter().chain(for_tests).cloned().map(JavaScriptFact::FilePragma))
    .chain(pragmas.map(|(name, value)| JavaScriptFact::Pragma(name.clone(), value.clone())))
    .chain(facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)))
    .chain(options(lookup, item))
    .collect()
}
