//! What a JavaScript name means: a declaration, an import, or a global.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;

use super::linkage::{EVERYTHING, WHOLE};
use super::modules::{Found, Modules};
use super::tokens::{DYNAMIC, JSX, MOCKED, SPECIFIER};
use crate::prover::limits;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, Import, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Name,
    Reference, Resolution, Role, Timing, Unknown, through,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::{ChangedPaths, Export, ModuleFacts, Region, Resolver};
use crate::prover::tree::Snapshot;
use crate::prover::words::is_word_byte;

const REFERENCE: &str = "/// <reference path";
/// File-based routers take these from a route's own file, with no import.
const ROUTE_EXPORTS: [&str; 19] = [
    "getServerSideProps",
    "getStaticProps",
    "getStaticPaths",
    "generateMetadata",
    "generateStaticParams",
    "metadata",
    "config",
    "revalidate",
    "dynamic",
    "loader",
    "action",
    "load",
    "GET",
    "HEAD",
    "POST",
    "PUT",
    "PATCH",
    "DELETE",
    "OPTIONS",
];

/// Common modules whose functions do not use `this`.
const UNBOUND: [&str; 10] =
    ["assert", "child_process", "crypto", "fs", "fs/promises", "os", "path", "react", "url", "util"];

pub struct JavaScriptResolver<'a> {
    side: &'a Snapshot<'a>,
    modules: Modules<'a>,
    visiting: RefCell<Vec<ImportRef>>,
}

fn joined(member: &str, rest: &[String]) -> Vec<String> {
    member.split('.').filter(|name| !name.is_empty()).map(str::to_owned).chain(rest.iter().cloned()).collect()
}

fn exports_named<'f>(file: &'f Rc<File>, name: &'f str) -> impl Iterator<Item = ImportRef> + 'f {
    let named =
        file.imports.entries().filter(move |(_, import)| import.form == Form::Export && import.name == name);
    named.map(|(index, _)| file.import(index))
}

/// `export default name` takes the value when it is reached.
fn is_es_default(file: &File, import: &Import) -> bool {
    import.form == Form::Export && file.text(import.span.clone()).starts_with(b"export default")
}

fn is_called(file: &File, reference: &Reference) -> bool {
    let mut rest = file.source[reference.offset..].iter();
    rest.find(|byte| !is_word_byte(**byte) && !b".$ \t\r\n".contains(byte))
        .is_some_and(|next| b"(<`?".contains(next))
}

fn uses_es_syntax(file: &File) -> bool {
    file.imports.iter().any(|import| import.is_hoisted || is_es_default(file, import))
}

