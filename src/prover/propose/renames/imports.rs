//! Chooses the names in import and export statements, which have no tokens to align.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::choices::Chooser;
use super::rewriting::{Edit, Replacement};
use crate::prover::model::{File, Form, Import, ImportRef, Naming, Span};
use crate::prover::resolve::{Occurrence, Sort, Standing};
use crate::prover::words::{has_word, names};

/// The name that it takes from elsewhere. One that takes a whole module, or a default, spells none.
fn taken(import: &Import) -> Option<String> {
    let text = if import.member.is_empty() { &import.source } else { &import.member };
    let word = names(text.as_bytes()).last().and_then(|last| text.get(last)).unwrap_or(&import.name);
    (import.form != Form::Module && !import.is_anonymous).then(|| word.to_owned())
}

impl Chooser<'_, '_> {
    /// `later` is what the commit makes of the file.
    pub fn choose_in_imports(&mut self, file: &Rc<File>, later: Option<&Rc<File>>) {
        let mut edits = Vec::new();
        let later_imports = || later.into_iter().flat_map(|file| &file.imports);
        for import in file.all_imports() {
            let alike = later_imports().filter(|other| other.form == import.form).collect_vec();
            if file.profile.naming == Naming::Freely {
                edits.extend(self.path_edits(&import, &alike));
            }
            if import.form == Form::Identity && file.profile.headers.is_some() {
                edits.extend(self.guard_edits(&import, &alike));
            } else if matches!(import.form, Form::Named | Form::Module | Form::Export)
                && !import.name.is_empty()
            {
                let (old, new) = (taken(&import), self.new_taken(&import, &alike));
                let name = self.new_name(&import, new.as_ref(), &alike);
                if name != import.name {
                    self.shared
                        .entry(import.name.clone())
                        .or_default()
                        .entry(name.clone())
                        .or_insert(Sort::Alias);
                }
                if import.form != Form::Export {
                    self.aliases.insert((file.path.clone(), import.name.clone()), name.clone());
                }
                if old != new || name != import.name {
                    edits.extend(edits_for(&import, old.zip(new).map(Into::into), name));
                }
            }
        }
        self.import_edits
            .insert(file.path.clone(), edits.into_iter().map(|edit| (edit.span.start, edit)).collect());
    }

    /// A type can be a step on the way to what is imported, as an enum is to its variants.
    fn path_edits(&self, import: &ImportRef, later: &[&Import]) -> Vec<Edit> {
        let has_step = |other: &Import, word: &str| has_word(other.source.as_bytes(), word);
        let is_still_taken = |word: &str| later.iter().any(|other| has_step(other, word));
        let new_name = |word: &str| {
            let mut renamed =
                self.shared.get(word).filter(|_| has_step(import, word) && !is_still_taken(word))?.iter();
            renamed.find(|(new, sort)| **sort != Sort::Local && is_still_taken(new)).map(|(new, _)| new)
        };
        let file = &import.file;
        let edit = |word: Span| {
            let span = word.start + import.span.start..word.end + import.span.start;
            ["::", "."].iter().any(|joint| file.text_from(span.end).starts_with_str(joint)).then_some(())?;
            Some(Edit::word(span.clone(), new_name(file.text(span).to_str().ok()?)?))
        };
        let is_concerned = names(import.source.as_bytes())
            .any(|word| import.source.get(word).is_some_and(|it| self.shared.contains_key(it)));
        names(if is_concerned { file.text(import.span.clone()) } else { &[] }).filter_map(edit).collect()
    }

    fn new_taken(&self, import: &ImportRef, later: &[&Import]) -> Option<String> {
        let old = taken(import)?;
        let Some(candidates) = self.shared.get(&old) else { return Some(old) };
        let is_taken = |word: &String| later.iter().any(|other| taken(other).as_ref() == Some(word));
        let meaning = self.resolvers.of(import.file.profile).import(import);
        let chosen = match self.new_name_in(&meaning, &old) {
            Some(new) => Some(new).filter(|new| is_taken(new) || !is_taken(&old)),
            None => candidates.keys().find(|new| is_taken(new) && !is_taken(&old)),
        };
        Some(chosen.cloned().unwrap_or(old))
    }

