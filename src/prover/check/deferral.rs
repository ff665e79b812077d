//! A package that may be absent must not come to load with a file that did without it, nor leave a `try`.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;

use super::checker::Checker;
use super::names::Use;
use super::world::{Spot, World};
use crate::prover::findings::Side;
use crate::prover::model::{ImportRef, Load, Resolution, Schedule, Timing, Unknown};
use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::words::top_package;
use crate::text::indent;

/// Whether the block that holds a statement is a `try`.
fn is_tried(source: &[u8], offset: usize) -> bool {
    let mut lines = source.get(..offset).unwrap_or_default().rsplit_str("\n");
    let own = lines.next().unwrap_or_default();
    let opener = lines.find(|line| !line.trim_ascii().is_empty() && indent(line) < indent(own));
    [own].into_iter().chain(opener).any(|line| says!(line, r"(?-u)^\s*try\s*[:{]"))
}

impl World<'_> {
    /// Adds the packages that may be absent among what some loads of a file ask for. Returns the files among it.
    fn follow_loads(
        &self,
        path: &TreePath,
        is_wanted: impl Fn(&Load) -> bool,
        packages: &mut BTreeSet<String>,
    ) -> Vec<TreePath> {
        let Some((profile, summary)) = self.profile(path).zip(self.side.summary(path)) else {
            return Vec::new();
        };
        let (resolver, mut files) = (self.resolver(profile), Vec::new());
        for binding in summary.loads.iter().filter(|it| is_wanted(it)).flat_map(|it| resolver.load(path, it))
        {
            files.extend(binding.path().cloned());
            let name = match &binding.target {
                Resolution::Dependency(name) => top_package(name),
                // Such as a compiled or a generated module.
                Resolution::Missing(name) | Resolution::Unknown(Unknown::Import { specifier: name, .. }) => {
                    name
                }
                _ => continue,
            };
            packages.extend((profile.may_be_absent)(name).then(|| name.to_owned()));
        }
        files
    }

    /// The packages that may be absent, and that loading some files loads without the imports in `except`.
    fn packages_loaded_by(&self, mut pending: Vec<TreePath>, except: &[&ImportRef]) -> BTreeSet<String> {
        let (mut packages, mut seen) = (BTreeSet::new(), BTreeSet::new());
        while let Some(path) = pending.pop() {
            let Some(profile) = self.profile(&path).filter(|_| seen.insert(path.clone())) else { continue };
            pending.extend(self.resolver(profile).module(&path).loaded_first);
            let runs = |load: &Load| {
                load.timing == Timing::Load
                    && !except.iter().any(|it| it.file.path == path && it.span.contains(&load.offset))
            };
            pending.extend(self.follow_loads(&path, runs, &mut packages));
        }
        packages
    }

    /// The same for some loads of one file.
    fn packages_behind(&self, path: &TreePath, is_wanted: impl Fn(&Load) -> bool) -> BTreeSet<String> {
        let mut packages = BTreeSet::new();
        let files = self.follow_loads(path, is_wanted, &mut packages);
        &packages | &self.packages_loaded_by(files, &[])
    }

    fn packages_tried_by(&self, path: &TreePath) -> BTreeSet<String> {
        let source = self.side.bytes(path).unwrap_or_default();
        self.packages_behind(path, |load| load.timing != Timing::Never && is_tried(&source, load.offset))
    }
}

/// Whether `new` loads with its file, for code that loaded it only when it ran.
pub(super) fn is_hurried(new: &ImportRef, uses: &[&Use]) -> bool {
    let mut earlier = uses.iter().flat_map(|used| &used.before).filter_map(|binding| binding.route.first());
    !new.is_local && !new.is_type_only && earlier.any(|old| old.is_local)
}

impl Checker<'_> {
    /// A package that `new` loads, and that its file would not load but for the `hurried` imports.
    pub(super) fn package_hurried_by(&self, new: &ImportRef, hurried: &[&ImportRef]) -> Option<String> {
        let origin = self.after.origin(new).iter().filter_map(|module| module.path().cloned()).collect();
        let anyway = self.after.packages_loaded_by(vec![new.file.path.clone()], hurried);
        let earlier = self.map.earlier_path(&new.file.path).into_iter().collect();
        let known = &anyway | &self.before.packages_loaded_by(earlier, &[]);
        self.after.packages_loaded_by(origin, &[]).into_iter().find(|package| !known.contains(package))
    }

    /// Code that goes to another file takes its imports there, and its users to the imports of that file.
    pub(super) fn check_optional_packages(&self) {
        let imports = |path: &&TreePath| {
            self.profile(path).is_some_and(|it| it.start_up.schedule == Schedule::OnImport)
        };
        let (givers, heirs): (Vec<TreePath>, Vec<TreePath>) = self
            .flows()
            .filter(|(giver, _)| imports(giver))
            .map(|(giver, heir)| (giver.clone(), heir.clone()))
            .unzip();
        let at_stake = &self.before.packages_loaded_by(givers.clone(), &[])
            | &self.after.packages_loaded_by(heirs.clone(), &[]);
        if at_stake.is_empty() {
            return;
        }
        for old in self.before.files.iter().map(|file| &file.path).filter(imports) {
            self.map.path(old).inspect(|new| self.check_packages_of(old, new, &at_stake));
        }
        let names = givers
            .iter()
            .chain(heirs.iter().filter(|heir| !self.changes.is_created(heir)))
            .unique()
            .filter_map(|path| Some(self.profile(path)?.short_name(path)))
            .collect_vec();
        let may_try_one = |path: &&TreePath| {
            let spells = |word: &str| self.before.side.spells(path, word);
            !is_vendored(path) && spells("try") && names.iter().any(|name| spells(name))
        };
        let sources = self.before.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        for old in sources.filter(imports).filter(may_try_one) {
            let Some(new) = self.map.path(old) else { continue };
            let (was, is) = (self.before.packages_tried_by(old), self.after.packages_tried_by(&new));
            if let Some(package) = was.symmetric_difference(&is).find(|it| at_stake.contains(*it)) {
                let reason = format!("an import in a `try` here needs `{package}` on one side only");
                self.doubt(Spot::file(Side::After, &new), reason);
            }
        }
    }

    fn check_packages_of(&self, old: &TreePath, new: &TreePath, at_stake: &BTreeSet<String>) {
        let Some(profile) = self.profile(new).filter(|it| !(it.is_entry_point)(new)) else { return };
        let late = self.before.packages_behind(old, |load| load.timing == Timing::Call);
        let is_optional =
            |it: &&String| late.contains(*it) || self.after.resolver(profile).is_optional(new, it);
        let optional = at_stake.iter().filter(is_optional).collect_vec();
        if optional.is_empty() {
            return;
        }
        let gained = &self.after.packages_loaded_by(vec![new.clone()], &[])
            - &self.before.packages_loaded_by(vec![old.clone()], &[]);
        if let Some(package) = optional.into_iter().find(|it| gained.contains(*it)) {
            let reason = format!("it now loads `{package}`, which was optional or loaded only by a function");
            self.doubt(Spot::file(Side::After, new), reason);
        }
    }
}
