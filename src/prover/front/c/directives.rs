//! Outlines preprocessor directives: guards, conditionals, includes and macros.

use itertools::Itertools;

use super::context::Context;
use super::extent;
use super::files::is_header;
use super::lexer::{self, Lexeme, Sort, code_of, part};
use super::library::{asks_for_definitions, is_a_switch};
use super::linkage::is_c_linkage;
use super::tokens::{Offsets, Parameters};
use crate::prover::model::facts::CFact;
use crate::prover::model::{Copying, Form, Import, Item, Kind, Role};
use crate::prover::words::qualified_words;

/// A comment on a closing line may repeat what it closes, with these around that.
const FILLERS: &str = "end of if ifdef ifndef endif else defined namespace anon anonymous unnamed";

/// A pragma of this kind has nothing to do with the code after it.
fn is_a_remark(word: &str) -> bool {
    matches!(word, "comment" | "endregion" | "mark" | "message" | "region")
}

/// The macro of an include guard that is around all of `lexemes`, and where its three lines are.
pub fn guard<'a>(source: &'a [u8], lexemes: &[Lexeme]) -> Option<(&'a str, [usize; 3])> {
    let mut lines = lexemes.iter().enumerate().filter(|(_, lexeme)| lexeme.sort != Sort::Comment);
    let [(start, test), (middle, definition), (end, last)] =
        [lines.next()?, lines.next()?, lines.next_back()?];
    let words = |directive: &Lexeme| -> Vec<&'a str> {
        code_of(&lexer::arguments(source, directive)).iter().map(|part| part.text).collect()
    };
    let name = match (test.text, words(test).as_slice()) {
        ("#ifndef", [name]) | ("#if", ["!", "defined", name] | ["!", "defined", "(", name, ")"]) => *name,
        _ => return None,
    };
    let is_guard = (definition.text, last.text) == ("#define", "#endif")
        && matches!(words(definition).as_slice(), [defined] | [defined, "1"] if *defined == name)
        && extent::of_branch(part(lexemes, start..)) == Some(end - start);
    is_guard.then_some((name, [start, middle, end]))
}

impl<'a> Context<'a> {
    /// A directive without its comments, with one space between its tokens.
    fn spelled(&self, directive: &Lexeme) -> String {
        let parts = lexer::arguments(self.source, directive).into_iter();
        let code = parts.filter(|part| part.is_code() && !part.text.starts_with('\\'));
        let texts = code.map(|part| self.text(&part).escape_ascii().to_string());
        [directive.text.to_owned()].into_iter().chain(texts).join(" ")
    }

    /// Passes over a comment that only repeats `subject`, and keeps any other.
    pub fn closing_comment(&mut self, comment: &Lexeme, subject: &str) {
        let words = qualified_words(self.source, comment.span(), "::");
        let repeats = |word: &String| {
            FILLERS.split(' ').any(|filler| word.eq_ignore_ascii_case(filler)) || subject.contains(word)
        };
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

    /// Handles the first lexeme if it is a directive that only gives conditions to the items around it.
    pub fn conditional(&mut self, rest: &[Lexeme<'a>]) -> Option<()> {
        let directive = rest.first()?;
        let subject = if directive.opens_a_conditional() {
            let is_empty = rest.get(1).is_some_and(|next| next.text == "#endif");
            let branch = (!is_empty && extent::holds_declarations(rest)).then(|| self.spelled(directive))?;
            self.conditionals.push(branch.clone());
            branch
        } else if directive.continues_a_conditional() {
            let branch = format!("{} {}", self.conditionals.pop()?, self.spelled(directive));
            self.conditionals.push(branch.clone());
            branch
        } else {
            self.conditionals.pop_if(|_| directive.text == "#endif")?
        };
        self.pass_over(directive, &subject);
        Some(())
    }

    /// `None` unless it is `#pragma once`, or includes a header by name outside any class or namespace.
    pub fn import_of(&self, directive: &Lexeme) -> Option<Import> {
        if directive.text == "#pragma"
            && self.spelled(directive) == "#pragma once"
            && self.conditionals.is_empty()
        {
            return Some(Import {
                form: Form::Identity,
                source: "#pragma once".to_owned(),
                ..Import::default()
            });
        }
        let code = code_of(&lexer::arguments(self.source, directive));
        let spelling = str::from_utf8(part(self.source, lexer::span_of(&code)))
            .ok()
            .filter(|_| directive.text == "#include")?;
        let name = spelling.strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?;
        let is_plain = (is_header(name) && !name.contains("pshpack") && !name.contains("poppack"))
            || !name.contains('.');
        let blocks = (self.blocks.iter()).map(|block| {
            if block.is_c_linkage() { CFact::CLinkage } else { CFact::Block(block.head.clone()) }.into()
        });
        (is_plain && self.class.is_none() && self.namespace().is_empty()).then(|| Import {
            form: Form::Include,
            source: spelling.to_owned(),
            conditions: self.branches().chain(blocks).collect(),
            ..Import::default()
        })
    }

    /// Writes a directive that is an item of its own, with its comments.
    pub fn directive(&mut self, lexemes: &[Lexeme<'a>], directive: &Lexeme, placed: Item) {
        let parts = code_of(&lexer::arguments(self.source, directive));
        let (mut placed, mut parameters) = (Item { module: String::new(), ..placed }, Parameters::default());
        if matches!(directive.text, "#define" | "#undef") {
            let is_literal =
                matches!(parts.as_slice(), [_, value] if matches!(value.sort, Sort::Number | Sort::Text));
            let copying = match parts.first() {
                Some(name) if is_a_switch(name.text) && (is_literal || parts.len() == 1) => Copying::PerFile,
                Some(name) if asks_for_definitions(name.text) => Copying::Never,
                // What its body names is resolved where it is used, so an equal one will do.
                _ => Copying::IntoNewFiles,
            };
            if let [name, open, rest @ ..] = parts.as_slice()
                && (open.text, open.start) == ("(", name.end)
            {
                parameters.extend(
                    rest.iter().take_while(|part| part.text != ")").map(|part| (part.start, Kind::Parameter)),
                );
            }
            placed.conditions.retain(|condition| !is_c_linkage(condition));
            self.writer.begin(Item { role: Role::Definition, kind: Kind::Macro, copying, ..placed });
        } else {
            // It may change how everything after it is read.
            if parts.iter().any(|part| part.text == "pop")
                && let Some(start) = self.modes.iter().rposition(|mode| mode.is_a_push)
            {
                self.modes.truncate(start);
            } else if parts.first().is_some_and(|first| is_a_remark(first.text)) {
            } else if directive.text != "#" || !lexer::requests(self.source, directive).is_empty() {
                self.enter_mode(&self.spelled(directive), true);
            }
            self.writer.begin(Item { role: Role::Field, kind: Kind::Directive, is_pinned: true, ..placed });
        }
        self.write(lexemes, &Offsets::default(), &parameters);
        self.writer.end();
    }
}
