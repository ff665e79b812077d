//! The facts about a language that the shared steps need. None has a default, so none can be forgotten.

use std::sync::Arc;

use super::import::{Form, Import};
use super::item::{Item, Piece};
use super::outline::Outline;
use super::reference::Reference;
use super::startup::StartUp;
use super::summary::Summary;
use super::symbol::Name;
use super::syntax::{Syntax, Typing};
use crate::prover::paths;

/// Languages of one family differ only in their syntax, and share a resolver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    C,
    Go,
    Java,
    JavaScript,
    Python,
    Rust,
}

/// What shares private names and loads as a whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    File,
    Folder,
}

/// How a file gets at a name of another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Only by way of the loads in its summary.
    ByImport,
    /// It may just spell it, or a path to it.
    Freely,
}

/// What makes a name private.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Privacy {
    Declared,
    LeadingUnderscore,
    /// So a name is the same with its first letter in either case.
    FirstLetter,
}

/// Where a standalone definition may go from its container.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rehoming {
    Nowhere,
    Anywhere,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overrides {
    /// The resolver says, among an item's needs, what each member overrides, and which members it may ask of values.
    Resolved,
    /// Any member of the same name may override.
    Guessed,
}

/// Which imports another file can get a name through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PassingOn {
    All,
    Exposed,
    None,
}

/// An item, with the outline that has its text.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub item: &'a Item,
    pub file: &'a Outline,
}

/// For a language that pastes headers in.
pub struct Headers {
    pub is_header: fn(&str) -> bool,
    /// Whether a header from outside is known to declare what a reference uses.
    pub declares: fn(&str, &Reference) -> bool,
}

/// What the check of extractions needs of a language.
pub struct Extraction {
    pub syntax: fn(Written) -> Syntax,
    /// The words of a signature or a declaration that change nothing.
    pub plain_words: &'static [&'static str],
    /// What makes a function one that is awaited, if to await it at once is to run its body.
    pub awaited: Option<&'static str>,
    pub typing: Option<Typing>,
    /// Whether a comment above a function only gives its types, and so is part of its signature.
    pub gives_types: fn(&[u8]) -> bool,
    /// The built-in names that a signature can evaluate.
    pub builtin_types: &'static [&'static str],
    /// A method that runs when the last variable that holds an object goes.
    pub finaliser: Option<&'static str>,
    /// Whether a function from outside, by its path, may give such an object.
    pub makes_a_resource: fn(&str) -> bool,
    /// Whether one block that becomes a function counts as moved.
    pub is_a_move: bool,
}

pub struct Profile {
    /// No two profiles share one.
    pub name: &'static str,
    pub family: Family,
    /// What the names of its files end in, after a dot. The first profile that fits has the file.
    pub endings: &'static [&'static str],
    /// The endings of files that no front end outlines, and that can use its code.
    pub kin: &'static [&'static str],
    /// What a `#!` line says in a script that has no ending.
    pub interpreter: Option<&'static str>,
    /// The error says why the file cannot be decided.
    pub outline: fn(Arc<[u8]>) -> Result<Outline, String>,
    /// An item's tokens without what formatters add, drop or respell. Where macros matter, the resolver has the last word.
    pub formatted: fn(Written) -> Vec<Piece>,
    /// `None` if nothing can be extracted or inlined.
    pub extraction: Option<&'static Extraction>,
    /// It is also given kin, scripts and text that does not parse.
    pub summarise: fn(&[u8]) -> Summary,
    /// Whether code from a file of its family at the first path is read in the same way at the second.
    pub reads_alike: fn(&str, &str) -> bool,
    /// Whether a file stands for its folder.
    pub is_index: fn(&str) -> bool,
    /// Whether some runner loads the file although nothing imports it, as with a test.
    pub is_entry_point: fn(&str) -> bool,
    /// Whether code with this reference can tell where it is, if the name is the built-in one.
    pub reveals_place: fn(&Reference) -> bool,
    /// Whether a name that nothing binds may still be the repository's, by way of a macro or an includer.
    pub may_be_supplied: fn(&Reference) -> bool,
    /// What stands between a type and its member.
    pub separator: &'static str,
    /// Whether tools and strings call a definition by its module's name, a dot and its own.
    pub has_dotted_names: bool,
    /// Whether a file must have the name of its public type.
    pub names_files_after_types: bool,
    /// Code cannot use a value whose type it could not name.
    pub hides_values_with_their_type: bool,
    pub unit: Unit,
    pub naming: Naming,
    pub privacy: Privacy,
    pub rehoming: Rehoming,
    pub overrides: Overrides,
    pub passing_on: PassingOn,
    pub headers: Option<Headers>,
    pub start_up: StartUp,
    /// Whether its code can import or embed files of other kinds.
    pub embeds_files: bool,
    /// Whether `module.name = …` elsewhere changes what a name means in the module, and only there.
    pub lets_others_assign: bool,
    /// Whether `a.b()` gives `b` an object that it does not get once it has been taken from `a`.
    pub has_detachable_methods: bool,
    /// Whether a program may start without the outside package of this name, until something loads it.
    pub may_be_absent: fn(&str) -> bool,
    /// Whether some platforms lack an outside name, which an import would then fail on.
    pub is_not_everywhere: fn(&str) -> bool,
}

impl Profile {
    pub fn is_index(&self, path: &str) -> bool {
        (self.is_index)(path)
    }

    pub fn is_header(&self, path: &str) -> bool {
        self.headers.as_ref().is_some_and(|headers| (headers.is_header)(path))
    }

    pub fn is_private(&self, word: &str) -> bool {
        self.privacy == Privacy::LeadingUnderscore && word.starts_with('_')
    }

    pub fn is_same_word(&self, before: &str, after: &str) -> bool {
        let first = |word: &str| word.chars().next().map(|first| first.to_ascii_lowercase());
        before == after
            || (self.privacy == Privacy::FirstLetter
                && first(before) == first(after)
                && before.chars().skip(1).eq(after.chars().skip(1)))
    }

    pub fn is_same_name(&self, before: &Name, after: &Name) -> bool {
        let [old, new] = [before, after].map(|name| name.owner.as_deref().unwrap_or_default());
        before.namespace == after.namespace
            && self.is_same_word(old, new)
            && if old.is_empty() {
                self.is_same_word(&before.word, &after.word)
            } else {
                before.word == after.word
            }
    }

    pub fn passes_on(&self, import: &Import) -> bool {
        match self.passing_on {
            PassingOn::All => true,
            PassingOn::Exposed => import.exposure.is_some() || import.form == Form::Declaration,
            PassingOn::None => false,
        }
    }

    /// What people call the module in the file at `path`, without the modules around it.
    pub fn short_name<'a>(&self, path: &'a str) -> &'a str {
        if self.unit == Unit::Folder || self.is_index(path) {
            paths::name(paths::folder(path))
        } else {
            paths::stem(path)
        }
    }

    pub fn spell_use(&self, used: &Reference) -> String {
        used.to_string().replacen(&used.path.join("."), &used.path.join(self.separator), 1)
    }

    /// A name as a report says it.
    pub fn spell(&self, name: &Name) -> String {
        let bare = Name { owner: None, ..name.clone() };
        name.owner
            .iter()
            .map(|owner| format!("{owner}{}", self.separator))
            .chain([bare.to_string()])
            .collect()
    }
}
