//! Looks into single steps of the prover, for the tests and the fuzzers.

use std::rc::Rc;

use itertools::Itertools;

use super::front;
use crate::git::{ObjectId, Repository};
use crate::prover::model::{Binding, File, Origin, Resolution, TokenKind, Unknown};
use crate::prover::resolve::Resolvers;
use crate::prover::tree::{Snapshot, Store};

/// Where the name at each offset of a file leads, in words.
pub fn resolve(repository: &Repository, tree: ObjectId, marks: &[(String, usize)]) -> Vec<String> {
    let store = Store::new(repository, front::profiles(), 1);
    let side = Snapshot::new(&store, tree);
    let resolvers = Resolvers::new(&side, &Rc::default(), front::language);
    let answer = |(path, offset): &(String, usize)| {
        side.file(path).map(|file| at(&resolvers, &file, *offset).unwrap_or_else(|| "no name".to_owned()))
    };
    marks.iter().map(|mark| answer(mark).unwrap_or_else(|why| why)).collect()
}

fn at(resolvers: &Resolvers, file: &Rc<File>, offset: usize) -> Option<String> {
    file.all_items().find_map(|item| {
        let token = item.tokens.iter().find(|token| token.span().contains(&offset)).map(|token| token.kind);
        let reference = match token {
            Some(TokenKind::Local(id)) => {
                let symbol = &file.symbols[id];
                let Origin::Local(declared) = symbol.origin else { return None };
                return Some(format!("{} of line {}", symbol.kind, file.line_of(declared)));
            }
            Some(TokenKind::Reference(index)) => item.references.get(index as usize),
            _ => item.references.iter().find(|reference| reference.offset == offset),
        };
        let meaning = resolvers.of(file.profile).reference(&item, reference?);
        Some(if meaning.is_empty() { "nothing".to_owned() } else { meaning.iter().map(describe).join(" | ") })
    })
}

fn describe(binding: &Binding) -> String {
    let target = match &binding.target {
        Resolution::Definition(item) => format!("{} {} in {}", item.kind, item.full_name(), item.file.path),
        Resolution::Module { path, .. } => format!("module {path}"),
        Resolution::Dependency(name) => format!("dependency {}", name.replace('\t', " ").trim_end()),
        Resolution::Builtin(_) => "built-in".to_owned(),
        Resolution::Missing(_) => "missing".to_owned(),
        Resolution::Need(fact) => fact.to_string(),
        Resolution::Unknown(Unknown::Unreadable(path)) => format!("unreadable {path}"),
        Resolution::Unknown(Unknown::Glob { glob, .. }) => format!("perhaps from {glob}"),
        Resolution::Unknown(Unknown::Import { specifier, .. }) => format!("unknown {specifier}"),
    };
    if binding.assumption.is_some() { target + ", by assumption" } else { target }
}

/// Panics if the outline of a file points outside it.
pub fn outline(path: &str, source: &[u8]) {
    let mut profiles = front::profiles().into_iter();
    let Some(profile) = profiles.find(|profile| super::paths::has_ending(path, profile.endings)) else {
        return;
    };
    (profile.summarise)(source);
    if let Err(why) = (profile.outline)(source.into()) {
        assert!(!why.contains("please report"), "{why}");
    }
}
