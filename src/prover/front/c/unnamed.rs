//! What code must have in view although none of its own tokens is that name, or leads to that definition.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::bindings::class_of;
use super::linkage::{Linkage, linkage_of, linked_name, texts};
use super::lookup::{Lookup, Place, measures};
use super::macros::{self, known};
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, File, Form, ItemRef, Kind, Meaning, Name, Reference, Resolution, Role, TokenKind,
};
use crate::prover::paths::TreePath;
use crate::prover::words::{is_word_byte, words};

/// Beyond this many pieces, only names that two of them make are sought.
const MOST_PIECES_FOR_THREE: usize = 12;

/// Methods that are defined outside their class and have no code of their own to link to, by name and by class.
type InlineMethods = FxHashMap<String, Vec<ItemRef>>;

#[derive(Default)]
pub struct Unnamed {
    inline_methods: RefCell<FxHashMap<TreePath, Rc<InlineMethods>>>,
}

fn for_a_build(fact: CFact) -> Binding {
    Binding { is_checked_by_a_build: true, ..Binding::within_reach(fact, true) }
}

fn is_a_word(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().copied().all(is_word_byte)
}

fn is_within_a_type(method: &ItemRef) -> bool {
    method.file.items.iter().any(|other| other.kind == Kind::Type && other.span.contains(&method.span.start))
}

fn meaning_of(lookup: &Lookup, item: &ItemRef, word: String) -> Meaning {
    let types = lookup.includes.enclosing(&item.file, &word, item.span.start);
    let enumerator = types.iter().any(|(found, _)| found.kind == Kind::Type && found != item);
    let need = enumerator.then(|| for_a_build(CFact::Pasted(word.clone())));
    let reference = Reference { path: vec![word], ..Reference::default() };
    known(lookup, &Place::of(item), &reference).into_iter().chain(need).collect()
}

/// What the names mean that its macros may paste together from their own words and their arguments.
fn pasted(lookup: &Lookup, item: &ItemRef, parts: &[ItemRef]) -> Meaning {
    if !parts.iter().any(|part| part.has_token("##")) {
        return Meaning::new();
    }
    let mut pieces = Vec::new();
    for part in parts {
        let mut open_calls = Vec::new();
        for (previous, text, next) in texts(part).chain([&b""[..]]).tuple_windows() {
            let pastes = || macros::pastes(lookup, &item.file, [&*previous.to_str_lossy()].into_iter(), 3);
            match text {
                b"(" => open_calls.push(is_a_word(previous) && pastes()),
                b")" => drop(open_calls.pop()),
                _ => {}
            }
            let is_an_argument = open_calls.last() == Some(&true)
                && matches!(previous, b"(" | b",")
                && matches!(next, b")" | b",");
            if is_a_word(text) && (is_an_argument || previous == b"##" || next == b"##") {
                pieces.push(text.to_str_lossy().into_owned());
            }
        }
    }
    let pieces = pieces.into_iter().unique().collect_vec();
    let join = |starts: &[String]| {
        starts.iter().cartesian_product(&pieces).map(|(start, end)| format!("{start}{end}")).collect_vec()
    };
    let mut names = join(&pieces);
    if pieces.len() <= MOST_PIECES_FOR_THREE {
        names.extend(join(&names));
    }
    names.into_iter().unique().flat_map(|word| meaning_of(lookup, item, word)).collect()
}

/// The assembler finds a symbol by the words of a string.
fn in_assembly(lookup: &Lookup, item: &ItemRef, parts: &[ItemRef]) -> Meaning {
    let has_assembly = |part: &&ItemRef| ["asm", "__asm", "__asm__"].iter().any(|word| part.has_token(word));
    let strings = parts.iter().filter(has_assembly).flat_map(|part| part.texts(TokenKind::Text));
    let spelled = strings.flat_map(words).unique().map(|word| word.to_str_lossy().into_owned());
    spelled.flat_map(|word| meaning_of(lookup, item, word)).collect()
}

/// Whether a constant may stand in a bound, a label or a template's argument.
fn may_be_integral(constant: &ItemRef) -> bool {
    let mut of_type = texts(constant).take_while(|text| !matches!(*text, b"=" | b"{" | b"("));
    !of_type
        .any(|text| matches!(text, b"*" | b"[" | b"<" | b"double" | b"float") || text.ends_with(b"string"))
}

/// Whether the word at `at` is all that follows a unary `&`.
fn is_an_address(statement: &[&[u8]], at: usize) -> bool {
    matches!(statement.get(..at), Some([.., b"(" | b"," | b"=" | b"?" | b":" | b"return", b"&"]))
        && matches!(statement.get(at + 1).copied(), None | Some(b")" | b"," | b":"))
}

/// Whether a function has `word` only in statements that have no place for a constant expression.
fn reads_as_it_runs(function: &ItemRef, word: &str) -> bool {
    let all = texts(function).collect_vec();
    let may_need_it = |statement: &[&[u8]]| {
        let has = |wanted: &str| statement.contains(&wanted.as_bytes());
        let has_a_place =
            "[ : _Alignas _Static_assert alignas const constexpr static static_assert".split(' ').any(has);
        statement
            .iter()
            .enumerate()
            .any(|(at, text)| text.ends_with(word.as_bytes()) && !is_an_address(statement, at))
            && (has_a_place || (has("<") && (has(">") || has(">>"))))
    };
    matches!(function.kind, Kind::Function | Kind::Method)
        && !["consteval", "constexpr", "enum"].iter().any(|keyword| function.has_token(keyword))
        && !all.split(|text| *text == b";").any(may_need_it)
}

