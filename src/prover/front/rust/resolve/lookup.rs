//! What a name means in a module: by its items, its imports and its globs, as far as privacy allows.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::found::{Certainty, Found, Viewer, is_conditional, needs_test, rust_facts, surest};
use super::macros::is_opaque;
use super::modules::{Link, SiteId};
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{
    Binding, File, Form, ImportRef, ItemRef, Kind, Name, Namespace, Resolution, Unknown, Visibility,
};
use crate::prover::words::is_among;

/// What a chain of glob imports leads to.
pub struct Reached {
    pub source: Found,
    pub viewer: Viewer,
}

/// Of the one name, among all that an item binds.
pub fn visibility_of<'i>(item: &'i ItemRef, name: &Name) -> Option<&'i Visibility> {
    let binds_many = matches!(item.kind, Kind::MacroCall | Kind::Item);
    item.visibilities.iter().take(if binds_many { usize::MAX } else { 1 }).find(|own| own.name.overlaps(name))
}

/// What a module itself has under a name.
#[derive(Default)]
struct Declared {
    found: Vec<Found>,
    /// Every build has something of that name, which hides what globs bring even if it is private.
    is_settled: bool,
}

impl Program<'_> {
    /// The name must be of one namespace. `viewer` is where the path is written.
    pub fn lookup(&self, module: SiteId, name: &Name, viewer: Viewer) -> Vec<Found> {
        let module = self.site(module).module;
        let viewer = viewer.and_then(|viewer| self.tree().common_module(viewer, module));
        let find = || self.search(vec![Reached { source: self.as_module(module), viewer }], name);
        // While an import is being followed, it brings nothing.
        if self.known.imports.is_idle() {
            self.known.names.get((module, viewer, name.clone()), find)
        } else {
            find()
        }
    }

    pub fn search(&self, start: Vec<Reached>, name: &Name) -> Vec<Found> {
        let (mut found, mut bare, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
        self.walk_globs(start, |Reached { source, viewer }| {
            let Some(module) = source.module() else {
                found.extend(Self::in_something_else(source, name));
                return false;
            };
            let declared = self.declared(module, name, *viewer);
            lacking.extend(
                (declared.found.is_empty() && !declared.is_settled).then(|| (module, source.binding.clone())),
            );
            found.extend(declared.found.into_iter().map(|it| it.inside(&source.binding)));
            bare.extend((!declared.is_settled).then(|| (module, *viewer, source.binding.clone())));
            !declared.is_settled
        });
        if name.namespace != Namespace::Macro && found.iter().all(|it| it.certainty > Certainty::Declared) {
            for (module, viewer, way) in bare {
                found.extend(self.hidden_in(module, name, viewer).into_iter().map(|it| it.inside(&way)));
            }
        } else if name.namespace != Namespace::Macro {
            // What a macro defines hides what a glob brings.
            for (module, way) in lacking {
                found.extend(self.defined_by_calls(module, &name.word).into_iter().map(|it| it.inside(&way)));
            }
        }
        surest(&mut found);
        // Sorting the imports changes nothing.
        found.sort_by_cached_key(|it| match &it.binding.target {
            Resolution::Unknown(Unknown::Glob { glob, .. }) => Some(glob.clone()),
            _ => None,
        });
        found
    }

    /// Visits each of `start`, and then what the globs of each module lead to, if `visit` asks for that.
    pub fn walk_globs(&self, mut pending: Vec<Reached>, mut visit: impl FnMut(&Reached) -> bool) {
        let mut seen = FxHashSet::default();
        pending.reverse();
        while let Some(reached) = pending.pop() {
            let module = reached.source.module();
            if module.is_some_and(|module| !seen.insert((module, reached.viewer))) || !visit(&reached) {
                continue;
            }
            for part in module.iter().flat_map(|module| &self.site(*module).parts).rev() {
                for glob in self
                    .contents(*part)
                    .globs
                    .iter()
                    .rev()
                    .filter(|glob| self.offers(glob, *part, reached.viewer))
                {
                    let inner = self.reached_by(glob, *part, reached.viewer).into_iter().rev();
                    pending.extend(
                        inner.map(|it| Reached { source: it.source.inside(&reached.source.binding), ..it }),
                    );
                }
            }
        }
    }

    pub fn reached_by(&self, glob: &ImportRef, home: SiteId, viewer: Viewer) -> Vec<Reached> {
        let reached = |source: &Found| Reached {
            viewer: viewer
                .zip(source.site)
                .and_then(|(viewer, site)| self.tree().common_module(viewer, site)),
            source: source.clone(),
        };
        self.imported(glob, home).types.iter().map(reached).collect()
    }

    /// Another crate is built without its tests.
    pub fn offers(&self, import: &ImportRef, home: SiteId, viewer: Viewer) -> bool {
        self.can_see_import(viewer, import, home) && (viewer.is_some() || !needs_test(&import.conditions))
    }

    /// What a glob of an enum, or of something that cannot be seen, brings.
    fn in_something_else(source: &Found, name: &Name) -> Option<Found> {
        let word = std::slice::from_ref(&name.word);
        let hidden =
            |glob: &str| Some(Found::new(Resolution::hidden(glob, name.to_string())).inside(&source.binding));
        match &source.binding {
            Binding { target: Resolution::Definition(item), rest, .. }
                if rest.is_empty() && item.kind == Kind::Type =>
            {
                let mut variants = item.visibilities.iter().skip(1).map(|variant| &variant.name);
                variants.any(|variant| variant.overlaps(name)).then(|| source.clone().with(word))
            }
            Binding { target: Resolution::Dependency(glob), .. } if glob == library::IO_PRELUDE => {
                let has_it =
                    name.namespace == Namespace::Type && is_among("BufRead Read Seek Write", &name.word);
                has_it.then(|| {
                    Found::new(Resolution::Dependency(format!("std::io::{name}"))).inside(&source.binding)
                })
            }
            Binding { target: Resolution::Dependency(glob) | Resolution::Missing(glob), .. } => hidden(glob),
            Binding { target: Resolution::Unknown(Unknown::Glob { glob, name }), .. } => {
                hidden(&format!("{glob}::{name}"))
            }
            Binding { target: Resolution::Builtin(_), .. } => None,
            Binding { target: Resolution::Definition(_), .. } => {
                let certainty = source.certainty.max(Certainty::InCall);
                (name.namespace != Namespace::Macro).then(|| Found { certainty, ..source.clone().with(word) })
            }
            _ => Some(Found { certainty: Certainty::Hidden, ..source.clone().with(word) }),
        }
    }

    fn declared(&self, module: SiteId, name: &Name, viewer: Viewer) -> Declared {
        let (site, mut declared) = (self.site(module), Declared::default());
        let is_proc_macro = site.of_crate.target.as_ref().is_some_and(|target| target.is_proc_macro);
        if is_proc_macro && viewer.is_none() && name.namespace != Namespace::Macro {
            return Declared { found: Vec::new(), is_settled: true };
        }
        if name.namespace == Namespace::Macro && site.link == Link::Root {
            declared.found = self.exported_macro(module, &name.word, viewer);
        }
        let files = site.parts.iter().filter_map(|part| Some((*part, self.file(*part)?))).collect::<Vec<_>>();
        files.iter().for_each(|(part, file)| self.defined(*part, file, name, viewer, &mut declared));
        let is_defined = declared.is_settled;
        for (part, file) in &files {
            let named = file.imports_named(&name.word).map(|id| file.import(id));
            for import in
                named.filter(|it| it.form == Form::Named && self.site(*part).holds(&it.module, it.span.start))
            {
                let imported = self.imported(&import, *part);
                // Two things of one name are in different namespaces.
                let found = imported.of(name.namespace).iter().filter(|it| !is_defined || !it.is_outside());
                declared.is_settled |= found.clone().next().is_some() && !is_conditional(&import.conditions);
                let found = found.filter(|_| self.offers(&import, *part, viewer));
                // It is this import that supplies the name, however little is known of what it leads to.
                declared.found.extend(found.map(|it| Found { certainty: Certainty::Declared, ..it.clone() }));
            }
        }
        declared
    }

    /// Adds the items and the modules of one part of a module.
    fn defined(&self, part: SiteId, file: &Rc<File>, name: &Name, viewer: Viewer, declared: &mut Declared) {
        let items = file.lookup(None, name).map(|id| file.item(id));
        for item in
            items.filter(|it| it.kind != Kind::Macro && self.site(part).holds(&it.module, it.span.start))
        {
            if viewer.is_none() && needs_test(&item.conditions) {
                continue;
            }
            let limit = visibility_of(&item, name).and_then(|own| self.limit(part, own.access, &own.text));
            let is_in_a_macro = item.kind == Kind::MacroCall && is_opaque(&item)
                || rust_facts(&item.conditions).any(|fact| matches!(fact, RustFact::InMacro(_)));
            declared.is_settled |= !is_in_a_macro && !is_conditional(&item.conditions);
            match self.can_see(viewer, limit) {
                true if item.kind == Kind::Alias => declared.found.extend(self.linked_by(&item, part)),
                true => declared.found.push(Found::definition(item, part)),
                false if is_in_a_macro => {
                    let found = Found { certainty: Certainty::InCall, ..Found::definition(item, part) };
                    declared.found.push(found.assuming(Some(RustFact::MadePublic(name.word.clone()))));
                }
                false => {}
            }
        }
        let contents = self.contents(part);
        let modules =
            contents.declarations_by_name.get(&name.word).filter(|_| name.namespace == Namespace::Type);
        for declaration in modules.into_iter().flatten() {
            declared.is_settled |= !is_conditional(&declaration.conditions);
            if self.offers(declaration, part, viewer) {
                declared.found.extend(self.declared_by(declaration, part));
            }
        }
    }

    pub fn declared_by(&self, declaration: &ImportRef, home: SiteId) -> Vec<Found> {
        match self.tree().children_at(home, declaration.span.clone()) {
            [] => vec![Found::new(Resolution::Missing(format!("the file of `mod {}`", declaration.name)))],
            children => children.iter().map(|child| self.as_module(*child)).collect(),
        }
    }

    /// What a module may have that its outlines do not show.
    fn hidden_in(&self, module: SiteId, name: &Name, viewer: Viewer) -> Vec<Found> {
        let mut found = Vec::new();
        for part in &self.site(module).parts {
            let unreadable = || {
                Found::new(Resolution::unreadable(self.site(*part).file.clone()))
                    .with(std::slice::from_ref(&name.word))
            };
            match self.file(*part) {
                Some(_) => found.extend(self.made_in(*part, &name.word, viewer)),
                None => found.push(Found { certainty: Certainty::Hidden, ..unreadable() }),
            }
        }
        let is_unseen = |child: &SiteId| self.declaration(*child).is_none();
        let may_declare = name.namespace == Namespace::Type && !found.is_empty();
        let children = may_declare.then(|| self.tree().children_named(module, &name.word).filter(is_unseen));
        found.extend(children.into_iter().flatten().map(|child| self.as_module(child)));
        found
    }
}
