//! The rest of the tree: files that the commit did not touch, but whose names it may have broken.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::hypothesis::Thoroughness;

use super::escapes::Escapes;
use super::sharing::Partner;
use super::world::{Spot, World};
use crate::git::Mode;
use crate::prover::findings::{Cause, Side};
use crate::prover::model::{Binding, File, Form, Import, ImportRef, Item, ItemRef, Kind, Naming, Resolution};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::{Finding, Graph, Hits, Provisions, Survey, Suspects, User, survey};
use crate::prover::tree::too_large;
use crate::prover::words::has_word;

/// Files that are parsed together and then let go, so that memory does not grow with their number.
const FILES_PER_BATCH: usize = 32;

impl Checker<'_> {
    /// Returns what a search of the tree found, if the commit needs one.
    pub(super) fn check_bystanders(&self, thoroughness: Thoroughness) -> Option<Arc<Survey>> {
        self.protecting(Cause::Context, || self.check_changed_sources());
        self.protecting(Cause::Names, || self.check_untouched_code(thoroughness))
    }

    fn check_untouched_code(&self, thoroughness: Thoroughness) -> Option<Arc<Survey>> {
        let mut suspects = self.suspects.clone();
        let is_quiet =
            suspects.modules.is_empty() && suspects.members.is_empty() && !suspects.has_other_files;
        let is_only_edits = self.changes.paths().all(|path| self.changes.is_edited(path));
        if is_quiet && is_only_edits && thoroughness == Thoroughness::Users {
            return None;
        }
        self.check_untouched_links();
        self.before.files.iter().for_each(|file| self.check_members_by_name(&self.before, file));
        let (mut checked, graph) = (BTreeMap::<TreePath, User>::new(), OnceCell::new());
        let mut escapes = Escapes::default();
        self.after.files.iter().for_each(|file| self.find_escapes(file, &mut escapes));
        // A user may pass a name on under another, whose users are then sought too.
        let mut first = None;
        loop {
            let survey = survey(self.after.side, &suspects);
            let survey =
                Arc::new(survey.inspect_err(|why| self.doubt(Spot::file(Side::After, ""), why)).ok()?);
            if first.is_none() {
                first = Some(Arc::clone(&survey));
                // If the other thread has gone, this one is called off.
                let _ = self.partner.as_ref().map(|partner| partner.surveys.send(Arc::clone(&survey)));
            }
            let resolvers = [&self.before.resolvers, &self.after.resolvers];
            (!self.is_called_off()).then_some(())?;
            let graph = graph.get_or_init(|| Graph::new(resolvers, &suspects, &survey));
            let Finding { mut users, strays } = Finding::users_of(&suspects, resolvers, graph, &survey);
            for stray in strays {
                let reason = format!("`{}` is unknown, and may mean {}", stray.specifier, stray.module);
                self.doubt(Spot::file(Side::After, &stray.importer), reason);
            }
            users.retain(|path, user| checked.insert(path.clone(), user.clone()).as_ref() != Some(user));
            if !self.check_users(&users, &mut suspects, &mut escapes) {
                break;
            }
        }
        let waiting = self.partner.iter().flat_map(|partner| partner.queue.1.try_iter());
        waiting
            .take_while(|_| !self.is_called_off())
            .for_each(|(path, user)| self.check_queued(&path, &user));
        self.check_escapes(escapes);
        if thoroughness == Thoroughness::EveryFile {
            let files = first.iter().flat_map(|survey| &survey.files);
            let paths: Vec<&TreePath> =
                files.filter(|file| file.profile.is_some()).map(|file| &file.path).collect();
            let everything = User { is_whole: true, ..User::default() };
            self.for_each_outline(&paths, |path| {
                if let Some(file) = self.after.side.file(path).ok().filter(|it| !self.is_a_broken_sample(it))
                {
                    self.check_user(&file, &everything);
                }
            });
        }
        first
    }

    fn check_untouched_links(&self) {
        let listing = self.after.side.listing().unwrap_or_default();
        for (path, _) in
            listing.iter().filter(|(path, entry)| entry.mode == Mode::Symlink && !self.changes.contains(path))
        {
            self.check_link(path, path);
        }
    }

    /// The strings of code, what is no code, and what could not be searched.
    pub(super) fn check_texts(&self, survey: &Survey) {
        self.protecting(Cause::Names, || self.check_other_files(survey));
    }

    fn check_other_files(&self, survey: &Survey) {
        for path in &survey.absent {
            self.note(format!("{path} is not in this clone, so it was not searched"));
        }
        for path in &survey.too_large {
            self.doubt(Spot::file(Side::After, path), format!("it may use what moved, but {}", too_large()));
        }
        let hits: Vec<&Hits> = survey.files.iter().filter(|file| !file.words.is_empty()).collect();
        self.protecting(Cause::Spelling, || self.check_spellings(&hits));
        self.check_naming_files(&hits);
    }

    /// A link, a manifest or a page can name a module with no import.
    fn check_naming_files(&self, hits: &[&Hits]) {
        let by_name = self
            .suspects
            .modules
            .iter()
            .into_group_map_by(|(path, provided)| provided.profile.short_name(path));
        for hit in hits.iter().filter(|hit| hit.profile.is_none()) {
            let (bytes, spot) =
                (self.after.side.bytes(&hit.path).unwrap_or_default(), || Spot::file(Side::After, &hit.path));
            let is_a_link = hit.entry.mode == Mode::Symlink && self.profile(&hit.path).is_some();
            // It may name only a module that passes the name on.
            let named = hit.words.keys().filter_map(|word| by_name.get(&**word)).flatten().copied();
            let providers = self.suspects.modules.iter().filter(|(_, provided)| {
                provided.profile.embeds_files && hit.words.keys().any(|word| provided.includes(word))
            });
            for (module, provided) in named.chain(providers).unique_by(|(module, _)| *module) {
                let is_missed = |word: &String| {
                    provided.profile.naming == Naming::Freely
                        || self.suspects.lost.contains(&(provided.profile.family, word.clone()))
                };
                let uses_a_name = provided.is_whole && self.changes.is_deleted(module)
                    || !self.changes.is_created(module)
                        && hit.words.keys().any(|word| provided.includes(word) && is_missed(word));
                if is_a_link && !self.changes.contains(&hit.path) && bytes.ends_with_str(paths::name(module))
                {
                    self.doubt(
                        spot(),
                        format!("it is another name for {module}, and its importers were not followed"),
                    );
                } else if uses_a_name
                    && self.after.resolver(provided.profile).is_named_by(module, &hit.path, &bytes)
                {
                    self.doubt(spot(), format!("this file may use what left {module}"));
                }
            }
        }
    }

    pub(super) fn for_each_outline(&self, paths: &[&TreePath], mut check: impl FnMut(&TreePath)) {
        let store = self.after.side.store;
        let mut batches = paths.chunks(FILES_PER_BATCH).peekable();
        while let Some(batch) = batches.next().filter(|_| !self.is_called_off()) {
            let _kept = self.after.side.outline_all(batch);
            let next = batches.peek().copied().unwrap_or_default();
            let unparsed: Vec<_> = next.iter().filter_map(|path| self.after.side.unparsed(path)).collect();
            let check_each = || {
                for path in batch.iter().take_while(|_| !self.is_called_off()) {
                    check(path);
                    self.release(path);
                }
            };
            store.with_read_ahead(&unparsed, |(id, profile)| drop(store.outline(*id, profile)), check_each);
        }
    }

    /// Returns whether they added to the suspects.
    fn check_users(
        &self,
        users: &BTreeMap<TreePath, User>,
        suspects: &mut Suspects,
        escapes: &mut Escapes,
    ) -> bool {
        let mut has_grown = false;
        self.for_each_outline(&users.keys().collect::<Vec<_>>(), |path| {
            let Some(user) = users.get(path) else { return };
            let spot = || Spot::file(Side::After, path);
            for world in [&self.before, &self.after].into_iter().filter(|_| !self.changes.contains(path)) {
                world.side.adopt_script(path);
            }
            match self.after.side.file(path) {
                Err(_) if self.profile(path).is_none() => {
                    self.doubt(spot(), "this file may use what moved, and is in no language that is outlined")
                }
                Err(why) => self.doubt(spot(), format!("it may use what moved, but {why}")),
                Ok(_) if !user.is_whole && user.words.is_empty() => {}
                Ok(file) if self.is_a_broken_sample(&file) => {}
                Ok(file) => {
                    self.check_manifest_of(&self.after, path, file.profile);
                    self.check_unparsed_text(&file, user);
                    let (user, passed_on) = self.with_aliases(&file, user);
                    let is_queued =
                        |partner: &Partner| partner.queue.0.try_send((path.clone(), user.clone())).is_ok();
                    // A script with no ending has an outline only here, and only for now.
                    if self.profile(path).is_none() || !self.partner.as_ref().is_some_and(is_queued) {
                        self.check_user(&file, &user);
                    }
                    self.find_escapes(&file, escapes);
                    if !passed_on.is_empty() {
                        let provided = suspects
                            .modules
                            .entry(path.clone())
                            .or_insert_with(|| Provisions::none(file.profile));
                        has_grown |= (passed_on.is_whole && !provided.is_whole)
                            || !passed_on.names.is_subset(&provided.names);
                        provided.is_whole |= passed_on.is_whole;
                        provided.names.extend(passed_on.names);
                    }
                }
            }
        });
        has_grown
    }

    fn is_a_broken_sample(&self, file: &File) -> bool {
        let stands_alone = |world: &World| world.resolver(file.profile).stands_alone(&file.path);
        file.items.iter().any(|item| item.is_unparsed)
            && !self.changes.contains(&file.path)
            && [&self.before, &self.after].into_iter().all(stands_alone)
    }

    /// Adds the file's own names for the suspect ones. Also returns those of them that other files can use.
    fn with_aliases(&self, file: &Rc<File>, user: &User) -> (User, Provisions) {
        let (mut user, mut passed_on) = (user.clone(), Provisions::none(file.profile));
        let is_changed = |binding: &Binding| {
            binding
                .route
                .iter()
                .skip(1)
                .map(|hop| &hop.file.path)
                .chain(binding.path())
                .any(|path| self.changes.contains(path))
        };
        let renames = |import: &ImportRef| {
            let spells = |word: &String| {
                [&import.source, &import.member].iter().any(|text| has_word(text.as_bytes(), word))
            };
            let own = if import.member.is_empty() { &import.source } else { &import.member };
            !import.name.is_empty()
                && (import.is_anonymous || !has_word(own.as_bytes(), &import.name))
                && (user.words.iter().any(spells) || user.is_whole)
                && self.after.meaning(import).iter().any(|binding| match binding.target {
                    Resolution::Definition(_) => is_changed(binding),
                    Resolution::Module { .. } => binding.route.iter().any(|hop| hop.form == Form::Export),
                    _ => false,
                })
        };
        let aliases: Vec<ImportRef> =
            file.all_imports().filter(|_| !self.changes.contains(&file.path)).filter(renames).collect();
        for alias in aliases {
            let is_shared = !alias.is_local && (file.profile.passes_on(&alias) || file.has_child_files());
            passed_on.is_whole |= alias.is_anonymous;
            passed_on.names.extend((is_shared && !alias.is_anonymous).then(|| alias.name.clone()));
            user.words.insert(alias.name.clone());
        }
        // Those who get a whole module from this file may ask it for anything.
        let is_a_module = |export: &ImportRef| {
            let is_whole = |binding: &Binding| matches!(binding.target, Resolution::Module { .. });
            export.form == Form::Export
                && !export.relays_everything()
                && self.after.meaning(export).iter().any(is_whole)
        };
        for export in file.all_imports().filter(|export| user.is_whole && is_a_module(export)) {
            passed_on.is_whole |= export.is_anonymous;
            passed_on.names.extend((!export.is_anonymous).then(|| export.name.clone()));
        }
        // A macro's body is resolved where it is called.
        let macros = file.items.iter().filter(|item| item.kind == Kind::Macro);
        let uses = |item: &&Item| user.words.iter().any(|word| has_word(file.text(item.span.clone()), word));
        let callers: Vec<String> = macros.filter(uses).map(|item| item.word().to_owned()).collect();
        passed_on.names.extend(callers.iter().cloned());
        user.words.extend(callers);
        user.is_whole |= user.words.iter().any(|word| {
            self.suspects.lost.contains(&(file.profile.family, word.clone())) && !file.binds(word)
        });
        user.is_whole |= file.imports.iter().any(|import| {
            (import.is_ambient || import.form == Form::Glob)
                && user.words.iter().any(|word| has_word(import.source.as_bytes(), word))
        });
        (user, passed_on)
    }

    /// Text that does not parse may use any name that it spells, in any way.
    fn check_unparsed_text(&self, file: &Rc<File>, user: &User) {
        let gone = || {
            let wholes =
                self.suspects.modules.iter().filter(|(_, provided)| user.is_whole && provided.is_whole);
            wholes
                .filter(|(path, _)| self.changes.is_deleted(path))
                .map(|(path, provided)| provided.profile.short_name(path))
        };
        for item in file.all_items().filter(|item| item.is_unparsed && !self.changes.contains(&file.path)) {
            // What the file's own name leads to was checked where it is bound.
            let is_imported = |word: &str| {
                let is_asked_for = |line: &[u8]| {
                    [".", "\"", "'"].iter().any(|lead| line.contains_str(format!("{lead}{word}")))
                };
                let is_bound = |import: &Import| {
                    import.name == word
                        && !import.is_local
                        && (import.form == Form::Named
                            || import.source == word && gone().all(|name| name != word))
                };
                file.profile.naming == Naming::ByImport
                    && file.imports.iter().any(is_bound)
                    && !["import", "require"].iter().any(|keyword| has_word(item.bytes(), keyword))
                    && !is_asked_for(item.bytes())
                    && !self.suspects.assignable.contains(word)
                    && !self.before.files.iter().any(|old| old.items_named(word).next().is_some())
            };
            let mut words = user.words.iter().map(String::as_str).chain(gone());
            if let Some(word) = words.find(|word| item.mentions(word) && !is_imported(word)) {
                self.doubt(
                    self.after.at_item(&item),
                    format!("this text mentions `{word}`, and it has a parse error"),
                );
            }
        }
    }

    pub(super) fn check_queued(&self, path: &TreePath, user: &User) {
        match self.after.side.file(path) {
            Ok(file) => self.check_user(&file, user),
            Err(why) => {
                self.doubt(Spot::file(Side::After, path), format!("it may use what moved, but {why}"))
            }
        }
        self.release(path);
    }

    fn release(&self, path: &str) {
        if !self.changes.contains(path) {
            [self.before.side, self.after.side].iter().for_each(|side| side.release(path));
        }
    }

    fn check_user(&self, new: &Rc<File>, user: &User) {
        self.check_members_by_name(&self.after, new);
        let Some(old) = self.before.side.file(&new.path).ok().filter(|_| !self.changes.contains(&new.path))
        else {
            return;
        };
        let of_imports = self.findings_of(|| {
            for (before, after) in old.all_imports().zip(new.all_imports()) {
                let texts = [&after.name, &after.source, &after.member];
                if texts.iter().any(|text| user.is_concerned_by(text.as_bytes()))
                    && let Some(difference) = self.import_difference(&before, &after)
                {
                    let is_named = matches!(after.form, Form::Named | Form::Export);
                    self.report(
                        self.after.at(new, after.span.start),
                        if is_named { &after.name } else { &after.source },
                        &difference,
                    );
                }
            }
        });
        let has_broken_imports = !of_imports.is_settled();
        self.findings.borrow_mut().extend(of_imports);
        // A broken import would be reported again at each of its uses.
        if has_broken_imports {
            return;
        }
        // An item can start with the tokens of a head that is outside its span.
        let is_concerned = |item: &ItemRef| {
            let head = item.tokens.iter().take_while(|token| (token.start as usize) < item.span.start);
            let mut texts = head.map(|token| item.file.text(token.span())).chain([item.bytes()]);
            texts.any(|text| user.is_concerned_by(text))
        };
        for (before, after) in old.all_items().zip(new.all_items()).filter(|(_, item)| is_concerned(item)) {
            if after.kind == Kind::Macro {
                self.check_macro(&after);
            }
            self.check_conditions(&before, &after);
            self.check_references(&before, &after, &mut Vec::new());
        }
        self.check_source(Some(&old), new);
        self.compare_faults(&[old], std::slice::from_ref(new));
    }

    /// What nothing binds at a macro's definition is looked up wherever the macro is called.
    fn check_macro(&self, definition: &ItemRef) {
        let has_left = |name: &str| {
            let givers =
                self.before.files.iter().filter(|file| self.suspects.modules.contains_key(&file.path));
            givers
                .flat_map(|file| file.members_named(None, name).map(|id| file.item(id)))
                .any(|item| self.map.moved(&item))
        };
        let resolver = self.after.resolver(definition.file.profile);
        for used in definition.references.iter().filter(|used| has_left(used.first())) {
            let (name, text) = (used.first(), definition.file.text_from(used.offset));
            let may_be_a_variable =
                name.starts_with(char::is_lowercase) && text.get(name.len()) != Some(&b'(');
            let is_free = |binding: &Binding| matches!(binding.target, Resolution::Builtin(_));
            if !may_be_a_variable && resolver.reference(definition, used).iter().any(is_free) {
                self.doubt(
                    self.after.at(&definition.file, used.offset),
                    format!("a caller of this macro may have lost `{name}`"),
                );
            }
        }
    }
}
