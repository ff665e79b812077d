//! C++: a module is a source file and its header, and a Makefile gives the order of linking.

use super::*;

pub struct Cpp;

static FEATURES: Features = {
    use Idiom::*;
    Features {
        kinds: &[Kind::Narrow, Kind::Wide, Kind::Class, Kind::Statement],
        idioms: &[Initialisers, Environment, ReExports, Cycles, ForeignWrites, Lists],
        scope: Scope::Program,
        entries: &["main", "tool"],
    }
};

const RULE: &str = "%: %.cpp $(SOURCES)\n\t$(CXX) -o $@ $^\n";

impl Language for Cpp {
    fn features(&self) -> &'static Features {
        &FEATURES
    }

    fn tools(&self) -> &'static [&'static str] {
        &["g++"]
    }

    fn render(&self, program: &Program) -> Files {
        let sources: String = program.listed().iter().map(|module| format!(" {}.cpp", module.name)).collect();
        let mut files = Files::from([("Makefile".to_owned(), format!("SOURCES ={sources}\n\n{RULE}"))]);
        for (_, module) in program.present() {
            files.insert(format!("{}.cpp", module.name), Writer(program).source(module));
            files.extend(
                module.folder.map(|_| (format!("{}.h", module.name), Writer(program).header(module))),
            );
        }
        files
    }

    /// A source that several trees share, with its headers, is compiled once.
    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        let mut objects: BTreeMap<Files, Result<String, String>> = BTreeMap::new();
        let run = |(files, folder): (&&Files, PathBuf)| {
            let mut compile = |source: &str| {
                let object = format!("../{}.o", objects.len());
                let compile = || {
                    execute(&mut command("g++", &folder, &["-w", "-pipe", "-c", source, "-o", &object]))
                        .map(|_| object.clone())
                };
                objects.entry(with_headers(files, source)).or_insert_with(compile).clone()
            };
            let listed = files["Makefile"].lines().next().unwrap().split(' ').skip(2);
            let libraries = listed.map(&mut compile).collect::<Result<Vec<_>, _>>()?;
            for entry in entries(&FEATURES, files) {
                // Nothing needs the C++ library, which is slow to link.
                let link = ["-nodefaultlibs", "-o", entry, &compile(&format!("{entry}.cpp"))?];
                execute(command("g++", &folder, &link).args(&libraries).arg("-lc"))?;
            }
            Ok::<_, String>(Behaviour::of(
                entries(&FEATURES, files).map(|entry| command(folder.join(entry), &folder, &[])),
            ))
        };
        trees
            .iter()
            .zip(write_trees(trees, scratch))
            .map(run)
            .map(|ran| ran.unwrap_or_else(Behaviour::Unbuilt))
            .collect()
    }
}

/// The source, and each file of the tree that it includes.
fn with_headers(files: &Files, source: &str) -> Files {
    let (mut found, mut pending) = (Files::new(), vec![source]);
    while let Some(path) = pending.pop() {
        if let Some(text) = files.get(path)
            && found.insert(path.to_owned(), text.clone()).is_none()
        {
            pending
                .extend(text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"')));
        }
    }
    found
}

fn signature(item: &Item) -> String {
    let name = item.name;
    match item.kind {
        Kind::Narrow => format!("int {name}(int key)"),
        Kind::Wide => format!("int {name}(long key)"),
        Kind::Constant => format!("const int {name}"),
        Kind::Variable => format!("int {name}"),
        Kind::Class => format!("int {name}::value()"),
        _ => format!("int {name}()"),
    }
}

const CALLS: &[&str] = &["$1()", "[] { return $1(); }()", "(&$1)()"];

struct Writer<'a>(&'a Program);

impl Writer<'_> {
    fn includes(&self, module: &Module, in_header: bool) -> String {
        let imports = module.imports.iter().filter(|import| import.is_exported == in_header);
        distinct(imports.map(|import| format!("#include \"{}.h\"", self.0.modules[import.from].name)))
    }

    fn header(&self, module: &Module) -> String {
        let declaration = |item: &Item| match item.kind {
            Kind::Class => format!("struct {} {{\n    int value();\n}};", item.name),
            Kind::Constant | Kind::Variable => format!("extern {};", signature(item)),
            _ => format!("{};", signature(item)),
        };
        let public = module.items.iter().filter(|item| item.access != Access::Private);
        paragraphs([
            "#pragma once".to_owned(),
            self.includes(module, true),
            distinct(public.map(declaration)),
        ])
    }

    fn source(&self, module: &Module) -> String {
        let prints = module.steps().any(|step| matches!(step, Step::Announce | Step::Print(_)));
        let standard = [(prints, "stdio"), (module.needs_the_environment(), "stdlib")];
        let standard = standard
            .iter()
            .filter(|(is_needed, _)| *is_needed)
            .map(|(_, name)| format!("#include <{name}.h>"));
        let own = module.folder.map(|_| format!("#include \"{}.h\"", module.name));
        let head = [own.unwrap_or_default(), distinct(standard), self.includes(module, false)];
        paragraphs(head.into_iter().chain(module.items.iter().map(|item| self.item(item))))
    }

    fn term(&self, used: Use) -> String {
        let Item { name, kind, .. } = self.0.find(used.target).1;
        match kind {
            Kind::Function => self.0.form("call", used.target, CALLS, &[name]),
            Kind::Narrow | Kind::Wide => format!("{name}(1)"),
            Kind::Class => format!("{name}().value()"),
            _ => name.to_string(),
        }
    }

    fn item(&self, item: &Item) -> String {
        let id = item.id;
        let value = value(
            item,
            |used| self.term(used),
            &format!("(getenv(\"{SETTING}\") ? atoi(getenv(\"{SETTING}\")) : 0)"),
        );
        let line = |step: &Step| match *step {
            Step::Print(used) => format!("printf(\"{} %d\\n\", {});", used.target, self.term(used)),
            Step::Assign(used) => format!("{} = {};", self.term(used), mixed(&self.term(used), id)),
            Step::SetEnvironment => format!("setenv(\"{SETTING}\", \"{id}\", 1);"),
            _ => format!("printf(\"{id}\\n\");"),
        };
        let steps = |depth| indented(item.steps.iter().map(line), &"    ".repeat(depth));
        let linkage = if item.access == Access::Private { "static " } else { "" };
        let is_a_macro =
            item.access == Access::Private && !item.is_active() && self.0.way("macro", id, 2) == 1;
        match item.kind {
            Kind::Constant if is_a_macro => format!("#define {} {value}", item.name),
            Kind::Constant | Kind::Variable => format!("{linkage}{} = {value};", signature(item)),
            Kind::Statement if self.0.way("lambda", id, 2) == 1 => {
                format!("static int start{id} = [] {{\n{}    return 0;\n}}();", steps(1))
            }
            Kind::Statement if id.is_multiple_of(2) => {
                format!("__attribute__((constructor)) static void start{id}() {{\n{}}}", steps(1))
            }
            Kind::Statement => format!(
                "struct Start{id} {{\n    Start{id}() {{\n{}    }}\n}};\n\nstatic Start{id} start{id};",
                steps(2)
            ),
            Kind::Main => format!("int main() {{\n{}}}", steps(1)),
            _ => format!("{linkage}{} {{\n{}    return {value};\n}}", signature(item), steps(1)),
        }
    }
}
