//! The types of the values that code handles, and what it needs of them without naming it.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::class_of;
use super::files::is_plain_c;
use super::library;
use super::linkage::{Linkage, is_generic, linkage_of, linked_name, only_points_at, texts};
use super::lookup::{Lookup, Place};
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Binding, File, Handling, ItemRef, Kind, Meaning, Name, Namespace, Reference, Resolution, TokenKind,
};
use crate::prover::paths::TreePath;

/// What templates of the standard library and of test frameworks call by the types of the arguments.
const HOOKS: [&str; 9] =
    ["begin", "end", "swap", "get", "hash_value", "make_error_code", "PrintTo", "to_json", "from_json"];

/// Something that the compiler picks by the types of its operands, and the repository's types among those.
type Overload = (ItemRef, Vec<String>);

#[derive(Default)]
pub struct Operands {
    overloads: RefCell<FxHashMap<TreePath, Rc<[Overload]>>>,
    offers: RefCell<FxHashMap<TreePath, Rc<Offers>>>,
}

/// What one file adds to those.
struct Offers {
    operators: Vec<ItemRef>,
    called_by_templates: Vec<Name>,
}

fn is_a_name(used: &&Reference) -> bool {
    used.namespace != Namespace::Macro
}

fn runs_code(item: &ItemRef) -> bool {
    matches!(item.kind, Kind::Function | Kind::Method | Kind::Variable | Kind::Constant | Kind::MacroCall)
}

/// The words of the type that a declaration gives its name.
pub fn declared_type(item: &ItemRef) -> impl Iterator<Item = &str> {
    let words = item.references.iter().filter(is_a_name).map(Reference::last);
    words.take_while(|word| item.kind == Kind::Alias || !item.has_word(word))
}

/// What an item spells, itself or through macros.
struct Spelled {
    parts: Rc<[ItemRef]>,
    words: BTreeSet<String>,
    names: Vec<String>,
}

impl Spelled {
    fn by(lookup: &Lookup, item: &ItemRef) -> Self {
        let (parts, mut words, mut names) = (lookup.with_its_macros(item), BTreeSet::new(), Vec::new());
        for user in parts.iter() {
            let members: FxHashSet<&[u8]> = user.texts(TokenKind::Member).collect();
            for used in &user.references {
                names.extend(is_a_name(&used).then(|| used.last().to_owned()));
                // A local is no member, whatever it is called.
                if is_a_name(&used) || user.kind == Kind::Macro || members.contains(used.last().as_bytes()) {
                    words.insert(used.last().to_owned());
                }
            }
        }
        Self { parts, words, names }
    }

    fn has_token(&self, text: &str) -> bool {
        self.parts.iter().any(|part| part.has_token(text))
    }

    /// Whether the word may be a member of some value: it is selected, or may be handed to a macro.
    fn selects(&self, word: &str) -> bool {
        self.parts.iter().any(|part| {
            let mut uses = texts(part).tuple_windows().filter(|(_, text)| *text == word.as_bytes());
            uses.any(|(previous, _)| {
                (part.kind == Kind::Macro && !matches!(previous, b"struct" | b"union" | b"enum"))
                    || matches!(previous, b"." | b"->" | b"::" | b"(" | b"," | b"~" | b"template")
            })
        })
    }

    /// Whether it uses a template of the repository, as a name or as a member.
    fn uses_a_template(&self, lookup: &Lookup, item: &ItemRef) -> bool {
        let is_one = |word: &String| {
            let found = lookup.visible(&Place::of(item), &Name::any(word));
            found.iter().any(|(found, _)| found.has_token("template"))
        };
        self.names.iter().any(is_one)
    }
}

/// Where the values of an item come from.
#[derive(Default)]
pub struct Values {
    /// The types that it names, and those of its holders. One that is incomplete is a forward declaration.
    pub types: Vec<ItemRef>,
    /// The variables, functions, members and aliases that it uses, directly or not.
    pub holders: Vec<ItemRef>,
}

/// Those of an item that may need their types to be complete, as any operator or conversion of C++ may.
pub fn handled_values(lookup: &Lookup, item: &ItemRef, is_c: bool) -> Values {
    let handles = |spelled: &Spelled| {
        !is_c
            || may_look_inside(spelled)
            || ["->", ".", "+", "++", "+=", "-", "--", "-="].iter().any(|sign| spelled.has_token(sign))
    };
    let spelled = runs_code(item).then(|| Spelled::by(lookup, item)).filter(handles);
    spelled.map(|spelled| values_of(lookup, item, &spelled)).unwrap_or_default()
}

