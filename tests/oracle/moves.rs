//! Moves code as a person would: with care, or with one ordinary slip.

use fastrand::Rng;

use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slip {
    /// Moved code goes without something that it uses.
    ForgottenImport,
    ImportOfANamesake,
    ForgottenUser,
    UserOfANamesake,
    /// The destination already has the name.
    Clash,
    /// An import goes with its last use, although its module does something.
    DroppedLoad,
    /// The destination does something, which its new importers now run.
    NewLoad,
    /// What moves does or reads something when it is defined.
    MovedEffect,
    SortedImports,
    SwappedItems,
    Cycle,
    CopyForALiveRead,
    /// State is copied to the destination, and not moved.
    Duplicate,
    StaleString,
    StillPrivate,
    Unlisted,
}

const SLIPS: [Slip; 16] = {
    use Slip::*;
    [
        ForgottenImport,
        ImportOfANamesake,
        ForgottenUser,
        UserOfANamesake,
        Clash,
        DroppedLoad,
        NewLoad,
        MovedEffect,
        SortedImports,
        SwappedItems,
        Cycle,
        CopyForALiveRead,
        Duplicate,
        StaleString,
        StillPrivate,
        Unlisted,
    ]
};
/// How often a slip is given the chance to happen before another is drawn.
const ATTEMPTS: usize = 30;

/// The program after one move, and the slip in it. `None` if the program offers no such move.
pub fn make(before: &Program, is_careful: bool, rng: &mut Rng) -> Option<(Program, Option<Slip>)> {
    (0..SLIPS.len()).find_map(|_| {
        let slip = rng.choice(SLIPS).filter(|_| !is_careful);
        (0..ATTEMPTS).find_map(|_| {
            let mut mover = Mover { rng, before, after: before.clone(), pending: slip, moved: Vec::new() };
            (mover.run().is_some() && mover.pending.is_none()).then_some((mover.after, slip))
        })
    })
}

struct Mover<'a> {
    rng: &'a mut Rng,
    before: &'a Program,
    after: Program,
    /// The slip, until it has happened.
    pending: Option<Slip>,
    moved: Vec<ItemId>,
}

