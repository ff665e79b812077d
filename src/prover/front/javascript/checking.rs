//! What only the type checker asks of code. To lose any of it is a compile error and no more.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::conditions::is_jsx;
use super::jsdoc;
use super::lookup::Lookup;
use super::needs::definition;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Binding, File, Form, ItemRef, Kind, Meaning, Mention, Namespace, Reference, Resolution, Timing, TokenKind,
};
use crate::prover::project::node::{Request, is_declaration_file, is_typescript};

fn is_checked_javascript(lookup: &Lookup, file: &File) -> bool {
    !is_typescript(&file.path)
        && (lookup.project().settings(&file.path).is_on("checkJs")
            || lookup.module(file).file_pragmas.iter().any(|pragma| pragma == "@ts-check"))
}

fn for_a_build(binding: Binding) -> Binding {
    Binding { is_checked_by_a_build: true, ..binding }
}

/// What the comments of `declarer` make of a name. Any `@import` of the same type will do.
fn declared(lookup: &Lookup, declarer: ItemRef, path: &[String]) -> Meaning {
    let is_its_import = |used: &&Reference| {
        used.mention == Mention::Imported
            && used.rest().first() == path.first()
            && !["@typedef", "@callback", " as "].iter().any(|other| declarer.bytes().contains_str(other))
    };
    match declarer.references.iter().find(is_its_import) {
        Some(used) => {
            lookup.query(Namespace::Any).in_module(&declarer.file.path, used.first(), path, Request::Import)
        }
        None => vec![definition(declarer)],
    }
}

/// The types that the JSDoc comments of an item name, where those are checked.
pub fn documented_types(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let (file, module) = (&item.file, lookup.module(&item.file));
    let names = if is_checked_javascript(lookup, file) { jsdoc::named_by(file, item) } else { Vec::new() };
    let find = |path: &Vec<String>| {
        let typedefs = path.first().and_then(|word| module.typedefs.get(word)).into_iter().flatten();
        let mut meaning = lookup.query(Namespace::Any).in_file(file, path, usize::MAX);
        meaning.retain(|binding| !matches!(binding.target, Resolution::Builtin(_)));
        meaning
            .into_iter()
            .chain(typedefs.flat_map(|id| declared(lookup, file.item(*id), path)))
            .collect_vec()
    };
    names.iter().flat_map(find).map(for_a_build).collect()
}

/// What `declare module` may add to: each export of that module whose name it spells, from as far away.
pub fn augmented(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let is_one = item.kind == Kind::Statement && item.has_token("declare") && item.has_token("module");
    let mut references = item.references.iter().filter(|_| is_one);
    let Some(module) =
        references.find(|used| used.mention == Mention::Imported && used.timing == Timing::Never)
    else {
        return Vec::new();
    };
    let spelled =
        item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Leaf | TokenKind::Local(_)));
    let names = spelled.map(|token| String::from_utf8_lossy(item.file.text(token.span())).into_owned());
    let find = |name: String| {
        lookup.query(Namespace::Any).in_module(&item.file.path, module.first(), &[name], Request::Import)
    };
    let found = names.unique().flat_map(find).filter(|binding| binding.item().is_some());
    found
        .map(|binding| for_a_build(Binding::to(binding.target, &[binding.route.len().to_string()])))
        .collect()
}

/// The imports and private definitions that nothing uses, where the compiler refuses those.
pub fn unused_names(lookup: &Lookup, file: &Rc<File>) -> Vec<(usize, JavaScriptFact)> {
    let (settings, module) = (lookup.project().settings(&file.path), lookup.module(file));
    let reads_comments = is_checked_javascript(lookup, file);
    let is_checked = reads_comments || (is_typescript(&file.path) && !is_declaration_file(&file.path));
    if !is_checked || !settings.is_on("noUnusedLocals") || module.is_isolated {
        return Vec::new();
    }
    let factories = ["jsxFactory", "jsxFragmentFactory"].into_iter().filter_map(|name| settings.text(name));
    let factories = factories.chain(module.pragmas.values().map(String::as_str));
    let factories = factories.filter_map(|name| name.split('.').next()).map(str::to_owned).collect_vec();
    // By name, the top-level items that use it. An export is a use by none of them.
    let mut users: FxHashMap<String, Vec<_>> = FxHashMap::default();
    for (id, item) in file.items.entries() {
        let named = item.references.iter().map(|used| used.first().to_owned());
        let documented = if reads_comments { jsdoc::named_by(file, item) } else { Vec::new() };
        let implied =
            item.references.iter().find(|used| is_jsx(used)).into_iter().flat_map(|_| factories.clone());
        for word in named.chain(documented.into_iter().flatten()).chain(implied) {
            users.entry(word).or_default().push(Some(file.outermost(id)));
        }
    }
    for export in file.imports.iter().filter(|import| import.form == Form::Export) {
        users.entry(export.member.clone()).or_default().push(None);
    }
    let imports = (file.imports.iter())
        .filter(|import| matches!(import.form, Form::Named | Form::Module) && !import.is_local)
        .filter(|import| !import.name.starts_with('_') && !users.contains_key(&import.name))
        .map(|import| (import.span.start, &import.name));
    let own = file.items.entries().filter(|(_, item)| item.parent.is_none() && !item.is_pinned);
    let definitions = own.flat_map(|(id, item)| {
        let users = &users;
        let is_used =
            move |word: &String| users.get(word).into_iter().flatten().any(|user| *user != Some(id));
        item.binds.iter().filter(move |name| !is_used(&name.word)).map(|name| (item.span.start, &name.word))
    });
    let unused = imports.chain(definitions).filter(|(_, word)| !word.is_empty());
    unused.map(|(offset, word)| (offset, JavaScriptFact::Unused(word.clone()))).collect()
}
