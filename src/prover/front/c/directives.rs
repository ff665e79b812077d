//! Outlines preprocessor directives: guards, conditionals, includes and macros.

use bstr::ByteSlice;

use super::lexer::{self, Kind, Lexeme};
use super::library::is_a_switch;
use super::outliner::Outliner;
use super::{extent, is_header};
use crate::prover::model::{Copying, Fact, Form, Import, Item, Kind as ItemKind, Role};
use crate::prover::words::qualified_words;

/// A comment on a closing line may repeat what it closes, with these around that.
const FILLERS: [&str; 12] = [
    "end",
    "of",
    "if",
    "ifdef",
    "ifndef",
    "endif",
    "else",
    "defined",
    "namespace",
    "anon",
    "anonymous",
    "unnamed",
];

/// The macro of an include guard that is around all of `lexemes`, and where its three lines are.
pub fn guard<'a>(source: &'a [u8], lexemes: &[Lexeme]) -> Option<(&'a str, [usize; 3])> {
    let mut places = (0..lexemes.len()).filter(|index| lexemes[*index].kind != Kind::Comment);
    let places = [places.next()?, places.next()?, places.next_back()?];
    let words = |index: usize| -> Vec<&str> {
        lexer::arguments(source, &lexemes[index])
            .iter()
            .filter(|part| part.is_code())
            .map(|part| part.text)
            .collect()
    };
    let (mut tested, defined) = (words(places[0]), words(places[1]));
    let mut keywords = places.map(|index| lexemes[index].text);
    if let ("#if", ["!", "defined", name] | ["!", "defined", "(", name, ")"]) = (keywords[0], &tested[..]) {
        (keywords[0], tested) = ("#ifndef", vec![*name]);
    }
    let is_guard = keywords == ["#ifndef", "#define", "#endif"]
        && matches!(defined[..], [name] | [name, "1"] if tested == [name])
        && extent::of_branch(&lexemes[places[0]..]) == Some(places[2] - places[0]);
    is_guard.then(|| (tested[0], places))
}

impl<'a> Outliner<'a> {
    /// A directive without its comments, with one space between its tokens.
    fn spelled(&self, directive: &Lexeme) -> String {
        let parts = lexer::arguments(self.source, directive).into_iter();
        let code = parts.filter(|part| part.is_code() && !part.text.starts_with('\\'));
        let texts = code.map(|part| self.source[part.span()].escape_ascii().to_string());
        [directive.text.to_owned()].into_iter().chain(texts).collect::<Vec<_>>().join(" ")
    }

    /// Passes over a comment that only repeats `subject`, and keeps any other.
    pub fn closing_comment(&mut self, comment: &Lexeme, subject: &str) {
        let words = qualified_words(self.source, comment.span(), "::");
        let repeats = |word: &String| FILLERS.contains(&&*word.to_lowercase()) || subject.contains(word);
        if words.iter().flat_map(|(_, words)| words).all(repeats) {
            self.writer.skip(comment.span());
        } else {
            self.comments(&[*comment], false);
        }
    }

    /// Passes over a directive whose effect is recorded in another way.
    pub fn pass_over(&mut self, directive: &Lexeme, subject: &str) {
        let mut start = directive.start;
        for comment in lexer::arguments(self.source, directive).iter().filter(|part| !part.is_code()) {
            self.writer.skip(start..comment.start);
            self.closing_comment(comment, subject);
            start = comment.end;
        }
        self.writer.skip(start..directive.end);
    }

    /// Handles a directive that only gives conditions to the items around it.
    pub fn conditional(&mut self, rest: &[Lexeme<'a>]) -> bool {
        let directive = &rest[0];
        if directive.opens_a_conditional() {
            let is_empty = rest.get(1).is_some_and(|next| next.text == "#endif");
            if is_empty || !extent::holds_declarations(rest) {
                return false;
            }
            self.conditionals.push(self.spelled(directive));
        } else if directive.continues_a_conditional() {
            let branch = self.spelled(directive);
            let Some(earlier) = self.conditionals.last_mut() else { return false };
            *earlier = format!("{earlier} {branch}");
        }
        let Some(subject) = self
            .conditionals
            .last()
            .filter(|_| {
                directive.opens_a_conditional()
                    || directive.continues_a_conditional()
                    || directive.text == "#endif"
            })
            .cloned()
        else {
            return false;
        };
        if directive.text == "#endif" {
            self.conditionals.pop();
        }
        self.pass_over(directive, &subject);
        true
    }

    /// `None` unless it includes a header by name, outside any class or namespace.
    pub fn linkage(&self, directive: &Lexeme) -> Option<Import> {
        if self.spelled(directive) == "#pragma once" && self.conditionals.is_empty() {
            return Some(Import {
                form: Form::Identity,
                source: "#pragma once".to_owned(),
                ..Import::default()
            });
        }
        let parts = lexer::arguments(self.source, directive);
        let mut code = parts.iter().filter(|part| part.is_code() && directive.text == "#include");
        let first = code.next()?;
        let spelling = self.source[first.start..code.next_back().unwrap_or(first).end].to_str().ok()?;
        let name = spelling.strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?;
        let is_plain = (is_header(name) && !name.contains("pshpack") && !name.contains("poppack"))
            || !name.contains('.');
        (is_plain && self.class.is_none() && self.namespace().is_empty()).then(|| Import {
            form: Form::Include,
            source: spelling.to_owned(),
            conditions: Some(
                self.conditionals
                    .iter()
                    .chain(self.blocks.iter().map(|(head, _)| head))
                    .cloned()
                    .collect::<Vec<_>>()
                    .join(" "),
            )
            .filter(|text| !text.is_empty())
            .map(Fact::from)
            .into_iter()
            .collect(),
            ..Import::default()
        })
    }

    /// A directive that is an item of its own.
    pub fn describe_directive(&mut self, directive: &Lexeme) -> Item {
        let parts: Vec<Lexeme> =
            lexer::arguments(self.source, directive).into_iter().filter(Lexeme::is_code).collect();
        match directive.text {
            "#define" | "#undef" => {
                let is_literal =
                    matches!(parts[..], [_, value] if matches!(value.kind, Kind::Number | Kind::Text));
                let copying = match parts.first() {
                    Some(name) if is_a_switch(name.text) && (is_literal || parts.len() == 1) => {
                        Copying::PerFile
                    }
                    _ if is_literal => Copying::IntoNewFiles,
                    _ => Copying::Never,
                };
                Item { role: Role::Definition, kind: ItemKind::Macro, copying, ..Item::default() }
            }
            // It may change how everything after it is read.
            _ => {
                let has = |word: &str| parts.iter().any(|part| part.text == word);
                if has("pop")
                    && let Some(start) = self.modes.iter().rposition(|mode| mode.contains(" push"))
                {
                    self.modes.truncate(start);
                } else if directive.text != "#" || self.source[directive.span()].contains_str("include") {
                    self.modes.push(self.spelled(directive));
                }
                Item { role: Role::Field, kind: ItemKind::Directive, is_pinned: true, ..Item::default() }
            }
        }
    }
}
