//! What a Go item relies on without naming it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;

use super::generators::{generator_needs, is_for_mage};
use super::members::Members;
use super::names::Names;
use super::native::Native;
use super::platforms::Platforms;
use super::reflection::{Detail, Reflection};
use super::renaming::GoRenaming;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{Binding, Fact, ItemRef, Kind, Meaning, Mention, Name, Resolution};
use crate::prover::paths;
use crate::prover::project::go::{Package, is_test};
use crate::prover::resolve::Spellers;
use crate::text;

#[derive(Default)]
pub struct Needs {
    members: Members,
    native: Native,
    platforms: Platforms,
    reflection: Reflection,
    spans_builds: OnceCell<bool>,
    spans_folders: OnceCell<bool>,
}

impl Needs {
    pub fn of(&self, names: &Names, item: &ItemRef) -> Meaning {
        let folders = || names.packages.changed.iter().map(|path| paths::folder(path));
        // Only then can code have changed its package, or a name its first letter.
        let spans_folders = *self.spans_folders.get_or_init(|| !folders().all_equal());
        let references = item.references.iter().filter(|_| spans_folders || is_test(&item.file.path));
        let used = references
            .flat_map(|used| names.reference(item, used))
            .filter_map(|binding| binding.item().cloned());
        let used = used.unique().collect_vec();
        let embeds = item.references.iter().any(|used| used.mention == Mention::Embedded)
            && item.file.imports.iter().any(|import| import.source == "embed");
        let embed =
            Binding { is_checked_by_a_build: true, ..Binding::within_reach(GoFact::ImportOf("embed"), true) };
        let seen = if spans_folders { self.reflection.needs(names, item, &used) } else { Vec::new() };
        let facts = seen.into_iter().chain(self.requirements(names, item));
        let preamble =
            item.mentions("C").then(|| item.file.all_items().find(|other| other.kind == Kind::CgoImport));
        // The tool chain finds these in their own package, as it does the C beside a cgo import.
        let is_bound = ["TestMain", "main"].iter().any(|word| item.binds == [Name::any(*word)])
            || item.kind == Kind::CgoImport
            || has_a_type_of_its_package(item)
            || is_for_mage(item)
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
            .chain(embeds.then_some(embed))
            .chain(self.members.needs(names, item))
            .chain(self.native.needs(names, item))
            .chain(if spans_folders { self.native.foreign_users(names, item) } else { Vec::new() })
            .chain(if spans_folders { self.platforms.burdens(&names.packages, item) } else { Vec::new() })
            .chain(generator_needs(names, item))
            .chain(names.test_needs(item, &used))
            .collect()
    }

    pub fn weigh(&self, names: &Names, item: &ItemRef, need: &Binding) -> Option<Binding> {
        let (name, detail) = match &need.target {
            Resolution::Need(Fact::Go(GoFact::Called(name))) => (name, Detail::Word),
            Resolution::Need(Fact::Go(GoFact::Named(name))) => (name, Detail::Package),
            Resolution::Need(Fact::Go(GoFact::NamedByPath(name))) => (name, Detail::ImportPath),
            _ => return Some(need.clone()),
        };
        let by_a_misfit = || {
            (item.kind == Kind::Type && detail != Detail::ImportPath).then_some(())?;
            GoRenaming::new(names, &Spellers::new(names.packages.side)).misfit_of(item)
        };
        let reader = self.reflection.reader_of(names, item, detail).or_else(by_a_misfit)?;
        Some(Binding::within_reach(GoFact::SeenAt(name.clone(), reader), true))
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

/// Whether it makes or asks for a lone value of an unnamed struct with an unexported field. The same text in
/// another package is another type.
fn has_a_type_of_its_package(item: &ItemRef) -> bool {
    static UNNAMED: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?-u)(\.\(|[(,]\s*|(case|return|==|!=)\s+)[*&]?struct\s*\{\s*[a-z_]")
    });
    item.has_token("struct") && UNNAMED.is_match(item.bytes())
}
