//! Chooses the new name of each occurrence: what the commit has in its place, or else what its symbol got.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alignment::{Alignment, Successor};
use super::rewriting::{Change, Edit, Replacement};
use crate::prover::model::{File, ItemRef, Kind, Meaning, SymbolId};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::{
    Declaration, Likelihood, Occurrence, Renaming, Resolvers, Sort, Spellers, Standing,
};

pub struct Chooser<'r, 'a> {
    pub resolvers: &'r Resolvers<'a>,
    locals: FxHashMap<(TreePath, SymbolId), String>,
    /// What each item calls a name that it bound.
    definitions: FxHashMap<(ItemRef, String), String>,
    /// What the imports of a file call a name that they bound.
    pub aliases: FxHashMap<(TreePath, String), String>,
    /// The new names of each word that code elsewhere can use, with the sort of their declarations.
    pub shared: BTreeMap<String, BTreeMap<String, Sort>>,
    /// The words that some member is seen to keep.
    kept: FxHashSet<String>,
    pub import_edits: FxHashMap<TreePath, BTreeMap<usize, Edit>>,
    of_locals: BTreeSet<Change>,
    /// By the old name, each with the new.
    declarations: FxHashMap<String, Vec<(Declaration, String)>>,
}

impl<'r, 'a> Chooser<'r, 'a> {
    pub fn new(resolvers: &'r Resolvers<'a>, alignments: &[Alignment], spellers: &Spellers) -> Self {
        let (locals, definitions, aliases, shared, kept, import_edits, of_locals, declarations) =
            Default::default();
        let mut chooser = Self {
            resolvers,
            locals,
            definitions,
            aliases,
            shared,
            kept,
            import_edits,
            of_locals,
            declarations,
        };
        alignments.iter().for_each(|alignment| chooser.find_declarations(alignment, spellers));
        for alignment in alignments {
            let found = Occurrence::of_words(&alignment.file, |word| chooser.is_shared(word));
            let is_kept = |at: &&Occurrence| {
                alignment.at(at.span.start).first().is_some_and(|own| own.word == at.word())
            };
            chooser.kept.extend(
                found.iter().filter(|at| at.is_member).filter(is_kept).map(|at| at.word().into_owned()),
            );
        }
        chooser
    }

    fn is_shared(&self, word: &[u8]) -> bool {
        str::from_utf8(word).is_ok_and(|word| self.shared.contains_key(word))
    }