impl Mover<'_> {
    fn slips(&mut self, slip: Slip) -> bool {
        self.pending.take_if(|pending| *pending == slip).is_some()
    }

    /// A careful person gives up a move that has this hazard.
    fn avoid(&mut self, hazard: bool, slip: Slip) -> Option<()> {
        (!hazard || self.slips(slip)).then_some(())
    }

    fn run(&mut self) -> Option<()> {
        let libraries: Vec<ModuleId> = self.before.libraries().map(|(id, _)| id).collect();
        let source = *self.rng.choice(&libraries)?;
        if self.slips(Slip::SortedImports) {
            let module = self.rng.choice(&mut self.after.modules)?;
            self.rng.shuffle(&mut module.imports);
            return Some(());
        }
        if self.slips(Slip::SwappedItems) {
            let items = &mut self.after.modules[source].items;
            let item = items.remove(self.rng.choice(0..items.len())?);
            items.insert(self.rng.usize(..=items.len()), item);
            return Some(());
        }
        let is_whole = self.rng.u8(..5) == 0;
        let destination = match self.rng.choice(libraries).filter(|other| *other != source && self.rng.bool())
        {
            Some(existing) => existing,
            None => self.create(source, is_whole)?,
        };
        let is_renamed = is_whole && destination >= self.before.modules.len();
        self.moved = if is_whole {
            self.before.modules[source].items.iter().map(|item| item.id).collect()
        } else {
            self.choose(source)?
        };
        let is_active = |id: &ItemId| self.before.find(*id).1.is_active();
        let moves_an_effect = self.moved.iter().any(is_active);
        if !is_renamed && moves_an_effect {
            self.slips(Slip::MovedEffect).then_some(())?;
        } else if !is_renamed {
            self.avoid(self.after.modules[destination].items.iter().any(Item::is_active), Slip::NewLoad)?;
        }
        self.carry(source, destination)?;
        if is_whole {
            self.retire(source, destination);
        } else if self.after.can(Idiom::ReExports) && self.rng.u8(..4) == 0 {
            self.re_export(source, destination);
        }
        self.mend_imports(source, destination);
        self.mend_uses();
        self.widen();
        self.prune(source, destination);
        self.avoid(
            self.after.can(Idiom::Loads) && self.after.has_a_cycle() && !self.before.has_a_cycle(),
            Slip::Cycle,
        )?;
        self.writes_are_legal().then_some(())
    }

    fn create(&mut self, source: ModuleId, is_a_rename: bool) -> Option<ModuleId> {
        let old = &self.before.modules[source];
        let free = MODULE_NAMES
            .into_iter()
            .filter(|name| self.before.modules.iter().all(|module| module.name != *name));
        let mut module =
            Module::new(self.rng.choice(free.collect::<Vec<_>>())?, old.folder, self.rng.usize(..100));
        if self.rng.bool() {
            module.folder = self.rng.choice(FOLDERS);
        }
        if is_a_rename {
            module.rank = old.rank;
            // A language with a list of modules is written in one folder.
            if module.folder != old.folder && !self.after.can(Idiom::Lists) {
                module.name = old.name;
            }
        }
        if self.after.can(Idiom::Lists) && self.slips(Slip::Unlisted) {
            module.rank = None;
        }
        self.after.modules.push(module);
        Some(self.after.modules.len() - 1)
    }

    /// An item, often with its neighbours that it uses.
    fn choose(&mut self, source: ModuleId) -> Option<Vec<ItemId>> {
        let items = &self.before.modules[source].items;
        let mut chosen = vec![self.rng.choice(items)?];
        let takes_helpers = self.rng.bool();
        for item in items.iter().rev() {
            let is_a_helper = chosen.iter().any(|user| user.uses().any(|used| used.target == item.id));
            if item.id != chosen[0].id && ((takes_helpers && is_a_helper) || self.rng.u8(..8) == 0) {
                chosen.push(item);
            }
        }
        (chosen.len() < items.len()).then(|| chosen.iter().map(|item| item.id).collect())
    }

    /// Puts the items before the first one that uses them, if any does.
    fn carry(&mut self, source: ModuleId, destination: ModuleId) -> Option<()> {
        let is_moved = |id| self.moved.contains(&id);
        let items: Vec<Item> =
            self.before.modules[source].items.iter().filter(|item| is_moved(item.id)).cloned().collect();
        let others = &self.after.modules[destination].items;
        let place = others
            .iter()
            .position(|item| item.uses().any(|used| is_moved(used.target)))
            .unwrap_or(others.len());
        self.avoid(items.iter().any(|item| !self.after.has_room(destination, item)), Slip::Clash)?;

        let is_state = |item: &&Item| {
            matches!(item.kind, Kind::Variable | Kind::Table) && item.access == Access::Private
        };
        let copied = items
            .iter()
            .find(is_state)
            .filter(|_| items.len() > 1 && self.slips(Slip::Duplicate))
            .map(|item| item.id);
        self.moved.retain(|id| Some(*id) != copied);
        self.after.modules[source].items.retain(|item| !self.moved.contains(&item.id));
        self.after.modules[destination].items.splice(place..place, items);
        Some(())
    }

    /// Deletes the source. Its imports go to the destination, and its importers are pointed there.
    fn retire(&mut self, source: ModuleId, destination: ModuleId) {
        for import in std::mem::take(&mut self.after.modules[source].imports) {
            let is_free =
                !matches!(import.taken, Taken::Name(name) if self.after.origin(destination, name).is_some());
            if import.from != destination && is_free {
                self.after.import(destination, import);
            }
        }
        self.after.modules[source].is_present = false;
        self.after.modules[source].items.clear();
    }

    fn re_export(&mut self, source: ModuleId, destination: ModuleId) {
        for item in
            self.moved.iter().map(|id| self.before.find(*id).1).filter(|item| item.access == Access::Public)
        {
            let taken = if self.after.features.scope == Scope::Module {
                Taken::Name(item.name)
            } else {
                Taken::Module
            };
            self.after.import(source, Import { from: destination, taken, is_exported: true });
        }
    }

    /// Another module with something public of that name.
    fn rival(&mut self, name: &str, except: [ModuleId; 2]) -> Option<ModuleId> {
        let is_one = |(home, item): &(ModuleId, &Item)| {
            item.name == name && item.access == Access::Public && !except.contains(home)
        };
        self.rng.choice(self.after.items().filter(is_one).map(|(home, _)| home).collect::<Vec<_>>())
    }

    /// The modules in a random order, so that a slip can happen in any.
    fn modules(&mut self) -> Vec<ModuleId> {
        let mut modules: Vec<ModuleId> = self.after.present().map(|(id, _)| id).collect();
        self.rng.shuffle(&mut modules);
        modules
    }

    /// Each import of something that has left the source is pointed at the destination, where it stands.
    fn mend_imports(&mut self, source: ModuleId, destination: ModuleId) {
        for module in self.modules() {
            for mut import in std::mem::take(&mut self.after.modules[module].imports) {
                let (is_stale, has_arrived) = match import.taken {
                    Taken::Name(name) => (
                        self.after.offered(source, name).is_none(),
                        module == destination
                            && self.after.modules[module]
                                .item(name)
                                .is_some_and(|item| self.moved.contains(&item.id))
                            && import.from != destination
                            && self.before.offered(import.from, name) == Some(source),
                    ),
                    _ => (!self.after.modules[source].is_present, false),
                };
                if import.from == source && is_stale {
                    import.from = destination;
                }
                if import.from != module && !has_arrived {
                    self.after.import(module, import);
                }
            }
        }
    }

    fn mend_uses(&mut self) {
        for module in self.modules() {
            for place in 0..self.after.modules[module].items.len() {
                let mut item = self.after.modules[module].items[place].clone();
                let has_moved = self.moved.contains(&item.id);
                for used in item.uses_mut() {
                    used.route = self.mend(module, *used, has_moved);
                }
                self.after.modules[module].items[place] = item;
            }
        }
    }

    /// The module that defines it, which for a duplicate is the user's own if it can be.
    fn home(&self, user: ModuleId, target: ItemId) -> ModuleId {
        let is_near = self.after.modules[user].items.iter().any(|item| item.id == target);
        if is_near { user } else { self.after.find(target).0 }
    }

    fn mend(&mut self, user: ModuleId, Use { target, route }: Use, has_moved: bool) -> Route {
        let (home, &Item { name, kind, .. }) = (self.home(user, target), self.before.find(target).1);
        if !has_moved && !self.moved.contains(&target) {
            return route;
        }
        let leads_home = |module| self.after.offered(module, name) == Some(home);
        let is_live = kind == Kind::Variable && self.after.can(Idiom::Copies);
        let mut from = match route {
            Route::Text(old) => {
                return if leads_home(old) || self.slips(Slip::StaleString) {
                    route
                } else {
                    Route::Text(home)
                };
            }
            _ if home == user => return Route::Bare,
            Route::Qualified(old) if old != user && leads_home(old) && !is_live => old,
            _ => home,
        };
        let (forgotten, misled) = match has_moved {
            true => (Slip::ForgottenImport, Slip::ImportOfANamesake),
            false => (Slip::ForgottenUser, Slip::UserOfANamesake),
        };
        // An import by name has been mended already, and a slip undoes that.
        let taken = Taken::Name(name);
        let imports = &self.after.modules[user].imports;
        let mended = imports.iter().position(|import| {
            route == Route::Bare && !has_moved && (import.from, import.taken) == (home, taken)
        });
        if self.rng.bool() && self.slips(forgotten) {
            mended
                .into_iter()
                .for_each(|place| self.after.modules[user].imports[place].from = self.before.find(target).0);
            return route;
        }
        if let Some(rival) = self.rival(name, [user, home]).filter(|_| self.slips(misled)) {
            mended.into_iter().for_each(|place| self.after.modules[user].imports[place].from = rival);
            from = rival;
        }
        let prefers_bare = if is_live { self.slips(Slip::CopyForALiveRead) } else { route == Route::Bare };
        let is_reached = mended.is_some() && prefers_bare;
        if is_reached { route } else { self.after.reach(user, from, name, prefers_bare) }
    }

    fn widen(&mut self) {
        let is_near = |user, home| {
            user == home
                || (self.after.features.scope == Scope::Folder && self.after.share_a_folder(user, home))
        };
        let uses = self
            .after
            .present()
            .flat_map(|(user, module)| module.uses().map(move |used| (user, used.target)));
        let hidden = uses.filter(|(user, target)| {
            !is_near(*user, self.home(*user, *target)) && self.after.find(*target).1.access != Access::Public
        });
        let hidden: Vec<ItemId> = hidden.map(|(_, target)| target).collect();
        if !hidden.is_empty() && !self.slips(Slip::StillPrivate) {
            let items = self.after.modules.iter_mut().flat_map(|module| &mut module.items);
            items.filter(|item| hidden.contains(&item.id)).for_each(|item| item.access = Access::Public);
        }
    }

    /// Drops the imports that the move left unused, but keeps loading a module that does something.
    fn prune(&mut self, source: ModuleId, destination: ModuleId) {
        for module in self.modules() {
            let imports = self.after.modules[module].imports.clone();
            let is_kept = |import: &Import| {
                let was_idle =
                    self.before.modules.get(module).is_some_and(|old| {
                        old.imports.contains(import) && !self.before.needs(module, *import)
                    });
                import.is_exported
                    || import.taken == Taken::Nothing
                    || was_idle
                    || self.after.needs(module, *import)
            };
            let kept: Vec<Import> = imports.iter().copied().filter(is_kept).collect();
            self.after.modules[module].imports.clear();
            for import in imports {
                if kept.contains(&import) {
                    self.after.import(module, import);
                } else if !kept.iter().any(|other| other.from == import.from) && self.must_load(import.from) {
                    self.after.import(module, Import::new(import.from, Taken::Nothing));
                }
            }
        }
        let is_loaded = self.after.modules[source].imports.iter().any(|import| import.from == destination);
        if !is_loaded
            && self.moved.iter().any(|id| self.after.find(*id).1.is_active())
            && self.rng.bool()
            && self.after.can(Idiom::Loads)
        {
            self.after.import(source, Import::new(destination, Taken::Nothing));
        }
    }

    fn must_load(&mut self, module: ModuleId) -> bool {
        self.after.can(Idiom::Loads)
            && self.after.modules[module].items.iter().any(Item::is_active)
            && !self.slips(Slip::DroppedLoad)
    }

    fn writes_are_legal(&self) -> bool {
        let is_foreign =
            |user, step: &Step| matches!(step, Step::Assign(used) if self.home(user, used.target) != user);
        self.after.can(Idiom::ForeignWrites)
            || !self.after.present().any(|(user, module)| module.steps().any(|step| is_foreign(user, step)))
    }
}
