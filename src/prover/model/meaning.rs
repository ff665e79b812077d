//! What a name resolves to. A local needs none of this: its token holds its symbol.

use super::anchor::Anchor;
use super::facts::Fact;
use super::file::{ImportRef, ItemRef};
use crate::prover::paths::TreePath;

#[derive(Clone, PartialEq)]
pub enum Resolution {
    Definition(ItemRef),
    /// A file or folder, and what importers call it.
    Module {
        path: TreePath,
        name: String,
    },
    /// Something in the standard library, or that cannot be in the repository because it is declared to
    /// come from outside. A tab may part the module from the name within it.
    Dependency(String),
    /// Nothing in the repository binds it: a built-in, or a mistake.
    Builtin(String),
    /// An import leads into the repository, and nothing is there.
    Missing(String),
    /// No name, but something that an item has and must keep.
    Need(Fact),
    Unknown(Unknown),
}

/// Why a name was not resolved. Two of these prove nothing wherever they could lead to what changed.
#[derive(Clone, PartialEq)]
pub enum Unknown {
    /// It is in this file, which has no outline.
    Unreadable(TreePath),
    /// A glob import or a supertype from outside may or may not supply it.
    Glob { glob: String, name: String },
    /// The import is no file of the tree, no dependency and not standard. The same specifier means the same
    /// wherever the context, such as the folder of its package, is the same. The names that are taken from it
    /// are the binding's `rest`.
    Import { specifier: String, context: String },
}

/// One way in which a name can be bound.
#[derive(Clone)]
pub struct Binding {
    pub target: Resolution,
    /// The names that follow the target, which are members of its value.
    pub rest: Vec<String>,
    /// The imports that lead there, from the user's own onwards.
    pub route: Vec<ImportRef>,
    /// The last import took the value, so it will not see the name being rebound.
    pub is_copy: bool,
    /// The conditions of the imports on its route hold in every build that has both its user and its target.
    pub are_conditions_met: bool,
    /// What must be true, beyond what the code shows, for the name to resolve.
    pub assumption: Option<Fact>,
    /// A file, and an offset in it that loading must have passed, apart from the target and the route.
    pub awaits: Option<(TreePath, usize)>,
    /// Among what an item may rely on: it is within reach, but nothing suggests that it is needed.
    pub is_optional: bool,
    /// Among the same: to lose it can stop the item from compiling, and can do nothing else.
    pub is_checked_by_a_build: bool,
    /// Among the same: to gain it does no harm.
    pub may_be_gained: bool,
    /// Among the same: it may be lost, and may not be gained.
    pub is_a_burden: bool,
    /// Among the same: why a class, or a fact about one, is among them.
    pub anchor: Option<Anchor>,
}

/// Each way, in the order in which they take effect.
pub type Meaning = Vec<Binding>;

/// Puts `import` at the start of each route.
pub fn through(import: &ImportRef, mut meaning: Meaning) -> Meaning {
    meaning.iter_mut().for_each(|binding| binding.route.insert(0, import.clone()));
    meaning
}

impl Resolution {
    pub fn unreadable(path: impl Into<TreePath>) -> Self {
        Self::Unknown(Unknown::Unreadable(path.into()))
    }

    pub fn hidden(glob: impl Into<String>, name: impl Into<String>) -> Self {
        Self::Unknown(Unknown::Glob { glob: glob.into(), name: name.into() })
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Unknown(Unknown::Glob { .. }))
    }

    /// A file or folder that has no other name.
    pub fn place(path: &str) -> Self {
        Self::Module { path: path.into(), name: path.to_owned() }
    }

    /// The meaning that is this alone.
    pub fn with(self, rest: &[String]) -> Meaning {
        vec![Binding::to(self, rest)]
    }
}

impl Binding {
    pub fn to(target: Resolution, rest: &[String]) -> Self {
        Self {
            target,
            rest: rest.to_vec(),
            route: Vec::new(),
            is_copy: false,
            are_conditions_met: false,
            assumption: None,
            awaits: None,
            is_optional: false,
            is_checked_by_a_build: false,
            may_be_gained: false,
            is_a_burden: false,
            anchor: None,
        }
    }

    /// Something that an item has within its reach, and must keep there if it `is_needed`.
    pub fn within_reach(what: impl Into<Fact>, is_needed: bool) -> Self {
        Self { is_optional: !is_needed, ..Self::to(Resolution::Need(what.into()), &[]) }
    }

    pub fn burden(what: impl Into<Fact>) -> Self {
        Self { is_a_burden: true, ..Self::within_reach(what, false) }
    }

    /// Whether names are looked up on its target. Words with a space between them only tell it from another binding.
    pub fn is_looked_into(&self) -> bool {
        self.rest.iter().any(|word| !word.contains(' '))
    }

    pub fn item(&self) -> Option<&ItemRef> {
        match &self.target {
            Resolution::Definition(item) => Some(item),
            _ => None,
        }
    }

    /// The file or folder of the target, if it is in the repository.
    pub fn path(&self) -> Option<&TreePath> {
        match &self.target {
            Resolution::Definition(item) => Some(&item.file.path),
            Resolution::Module { path, .. } | Resolution::Unknown(Unknown::Unreadable(path)) => Some(path),
            _ => None,
        }
    }

    pub fn is_type_only(&self) -> bool {
        self.route.iter().any(|import| import.is_type_only)
    }
}
