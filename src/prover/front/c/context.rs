//! What is open at a point of a file: conditionals, namespaces, modes and a class.
//!
//! Namespaces and conditionals are only conditions of the items in them, so they can be re-opened.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::lexer::{Lexeme, part, span_of};
use crate::prover::front::writer::Writer;
use crate::prover::model::facts::CFact;
use crate::prover::model::{Fact, Item, Kind, Name, Role};

/// Each item has a copy of the modes, so past this many bytes a digest stands for the earlier ones.
const MODES_LENGTH: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cpp,
}

pub struct Context<'a> {
    pub dialect: Dialect,
    pub source: &'a [u8],
    pub writer: Writer,
    /// The branches that are open, each as the directives that lead to it.
    pub conditionals: Vec<String>,
    pub blocks: Vec<Block>,
    pub modes: Vec<Mode>,
    pub class: Option<Class<'a>>,
    /// The names that the file has declared as types so far.
    pub types: FxHashSet<String>,
    /// Each header that it has included so far, with how many items came before.
    pub included: FxHashMap<String, usize>,
    /// Each inline method of a class, with its place if the class has no body for it.
    pub inline_methods: Vec<(Name, Option<usize>)>,
}

/// A namespace or an `extern "C"`.
pub struct Block {
    /// With a space between its tokens.
    pub head: String,
    /// The conditionals around its head.
    pub around: Vec<String>,
}

/// A pragma, or text that does not parse, that may change how what follows is read.
pub struct Mode {
    pub is_a_directive: bool,
    /// A later `pop` ends it.
    pub is_a_push: bool,
    /// With the modes before it.
    text: String,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub access: String,
    pub is_template: bool,
    /// Also those of the classes inside it.
    pub definitions: Vec<Definition<'a>>,
    /// Its name, after those of the classes around it.
    pub path: String,
}

/// A method whose body is in its class.
pub struct Definition<'a> {
    pub lexemes: Vec<Lexeme<'a>>,
    pub conditions: Vec<Fact>,
    /// The path of that class.
    pub class: String,
}

/// The text of a mode, after that of the modes before it.
pub fn chained(earlier: Option<&String>, text: &str) -> String {
    match earlier {
        Some(earlier) if earlier.len() > MODES_LENGTH => {
            format!("{}… {text}", hex::encode(Sha256::digest(earlier)))
        }
        Some(earlier) => format!("{earlier} {text}"),
        None => text.to_owned(),
    }
}

impl Block {
    pub fn is_anonymous(&self) -> bool {
        self.head == "namespace"
    }

    pub fn is_c_linkage(&self) -> bool {
        self.head == "extern \"C\""
    }

    /// A plain namespace is a condition in another way.
    fn conditions(&self) -> Vec<Fact> {
        let placed = |head: &str| [head].into_iter().chain(self.around.iter().map(String::as_str)).join(" ");
        match self.head.strip_prefix("namespace ") {
            Some(_) if self.around.is_empty() => Vec::new(),
            Some(_) => vec![CFact::Block(placed(&self.head)).into()],
            None if self.is_anonymous() => Vec::new(),
            None if self.is_c_linkage() && self.around.is_empty() => vec![CFact::CLinkage.into()],
            None if self.is_c_linkage() => vec![Fact::OptionalLinkage(placed(&self.head))],
            None => vec![CFact::Block(placed(&self.head)).into()],
        }
    }
}

impl<'a> Context<'a> {
    pub fn text(&self, lexeme: &Lexeme) -> &'a [u8] {
        part(self.source, lexeme.span())
    }

    pub fn spell(&self, code: impl IntoIterator<Item = Lexeme<'a>>) -> String {
        code.into_iter().map(|lexeme| self.text(&lexeme).escape_ascii()).join(" ").replace("\\\"", "\"")
    }

    pub fn namespace(&self) -> String {
        self.blocks
            .iter()
            .filter_map(|block| block.head.strip_prefix("namespace "))
            .join("::")
            .replace(' ', "")
    }

    pub fn branches(&self) -> impl Iterator<Item = Fact> {
        self.conditionals.iter().map(|branch| CFact::Branch(branch.clone()).into())
    }

    /// Apart from the namespace, which a method may give in its name.
    pub fn conditions(&self) -> Vec<Fact> {
        let modes = self.modes.last().map(|mode| CFact::Modes(mode.text.clone()).into());
        self.branches().chain(self.blocks.iter().flat_map(Block::conditions)).chain(modes).collect()
    }

    pub fn enter_mode(&mut self, text: &str, is_a_directive: bool) {
        let whole = chained(self.modes.last().map(|mode| &mode.text), text);
        self.modes.push(Mode { is_a_directive, is_a_push: text.contains(" push"), text: whole });
    }

    /// Ends the modes that began since there were `count`. Those of directives last.
    pub fn leave_modes(&mut self, count: usize) {
        while self.modes.len() > count && self.modes.pop_if(|mode| !mode.is_a_directive).is_some() {}
    }

    pub fn comments(&mut self, comments: &[Lexeme], is_header: bool) {
        if comments.is_empty() {
            return;
        }
        let role = if is_header { Role::Header } else { Role::Comment };
        self.writer.begin(Item { role, kind: Kind::Comment, span: span_of(comments), ..Item::default() });
        comments.iter().for_each(|comment| self.writer.comment(comment.span()));
        self.writer.end();
    }
}
