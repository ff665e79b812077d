//! One side of a commit with its resolvers, and places in it.

use std::rc::Rc;

use bstr::ByteSlice;

use crate::prover::findings::{Cause, ForcedEdit, Location, Residue, Side};
use crate::prover::model::{Fact, File, ImportRef, ItemRef, Meaning, Profile};

use crate::prover::resolve::{Changed, ChangedPaths, Languages, Resolver, Resolvers};
use crate::prover::tree::Snapshot;

pub struct World<'a> {
    pub which: Side,
    pub side: &'a Snapshot<'a>,
    /// The changed source files.
    pub files: &'a [Rc<File>],
    pub resolvers: Resolvers<'a>,
}

impl<'a> World<'a> {
    pub fn new(which: Side, changed: &Changed<'a>, paths: &ChangedPaths, languages: Languages) -> Self {
        let resolvers = Resolvers::new(changed.side, paths, languages);
        Self { which, side: changed.side, files: changed.files, resolvers }
    }

    pub fn resolver(&self, profile: &Profile) -> Rc<dyn Resolver + 'a> {
        self.resolvers.of(profile)
    }

    pub fn profile(&self, path: &str) -> Option<&'static Profile> {
        self.side.profile(path)
    }

    pub fn meaning(&self, import: &ImportRef) -> Meaning {
        self.resolver(import.file.profile).import(import)
    }

    pub fn origin(&self, import: &ImportRef) -> Meaning {
        self.resolver(import.file.profile).origin(import)
    }

    /// What people call the file or folder at `path`.
    pub fn module_name(&self, path: &str) -> String {
        self.profile(path).map_or(path.to_owned(), |profile| self.resolver(profile).module(path).name)
    }

    pub fn items(&self) -> impl Iterator<Item = ItemRef> {
        self.files.iter().flat_map(File::all_items)
    }

    pub fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        let mut conditions =
            [item.conditions.clone(), self.resolver(item.file.profile).conditions(item)].concat();
        conditions.sort();
        conditions.dedup();
        conditions
    }

    pub fn at(&self, file: &File, offset: usize) -> Spot {
        Spot::line(self.which, &file.path, file.line_of(offset), file.line_text(offset))
    }

    pub fn at_item(&self, item: &ItemRef) -> Spot {
        self.at(&item.file, item.span.start)
    }
}

/// Where a piece of residue is.
pub struct Spot {
    side: Side,
    pub location: Location,
    text: String,
}

impl Spot {
    pub fn file(side: Side, path: &str) -> Self {
        Self { side, location: Location { path: path.to_owned(), line: None }, text: String::new() }
    }

    pub fn line(side: Side, path: &str, line: usize, text: &[u8]) -> Self {
        Self { side, location: Location { path: path.to_owned(), line: Some(line) }, text: excerpt(text) }
    }

    pub fn residue(self, reason: &str, undecided: bool) -> Residue {
        let reason = if undecided { format!("cannot be decided: {reason}") } else { reason.to_owned() };
        Residue {
            location: self.location,
            side: self.side,
            text: self.text,
            reason,
            undecided,
            needs_build: false,
            is_plain_in_a_diff: false,
            cause: Cause::Other,
            missed_by: None,
        }
    }

    /// For a place that has no line to quote.
    pub fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn forced_edit(self) -> ForcedEdit {
        ForcedEdit { location: self.location, side: self.side, text: self.text }
    }
}

/// The start of `text`, for a message.
pub fn excerpt(text: &[u8]) -> String {
    const MOST_CHARACTERS: usize = 160;
    let mut characters = text.trim_ascii().lines().next().unwrap_or_default().chars();
    let shown: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    if characters.next().is_some() { shown + "…" } else { shown }
}
