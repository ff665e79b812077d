//! An outermost item or a directive as a row of code, and places in that.

use std::rc::Rc;

use crate::prover::front::c::lexer::{self, Lexeme, Sort, code_of};
use crate::prover::front::c::scopes::{self, Class, Declared, Home, Scopes};
use crate::prover::model::{File, ItemRef, Span};

pub struct Source {
    pub file: Rc<File>,
    /// What stands between items has none.
    pub item: Option<ItemRef>,
    /// Of a directive, its keyword with the `#`.
    pub directive: Option<String>,
    pub directives: Vec<Rc<Source>>,
    pub scopes: Scopes,
    start: usize,
    pieces: Vec<(Sort, Span)>,
}

impl Source {
    pub fn new(file: &Rc<File>, item: Option<ItemRef>, span: Span) -> Rc<Self> {
        let text = file.text(span.clone());
        let row = |lexemes: &[Lexeme], start: usize, scopes| Self {
            file: Rc::clone(file),
            item: item.clone(),
            directive: None,
            directives: Vec::new(),
            scopes,
            start: span.start + start,
            pieces: code_of(lexemes)
                .iter()
                .map(|it| (it.sort, span.start + it.start..span.start + it.end))
                .collect(),
        };
        let opened = |line: &Lexeme| {
            let mut parts = lexer::arguments(text, line);
            parts.retain(|part| !lexer::is_a_splice(part));
            let is_an_include = lexer::requests(text, line)
                .iter()
                .any(|it| it.is_pasted && it.spelling.starts_with(['<', '"']));
            let parts = if is_an_include { &[] } else { parts.as_slice() };
            let scopes = scopes::read_macro(parts, line.text == "#define");
            Rc::new(Self { directive: Some(line.text.to_owned()), ..row(parts, line.start + 1, scopes) })
        };
        let lexemes = lexer::lex(text);
        let directives = lexemes.iter().filter(|it| it.sort == Sort::Directive).map(opened).collect();
        Rc::new(Self { directives, ..row(&lexemes, 0, scopes::read(&lexemes, Home::File)) })
    }

    pub fn at(self: &Rc<Self>, at: usize) -> Place {
        Place { source: Rc::clone(self), at }
    }

    pub fn places(self: &Rc<Self>) -> impl Iterator<Item = Place> + use<> {
        let source = Rc::clone(self);
        (0..self.pieces.len()).map(move |at| source.at(at))
    }

    /// With those of its directives.
    pub fn all_places(self: &Rc<Self>) -> impl Iterator<Item = Place> {
        self.places().chain(self.directives.iter().flat_map(Self::places))
    }

    /// `None` in a comment or the name of a header.
    pub fn place_of(self: &Rc<Self>, offset: usize) -> Option<Place> {
        let at = self.pieces.partition_point(|(_, span)| span.end <= offset);
        let own = self.pieces.get(at).filter(|(_, span)| span.contains(&offset)).map(|_| self.at(at));
        own.or_else(|| self.directives.iter().rfind(|line| line.start <= offset)?.place_of(offset))
    }

    pub fn is_a_macro(&self) -> bool {
        self.directive.as_deref() == Some("#define")
    }

    /// The bracket of a macro's parameters.
    pub fn parameters(self: &Rc<Self>) -> Option<Place> {
        let open = self.at(1);
        (self.is_a_macro() && open.text() == "(" && open.span().start == self.at(0).span().end)
            .then_some(open)
    }
}

/// One beyond either end has an empty text.
#[derive(Clone)]
pub struct Place {
    pub source: Rc<Source>,
    pub at: usize,
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.span() == other.span() && self.source.file.path == other.source.file.path
    }
}

impl Place {
    pub fn to(&self, at: usize) -> Self {
        self.source.at(at)
    }

    pub fn step(&self, steps: isize) -> Self {
        self.to(self.at.wrapping_add_signed(steps))
    }

    pub fn file(&self) -> &Rc<File> {
        &self.source.file
    }

    pub fn span(&self) -> Span {
        self.source.pieces.get(self.at).map_or(0..0, |(_, span)| span.clone())
    }

    pub fn sort(&self) -> Option<Sort> {
        self.source.pieces.get(self.at).map(|(sort, _)| *sort)
    }

    pub fn is_a_word(&self) -> bool {
        self.sort() == Some(Sort::Word)
    }

    fn text_at(&self, at: usize) -> &str {
        let bytes = self.source.pieces.get(at).map(|(_, span)| self.source.file.text(span.clone()));
        str::from_utf8(bytes.unwrap_or_default()).unwrap_or_default()
    }

    pub fn text(&self) -> &str {
        self.text_at(self.at)
    }

    pub fn previous(&self) -> &str {
        self.text_at(self.at.wrapping_sub(1))
    }

    pub fn next(&self) -> &str {
        self.text_at(self.at.wrapping_add(1))
    }

    pub fn follows_a_dot(&self) -> bool {
        matches!(self.previous(), "." | "->")
    }

    pub fn partner(&self) -> Option<Self> {
        Some(self.to((*self.source.scopes.partners.get(self.at)?)?))
    }

    pub fn holder(&self) -> Option<Self> {
        Some(self.to((*self.source.scopes.holders.get(self.at)?)?))
    }

    /// From the innermost.
    pub fn holders(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.holder(), Self::holder)
    }

    /// The places that this bracket directly holds.
    pub fn inside(&self) -> impl DoubleEndedIterator<Item = Self> {
        let held = self.at.saturating_add(1)..self.partner().map_or(0, |close| close.at);
        held.filter(|at| self.source.scopes.holders.get(*at) == Some(&Some(self.at))).map(|at| self.to(at))
    }

    /// What it declares.
    pub fn declared(&self) -> Option<&Declared> {
        let scopes = &self.source.scopes;
        scopes.declared.get(*scopes.declarations.get(&self.at)?)
    }

    /// The declaration in its own row that it means.
    pub fn binder(&self) -> Option<Self> {
        let scopes = &self.source.scopes;
        Some(self.to(scopes.declared.get(*scopes.meanings.get(&self.at)?)?.name))
    }

    /// The class whose brace it is.
    pub fn class(&self) -> Option<&Class> {
        self.source.scopes.classes.get(&self.at)
    }

    pub fn class_name(&self) -> Option<Self> {
        Some(self.to(self.class()?.name?))
    }

    /// The brace of the class that it declares a member of.
    pub fn owner(&self) -> Option<Self> {
        let Home::Class(brace) = self.declared()?.home else { return None };
        Some(self.to(brace?))
    }

    /// The name before the `::` that it follows, past any type arguments.
    pub fn qualifier(&self) -> Option<Self> {
        let (mut end, mut depth) = (self.step(if self.previous() == "~" { -3 } else { -2 }), 0);
        while depth > 0 || matches!(end.text(), ">" | ">>") {
            depth += match end.text() {
                ">" => 1,
                ">>" => 2,
                "<" => -1,
                "" | ";" | "{" | "}" => return None,
                _ => 0,
            };
            end = end.step(-1);
        }
        Some(end).filter(Self::is_a_word)
    }

    pub fn is_qualified(&self) -> bool {
        self.previous() == "::" || (self.previous() == "~" && self.step(-2).text() == "::")
    }

    pub fn namespace(&self) -> &str {
        self.source.item.as_ref().map_or("", |item| &item.module)
    }

    pub fn location(&self) -> String {
        format!("{}:{}", self.file().path, self.file().line_of(self.span().start))
    }
}
