//! Go: a module is a file, and its folder is its package.

use super::*;

pub struct Go;

const MODULE: &str = "example.com/app";

static FEATURES: Features = {
    use Idiom::*;
    Features {
        kinds: &[Kind::Table, Kind::Decorator, Kind::Class, Kind::Statement],
        idioms: &[Initialisers, Environment, Loads, PrivateMembers, ForeignWrites],
        scope: Scope::Folder,
        entries: &["main", "tool"],
    }
};

impl Language for Go {
    fn features(&self) -> &'static Features {
        &FEATURES
    }

    fn tools(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn render(&self, program: &Program) -> Files {
        let file = |(id, module): (ModuleId, &Module)| {
            let folder = module.folder.map_or(format!("cmd/{}", module.name), str::to_owned);
            (format!("{folder}/{}.go", module.name), Writer { program, id }.text())
        };
        let manifest = ("go.mod".to_owned(), format!("module {MODULE}\n\ngo 1.19\n"));
        program.present().map(file).chain([manifest]).collect()
    }

    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        let mut toolchain = Toolchain::find(scratch);
        let run = |(files, folder): (&&Files, PathBuf)| {
            let programs = toolchain.build(files, &folder);
            let run = |programs: Vec<PathBuf>| {
                Behaviour::of(programs.iter().map(|path| command(path, &folder, &[])))
            };
            let behaviour = programs.map_or_else(Behaviour::Unbuilt, run);
            std::fs::remove_dir_all(folder).unwrap();
            behaviour
        };
        trees.iter().zip(write_trees(trees, scratch)).map(run).collect()
    }
}

/// Calls the compiler and the linker as `go build` does, which itself would take as long again.
struct Toolchain {
    tools: PathBuf,
    /// The lines of an `importcfg` that say where `os` and all that it needs are.
    standard: String,
    /// By a package's files, and by the archives that it imports.
    archives: BTreeMap<(Files, Vec<String>), Result<String, String>>,
}

impl Toolchain {
    fn find(scratch: &Path) -> Self {
        let go = |args| {
            let ran = command("go", scratch, args).env("CGO_ENABLED", "0").output().unwrap();
            assert!(ran.status.success(), "{ran:?}");
            String::from_utf8(ran.stdout).unwrap()
        };
        let line = "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}";
        let list = ["list", "-export", "-deps", "-f", line, "os"];
        Self {
            tools: go(&["env", "GOTOOLDIR"]).trim().into(),
            standard: go(&list),
            archives: BTreeMap::new(),
        }
    }

    /// Compiles every package, and gives the linked entry points.
    fn build(&mut self, files: &Files, folder: &Path) -> Result<Vec<PathBuf>, String> {
        let mut pending: BTreeMap<&str, Files> = BTreeMap::new();
        for (path, text) in files {
            if let Some((package, _)) = path.rsplit_once('/') {
                pending.entry(package).or_default().insert(path.clone(), text.clone());
            }
        }
        let mut built: BTreeMap<&str, String> = BTreeMap::new();
        let tool = |name: &str, built: &BTreeMap<&str, String>, args: &[&str]| {
            let own =
                built.iter().map(|(package, archive)| format!("packagefile {MODULE}/{package}={archive}\n"));
            write(&folder.join("importcfg"), &(self.standard.clone() + &own.collect::<String>()));
            execute(
                command(self.tools.join(name), folder, &["-importcfg", "importcfg"])
                    .args(args)
                    .env("GOMAXPROCS", "1"),
            )
        };
        while !pending.is_empty() {
            let is_ready =
                |_: &&str, sources: &mut Files| imports(sources).all(|package| built.contains_key(package));
            let next = pending.extract_if(.., is_ready).next();
            let (package, sources) = next.ok_or("a package is missing, or imports form a cycle")?;
            let imported = imports(&sources).map(|package| built[package].clone()).collect();
            let name =
                if package.starts_with("cmd/") { "main".to_owned() } else { format!("{MODULE}/{package}") };
            let archive = format!("../{}.a", self.archives.len());
            let options = ["-p", &name, "-lang=go1.19", "-complete", "-pack", "-o", &archive];
            let args: Vec<&str> = options.into_iter().chain(sources.keys().map(String::as_str)).collect();
            let compile = || tool("compile", &built, &args).map(|_| archive.clone());
            let archive = self.archives.entry((sources.clone(), imported)).or_insert_with(compile).clone()?;
            built.insert(package, archive);
        }
        let link = |entry| {
            tool("link", &built, &["-s", "-w", "-o", entry, &built[&*format!("cmd/{entry}")]])
                .map(|_| folder.join(entry))
        };
        entries(&FEATURES, files).map(link).collect()
    }
}

