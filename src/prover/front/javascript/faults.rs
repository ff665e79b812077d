//! What stops a file from loading or compiling, and that its syntax alone does not show.

use std::rc::Rc;

use itertools::Itertools;

use super::checking;
use super::erasure::is_only_a_type;
use super::linkage::{DEFAULT, EVERYTHING, WHOLE};
use super::lookup::{Lookup, is_missing};
use super::module::{is_linking, replacements};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Binding, Fact, File, Form, Import, ImportRef, ItemRef, Kind, Mention, Namespace, Reference, Span, Timing,
    TokenKind,
};
use crate::prover::project::node::{Format, is_declaration_file, is_typescript};
use crate::prover::words::{has_word, is_among};

type Fault = (usize, JavaScriptFact);

pub fn of(lookup: &Lookup, file: &Rc<File>) -> Vec<(usize, Fact)> {
    // Overloads, and a type beside a value, export one name several times.
    let spans: Vec<&Span> = file.items.iter().map(|item| &item.span).collect();
    let is_in_a_declaration = |offset: usize| {
        let before = spans.partition_point(|span| span.start <= offset);
        spans.get(..before).and_then(<[_]>::last).is_some_and(|span| span.contains(&offset))
    };
    let repeated = file.repeated_imports().into_iter().filter(|(offset, _)| !is_in_a_declaration(*offset));
    let own = (missing_references(lookup, file).into_iter())
        .chain(mixed_syntax(lookup, file))
        .chain(overwritten_exports(file))
        .chain(added_to_the_whole(lookup, file))
        .chain(uninstalled(lookup, file))
        .chain(checking::unused_names(lookup, file))
        // A helper that lands among routes or migrations is taken for one.
        .chain(lookup.project().role(&file.path).map(|role| (0, role)))
        .chain(values_passed_as_types(lookup, file))
        .chain(empty_suite(lookup, file))
        .chain(file.all_items().filter_map(|item| parted_property(lookup, &item)))
        .chain(
            file.all_imports()
                .filter(|import| is_linking(import))
                .filter_map(|import| of_import(lookup, &import)),
        )
        .chain(file.all_items().filter_map(|item| parted_overloads(&item)))
        .chain(file.all_items().filter_map(|item| opaque_enum_member(lookup, &item)));
    repeated.chain(own.map(|(offset, fact)| (offset, fact.into()))).collect()
}

fn missing_references(lookup: &Lookup, file: &File) -> Vec<Fault> {
    let references = file.items.iter().flat_map(|item| &item.references);
    references
        .filter(|used| used.mention == Mention::Embedded && used.timing == Timing::Never)
        .filter(|used| lookup.matching(&file.path, used.first()).iter().any(is_missing))
        .map(|used| (used.offset, JavaScriptFact::MissingReference(used.first().to_owned())))
        .collect()
}

fn empty_suite(lookup: &Lookup, file: &File) -> Option<Fault> {
    let is_a_suite = file.path.split('/').any(|folder| folder == "__tests__")
        && !is_declaration_file(&file.path)
        && !says!(&file.source, r"(?-u)\b(describe|it|test)[.(]")
        && lookup.project().selection(&file.path).has_jests_defaults;
    is_a_suite.then_some((0, JavaScriptFact::EmptySuite))
}

fn uninstalled(lookup: &Lookup, file: &File) -> Vec<Fault> {
    let loaded = file.imports.iter().filter(|import| is_linking(import) && !import.is_type_only);
    let absent = loaded.filter_map(|import| {
        Some((import.span.start, lookup.project().left_uninstalled(&file.path, &import.source)?))
    });
    let once = absent.unique_by(|(_, name)| *name);
    once.map(|(offset, name)| (offset, JavaScriptFact::Uninstalled(name.to_owned()))).collect()
}

