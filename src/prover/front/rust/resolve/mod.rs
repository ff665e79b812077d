//! Resolves Rust's names: through crates, modules, imports, globs, macros and privacy.

mod ambient;
mod blindness;
mod carriers;
mod code;
mod coherence;
mod crates;
mod doctests;
mod faults;
mod found;
mod known;
mod leftovers;
mod lints;
mod loads;
mod lookup;
mod macros;
mod members;
mod memo;
mod modules;
mod outsiders;
mod paths;
mod placement;
mod program;
mod quoting;
mod receivers;
mod references;
mod renaming;
mod traits;
mod type_names;
mod uses;

use std::rc::Rc;

use itertools::Itertools;

use super::macro_code::without_optional_tokens;
use super::use_trees::split;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Name, Namespace,
    Piece, Purpose, Reference, Resolution, Written,
};
use crate::prover::paths::TreePath;
use crate::prover::project::texts::is_a_sample;
use crate::prover::resolve::{Export, ModuleFacts, Reach, Region, Renaming, Resolver, Spellers};
use crate::prover::words::{has_word, word_spans};
use found::{distinct, surest};
use modules::{Link, SiteId};
use paths::Origin;
pub use program::Program;

const NAMESPACES: [Namespace; 3] = [Namespace::Type, Namespace::Value, Namespace::Macro];

impl Program<'_> {
    /// The macros that a site leaves in scope, each with the offset from which on it does.
    fn macros_of(&self, site: SiteId) -> Vec<(usize, Name)> {
        let own = self.items_in(site).into_iter().filter(|item| item.kind == Kind::Macro);
        let mut found =
            own.filter_map(|item| Some((item.span.start, item.binds.first()?.clone()))).collect_vec();
        for (child, _) in self.macro_sources(site).iter() {
            found
                .extend(self.macros_of(*child).into_iter().map(|(_, name)| (self.site(*child).offset, name)));
        }
        found
    }

    /// The sites of a file's top and of its inline modules.
    fn sites_in(&self, path: &str) -> Vec<SiteId> {
        let mut found = self.tree().sites_at(path, "", 0);
        let mut pending = found.clone();
        while let Some(site) = pending.pop() {
            let inline =
                self.site(site).children.iter().filter(|child| !self.site(**child).inline.is_empty());
            found.extend(inline.clone());
            pending.extend(inline);
        }
        found
    }
}

