//! What Java code relies on by its place alone: how it is built, and what is said of its class and package.

use std::rc::Rc;

use bstr::ByteSlice;

use super::annotations::{Annotation, annotations, is_inert};
use super::classes::{has_keyword, is_test, package_of, qualified_name};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Access, Binding, Handling, ItemRef, Kind, Meaning, Resolution};
use crate::prover::paths;
use crate::prover::words::is_among;

/// They are about a package as a whole, and not about its code.
const OF_BUNDLES: [&str; 2] = ["Export", "Version"];
/// The compiler makes code of them, and drops them.
const LOMBOK: &str = "AllArgsConstructor Builder Data EqualsAndHashCode Getter NoArgsConstructor RequiredArgsConstructor \
    Setter Slf4j ToString UtilityClass";
const STRICT: &str = "strictfp";

impl World<'_> {
    /// Those of a class, with `strictfp` as one.
    fn annotations_of(&self, class: &ItemRef) -> Rc<[Annotation]> {
        let read = |class: &ItemRef| {
            let strict = has_keyword(class, "strictfp")
                .then(|| Annotation { name: STRICT.to_owned(), text: STRICT.to_owned() });
            annotations(class.bytes()).into_iter().chain(strict).collect()
        };
        Rc::clone(self.known.annotations.borrow_mut().entry(class.clone()).or_insert_with_key(read))
    }

    fn package_annotations(&self, item: &ItemRef) -> Rc<[Annotation]> {
        let read = |package: &String| {
            let files = self.project.packages().files(package).iter();
            let texts = files
                .filter(|path| paths::name(path) == "package-info.java")
                .filter_map(|path| self.side.bytes(path));
            texts
                .flat_map(|text| annotations(&text))
                .filter(|it| !OF_BUNDLES.contains(&it.name.as_str()))
                .collect()
        };
        let package = package_of(&item.file).to_owned();
        Rc::clone(self.known.package_annotations.borrow_mut().entry(package).or_insert_with_key(read))
    }

    /// What the classes and the package around an item say about it.
    fn annotated(&self, item: &ItemRef) -> Vec<JavaFact> {
        let fact = |annotation: &Annotation| JavaFact::Under(annotation.text.clone());
        let mut facts =
            Vec::from_iter(self.package_annotations(item).iter().filter(|it| !is_inert(&it.name)).map(fact));
        // A framework may wrap each method of a class that an object of it can be asked for.
        let may_be_wrapped = item.needs_an_instance && item.access() > Access::Private && !is_test(item);
        for class in item.file.lineage(item.id).skip(1) {
            let reaches_it = |it: &&Annotation| {
                !is_inert(&it.name)
                    && (it.is_a_default()
                        || it.name == STRICT
                        || (may_be_wrapped && item.parent == Some(class)))
            };
            facts.extend(self.annotations_of(&item.file.item(class)).iter().filter(reaches_it).map(fact));
        }
        facts
    }

    /// Code may not come to have a warning silenced. It may cease to, unless the build fails on warnings.
    pub fn silenced_warnings(&self, item: &ItemRef) -> Meaning {
        let classes =
            item.file.lineage(item.id).skip(1).filter(|_| item.role.is_code() && !item.is_boilerplate);
        let mut silenced = Meaning::new();
        for annotations in classes.map(|class| self.annotations_of(&item.file.item(class))) {
            silenced.extend(annotations.iter().filter(|it| it.name.starts_with("Suppress")).map(|it| {
                Binding {
                    is_optional: !self.project.fails_on_warnings(&item.file.path),
                    is_checked_by_a_build: true,
                    ..Binding::to(Resolution::Dependency(it.text.clone()), &[])
                }
            }));
        }
        silenced
    }

    pub fn place_conditions(&self, item: &ItemRef) -> Vec<JavaFact> {
        let (path, package) = (&item.file.path, package_of(&item.file));
        let (mut facts, is_a_test) = (Vec::new(), is_test(item));
        let is_annotated =
            item.has_token("@") && annotations(item.bytes()).iter().any(|it| !is_inert(&it.name));
        // A plain class is only a home for its members, which have these themselves.
        if !item.is_plain_container && !item.is_boilerplate && item.role.is_code() {
            facts = self.project.settings(path, package);
            facts.extend(self.project.encoding(path).filter(|_| !item.bytes().is_ascii()));
            facts.extend(self.project.filters(path, is_a_test));
            facts.extend(self.annotated(item));
            facts.extend(self.undeclared_services(item));
            facts.extend(is_a_test.then(|| self.project.runner_settings(path)).into_iter().flatten());
            if is_annotated && item.kind == Kind::Type {
                facts.extend(self.project.processors(path));
                facts.extend(self.order_among_beans(item));
            }
            if is_annotated && item.file.imports.iter().any(|it| it.source.starts_with("lombok")) {
                facts.extend(self.project.lombok_settings(path));
            }
        }
        let has_steps = || says!(item.bytes(), r"(?-u)@(Given|Then|When)\(");
        if item.kind == Kind::Type && (!item.is_plain_container || has_steps()) {
            let is_a_repository = item
                .references
                .iter()
                .any(|it| it.handling == Handling::Extended && it.last().ends_with("Repository"));
            let is_sought =
                annotations(item.bytes()).iter().any(|it| !is_inert(&it.name) && !is_among(LOMBOK, &it.name));
            facts.extend(self.project.scanners(path, &qualified_name(item), is_sought || is_a_repository));
        }
        facts.extend((is_a_test && self.project.is_among_tests(path)).then_some(JavaFact::AmongTests));
        if item.kind == Kind::Method && item.bytes().contains_str("native") && has_keyword(item, "native") {
            facts.push(JavaFact::Symbol(format!("{package}.{}", item.full_name())));
        }
        if item.parent.is_none() {
            let folder = package.replace('.', "/");
            facts.extend((!paths::folder(path).ends_with(&folder)).then_some(JavaFact::StrayPackage));
            let is_a_public_type = item.kind == Kind::Type && item.access() == Access::Public;
            facts.extend(
                (is_a_public_type && item.word() != paths::stem(path)).then_some(JavaFact::StrayType),
            );
        }
        facts
    }

    /// The classes that replace the item's own on some versions of Java, or that it replaces.
    pub fn versions(&self, item: &ItemRef) -> Meaning {
        let class = item.file.item(item.file.outermost(item.id));
        let others = self.project.versions(package_of(&item.file), class.word(), &item.file.path);
        let declared = others.iter().filter(|_| item.role.is_code()).filter_map(|path| {
            let file = self.side.file(path).ok()?;
            let id = file.members_named(None, class.word()).next()?;
            Some(file.item(id))
        });
        declared.flat_map(|other| Resolution::Definition(other).with(&[])).collect()
    }
}
