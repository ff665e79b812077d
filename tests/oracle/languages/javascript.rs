//! JavaScript under either module system, and TypeScript compiled to either.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JavaScript {
    CommonJs,
    Modules,
    TypeScript,
}

const KINDS: &[Kind] = &[Kind::Table, Kind::Decorator, Kind::Class, Kind::Base, Kind::Statement];
static MODULES: Features = {
    use Idiom::*;
    Features {
        kinds: KINDS,
        idioms: &[Initialisers, Environment, ReExports, Loads, Cycles],
        scope: Scope::Module,
        entries: &["main", "tool"],
    }
};
static COMMON_JS: Features = {
    use Idiom::*;
    Features {
        idioms: &[Initialisers, Environment, ReExports, Loads, Cycles, Strings, ForeignWrites, Copies],
        ..MODULES
    }
};

const COMPILER_OPTIONS: &str = r#""compilerOptions": {"module": "nodenext", "target": "es2022", "lib": ["es2022"], "types": [], "strict": true, "moduleDetection": "force"}"#;
const GLOBALS: &str = "declare const console: { log(...values: number[]): void };\ndeclare const process: { env: Record<string, string | undefined> };\n";

impl Language for JavaScript {
    fn features(&self) -> &'static Features {
        if *self == Self::CommonJs { &COMMON_JS } else { &MODULES }
    }

    fn tools(&self) -> &'static [&'static str] {
        if *self == Self::TypeScript { &["node", "tsc"] } else { &["node"] }
    }

    fn render(&self, program: &Program) -> Files {
        let is_typed = *self == Self::TypeScript;
        let is_common = *self == Self::CommonJs || (is_typed && program.style & 2 == 0);
        let system = if is_common { "commonjs" } else { "module" };
        let mut files = Files::from([(
            "package.json".to_owned(),
            format!("{{\"name\": \"app\", \"type\": \"{system}\"}}\n"),
        )]);
        if is_typed {
            files.insert("tsconfig.json".to_owned(), format!("{{{COMPILER_OPTIONS}}}\n"));
            files.insert("globals.d.ts".to_owned(), GLOBALS.to_owned());
        }
        for (_, module) in program.present() {
            let folder = module.folder.map(|folder| format!("{folder}/")).unwrap_or_default();
            let path = format!("src/{folder}{}.{}", module.name, if is_typed { "ts" } else { "js" });
            files.insert(path, Writer { dialect: *self, program, module }.text());
        }
        files
    }

    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        write_trees(trees, scratch);
        if *self == Self::TypeScript {
            for error in compile_all(scratch).lines().rev().filter(|line| line.contains("error TS")) {
                let tree = error.split_once('/').and_then(|(tree, _)| tree.parse::<usize>().ok());
                write(&scratch.join(format!("{}.unbuilt", tree.expect(error))), error);
            }
        }
        write(&scratch.join("run.mjs"), include_str!("run.mjs"));
        let driver = ["--no-warnings", "--preserve-symlinks", "run.mjs", &trees.len().to_string(), SETTING];
        execute(command("node", scratch, &driver).args(self.features().entries)).unwrap();
        Behaviour::left_in(scratch, trees.len())
    }
}

/// As one project, since modules do not see each other. It gives the errors, each of which starts with its path.
fn compile_all(scratch: &Path) -> String {
    write(
        &scratch.join("tsconfig.json"),
        &format!(r#"{{{COMPILER_OPTIONS}, "include": ["*/src", "0/globals.d.ts"]}}"#),
    );
    execute(&mut command("tsc", scratch, &["--pretty", "false"])).err().unwrap_or_default()
}

const CALLS: &[&str] =
    &["$1()", "$1.call(null)", "[0].map($1)[0]", "(() => $1())()", "Reflect.apply($1, null, [])"];
const REGISTRATIONS: &[&str] =
    &["$1.push($2);", "$1.unshift($2);", "$1[$1.length] = $2;", "Object.assign($1, [...$1, $2]);"];
const SETTERS: &[&str] = &[
    "process.env.$1 = String($2);",
    "process.env.$1 ??= String($2);",
    "Object.assign(process.env, { $1: String($2) });",
];
const METHODS: &[&str] = &["value()", "get value()", "valueOf()", "toJSON()"];
const METHOD_CALLS: &[&str] =
    &["new $1().value()", "new $1().value", "Number(new $1())", "Number(JSON.stringify(new $1()))"];
const INITIALISERS: &[&str] = &["  static {\n$1  }\n", "  static ready = (() => {\n$1  })();\n"];
const GUARDS: &[&str] = &[
    "if (process.env) {\n$1}",
    "(() => {\n$1})();",
    "[0].forEach(() => {\n$1});",
    "Promise.resolve().then(() => {\n$1});",
];

struct Writer<'a> {
    dialect: JavaScript,
    program: &'a Program,
    module: &'a Module,
}

