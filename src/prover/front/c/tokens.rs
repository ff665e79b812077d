//! Writes an item's tokens, and mentions each name in them once.
//!
//! Any word can be a macro, so a local variable or a member is mentioned as `name!`, which only a
//! macro binds. The timing of a mention is a load for a base class, and never for a type that is
//! only pointed at.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{self, Kind, Lexeme};
use super::library::{is_tag, starts_a_statement};
use super::outliner::Outliner;
use crate::prover::model::{Kind as ItemKind, Mention, Reference, Timing, TokenKind};

/// Whether the word at `index` is surely a variable being declared.
fn is_declared(code: &[Lexeme], index: usize) -> bool {
    let text = |index: usize| code.get(index).map_or("", |lexeme| lexeme.text);
    let sigils = code[..index].iter().rev().take_while(|part| matches!(part.text, "*" | "&" | "&&")).count();
    let Some(last) = index.checked_sub(sigils + 1).map(|last| code[last]) else { return false };
    let is_a_type = last.kind == Kind::Word && !starts_a_statement(last.text) && !is_tag(last.text);
    // `a * b` and `a > b` mean nothing as a statement, but do elsewhere.
    let in_a_type = |part: &&Lexeme| {
        (part.kind == Kind::Word && !starts_a_statement(part.text))
            || matches!(part.text, "::" | "<" | ">" | ">>" | "*" | "&" | "&&")
    };
    let of_type = &code[index - code[..index].iter().rev().take(40).take_while(in_a_type).count()..index];
    let is_a_statement = matches!(text((index - of_type.len()).wrapping_sub(1)), ";" | "}" | "{")
        && matches!(text(index + 1), "=" | ";");
    let is_sure = (is_a_type && sigils == 0 && !last.is_capitals())
        || ((is_a_type || last.text == ">") && (is_a_statement || of_type[0].text == "const"));
    is_sure
        && matches!(text(index + 1), "=" | ";" | "," | ")" | "[" | ":" | "{")
        && !of_type.iter().any(|part| part.text == "extern")
}

impl<'a> Outliner<'a> {
    /// Writes `lexemes`, apart from those that start at an offset in `omitted`.
    pub fn tokens(&mut self, lexemes: &[Lexeme<'a>], omitted: &FxHashSet<usize>) {
        for (index, lexeme) in lexemes.iter().enumerate() {
            // `L"wide"` is one token to the compiler.
            let touches = index > 0 && lexemes[index - 1].end == lexeme.start;
            if touches
                && matches!(
                    [lexemes[index - 1].kind, lexeme.kind],
                    [Kind::Word, Kind::Text] | [Kind::Text, Kind::Word]
                )
            {
                self.writer.mark("no space");
            }
            let follows_a_dot = index > 0 && matches!(lexemes[index - 1].text, "." | "->");
            match lexeme.kind {
                _ if omitted.contains(&lexeme.start) => self.writer.skip(lexeme.span()),
                Kind::Comment => self.writer.comment(lexeme.span()),
                Kind::Text => self.writer.token(TokenKind::Text, lexeme.span()),
                Kind::Word if follows_a_dot => self.writer.token(TokenKind::Member, lexeme.span()),
                _ => self.writer.leaf(lexeme.span()),
            }
        }
    }

    /// Mentions the names in `lexemes`. Those in `locals` are the item's own throughout.
    pub fn mentions(&mut self, lexemes: &[Lexeme<'a>], locals: &[&'a str]) {
        let mut code = Vec::with_capacity(lexemes.len());
        let mut locals: FxHashMap<&str, usize> = locals.iter().map(|name| (*name, 0)).collect();
        for lexeme in lexemes.iter().filter(|lexeme| lexeme.kind != Kind::Comment) {
            code.push(*lexeme);
            if lexeme.kind == Kind::Directive {
                let parts = lexer::arguments(self.source, lexeme);
                let defined = parts
                    .iter()
                    .find(|part| part.is_code())
                    .filter(|_| matches!(lexeme.text, "#define" | "#undef"));
                self.writer
                    .current()
                    .zip(defined)
                    .into_iter()
                    .for_each(|(item, name)| item.binds.push(format!("{}!", name.text).into()));
                code.extend(parts.iter().filter(|part| part.is_code()).skip(usize::from(defined.is_some())));
                code.push(Lexeme { text: "#", ..*lexeme });
            }
        }
        let mut declared = FxHashSet::default();
        let is_class_head = self.writer.current().is_some_and(|item| item.kind == ItemKind::Type);
        let (mut seen, mut depth, mut in_bases, mut in_a_test) =
            (FxHashSet::default(), 0_usize, false, false);
        let text = |index: usize| code.get(index).map_or("", |lexeme: &Lexeme| lexeme.text);
        for (index, word) in code.iter().enumerate() {
            match word.text {
                "{" => (depth, in_bases) = (depth + 1, false),
                "}" => {
                    locals.retain(|_, declared| *declared < depth.max(1));
                    depth = depth.saturating_sub(1);
                }
                ":" => in_bases = is_class_head && depth == 0,
                _ if word.kind == Kind::Directive => {
                    in_a_test = word.opens_a_conditional() || word.continues_a_conditional()
                }
                _ => {}
            }
            if word.kind != Kind::Word {
                continue;
            }
            let previous = text(index.wrapping_sub(1));
            // One in brackets ends with its statement, wherever that is.
            let opener = || {
                code[..index].iter().rev().take(40).find(|part| matches!(part.text, "(" | ";" | "{" | "}"))
            };
            if depth > 0 && word.is_name() && is_declared(&code, index) {
                declared.insert(word.text);
                if opener().is_some_and(|part| part.text != "(") {
                    locals.entry(word.text).or_insert(depth);
                }
            }
            let qualifier = (previous == "::").then(|| {
                index
                    .checked_sub(2)
                    .map(|outer| code[outer])
                    .filter(Lexeme::is_name)
                    .map_or("", |outer| outer.text)
            });
            let is_macro_only = !word.is_name()
                || matches!(previous, "." | "->")
                || (qualifier.is_none() && locals.contains_key(word.text));
            let is_pointed_at =
                matches!(text(index + 1), "*" | "&" | "&&" | ">" | ">>") || text(index + 1) == "const";
            let timing = if in_bases {
                Timing::Load
            } else if is_pointed_at {
                Timing::Never
            } else {
                Timing::Call
            };
            if seen.insert((qualifier, word.text, is_macro_only, timing as u8, in_a_test)) {
                let name = if is_macro_only { format!("{}!", word.text) } else { word.text.to_owned() };
                let path = qualifier.map(str::to_owned).into_iter().chain([name]).collect();
                self.writer.mention(Reference {
                    path,
                    offset: word.start,
                    timing,
                    mention: if in_a_test { Mention::Tested } else { Mention::Name },
                    may_be_local: declared.contains(word.text),
                    ..Reference::default()
                });
            }
        }
    }
}