    fn new_name(&self, import: &ImportRef, new_taken: Option<&String>, later: &[&Import]) -> String {
        let is_its_like = |other: &&&Import| {
            let is_new =
                || import.file.imports.iter().all(|own| own.name != other.name || own.source != other.source);
            taken(other).as_ref() == new_taken
                && (other.name == import.name
                    || Some(&other.name) == new_taken
                    || (is_new() && (new_taken.is_some() || other.source == import.source)))
        };
        let is_plain = taken(import).as_ref() == Some(&import.name);
        let usual = new_taken.filter(|_| is_plain).unwrap_or(&import.name);
        let found = later
            .iter()
            .filter(is_its_like)
            .min_by_key(|other| (other.name != *usual, other.source != import.source));
        // A default import of a file that the commit renames may have got another name.
        let by_its_uses = || {
            let mut known = self.shared.get(&import.name)?.keys();
            let is_gone = later.iter().all(|other| other.name != import.name);
            known.find(|new| new_taken.is_none() && is_gone && later.iter().any(|other| other.name == **new))
        };
        found.map(|other| &other.name).or_else(by_its_uses).unwrap_or(usual).clone()
    }

    fn guard_edits(&mut self, guard: &ImportRef, later: &[&Import]) -> Vec<Edit> {
        let words = |import: &Import| {
            names(import.source.as_bytes())
                .filter_map(|word| Some(import.source.get(word)?.to_owned()))
                .collect_vec()
        };
        let (old, new) = (words(guard), later.first().map(|other| words(other)).unwrap_or_default());
        let change = old.iter().zip(&new).find(|(old, new)| old != new).filter(|_| old.len() == new.len());
        let Some((old, new)) = change else { return Vec::new() };
        self.shared.entry(old.clone()).or_default().insert(new.clone(), Sort::Alias);
        let found = Occurrence::of_words(&guard.file, |word| word == old.as_bytes());
        found.into_iter().filter(|at| at.token.is_none()).map(|at| Edit::word(at.span, new)).collect()
    }
}

/// The edits that give an import another name to take, and another to bind.
fn edits_for(import: &ImportRef, taken: Option<[String; 2]>, name: String) -> Vec<Edit> {
    let file = &import.file;
    let spans = names(file.text(import.span.clone()))
        .map(|word| word.start + import.span.start..word.end + import.span.start);
    let words = Occurrence::at_each(file, spans);
    let words = words.iter().filter(|at| at.standing == Standing::Import).collect_vec();
    let last = |word: &str| {
        let is_a_module = |at: &Occurrence| {
            let rest = file.text_from(at.span.end);
            [".", "::", "/", " import"].iter().any(|next| rest.starts_with_str(next))
        };
        let is_quoted = |at: &Occurrence| matches!(file.text_from(at.span.end).first(), Some(b'"' | b'\''));
        let spelled = words.iter().filter(|at| at.word() == word);
        spelled.max_by_key(|at| (!is_a_module(at), !is_quoted(at))).map(|at| at.span.clone())
    };
    let Some([old, new]) = taken else {
        return last(&import.name).map(|span| Edit::word(span, name)).into_iter().collect();
    };
    // An older export has its own name first.
    let is_reversed = import.is_legacy && import.form == Form::Export;
    let is_joined = |(first, second): &(&&Occurrence, &&Occurrence)| {
        let [first, second] = if is_reversed { [second, first] } else { [first, second] };
        first.word() == old && second.word() == import.name
    };
    let pairs = words.iter().filter(|at| at.word() != "as").tuple_windows().filter(is_joined);
    let joined = pairs.filter(|(first, second)| {
        matches!(file.text(first.span.end..second.span.start).trim(), b"as" | b":" | b"=")
    });
    let words = if is_reversed { [name.clone(), new.clone()] } else { [new.clone(), name.clone()] };
    let edits = match joined.last() {
        Some((first, second)) => [first, second]
            .into_iter()
            .zip(words)
            .map(|(at, word)| Edit::word(at.span.clone(), word))
            .collect(),
        None if old == import.name => {
            let joint = if import.is_legacy { ": " } else { " as " };
            let edit =
                |span| Edit { span, replacement: Replacement::Shorthand { words, joint }, is_missed: false };
            last(&old).map(edit).into_iter().collect_vec()
        }
        None => [(&old, new), (&import.name, name)]
            .into_iter()
            .filter_map(|(old, new)| Some(Edit::word(last(old)?, new)))
            .collect(),
    };
    let changes_it = |edit: &Edit| !matches!(&edit.replacement, Replacement::Word(word) if word.as_bytes() == file.text(edit.span.clone()));
    edits.into_iter().filter(changes_it).collect()
}