fn mixed_syntax(lookup: &Lookup, file: &File) -> Option<Fault> {
    let (format, is_typed) = (lookup.project().format(&file.path), is_typescript(&file.path));
    let is_module = format == Format::Module || (lookup.module(file).has_es_syntax && !is_typed);
    let makes_a_require = file.binds("require");
    let foreign =
        file.imports.iter().filter(|import| is_linking(import)).find(|import| match import.is_legacy {
            true => is_module && (import.form == Form::Export || !makes_a_require),
            false => format == Format::CommonJs && file.path.ends_with(".cjs"),
        });
    foreign.map(|import| (import.span.start, JavaScriptFact::MixedSyntax))
}

/// `module.exports = …` discards what was exported before, and leaves `exports` the discarded object.
fn overwritten_exports(file: &File) -> Vec<Fault> {
    let wholes: Vec<usize> = replacements(file).collect();
    let Some((last, earlier)) = wholes.split_last() else { return Vec::new() };
    let is_lost = |start: &usize| {
        let text = file.text_from(*start);
        text.starts_with(b"exports.") || (text.starts_with(b"module.exports.") && start < last)
    };
    let assigned = file.imports.iter().filter(|import| import.form == Form::Export && import.is_legacy);
    let lost = assigned.map(|export| export.span.start).filter(is_lost).chain(earlier.iter().copied());
    lost.map(|offset| (offset, JavaScriptFact::OverwrittenExports)).collect()
}

/// Only a function or a class can take one more property unseen, and only by a name that it does not have.
fn added_to_the_whole(lookup: &Lookup, file: &Rc<File>) -> Vec<Fault> {
    const OF_ANY_FUNCTION: &str = "apply arguments bind call caller length name prototype toString";
    if lookup.module(file).exports_named(WHOLE).next().is_none() {
        return Vec::new();
    }
    let whole = lookup.query(Namespace::Value).exported(file, &[], false);
    let is_seen = |export: &&Import| {
        let takes_it =
            |it: &ItemRef| matches!(it.kind, Kind::Class | Kind::Function) && !it.has_token(&export.name);
        is_among(OF_ANY_FUNCTION, &export.name) || !whole.iter().all(|it| it.item().is_some_and(takes_it))
    };
    let added = file.imports.iter().filter(|it| it.form == Form::Export && it.is_legacy && it.name != WHOLE);
    added
        .filter(is_seen)
        .map(|it| (it.span.start, JavaScriptFact::AddedToTheWhole(it.name.clone())))
        .collect()
}

fn values_passed_as_types(lookup: &Lookup, file: &Rc<File>) -> Vec<Fault> {
    let is_a_type_relay = |import: &&Import| import.name == EVERYTHING && import.is_type_only;
    let Some(relay) = file.imports.iter().find(is_a_type_relay) else { return Vec::new() };
    let is_hidden = |name: &String| {
        let meaning = lookup.query(Namespace::Value).exported(file, std::slice::from_ref(name), true);
        let mut values = meaning.iter().filter(|binding| binding.item().is_some()).peekable();
        name != DEFAULT && values.peek().is_some() && values.all(Binding::is_type_only)
    };
    let hidden = lookup.exported_names(file).into_iter().filter(is_hidden);
    hidden.map(|name| (relay.span.start, JavaScriptFact::ValueAsType(name))).collect()
}

/// TypeScript lets an assignment give a function a new property only in the function's own file.
fn parted_property(lookup: &Lookup, statement: &ItemRef) -> Option<Fault> {
    let file = &statement.file;
    let is_a_candidate =
        statement.kind == Kind::Statement && statement.parent.is_none() && is_typescript(&file.path);
    let target = statement.references.first().filter(|_| is_a_candidate)?;
    let [function, property] = target.path.as_slice() else { return None };
    says!(file.text_from(target.offset), r"\A[\w$]+\.[\w$]+\s*=[^=]").then_some(())?;
    let import = file.import(file.imports_named(function).next()?);
    let lacks_it = |item: &ItemRef| {
        says!(
            item.bytes(),
            r"(?m)^(export )?(default )?((async )?function\b|const [\w$]+ = (async )?(function\b|[(<]))"
        ) && !has_word(&item.file.source, property)
    };
    let meaning = lookup.query(Namespace::Value).follow(&import, &[]);
    let is_parted = meaning.iter().filter(|it| it.rest.is_empty()).filter_map(Binding::item).any(lacks_it);
    is_parted.then(|| (target.offset, JavaScriptFact::PartedProperty(target.path.join("."))))
}

