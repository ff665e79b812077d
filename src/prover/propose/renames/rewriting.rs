//! A file with some names replaced.

use std::collections::BTreeSet;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::prover::model::Span;
use crate::prover::paths::{self, TreePath};
use crate::prover::words::is_word_byte;

/// The old name and the new.
pub type Change = [String; 2];

#[derive(Clone)]
pub enum Replacement {
    Word(String),
    /// One word that stands for two, which the joint parts when they differ.
    Shorthand {
        words: [String; 2],
        joint: &'static str,
    },
}

#[derive(Clone)]
pub struct Edit {
    pub span: Span,
    pub replacement: Replacement,
    /// The commit left this use of a local as it was.
    pub is_missed: bool,
}

impl Edit {
    pub fn word(span: Span, word: impl Into<String>) -> Self {
        Self { span, replacement: Replacement::Word(word.into()), is_missed: false }
    }
}

pub struct Rewrite {
    /// Before and after the renames.
    pub paths: [TreePath; 2],
    /// Before and after the commit.
    pub sources: [Arc<[u8]>; 2],
    /// In order.
    pub edits: Vec<Edit>,
}

/// A file on its way through the renames.
pub struct Texts {
    /// As it was, with the shorthand written out that must be.
    pub expanded: Vec<u8>,
    /// That, with the new names.
    pub renamed: Vec<u8>,
    /// That, with shorthand where the commit has it.
    pub contracted: Vec<u8>,
}

impl Rewrite {
    fn word_at(&self, edit: &Edit) -> String {
        self.sources[0].get(edit.span.clone()).unwrap_or_default().to_str_lossy().into_owned()
    }

    /// Takes back the edits that make these changes.
    pub fn withdraw(&mut self, changes: &BTreeSet<Change>) {
        if changes.contains(&self.paths.each_ref().map(|path| paths::stem(path).to_owned())) {
            self.paths[1] = self.paths[0].clone();
        }
        let keep = |mut edit: Edit| {
            let old = self.word_at(&edit);
            let words = match &mut edit.replacement {
                Replacement::Word(word) => std::slice::from_mut(word),
                Replacement::Shorthand { words, .. } => words,
            };
            for word in words.iter_mut().filter(|word| changes.contains(&[old.clone(), (*word).clone()])) {
                word.clone_from(&old);
            }
            words.iter().any(|word| *word != old).then_some(edit)
        };
        self.edits = self.edits.iter().cloned().filter_map(keep).collect();
    }

    /// Where each missed use is, with its change.
    pub fn missed(&self) -> impl Iterator<Item = (usize, Change)> {
        self.edits.iter().filter(|edit| edit.is_missed).map(|edit| {
            let (Replacement::Word(word) | Replacement::Shorthand { words: [_, word], .. }) =
                &edit.replacement;
            (edit.span.start, [self.word_at(edit), word.clone()])
        })
    }

    pub fn texts(&self) -> Texts {
        let [source, later] = &self.sources;
        let (mut expanded, mut renamed, mut read) = (Vec::new(), Vec::new(), 0);
        let mut replaced: Vec<Span> = Vec::new();
        for edit in &self.edits {
            let (gap, old) = (source.get(read..edit.span.start).unwrap_or_default(), self.word_at(edit));
            let (was, is) = match &edit.replacement {
                Replacement::Shorthand { words: [first, second], joint } if first != second => {
                    (format!("{old}{joint}{old}"), format!("{first}{joint}{second}"))
                }
                Replacement::Word(word) | Replacement::Shorthand { words: [word, _], .. } => {
                    (old, word.clone())
                }
            };
            expanded.extend([gap, was.as_bytes()].concat());
            renamed.extend([gap, is.as_bytes()].concat());
            replaced.push(renamed.len() - is.len()..renamed.len());
            read = edit.span.end;
        }
        for text in [&mut expanded, &mut renamed] {
            text.extend(source.get(read..).unwrap_or_default());
        }
        Texts { contracted: contracted(&renamed, &replaced, later), expanded, renamed }
    }
}

/// Where a new word now stands on both sides of a joint, and does not in `later`, it is written once.
fn contracted(text: &[u8], replaced: &[Span], later: &[u8]) -> Vec<u8> {
    let (mut result, mut read) = (Vec::new(), 0);
    for span in replaced {
        let word = text.get(span.clone()).unwrap_or_default();
        let is_edge = |at: usize| !text.get(at).is_some_and(|byte| is_word_byte(*byte));
        let repeat = |joint: &str| {
            let (twice, extra) = ([word, joint.as_bytes(), word].concat(), joint.len() + word.len());
            let mut starts = [Some(span.start), span.start.checked_sub(extra)].into_iter().flatten();
            let start = starts.find(|start| {
                text.get(*start..start + twice.len()) == Some(&twice)
                    && is_edge(start.wrapping_sub(1))
                    && text.get(start + twice.len()..).is_some_and(|rest| {
                        rest.trim_ascii_start().first().is_none_or(|next| b",});=".contains(next))
                            || rest.starts_with(b"\n")
                    })
            })?;
            (!later.contains_str(&twice)).then(|| start + word.len()..start + twice.len())
        };
        if let Some(cut) = [": ", " as "].into_iter().find_map(repeat).filter(|cut| cut.start >= read) {
            result.extend(text.get(read..cut.start).unwrap_or_default());
            read = cut.end;
        }
    }
    result.extend(text.get(read..).unwrap_or_default());
    result
}
