//! Spelling: no string, template, script or setting spells an old or a new name, or builds one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::parallel::aligned_names;
use super::state::{Renamed, Renamer, SIDES, on};
use crate::prover::check::hypothesis::Thoroughness;
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::Span;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::instructions::is_instruction;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Hits, Occurrence, Spellers, Spelling, Standing};
use crate::prover::tree::{searchable, too_large};
use crate::prover::words::{joints, word_spans};
use crate::text;

/// A part of a name that code could join to the rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Start,
    End,
}

/// A placeholder of `printf` runs into the word that follows it.
const PLACEHOLDERS: [&str; 3] = ["", "s", "v"];

fn parts_of(name: &str) -> impl Iterator<Item = (String, Part)> {
    joints(name).filter_map(|joint| name.split_at_checked(joint)).flat_map(|(start, end)| {
        let ends = PLACEHOLDERS.map(|letter| (format!("{letter}{end}"), Part::End));
        [(start.to_owned(), Part::Start)].into_iter().chain(ends)
    })
}

/// Whether the word at `span` is at the open end of a string, or is a string that names are tested against.
fn is_joined(source: &[u8], span: &Span, part: Part) -> bool {
    static OPENS: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)(["'`]|["'`][\w.:]*[.:]|/\^)$"#));
    static GOES_ON: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r#"(?-u)^(["'`]\s*(\+|\.concat)|\$?\{|%[(sv]|\[A-Z|\(?\.[*+]|\(?\\w)"#)
    });
    static CONTINUES: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)(\+\s*\w?["'`]|\}|%|%\(\w+\))$"#));
    static TESTS: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r#"(?i-u)((start|end)s_?with\(|(pre|suf)fix\w*\s*[=:(][\w\s,.()]*)\(?["'`]$"#)
    });
    const NEAR: usize = 60;
    let before = source.get(span.start.saturating_sub(NEAR)..span.start).unwrap_or_default();
    let after = source.get(span.end..source.len().min(span.end + NEAR)).unwrap_or_default();
    let word = source.get(span.clone()).unwrap_or_default();
    let is_quote = |byte: Option<&u8>| byte.is_some_and(|byte| b"\"'`".contains(byte));
    let is_alone = is_quote(before.last()) && is_quote(after.first());
    (is_alone && (TESTS.is_match(before) || word.starts_with(b"_") || word.ends_with(b"_")))
        || match part {
            Part::Start => OPENS.is_match(before) && GOES_ON.is_match(after),
            Part::End => CONTINUES.is_match(before) && is_quote(after.first()),
        }
}

fn line_at(source: &[u8], offset: usize) -> (usize, &[u8], &[u8]) {
    let earlier = source.get(..offset).unwrap_or_default();
    let start = earlier.rfind_byte(b'\n').map_or(0, |at| at + 1);
    let line = source.get(start..).unwrap_or_default().lines().next().unwrap_or_default();
    (earlier.find_iter("\n").count() + 1, source.get(start..offset).unwrap_or_default(), line)
}

/// Whether a line of a document is an example that a test runs.
fn is_a_doctest(line: &[u8]) -> bool {
    [">>> ", "... "].iter().any(|prompt| line.trim_start().starts_with_str(prompt))
}