impl<'a> JavaScriptResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, _changed: ChangedPaths) -> Self {
        Self { side, modules: Modules::new(side), visiting: RefCell::default() }
    }

    fn in_file(&self, file: &Rc<File>, names: &[String], limit: usize) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        let items = file
            .members_named(None, name)
            .map(|index| file.item(index))
            .filter(|item| item.is_hoisted || item.span.start < limit);
        let imports = file
            .imports_named(name)
            .map(|id| file.import(id))
            .filter(|import| import.is_hoisted || import.span.start < limit);
        let meaning: Meaning = items
            .flat_map(|item| Resolution::Definition(item).with(rest))
            .chain(imports.flat_map(|import| self.follow(&import, rest)))
            .collect();
        if meaning.is_empty() { Resolution::Builtin(name.clone()).with(rest) } else { meaning }
    }

    /// Where an import or an export leads, with `rest` looked up on that.
    fn follow(&self, import: &ImportRef, rest: &[String]) -> Meaning {
        if self.visiting.borrow().contains(import) || self.visiting.borrow().len() > limits::IMPORT_HOPS {
            return Vec::new();
        }
        self.visiting.borrow_mut().push(import.clone());
        let mut meaning = if import.source.is_empty() {
            let limit = if import.is_hoisted { usize::MAX } else { import.span.end };
            self.in_file(&import.file, &[std::slice::from_ref(&import.member), rest].concat(), limit)
        } else {
            self.in_module(
                &import.file.path,
                &import.source,
                &joined(&import.member, rest),
                import.is_hoisted,
            )
        };
        self.visiting.borrow_mut().pop();
        // An ES import sees later assignments, but cannot make one; CommonJS takes a copy.
        meaning
            .iter_mut()
            .for_each(|binding| binding.is_copy |= import.form != Form::Export || !import.is_hoisted);
        through(import, meaning)
    }

    fn in_module(&self, importer: &str, specifier: &str, names: &[String], is_es: bool) -> Meaning {
        let query = specifier.split_once('?').map(|(_, query)| format!("?{query}"));
        let path = match self.modules.find(importer, specifier) {
            Found::File(path) => path,
            Found::Missing(path) => return Resolution::Missing(path).with(names),
            Found::External => {
                return Resolution::Dependency(specifier.trim_start_matches("node:").to_owned()).with(names);
            }
        };
        let mut meaning = match self.side.profile(&path).filter(|_| query.is_none()) {
            None => Resolution::place(&path).with(&[query.as_slice(), names].concat()),
            Some(_) if names.is_empty() && !self.side.spells(&path, "exports") => {
                Resolution::place(&path).with(&[])
            }
            Some(_) => self.side.file(&path).map_or_else(
                |_| Resolution::Unknown(Unknown::Unreadable(path.clone())).with(names),
                |file| self.exported(&file, names, is_es),
            ),
        };
        let (spelled, real) = (paths::extension(specifier), paths::extension(&path));
        let is_spelled =
            spelled == real || spelled == real.replace('t', "j") || (spelled, real) == ("js", "tsx");
        let assumption = if !specifier.starts_with('.') || query.is_some() {
            None
        } else if !is_spelled
            && (matches!(real, "cjs" | "mjs") || is_es && self.modules.is_native_module(importer))
        {
            Some("a bundler completes its specifier")
        } else {
            (matches!(spelled, "ts" | "tsx")
                && self.modules.option(importer, "allowImportingTsExtensions") != "true")
                .then_some("the compiler allows `.ts` in a specifier")
        };
        for binding in meaning.iter_mut().filter(|_| assumption.is_some()) {
            binding.assumption = assumption.map(Fact::from);
        }
        meaning
    }

    fn exported(&self, file: &Rc<File>, names: &[String], is_es: bool) -> Meaning {
        // To an ES import, the default of a CommonJS module is the whole of it.
        let names = names
            .strip_prefix(&["default".to_owned()])
            .filter(|_| is_es && !uses_es_syntax(file))
            .unwrap_or(names);
        let by_name = |name: &str, rest: &[String]| {
            exports_named(file, name).flat_map(|export| self.follow(&export, rest)).collect::<Meaning>()
        };
        let mut meaning = names.split_first().map(|(name, rest)| by_name(name, rest)).unwrap_or_default();
        if meaning.is_empty() {
            meaning = by_name(WHOLE, names);
        }
        let Some(name) = names.first().filter(|_| meaning.is_empty()) else {
            return if meaning.is_empty() { Resolution::place(&file.path).with(&[]) } else { meaning };
        };
        if name != "default" {
            meaning = by_name(EVERYTHING, names)
                .into_iter()
                .filter(|binding| !matches!(binding.target, Resolution::Missing(_)))
                .collect();
        }
        // Exports that are computed, or that do not parse, could be anything.
        let is_opaque = |item: &ItemRef| {
            item.is_unparsed
                || (item.role == Role::Statement
                    && item
                        .references
                        .iter()
                        .any(|used| matches!(used.path[0].as_str(), "module" | "exports")))
        };
        meaning.extend(
            file.all_items()
                .find(is_opaque)
                .filter(|_| meaning.is_empty())
                .map(|item| Resolution::Definition(item).with(names))
                .unwrap_or_default(),
        );
        if meaning.is_empty() {
            Resolution::Missing(format!("`{name}` in {}", file.path)).with(&[])
        } else {
            meaning
        }
    }

    fn collect_exports(&self, file: &Rc<File>, seen: &mut BTreeSet<TreePath>, names: &mut BTreeSet<String>) {
        names.extend(
            file.imports
                .iter()
                .filter(|import| import.form == Form::Export)
                .map(|export| export.name.clone()),
        );
        for relay in exports_named(file, EVERYTHING) {
            if let Found::File(path) = self.modules.find(&file.path, &relay.source)
                && seen.insert(path.clone())
                && let Ok(inner) = self.side.file(&path)
            {
                self.collect_exports(&inner, seen, names);
            }
        }
    }
}

