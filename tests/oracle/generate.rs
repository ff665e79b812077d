//! Makes a program from a seed.
//!
//! Each program gets a random part of what its language can do. With everything at once, some other doubt
//! would refuse nearly every commit, and hide the rule that is missing.

use fastrand::Rng;

use crate::model::*;

const FIRST_ID: ItemId = 11;

/// Few, so that namesakes are common.
fn names(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Function => &["scale", "parse", "merge", "total", "render", "shift"],
        Kind::Narrow | Kind::Wide => &["pick"],
        Kind::Constant => &["limit", "width", "depth"],
        Kind::Variable => &["level", "tally"],
        Kind::Table => &["routes", "hooks"],
        Kind::Decorator => &["enrol"],
        Kind::Class => &["Cart", "Grid"],
        Kind::Base => &["Plugin"],
        Kind::Trait => &["Measure"],
        Kind::Statement | Kind::Main => &[""],
    }
}

struct Author<'a> {
    rng: &'a mut Rng,
    program: Program,
    kinds: Vec<Kind>,
    idioms: Vec<Idiom>,
    /// How many items in a hundred do more than compute.
    activity: u8,
    next_id: ItemId,
}

pub fn program(features: &'static Features, rng: &mut Rng) -> Program {
    let mut kinds = vec![Kind::Function, Kind::Function, Kind::Function, Kind::Constant, Kind::Variable];
    for kind in features.kinds.iter().filter(|_| rng.u8(..3) > 0) {
        kinds.push(*kind);
    }
    let idioms = features.idioms.iter().copied().filter(|_| rng.bool()).collect();
    let program = Program { features, modules: Vec::new(), style: rng.u32(..) };
    let activity = rng.choice([10, 35, 70]).unwrap();
    let mut author = Author { rng, program, kinds, idioms, activity, next_id: FIRST_ID };

    let (mut names, count) = (MODULE_NAMES, author.rng.usize(3..=5));
    author.rng.shuffle(&mut names);
    // Modules use earlier ones, so folders in order make no cycle.
    let mut folders: Vec<&str> = (0..count).map(|_| author.rng.choice(FOLDERS).unwrap()).collect();
    folders.sort();
    for (name, folder) in names.into_iter().zip(folders) {
        author.write_library(name, folder);
    }
    author.close_a_cycle();
    // Each entry point costs a link or a process, so most programs have one.
    let entries = if author.chance(35) { features.entries.len() } else { 1 };
    features.entries[..entries].iter().for_each(|name| author.write_entry(name));
    author.program
}

