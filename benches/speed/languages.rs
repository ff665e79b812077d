//! One small program, written out in each language.

use std::collections::BTreeMap;

use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    TypeScript,
    Go,
    Rust,
    Java,
    C,
}

use Language::*;

pub const LANGUAGES: [Language; 6] = [Python, TypeScript, Go, Rust, Java, C];

pub type Tree = BTreeMap<String, String>;

#[derive(Clone)]
pub struct Module {
    pub package: &'static str,
    pub number: usize,
    pub functions: Vec<String>,
    /// Each of its functions calls the first of this one.
    pub callee: Option<Box<Module>>,
}

impl Language {
    fn function(self, name: &str, value: &str) -> String {
        match self {
            Python => format!("def {name}(x):\n    total = {value}\n    return total + 1\n\n\n"),
            TypeScript => format!(
                "export function {name}(x: number): number {{\n  const total = {value};\n  return total + 1;\n}}\n\n"
            ),
            Go => format!("func {name}(x int) int {{\n\ttotal := {value}\n\treturn total + 1\n}}\n\n"),
            Rust => {
                format!("pub fn {name}(x: i32) -> i32 {{\n    let total = {value};\n    total + 1\n}}\n\n")
            }
            Java => format!(
                "    public static int {name}(int x) {{\n        int total = {value};\n        return total + 1;\n    }}\n\n"
            ),
            C => format!("int {name}(int x)\n{{\n    int total = {value};\n    return total + 1;\n}}\n\n"),
        }
    }

    /// The import that `user` needs, and its call.
    fn call(self, user: &Module, Module { package, number, functions, .. }: &Module) -> (String, String) {
        let (name, is_beside) = (&functions[0], user.package == *package);
        let (import, qualifier) = match self {
            Python => (format!("from {package}.m{number} import {name}\n"), String::new()),
            TypeScript => (format!("import {{ {name} }} from \"../{package}/m{number}\";\n"), String::new()),
            Go if is_beside => Default::default(),
            Go => (format!("import \"example.com/app/{package}\"\n"), format!("{package}.")),
            Rust => (format!("use crate::{package}::m{number}::{name};\n"), String::new()),
            Java if is_beside => (String::new(), format!("M{number}.")),
            Java => (format!("import {package}.M{number};\n"), format!("M{number}.")),
            C => (format!("#include \"../{package}/m{number}.h\"\n"), String::new()),
        };
        (import, format!("{qualifier}{name}(x)"))
    }

    fn files(self, module: &Module) -> Vec<(String, String)> {
        let Module { package, number, functions, callee } = module;
        let (import, value) =
            callee.as_ref().map_or((String::new(), "x * 2".to_owned()), |own| self.call(module, own));
        let body: String = functions.iter().map(|name| self.function(name, &value)).collect();
        let stem = format!("{package}/m{number}");
        match self {
            Python => vec![(format!("{stem}.py"), format!("{import}\n\n{body}"))],
            TypeScript => vec![(format!("{stem}.ts"), format!("{import}\n{body}"))],
            Go => vec![(format!("{stem}.go"), format!("package {package}\n\n{import}\n{body}"))],
            Rust => vec![(format!("src/{stem}.rs"), format!("{import}\n{body}"))],
            Java => vec![(
                format!("src/{package}/M{number}.java"),
                format!("package {package};\n\n{import}\npublic class M{number} {{\n{body}}}\n"),
            )],
            C => vec![
                (format!("{stem}.c"), format!("#include \"m{number}.h\"\n{import}\n{body}")),
                (
                    format!("{stem}.h"),
                    format!(
                        "#pragma once\n{}",
                        functions.iter().map(|name| format!("int {name}(int x);\n")).join("")
                    ),
                ),
            ],
        }
    }

    pub fn tree(self, modules: &[Module]) -> Tree {
        let mut tree: Tree = modules.iter().flat_map(|module| self.files(module)).collect();
        let mut add = |path: String, text: &str| tree.entry(path).or_default().push_str(text);
        for package in modules.iter().map(|module| module.package).sorted().dedup() {
            match self {
                Python => add(format!("{package}/__init__.py"), ""),
                Rust => add("src/lib.rs".to_owned(), &format!("pub mod {package};\n")),
                _ => {}
            }
        }
        for Module { package, number, .. } in modules.iter().filter(|_| self == Rust) {
            add(format!("src/{package}/mod.rs"), &format!("pub mod m{number};\n"));
        }
        match self {
            // Without a reader, nothing asks who holds a definition.
            Python => add("keys.py".to_owned(), "def key(value):\n    return value.__module__\n"),
            Go => add("go.mod".to_owned(), "module example.com/app\n\ngo 1.22\n"),
            Rust => add("Cargo.toml".to_owned(), "[package]\nname = \"app\"\nedition = \"2021\"\n"),
            _ => {}
        }
        tree
    }
}