    fn find_declarations(&mut self, alignment: &Alignment, spellers: &Spellers) {
        let (file, resolver) = (&alignment.file, self.resolvers.of(alignment.file.profile));
        let (language, changed) =
            (resolver.renaming(spellers), Occurrence::at_each(file, alignment.changed()));
        for at in
            changed.iter().filter(|at| at.standing == Standing::Code && (at.local.is_none() || at.is_member))
        {
            let (old, successors) = (at.word().into_owned(), alignment.at(at.span.start));
            let Some((sort, kind)) = language.declares(at) else { continue };
            // A shorthand is a member first, and then a variable.
            let is_the_variable = sort != Sort::Member && file.shorthands.contains(&at.span.start);
            let new = if is_the_variable { successors.last() } else { successors.first() };
            let Some(new) = new.filter(|new| new.word != old) else { continue };
            self.shared.entry(old.clone()).or_default().insert(new.word.clone(), sort);
            let declaration = Declaration { at: at.clone(), sort, kind };
            self.declarations.entry(old.clone()).or_default().push((declaration, new.word.clone()));
            self.definitions.extend(at.item().map(|item| ((item.clone(), old), new.word.clone())));
        }
        // A local goes by the first of its tokens that is still a local.
        let touched: FxHashSet<SymbolId> = changed.iter().filter_map(|at| at.local).collect();
        let words: FxHashSet<&[u8]> = touched
            .iter()
            .map(|id| file.symbols[*id].name.word.trim_start_matches('\'').as_bytes())
            .collect();
        let mut seen = FxHashSet::default();
        for at in Occurrence::of_words(file, |word| words.contains(word)) {
            let (id, new) = (at.local.filter(|id| touched.contains(id)), alignment.at(at.span.start).last());
            let Some((id, new)) = id.zip(new.filter(|new| new.is_a_local || at.is_member)) else { continue };
            if seen.insert(id) && new.word != at.word() {
                self.locals.insert((file.path.clone(), id), new.word.clone());
                self.of_locals.insert([at.word().into_owned(), new.word.clone()]);
                let sort = match file.symbols[id].kind {
                    Kind::Parameter => Sort::Local,
                    // A local class has constructors, and values that are asked for its members.
                    Kind::Type => Sort::Definition,
                    Kind::Field | Kind::Method => Sort::Member,
                    _ => continue,
                };
                self.shared
                    .entry(at.word().into_owned())
                    .or_default()
                    .entry(new.word.clone())
                    .or_insert(sort);
            }
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = Change> {
        let shared =
            self.shared.iter().flat_map(|(old, new)| new.keys().map(move |new| [old.clone(), new.clone()]));
        shared.chain(self.of_locals.iter().cloned())
    }

    /// The new name of the definition that `word` led to.
    pub fn new_name_in(&self, meaning: &Meaning, word: &str) -> Option<&String> {
        meaning.iter().find_map(|binding| self.definitions.get(&(binding.item()?.clone(), word.to_owned())))
    }

    /// A file that is named after its type follows that, within its folder.
    pub fn path_for(&self, old: &Rc<File>, new: &File) -> TreePath {
        let (from, to) = (paths::stem(&old.path), paths::stem(&new.path));
        let follows =
            |id| self.definitions.get(&(old.item(id), from.to_owned())).is_some_and(|word| word == to);
        match old.profile.names_files_after_types && old.members_named(None, from).any(follows) {
            true => paths::join(paths::folder(&old.path), paths::name(&new.path)).into(),
            false => old.path.clone(),
        }
    }

    pub fn edits(&self, alignment: &Alignment, language: &dyn Renaming) -> Vec<Edit> {
        let file = &alignment.file;
        let mut edits = self.import_edits.get(&file.path).cloned().unwrap_or_default();
        let of_locals: FxHashSet<&[u8]> = self.of_locals.iter().map(|[old, _]| old.as_bytes()).collect();
        for at in Occurrence::of_words(file, |word| of_locals.contains(word) || self.is_shared(word)) {
            let (old, successors) = (at.word().into_owned(), alignment.at(at.span.start));
            let local = at.local.and_then(|id| self.locals.get(&(file.path.clone(), id)));
            let value = || match at.local {
                Some(_) => local.cloned(),
                None if language.judges_every_name() && successors.is_empty() => self.judged(&at, language),
                None => self.choice(&at, successors.last(), false),
            };
            let replacement = match file.shorthands.contains(&at.span.start) {
                true => {
                    let words = [self.choice(&at, successors.first(), true), value()];
                    let words = words.map(|word| word.unwrap_or_else(|| old.clone()));
                    words
                        .iter()
                        .any(|word| *word != old)
                        .then_some(Replacement::Shorthand { words, joint: ": " })
                }
                false => value().map(Replacement::Word),
            };
            let is_missed = local.is_some() && successors.last().is_some_and(|own| own.word == old);
            edits.extend(
                replacement
                    .map(|replacement| (at.span.start, Edit { span: at.span, replacement, is_missed })),
            );
        }
        edits.into_values().collect()
    }

    /// For a word that nothing is aligned with, as one in no token is not.
    fn judged(&self, at: &Occurrence, language: &dyn Renaming) -> Option<String> {
        let mut renamed = self.declarations.get(&*at.word())?.iter();
        renamed.find(|(own, _)| language.may_mean(at, own) == Likelihood::Surely).map(|(_, new)| new.clone())
    }

    /// For anything but a local.
    fn choice(&self, at: &Occurrence, successor: Option<&Successor>, is_a_key: bool) -> Option<String> {
        let old = at.word().into_owned();
        let sorts = self.shared.get(&old);
        let is_known = |new: &String| {
            let sort = sorts.and_then(|sorts| sorts.get(new));
            match at.standing {
                Standing::Comment => sort.is_some() || self.of_locals.contains(&[old.clone(), new.clone()]),
                // A parameter's name is in its callers' arguments and nowhere else.
                _ if !at.is_argument && sort == Some(&Sort::Local) => false,
                Standing::Code => sort.is_some() && !at.is_in_a_specifier(),
                Standing::String => sort.is_some() && !at.references.is_empty(),
                Standing::Import | Standing::Unparsed => false,
            }
        };
        match successor {
            Some(own) if own.word == old => return None,
            Some(own) if is_known(&own.word) => return Some(own.word.clone()),
            _ if at.standing == Standing::Comment => return None,
            _ => {}
        }
        let by_reference = || {
            let item = at.item()?;
            at.uses().find_map(|(used, place)| {
                let meaning = self.resolvers.of(at.file.profile).reference(item, used);
                let is_imported = place == 0 && meaning.iter().any(|binding| !binding.route.is_empty());
                let alias = self.aliases.get(&(at.file.path.clone(), old.clone())).filter(|_| is_imported);
                alias.or_else(|| self.new_name_in(&meaning, &old))
            })
        };
        let own = || self.definitions.get(&(at.item().filter(|_| at.is_bare())?.clone(), old.clone()));
        let as_a_member = || {
            let is_asked_of_something = at.is_member || at.uses().any(|(_, place)| place > 0);
            let members = sorts?.iter().filter(|(_, sort)| **sort == Sort::Member).map(|(new, _)| new);
            members.exactly_one().ok().filter(|_| is_asked_of_something && !self.kept.contains(&old))
        };
        let chosen = match is_a_key {
            true => as_a_member(),
            false if at.file.shorthands.contains(&at.span.start) => by_reference(),
            false => by_reference().or_else(own).or_else(as_a_member),
        };
        chosen.filter(|new| **new != old).cloned()
    }
}