impl Renamer<'_, '_> {
    /// Checks each file that is no code of a rename's own family. Returns the untouched ones that are.
    pub fn check_texts(&self, tree: &Spellers) -> BTreeSet<TreePath> {
        let mut parts: BTreeMap<String, Vec<(Part, Side, &Renamed)>> = BTreeMap::new();
        for (renamed, side) in
            self.renamed.iter().filter(|own| !own.is_enclosed()).flat_map(|own| SIDES.map(|side| (own, side)))
        {
            for (text, part) in parts_of(on(side, &renamed.change).as_str()) {
                parts.entry(text).or_default().push((part, side, renamed));
            }
        }
        let (words, is_thorough): (BTreeSet<String>, _) = (
            self.words().chain(parts.keys()).cloned().collect(),
            self.thoroughness == Thoroughness::EveryFile,
        );
        if words.is_empty() && !is_thorough {
            return BTreeSet::new();
        }
        let survey = tree.survey(words);
        for path in &survey.absent {
            self.checker.note(format!("{path} is not in this clone, so it was not searched"));
        }
        for path in &survey.too_large {
            self.spoil_words(self.words());
            self.checker.doubt(
                Spot::file(Side::After, path),
                format!("it may use a name that changed, but {}", too_large()),
            );
        }
        self.check_paths(tree);
        let mut users = BTreeSet::new();
        for hits in &survey.files {
            let mut spelled =
                hits.words.keys().flat_map(|word| SIDES.map(|side| self.named(side, word))).flatten();
            let is_a_user = |own: &Renamed| {
                hits.profile.is_some_and(|profile| profile.family == own.family())
                    && (own.reaches(&hits.path) || self.checker.profile(&hits.path).is_some())
            };
            let is_outlined = || tree.side.file(&hits.path).is_ok_and(|file| self.language(&file).is_some());
            if (spelled.any(is_a_user) || (is_thorough && is_outlined()))
                && !self.checker.changes.contains(&hits.path)
            {
                users.insert(hits.path.clone());
            }
            if !hits.words.is_empty() {
                self.check_text(hits, &parts);
            }
        }
        users
    }

    /// A template, a resource or a snapshot may be found by the name that its file has.
    fn check_paths(&self, tree: &Spellers) {
        let listing = tree.side.listing().unwrap_or_default();
        for (path, _) in listing.iter().filter(|(path, _)| self.checker.profile(path).is_none()) {
            let (stem, medium) = (paths::stem(path), Medium::of(path, b""));
            let name = paths::name(path).as_bytes();
            let spelling = Spelling {
                path,
                source: name,
                span: 0..stem.len(),
                medium,
                occurrence: None,
                is_partial: false,
            };
            for side in SIDES.into_iter().filter(|_| medium != Medium::Prose) {
                for renamed in self.named(side, stem).filter(|own| self.is_named_by(side, &spelling, own)) {
                    let reason = format!("this file may be found by the name of {}", renamed.describe(side));
                    self.doubt(&renamed.change, Spot::file(Side::After, path), reason);
                }
            }
        }
    }

    fn is_named_by(&self, side: Side, spelling: &Spelling, renamed: &Renamed) -> bool {
        let declaration = on(side, &renamed.sides);
        self.language(&declaration.at.file)
            .is_none_or(|language| on(side, language).is_named_by(spelling, declaration))
    }

    fn check_text(&self, hits: &Hits, parts: &BTreeMap<String, Vec<(Part, Side, &Renamed)>>) {
        let now = self.checker.map.path(&hits.path).unwrap_or_else(|| hits.path.clone());
        let Some(bytes) = self.checker.before.side.bytes(&hits.path) else { return };
        let (source, path) = (searchable(&bytes), &*hits.path);
        let medium = if hits.profile.is_some() { Medium::Code } else { Medium::of(path, &source) };
        let own_family = self.checker.profile(path).map(|profile| profile.family);
        for word in hits.words.keys() {
            let wholes =
                SIDES.into_iter().flat_map(|side| self.named(side, word).map(move |own| (None, side, own)));
            let pieces = parts.get(word).into_iter().flatten().filter(|_| medium != Medium::Prose);
            let wholes = wholes.filter(|(.., own)| Some(own.family()) != own_family);
            let mut reported = BTreeSet::new();
            for (part, side, renamed) in
                wholes.chain(pieces.map(|(part, side, own)| (Some(*part), *side, *own)))
            {
                let is_read = |span: &Span| {
                    let (_, lead, line) = line_at(&source, span.start);
                    medium.after(lead) != Medium::Prose || is_doctest_in(medium, line)
                };
                let is_a_comment = |span: &Span| {
                    let file = self.checker.before.side.file(path).ok();
                    let found = file.and_then(|file| Occurrence::at_each(&file, [span.clone()]).pop());
                    found.is_some_and(|at| {
                        at.standing == Standing::Comment && !is_instruction(&at.line().to_str_lossy())
                    })
                };
                let names_it = |span: &Span| {
                    let spelling = Spelling {
                        path,
                        source: &source,
                        span: span.clone(),
                        medium,
                        occurrence: None,
                        is_partial: part.is_some(),
                    };
                    part.is_none_or(|part| is_joined(&source, span, part))
                        && self.is_named_by(side, &spelling, renamed)
                        && is_read(span)
                        && !is_a_comment(span)
                };
                let found =
                    word_spans(&source, word).find(names_it).filter(|_| reported.insert(&renamed.change));
                if let Some((number, _, line)) = found.map(|span| line_at(&source, span.start)) {
                    self.report_spelling(
                        side,
                        Spot::line(Side::After, &now, number, line),
                        part.is_some(),
                        renamed,
                    );
                } else if medium == Medium::Prose && side == Side::Before {
                    self.note_prose(&now, renamed);
                }
            }
        }
    }

