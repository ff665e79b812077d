//! Which files a test runner finds when it is given none.

use super::layout::name_from;
use super::modules::Modules;
use super::settings::matches;
use super::trust::is_among_tests;
use crate::prover::model::facts::PythonFact;
use crate::prover::paths;

const DEFAULT_FILES: [&str; 2] = ["test_*.py", "*_test.py"];
const DEFAULT_SKIPPED: [&str; 8] = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv"];

/// As pytest matches: the last name, or with a slash the end of the path.
fn is_matched(patterns: &[String], defaults: &[&str], path: &str) -> bool {
    let fits = |pattern: &str| match pattern.trim_start_matches("./").trim_end_matches('/') {
        pattern if pattern.contains('/') => matches(&format!("*/{pattern}"), &format!("/{path}")),
        pattern => matches(pattern, paths::name(path)),
    };
    if patterns.is_empty() { defaults.iter().any(|it| fits(it)) } else { patterns.iter().any(|it| fits(it)) }
}

impl Modules<'_> {
    pub fn is_found_by_pytest(&self, path: &str) -> bool {
        let around = || self.layout().projects_around(path);
        let configured = around().find(|project| project.collection.is_configured);
        let Some(project) = configured.or_else(|| around().last()) else { return false };
        let settings = &project.collection;
        let is_a_start = |folder: &str| settings.folders.iter().any(|start| matches(start, folder));
        let mut entered = paths::ancestors(path)
            .take_while(|folder| folder.len() > project.folder.len() && !is_a_start(folder));
        is_a_start(path)
            || (is_matched(&settings.files, &DEFAULT_FILES, path)
                && (settings.folders.is_empty() || paths::ancestors(path).any(is_a_start))
                && !entered.any(|folder| is_matched(&settings.skipped_folders, &DEFAULT_SKIPPED, folder)))
    }

    /// It enters only packages, from the top of the project or from a folder of tests.
    pub fn is_found_by_unittest(&self, path: &str) -> bool {
        let layout = self.layout();
        let start = paths::ancestors(path).find(|folder| !layout.is_package(folder)).unwrap_or_default();
        paths::stem(path).starts_with("test")
            && (matches!(paths::name(start), "test" | "tests" | "src") || layout.project_at(start).is_some())
    }

    /// Whether anything around a file shows that its tests are run by pytest.
    pub fn uses_pytest(&self, path: &str) -> bool {
        let layout = self.layout();
        layout.projects_around(path).any(|it| it.collection.is_configured || it.depends_on("pytest"))
            || paths::ancestors(path).any(|folder| layout.has(folder, "conftest.py"))
            || layout.side.spells(path, "pytest")
    }

    /// Pytest puts each folder of tests that is no package on one search path, so their modules share their names.
    pub fn clash_of_helpers(&self, path: &str) -> Option<PythonFact> {
        let layout = self.layout();
        let project = |path: &str| layout.projects_around(path).next().map(|own| own.folder.clone());
        let is_imported_by_a_test = |path: &str| {
            let folder = paths::folder(path);
            let imports_it = |test: &String| {
                self.is_found_by_pytest(test)
                    && layout
                        .side
                        .summary(test)
                        .is_some_and(|it| it.loads.iter().any(|it| it.source == paths::stem(path)))
            };
            !layout.is_package(folder) && layout.side.files_in(folder, ".py").iter().any(imports_it)
        };
        (is_among_tests(path) && is_imported_by_a_test(path)).then_some(())?;
        let mut namesakes =
            self.holders(paths::stem(path)).iter().map(|folder| paths::join(folder, paths::name(path)));
        let is_a_rival = |other: &String| {
            other != path
                && layout.side.has_file(other)
                && project(other) == project(path)
                && is_imported_by_a_test(other)
        };
        namesakes.find(is_a_rival).map(PythonFact::SharedHelperName)
    }

    /// Pytest names a file from the nearest folder that is no package, and stops at two of one name.
    pub fn clash_of_tests(&self, path: &str) -> Option<PythonFact> {
        let layout = self.layout();
        let name_of = |path: &str| {
            name_from(
                paths::ancestors(path).find(|folder| !layout.is_package(folder)).unwrap_or_default(),
                path,
            )
        };
        let project = layout.projects_around(path).next()?;
        let is_a_rival = |other: &String| {
            other != path
                && name_of(other) == name_of(path)
                && self.is_found_by_pytest(other)
                && layout.projects_around(other).next().is_some_and(|own| own.folder == project.folder)
        };
        let is_exposed = self.is_found_by_pytest(path)
            && !layout.projects_around(path).any(|project| project.collection.imports_by_path);
        let namesakes = is_exposed.then(|| self.holders(paths::stem(path)))?.iter();
        let mut namesakes = namesakes.map(|folder| paths::join(folder, paths::name(path)));
        namesakes
            .any(|other| layout.side.has_file(&other) && is_a_rival(&other))
            .then(|| PythonFact::SharedTestName(name_of(path)))
    }
}
