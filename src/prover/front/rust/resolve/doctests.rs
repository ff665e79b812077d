//! The examples in documentation, which `cargo test` builds as crates of their own.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use ra_ap_parser::{Edition, SyntaxKind as K, T};
use rustc_hash::FxHashMap;

use super::lookup::Reached;
use super::modules::SiteId;
use super::program::Program;
use crate::prover::front::rust::lexer::{Lexed, readable};
use crate::prover::front::rust::use_trees;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{File, ItemRef, Kind, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::{is_among, qualified_words};

/// The code of each example that is built, with the offset of its fence. `lines` have theirs.
fn examples<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Vec<(usize, String)> {
    let (mut found, mut open) = (Vec::new(), None::<(usize, bool, String)>);
    for (offset, line) in lines.map(|(offset, line)| (offset, line.trim())) {
        let is_built = |tag: &str| {
            tag.is_empty()
                || tag.starts_with("edition")
                || is_among("rust no_run should_panic test_harness", tag)
        };
        match (line.strip_prefix("```").or_else(|| line.strip_prefix("~~~")), &mut open) {
            (Some(tags), None) => {
                open = Some((
                    offset,
                    tags.trim_start_matches(['`', '~']).split([',', ' ']).all(is_built),
                    String::new(),
                ));
            }
            (Some(_), Some(_)) => {
                found.extend(open.take().filter(|it| it.1).map(|(start, _, code)| (start, code)))
            }
            (None, Some((_, _, code))) => code.extend([line.strip_prefix("# ").unwrap_or(line), "\n"]),
            (None, None) => {}
        }
    }
    found
}

fn lines_of(start: usize, text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(start, |at, line| Some((std::mem::replace(at, *at + line.len() + 1), line)))
}

fn examples_in_comments(source: &[u8]) -> Vec<(usize, String)> {
    if !source.contains_str("```") && !source.contains_str("~~~") {
        return Vec::new();
    }
    let text = readable(source);
    let comments = Lexed::new(&text, Edition::Edition2015).comments;
    let docs = comments.iter().filter_map(|span| {
        let (opener, rest) = text.get(span.clone())?.split_at_checked(3)?;
        matches!(opener, "///" | "//!" | "/**" | "/*!").then(|| lines_of(span.start + 3, rest))
    });
    examples(docs.flatten().map(|(offset, line)| (offset, line.trim_start().trim_start_matches("* "))))
}

pub fn has_a_doctest(item: &ItemRef) -> bool {
    let comments = item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
    let docs = comments.filter_map(|token| item.file.text(token.span()).strip_prefix(b"///")?.to_str().ok());
    !examples(docs.map(|line| (0, line))).is_empty()
}

impl Program<'_> {
    /// The paths of an example that start in a library of the tree and lead nowhere. With a glob of one, that is
    /// each name that the glob does not bring; most never came from it, and so are the same on both sides.
    fn dead_ends(&self, code: &str) -> Vec<String> {
        let lexed = Lexed::new(code, Edition::Edition2018);
        let tokens = lexed.glued(&lexed.code);
        let trees =
            tokens.iter().positions(|token| token.kind == T![use]).filter_map(|at| tokens.get(at + 1..));
        let owned =
            |path: &[&str]| path.iter().filter(|it| !it.is_empty()).map(|it| (*it).to_owned()).collect_vec();
        let imports =
            trees.flat_map(use_trees::read).map(|used| (used.name, owned(&used.path))).collect_vec();
        let aliases: FxHashMap<&str, &Vec<String>> =
            imports.iter().filter_map(|(name, path)| Some(((*name)?, path))).collect();
        let resolve = |path: &[String]| {
            let (first, rest) = path.split_first()?;
            let whole = aliases.get(first.as_str()).map_or(path.to_vec(), |start| [start, rest].concat());
            let (first, rest) = whole.split_first()?;
            Some(self.seen_from_outside(self.library_called(first)?, rest))
        };
        let is_code = |start: usize| tokens.binary_search_by_key(&start, |token| token.start).is_ok();
        let written = qualified_words(code.as_bytes(), 0..code.len(), "::");
        let written = written.into_iter().filter(|(span, path)| path.len() > 1 && is_code(span.start));
        let all = written.map(|(_, path)| path).chain(imports.iter().map(|(_, path)| path.clone())).unique();
        let mut dead = all
            .filter(|path| resolve(path).is_some_and(|it| it.is_empty()))
            .map(|it| it.join("::"))
            .collect_vec();
        let globs = imports.iter().filter(|(name, _)| name.is_none()).filter_map(|(_, path)| resolve(path));
        let globs = globs.flatten().filter_map(|it| it.module()).unique().collect_vec();
        let names = tokens.iter().tuple_windows().filter(|(previous, token)| {
            token.kind == K::IDENT
                && !matches!(previous.kind, T![.] | T![::])
                && !aliases.contains_key(token.word())
        });
        let words = names.filter(|_| !globs.is_empty()).map(|(_, token)| token.word().to_owned()).unique();
        let is_brought = |word: &String| {
            globs.iter().any(|it| !self.seen_from_outside(*it, std::slice::from_ref(word)).is_empty())
        };
        dead.extend(words.filter(|word| !is_brought(word)));
        let members = tokens
            .iter()
            .tuple_windows()
            .filter(|(previous, token)| token.kind == K::IDENT && matches!(previous.kind, T![.] | T![::]));
        dead.extend(
            members.map(|(_, token)| token.word()).unique().flat_map(|word| self.out_of_reach(word, &globs)),
        );
        dead
    }

    /// The members of this name, in the traits of the changed files that an example's globs do not bring.
    fn out_of_reach(&self, word: &str, globs: &[SiteId]) -> Vec<String> {
        let paths = self.changed.iter().filter(|path| !globs.is_empty() && path.ends_with(".rs"));
        let items = paths
            .filter_map(|path| self.side.file(path).ok())
            .flat_map(|file| file.all_items().collect_vec());
        let has_it = |item: &ItemRef| {
            item.kind == Kind::Trait && item.visibilities.iter().skip(1).any(|own| own.name.word == word)
        };
        let is_brought = |of_trait: &ItemRef| {
            let start = globs.iter().map(|module| Reached { source: self.as_module(*module), viewer: None });
            self.traits_from(start.collect()).iter().any(|it| it.binding.item() == Some(of_trait))
        };
        items.filter(has_it).filter(|it| !is_brought(it)).map(|it| format!("{}::{word}", it.word())).collect()
    }

    fn stale_paths(&self, examples: Vec<(usize, String)>) -> Vec<(usize, RustFact)> {
        let faults = |(offset, code): (usize, String)| {
            self.dead_ends(&code).into_iter().map(move |path| (offset, RustFact::StaleDoctest(path)))
        };
        examples.into_iter().flat_map(faults).collect()
    }

    pub fn doctest_faults(&self, file: &Rc<File>) -> Vec<(usize, RustFact)> {
        self.stale_paths(examples_in_comments(&file.source))
    }

    /// Those of the pages that `include_str!` makes documentation.
    pub fn faults_in_pages(&self) -> Vec<(TreePath, RustFact)> {
        let pages =
            self.files_read_as_text().keys().filter(|path| paths::name(path).ends_with(".md")).sorted();
        let faults = |page: &TreePath| {
            let bytes = self.side.bytes(page).unwrap_or_default();
            let stale = self.stale_paths(examples(lines_of(0, &readable(&bytes))));
            stale.into_iter().map(|(_, fault)| (page.clone(), fault)).collect_vec()
        };
        pages.flat_map(faults).collect()
    }
}
