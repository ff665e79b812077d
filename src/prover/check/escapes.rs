//! A module that code holds as a value can be asked for a name, and nothing resolves that. So no name that
//! such a module lost may be asked of any value. Near the code that holds it, the same goes for a name that it
//! still has, but that moved code no longer finds there.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::world::Spot;
use crate::prover::model::{
    Binding, File, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Naming, Resolution, Role, Timing, Token,
    TokenKind,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::Provisions;
use crate::prover::words::{has_word, words};

/// What the users of a commit's modules have shown so far.
#[derive(Default)]
pub(super) struct Escapes {
    departures: BTreeMap<TreePath, Rc<Departures>>,
    /// The names that were lost by a module which is used as a value.
    loose: BTreeMap<String, TreePath>,
    /// Where a lost name is asked of something that is not resolved.
    asked: Vec<(String, Spot)>,
}

/// What a commit does to the names of one module.
#[derive(Default)]
struct Departures {
    /// They led to a definition, and the module no longer has them.
    lost: BTreeSet<String>,
    /// Their definitions left.
    defined: BTreeSet<String>,
    /// The module binds them, and code that left it used them.
    used: BTreeSet<String>,
}

/// What one file does with modules and with values, from one look-up of each of its names.
#[derive(Default)]
struct Dealings {
    /// The modules whose values may travel.
    escaped: BTreeSet<TreePath>,
    /// Each module that an item has in hand, and where.
    held: Vec<(TreePath, ItemRef, usize)>,
    /// The names that it looks up on values of unknown types.
    members: Vec<(String, usize)>,
}

fn word_of(file: &File, token: &Token) -> String {
    file.text(token.span()).trim_with(|c| matches!(c, '"' | '\'' | '`')).to_str_lossy().into_owned()
}

fn module_in(binding: &Binding) -> Option<&TreePath> {
    binding.path().filter(|_| matches!(binding.target, Resolution::Module { .. }))
}

impl Checker<'_> {
    pub(super) fn find_escapes(&self, file: &Rc<File>, escapes: &mut Escapes) {
        if file.profile.naming != Naming::ByImport {
            return;
        }
        let Dealings { escaped, held, members } = self.dealings_of(file);
        let mut departures_from = |module: &TreePath| {
            let find = || Rc::new(self.departures_from(module));
            Rc::clone(escapes.departures.entry(module.clone()).or_insert_with(find))
        };
        let asked: BTreeSet<&String> = members.iter().map(|(word, _)| word).collect();
        for (now, item, offset) in &held {
            for module in self.sources_of(now) {
                let gone = departures_from(&module);
                let is_elsewhere = *now != file.path;
                let named = item.tokens.iter().find_map(|token| {
                    let word = || Some(word_of(file, token));
                    match token.kind {
                        TokenKind::Text => {
                            word().filter(|it| gone.defined.contains(it) || gone.used.contains(it))
                        }
                        TokenKind::Leaf | TokenKind::Argument if is_elsewhere => {
                            word().filter(|it| gone.defined.contains(it))
                        }
                        _ => None,
                    }
                });
                let nearby =
                    || gone.defined.iter().find(|word| is_elsewhere && asked.contains(word)).cloned();
                if let Some(word) = named.or_else(nearby) {
                    let reason = format!(
                        "{module} is used as a value and may be asked for `{word}`, which moved code is or uses"
                    );
                    self.doubt(self.after.at(file, *offset), reason);
                }
            }
        }
        for module in escaped.iter().flat_map(|now| self.sources_of(now)).chain(self.modules_in_strings(file))
        {
            let gone = departures_from(&module);
            escapes.loose.extend(gone.lost.iter().map(|word| (word.clone(), module.clone())));
        }
        let is_lost =
            |(word, _): &(String, usize)| self.suspects.lost.contains(&(file.profile.family, word.clone()));
        let questions = members.into_iter().chain(self.names_in_strings(file)).filter(is_lost);
        escapes.asked.extend(questions.map(|(word, offset)| (word, self.after.at(file, offset))));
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

    /// The changed module that the one at `now` was, or the deleted ones that it replaces.
    fn sources_of(&self, now: &TreePath) -> Vec<TreePath> {
        match self.map.earlier_path(now) {
            Some(earlier) => vec![earlier],
            None => self.map.givers(now).filter(|giver| self.changes.is_deleted(giver)).cloned().collect(),
        }
    }

    fn departures_from(&self, module: &TreePath) -> Departures {
        let mut departures = Departures::default();
        let Ok(old) = self.before.side.file(module) else { return departures };
        for item in old.all_items().filter(|item| self.map.left_its_file(item)) {
            let defined = item.binds.iter().filter(|_| item.parent.is_none());
            departures.defined.extend(defined.map(|name| name.word.clone()));
            let is_bound = |word: &&str| {
                old.members_named(None, word).next().is_some() || old.imports_named(word).next().is_some()
            };
            departures
                .used
                .extend(item.references.iter().map(|used| used.first()).filter(is_bound).map(str::to_owned));
        }
        if let Some(new) = self.map.path(module).and_then(|path| self.after.side.file(&path).ok()) {
            let (before, after) = (self.before.resolver(old.profile), self.after.resolver(new.profile));
            let kept: BTreeSet<String> =
                after.exports(&new).into_iter().map(|export| export.name.word).collect();
            let was_a_definition =
                |name: &Name| before.binding(&old, None, name).iter().any(|binding| binding.item().is_some());
            let offered = before.exports(&old).into_iter().map(|export| export.name);
            let lost = offered.filter(|name| !kept.contains(&name.word) && was_a_definition(name));
            departures.lost = lost.map(|name| name.word).collect();
        }
        departures
    }

    fn dealings_of(&self, file: &Rc<File>) -> Dealings {
        let (resolver, mut dealings) = (self.after.resolver(file.profile), Dealings::default());
        let mut ask = |meaning: &Meaning, offset: usize| {
            self.check_namesakes(meaning, file, offset);
            let inside =
                meaning.iter().filter(|binding| !matches!(binding.target, Resolution::Dependency(_)));
            dealings
                .members
                .extend(inside.flat_map(|binding| &binding.rest).map(|word| (word.clone(), offset)));
        };
        // These make the module a member of a class, or a global that no look-up sees.
        let is_stored = |import: &ImportRef| {
            let owner = import.owner.map(|(owner, _)| &file.items[owner]);
            file.rebound.contains(&import.name)
                || owner.is_some_and(|owner| owner.kind == Kind::Class || owner.role == Role::Field)
        };
        let mut unanswered = Vec::new();
        for import in file.all_imports() {
            let meaning = resolver.import(&import);
            ask(&meaning, import.span.start);
            // A module can answer for names that it does not define.
            if meaning.iter().any(|binding| matches!(binding.target, Resolution::Missing(_))) {
                unanswered.push((import.member.clone(), import.span.start));
            }
            let values = meaning.iter().filter(|binding| is_stored(&import) || !binding.rest.is_empty());
            dealings.escaped.extend(values.filter_map(module_in).cloned());
        }
        for item in file.all_items() {
            for used in &item.references {
                let meaning = resolver.reference(&item, used);
                ask(&meaning, used.offset);
                if used.timing != Timing::Never && used.mention != Mention::Mocked {
                    dealings.escaped.extend(meaning.iter().filter_map(module_in).cloned());
                }
                let wholes = meaning.iter().filter(|binding| binding.rest.is_empty()).filter_map(module_in);
                let own =
                    ((file.profile.reveals_place)(used) && !self.map.arrived(&item)).then_some(&file.path);
                let changed = wholes.chain(own).filter(|module| self.changes.contains(module));
                dealings.held.extend(changed.map(|module| (module.clone(), item.clone(), used.offset)));
            }
            let members = item.tokens.iter().filter(|token| token.kind == TokenKind::Member);
            unanswered.extend(members.map(|token| (word_of(file, token), token.start as usize)));
        }
        dealings.members.extend(unanswered);
        dealings.held.dedup_by(|one, other| one.0 == other.0 && one.1 == other.1);
        dealings
    }

    /// Any string may name a member, and a variable may take its value from a member of its own name.
    fn names_in_strings(&self, file: &File) -> Vec<(String, usize)> {
        let is_untouched = !self.changes.contains(&file.path);
        let tokens = file.items.iter().flat_map(|item| {
            let may_ask = move |token: &&Token| {
                token.kind == TokenKind::Text
                    || (token.kind == TokenKind::Leaf && item.is_variable && is_untouched)
            };
            item.tokens.iter().filter(may_ask)
        });
        tokens.map(|token| (word_of(file, token), token.start as usize)).collect()
    }

    /// A file that knows its place may put a module's path together, and load that. It then spells the module,
    /// and each folder on the way down to it.
    fn modules_in_strings(&self, file: &Rc<File>) -> Vec<TreePath> {
        if self.changes.contains(&file.path) || !file.all_items().any(|item| item.knows_its_place()) {
            return Vec::new();
        }
        let strings =
            file.items.iter().flat_map(|item| &item.tokens).filter(|token| token.kind == TokenKind::Text);
        let strings: Vec<String> = strings.map(|token| word_of(file, token)).collect();
        let stems: BTreeSet<&str> = strings.iter().map(|path| paths::stem(path)).collect();
        let spells_the_way = |module: &str| {
            let mut below =
                paths::ancestors(module).take_while(|folder| !paths::is_under(&file.path, folder));
            below.all(|folder| strings.iter().any(|text| has_word(text.as_bytes(), paths::name(folder))))
        };
        let spells_a_name =
            |provided: &Provisions| provided.names.iter().any(|word| has_word(&file.source, word));
        let modules = self.suspects.modules.iter().filter(|(path, provided)| {
            stems.contains(provided.profile.short_name(path))
                && spells_the_way(path)
                && spells_a_name(provided)
        });
        modules.map(|(path, _)| path.clone()).collect()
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
}
