//! Rust: one crate, whose root is the entry point. Nothing runs before it.

use super::*;

pub struct Rust;

static FEATURES: Features = {
    use Idiom::*;
    Features {
        kinds: &[Kind::Class, Kind::Trait],
        idioms: &[Globs, ReExports, Cycles, PrivateMembers, ForeignWrites, Lists],
        scope: Scope::Module,
        entries: &["main"],
    }
};

impl Language for Rust {
    fn features(&self) -> &'static Features {
        &FEATURES
    }

    fn tools(&self) -> &'static [&'static str] {
        &["rustc"]
    }

    fn render(&self, program: &Program) -> Files {
        let manifest = "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
        let file = |(id, module): (ModuleId, &Module)| {
            let paths = &["src/$1.rs", "src/$1/mod.rs"][..if module.folder.is_some() { 2 } else { 1 }];
            (program.form("path", id, paths, &[module.name]), Writer(program).module(module))
        };
        program.present().map(file).chain([("Cargo.toml".to_owned(), manifest.to_owned())]).collect()
    }

    /// Linking costs far more than compiling, so each tree becomes a module of one program.
    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        for (index, files) in trees.iter().enumerate() {
            for (path, text) in files.iter() {
                let text = text
                    .replace("crate::", &format!("crate::tree{index}::"))
                    .replace("fn main()", "pub fn main()");
                write(&scratch.join(index.to_string()).join(path), &text);
            }
        }
        let mut failures: BTreeMap<usize, String> = BTreeMap::new();
        // Errors come in phases, so it can take several rounds to find each tree that has one.
        while let Err(errors) =
            compile((0..trees.len()).filter(|index| !failures.contains_key(index)), scratch)
        {
            let known = failures.len();
            for line in errors.lines().rev() {
                // A tree that has lost its `main` fails where that is called.
                let tree = match line.split_once("`main` in module `tree") {
                    Some((_, rest)) => rest.split_once('`'),
                    None => line.split_once('/'),
                };
                failures.extend(tree.and_then(|(tree, _)| Some((tree.parse().ok()?, line.to_owned()))));
            }
            assert!(failures.len() > known, "{errors}");
        }
        let run = |index: usize| match failures.get(&index) {
            Some(error) => Behaviour::Unbuilt(error.clone()),
            None => Behaviour::of([command(scratch.join("all"), scratch, &[&index.to_string()])]),
        };
        (0..trees.len()).map(run).collect()
    }
}

fn compile(trees: impl Iterator<Item = usize> + Clone, scratch: &Path) -> Result<String, String> {
    let modules: String =
        trees.clone().map(|index| format!("#[path = \"{index}/src/main.rs\"] mod tree{index};\n")).collect();
    let arms: String = trees.map(|index| format!("\"{index}\" => tree{index}::main(),\n")).collect();
    let main = format!("fn main() {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => panic!() }} }}");
    write(&scratch.join("all.rs"), &(modules + &main));
    execute(&mut command(
        "rustc",
        scratch,
        &["--edition=2021", "--cap-lints=allow", "--error-format=short", "all.rs"],
    ))
}

const CALLS: &[&str] = &["$1()", "(|| $1())()", "std::iter::once_with($1).sum::<i64>()", "vec![$1()][0]"];

struct Writer<'a>(&'a Program);

impl Writer<'_> {
    fn module(&self, module: &Module) -> String {
        let is_root = module.folder.is_none();
        let declarations =
            self.0.listed().into_iter().filter(|_| is_root).map(|other| format!("mod {};", other.name));
        let standard = [
            (module.has(Kind::Variable), "AtomicI64"),
            (module.uses().any(|used| self.0.find(used.target).1.kind == Kind::Variable), "Ordering"),
        ];
        let standard = standard
            .iter()
            .filter(|(is_needed, _)| *is_needed)
            .map(|(_, name)| format!("use std::sync::atomic::{name};"));
        let import = |import: &Import| {
            let (from, public) =
                (self.0.modules[import.from].name, if import.is_exported { "pub " } else { "" });
            let base = if !is_root && self.0.style & 1 == 0 { "super" } else { "crate" };
            match import.taken {
                Taken::Name(name) => Some(format!("{public}use {base}::{from}::{name};")),
                Taken::Glob => Some(format!("use {base}::{from}::*;")),
                _ => (!is_root).then(|| format!("use {base}::{from};")),
            }
        };
        let head =
            [distinct(declarations), distinct(standard), distinct(module.imports.iter().filter_map(import))];
        paragraphs(head.into_iter().chain(module.items.iter().map(|item| self.item(item))))
    }

    fn name(&self, used: Use) -> String {
        let name = self.0.find(used.target).1.name;
        match used.route {
            Route::Qualified(module) => format!("{}::{name}", self.0.modules[module].name),
            _ => name.to_owned(),
        }
    }

    fn term(&self, used: Use) -> String {
        let name = self.name(used);
        match self.0.find(used.target).1.kind {
            Kind::Function => self.0.form("call", used.target, CALLS, &[&name]),
            Kind::Variable => format!("{name}.load(Ordering::SeqCst)"),
            Kind::Class => format!("(&{name}).value()"),
            Kind::Trait if used.route == Route::Bare => "1u8.value()".to_owned(),
            Kind::Trait => format!("{name}::value(&1u8)"),
            _ => name,
        }
    }

    fn item(&self, item: &Item) -> String {
        let (Item { id, name, .. }, value) = (item, value(item, |used| self.term(used), ""));
        let line = |step: &Step| match *step {
            Step::Print(used) => format!("println!(\"{} {{}}\", {});", used.target, self.term(used)),
            Step::Assign(used) => {
                format!("{}.store({}, Ordering::SeqCst);", self.name(used), mixed(&self.term(used), id))
            }
            _ => format!("println!(\"{id}\");"),
        };
        let steps = indented(item.steps.iter().map(line), "    ");
        let body = format!("{{\n{steps}    {value}\n}}");
        let [public, member] = [item.access != Access::Private, item.access == Access::Public]
            .map(|is| if is { "pub " } else { "" });
        let member = if item.access == Access::Public {
            self.0.form("member", *id, &[member, "pub(crate) ", "pub(super) "], &[])
        } else {
            member.to_owned()
        };
        let method = |public| indented([format!("{public}fn value(&self) -> i64 {body}")], "    ");
        match item.kind {
            Kind::Function => format!("{public}fn {name}() -> i64 {body}"),
            Kind::Variable => format!("{public}static {name}: AtomicI64 = AtomicI64::new({id});"),
            Kind::Class => format!("{public}struct {name};\n\nimpl {name} {{\n{}}}", method(&*member)),
            Kind::Trait => format!("{public}trait {name} {{\n{}}}\n\nimpl<T> {name} for T {{}}", method("")),
            Kind::Main => format!("fn main() {{\n{steps}}}"),
            _ => format!("{public}const {name}: i64 = {value};"),
        }
    }
}
