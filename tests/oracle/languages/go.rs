//! Go: a module is a file, and its folder is its package.

use super::*;

pub struct Go;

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
        let manifest = ("go.mod".to_owned(), "module example.com/app\n\ngo 1.19\n".to_owned());
        program.present().map(file).chain([manifest]).collect()
    }

    /// Without paths in its output, a package that two trees share is compiled once.
    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        let run = |(files, folder): (&&Files, PathBuf)| {
            let build = ["build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/", "./..."];
            let mut go = command("go", &folder, &build);
            let built = execute(go.envs([
                ("GOPROXY", "off"),
                ("GOWORK", "off"),
                ("GOGC", "off"),
                ("CGO_ENABLED", "0"),
            ]));
            let entries =
                entries(&FEATURES, files).map(|name| command(folder.join("bin").join(name), &folder, &[]));
            let behaviour = built.map_or_else(Behaviour::Unbuilt, |_| Behaviour::of(entries));
            std::fs::remove_dir_all(folder).unwrap();
            behaviour
        };
        trees.iter().zip(write_trees(trees, scratch)).map(run).collect()
    }
}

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
            Some(format!("{blank}\"example.com/app/{}\"", self.package(import.from)?))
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
            Kind::Function => format!("{name}()"),
            Kind::Class => format!("new({name}).{}()", method(target)),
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
            (Kind::Statement, _) => format!("func init() {{\n{steps}}}"),
            (Kind::Main, _) => format!("func main() {{\n{steps}}}"),
            _ => format!("var {name} = {value}"),
        }
    }
}
