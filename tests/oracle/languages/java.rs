//! Java: a module is a class of static members, and its folder is its package.

use super::*;

pub struct Java;

static FEATURES: Features = {
    use Idiom::*;
    Features {
        kinds: &[Kind::Narrow, Kind::Wide, Kind::Table, Kind::Class, Kind::Base, Kind::Statement],
        idioms: &[Initialisers, Environment, Globs, Cycles, Strings, PrivateMembers, ForeignWrites],
        scope: Scope::Module,
        entries: &["main", "tool"],
    }
};

const LOOKUP: &str = "package app;

public class Lookup {
    public static int call(String type, String method) {
        try {
            return (Integer) Class.forName(type).getMethod(method).invoke(null);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }
}
";

impl Language for Java {
    fn features(&self) -> &'static Features {
        &FEATURES
    }

    fn tools(&self) -> &'static [&'static str] {
        &["java", "javac"]
    }

    fn render(&self, program: &Program) -> Files {
        let file = |(id, module): (ModuleId, &Module)| {
            (
                format!("src/main/java/{}.java", full_name(module).replace('.', "/")),
                Writer(program).module(id),
            )
        };
        let looks_up = program
            .present()
            .any(|(_, module)| module.uses().any(|used| matches!(used.route, Route::Text(_))));
        let lookup = looks_up.then(|| ("src/main/java/app/Lookup.java".to_owned(), LOOKUP.to_owned()));
        program.present().map(file).chain(lookup).collect()
    }

    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour> {
        write_trees(trees, scratch);
        write(&scratch.join("Run.java"), include_str!("Run.java"));
        let driver =
            ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "Run.java", &trees.len().to_string(), SETTING];
        let entries = FEATURES.entries.iter().map(|name| format!("app.{}", capitalised(name)));
        execute(command("java", scratch, &driver).args(entries)).unwrap();
        Behaviour::left_in(scratch, trees.len())
    }
}

fn package(module: &Module) -> String {
    module.folder.map_or("app".to_owned(), |folder| format!("app.{folder}"))
}

fn full_name(module: &Module) -> String {
    format!("{}.{}", package(module), capitalised(module.name))
}

const CALLS: &[&str] = &["$1()", "((java.util.function.IntSupplier) () -> $1()).getAsInt()"];
const STATEMENTS: &[&str] =
    &["static {\n$1}", "private static final Object start$2 = new Object() {{\n$1}};"];

struct Writer<'a>(&'a Program);

impl Writer<'_> {
    fn module(&self, id: ModuleId) -> String {
        let module = &self.0.modules[id];
        let import = |import: &Import| {
            let from = &self.0.modules[import.from];
            match import.taken {
                Taken::Name(name) => Some(format!("import static {}.{name};", full_name(from))),
                Taken::Glob => Some(format!("import static {}.*;", full_name(from))),
                _ => (from.folder != module.folder).then(|| format!("import {};", full_name(from))),
            }
        };
        let standard = ["ArrayList", "List"]
            .iter()
            .filter(|_| module.has(Kind::Table))
            .map(|name| format!("import java.util.{name};"));
        let members = indented([paragraphs(module.items.iter().map(|item| self.item(item)))], "    ");
        paragraphs([
            format!("package {};", package(module)),
            distinct(module.imports.iter().filter_map(import).chain(standard)),
            format!("public class {} {{\n{}\n}}", capitalised(module.name), members.trim_end()),
        ])
    }

    fn name(&self, used: Use) -> String {
        let name = self.0.find(used.target).1.name;
        match used.route {
            Route::Qualified(module) => format!("{}.{name}", capitalised(self.0.modules[module].name)),
            _ => name.to_owned(),
        }
    }

    fn term(&self, used: Use) -> String {
        let name = self.name(used);
        match (self.0.find(used.target).1.kind, used.route) {
            (_, Route::Text(module)) => {
                format!("app.Lookup.call(\"{}\", \"{name}\")", full_name(&self.0.modules[module]))
            }
            (Kind::Function, _) => self.0.form("call", used.target, CALLS, &[&name]),
            (Kind::Narrow | Kind::Wide, _) => format!("{name}(1)"),
            (Kind::Class, _) => format!("new {name}().value()"),
            (Kind::Table, _) => format!("{name}.hashCode() % {MODULUS}"),
            _ => name,
        }
    }

    fn item(&self, item: &Item) -> String {
        let Item { id, name, .. } = item;
        let value = value(item, |used| self.term(used), &format!("Integer.getInteger(\"{SETTING}\", 0)"));
        let line = |step: &Step| match *step {
            Step::Announce => format!("System.out.println({id});"),
            Step::Print(used) => format!("System.out.println(\"{} \" + {});", used.target, self.term(used)),
            Step::Assign(used) => format!("{} = {};", self.name(used), mixed(&self.name(used), id)),
            Step::Register(used) => format!("{}.add({id});", self.name(used)),
            Step::SetEnvironment => format!("System.setProperty(\"{SETTING}\", \"{id}\");"),
            Step::Patch(_) => unreachable!(),
        };
        let steps = |depth| indented(item.steps.iter().map(line), &"    ".repeat(depth));
        let [outer, inner] = [item.access == Access::Private, item.access == Access::Opaque]
            .map(|is| if is { "private" } else { "public" });
        let method = |parameter| {
            format!("{outer} static int {name}({parameter}) {{\n{}    return {value};\n}}", steps(1))
        };
        match item.kind {
            Kind::Function => method(""),
            Kind::Narrow => method("int key"),
            Kind::Wide => method("long key"),
            Kind::Variable => format!("{outer} static int {name} = {id};"),
            Kind::Table => format!("{outer} static final List<Integer> {name} = new ArrayList<>();"),
            Kind::Class => {
                let base = item.above.map(|used| format!(" extends {}", self.name(used))).unwrap_or_default();
                let block = if item.steps.is_empty() {
                    String::new()
                } else {
                    format!("    static {{\n{}    }}\n\n", steps(2))
                };
                format!(
                    "{outer} static class {name}{base} {{\n{block}    {inner} int value() {{\n        return {value};\n    }}\n}}"
                )
            }
            Kind::Base => format!("{outer} static class {name} {{\n    static {{\n{}    }}\n}}", steps(2)),
            Kind::Statement => self.0.form("statement", *id, STATEMENTS, &[&steps(1), &id.to_string()]),
            Kind::Main => format!("public static void main(String[] arguments) {{\n{}}}", steps(1)),
            // Reading one that is no `int` initialises its class.
            _ if self.0.way("boxed", *id, 2) == 1 => {
                format!("{outer} static final Integer {name} = {value};")
            }
            _ => format!("{outer} static final int {name} = {value};"),
        }
    }
}
