//! What a Rust item needs of its module and crate, and what makes a file invalid there.

use std::rc::Rc;

use super::modules::Module;
use crate::prover::model::{Access, Fact, File, Form, ItemId, ItemRef, Kind, Name, Resolution};

use super::resolver::{RustResolver, home_of};
use crate::prover::paths;
use crate::prover::resolve::Resolver;

impl RustResolver<'_> {
    fn inherited_conditions(&self, home: &Module) -> Vec<String> {
        let mut conditions = Vec::new();
        for module in self.modules.lineage(home) {
            let inner =
                module.imports(Form::Directive).map(|directive| directive.source.replacen("#!", "#", 1));
            conditions.extend(inner.filter(|text| text.starts_with("#[cfg")));
            let outer = self.modules.declaration(&module).map(|declaration| {
                declaration
                    .conditions
                    .iter()
                    .map(Fact::to_string)
                    .collect::<String>()
                    .replace("#[macro_use]", "")
            });
            conditions.extend(outer.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()));
        }
        conditions
    }

    /// Whether an `impl` names nothing of its own crate before its body.
    fn is_an_orphan(&self, item: &ItemRef, root: &Module) -> bool {
        let start = item.bytes().windows(4).position(|word| word == b"impl").unwrap_or(0);
        let brace = item.bytes()[start..].iter().position(|byte| *byte == b'{').unwrap_or(0);
        let end = if item.kind == Kind::Impl { item.span.start + start + brace } else { item.span.start };
        let head =
            item.references.iter().filter(|used| used.offset < end && !used.path.concat().ends_with('!'));
        let mut targets = head.flat_map(|used| self.reference(item, used));
        !targets
            .any(|binding| binding.item().is_some_and(|named| self.modules.root(&home_of(named)) == *root))
    }

    pub fn conditions_of(&self, item: &ItemRef) -> Vec<String> {
        let home = home_of(item);
        let (root, mut conditions) = (self.modules.root(&home), self.inherited_conditions(&home));
        let says = |text: &str| item.bytes().windows(text.len()).any(|part| part == text.as_bytes());
        if says("feature = \"") || conditions.iter().any(|condition| condition.contains("feature")) {
            conditions.push(format!("the features of `{}`", self.modules.package_name(&root.file.path)));
        }
        let is_an_impl = item.kind == Kind::Impl || item.binds.iter().any(|name| name.contains("::"));
        let facts = [
            (!self.modules.is_root(&root.file.path), "a file that no `mod` names"),
            (
                self.modules
                    .package_of(&root.file.path)
                    .is_some_and(|package| *root.file.path == paths::join(package, "build.rs")),
                "a build script",
            ),
            (home == root && (item.binds == ["main"] || says("#[proc_macro")), "a place at its crate's root"),
            (is_an_impl && self.is_an_orphan(item, &root), "a type and trait of other crates"),
        ];
        conditions.extend(facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_owned()));
        let has_a_rival = |name: &&Name| {
            let is_beside_it =
                |other: ItemId| other != item.id && home.file.items[other].module == home.module;
            let is_a_type = matches!(item.kind, Kind::Type | Kind::Trait);
            let modules = home.imports(Form::Declaration).filter(|_| is_a_type);
            home.file.items_named(name).any(is_beside_it)
                || home.imports(Form::Named).chain(modules).any(|import| import.name == name.word)
        };
        let contested = item.binds.iter().filter(|name| !name.contains("::")).filter(has_a_rival);
        conditions.extend(contested.map(|name| format!("a namesake of `{name}` in its module")));
        conditions
    }

    pub fn faults_in(&self, file: &Rc<File>) -> Vec<(usize, String)> {
        let mut faults: Vec<_> =
            file.repeated_imports().into_iter().map(|(at, what)| (at, what.to_string())).collect();
        let top = Module { file: Rc::clone(file), module: String::new() };
        let children = top
            .imports(Form::Declaration)
            .filter(|_| !self.modules.is_root(&self.modules.root(&top).file.path));
        faults.extend(
            children
                .map(|child| (child.span.start, format!("a module `{}` that no crate reaches", child.name))),
        );
        for export in file
            .all_imports()
            .filter(|import| import.form == Form::Named && import.access() == Access::Public)
        {
            let is_private = |target: &Resolution| matches!(target, Resolution::Definition(item) if item.kind != Kind::Macro && item.visibilities.first().is_some_and(|own| own.access < Access::Public));
            if self
                .import(&export)
                .iter()
                .any(|binding| binding.rest.is_empty() && is_private(&binding.target))
            {
                faults.push((
                    export.span.start,
                    format!("a `pub use` of `{}`, which is not `pub`", export.name),
                ));
            }
        }
        for item in file.all_items() {
            let limits = item
                .visibilities
                .iter()
                .filter_map(|own| Some((own, own.text.strip_prefix("pub(in crate")?.strip_suffix(')')?)));
            for (own, limit) in limits {
                let name = self.modules.name_of(&home_of(&item));
                if !format!("{}::", &name[name.find("::").unwrap_or(name.len())..])
                    .starts_with(&format!("{limit}::"))
                {
                    faults.push((own.offset, format!("`{}` outside that module", own.text)));
                }
            }
        }
        faults
    }
}