impl Author<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn tries(&mut self, idiom: Idiom, percent: u8) -> bool {
        self.idioms.contains(&idiom) && self.chance(percent)
    }

    fn start_module(&mut self, name: &'static str, folder: Option<&'static str>) -> ModuleId {
        let id = self.program.modules.len();
        self.program.modules.push(Module::new(name, folder, self.rng.usize(..100)));
        for from in
            self.program.libraries().map(|(from, _)| from).filter(|from| *from != id).collect::<Vec<_>>()
        {
            if self.tries(Idiom::Loads, 20) {
                self.program.import(id, Import::new(from, Taken::Nothing));
            }
        }
        if folder.is_some() && id > 0 && self.tries(Idiom::Globs, 40) {
            self.program.import(id, Import::new(self.rng.usize(..id), Taken::Glob));
        }
        id
    }

    fn write_library(&mut self, name: &'static str, folder: &'static str) {
        let module = self.start_module(name, Some(folder));
        for _ in 0..self.rng.usize(3..=6) {
            let kind = *self.rng.choice(&self.kinds).unwrap();
            self.write_item(module, kind);
            if kind == Kind::Narrow {
                self.write_item(module, Kind::Wide);
            }
        }
        let public =
            self.program.items().filter(|(home, item)| *home != module && item.access == Access::Public);
        let offered: Vec<_> = public.map(|(home, item)| (home, item.name)).collect();
        if self.tries(Idiom::ReExports, 60)
            && let Some((from, name)) = self.rng.choice(offered)
            && self.program.origin(module, name).is_none()
        {
            let taken =
                if self.program.features.scope == Scope::Module { Taken::Name(name) } else { Taken::Module };
            self.program.import(module, Import { from, taken, is_exported: true });
        }
    }

    fn blank(&mut self, kind: Kind) -> Item {
        let is_always_public = kind == Kind::Class && self.program.features.scope == Scope::Program;
        let access = match kind {
            Kind::Class if self.tries(Idiom::PrivateMembers, 40) => Access::Opaque,
            _ if !kind.is_named() || (!is_always_public && self.chance(30)) => Access::Private,
            _ => Access::Public,
        };
        let name = self.rng.choice(names(kind)).unwrap();
        self.next_id += 1;
        Item {
            id: self.next_id,
            name,
            kind,
            access,
            above: None,
            steps: vec![],
            terms: vec![],
            reads_environment: false,
        }
    }

    fn write_item(&mut self, module: ModuleId, kind: Kind) {
        let mut item = self.blank(kind);
        if !self.program.has_room(module, &item)
            || (kind == Kind::Statement && !self.chance(self.activity + 30))
        {
            return;
        }
        // Its name is taken first, so that nothing is imported under it.
        self.program.modules[module].items.push(item.clone());
        let is_active = self.chance(self.activity);
        let at = (module, item.id);
        match kind {
            Kind::Statement | Kind::Decorator | Kind::Base => item.steps.push(self.step(at)),
            Kind::Function | Kind::Class if is_active => item.steps.push(self.step(at)),
            _ => {}
        }
        if self.chance(self.activity + 20) {
            item.above = match kind {
                Kind::Function => self.refer(at, |kind| kind == Kind::Decorator),
                Kind::Class => self.refer(at, |kind| kind == Kind::Base),
                _ => None,
            };
        }
        let is_computed = kind == Kind::Constant && is_active && self.program.can(Idiom::Initialisers);
        if is_computed || matches!(kind, Kind::Function | Kind::Class) {
            item.terms =
                (0..self.rng.usize(..=2)).filter_map(|_| self.refer(at, Kind::has_a_value)).collect();
            item.reads_environment = self.tries(Idiom::Environment, 35);
        } else if kind == Kind::Constant && self.chance(30) {
            item.terms.extend(self.refer(at, |kind| kind == Kind::Constant));
        }
        *self.program.modules[module].items.last_mut().unwrap() = item;
    }

    fn step(&mut self, at: (ModuleId, ItemId)) -> Step {
        let step = match self.rng.u8(..6) {
            _ if self.tries(Idiom::Environment, 25) => Some(Step::SetEnvironment),
            0 => self.refer(at, Kind::has_a_value).map(Step::Print),
            1 | 2 => self.refer(at, |kind| kind == Kind::Table).map(Step::Register),
            _ => None,
        };
        let may_write = self.program.can(Idiom::ForeignWrites);
        let assignment = |author: &mut Self| {
            let target =
                author.choose(at, |home, item| item.kind == Kind::Variable && (may_write || home == at.0))?;
            Some(Step::Assign(author.spell(at.0, target)))
        };
        step.or_else(|| self.chance(85).then(|| assignment(self)).flatten()).unwrap_or(Step::Announce)
    }

    /// An earlier item that the user may reach. Half the time it is one of its neighbours.
    fn choose(
        &mut self,
        (module, user): (ModuleId, ItemId),
        fits: impl Fn(ModuleId, &Item) -> bool,
    ) -> Option<ItemId> {
        let offered: Vec<_> = (self.program.items())
            .filter(|(home, item)| {
                item.id < user && fits(*home, item) && (*home == module || item.access == Access::Public)
            })
            .map(|(home, item)| (home, item.id))
            .collect();
        let near: Vec<_> = offered.iter().copied().filter(|(home, _)| *home == module).collect();
        let offered = if near.is_empty() || self.rng.bool() { offered } else { near };
        self.rng.choice(offered).map(|(_, id)| id)
    }

    fn refer(&mut self, at: (ModuleId, ItemId), fits: impl Fn(Kind) -> bool) -> Option<Use> {
        let target = self.choose(at, |_, item| fits(item.kind))?;
        Some(self.spell(at.0, target))
    }

    fn spell(&mut self, user: ModuleId, target: ItemId) -> Use {
        let (home, &Item { name, kind, .. }) = self.program.find(target);
        let passes_it_on = |(id, module): &(ModuleId, &Module)| {
            *id != user
                && module.imports.iter().any(|import| {
                    import.is_exported && import.from == home && import.taken == Taken::Name(name)
                })
        };
        let relay = self.program.libraries().find(passes_it_on).map(|(id, _)| id);
        let is_live = kind == Kind::Variable && self.program.can(Idiom::Copies);
        let route = if home != user && kind == Kind::Function && self.tries(Idiom::Strings, 20) {
            Route::Text(home)
        } else {
            let prefers_bare = !is_live && self.chance(65);
            self.program.reach(user, relay.filter(|_| !is_live).unwrap_or(home), name, prefers_bare)
        };
        Use { target, route }
    }

    /// Makes a function of an early module use something simple from the last.
    fn close_a_cycle(&mut self) {
        let last = self.program.modules.len() - 1;
        let is_leaf = |item: &&Item| {
            item.kind.has_a_value() && item.access == Access::Public && item.uses().count() == 0
        };
        let leaf = self.program.modules[last].items.iter().find(is_leaf).map(|item| item.id);
        let module = self.rng.usize(..last);
        let user = self.program.modules[module].items.iter().rposition(|item| item.kind == Kind::Function);
        if let (true, Some(target), Some(user)) = (self.tries(Idiom::Cycles, 40), leaf, user) {
            self.program.import(module, Import::new(last, Taken::Module));
            self.program.modules[module].items[user]
                .terms
                .push(Use { target, route: Route::Qualified(last) });
        }
    }

    /// It prints most of what most modules offer, and changes some state on the way.
    fn write_entry(&mut self, name: &'static str) {
        let share = if name == self.program.features.entries[0] { 85 } else { 40 };
        let known: Vec<bool> = (0..self.program.modules.len()).map(|_| self.chance(share)).collect();
        let module = self.start_module(name, None);
        if self.kinds.contains(&Kind::Statement) && self.chance(30) {
            self.write_item(module, Kind::Statement);
        }
        let is_shown = |item: &Item| item.access == Access::Public && item.kind.has_a_value();
        let offered = self.program.items().filter(|(home, item)| is_shown(item) && known[*home]);
        let mut offered: Vec<_> = offered.map(|(home, item)| (home, item.id, item.kind)).collect();
        self.rng.shuffle(&mut offered);
        let mut main = self.blank(Kind::Main);
        for (home, target, kind) in offered {
            if self.chance(15) {
                main.steps.push(self.step((module, main.id)));
            }
            if kind == Kind::Function && self.tries(Idiom::Patches, 20) {
                main.steps.push(Step::Patch(Use { target, route: Route::Text(home) }));
            } else if self.chance(85) {
                main.steps.push(Step::Print(self.spell(module, target)));
            }
        }
        // State shows once more, after everything that could change it.
        let is_state = |step: &Step| matches!(step, Step::Print(used) if matches!(self.program.find(used.target).1.kind, Kind::Variable | Kind::Table));
        let again: Vec<Step> = main.steps.iter().copied().filter(is_state).collect();
        main.steps.extend(again.into_iter().chain([Step::Announce]));
        self.program.modules[module].items.push(main);
    }
}
