//! Python: a package `app`, and scripts beside it.

use super::*;

pub struct Python;

static FEATURES: Features = {
    use Idiom::*;
    Features {
        kinds: &[Kind::Table, Kind::Decorator, Kind::Class, Kind::Base, Kind::Statement],
        idioms: &[
            Initialisers,
            Environment,
            Globs,
            ReExports,
            Loads,
            Cycles,
            Strings,
            Patches,
            ForeignWrites,
            Copies,
        ],
        scope: Scope::Module,
        entries: &["main", "tool"],
    }
};

impl Language for Python {
    fn features(&self) -> &'static Features {
        &FEATURES
    }

    fn tools(&self) -> &'static [&'static str] {
        &["python3"]
    }

    fn render(&self, program: &Program) -> Files {
        let packages = FOLDERS.iter().map(|folder| format!("app/{folder}")).chain(["app".to_owned()]);
        let mut files: Files =
            packages.map(|package| (format!("{package}/__init__.py"), String::new())).collect();
        for (id, module) in program.present() {
            files.insert(
                format!("{}.py", Writer(program).dotted(id).replace('.', "/")),
                Writer(program).module(module),
            );
        }
        files
    }

    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        write_trees(trees, scratch);
        let driver = ["-I", "-B", "-c", include_str!("run.py"), &trees.len().to_string()];
        execute(command("python3", scratch, &driver).args(FEATURES.entries)).unwrap();
        Behaviour::left_in(scratch, trees.len())
    }
}

const CALLS: &[&str] =
    &["$1()", "(lambda: $1())()", "[$1][0]()", "sum(task() for task in ($1,))", "next(iter($1, None))"];
const REGISTRATIONS: &[&str] = &[
    "$1.append($2)",
    "$1.extend([$2])",
    "$1[:0] = [$2]",
    "list.append($1, $2)",
    "[add($2) for add in [$1.append]]",
];
const SETTERS: &[&str] = &[
    "os.environ[\"$1\"] = str($2)",
    "os.environ.update($1=str($2))",
    "os.environ.setdefault(\"$1\", str($2))",
];
const GETTERS: &[&str] = &[
    "int(os.environ.get(\"$1\", \"0\"))",
    "int(os.getenv(\"$1\", \"0\"))",
    "len(dict(os.environ).get(\"$1\", \"\"))",
];
const METHODS: &[&str] = &[
    "def value(self)",
    "@property\n    def value(self)",
    "def __int__(self)",
    "def __call__(self)",
    "def __neg__(self)",
];
const METHOD_CALLS: &[&str] = &["$1().value()", "$1().value", "int($1())", "$1()()", "-$1()"];
const GUARDS: &[&str] =
    &["if __debug__:\n$1", "try:\n$1except KeyError:\n    pass", "if not __debug__:\n    pass\nelse:\n$1"];

struct Writer<'a>(&'a Program);

