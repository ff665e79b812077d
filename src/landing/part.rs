//! The parts of a commit's change, each of which a tree may have without the others.

use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;

use super::hunk::{Effect, Hunk};
use super::lines::{Digest, File, Text, Texts, digest};
use super::patch::{Edit, Patch};
use super::renames::Renames;
use crate::error::Result;
use crate::git::{Mode, ObjectId};

pub enum Kind {
    Lines(Hunk),
    /// With the names that its destination has had since.
    Move(Vec<String>, Option<ObjectId>),
    Deletion,
    Mode(Mode),
    /// A file that has no lines to go by.
    Object(ObjectId),
}

pub struct Part {
    pub kind: Kind,
    pub paths: [String; 2],
    /// Where the file may be.
    pub places: Vec<String>,
    pub before: Option<Rc<Text>>,
}

impl Part {
    pub fn all(patch: &Patch, texts: &Texts, renames: &Renames) -> Result<Vec<Self>> {
        let mut parts: Vec<Self> =
            patch.edits().map(|edit| Self::of(edit, texts, renames)).flatten_ok().try_collect()?;
        let added = parts.iter().filter_map(Self::hunk).filter(|hunk| hunk.effect == Effect::Adds);
        let added: HashSet<Digest> = added.flat_map(Hunk::own_lines).collect();
        for part in &mut parts {
            if let Kind::Lines(hunk) = &mut part.kind {
                hunk.forget_moved(|line| added.contains(&line));
            }
        }
        let is_faint = |part: &Self| part.hunk().is_some_and(|hunk| hunk.is_faint);
        let has_more = parts.iter().any(|part| part.size() > 0 && !is_faint(part));
        parts.retain(|part| part.size() > 0 && !(has_more && is_faint(part)));
        Ok(parts)
    }

    fn of(edit: &Edit, texts: &Texts, renames: &Renames) -> Result<Vec<Self>> {
        let names = |path: &String| renames.later_names(path);
        let ([old, new], before) = (edit.entries, texts.of(edit.entries[0])?);
        let mut kinds = Vec::new();
        kinds.extend(edit.is_a_rename().then(|| Kind::Move(names(&edit.paths[1]), edit.ids()[1])));
        kinds.extend(
            old.zip(new).filter(|(old, new)| old.mode != new.mode).map(|(_, new)| Kind::Mode(new.mode)),
        );
        match (new, texts.of(new)?) {
            (None, _) => kinds.push(Kind::Deletion),
            _ if edit.ids().iter().all_equal() => {}
            (_, Some(after)) if before.is_some() || after.worded_lines().next().is_some() => {
                kinds.extend(
                    Hunk::all(&before.clone().unwrap_or_default(), &after).into_iter().map(Kind::Lines),
                );
            }
            (Some(new), _) => kinds.push(Kind::Object(new.id)),
        }
        let places = edit.paths.iter().flat_map(names).unique().collect_vec();
        let part =
            |kind| Self { kind, paths: edit.paths.clone(), places: places.clone(), before: before.clone() };
        Ok(kinds.into_iter().map(part).collect())
    }

    pub fn hunk(&self) -> Option<&Hunk> {
        match &self.kind {
            Kind::Lines(hunk) => Some(hunk),
            _ => None,
        }
    }

    pub fn size(&self) -> usize {
        self.hunk().map_or(1, Hunk::size)
    }

    /// How much of it a tree has, up to its size.
    pub fn extent_in(&self, tree: ObjectId, texts: &Texts) -> Result<usize> {
        let files = texts.files(tree, &self.places)?;
        let any = |test: &dyn Fn(&File) -> bool| usize::from(files.iter().any(test));
        let versions = files.iter().filter_map(|file| file.text.as_deref());
        Ok(match &self.kind {
            Kind::Lines(hunk) if hunk.effect == Effect::Removes => {
                let homes = versions.max_set_by_key(|text| hunk.has_an_anchor_in(text));
                homes.into_iter().map(|text| hunk.extent(text)).min().unwrap_or(0)
            }
            Kind::Lines(hunk) => versions.map(|text| hunk.extent(text)).max().unwrap_or(0),
            Kind::Move(destinations, id) => {
                let has_left = files.iter().all(|file| file.path != self.paths[0]);
                any(&|file| {
                    destinations.iter().any(|own| own == file.path)
                        && (has_left || Some(file.entry.id) == *id)
                })
            }
            Kind::Deletion => usize::from(files.is_empty()),
            Kind::Mode(mode) => any(&|file| file.entry.mode == *mode),
            Kind::Object(id) => any(&|file| file.entry.id == *id),
        })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, to] = &self.paths;
        match &self.kind {
            Kind::Lines(Hunk { effect, lines, .. }) => {
                let (verb, path) = match effect {
                    Effect::Adds => ("adds", to),
                    Effect::Removes => ("removes", from),
                    Effect::Respaces => ("respaces", to),
                };
                let end = if lines.len() > 1 { format!("-{}", lines.end) } else { String::new() };
                write!(formatter, "what it {verb} at {path}:{}{end}", lines.start + 1)
            }
            Kind::Move(..) => write!(formatter, "its move of {from} to {to}"),
            Kind::Deletion => write!(formatter, "its deletion of {from}"),
            Kind::Mode(_) => write!(formatter, "its mode of {to}"),
            Kind::Object(_) => write!(formatter, "its version of {to}"),
        }
    }
}

/// The lines that a patch adds or removes, and one more thing for each edit that lines do not show.
pub fn material(patch: &Patch, texts: &Texts) -> Result<Vec<Digest>> {
    let mut found = Vec::new();
    for edit in patch.edits() {
        let [before, after] =
            [texts.of(edit.entries[0])?, texts.of(edit.entries[1])?].map(Option::unwrap_or_default);
        let all = before.worded_lines().chain(after.worded_lines()).map(|(_, line)| line);
        let changed = all.filter(|line| before.count(*line) != after.count(*line)).collect_vec();
        found.extend((changed.is_empty() || edit.is_a_rename()).then(|| digest(&edit.paths[1])));
        found.extend(changed);
    }
    Ok(found)
}