impl Writer<'_> {
    fn text(&self) -> String {
        let Module { imports, items, .. } = self.module;
        let passed_on = imports.iter().filter_map(|import| match import.taken {
            Taken::Name(name) if import.is_exported => Some(name),
            _ => None,
        });
        let public = items.iter().filter(|item| item.access == Access::Public).map(|item| item.name);
        let exports = match (self.dialect, passed_on.chain(public).collect::<Vec<_>>()) {
            (JavaScript::CommonJs, names) if self.program.style & 1 == 0 => {
                distinct(names.iter().map(|name| format!("exports.{name} = {name};")))
            }
            (JavaScript::CommonJs, names) if !names.is_empty() => {
                format!("module.exports = {{ {} }};", names.join(", "))
            }
            _ => String::new(),
        };
        let imports = distinct(imports.iter().flat_map(|import| self.import(*import)));
        paragraphs([imports].into_iter().chain(items.iter().map(|item| self.item(item))).chain([exports]))
    }

    fn specifier(&self, id: ModuleId) -> String {
        let Module { name, folder, .. } = self.program.modules[id];
        let ending = if self.dialect == JavaScript::CommonJs { "" } else { ".js" };
        match (self.module.folder, folder.unwrap()) {
            (Some(own), folder) if own == folder => format!("\"./{name}{ending}\""),
            (Some(_), folder) => format!("\"../{folder}/{name}{ending}\""),
            (None, folder) => format!("\"./{folder}/{name}{ending}\""),
        }
    }

    fn import(&self, import: Import) -> Vec<String> {
        let (from, whole) = (self.specifier(import.from), self.program.modules[import.from].name);
        let is_used = |name| {
            self.module
                .uses()
                .any(|used| used.route == Route::Bare && self.program.find(used.target).1.name == name)
        };
        match (self.dialect, import.taken) {
            (JavaScript::CommonJs, Taken::Name(name)) => {
                vec![format!("const {{ {name} }} = require({from});")]
            }
            (JavaScript::CommonJs, Taken::Module) => vec![format!("const {whole} = require({from});")],
            (JavaScript::CommonJs, _) => vec![format!("require({from});")],
            (_, Taken::Name(name)) => {
                [(is_used(name) || !import.is_exported, "import"), (import.is_exported, "export")]
                    .into_iter()
                    .filter(|(is_needed, _)| *is_needed)
                    .map(|(_, keyword)| format!("{keyword} {{ {name} }} from {from};"))
                    .collect()
            }
            (_, Taken::Module) => vec![format!("import * as {whole} from {from};")],
            _ => vec![format!("import {from};")],
        }
    }

    fn name(&self, used: Use) -> String {
        let name = self.program.find(used.target).1.name;
        match used.route {
            Route::Bare => name.to_owned(),
            Route::Qualified(module) => format!("{}.{name}", self.program.modules[module].name),
            Route::Text(module) => format!("require({})[\"{name}\"]", self.specifier(module)),
        }
    }

    fn term(&self, used: Use) -> String {
        let name = self.name(used);
        match self.program.find(used.target).1.kind {
            Kind::Function => self.program.form("call", used.target, CALLS, &[&name]),
            Kind::Class => self.program.form("method", used.target, METHOD_CALLS, &[&name]),
            Kind::Table => format!("{name}.reduce((sum, next) => {})", mixed("sum", "next")),
            _ => name,
        }
    }

    fn steps(&self, item: &Item, mark: &str, depth: usize) -> String {
        let line = |step: &Step| match *step {
            Step::Announce => format!("console.log({mark});"),
            Step::Print(used) => format!("console.log({}, {});", used.target, self.term(used)),
            Step::Assign(used) => format!("{} = {};", self.name(used), mixed(&self.name(used), mark)),
            Step::Register(used) => {
                self.program.form("register", item.id, REGISTRATIONS, &[&self.name(used), mark])
            }
            Step::SetEnvironment => self.program.form("set", item.id, SETTERS, &[SETTING, mark]),
            Step::Patch(_) => unreachable!(),
        };
        indented(item.steps.iter().map(line), &"  ".repeat(depth))
    }

    fn item(&self, item: &Item) -> String {
        let (Item { id, name, .. }, above) = (item, item.above.map(|used| self.name(used)));
        let value = value(item, |used| self.term(used), &format!("Number(process.env.{SETTING} ?? 0)"));
        let steps = |depth| self.steps(item, &id.to_string(), depth);
        let [number, callback] =
            if self.dialect == JavaScript::TypeScript { [": number", ": () => number"] } else { [""; 2] };
        let body = format!("{{\n{}  return {value};\n}}", steps(1));
        let definition = match (item.kind, above) {
            (Kind::Function, Some(above)) => format!("const {name} = {above}(function (){number} {body});"),
            (Kind::Function, _) if id % 3 == 0 => format!("const {name} = (){number} => {body};"),
            (Kind::Function, _) => format!("function {name}(){number} {body}"),
            (Kind::Variable, _) => {
                format!("{} {name} = {id};", self.program.form("variable", *id, &["let", "var"], &[]))
            }
            (Kind::Table, _) => format!("const {name} = [{id}];"),
            (Kind::Decorator, _) => {
                let mark = if id % 2 == 0 { "task()".to_owned() } else { id.to_string() };
                format!(
                    "function {name}(task{callback}) {{\n{}  return task;\n}}",
                    self.steps(item, &mark, 1)
                )
            }
            (Kind::Class, above) => {
                let base = above.map(|above| format!(" extends {above}")).unwrap_or_default();
                let method = self.program.form("method", *id, METHODS, &[]);
                let block = if item.steps.is_empty() {
                    String::new()
                } else {
                    self.program.form("initialise", *id, INITIALISERS, &[&steps(2)])
                };
                format!("class {name}{base} {{\n{block}  {method}{number} {{\n    return {value};\n  }}\n}}")
            }
            (Kind::Base, _) => format!("class {name} {{\n  constructor() {{\n{}  }}\n}}", steps(2)),
            (Kind::Statement, _) if self.program.way("guarded", *id, 2) == 1 => {
                self.program.form("guard", *id, GUARDS, &[&steps(1)])
            }
            (Kind::Statement, _) => steps(0),
            (Kind::Main, _) => format!("function main() {{\n{}}}\n\nmain();", steps(1)),
            _ => format!("const {name}{number} = {value};"),
        };
        let is_exported = item.access == Access::Public && self.dialect != JavaScript::CommonJs;
        let exports = ["export $1", "$1\nexport { $2 };"];
        if is_exported {
            self.program.form("export", *id, &exports, &[&definition, name])
        } else {
            definition
        }
    }
}
