//! The strings, comments and other files that can find a declaration by its name.

use bstr::ByteSlice;
use itertools::Itertools;

use super::attributes;
use super::context::{Names, Place};
use crate::prover::front::rust::library::{self};
use crate::prover::model::{Access, File, Form, Item, ItemRef, Kind, Span, TokenKind};
use crate::prover::paths;
use crate::prover::project::cargo::TargetKind;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Declaration, Sort, Spelling};
use crate::prover::words::is_among;

/// The endings of files that no build turns into Rust.
const DATA: &str =
    "cfg conf csv css ini json jsonl ldj lock log nix patch po proto snap sql svg toml tsv txt xml yaml yml";

/// How the keys of attributes end whose strings are only text.
const TEXT_KEYS: &str = "about alias content env feature heading help long name rename short tag";

/// What follows the marker of a doc comment's line.
fn doc_text(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim();
    line.strip_prefix(b"///").filter(|text| !text.starts_with(b"/")).or_else(|| line.strip_prefix(b"//!"))
}

fn fence(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_start_with(|it| " \t>*-".contains(it));
    text.strip_prefix(b"```").or_else(|| text.strip_prefix(b"~~~"))
}

fn is_a_block_of_docs(comment: &[u8]) -> bool {
    comment.starts_with(b"/**") || comment.starts_with(b"/*!")
}

/// Whether a comment may be part of an example that is built, or say where one starts or ends.
fn is_in_an_example(file: &File, span: Span) -> bool {
    let is_indented = |text: &[u8]| text.starts_with(b"    ") || text.contains(&b'\t');
    let comment = file.text(span.clone());
    if is_a_block_of_docs(comment) {
        return comment.lines().any(|line| {
            fence(line).is_some() || line.trim_start().contains_str("    ") || is_indented(line)
        });
    }
    let Some(own) = doc_text(comment) else { return false };
    let is_between = |line: &&[u8]| {
        line.trim().is_empty() || [b"//", b"#[", b"#!"].iter().any(|it| line.trim().starts_with(*it))
    };
    let lines = (1..file.line_of(span.start)).rev().map(|number| file.line(number));
    let earlier: Vec<&[u8]> = lines.take_while(is_between).filter_map(doc_text).collect();
    let open =
        earlier.iter().rev().filter_map(|text| fence(text)).fold(
            None,
            |open: Option<&[u8]>, tags| match open {
                // A fence with a tag closes nothing.
                Some(_) if tags.trim_start_with(|it| "`~".contains(it)).is_empty() => None,
                _ => open.or(Some(tags)),
            },
        );
    let is_left_out = |tags: &[u8]| {
        let mut tags = tags.split(|byte| b"`~, ".contains(byte)).filter_map(|tag| tag.to_str().ok());
        tags.any(|tag| is_among("bash console ignore json none plain sh shell text toml txt yaml", tag))
    };
    let starts_a_block = || {
        earlier
            .iter()
            .find(|text| !is_indented(text))
            .is_none_or(|text| text.is_empty() || text.trim().starts_with(b"#"))
    };
    // Below an item of a list, indented text is no code.
    let holds_a_block = || {
        let later = file.text_from(span.end).lines().skip(1).map_while(doc_text);
        says!(own, r"(?-u)^\s*([-*+]|\d+\.) ")
            && later.tuple_windows().any(|(one, next)| one.trim().is_empty() && is_indented(next))
    };
    fence(own).is_some()
        || holds_a_block()
        || open.map_or(is_indented(own) && starts_a_block(), |tags| !is_left_out(tags))
}

impl Names<'_, '_> {
    pub fn reader_of_comment(&self, item: &ItemRef, span: Span) -> Option<String> {
        let comment = item.file.text(span.clone());
        let is_a_doc = doc_text(comment).is_some() || is_a_block_of_docs(comment);
        let is_a_directive = ["//~", "//@", "// CHECK"].iter().any(|start| comment.starts_with_str(start))
            || comment.contains_str("cbindgen:");
        let by_a_macro = || {
            let next = self.place_in(item, span.end);
            let mut head = next
                .code
                .onwards(next.at)
                .map(|at| next.to(at))
                .take_while(|it| !is_among("{ ; ,", it.text()));
            let own = head.by_ref().filter(Place::opens_an_attribute).flat_map(|bracket| bracket.applied());
            let outer = [next.clone()].into_iter().chain(next.holders()).flat_map(|it| it.attributes(false));
            let by_an_attribute = own.chain(outer).find_map(|applied| attributes::reader_of_docs(&applied));
            by_an_attribute.or_else(|| self.macro_tie(&next, "doc").map(|_| "a macro".to_owned()))
        };
        (self.quoter_of(&item.file.path))
            .or_else(|| is_a_directive.then(|| "a tool".to_owned()))
            .or_else(|| is_in_an_example(&item.file, span.clone()).then(|| "`cargo test`".to_owned()))
            .or_else(|| {
                (is_a_doc && (may_be_refused(item, span.clone()) || self.program.requires_docs(item)))
                    .then(|| "the compiler".to_owned())
            })
            .or_else(|| is_a_doc.then(by_a_macro)?)
    }

    /// An example is a crate of its own.
    pub fn is_for_other_crates(&self, declaration: &Declaration) -> bool {
        declaration.sort == Sort::Alias || self.access(declaration) == Access::Public
    }

    fn writes_code(&self, path: &str) -> bool {
        self.program.tree().sites_at(path, "", 0).into_iter().any(|site| {
            let target = self.program.site(site).of_crate.target.as_ref();
            target.is_some_and(|target| target.is_proc_macro || target.kind == TargetKind::BuildScript)
        })
    }