fn values_of(lookup: &Lookup, item: &ItemRef, Spelled { words, names, .. }: &Spelled) -> Values {
    let mut pending = names.clone();
    let class = item.binds.first().and_then(class_of);
    let makes_or_destroys = class == Some(item.word().trim_start_matches('~'));
    pending.extend(class.map(str::to_owned));
    let (mut seen, mut types, mut holders) = (FxHashSet::default(), Vec::new(), Vec::new());
    while let Some(word) = pending.pop() {
        if !seen.insert(word.clone()) {
            continue;
        }
        let visible = lookup.includes.visible(&item.file, &Name::any(&word), item.span.start);
        let is_complete = visible.iter().any(|(found, _)| found.kind == Kind::Type);
        for (found, _) in visible {
            match found.kind {
                Kind::Type => {
                    let members = found.file.inside(found.id).map(|id| found.file.item(id));
                    let is_used = |member: &ItemRef| {
                        member.binds.iter().any(|name| words.contains(&name.word))
                            || (makes_or_destroys && class == Some(&word) && member.mentions("unique_ptr"))
                    };
                    for member in members.filter(is_used) {
                        pending.extend(declared_type(&member).map(str::to_owned));
                        holders.push(member);
                    }
                    pending.extend(bases(&found).map(str::to_owned));
                    types.push(found);
                }
                Kind::ForwardDeclaration => types.extend((!is_complete).then_some(found)),
                _ => {
                    pending.extend(declared_type(&found).map(str::to_owned));
                    holders.push(found);
                }
            }
        }
    }
    Values { types, holders }
}

fn bases(class: &ItemRef) -> impl Iterator<Item = &str> {
    class.references.iter().filter(|base| base.handling == Handling::Extended).map(Reference::last)
}

/// Whether the code does more with some value than pass a pointer on.
fn may_look_inside(spelled: &Spelled) -> bool {
    let dereferences = |part: &ItemRef| {
        let is_an_operand = |text: &[u8]| {
            text.last().is_some_and(|last| last.is_ascii_alphanumeric() || b"_)]*".contains(last))
        };
        let mut pairs = texts(part).tuple_windows();
        pairs.any(|(previous, text)| text == b"*" && (previous == b"return" || !is_an_operand(previous)))
    };
    ["sizeof", "[", "auto"].iter().any(|text| spelled.has_token(text))
        || spelled.parts.iter().any(dereferences)
}

/// With an incomplete type, `delete` skips the destructor, a cast does not adjust the pointer, and another
/// overload may be picked. A template may do any of these.
pub fn completeness(lookup: &Lookup, item: &ItemRef) -> Meaning {
    if !runs_code(item) {
        return Meaning::new();
    }
    let (spelled, is_cpp) = (Spelled::by(lookup, item), !is_plain_c(&item.file.path));
    let Spelled { words, names, .. } = &spelled;
    let (deletes, is_generic) = (words.contains("delete"), is_cpp && spelled.uses_a_template(lookup, item));
    let looks_inside = may_look_inside(&spelled);
    let converts = LazyCell::new(|| may_convert(lookup, item, &spelled));
    let results = LazyCell::new(|| {
        names
            .iter()
            .unique()
            .flat_map(|word| lookup.visible(&Place::of(item), &Name::any(word)))
            .collect_vec()
    });
    let need = |class: ItemRef| {
        let name = class.word().to_owned();
        if class.kind != Kind::Type {
            return (deletes && is_cpp).then(|| Binding::within_reach(CFact::Incomplete(name), true));
        }
        let is_silent = is_cpp && (deletes || is_generic || (bases(&class).next().is_some() && *converts));
        let mut members = class.file.inside(class.id).flat_map(|id| &class.file.items[id].binds);
        let is_own = item.binds.first().and_then(class_of) == Some(&name);
        let is_used = |word: &String| {
            (words.contains(word) && (is_own || spelled.selects(word)))
                || (word.starts_with("operator(") && item.bytes().contains_str(")("))
        };
        // Whoever gets one destroys it.
        let is_given_away = |(maker, _): &(ItemRef, _)| {
            declared_type(maker).tuple_windows::<(_, _)>().contains(&("unique_ptr", &*name))
        };
        let is_needed = is_silent
            || looks_inside
            || bases(&class).any(|base| words.contains(base))
            || members.any(|member| member.word != name && is_used(&member.word))
            || (is_cpp && results.iter().any(is_given_away))
            || item.word().starts_with('~');
        let need = Binding::within_reach(CFact::CompleteType(name), is_needed);
        Some(Binding { is_checked_by_a_build: !is_silent, ..need })
    };
    values_of(lookup, item, &spelled).types.into_iter().filter_map(need).collect()
}