impl Writer<'_> {
    fn dotted(&self, id: ModuleId) -> String {
        let Module { name, folder, .. } = self.0.modules[id];
        folder.map_or(name.to_owned(), |folder| format!("app.{folder}.{name}"))
    }

    fn module(&self, module: &Module) -> String {
        let patches = module.steps().any(|step| matches!(step, Step::Patch(_)));
        let looks_up = |item: &Item| {
            let printed = item
                .steps
                .iter()
                .filter_map(|step| if let Step::Print(used) = step { Some(used) } else { None });
            printed.chain(&item.terms).any(|used| matches!(used.route, Route::Text(_)))
        };
        let standard = [
            (module.needs_the_environment(), "import os"),
            (module.items.iter().any(looks_up), "import pkgutil"),
            (patches, "from unittest import mock"),
        ];
        let standard =
            standard.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, line)| line.to_owned());
        let imports = module.imports.iter().map(|import| self.import(module, import));
        paragraphs(
            [distinct(standard), distinct(imports)]
                .into_iter()
                .chain(module.items.iter().map(|item| self.item(item))),
        )
    }

    fn import(&self, importer: &Module, import: &Import) -> String {
        let (from, dotted) = (&self.0.modules[import.from], self.dotted(import.from));
        let is_relative = self.0.style & 1 == 0 && importer.folder == from.folder;
        let base = if is_relative { format!(".{}", from.name) } else { dotted.clone() };
        match import.taken {
            Taken::Name(name) => format!("from {base} import {name}"),
            Taken::Glob => format!("from {base} import *"),
            Taken::Module if self.0.way("alias", 0, 2) == 1 => format!("import {dotted} as {}", from.name),
            Taken::Module if is_relative => format!("from . import {}", from.name),
            Taken::Module => format!("from app.{} import {}", from.folder.unwrap(), from.name),
            Taken::Nothing => format!("import {dotted}"),
        }
    }

    fn name(&self, used: Use) -> String {
        let name = self.0.find(used.target).1.name;
        match used.route {
            Route::Bare => name.to_owned(),
            Route::Qualified(module) => format!("{}.{name}", self.0.modules[module].name),
            Route::Text(module) => format!("\"{}.{name}\"", self.dotted(module)),
        }
    }

    fn term(&self, used: Use) -> String {
        let name = self.name(used);
        match self.0.find(used.target).1.kind {
            _ if matches!(used.route, Route::Text(_)) => format!("pkgutil.resolve_name({name})()"),
            Kind::Function => self.0.form("call", used.target, CALLS, &[&name]),
            Kind::Class => self.0.form("method", used.target, METHOD_CALLS, &[&name]),
            Kind::Table => format!("hash(tuple({name})) % {MODULUS}"),
            _ => name,
        }
    }

    fn steps(&self, item: &Item, mark: &str) -> Vec<String> {
        let is_global = |step: &Step| match step {
            Step::Assign(used) if used.route == Route::Bare && item.kind != Kind::Statement => {
                Some(format!("global {}", self.name(*used)))
            }
            _ => None,
        };
        let line = |step: &Step| match *step {
            Step::Announce => format!("print({mark})"),
            Step::Print(used) => format!("print({}, {})", used.target, self.term(used)),
            Step::Assign(used) => format!("{} = {}", self.name(used), mixed(&self.name(used), mark)),
            Step::Register(used) => {
                self.0.form("register", item.id, REGISTRATIONS, &[&self.name(used), mark])
            }
            Step::Patch(used) => format!("mock.patch({}, lambda: {mark}).start()", self.name(used)),
            Step::SetEnvironment => self.0.form("set", item.id, SETTERS, &[SETTING, mark]),
        };
        item.steps.iter().filter_map(is_global).chain(item.steps.iter().map(line)).collect()
    }

    fn item(&self, item: &Item) -> String {
        let (Item { id, name, .. }, above) = (item, item.above.map(|used| self.name(used)));
        let value = value(item, |used| self.term(used), &self.0.form("get", *id, GETTERS, &[SETTING]));
        let steps = |mark: &str, depth| indented(self.steps(item, mark), &"    ".repeat(depth));
        let own = |depth| steps(&id.to_string(), depth);
        match item.kind {
            Kind::Function => {
                let decorator = above.map(|above| format!("@{above}\n")).unwrap_or_default();
                // A default is computed when the function is defined.
                if self.0.way("default", *id, 5) == 1 {
                    return format!("{decorator}def {name}(result={value}):\n{}    return result", own(1));
                }
                format!("{decorator}def {name}():\n{}    return {value}", own(1))
            }
            Kind::Table => format!("{name} = [{id}]"),
            Kind::Decorator => {
                let mark = if id % 2 == 0 { "function()" } else { "ord(function.__name__[0])" };
                format!("def {name}(function):\n{}    return function", steps(mark, 1))
            }
            Kind::Class => {
                let base = above.map(|above| format!("({above})")).unwrap_or_default();
                format!(
                    "class {name}{base}:\n    code = {id}\n{}\n    {}:\n        return {value}",
                    own(1),
                    self.0.form("method", *id, METHODS, &[])
                )
            }
            Kind::Base => format!(
                "class {name}:\n    def __init_subclass__(cls):\n{}        cls.base = {id}",
                steps("cls.code", 2)
            ),
            Kind::Statement if !item.steps.is_empty() && self.0.way("guarded", *id, 2) == 1 => {
                self.0.form("guard", *id, GUARDS, &[&own(1)])
            }
            Kind::Statement => own(0),
            Kind::Main => format!("def main():\n{}\nif __name__ == \"__main__\":\n    main()", own(1)),
            _ => format!("{name} = {value}"),
        }
    }
}
