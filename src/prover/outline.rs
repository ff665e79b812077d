//! A source file as the checker sees it, in any language.
//!
//! An outline depends on a file's bytes and never on its path, so each blob is parsed once.
//! Every byte that is not white space is in an item's tokens or in an import.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHasher};

use super::paths::TreePath;
use super::syntax::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// The start of a syntax node, by a hash of its kind's name.
    Open(u32),
    Close,
    /// A fact that the language adds, by a hash of its name.
    Mark(u32),
    /// Text that must stay as it is.
    Leaf,
    /// A leaf that names a member of some value whose type is unknown.
    Member,
    /// A string or comment, in which a path may follow a move.
    Text,
    /// Text whose lines may also shift together; it starts at this column.
    Prose(u16),
    /// Stands for the item's reference at this index, and is compared by meaning.
    Reference(u32),
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn span(self) -> Span {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// Evaluated while its file loads.
    Load,
    /// Evaluated later, when something is called.
    #[default]
    Call,
    /// Only a type checker reads it.
    Never,
}

/// A use of a name that is not a local variable, with its qualifiers: `maths.scale`.
#[derive(Clone, Default)]
pub struct Reference {
    pub path: Vec<String>,
    pub offset: usize,
    pub timing: Timing,
    pub is_write: bool,
    /// It is harmless as a type, but evaluating it can fail, as `Queue[int]` does.
    pub may_raise: bool,
    /// A variable of this name is declared earlier in the item, in a scope that may have ended.
    pub may_be_local: bool,
    /// A preprocessor condition tests it.
    pub is_tested: bool,
    /// Whether the members of the item's container are in scope.
    pub sees_members: bool,
    /// The imports inside the item that bind the first name, if any do.
    pub local_imports: Vec<usize>,
    /// Set where a language's special form, and not the text, says what is meant.
    pub fixed: Option<(TreePath, usize)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// May be reordered, and may leave its file but not its container.
    Definition,
    /// A definition that needs nothing of its container, such as a static method.
    Standalone,
    /// Keeps its container, and its order among the container's fields.
    Field,
    #[default]
    Statement,
    /// Declares what is defined elsewhere, so it may come and go with that and with its users.
    Prototype,
    Comment,
    /// A comment or docstring at the top, which a created file may gain and an emptied one lose.
    Header,
}

impl Role {
    pub fn is_code(self) -> bool {
        !matches!(self, Self::Comment | Self::Header)
    }
}

/// What an item does while its file loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    #[default]
    Inert,
    /// May read state that a statement changes.
    Reads,
    /// Hands itself to code that may record it, as an unknown decorator does.
    Registers,
    /// Calls unknown code to get its value.
    Computes,
    /// Is there only for its effect.
    Runs,
}

/// Whether a file that receives code may get a copy of an item that stays behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Copying {
    #[default]
    Never,
    /// An immutable literal.
    IntoNewFiles,
    /// Every file has its own, like a logger or the `try` around an import.
    PerFile,
}

/// The label of a prototype that only says that a type exists.
pub const FORWARD_DECLARATION: &str = "forward declaration";

#[derive(Clone, Default)]
pub struct Item {
    pub role: Role,
    /// What a report calls it: "function", "class".
    pub label: &'static str,
    /// The names that it binds in its container or file.
    pub binds: Vec<String>,
    /// Its container, which comes earlier. A container's tokens leave out its members.
    pub parent: Option<usize>,
    /// With its comments and members.
    pub span: Span,
    pub tokens: Vec<Token>,
    pub references: Vec<Reference>,
    pub activity: Activity,
    pub copying: Copying,
    /// Its value can change after it is bound.
    pub is_variable: bool,
    /// A container that is nothing but its members, so it may go once they have.
    pub is_plain_container: bool,
    /// It only goes with its container, as the private constructor of a class of static methods does.
    pub is_boilerplate: bool,
    /// It says how its file is run, as a `#!` line does.
    pub is_pinned: bool,
    /// The grammar could not parse it. Its one token is all of its bytes.
    pub is_unparsed: bool,
    /// What it needs of its file in order to mean the same, such as an encoding.
    pub conditions: Vec<String>,
    /// The inline module or namespace around it, such as `a::b`.
    pub namespace: String,
    /// One for it and for each part of it that can be public or private, whether or not it says so.
    pub visibilities: Vec<Visibility>,
    /// It is defined from the start of its file, wherever it stands.
    pub is_hoisted: bool,
    /// What a prototype and its definition have in common, where the language has both.
    pub signature: String,
}

/// Kept out of the tokens, since a move can force it to widen.
#[derive(Clone, Default)]
pub struct Visibility {
    /// What other code calls the thing.
    pub name: String,
    /// Zero is the narrowest.
    pub rank: u8,
    pub text: String,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// Binds a name that a module provides.
    #[default]
    Named,
    /// Binds a module.
    Module,
    /// Binds whatever a module provides.
    Glob,
    /// An entry of the file's export list.
    Export,
    /// Makes a whole file's declarations visible.
    Include,
    /// Makes a file or an inline module part of the program.
    Declaration,
    /// Says which file this is, as a package clause or an include guard does.
    Identity,
    /// Changes how the file is read.
    Directive,
    /// A comment or other trimming of an import statement, which comes and goes with it.
    Trimming,
}