/// Whether a pointer to a class could become another without the compiler insisting on a base: by a cast, or as
/// an argument of one overload among several.
fn may_convert(lookup: &Lookup, item: &ItemRef, spelled: &Spelled) -> bool {
    let casts = |code: &ItemRef| {
        texts(code).tuple_windows().any(|(one, next): (&[u8], &[u8])| {
            one.ends_with(b"_cast")
                || (matches!(one, b"*" | b"&") && next == b")")
                || (one == b")" && next.first().is_some_and(u8::is_ascii_alphabetic))
        })
    };
    let own_class = item.binds.first().and_then(class_of);
    let has_several = |class: &str, member: &str| {
        let mut classes =
            lookup.classes(&item.file, class, item.span.start).filter(|found| found.kind == Kind::Type);
        classes.any(|found| {
            found.file.inside(found.id).filter(|id| found.file.items[*id].has_word(member)).nth(1).is_some()
        })
    };
    let is_overloaded = |word: &String| {
        let is_a_function = |own: &&ItemRef| matches!(own.kind, Kind::Function | Kind::Prototype);
        let found = lookup.visible(&Place::of(item), &Name::any(word));
        // A type that is only pointed at is not constructed.
        let is_constructed =
            own_class != Some(word) && !only_points_at(item, word) && has_several(word, word);
        !found.iter().map(|(own, _)| own).filter(is_a_function).map(linked_name).all_equal()
            || is_constructed
            || own_class
                .is_some_and(|class| class != word && !item.has_word(word) && has_several(class, word))
    };
    // A method that is given nothing is given no pointer.
    let may_hand_it_over = |(dot, _, open, close): (&[u8], &[u8], &[u8], &[u8])| {
        matches!(dot, b"." | b"->") && (open, close) != (b"(", b")")
    };
    spelled.parts.iter().any(casts)
        || texts(item).tuple_windows().any(may_hand_it_over)
        || (item.has_token("<<") && item.texts(TokenKind::Member).next().is_some())
        || spelled.words.iter().any(is_overloaded)
}

