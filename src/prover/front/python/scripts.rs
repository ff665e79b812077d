//! Files that are run as programs, and so are no module of their package.

use super::lookup::Lookup;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Activity, Binding, File, Item, Load, Timing};
use crate::prover::paths;

impl Lookup<'_> {
    /// What is wrong with running a changed file as a script, or with its importing one.
    pub fn script_faults(&self, file: &File) -> Vec<(usize, PythonFact)> {
        let (layout, path) = (self.modules.layout(), &file.path);
        let is_script = |path: &str| {
            let starts = |item: &Item| item.activity == Activity::Starts;
            self.side.spells(path, "__main__")
                && self.side.file(path).is_ok_and(|file| file.items.iter().any(starts))
        };
        let summary = self.side.summary(path).unwrap_or_default();
        let loads = || summary.loads.iter().filter(|load| load.timing != Timing::Never);
        let mut faults = Vec::new();
        if layout.is_package(paths::folder(path)) {
            let is_installed = layout.projects_around(path).any(|project| project.is_installed);
            let own = layout.name_of(path);
            let needs_the_package = |source: &str| {
                source.starts_with('.')
                    || (!is_installed && source.split('.').next() == own.split('.').next())
            };
            let is_run = |_: &&Load| {
                (!paths::stem(path).starts_with("__") && is_script(path))
                    || self.modules.habits.runs_as_a_script(path)
            };
            let first = loads().find(|load| needs_the_package(&load.source)).filter(is_run);
            faults.extend(first.map(|load| (load.offset, PythonFact::ScriptNeedsItsPackage)));
        }
        for load in loads() {
            let targets = self.load(path, load);
            let mut scripts =
                targets.iter().filter_map(Binding::path).filter(|it| *it != path && is_script(it));
            if scripts.any(|script| self.runs_with(script, path)) {
                faults.push((load.offset, PythonFact::SecondCopyOfAScript));
                break;
            }
        }
        faults
    }

    /// Whether the script at `script` imports `module`, at any time, or loads something that does so at once.
    fn runs_with(&self, script: &str, module: &str) -> bool {
        let summary = self.side.summary(script).unwrap_or_default();
        let loads = summary.loads.iter().filter(|load| load.timing != Timing::Never);
        let mut targets = loads.flat_map(|load| self.load(script, load)).filter_map(|it| it.path().cloned());
        targets.any(|target| *target == *module || self.loaded_with(&target).contains(module))
    }
}