impl JavaScriptResolver<'_> {
    fn own_exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        let mut names = BTreeSet::new();
        self.collect_exports(file, &mut BTreeSet::new(), &mut names);
        names.into_iter().map(|name| (name, true)).collect()
    }

    fn own_conditions(&self, item: &ItemRef) -> Vec<String> {
        let file = &item.file;
        let directives = file
            .imports
            .iter()
            .filter(|import| import.form == Form::Directive)
            .map(|directive| format!("\"{}\"", directive.source));
        let is_module = uses_es_syntax(file) || self.modules.is_native_module(&file.path);
        let is_typed = paths::extension(&file.path).contains('t');
        let is_a_script = !is_module
            && !file
                .imports
                .iter()
                .any(|import| import.form != Form::Directive && !import.form.is_trimming())
            && !self.side.spells(&file.path, "exports");
        let facts = [
            (is_module, "\"use strict\""),
            (is_typed, "TypeScript"),
            (is_module && !is_typed, "the syntax of an ES module"),
            (file.path.ends_with(".d.ts"), "a declaration file"),
            // Its names are globals, which any other script may use.
            (is_a_script && item.role == Role::Definition, "the global scope of a script"),
            (item.references.iter().any(|used| used.path[0] == "import.meta") && !is_module, "no ES module"),
            (
                uses_es_syntax(file)
                    && file.imports.iter().any(|import| {
                        import.form == Form::Export && !import.is_hoisted && !is_es_default(file, import)
                    }),
                "a mix of ES and CommonJS exports",
            ),
        ];
        let comments = file.items.iter().filter(|other| !other.role.is_code() && item.mentions(JSX));
        let words = comments.flat_map(|comment| file.text(comment.span.clone()).split_str("@jsx").skip(1));
        let pragmas = words.map(|rest| {
            format!(
                "`@jsx{}`",
                rest.lines().next().unwrap_or_default().trim_end_with(|c| " */".contains(c)).as_bstr()
            )
        });
        directives
            .chain(pragmas)
            .chain(facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_owned()))
            .collect()
    }

    fn own_faults(&self, file: &Rc<File>) -> Vec<(usize, String)> {
        // Overloads, and a type beside a value, export one name several times.
        let is_in_a_declaration = |offset: usize| file.items.iter().any(|item| item.span.contains(&offset));
        let mut faults: Vec<_> = file
            .repeated_imports()
            .into_iter()
            .map(|(at, what)| (at, what.to_string()))
            .filter(|(offset, _)| !is_in_a_declaration(*offset))
            .collect();
        faults.extend(file.source.find_iter(REFERENCE).filter_map(|at| {
            let name = file.source[at + REFERENCE.len()..].split(|byte| b"\"'".contains(byte)).nth(1)?;
            let place = paths::follow(paths::folder(&file.path), &name.to_str_lossy());
            let is_lost = !place.is_some_and(|place| self.side.has_file(&place));
            is_lost.then(|| (at, format!("a reference to the missing {}", name.as_bstr())))
        }));
        let linkage = || {
            file.imports
                .iter()
                .filter(|import| matches!(import.form, Form::Named | Form::Module | Form::Export))
        };
        let is_module = self.modules.is_native_module(&file.path)
            || (uses_es_syntax(file) && !paths::extension(&file.path).contains('t'));
        let is_foreign = |import: &&Import| {
            if import.is_hoisted {
                file.path.ends_with(".cjs")
            } else {
                is_module && import.name != "default"
            }
        };
        faults.extend(
            linkage()
                .find(is_foreign)
                .map(|import| (import.span.start, "both ES and CommonJS syntax".to_owned())),
        );
        let assigned = || linkage().filter(|import| import.form == Form::Export && !import.is_hoisted);
        let wholes = file.source.find_iter("module.exports =").count();
        let has_parts = assigned().any(|export| {
            file.text(export.span.clone()).starts_with(b"exports.")
                || file.text(export.span.clone()).starts_with(b"module.exports.")
        });
        if wholes > 1 || (wholes == 1 && has_parts) {
            faults.extend(
                assigned()
                    .next()
                    .map(|export| (export.span.start, "exports that overwrite others".to_owned())),
            );
        }
        let rebound =
            linkage().filter(|import| import.form != Form::Export && file.rebound.contains(&import.name));
        faults.extend(
            rebound
                .filter(|import| {
                    !file.text(import.span.clone()).starts_with(b"let")
                        && !file.text(import.span.clone()).starts_with(b"var")
                })
                .map(|import| {
                    (import.span.start, format!("an assignment to the constant `{}`", import.name))
                }),
        );
        let functions = file.all_items().filter(|item| item.kind == Kind::Function);
        let is_apart = |item: &ItemRef| {
            file.members_named(None, &item.binds[0]).find(|other| *other > item.id).is_some_and(|next| {
                file.items
                    .ids_after(item.id)
                    .take_while(|id| *id < next)
                    .any(|between| file.items[between].role.is_code())
            })
        };
        faults.extend(
            functions
                .filter(|item| !item.binds.is_empty())
                .filter(is_apart)
                .map(|item| (item.span.start, format!("overloads of `{}` that are apart", item.binds[0]))),
        );
        faults
    }
}

