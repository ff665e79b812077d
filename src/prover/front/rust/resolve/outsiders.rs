//! What the way in which code uses a name from outside shows about it: whether it is a trait, and whose a method is.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::code::{Code, before};
use super::program::Program;
use super::uses::{Use, is_camel_case, is_capitalised};
use crate::prover::front::rust::methods;
use crate::prover::model::{Binding, File, Form, Namespace};
use crate::prover::paths::TreePath;

/// Whether the name at `at` is written where only a type or a value can be.
fn is_no_trait(code: &Code, at: usize, has_bare_objects: bool) -> bool {
    let Some(used) = code.reference(at) else { return false };
    match (used.path.as_slice(), used.namespace, code.text(before(at))) {
        (path, Namespace::Macro, _) => path.len() == 1 && code.text(at + 1) == "!",
        ([_, member, ..], ..) => member == "new" || is_camel_case(member),
        (_, Namespace::Value, _) | (_, _, "->" | "for" | "(" | "[" | "=" | "=>") => true,
        (_, _, "&" | "mut" | "<" | ",") => !has_bare_objects,
        (_, _, ":") => code.text(before(before(at))).starts_with(|c: char| c == '_' || c.is_lowercase()),
        _ => false,
    }
}

/// Whether the name at `at` is written as a bound, a derive, or the trait of an `impl`.
fn is_as_a_trait(code: &Code, at: usize) -> bool {
    code.reference(at).is_some_and(|used| used.path.len() == 1 && used.namespace == Namespace::Macro)
        || matches!(code.text(before(at)), ":" | "+" | "impl" | "dyn" | "as")
            && code.reference(at).is_some_and(|used| used.path.len() == 1)
        || code.text(code.after_generics(at + 1)) == "for"
}

impl Program<'_> {
    /// The capitalised names that a file shows to be no traits.
    pub fn non_traits(&self, file: &Rc<File>, edition: u16) -> Rc<FxHashSet<String>> {
        self.known.non_traits.get(file.path.clone(), || {
            let shown = |code: Rc<Code>| {
                let places = code.places().filter(|at| is_no_trait(&code, *at, edition == 2015));
                places.filter_map(|at| Some(code.reference(at)?.first().to_owned())).collect_vec()
            };
            Rc::new(
                file.all_items()
                    .map(|item| Code::of(&item))
                    .flat_map(shown)
                    .filter(|it| is_capitalised(it))
                    .collect(),
            )
        })
    }

    /// Whether a file that cannot have the trait in scope calls a method of this name.
    pub fn is_called_without(&self, used: &Use, need: &Binding) -> bool {
        let Some(import) = need.route.last().filter(|it| it.form == Form::Named && it.exposure.is_none())
        else {
            return false;
        };
        let name = import.source.rsplit("::").next().unwrap_or_default();
        let lacks_it = |path: &TreePath| {
            !self.side.spells(path, name)
                && self.side.summary(path).is_some_and(|it| !it.loads.iter().any(|load| load.is_glob))
        };
        let call = format!(".{}(", used.word);
        let calls_it =
            |path: &&TreePath| self.side.bytes(path).is_some_and(|bytes| bytes.contains_str(&call));
        self.files_spelling(&used.word).iter().filter(calls_it).any(lacks_it)
    }

    /// Whether the file that imports it names it, and never as only a trait is named.
    pub fn is_used_as_a_type(&self, need: &Binding) -> bool {
        let Some(import) = need.route.last().filter(|import| import.form == Form::Named) else {
            return false;
        };
        self.known.used_as_types.get(import.clone(), || {
            let users = import.file.all_items().filter(|item| item.mentions(&import.name));
            let manners = users.map(|item| Code::of(&item)).flat_map(|code| {
                let places = code
                    .places()
                    .filter(|at| code.reference(*at).is_some_and(|used| used.first() == import.name));
                places.map(|at| is_as_a_trait(&code, at)).collect_vec()
            });
            manners.max() == Some(false)
        })
    }

    /// Whether neither the standard library, a known trait nor the tree has a function or a constant of its name.
    pub fn is_unaccounted_for(&self, used: &Use) -> bool {
        let is_made = |keyword: &str| !self.files_spelling(&format!("{keyword} {}", used.word)).is_empty();
        !methods::is_standard_method(&used.word)
            && !methods::known_traits_with(&used.word)
                .any(|name| self.side.spells(&used.code.item.file.path, name))
            && !is_made("fn")
            && !is_made("const")
    }
}
