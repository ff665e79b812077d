//! Reads `setup.cfg`, pytest's own files, and the literal arguments in `setup.py`.

use configparser::ini::Ini;
use itertools::Itertools;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{AnyNodeRef, Expr, ExprCall, Stmt};

use super::parsing::parse_module;
use super::settings::{Packages, Project, normalised};

pub fn read_ini(text: &str, project: &mut Project) -> Result<(), String> {
    let mut ini = Ini::new();
    ini.set_multiline(true);
    ini.read(text.to_owned())?;
    let list = |section: &str, key: &str| -> Option<Vec<String>> {
        let value = ini.get(section, key).or_else(|| ini.get(section, &key.replace('_', "-")))?;
        Some(
            value
                .split(['\n', ','])
                .map(str::trim)
                .filter(|entry| !entry.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    };
    let each = |section: &str, key: &str| list(section, key).into_iter().flatten();
    project.is_installed |= ini.sections().iter().any(|section| section == "options");
    if let Some(name) = each("metadata", "name").next() {
        project.name = normalised(&name);
    }
    each("options", "install_requires").for_each(|requirement| project.require(&requirement));
    for extra in ini.get_map_ref().get("options.extras_require").into_iter().flat_map(|extras| extras.keys())
    {
        each("options.extras_require", extra).for_each(|requirement| project.add_extra(&requirement));
    }
    for package in ini.get_map_ref().get("options.package_data").into_iter().flat_map(|data| data.keys()) {
        project.data.extend(each("options.package_data", package).map(|pattern| (package.clone(), pattern)));
    }
    for entry in each("options", "package_dir") {
        let (package, folder) = entry.split_once('=').unwrap_or(("", &entry));
        project.add_source(package.trim(), folder.trim());
    }
    each("options.packages.find", "where").for_each(|folder| project.add_source("", &folder));
    match list("options", "packages") {
        Some(listed) if listed == ["find:"] => project.packages = Packages::Regular,
        Some(listed) if listed == ["find_namespace:"] => project.packages = Packages::All,
        Some(listed) => project.packages = Packages::Listed(listed),
        None => {}
    }
    project.included.extend(each("options.packages.find", "include"));
    project.excluded.extend(each("options.packages.find", "exclude"));
    project.modules = list("options", "py_modules").or(project.modules.take());
    ini.get("options", "python_requires").iter().for_each(|range| project.require_python(range));
    for section in ini.sections() {
        if matches!(&*section, "pytest" | "tool:pytest") {
            let value = |key: &str| ini.get(&section, key).unwrap_or_default();
            project.configure_pytest(|key| value(key).split_whitespace().map(str::to_owned).collect());
        } else if let Some(modules) = section.strip_prefix("mypy-")
            && ini.getboolcoerce(&section, "ignore_errors") == Ok(Some(true))
        {
            project.unchecked.extend(modules.split(',').map(|module| module.trim().to_owned()));
        }
    }
    Ok(())
}

pub fn read_requirements(text: &str, project: &mut Project) -> Result<(), String> {
    text.lines().for_each(|requirement| project.add_dependency(requirement));
    Ok(())
}

pub fn read_script(text: &str, project: &mut Project) -> Result<(), String> {
    let parsed = parse_module(text)?;
    let mut reader = Reader { text, module: parsed.suite(), project, is_computed: false };
    reader.visit_body(parsed.suite());
    if reader.is_computed { Err("its `package_dir` is computed".to_owned()) } else { Ok(()) }
}

fn is_call_of(call: &ExprCall, function: &str) -> bool {
    match &*call.func {
        Expr::Name(name) => name.id == function,
        Expr::Attribute(attribute) => attribute.attr.id == function,
        _ => false,
    }
}

/// Takes the arguments of `setup` wherever they stand, since they are often gathered in a dictionary first.
struct Reader<'a> {
    text: &'a str,
    module: &'a [Stmt],
    project: &'a mut Project,
    is_computed: bool,
}

impl<'a> Reader<'a> {
    /// What a variable stands for, if one top-level statement alone assigns to it.
    fn value(&self, expression: &'a Expr) -> &'a Expr {
        let Expr::Name(variable) = expression else { return expression };
        let is_it = |target: &Expr| target.as_name_expr().is_some_and(|name| name.id == variable.id);
        let assignments = self.module.iter().filter_map(Stmt::as_assign_stmt);
        let mut own = assignments.filter(|assignment| assignment.targets.iter().any(is_it));
        own.next().filter(|_| own.next().is_none()).map_or(expression, |assignment| &assignment.value)
    }

    fn string(&self, expression: &'a Expr) -> Option<&'a str> {
        Some(self.value(expression).as_string_literal_expr()?.value.to_str())
    }

    fn list(&self, expression: &'a Expr) -> Option<Vec<String>> {
        let elements = match expression {
            Expr::List(list) => &list.elts,
            Expr::Tuple(tuple) => &tuple.elts,
            _ => return None,
        };
        elements.iter().map(|element| self.string(element).map(str::to_owned)).collect()
    }

    fn package_dir(&mut self, value: &'a Expr) -> Option<()> {
        for entry in &self.value(value).as_dict_expr()?.items {
            let (package, folder) = (self.string(entry.key.as_ref()?)?, self.string(&entry.value)?);
            self.project.add_source(package, folder);
        }
        Some(())
    }

    fn packages(&mut self, value: &'a Expr) {
        // With nothing that searches the tree, a list can only be made of the script's own strings.
        let spelled = || {
            let searches = says!(
                self.text.as_bytes(),
                r"(?-u)\b(find_\w*packages|\w*Finder\.find|walk|walk_packages|[ir]?glob|listdir|scandir|iterdir)\("
            );
            let words = self.text.split(|c: char| !(c.is_alphanumeric() || "._/".contains(c)));
            (!searches).then(|| words.filter(|word| !word.is_empty()).map(str::to_owned).unique().collect())
        };
        self.project.packages = self.list(value).or_else(spelled).map_or(Packages::All, Packages::Listed);
        let Expr::Call(call) = value else { return };
        if is_call_of(call, "find_packages") {
            self.project.packages = Packages::Regular;
        } else if !is_call_of(call, "find_namespace_packages") {
            return;
        }
        let patterns = |name: &str, position: usize| {
            let argument = call.arguments.find_argument_value(name, position);
            argument.and_then(|argument| self.list(self.value(argument))).unwrap_or_default()
        };
        (self.project.excluded, self.project.included) = (patterns("exclude", 1), patterns("include", 2));
    }

    fn argument(&mut self, name: &str, value: &'a Expr) {
        match (name, value) {
            ("package_dir", _) => self.is_computed |= self.package_dir(value).is_none(),
            ("packages", _) => self.packages(self.value(value)),
            ("py_modules", _) => self.project.modules = self.list(self.value(value)),
            ("package_data", _) => {
                for entry in self.value(value).as_dict_expr().into_iter().flat_map(|data| &data.items) {
                    let package = entry.key.as_ref().and_then(|key| self.string(key)).unwrap_or_default();
                    let patterns = self.list(self.value(&entry.value)).unwrap_or_default();
                    self.project
                        .data
                        .extend(patterns.into_iter().map(|pattern| (package.to_owned(), pattern)));
                }
            }
            ("python_requires", _) => {
                self.string(value).into_iter().for_each(|range| self.project.require_python(range))
            }
            ("install_requires", _) => {
                let requirements = self.list(self.value(value)).unwrap_or_default();
                requirements.iter().for_each(|requirement| self.project.require(requirement));
            }
            ("extras_require", _) => {
                let extras = self.value(value).as_dict_expr().into_iter().flat_map(|extras| &extras.items);
                let requirements: Vec<_> =
                    extras.filter_map(|extra| self.list(self.value(&extra.value))).collect();
                requirements.concat().iter().for_each(|requirement| self.project.add_extra(requirement));
            }
            _ => {}
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for Reader<'a> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        match node {
            AnyNodeRef::Keyword(keyword) => {
                keyword.arg.iter().for_each(|name| self.argument(name, &keyword.value))
            }
            AnyNodeRef::ExprDict(dictionary) => {
                for entry in &dictionary.items {
                    if let Some(Expr::StringLiteral(name)) = &entry.key {
                        self.argument(name.value.to_str(), &entry.value);
                    }
                }
            }
            AnyNodeRef::ExprCall(call) if is_call_of(call, "setup") => {
                self.project.is_installed = true;
                let name = call.arguments.find_keyword("name").and_then(|name| self.string(&name.value));
                name.into_iter().for_each(|name| self.project.name = normalised(name));
            }
            _ => {}
        }
        TraversalSignal::Traverse
    }
}
