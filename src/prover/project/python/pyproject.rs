//! Reads `pyproject.toml`.

use toml::{Table, Value};

use super::settings::{Packages, Project, normalised};
use crate::prover::paths;

fn at<'a>(value: &'a Value, keys: &str) -> Option<&'a Value> {
    keys.split('.').try_fold(value, |outer, key| outer.get(key))
}

/// The elements of an array, or any other value alone.
fn each<'a>(value: &'a Value, keys: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    at(value, keys)
        .into_iter()
        .flat_map(|found| found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice))
}

fn strings<'a>(value: &'a Value, keys: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    each(value, keys).filter_map(Value::as_str)
}

fn entries<'a>(value: &'a Value, keys: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    at(value, keys).and_then(Value::as_table).into_iter().flatten()
}

fn list(value: &Value, keys: &str) -> Option<Vec<String>> {
    at(value, keys)?.is_array().then(|| strings(value, keys).map(str::to_owned).collect())
}

pub fn read(text: &str, project: &mut Project) -> Result<(), String> {
    let root = &Value::Table(text.parse::<Table>().map_err(|error| error.message().to_owned())?);
    let builders = ["project", "build-system", "tool.poetry", "tool.setuptools", "tool.flit"];
    project.is_installed |= builders.iter().any(|keys| at(root, keys).is_some());
    if let Some(name) = strings(root, "project.name").chain(strings(root, "tool.poetry.name")).next() {
        project.name = normalised(name);
    }
    read_dependencies(root, project);
    read_setuptools(root, project);
    read_other_builders(root, project);
    if let Some(pytest) = at(root, "tool.pytest.ini_options").or(at(root, "tool.pytest")) {
        let words =
            |key: &str| strings(pytest, key).flat_map(str::split_whitespace).map(str::to_owned).collect();
        project.configure_pytest(words);
    }
    let ranges =
        strings(root, "project.requires-python").chain(strings(root, "tool.poetry.dependencies.python"));
    ranges.for_each(|range| project.require_python(range));
    let ignoring = each(root, "tool.mypy.overrides")
        .filter(|entry| at(entry, "ignore_errors").and_then(Value::as_bool) == Some(true));
    project.unchecked.extend(ignoring.flat_map(|entry| strings(entry, "module")).map(str::to_owned));
    Ok(())
}

fn read_dependencies(root: &Value, project: &mut Project) {
    let groups = entries(root, "project.optional-dependencies").chain(entries(root, "dependency-groups"));
    let grouped = groups.filter_map(|(_, group)| group.as_array()).flatten().filter_map(Value::as_str);
    let poetry_groups =
        entries(root, "tool.poetry.group").flat_map(|(_, group)| entries(group, "dependencies"));
    let poetry =
        entries(root, "tool.poetry.dependencies").chain(poetry_groups).map(|(name, _)| name.as_str());
    grouped.chain(poetry).for_each(|name| project.add_dependency(name));
    strings(root, "project.dependencies").for_each(|name| project.require(name));
    let extras = entries(root, "project.optional-dependencies").chain(entries(root, "tool.poetry.extras"));
    let extras = extras.filter_map(|(_, extra)| extra.as_array()).flatten().filter_map(Value::as_str);
    extras.for_each(|name| project.add_extra(name));
}

fn read_setuptools(root: &Value, project: &mut Project) {
    let Some(tool) = at(root, "tool.setuptools") else { return };
    for (package, folder) in entries(tool, "package-dir") {
        folder.as_str().into_iter().for_each(|folder| project.add_source(package, folder));
    }
    strings(tool, "packages.find.where").for_each(|folder| project.add_source("", folder));
    if let Some(listed) = list(tool, "packages") {
        project.packages = Packages::Listed(listed);
    } else if at(tool, "packages.find.namespaces").and_then(Value::as_bool) == Some(false) {
        project.packages = Packages::Regular;
    } else if at(tool, "packages.find").is_some() {
        project.packages = Packages::All;
    }
    project.included.extend(list(tool, "packages.find.include").unwrap_or_default());
    project.excluded.extend(list(tool, "packages.find.exclude").unwrap_or_default());
    for (package, patterns) in entries(tool, "package-data") {
        let patterns = patterns.as_array().into_iter().flatten().filter_map(Value::as_str);
        project.data.extend(patterns.map(|pattern| (package.clone(), pattern.to_owned())));
    }
    project.modules = list(tool, "py-modules").or(project.modules.take());
}

fn read_other_builders(root: &Value, project: &mut Project) {
    let roots = [
        "tool.pdm.build.package-dir",
        "tool.pdm.package-dir",
        "tool.maturin.python-source",
        "tool.uv.build-backend.module-root",
        "tool.hatch.build.sources",
        "tool.hatch.build.targets.wheel.sources",
    ];
    for keys in roots {
        strings(root, keys).for_each(|folder| project.add_source("", folder));
        // Hatch can also give a folder another place.
        for (folder, place) in
            entries(root, keys).filter_map(|(folder, place)| Some((folder, place.as_str()?)))
        {
            project.add_source(&place.trim_matches('/').replace('/', "."), folder);
        }
    }
    for keys in [
        "tool.hatch.build.packages",
        "tool.hatch.build.targets.wheel.packages",
        "tool.scikit-build.wheel.packages",
    ] {
        for package in strings(root, keys).map(|package| package.trim_end_matches('/')) {
            project.add_source("", paths::folder(package));
            project.include(paths::name(package));
        }
    }
    for package in each(root, "tool.poetry.packages") {
        let field = |key: &str| strings(package, key).next().unwrap_or_default();
        project.add_source(&field("to").replace('/', "."), field("from"));
        project.include(if field("to").is_empty() { field("include") } else { field("to") });
    }
}
