//! What an item needs of its file and project in order to mean the same.

use super::lookup::Lookup;
use super::tokens::JSX_FACTORY;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{ItemRef, Mention, Reference, Role, TokenKind};
use crate::prover::project::node::{Format, is_declaration_file, is_typescript};

pub fn is_jsx(used: &Reference) -> bool {
    used.mention == Mention::Implicit && used.first() == JSX_FACTORY
}

/// The compiler's options that change what this item is compiled to.
fn options(lookup: &Lookup, item: &ItemRef) -> Vec<JavaScriptFact> {
    let settings = lookup.project().settings(&item.file.path);
    let has = |word: &str| {
        is_typescript(&item.file.path) && item.texts(TokenKind::Leaf).any(|text| text == word.as_bytes())
    };
    let mut options = Vec::new();
    if item.references.iter().any(is_jsx) {
        let names = ["jsxFactory", "jsxFragmentFactory", "jsxImportSource"].into_iter();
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

pub fn of(lookup: &Lookup, item: &ItemRef) -> Vec<JavaScriptFact> {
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
    let facts = [
        (is_module, JavaScriptFact::Directive("use strict".to_owned())),
        (module.is_unchecked, JavaScriptFact::Unchecked),
        (is_typed, JavaScriptFact::TypeScript),
        (is_module && !is_typed, JavaScriptFact::ModuleSyntax),
        (
            format == Format::Module && (!is_typed || uses_commonjs() || uses_meta()),
            JavaScriptFact::NativeModule,
        ),
        (format == Format::CommonJs && module.has_es_syntax && !is_typed, JavaScriptFact::DeclaredCommonJs),
        (is_declaration_file(path), JavaScriptFact::DeclarationFile),
        (!is_module && module.is_isolated && item.role == Role::Definition, JavaScriptFact::GlobalScope),
        (!is_module && uses_meta(), JavaScriptFact::NoModule),
        (module.has_es_syntax && module.has_legacy_exports, JavaScriptFact::MixedExports),
    ];
    let pragmas = module.pragmas.iter().filter(|_| item.references.iter().any(is_jsx));
    (module.directives.iter().cloned().map(JavaScriptFact::Directive))
        .chain(pragmas.map(|(name, value)| JavaScriptFact::Pragma(name.clone(), value.clone())))
        .chain(facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)))
        .chain(options(lookup, item))
        .collect()
}