impl Resolver for Program<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        self.meaning(user, reference)
    }

    /// An item shadows nothing that it does not collide with, so only the names of imports count. A macro
    /// with an owner is the one that the module of that name starts with.
    fn binding(&self, file: &Rc<File>, _container: Option<ItemId>, name: &Name) -> Meaning {
        if let Some(module) = name.owner.as_ref().filter(|_| name.namespace == Namespace::Macro) {
            let children = self
                .sites_in(&file.path)
                .into_iter()
                .flat_map(|site| self.tree().children_named(site, module));
            return distinct(children.flat_map(|child| self.textual_macro(child, &name.word, 0)));
        }
        if name.owner.is_some() || file.items_named(&name.word).next().is_some() {
            return Vec::new();
        }
        let imports = file.imports_named(&name.word).map(|id| file.import(id));
        let shared = imports.filter(|import| import.module.is_empty() || import.exposure.is_some());
        let sites = shared
            .flat_map(|import| self.import_homes(&import))
            .chain(self.tree().sites_at(&file.path, "", 0))
            .unique();
        let lookup = |(site, namespace)| self.lookup(site, &Name::new(&name.word, namespace), Some(site));
        let mut found = sites.cartesian_product(NAMESPACES).flat_map(lookup).collect();
        surest(&mut found);
        distinct(found)
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        match import.form {
            Form::Named | Form::Glob => self.import_meaning(import),
            Form::Declaration => {
                let mut found = self
                    .import_homes(import)
                    .into_iter()
                    .flat_map(|home| self.declared_by(import, home))
                    .collect_vec();
                for binding in found.iter_mut().map(|it| &mut it.binding) {
                    binding.target =
                        binding.path().map_or(binding.target.clone(), |path| Resolution::place(path));
                }
                distinct(found)
            }
            _ => Vec::new(),
        }
    }

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        self.loaded_by(path, load)
    }

    /// A macro counts once more for each module that is declared after it, and so sees it.
    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        let mut names = file.top_level_names().cloned().collect_vec();
        let declarations = file.imports.iter().filter(|import| import.form == Form::Declaration);
        names.extend(declarations.map(|declaration| Name::new(&declaration.name, Namespace::Type)));
        for site in self.sites_in(&file.path) {
            names.extend(self.names_made_in(site).into_iter().map(Name::any));
            for (offset, name) in self.macros_of(site) {
                let later = self
                    .tree()
                    .children_at(site, offset + 1..usize::MAX)
                    .iter()
                    .map(|child| self.site(*child));
                names.extend(
                    later
                        .filter(|it| it.inline.is_empty() || !it.children.is_empty())
                        .map(|it| name.clone().owned_by(&it.name)),
                );
                names.push(name);
            }
        }
        names
            .into_iter()
            .map(|name| Export { is_taken_by_globs: name.owner.is_none(), ..Export::of(name) })
            .collect()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        let tree = self.tree();
        let crates = tree
            .sites_at(path, "", 0)
            .into_iter()
            .filter_map(|site| self.site(site).of_crate.package.as_ref());
        let mut packages = tree.project.package_of(path).into_iter().chain(crates);
        let too_many =
            || tree.is_cut_short.then(|| (path.into(), "its tree has too many modules".to_owned()));
        let unreadable_manifest = packages.find_map(|package| package.unreadable.clone()).or_else(too_many);
        ModuleFacts {
            name: path.to_owned(),
            loaded_first: Vec::new(),
            set_up_by: Vec::new(),
            unreadable_manifest,
        }
    }

    /// Samples for a parser or a compiler are in no crate, and name none unless their folder says what they are.
    fn stands_alone(&self, path: &str) -> bool {
        let tree = self.tree();
        let is_alone = |id: &SiteId| {
            let site = self.site(*id);
            site.link == Link::Root
                && site.of_crate.is_stray
                && tree.subtree(*id).iter().all(|it| *self.site(*it).file == *path)
        };
        let may_lead_out = |word: &str| self.side.spells(path, word);
        let (sites, names) = (tree.sites_at(path, "", 0), tree.library_names.iter().map(String::as_str));
        tree.project.package_of(path).is_some()
            && !sites.is_empty()
            && sites.iter().all(is_alone)
            && (is_a_sample(path) || !names.chain(["crate", "include", "super"]).any(may_lead_out))
    }

    fn audience(&self, path: &str, access: Access) -> Region {
        self.region(path, access)
    }

    /// A path in a doc link or a doctest.
    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let mut names = (context.ends_with(".rs") && text.contains("::")).then(|| split(text))?;
        let site = *self.tree().sites_at(context, "", 0).first()?;
        let target = self.site(site).of_crate.target.as_ref();
        let own = names.first_mut().filter(|first| target.is_some_and(|target| target.name == **first));
        own.into_iter().for_each(|first| *first = "crate".to_owned());
        let mut found =
            NAMESPACES.map(|namespace| self.path(Origin::code(site, usize::MAX), &names, namespace)).concat();
        surest(&mut found);
        let meaning = distinct(found);
        Some((meaning.first()?.path()?.clone(), meaning))
    }

    /// What a manifest names is among the project's faults.
    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.conditions_of(item)
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.unnamed_needs(item)
    }

    fn weigh(&self, item: &ItemRef, need: &Binding, reach: Reach) -> Option<Binding> {
        self.weigh_need(item, need, reach)
    }

    fn formatted(&self, item: &ItemRef) -> Vec<Piece> {
        let is_blind = |offset: usize, word: &str| self.is_blind(item, offset, word);
        without_optional_tokens(Written { item, file: &item.file }, item.formatted(), &is_blind)
    }

    fn purpose(&self, item: &ItemRef) -> Option<Purpose> {
        let has_an_impl =
            item.has_token("impl") && says!(item.bytes(), r"(?m-u)(^|[{;}\]])\s*(unsafe )?impl\b");
        has_an_impl
            .then_some(Purpose::Impl)
            .or_else(|| self.may_keep_another_in_use(item).then_some(Purpose::LastUse))
    }

    fn purpose_of_import(&self, import: &ImportRef) -> Option<&'static str> {
        let source = &import.file.source;
        let is_used = (import.name == "filters" && has_word(source, "Template"))
            || (has_word(source, "rstest") && word_spans(source, &import.name).nth(1).is_some());
        is_used.then_some("a macro from outside may use it")
    }

    /// A type's variants can be imported, and its functions cannot.
    fn may_be_unimportable(&self, import: &ImportRef) -> bool {
        says!(import.source.as_bytes(), r"(?-u)\b[A-Z]\w*::[^A-Z:]\w*$")
            && self.import_meaning(import).iter().any(|it| it.item().is_none())
    }

    fn renaming<'r>(&'r self, spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r> {
        Box::new(renaming::Names { program: self, spellers })
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        self.faults_in(file)
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        let all = self.tree().project.faults.iter().cloned().chain(self.faults_in_pages());
        all.map(|(path, fault)| (path, fault.into())).collect()
    }
}