fn of_import(lookup: &Lookup, import: &ImportRef) -> Option<Fault> {
    let (file, name, is_export) = (&import.file, import.name.clone(), import.form == Form::Export);
    let meaning = || lookup.query(Namespace::Any).follow(import, &[]);
    let is_also_declared = || {
        let own = file.symbols_named(&import.name).filter(|symbol| symbol.kind != Kind::Import);
        let mut own = own.filter(|symbol| symbol.name.namespace != Namespace::Member);
        own.any(|symbol| {
            let mut imported = meaning().into_iter().filter_map(|binding| binding.item().cloned());
            imported
                .any(|item| item.binds.iter().any(|bound| bound.namespace.overlaps(symbol.name.namespace)))
        })
    };
    // A compiler that sees one file at a time cannot tell that there is nothing to link.
    let is_an_unmarked_type = || {
        let settings = lookup.project().settings(&file.path);
        let is_verbatim =
            ["verbatimModuleSyntax", "preserveValueImports"].iter().any(|option| settings.is_on(option));
        let is_checked = is_verbatim || (is_export && settings.is_on("isolatedModules"));
        let is_from_elsewhere = |binding: &Binding| {
            let is_marked = binding.route.iter().any(|hop| hop.file.path == file.path && hop.is_type_only);
            is_only_a_type(binding) && binding.path() != Some(&file.path) && !is_marked
        };
        is_checked && is_typescript(&file.path) && !is_declaration_file(&file.path) && {
            let meaning = meaning();
            !meaning.is_empty() && meaning.iter().all(is_from_elsewhere)
        }
    };
    let fact = if !is_export && file.rebound.contains(&name) {
        JavaScriptFact::AssignedImport(name)
    } else if !is_export && is_also_declared() {
        JavaScriptFact::ImportedAndDeclared(name)
    } else if is_an_unmarked_type() {
        JavaScriptFact::UnmarkedType(name)
    } else {
        return None;
    };
    Some((import.span.start, fact))
}

/// A compiler that sees one file at a time cannot tell that a member from another is a string, nor count on from it.
fn opaque_enum_member(lookup: &Lookup, item: &ItemRef) -> Option<Fault> {
    let file = &item.file;
    let is_isolated = || {
        ["isolatedModules", "verbatimModuleSyntax"]
            .iter()
            .any(|it| lookup.project().settings(&file.path).is_on(it))
    };
    (item.kind == Kind::Enum && is_isolated()).then_some(())?;
    let is_opaque = |used: &&Reference| {
        let is_counted_from = says!(file.text(used.offset..item.span.end), r"\A[^,]*,\s*[\w$]+\s*[,}]");
        let meaning = lookup.query(Namespace::Value).in_file(file, &used.path, usize::MAX);
        meaning.iter().filter_map(Binding::item).any(|value| {
            value.file.path != file.path && (is_counted_from || value.texts(TokenKind::Text).next().is_some())
        })
    };
    let used = item.references.iter().find(is_opaque)?;
    Some((used.offset, JavaScriptFact::OpaqueEnumMember(used.last().to_owned())))
}

fn parted_overloads(item: &ItemRef) -> Option<Fault> {
    let file = &item.file;
    let is_a_function = |id| file.items[id].kind == Kind::Function && file.items[id].is_hoisted;
    let next =
        file.members_named(None, item.word()).find(|other| *other > item.id && is_a_function(*other))?;
    let mut between = file.items.ids_after(item.id).take_while(|id| *id < next);
    (is_a_function(item.id) && between.any(|id| file.items[id].role.is_code()))
        .then(|| (item.span.start, JavaScriptFact::PartedOverloads(item.word().to_owned())))
}