    fn is_named_in_a_string(&self, string: &Place, word: &str) -> bool {
        match string.holders().find(Place::opens_an_attribute) {
            Some(_)
                if string.previous() == "="
                    && TEXT_KEYS
                        .split(' ')
                        .any(|key| string.step(-2).text().rsplit('_').next() == Some(key)) =>
            {
                false
            }
            Some(bracket) => bracket.applied().iter().any(|applied| match applied.name.as_str() {
                "doc" => true,
                "error" => string.text().contains(&format!("{{{word}")),
                name => !library::is_inert_attribute(name) && !is_among("test_case test_matrix", name),
            }),
            None => string.is_among_tokens() && self.may_be_remade(string, word),
        }
    }

    /// A program cannot look a name up, so only what a build turns into code can, and a filter of tests.
    pub fn may_find(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        let Spelling { path, source, span, medium, occurrence, is_partial } = spelling;
        let (lead, rest) =
            (source.get(..span.start).unwrap_or_default(), source.get(span.end..).unwrap_or_default());
        let line =
            [lead.rsplit_str("\n").next().unwrap_or_default(), rest.lines().next().unwrap_or_default()]
                .concat();
        let is_in_a_path = lead.ends_with(b"::") || rest.starts_with(b"::");
        match occurrence {
            _ if *is_partial => self.writes_code(path),
            Some(at) if *medium == Medium::Comment => {
                self.is_for_other_crates(declaration) && is_in_an_example(&at.file, at.extent())
            }
            _ if self.is_a_test(declaration) => true,
            _ if *source == paths::name(path).as_bytes() => false,
            Some(at) => {
                let text = at.file.text(at.extent());
                let is_a_sentence = lead.ends_with(b" ")
                    && rest.starts_with(b" ")
                    && text.find_byteset(";({=:").is_none()
                    && !text.contains_str("fn ");
                let is_code = (is_in_a_path || rest.starts_with(b"("))
                    && (text.contains_str("fn ") || text.contains_str(");"));
                is_code
                    || (self.writes_code(path) && !is_a_sentence)
                    || self.place(at).is_none_or(|string| self.is_named_in_a_string(&string, &at.word()))
            }
            // A binding in another language repeats the layout.
            None if *medium == Medium::Code => {
                declaration.at.item().is_some_and(|item| {
                    item.kind == Kind::Type && item.has_token("repr") && item.has_token("C")
                }) || paths::extension(path) == "rs"
            }
            None if *medium == Medium::Script
                || paths::extension(path).is_empty()
                || is_among(DATA, paths::extension(path)) =>
            {
                is_in_a_path
                    || [".rs", "{{ ", "{%"].iter().any(|sign| line.contains_str(sign))
                        && !path.starts_with(".github/")
                    || paths::stem(path) == "cbindgen"
            }
            None => true,
        }
    }
}

/// Whether anything but comments and inner attributes comes before `offset`.
fn follows_code(file: &File, offset: usize) -> bool {
    let first_code = |item: &Item| {
        let mut tokens = item.tokens.iter().filter(|token| !matches!(token.kind, TokenKind::Prose(_)));
        tokens.find(|token| !token.span().is_empty()).map(|token| token.span().start)
    };
    let items = file.items.iter().filter(|item| item.role.is_code()).filter_map(first_code);
    let imports =
        file.imports.iter().filter(|import| import.form != Form::Comment).map(|import| import.span.start);
    items.chain(imports).any(|start| start < offset && !file.text_from(start).starts_with(b"#!["))
}

/// Whether a doc comment may stand before nothing that can have one, or a lint may miss it if it goes.
fn may_be_refused(item: &ItemRef, span: Span) -> bool {
    let is_code = |line: &&[u8]| !line.is_empty() && !line.starts_with(b"//");
    let (file, comment) = (&item.file, item.file.text(span.clone()));
    let previous = file.text(0..span.start).lines().rev().map(<[u8]>::trim_ascii).find(is_code);
    let next = file.text_from(span.end).lines().map(<[u8]>::trim_ascii).find(is_code);
    let is_inner = comment.starts_with(b"//!") || comment.starts_with(b"/*!");
    let head =
        file.text(item.span.start..span.start).lines().filter(|line| is_code(&line.trim_ascii())).flatten();
    let is_in_a_body = matches!(item.kind, Kind::Function | Kind::Method | Kind::StaticMethod)
        && head.clone().any(|byte| *byte == b'{');
    let depth: isize = head.map(|byte| isize::from(*byte == b'(') - isize::from(*byte == b')')).sum();
    let opens_a_module = |line: &[u8]| matches!(*line.fields().collect::<Vec<_>>(), [.., b"mod", _, b"{"]);
    let may_start_a_declaration = |line: &[u8]| {
        if is_in_a_body {
            says!(line, r"(?-u)^(async|const|enum|fn|impl|macro_rules|pub|static|struct|trait|type)\b")
        } else {
            says!(line, r"(?-u)^([\w$]|#[^!])")
        }
    };
    let takes_arguments = item.kind == Kind::MacroCall || item.has_token("fn");
    let is_misplaced = match is_inner {
        true => follows_code(file, span.start) && !previous.is_some_and(opens_a_module),
        false => !next.is_some_and(may_start_a_declaration) || (takes_arguments && depth > 0),
    };
    is_misplaced
        || ["deny(missing_docs", "forbid(missing_docs"].iter().any(|lint| file.source.contains_str(lint))
}