    fn report_spelling(&self, side: Side, spot: Spot, is_partial: bool, renamed: &Renamed) {
        let ([from, to], kind) = (&renamed.change, renamed.sides[0].kind);
        let verb = if is_partial { "may build" } else { "spells" };
        let reason = match side {
            Side::Before => format!("{}, and this {verb} its name", renamed.fate()),
            Side::After => format!("this {verb} `{to}`, and may come to mean the {kind} that was `{from}`"),
        };
        self.doubt(&renamed.change, spot, reason);
    }

    /// A name of one word is in any prose, so only a longer one is worth a note.
    fn note_prose(&self, path: &str, renamed: &Renamed) {
        let [from, _] = &renamed.change;
        let is_history =
            ["change", "news", "history", "release"].iter().any(|word| path.to_lowercase().contains(word));
        if joints(from).next().is_some() && !is_history && self.checker.after.side.spells(path, from) {
            self.checker.note(format!("{path} still mentions `{from}`"));
        }
    }

    /// What reads the comment that an occurrence is in, if anything but a person does.
    pub fn reader_of(&self, side: Side, at: &Occurrence) -> Option<String> {
        let language = on(side, self.language(&at.file)?);
        let is_for_a_tool = is_instruction(&at.line().to_str_lossy()) || is_a_doctest(at.line());
        is_for_a_tool.then(|| "a tool".to_owned()).or_else(|| language.reader_of(at.item()?, at.extent()))
    }

    /// For a string or a comment of the rename's own family.
    pub fn check_spelling_in_code(&self, side: Side, at: &Occurrence, renamed: &Renamed) {
        let medium = if at.standing == Standing::Comment { Medium::Comment } else { Medium::Code };
        let spelling = Spelling {
            path: &at.file.path,
            source: &at.file.source,
            span: at.span.clone(),
            medium,
            occurrence: Some(at),
            is_partial: false,
        };
        let is_a_specifier = at.is_in_a_reference;
        if medium == Medium::Comment && self.reader_of(side, at).is_none() {
            if side == Side::Before && renamed.reaches(&at.file.path) {
                self.note_prose(&at.file.path, renamed);
            }
        } else if !is_a_specifier && self.is_named_by(side, &spelling, renamed) {
            self.report_spelling(side, self.at(side, at), false, renamed);
        }
    }

    /// In a file that is no source, only prose may follow a rename.
    pub fn check_documents(&self) {
        let checker = self.checker;
        for path in checker.changes.before.keys().filter(|path| checker.profile(path).is_none()) {
            let [old, new] = SIDES.map(|side| self.world(side).side.bytes(path).unwrap_or_default());
            let Some(names) = aligned_names(&old, &new).filter(|_| !old.is_empty()) else {
                checker.refuse(Spot::file(Side::After, path), "more than its names changed");
                continue;
            };
            let medium = Medium::of(path, &old);
            for [was, is] in names.into_iter().filter(|[was, is]| old.get(was.clone()) != new.get(is.clone()))
            {
                let (number, lead, line) = line_at(&new, is.start);
                let change = [old.get(was), new.get(is)]
                    .map(|word| word.unwrap_or_default().to_str_lossy().into_owned());
                let is_prose = medium.after(lead) == Medium::Prose && !is_doctest_in(medium, line);
                if !is_prose || self.making(&change).next().is_none() {
                    let reason =
                        format!("`{}` became `{}` in text that a tool may read", change[0], change[1]);
                    self.refuse(&change, Spot::line(Side::After, path, number, line), reason);
                }
            }
        }
    }
}

fn is_doctest_in(medium: Medium, line: &[u8]) -> bool {
    medium == Medium::Prose && is_a_doctest(line)
}