/// One thing that an import statement does. Regrouping and sorting leave these as they are.
#[derive(Clone, Default)]
pub struct Import {
    pub form: Form,
    /// The name that it binds or exports, if any.
    pub name: String,
    /// The module as it is written, or the text of a directive or trimming.
    pub source: String,
    /// The name within that module, if any.
    pub member: String,
    /// The whole statement.
    pub span: Span,
    /// The item that it stands in, and how many of that item's tokens come before it.
    pub owner: Option<(usize, usize)>,
    /// Only its owner sees it.
    pub is_local: bool,
    /// It runs on every path to each of its uses.
    pub is_certain: bool,
    pub is_type_only: bool,
    /// It serves other imports only, and comes and goes with them.
    pub is_scaffolding: bool,
    /// The inline module that it stands in.
    pub namespace: String,
    /// Its attributes, or the conditional around it.
    pub condition: String,
    /// Its visibility, if it passes the name on.
    pub exposure: String,
    /// It binds when the file is linked, and not when the statement is reached.
    pub is_hoisted: bool,
    /// It can matter without being named, as a trait does.
    pub is_ambient: bool,
}

impl Import {
    /// Whether one could be the other, edited.
    pub fn resembles(&self, other: &Self) -> bool {
        self.form == other.form
            && self.name == other.name
            && (!self.name.is_empty() || self.source == other.source)
    }
}

pub struct Outline {
    pub source: Arc<[u8]>,
    /// In source order.
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
    /// Top-level names that code assigns to after the file has loaded.
    pub rebound: Vec<String>,
    /// What the grammar accepts and the language does not, and where.
    pub faults: Vec<(usize, String)>,
    items_by_name: FxHashMap<String, Vec<usize>>,
    imports_by_name: FxHashMap<String, Vec<usize>>,
    line_starts: Vec<u32>,
}

impl Outline {
    pub fn new(source: Arc<[u8]>, mut items: Vec<Item>, imports: Vec<Import>, rebound: Vec<String>) -> Self {
        for item in &mut items {
            item.tokens.shrink_to_fit();
            item.references.shrink_to_fit();
        }
        items.shrink_to_fit();
        let (mut items_by_name, mut imports_by_name) =
            <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        for (index, item) in items.iter().enumerate() {
            item.binds.iter().for_each(|name| items_by_name.entry(name.clone()).or_default().push(index));
        }
        for (index, import) in imports.iter().enumerate() {
            if !import.is_local && matches!(import.form, Form::Named | Form::Module | Form::Glob) {
                imports_by_name.entry(import.name.clone()).or_default().push(index);
            }
        }
        let line_starts = [0].into_iter().chain(source.find_iter("\n").map(|at| at as u32 + 1)).collect();
        Self {
            source,
            items,
            imports,
            rebound,
            faults: Vec::new(),
            items_by_name,
            imports_by_name,
            line_starts,
        }
    }

    /// The items that bind `name`, in any container.
    pub fn items_named(&self, name: &str) -> &[usize] {
        self.items_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The items that bind `name` directly in `container`, or at the top of the file.
    pub fn members_named(&self, container: Option<usize>, name: &str) -> impl Iterator<Item = usize> {
        self.items_named(name).iter().copied().filter(move |index| self.items[*index].parent == container)
    }

    /// The file-level imports that bind `name`. Globs have the empty name.
    pub fn imports_named(&self, name: &str) -> &[usize] {
        self.imports_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether it declares a module that is in another file, and that sees its private names.
    pub fn has_child_files(&self) -> bool {
        self.imports.iter().any(|import| import.form == Form::Declaration && import.member.is_empty())
    }

    pub fn top_level_names(&self) -> impl Iterator<Item = &str> {
        let defined = self.items.iter().filter(|item| item.parent.is_none()).flat_map(|item| &item.binds);
        defined.chain(self.imports_by_name.keys()).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The item at `index`, then each container around it.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.items[*index].parent)
    }

    pub fn outermost(&self, index: usize) -> usize {
        self.lineage(index).last().unwrap_or(index)
    }

    /// Everything inside the container at `index`, at any depth.
    pub fn inside(&self, index: usize) -> impl Iterator<Item = usize> {
        (index + 1..self.items.len()).take_while(move |inner| self.items[*inner].parent >= Some(index))
    }

    /// From 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start as usize <= offset)
    }

    pub fn lines_of(&self, span: &Span) -> std::ops::RangeInclusive<usize> {
        self.line_of(span.start)..=self.line_of(span.end.saturating_sub(1).max(span.start))
    }

    /// With its line end.
    pub fn line_span(&self, number: usize) -> Span {
        let start =
            |index: usize| self.line_starts.get(index).map_or(self.source.len(), |start| *start as usize);
        start(number - 1)..start(number)
    }

    pub fn line_text(&self, offset: usize) -> &[u8] {
        let start = self.line_starts[self.line_of(offset) - 1] as usize;
        self.source[start..].lines().next().unwrap_or_default()
    }

    /// A hash that a move leaves as it is. It only guides pairing.
    pub fn shape(&self, item: &Item, with_text: bool) -> u64 {
        let mut hasher = FxHasher::default();
        item.signature.hash(&mut hasher);
        for token in &item.tokens {
            let bytes = &self.source[token.span()];
            match token.kind {
                TokenKind::Reference(index) => item.references[index as usize]
                    .path
                    .last()
                    .map(|name| name.to_lowercase())
                    .hash(&mut hasher),
                TokenKind::Text | TokenKind::Prose(_) if !with_text => {}
                TokenKind::Prose(_) => {
                    bytes.fields_with(char::is_whitespace).for_each(|word| word.hash(&mut hasher))
                }
                kind => (kind, bytes).hash(&mut hasher),
            }
        }
        hasher.finish()
    }

    /// Roughly the memory that it takes.
    pub fn weight(&self) -> usize {
        let item = |item: &Item| 500 + item.tokens.len() * size_of::<Token>() + item.references.len() * 200;
        self.source.len() + self.imports.len() * 400 + self.items.iter().map(item).sum::<usize>()
    }
}
