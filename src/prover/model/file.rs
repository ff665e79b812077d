//! An outline at a path, and handles on its items and imports.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::facts::Fact;
use super::id::{ImportId, ItemId};
use super::import::Import;
use super::item::{Item, Piece, Token, TokenKind};
use super::outline::Outline;
use super::profile::{Profile, Written};
use super::symbol::Kind;
use crate::prover::paths::TreePath;

#[derive(Clone)]
pub struct File {
    pub path: TreePath,
    pub profile: &'static Profile,
    pub outline: Arc<Outline>,
}

impl Deref for File {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

impl File {
    pub fn item(self: &Rc<Self>, id: ItemId) -> ItemRef {
        ItemRef { file: Rc::clone(self), id }
    }

    pub fn import(self: &Rc<Self>, id: ImportId) -> ImportRef {
        ImportRef { file: Rc::clone(self), id }
    }

    pub fn all_items(self: &Rc<Self>) -> impl Iterator<Item = ItemRef> {
        self.items.ids().map(|id| self.item(id))
    }

    /// The imports that repeat an earlier one's name, in the same place and under the same condition.
    pub fn repeated_imports(&self) -> Vec<(usize, Fact)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let named = self
            .imports
            .iter()
            .filter(|import| !import.is_local && !matches!(import.name.as_str(), "" | "_" | "*"));
        let repeated = named
            .filter(|import| !seen.insert((import.form, &import.name, &import.module, &import.conditions)));
        repeated.map(|import| (import.span.start, Fact::RepeatedImport(import.name.clone()))).collect()
    }

    pub fn all_imports(self: &Rc<Self>) -> impl Iterator<Item = ImportRef> {
        self.imports.ids().map(|id| self.import(id))
    }
}

/// A handle on one element of a file. Two are equal only within one side of a commit.
macro_rules! handle {
    ($name:ident, $id:ty, $target:ty, $list:ident) => {
        #[derive(Clone)]
        pub struct $name {
            pub file: Rc<File>,
            pub id: $id,
        }

        impl Deref for $name {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.file.$list[self.id]
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                let [ours, theirs] = [self, other].map(|it| &it.file.path);
                self.id == other.id && (Arc::ptr_eq(ours, theirs) || ours == theirs)
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                (self.id, &self.file.path).hash(hasher);
            }
        }
    };
}
handle!(ItemRef, ItemId, Item, items);
handle!(ImportRef, ImportId, Import, imports);

impl ItemRef {
    pub fn container(&self) -> Option<Self> {
        self.parent.map(|id| self.file.item(id))
    }

    /// The item, and all that is inside it.
    pub fn with_members(&self) -> impl Iterator<Item = Self> {
        [self.id].into_iter().chain(self.file.inside(self.id)).map(|id| self.file.item(id))
    }

    pub fn formatted(&self) -> Vec<Piece> {
        (self.file.profile.formatted)(Written { item: self, file: &self.file })
    }

    pub fn knows_its_place(&self) -> bool {
        self.references.iter().any(self.file.profile.reveals_place)
    }

    /// Whether `word` is part of any name that it uses.
    pub fn mentions(&self, word: &str) -> bool {
        self.references.iter().flat_map(|reference| &reference.path).any(|part| part == word)
    }

    pub fn bytes(&self) -> &[u8] {
        self.file.text(self.span.clone())
    }

    /// The text of each token of one kind.
    pub fn texts(&self, kind: TokenKind) -> impl Iterator<Item = &[u8]> {
        self.tokens.iter().filter(move |token| token.kind == kind).map(|token| self.file.text(token.span()))
    }

    pub fn has_token(&self, text: &str) -> bool {
        let is_as_long = |token: &&Token| token.span().len() == text.len();
        self.tokens.iter().filter(is_as_long).any(|token| self.file.text(token.span()) == text.as_bytes())
    }

    /// With its containers' names: `Box.label`. Empty if it has no name.
    pub fn full_name(&self) -> String {
        let lineage = self.file.lineage(self.id).map_while(|id| self.file.items[id].binds.first());
        let mut names: Vec<String> = lineage.map(|name| self.file.profile.spell(name)).collect();
        names.reverse();
        names.join(".")
    }

    /// For a sentence: "function `scale`".
    pub fn describe(&self) -> String {
        match self.full_name() {
            name if name.is_empty() || self.kind == Kind::Statement => format!("this {}", self.kind),
            name => format!("{} `{name}`", self.kind),
        }
    }
}