impl Resolver for JavaScriptResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        match reference.path.as_slice() {
            [marker, specifier, names @ ..] if marker == SPECIFIER || marker == DYNAMIC => {
                self.in_module(&user.file.path, specifier, names, marker == DYNAMIC)
            }
            // A mock stands in for exactly the names that the module has.
            [marker, specifier] if marker == MOCKED => match self.modules.find(&user.file.path, specifier) {
                Found::File(path) => {
                    let names = self.side.file(&path).map(|file| self.own_exports(&file)).unwrap_or_default();
                    Resolution::place(&path).with(
                        &names
                            .into_iter()
                            .map(|(name, _)| name)
                            .filter(|name| !name.contains('.'))
                            .collect::<Vec<_>>(),
                    )
                }
                _ => Vec::new(),
            },
            [marker]
                if marker == JSX && self.modules.option(&user.file.path, "jsx").starts_with("react-") =>
            {
                Vec::new()
            }
            [marker] if marker == JSX => self.in_file(&user.file, &["React".to_owned()], usize::MAX),
            // `exports.name` in a file means that file's own export.
            [first, names @ ..]
                if (first == "exports" || first == "module")
                    && !reference.is_write
                    && names.last().is_some_and(|last| last != "exports") =>
            {
                self.exported(&user.file, names.strip_prefix(&["exports".to_owned()]).unwrap_or(names), false)
            }
            names => {
                let outermost = &user.file.items[user.file.outermost(user.id)];
                let limit = if reference.timing == Timing::Load { outermost.span.end } else { usize::MAX };
                let mut meaning = self.in_file(&user.file, names, limit);
                // What comes before the dot is the function's `this`.
                let uses_this = |item: &ItemRef| {
                    item.kind == Kind::Function
                        && item.tokens.iter().any(|token| item.file.text(token.span()) == b"this")
                };
                let is_called = reference.timing != Timing::Never && is_called(&user.file, reference);
                let may_need_this = |binding: &Binding| match &binding.target {
                    Resolution::Definition(item) => binding.rest.is_empty() && uses_this(item),
                    // An ES module's namespace is no `this` to rely on.
                    Resolution::Dependency(module) => {
                        let is_a_namespace =
                            |import: &ImportRef| import.is_hoisted && import.member.is_empty();
                        is_called
                            && !UNBOUND.contains(&module.as_str())
                            && !binding.route.iter().any(is_a_namespace)
                    }
                    _ => false,
                };
                for binding in meaning.iter_mut().filter(|binding| names.len() > 1 && may_need_this(binding))
                {
                    binding.rest.push("this".to_owned());
                }
                meaning
            }
        }
    }

    /// With no container, this is what importers get by that name, or else the file's own.
    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning {
        let name = name.word.as_str();
        let names = [name.to_owned()];
        match container {
            Some(_) => file
                .members_named(container, name)
                .flat_map(|index| Resolution::Definition(file.item(index)).with(&[]))
                .collect(),
            None if file.members_named(None, name).next().is_some() => self.in_file(file, &names, usize::MAX),
            None => self.exported(file, &names, true),
        }
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        if matches!(import.form, Form::Named | Form::Module | Form::Export) {
            self.follow(import, &[])
        } else {
            Vec::new()
        }
    }

    fn origin(&self, import: &ImportRef) -> Meaning {
        if import.source.is_empty() || !matches!(import.form, Form::Named | Form::Module | Form::Export) {
            return Vec::new();
        }
        match self.modules.find(&import.file.path, &import.source) {
            Found::File(path) => Resolution::place(&path),
            Found::Missing(path) => Resolution::Missing(path),
            Found::External => Resolution::Dependency(import.source.trim_start_matches("node:").to_owned()),
        }
        .with(&[])
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        let is_a_route = item.file.path.split('/').any(|part| matches!(part, "pages" | "app" | "routes"));
        let is_a_hook =
            item.parent.is_none() && item.binds.iter().any(|name| ROUTE_EXPORTS.contains(&name.as_str()));
        if is_a_route && is_a_hook { Resolution::place(&item.file.path).with(&[]) } else { Vec::new() }
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        self.own_exports(file)
            .into_iter()
            .map(|(word, _)| Export {
                is_unspelled: word == "default" || word == WHOLE,
                ..Export::of(Name::any(word))
            })
            .collect()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        match self.modules.find(path, &load.source) {
            Found::File(file) => Resolution::place(&file).with(&[]),
            _ => Vec::new(),
        }
    }

    fn is_named_by(&self, path: &str, user: &str, text: &[u8]) -> bool {
        let is_a_user = paths::extension(user) == "html" || paths::name(user) == "package.json";
        let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
        let leads_there = |specifier: &str| match specifier
            .strip_prefix("@/")
            .or(specifier.strip_prefix("~/"))
            .or(specifier.strip_prefix("$"))
        {
            Some(rest) => {
                [path, bare, bare.trim_end_matches("/index")].iter().any(|known| known.ends_with(rest))
                    && !rest.is_empty()
            }
            None => paths::follow(paths::folder(user), specifier).is_some_and(|place| {
                specifier.contains(['/', '.'])
                    && [path, bare, bare.trim_end_matches("/index")].contains(&&*place)
            }),
        };
        is_a_user && text.to_str_lossy().split(['"', '\'']).any(leads_there)
    }
    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.own_conditions(item).into_iter().map(Fact::from).collect()
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        self.own_faults(file).into_iter().map(|(offset, what)| (offset, what.into())).collect()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        ModuleFacts { name: path.to_owned(), loaded_first: Vec::new(), unreadable_manifest: None }
    }

    fn audience(&self, _path: &str, _access: Access) -> Region {
        Region::Everywhere
    }

    fn spelling(&self, _context: &str, _text: &str) -> Option<(TreePath, Meaning)> {
        None
    }

    fn initialised_before(&self, _item: &ItemRef) -> Vec<ItemRef> {
        Vec::new()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
