//! What a Go item relies on without naming it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::declarations::is_exported;
use super::names::Names;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{
    Activity, Binding, Fact, ItemRef, Kind, Meaning, Mention, Name, Namespace, Resolution, TokenKind,
};
use crate::prover::paths;
use crate::prover::project::go::Package;

/// Each type that has a member of one name, and whether that is a method.
type Owners = Rc<BTreeMap<String, bool>>;

#[derive(Default)]
pub struct Needs {
    /// By folder, package and member.
    owners: RefCell<FxHashMap<[String; 3], Owners>>,
    spans_builds: OnceCell<bool>,
}

fn members_of(item: &ItemRef) -> impl Iterator<Item = &str> {
    let names = item.visibilities.iter().map(|own| &own.name);
    names.filter(|name| name.namespace == Namespace::Member).map(|name| name.word.as_str())
}

impl Needs {
    pub fn of(&self, names: &Names, item: &ItemRef) -> Meaning {
        let imports = |source: &str| item.file.imports.iter().any(|import| import.source == source);
        let embeds = item.references.iter().any(|used| used.mention == Mention::Embedded);
        let directives = [(embeds, "embed"), (item.bytes().contains_str("//go:linkname"), "unsafe")];
        let directives = directives.into_iter().filter(|(is_used, source)| *is_used && imports(source));
        let facts = (self.members(names, item).into_iter())
            .chain(directives.map(|(_, source)| GoFact::ImportOf(source)))
            .chain(self.requirements(names, item));
        let preamble =
            item.mentions("C").then(|| item.file.all_items().find(|other| other.kind == Kind::CgoImport));
        // Nothing names these, so they take effect only in their own package.
        let is_bound = (item.activity >= Activity::Computes && item.binds.is_empty())
            || ["TestMain", "main"].iter().any(|word| item.binds == [Name::any(*word)])
            || (item.kind == Kind::Function && !item.bytes().contains(&b'{'));
        let home = is_bound.then(|| Resolution::place(paths::folder(&item.file.path)));
        // Such a file is run by its name, as a program of its own.
        let is_a_program = |fact: &Fact| matches!(fact, Fact::Go(GoFact::Constraint(line)) if line.ends_with("build ignore"));
        let program = (item.role.is_code() && item.conditions.iter().any(is_a_program))
            .then(|| Resolution::place(&item.file.path));
        let places = preamble.flatten().map(Resolution::Definition).into_iter().chain(home).chain(program);
        facts
            .map(|fact| Resolution::Need(fact.into()))
            .chain(places)
            .map(|target| Binding::to(target, &[]))
            .collect()
    }

    /// Unexported members stay behind in their package.
    fn members(&self, names: &Names, item: &ItemRef) -> Vec<GoFact> {
        // Only a type of its own package can have an interface's unexported method.
        let is_an_interface =
            matches!(item.kind, Kind::Type | Kind::TypeAlias) && item.has_token("interface");
        let selected = item.references.iter().flat_map(|used| {
            if item.is_unparsed || matches!(used.mention, Mention::Key(_)) { &used.path } else { used.rest() }
        });
        let members: BTreeSet<&str> = (item.texts(TokenKind::Member).filter_map(|text| text.to_str().ok()))
            .chain(members_of(item).filter(|_| is_an_interface))
            .chain(selected.map(String::as_str))
            .filter(|member| !is_exported(member))
            .collect();
        let mentioned: BTreeSet<&String> = item.references.iter().flat_map(|used| &used.path).collect();
        let mut needs = Vec::new();
        for member in members {
            let owners = self.owners(names, &item.file.path, member);
            needs.extend((!owners.is_empty()).then(|| GoFact::Member(member.to_owned())));
            let implementers =
                owners.iter().take_while(|_| is_an_interface).filter(|(_, is_a_method)| **is_a_method);
            let known = mentioned.iter().filter_map(|word| owners.get_key_value(*word)).chain(implementers);
            needs.extend(known.map(|(owner, _)| GoFact::MemberOf {
                owner: owner.to_lowercase(),
                member: member.to_owned(),
            }));
        }
        needs
    }

    fn owners(&self, names: &Names, path: &str, member: &str) -> Owners {
        let folder = names.packages.folder(paths::folder(path));
        let package = folder.package_of(path);
        let list = || {
            let mut owners = BTreeMap::new();
            for file in
                folder.declaring(package, member).filter_map(|path| names.packages.side.file(path).ok())
            {
                for owner in
                    file.all_items().filter(|owner| members_of(owner).any(|declared| declared == member))
                {
                    let word =
                        owner.binds.first().map(|name| name.owner.as_ref().unwrap_or(&name.word).clone());
                    *owners.entry(word.unwrap_or_default()).or_default() |= owner.kind == Kind::Method;
                }
            }
            Rc::new(owners)
        };
        let key = [paths::folder(path), package, member].map(str::to_owned);
        Rc::clone(self.owners.borrow_mut().entry(key).or_insert_with(list))
    }

    /// Another module may get another version of a dependency, or a fork of it.
    fn requirements(&self, names: &Names, item: &ItemRef) -> BTreeSet<GoFact> {
        let (file, project) = (&item.file, &names.packages.project);
        if !*self.spans_builds.get_or_init(|| project.spans_builds()) {
            return BTreeSet::new();
        }
        let imports = item
            .references
            .iter()
            .flat_map(|used| names.reference(item, used))
            .flat_map(|binding| binding.route);
        let requirement = |package| {
            if let Package::Fetched(version) = package { Some(GoFact::Requirement(version)) } else { None }
        };
        imports
            .filter_map(|import| requirement(project.locate(paths::folder(&file.path), &import.source)))
            .collect()
    }
}