impl Operands {
    fn offers(&self, file: &Rc<File>) -> Rc<Offers> {
        let find = || {
            let is_a_template = |item: &ItemRef| {
                item.file.lineage(item.id).any(|id| item.file.item(id).has_token("template"))
            };
            let is_an_operator =
                |item: &ItemRef| item.kind != Kind::Method && item.word().starts_with("operator");
            let operators = (file.all_items().filter(|item| item.parent.is_none()))
                .filter(|item| is_an_operator(item) || is_specialised(item));
            let mut called = BTreeSet::new();
            for template in file.all_items().filter(is_a_template) {
                let calls = template.references.iter().filter(|used| used.handling == Handling::Called);
                let calls = calls.filter(|used| used.path.len() == 1 && !template.has_word(used.last()));
                called.extend(calls.map(|used| Name::any(used.last())));
            }
            Rc::new(Offers {
                operators: operators.collect(),
                called_by_templates: called.into_iter().collect(),
            })
        };
        Rc::clone(self.offers.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    fn overloads(&self, lookup: &Lookup, file: &Rc<File>) -> Rc<[Overload]> {
        let find = || {
            let visible = |name: &Name| lookup.includes.visible(file, name, usize::MAX).into_iter();
            let closure = lookup.includes.closure(file);
            let headers = closure.headers.keys().filter_map(|path| lookup.side.file(path).ok());
            let offers: Vec<Rc<Offers>> =
                headers.chain([Rc::clone(file)]).map(|file| self.offers(&file)).collect();
            let hooks = HOOKS.map(Name::any);
            let called = offers.iter().flat_map(|offers| &offers.called_by_templates).chain(&hooks).unique();
            let functions = called.flat_map(visible).map(|(item, _)| item);
            let functions = functions.filter(|item| matches!(item.kind, Kind::Function | Kind::Prototype));
            let with_types = |item: ItemRef| {
                let is_a_type = |word: &&str| {
                    !item.has_word(word)
                        && visible(&Name::any(*word))
                            .any(|(found, _)| matches!(found.kind, Kind::Type | Kind::ForwardDeclaration))
                };
                let types = head(&item).split(' ').filter(is_a_type).map(str::to_owned).collect();
                (item, types)
            };
            offers
                .iter()
                .flat_map(|offers| offers.operators.clone())
                .chain(functions)
                .map(with_types)
                .collect()
        };
        Rc::clone(self.overloads.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    /// The operators, specialisations and functions that the types in the item may select.
    pub fn in_view(&self, lookup: &Lookup, item: &ItemRef) -> Vec<CFact> {
        let facts = |(overload, operands): Overload| {
            let is_beside_it = |word: &String| {
                lookup
                    .visible(&Place::of(item), &Name::any(word))
                    .iter()
                    .any(|(it, _)| it.module == overload.module)
            };
            let is_out_of_reach = !lookup.is_in_reach(&Place::of(item), &overload)
                && overload.word().starts_with("operator")
                && !operands.iter().any(is_beside_it);
            let head = head(&overload).trim_start_matches(':').to_owned();
            if is_out_of_reach { CFact::FoundByArguments(head) } else { CFact::Overload(head) }
        };
        self.picked(lookup, item, |_| true).into_iter().map(facts).collect()
    }

    /// Those of them of which each source file may have its own.
    pub fn private_ones(&self, lookup: &Lookup, item: &ItemRef) -> Meaning {
        let picked =
            self.picked(lookup, item, |it| linkage_of(it) == Linkage::Static && it.kind == Kind::Function);
        picked.into_iter().flat_map(|(overload, _)| Resolution::Definition(overload).with(&[])).collect()
    }

    fn picked(&self, lookup: &Lookup, item: &ItemRef, is_wanted: fn(&ItemRef) -> bool) -> Vec<Overload> {
        if !runs_code(item) || is_plain_c(&item.file.path) {
            return Vec::new();
        }
        let overloads = self.overloads(lookup, &item.file);
        if !overloads.iter().any(|(overload, _)| is_wanted(overload)) {
            return Vec::new();
        }
        let spelled = Spelled::by(lookup, item);
        let is_generic = spelled.uses_a_template(lookup, item);
        let uses_std = spelled
            .parts
            .iter()
            .flat_map(|part| &part.references)
            .any(|used| used.first() == "std" || library::cpp_headers_of(used.last()).next().is_some());
        let types = values_of(lookup, item, &spelled).types;
        let may_pick = |(overload, operands): &&Overload| {
            let is_spelled = match overload.word().strip_prefix("operator") {
                Some(suffix) if suffix.starts_with('_') => {
                    texts(item).any(|text| text.ends_with(suffix.as_bytes()))
                }
                // The compiler rewrites other comparisons to these.
                Some("==") => ["==", "!="].iter().any(|sign| spelled.has_token(sign)),
                Some("<=>") => ["<=>", "<", "<=", ">", ">="].iter().any(|sign| spelled.has_token(sign)),
                Some(sign) => spelled.has_token(sign),
                None if matches!(overload.word(), "begin" | "end") && overload.kind != Kind::Method => {
                    spelled.has_token("for") && spelled.has_token(":")
                }
                None => overload.kind == Kind::Method && spelled.words.contains(overload.word()),
            };
            // A template is instantiated at the end of the file.
            let is_earlier = || lookup.includes.position(&item.file, overload) < Some(vec![item.span.start]);
            let fits = match operands.as_slice() {
                [] => is_spelled || (is_generic && is_specialised(overload)),
                _ => types.iter().any(|found| found.binds.iter().any(|name| operands.contains(&name.word))),
            };
            overload != item && fits && (is_generic || uses_std || (is_spelled && is_earlier()))
        };
        overloads.iter().filter(|(overload, _)| is_wanted(overload)).filter(may_pick).cloned().collect()
    }
}

/// What tells an overload or a specialisation from the others of its name.
fn head(item: &ItemRef) -> String {
    match item.kind {
        Kind::Type => texts(item).map(String::from_utf8_lossy).take_while(|text| text != "{").join(" "),
        _ => linked_name(item),
    }
}

fn is_specialised(item: &ItemRef) -> bool {
    let is_a_sign = |(one, next): (&[u8], &[u8])| {
        (one == b"<" && next == b">")
            || (one == item.word().as_bytes() && next == b"<" && item.kind == Kind::Type)
    };
    item.has_token("template")
        && (item.kind == Kind::Type || is_generic(item))
        && texts(item).tuple_windows().any(is_a_sign)
}