/// A bound, a label or a size needs the definition of a variable, where any other use needs only its name. So does an
/// initialiser, which without the value is no longer the compiler's to work out.
pub fn values(lookup: &Lookup, item: &ItemRef, parts: &[ItemRef]) -> Meaning {
    let has_an_initialiser = matches!(item.kind, Kind::Constant | Kind::Variable);
    let is_only_read = |word: &str| {
        parts.iter().all(|part| !part.mentions(word) || (part == item && reads_as_it_runs(item, word)))
    };
    let is_needed = |definition: &ItemRef| {
        (definition.kind == Kind::Constant
            && (has_an_initialiser || (may_be_integral(definition) && !is_only_read(definition.word()))))
            || parts.iter().any(|part| part != item && measures(part, definition.word()))
    };
    let is_in_a_source = !item.file.profile.is_header(&item.file.path);
    let definitions_of = |word: &str| {
        let earlier = item.file.items_named(word).map(|id| item.file.item(id));
        let own = earlier.filter(|other| is_in_a_source && other.id < item.id);
        let name = Name::any(word);
        let included = lookup.changed().contains_key(&name).then(|| lookup.visible(&Place::of(item), &name));
        own.chain(included.into_iter().flatten().map(|(other, _)| other)).collect_vec()
    };
    let used = parts.iter().flat_map(|part| &part.references).map(Reference::last).unique();
    let needed = used.flat_map(definitions_of).filter(|definition| {
        matches!(definition.kind, Kind::Constant | Kind::Variable)
            && definition.role != Role::Prototype
            && definition != item
            && is_needed(definition)
    });
    let need = |word: String| Binding {
        is_checked_by_a_build: !has_an_initialiser,
        ..for_a_build(CFact::Value(word))
    };
    needed.map(|definition| definition.word().to_owned()).unique().map(need).collect()
}

/// The aliases by which its `using`s name a namespace, and the `using`s in the namespaces that it names.
fn behind_usings(lookup: &Lookup, item: &ItemRef) -> Meaning {
    let (place, mut meaning) = (Place::of(item), Meaning::new());
    for using in
        item.file.imports.iter().filter(|it| it.form == Form::Directive && it.span.start < item.span.start)
    {
        let named = words(using.source.as_bytes()).map(|word| Name::any(word.to_str_lossy()));
        let is_an_alias = |it: &ItemRef| it.kind == Kind::Alias && it.has_token("namespace");
        let aliases =
            named.flat_map(|name| lookup.visible(&place, &name)).map(|(it, _)| it).filter(is_an_alias);
        meaning.extend(aliases.filter(|it| it != item).flat_map(|it| Resolution::Definition(it).with(&[])));
        let goes_through_it = |used: &Reference| {
            matches!(used.path.as_slice(), [outer, word]
                if using.module.rsplit("::").next() == Some(outer) && !outer.is_empty() && (using.name.is_empty() || using.name == *word))
        };
        let is_used = item.references.iter().any(goes_through_it);
        meaning
            .extend(is_used.then(|| Binding::within_reach(CFact::OverloadedBy(using.source.clone()), true)));
    }
    meaning
}

impl Unnamed {
    pub fn needs(&self, lookup: &Lookup, item: &ItemRef) -> Meaning {
        let parts = lookup.with_its_macros(item);
        [
            pasted(lookup, item, &parts),
            in_assembly(lookup, item, &parts),
            values(lookup, item, &parts),
            behind_usings(lookup, item),
            self.inline_methods(lookup, item, &parts),
        ]
        .concat()
    }

    fn inline_methods_in(&self, lookup: &Lookup, file: &Rc<File>) -> Rc<InlineMethods> {
        let find = || {
            let mut methods = InlineMethods::default();
            for method in lookup.includes.files(file).iter().flat_map(File::all_items) {
                let has_no_code = method.kind == Kind::Method
                    && method.parent.is_none()
                    && (linkage_of(&method) == Linkage::Inline || method.has_token("template"));
                let class = method
                    .binds
                    .first()
                    .and_then(class_of)
                    .filter(|_| has_no_code && !is_within_a_type(&method));
                for key in class.into_iter().flat_map(|class| {
                    [method.word().to_owned(), format!("{}::", class.split('<').next().unwrap_or(class))]
                }) {
                    methods.entry(key).or_default().push(method.clone());
                }
            }
            Rc::new(methods)
        };
        Rc::clone(self.inline_methods.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    /// A header's code is compiled with each source, which is asked for its own part.
    fn inline_methods(&self, lookup: &Lookup, item: &ItemRef, parts: &[ItemRef]) -> Meaning {
        let instantiates = texts(item)
            .tuple_windows()
            .any(|(one, next)| one == b"template" && matches!(next, b"class" | b"struct"));
        if item.file.profile.is_header(&item.file.path) || (item.role == Role::Prototype && !instantiates) {
            return Meaning::new();
        }
        let methods = self.inline_methods_in(lookup, &item.file);
        let own = item.binds.iter().filter(|_| instantiates).map(|name| &*name.word);
        let used = parts.iter().flat_map(|part| &part.references).map(Reference::last).chain(own).unique();
        let keys = used.flat_map(|word| [Some(word.to_owned()), instantiates.then(|| format!("{word}::"))]);
        let found = keys.flatten().filter_map(|key| methods.get(&key)).flatten();
        let is_reached = |method: &&ItemRef| *method != item;
        found.filter(is_reached).map(|method| for_a_build(CFact::Body(linked_name(method)))).collect()
    }
}
