//! A module that code holds as a value can be asked for a name anywhere, and nothing resolves that.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::world::Spot;
use crate::prover::model::{
    File, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Naming, Resolution, Role, Timing, Token,
    TokenKind,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::Provisions;
use crate::prover::words::{has_word, words};

/// What the users of a commit's modules have shown so far.
#[derive(Default)]
pub(super) struct Escapes {
    losses: BTreeMap<TreePath, BTreeSet<String>>,
    /// The names that were lost by a module which is used as a value.
    loose: BTreeMap<String, TreePath>,
    /// Where a lost name is asked of something that is not resolved.
    asked: Vec<(String, Spot)>,
}

impl Checker<'_> {
    /// The names that led from a module to a definition, and that it no longer has.
    fn losses_of(&self, module: &TreePath) -> BTreeSet<String> {
        let now = self.map.path(module).and_then(|path| self.after.side.file(&path).ok());
        let Some((old, new)) = self.before.side.file(module).ok().zip(now) else { return BTreeSet::new() };
        let (before, after) = (self.before.resolver(old.profile), self.after.resolver(new.profile));
        let kept: BTreeSet<String> = after.exports(&new).into_iter().map(|export| export.name.word).collect();
        let lost = before.exports(&old).into_iter().map(|export| export.name);
        let was_a_definition =
            |name: &Name| before.binding(&old, None, name).iter().any(|binding| binding.item().is_some());
        lost.filter(|name| !kept.contains(&name.word) && was_a_definition(name))
            .map(|name| name.word)
            .collect()
    }

    pub(super) fn find_escapes(&self, file: &Rc<File>, escapes: &mut Escapes) {
        if file.profile.naming == Naming::ByImport && !self.suspects.lost.is_empty() {
            self.find_held_modules(file, escapes);
            self.find_questions(file, escapes);
        }
    }

    fn find_held_modules(&self, file: &Rc<File>, escapes: &mut Escapes) {
        let resolver = self.after.resolver(file.profile);
        let values = file.all_items().flat_map(|item| {
            let evaluated = item
                .references
                .iter()
                .filter(|used| used.timing != Timing::Never && used.mention != Mention::Mocked);
            evaluated.flat_map(|used| resolver.reference(&item, used)).collect::<Meaning>()
        });
        // These make the module a member of a class, or a global that no look-up sees.
        let is_stored = |import: &ImportRef| {
            file.rebound.contains(&import.name)
                || import.owner.is_some_and(|(owner, _)| {
                    file.items[owner].kind == Kind::Class || file.items[owner].role == Role::Field
                })
        };
        let imported = file.all_imports().flat_map(|import| {
            let mut meaning = resolver.import(&import);
            meaning.retain(|binding| is_stored(&import) || !binding.rest.is_empty());
            meaning
        });
        let held = values.chain(imported).filter_map(|binding| match binding.target {
            Resolution::Module { path, .. } => self.map.earlier_path(&path),
            _ => None,
        });
        for module in held.chain(self.modules_in_strings(file)).collect::<BTreeSet<_>>() {
            let lost = escapes.losses.entry(module.clone()).or_insert_with(|| self.losses_of(&module));
            escapes.loose.extend(lost.iter().map(|word| (word.clone(), module.clone())));
        }
    }

    /// A file that knows its place may put a module's path together, and load that.
    fn modules_in_strings(&self, file: &Rc<File>) -> Vec<TreePath> {
        if self.changes.contains(&file.path) || !file.all_items().any(|item| item.knows_its_place()) {
            return Vec::new();
        }
        let items: Vec<ItemRef> = file.all_items().collect();
        let strings = items.iter().flat_map(|item| item.texts(TokenKind::Text)).map(unquoted);
        let stems: BTreeSet<String> =
            strings.map(|path| paths::stem(&path.to_str_lossy()).to_owned()).collect();
        let spells_a_name =
            |provided: &Provisions| provided.names.iter().any(|word| has_word(&file.source, word));
        let modules = self.suspects.modules.iter().filter(|(path, provided)| {
            stems.contains(provided.profile.short_name(path)) && spells_a_name(provided)
        });
        modules.map(|(path, _)| path.clone()).collect()
    }

    fn find_questions(&self, file: &Rc<File>, escapes: &mut Escapes) {
        let resolver = self.after.resolver(file.profile);
        let mut ask = |word: &str, offset: usize| {
            if self.suspects.lost.contains(&(file.profile.family, word.to_owned())) {
                escapes.asked.push((word.to_owned(), self.after.at(file, offset)));
            }
        };
        let unresolved = |meaning: Meaning| {
            let inside =
                meaning.into_iter().filter(|binding| !matches!(binding.target, Resolution::Dependency(_)));
            inside.flat_map(|binding| binding.rest)
        };
        for import in file.all_imports() {
            let meaning = resolver.import(&import);
            // A module can answer for names that it does not define.
            if meaning.iter().any(|binding| matches!(binding.target, Resolution::Missing(_))) {
                ask(&import.member, import.span.start);
            }
            self.check_namesakes(&meaning, file, import.span.start);
            unresolved(meaning).for_each(|word| ask(&word, import.span.start));
        }
        for item in file.all_items() {
            // A variable may take its value from a member of its own name.
            let is_a_question = |token: &&Token| {
                matches!(token.kind, TokenKind::Member | TokenKind::Text)
                    || (item.is_variable
                        && token.kind == TokenKind::Leaf
                        && !self.changes.contains(&file.path))
            };
            for token in item.tokens.iter().filter(is_a_question) {
                ask(&unquoted(file.text(token.span())).to_str_lossy(), token.start as usize);
            }
            for used in &item.references {
                let meaning = resolver.reference(&item, used);
                self.check_namesakes(&meaning, file, used.offset);
                unresolved(meaning).for_each(|word| ask(&word, used.offset));
            }
        }
    }

    /// What seems to come from outside may be the repository's module of that name, once that is on the path.
    fn check_namesakes(&self, meaning: &Meaning, file: &File, offset: usize) {
        for binding in meaning {
            let Resolution::Dependency(outside) = &binding.target else { continue };
            let pairs = words(outside.as_bytes()).map(ByteSlice::to_str_lossy).tuple_windows();
            for (name, word) in pairs
                .filter(|(_, word)| self.suspects.lost.contains(&(file.profile.family, word.to_string())))
            {
                let has_lost_it = |old: &&Rc<File>| {
                    old.profile.short_name(&old.path) == name
                        && old.members_named(None, &word).any(|id| self.map.left_its_file(&old.item(id)))
                };
                if let Some(module) = self.before.files.iter().find(has_lost_it) {
                    self.doubt(
                        self.after.at(file, offset),
                        format!("`{name}` may mean {}, which `{word}` left", module.path),
                    );
                }
            }
        }
    }

    pub(super) fn check_escapes(&self, escapes: Escapes) {
        for (word, spot) in escapes.asked {
            if let Some(module) = escapes.loose.get(&word) {
                self.doubt(
                    spot,
                    format!("this may ask {module}, which is used as a value, for the `{word}` that it lost"),
                );
            }
        }
    }
}

fn unquoted(text: &[u8]) -> &[u8] {
    text.trim_with(|c| matches!(c, '"' | '\'' | '`'))
}
