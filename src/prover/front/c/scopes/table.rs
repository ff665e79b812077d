//! What is found in a row of code. Each place is an index among the lexemes that are code.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::front::c::lexer::Lexeme;
use crate::prover::model::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// Nothing outside its scope can name it.
    Local,
    /// By the brace of the class or the scoped enumeration, if that is in the row.
    Class(Option<usize>),
    File,
}

/// The type that a declaration starts with.
#[derive(Clone, Copy, Default)]
pub struct Written {
    /// The last of its names.
    pub name: Option<usize>,
    /// The brace of the class or enumeration that it defines.
    pub body: Option<usize>,
    pub is_built_in: bool,
}

#[derive(Clone)]
pub struct Declared {
    pub name: usize,
    pub kind: Kind,
    pub home: Home,
    pub scope: Range<usize>,
    /// Of a function, that of its result.
    pub of_type: Written,
    /// How many `*` and `[]` it has.
    pub pointers: usize,
}

#[derive(Clone)]
pub struct Class {
    pub keyword: usize,
    pub name: Option<usize>,
    /// The last name of each base, or any other place in one that has none.
    pub bases: Vec<usize>,
}

#[derive(Default)]
pub struct Scopes {
    pub is_balanced: bool,
    pub partners: Vec<Option<usize>>,
    pub holders: Vec<Option<usize>>,
    pub declared: Vec<Declared>,
    /// Which of those the word at a place declares.
    pub declarations: FxHashMap<usize, usize>,
    /// Which of those it means, unless that is the file's. Two of one name in one scope count as the first.
    pub meanings: FxHashMap<usize, usize>,
    /// By their braces.
    pub classes: FxHashMap<usize, Class>,
    /// The code that follows a declaration's qualifier, with that.
    pub qualified: Vec<(Range<usize>, usize)>,
}

/// A place beyond either end has an empty text.
pub struct Reader<'c, 'a> {
    pub code: &'c [Lexeme<'a>],
    pub scopes: Scopes,
    /// The members that a constructor's head gives values to.
    pub initialised: FxHashSet<usize>,
    /// Where the members of an anonymous structure belong, by its brace.
    pub merged: FxHashMap<usize, Home>,
    /// A parameter of one replaces its word wherever that stands.
    pub is_a_macro: bool,
}

impl<'c, 'a> Reader<'c, 'a> {
    pub fn new(code: &'c [Lexeme<'a>]) -> Self {
        let (mut scopes, mut open) =
            (Scopes { is_balanced: true, ..Scopes::default() }, Vec::<(usize, &str)>::new());
        for (at, lexeme) in code.iter().enumerate() {
            let opener = matches!(lexeme.text, ")" | "]" | "}").then(|| open.pop());
            let pair = opener.map(|opener| (opener.map_or("", |(_, text)| text), lexeme.text));
            scopes.is_balanced &= matches!(pair, None | Some(("(", ")") | ("[", "]") | ("{", "}")));
            let partner = opener.flatten().map(|(at, _)| at);
            partner.and_then(|it| scopes.partners.get_mut(it)).into_iter().for_each(|it| *it = Some(at));
            scopes.partners.push(partner);
            scopes.holders.push(open.last().map(|(at, _)| *at));
            open.extend(matches!(lexeme.text, "(" | "[" | "{").then_some((at, lexeme.text)));
        }
        scopes.is_balanced &= open.is_empty();
        Self {
            code,
            scopes,
            initialised: FxHashSet::default(),
            merged: FxHashMap::default(),
            is_a_macro: false,
        }
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.code.get(at).map_or("", |lexeme| lexeme.text)
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.code.get(at).is_some_and(Lexeme::is_name)
    }

    pub fn holder(&self, at: usize) -> Option<usize> {
        *self.scopes.holders.get(at)?
    }

    /// The place after it, or after all that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.scopes.partners.get(at).copied().flatten().map_or(at, |other| other.max(at)) + 1
    }

    /// The places from `at` to the end of its bracket that no further one holds.
    pub fn onwards(&self, at: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(at), |at| Some(self.after(*at)));
        all.take_while(|at| *at < self.code.len() && !matches!(self.text(*at), ")" | "]" | "}"))
    }

    /// The place after the bracket that holds it.
    pub fn end_of_holder(&self, at: usize) -> usize {
        self.holder(at).map_or(self.code.len(), |open| self.after(open))
    }

    pub fn declare(
        &mut self,
        name: usize,
        kind: Kind,
        home: Home,
        scope: Range<usize>,
    ) -> Option<&mut Declared> {
        let Scopes { declared, declarations, .. } = &mut self.scopes;
        declarations.insert(name, declared.len());
        declared.push(Declared { name, kind, home, scope, of_type: Written::default(), pointers: 0 });
        declared.last_mut()
    }
}