/// The folders of the packages of this module that the files import.
fn imports(sources: &Files) -> impl Iterator<Item = &str> {
    let lines = sources.values().flat_map(|text| text.lines());
    lines.filter_map(|line| line.split_once(MODULE)?.1.strip_prefix('/')?.strip_suffix('"'))
}

const CALLS: &[&str] = &["$1()", "func() int { return $1() }()", "[]func() int{$1}[0]()"];
const METHOD_CALLS: &[&str] = &["new($1).$2()", "interface{ $2() int }(new($1)).$2()", "$1.$2($1{})"];
const STATEMENTS: &[&str] = &["func init() {\n$1}", "var _ = func() bool {\n$1\treturn true\n}()"];

struct Writer<'a> {
    program: &'a Program,
    id: ModuleId,
}

fn spelling(item: &Item) -> String {
    let name = item.name.to_lowercase();
    if item.access == Access::Private { name } else { capitalised(&name) }
}

fn method(class: &Item) -> &'static str {
    if class.access == Access::Public { "Value" } else { "value" }
}

impl Writer<'_> {
    fn text(&self) -> String {
        let module = &self.program.modules[self.id];
        let standard = module.needs_the_environment().then(|| "\"os\"".to_owned());
        let import = |import: &Import| {
            let blank = if import.taken == Taken::Nothing { "_ " } else { "" };
            Some(format!("{blank}\"{MODULE}/{}\"", self.package(import.from)?))
        };
        let imports = distinct(standard.into_iter().chain(module.imports.iter().filter_map(import)));
        let imports = if imports.is_empty() {
            imports
        } else {
            format!("import (\n{})", indented([imports.trim_end().to_owned()], "\t"))
        };
        let head = [format!("package {}", module.folder.unwrap_or("main")), imports];
        paragraphs(head.into_iter().chain(module.items.iter().map(|item| self.item(item))))
    }

    /// `None` for this file's own.
    fn package(&self, module: ModuleId) -> Option<&'static str> {
        self.program.modules[module].folder.filter(|_| !self.program.share_a_folder(module, self.id))
    }

    fn name(&self, used: Use) -> String {
        let name = spelling(self.program.find(used.target).1);
        match used.route {
            Route::Qualified(module) if let Some(package) = self.package(module) => {
                format!("{package}.{name}")
            }
            _ => name,
        }
    }

    fn term(&self, used: Use) -> String {
        let (name, target) = (self.name(used), self.program.find(used.target).1);
        match target.kind {
            Kind::Function => self.program.form("call", used.target, CALLS, &[&name]),
            Kind::Class => self.program.form("method", used.target, METHOD_CALLS, &[&name, method(target)]),
            Kind::Table => format!("(len({name}) + {name}[len({name})-1]*7)"),
            _ => name,
        }
    }

    /// It prints with the built-in function, since `fmt` would double the time to link.
    fn steps(&self, item: &Item, mark: &str) -> String {
        let line = |step: &Step| match *step {
            Step::Announce => format!("println({mark})"),
            Step::Print(used) => format!("println({}, {})", used.target, self.term(used)),
            Step::Assign(used) => format!("{} = {}", self.name(used), mixed(&self.name(used), mark)),
            Step::Register(used) => format!("{0} = append({0}, {mark})", self.name(used)),
            Step::SetEnvironment => format!("os.Setenv(\"{SETTING}\", \"{}\")", "x".repeat(item.id % 7 + 1)),
            Step::Patch(_) => unreachable!(),
        };
        indented(item.steps.iter().map(line), "\t")
    }

    fn item(&self, item: &Item) -> String {
        let (id, name) = (item.id, if item.kind.is_named() { spelling(item) } else { String::new() });
        let value = value(item, |used| self.term(used), &format!("len(os.Getenv(\"{SETTING}\"))"));
        let steps = self.steps(item, &id.to_string());
        let body = format!("{{\n{steps}\treturn {value}\n}}");
        match (item.kind, item.above) {
            (Kind::Function, Some(above)) => format!("var {name} = {}(func() int {body})", self.name(above)),
            (Kind::Function, None) => format!("func {name}() int {body}"),
            (Kind::Constant, _) if !item.is_active() => format!("const {name} = {value}"),
            (Kind::Table, _) => format!("var {name} = []int{{{id}}}"),
            (Kind::Decorator, _) => {
                let steps = if id % 2 == 0 { self.steps(item, "task()") } else { steps };
                format!("func {name}(task func() int) func() int {{\n{steps}\treturn task\n}}")
            }
            (Kind::Class, _) => {
                format!("type {name} struct{{}}\n\nfunc ({name}) {}() int {body}", method(item))
            }
            (Kind::Statement, _) => self.program.form("statement", id, STATEMENTS, &[&steps]),
            (Kind::Main, _) => format!("func main() {{\n{steps}}}"),
            _ => format!("var {name} = {value}"),
        }
    }
}
