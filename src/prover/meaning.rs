//! What a name resolves to.

use super::paths::TreePath;
use super::snapshot::{ImportRef, ItemRef};

#[derive(Clone, PartialEq)]
pub enum Target {
    Item(ItemRef),
    /// A file or folder, and what importers call it.
    Module {
        path: TreePath,
        name: String,
    },
    /// Something in a file that was not, or could not be, looked into.
    Unopened(TreePath),
    /// Something outside the repository. A tab may part the module from the name within it.
    External(String),
    /// Nothing in the file binds it: a built-in, or a mistake.
    Free(String),
    /// An import leads into the repository, and nothing is there.
    Missing(String),
    /// A glob import from outside may or may not supply it.
    Hidden {
        glob: String,
        name: String,
    },
}

/// One way in which a name can be bound.
#[derive(Clone)]
pub struct Binding {
    pub target: Target,
    /// The names that follow the target, which are members of its value.
    pub rest: Vec<String>,
    /// The imports that lead there, from the user's own onwards.
    pub route: Vec<ImportRef>,
    /// The last import took the value, so it will not see the name being rebound.
    pub is_copy: bool,
    /// What must be true, beyond what the code shows, for the name to resolve.
    pub assumption: Option<String>,
    /// Among what an item may rely on: it is within reach, but nothing suggests that it is needed.
    pub is_optional: bool,
}

/// Each way, in the order in which they take effect.
pub type Meaning = Vec<Binding>;

/// Puts `import` at the start of each route.
pub fn through(import: &ImportRef, mut meaning: Meaning) -> Meaning {
    meaning.iter_mut().for_each(|binding| binding.route.insert(0, import.clone()));
    meaning
}

impl Target {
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
    pub fn to(target: Target, rest: &[String]) -> Self {
        Self {
            target,
            rest: rest.to_vec(),
            route: Vec::new(),
            is_copy: false,
            assumption: None,
            is_optional: false,
        }
    }

    /// Something that an item has within its reach, and must keep there if it `is_needed`.
    pub fn within_reach(what: String, is_needed: bool) -> Self {
        Self { is_optional: !is_needed, ..Self::to(Target::Free(what), &[]) }
    }

    pub fn item(&self) -> Option<&ItemRef> {
        match &self.target {
            Target::Item(item) => Some(item),
            _ => None,
        }
    }

    /// The file or folder of the target, if it is in the repository.
    pub fn path(&self) -> Option<&TreePath> {
        match &self.target {
            Target::Item(item) => Some(&item.file.path),
            Target::Module { path, .. } | Target::Unopened(path) => Some(path),
            _ => None,
        }
    }

    pub fn is_type_only(&self) -> bool {
        self.route.iter().any(|import| import.is_type_only)
    }
}
