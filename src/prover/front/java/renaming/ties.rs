//! Why a Java name is not free to change.

use super::aspects::Aspect;
use super::binding::property_of;
use super::kinship::{holder, may_override};
use super::state::JavaRenaming;
use super::types::{Type, body_of, classes_around, declaration_of, is_private, names_in};
use crate::prover::front::java::annotations::{annotations, is_inert};
use crate::prover::front::java::classes::package_of;
use crate::prover::front::java::grammar::{TYPES, field, has_modifier, is_in_an_interface, kind};
use crate::prover::front::java::jdk;
use crate::prover::front::java::tokens::KEYWORDS;
use crate::prover::front::trees::Site;
use crate::prover::model::{Kind, Namespace, Origin, Symbol, Tie};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::Medium;
use crate::prover::words::{has_word, is_among};

const CONTEXTUAL: &str = "const goto permits record sealed";
/// The language, serialisation and launchers find these by name.
const METHODS: &str = "agentmain main premain provider readObject readObjectNoData readResolve suite valueOf values \
    writeObject writeReplace";
const FIELDS: &str = "serialPersistentFields serialVersionUID";
/// Beside those that are inert, these make nothing of any name.
const NAMELESS: &str = "After AfterAll AfterClass AfterEach Before BeforeAll BeforeClass BeforeEach ClassRule \
    CheckReturnValue ExtendWith FunctionalInterface GuardedBy Immutable InlineMe Nested NullMarked Override Rule RunWith \
    TempDir ThreadSafe";

/// An annotation that may go by the name of what it stands on, or of what that has.
fn annotation_on(declaration: Site) -> Option<Tie> {
    let is_harmless = |name: &str| is_inert(name) || is_among(NAMELESS, name);
    let found = annotations(declaration.bytes())
        .into_iter()
        .find(|it| !is_harmless(&it.name) && !it.goes_with_a_test());
    found.map(|it| Tie::Registered(format!("`@{}`", it.name)))
}

fn is_public(declaration: Site) -> bool {
    has_modifier(declaration.node, "public") || is_in_an_interface(declaration.node)
}

impl JavaRenaming<'_> {
    pub fn tie_of<'t>(&'t self, name: Site<'t>, what: Kind) -> Option<Tie> {
        let (word, declaration) = (name.text(), declaration_of(name)?);
        let reserved = match what {
            Kind::Method => METHODS,
            Kind::Field => FIELDS,
            _ => "",
        };
        let is_a_type = matches!(what, Kind::Type | Kind::TypeParameter);
        if is_among(KEYWORDS, &word)
            || is_among(reserved, &word)
            || (is_among(CONTEXTUAL, &word) && (is_a_type || is_among("const goto", &word)))
        {
            return Some(Tie::Protocol("Java".to_owned()));
        }
        if name.path().split('/').any(|folder| folder.starts_with("resources")) {
            return Some(Tie::Stringified("the code that reads this file".to_owned()));
        }
        name.local()
            .and_then(|local| redeclaration(name, local))
            .or_else(|| match what {
                Kind::Parameter => self.parameter_tie(declaration),
                Kind::TypeParameter => self.exposure(name.enclosing(&TYPES)?, Aspect::TypeParameter),
                Kind::Type => self.type_tie(name, declaration),
                Kind::Method => self.member_tie(name, declaration, what),
                Kind::Field | Kind::EnumConstant => {
                    self.member_tie(name, declaration, what).or_else(|| self.unclear_label(name))
                }
                _ => None,
            })
            .or_else(|| self.failure_that_shows(name, what))
    }

    /// A `case` of an enum takes its constant from the type that is switched on, whatever else is in scope there.
    fn unclear_label<'t>(&'t self, name: Site<'t>) -> Option<Tie> {
        let (word, uses) = (name.text(), self.trees.spelled(&name.text()));
        let constants = uses.iter().filter(|it| it.is_in(kind::enum_constant)).collect::<Vec<_>>();
        let is_unclear = |label: &&Site<'t>| {
            let around = classes_around(**label).map(|class| self.ancestry(&Type::class(class)));
            let members = around.flat_map(|ancestry| self.members(&ancestry, &word, Namespace::Value));
            let is_imported = uses
                .iter()
                .any(|it| it.path() == label.path() && it.enclosing(&[kind::import_declaration]).is_some());
            (is_imported && constants.len() > 1)
                || members.map(|(member, _)| member).any(|member| {
                    constants
                        .iter()
                        .any(|constant| **constant != member && [**constant, member].contains(&name))
                })
        };
        let label = uses
            .iter()
            .filter(|it| it.is_in(kind::switch_label) && !constants.is_empty())
            .find(is_unclear)?;
        Some(Tie::Captured(format!("the `case` at {}", label.place())))
    }

    /// A compiler may be told to keep the names of parameters, and with debugging on it does.
    fn parameter_tie<'t>(&'t self, parameter: Site<'t>) -> Option<Tie> {
        let method = parameter
            .lineage()
            .nth(2)
            .filter(|it| it.is(kind::method_declaration) || it.is(kind::constructor_declaration))?;
        let class = holder(method)?;
        if class.is(kind::record_declaration) && method.is(kind::constructor_declaration) {
            return Some(Tie::Protocol("Java, which wants the names of the record's components".to_owned()));
        }
        let is_injected = method.is(kind::constructor_declaration)
            || body_of(class).is_some_and(|it| it.is("interface_body"));
        (annotation_on(parameter).or_else(|| annotation_on(method)))
            .or_else(|| annotation_on(class).filter(|_| is_injected))
            .or_else(|| method.is(kind::constructor_declaration).then(|| self.injection_into(class))?)
            .or_else(|| self.exposure(class, Aspect::Parameter))
    }

    fn type_tie<'t>(&'t self, name: Site<'t>, class: Site<'t>) -> Option<Tie> {
        let is_top_level = class.enclosing(&TYPES).is_none();
        let has_a_main = names_in(class, Namespace::Method).iter().any(|method| method.bytes() == b"main");
        if is_top_level && has_modifier(class.node, "public") && name.text() != paths::stem(name.path()) {
            return Some(Tie::Protocol("the compiler, which wants a file of that name".to_owned()));
        }
        if let Some(path) = self.file_named_after(name) {
            return Some(Tie::Stringified(format!("the search for {path}")));
        }
        if class.is(kind::annotation_type_declaration) || has_a_main {
            return Some(Tie::Discovered(
                if has_a_main { "the launcher" } else { "annotation processors" }.to_owned(),
            ));
        }
        let mut within = class.descendants().filter(|inner| TYPES.contains(&inner.kind()));
        (native_in(class)
            .or_else(|| within.find_map(|inner| annotation_on(inner).or_else(|| self.serialisation(inner)))))
        .or_else(|| self.traced(name, "getClassName getFileName StackWalker lookupClass"))
        .or_else(|| self.management(class))
        .or_else(|| class.is(kind::record_declaration).then(|| self.printing(class))?)
        .or_else(|| self.exposure(class, Aspect::Name))
        .or_else(|| {
            let mut within = class.descendants().filter(|inner| TYPES.contains(&inner.kind()));
            Some(Tie::Reflected(within.find_map(|inner| self.shower_of_the_name(inner))?.place()))
        })
        .or_else(|| self.logging(class))
        .or_else(|| {
            let bases = self.ancestry(&Type::class(class)).types.into_iter().filter_map(|base| base.site());
            classes_around(class).chain(bases).find_map(|other| self.exposure(other, Aspect::Relative))
        })
    }

    fn member_tie<'t>(&'t self, name: Site<'t>, declaration: Site<'t>, what: Kind) -> Option<Tie> {
        let class = holder(name)?;
        if declaration.is(kind::formal_parameter) || declaration.is(kind::annotation_type_element_declaration)
        {
            return Some(Tie::Shown("its own `toString`".to_owned()));
        }
        let (is_public, is_static) = (
            is_public(declaration),
            has_modifier(declaration.node, "static") || declaration.is(kind::constant_declaration),
        );
        // A class's annotation may make code from its fields, or publish its methods.
        let is_in_reach = if what == Kind::Method { !is_private(name) } else { !is_static };
        let of_class = annotation_on(class).filter(|_| is_in_reach);
        if let Some(tie) = annotation_on(declaration).or(of_class).or_else(|| native_in(class)) {
            return Some(tie);
        }
        // Without an id of its own, a serialisable class gets one from its members.
        let has_an_id = names_in(class, Namespace::Value).iter().any(|it| it.bytes() == b"serialVersionUID");
        let is_stored = what == Kind::Field && !is_static && !has_modifier(declaration.node, "transient");
        let serialised =
            || (is_stored || (!has_an_id && !is_private(name))).then(|| self.serialisation(class))?;
        let is_a_property =
            what == Kind::Method && is_public && !is_static && property_of(&name.text()).is_some();
        let is_data = is_a_property || what == Kind::EnumConstant || (is_stored && is_public);
        let bound = (is_data.then(|| self.binding_of_data(class)).flatten())
            .or_else(|| is_a_property.then(|| self.speller_of_the_property(class, &name.text()))?)
            .or_else(|| {
                (!is_static).then(|| self.binding_of_member(class, &name.text(), what == Kind::Field))?
            });
        match what {
            _ if bound.is_some() => bound,
            Kind::EnumConstant => self
                .printing(class)
                .or_else(|| self.exposure(class, Aspect::Field { is_public: true, is_static: true })),
            Kind::Field => serialised()
                .or_else(|| self.implied_in_a_heir(name, is_stored))
                .or_else(|| self.exposure(class, Aspect::Field { is_public, is_static })),
            _ => (self.foreign_kin(name, may_override(name)).map(Tie::Inherited))
                .or_else(serialised)
                .or_else(|| self.management(class))
                .or_else(|| self.traced(name, "getMethodName getEnclosingMethod StackWalker"))
                .or_else(|| self.implied_in_a_heir(name, property_of(&name.text()).is_some()))
                .or_else(|| self.logging(declaration))
                .or_else(|| twin_of_a_test(name, class))
                .or_else(|| self.exposure(class, Aspect::Method { is_public, is_a_property })),
        }
    }

    /// Code in its package that asks for the name of the method or class that is running.
    fn traced(&self, name: Site, words: &str) -> Option<Tie> {
        const TRACERS: &str =
            "StackTraceElement StackWalker getEnclosingMethod getMethodName getStackTrace lookupClass";
        let asks = |path: &&TreePath| {
            let (side, is_beside) = (self.world.side, paths::folder(path) == paths::folder(name.path()));
            let picks_a_frame = || {
                side.bytes(path)
                    .is_none_or(|text| says!(&text, r"(?-u)getStackTrace\(\)\s*\[|\b[a-z]\w*\[\d+\]"))
            };
            is_beside && (words.split(' ').any(|word| side.spells(path, word)) || picks_a_frame())
        };
        let tracers =
            TRACERS.split(' ').flat_map(|word| self.trees.files_with(word).to_vec()).collect::<Vec<_>>();
        tracers.iter().find(asks).map(|path| Tie::Reflected(path.to_string()))
    }

    /// A member that no declaration of its own shows: a record's accessor, or one that an annotation makes.
    fn implied_in_a_heir<'t>(&'t self, member: Site<'t>, is_data: bool) -> Option<Tie> {
        let of_one = |heir: Site<'t>| {
            let mut components =
                names_in(heir, Namespace::Value).into_iter().filter(|it| it.is_in(kind::formal_parameter));
            let namesake = components.find(|component| component.bytes() == member.bytes());
            let captured = namesake.map(|it| Tie::Captured(format!("the component at {}", it.place())));
            captured.or_else(|| annotation_on(heir).filter(|_| is_data))
        };
        self.descendants(holder(member)?).into_iter().find_map(of_one)
    }

    /// A list of services has the full name of its type, and a bundle or a test's data starts with the short one.
    fn file_named_after(&self, class: Site) -> Option<&str> {
        let (word, package) = (class.text(), package_of(class.file()));
        let (full, folder) = (format!("{package}.{word}"), package.replace('.', "/"));
        let is_its_own = |path: &&str| {
            let rest =
                paths::name(path).strip_prefix(&*word).filter(|_| paths::folder(path).ends_with(&folder));
            has_word(path.as_bytes(), &full)
                || rest.is_some_and(|rest| rest.starts_with(['_', '-', '.', '$']))
        };
        let files = self.world.side.listing().unwrap_or_default().iter().map(|(path, _)| &**path);
        files
            .filter(is_its_own)
            .find(|path| !path.ends_with(".java") && Medium::of(path, b"") != Medium::Prose)
    }

    fn serialisation<'t>(&'t self, class: Site<'t>) -> Option<Tie> {
        let is_serialisable = |base: &Type| matches!(base, Type::Outside(name, _) if jdk::extends(name, "java.io.Serializable") || name.ends_with("Externalizable") || name.ends_with("Exception"));
        let has_objects = !class.is(kind::enum_declaration) && !class.is(kind::interface_declaration);
        (has_objects && self.ancestry(&Type::class(class)).types.iter().any(is_serialisable))
            .then(|| Tie::Shown("`Serializable`".to_owned()))
    }

    /// A managed bean is found by the name of its interface, and publishes that one's methods.
    fn management<'t>(&'t self, class: Site<'t>) -> Option<Tie> {
        let is_a_bean = |base: &Type| {
            base.site()
                .and_then(|it| it.field(field::name))
                .is_some_and(|name| name.spells("MBean") || name.spells("MXBean"))
        };
        self.ancestry(&Type::class(class))
            .types
            .iter()
            .any(is_a_bean)
            .then(|| Tie::Discovered("JMX".to_owned()))
    }

    /// What test runners make of the name of a class or a method.
    pub fn test_role<'t>(&'t self, name: Site<'t>, what: Kind) -> Option<Tie> {
        let (word, declaration) = (name.text(), name.parent()?);
        let role = if what == Kind::Method {
            let is_of_a_test_case = || {
                self.ancestry(&Type::class(holder(name)?)).types.into_iter().find(|it| it.is(jdk::TEST_CASE))
            };
            is_of_a_test_case().filter(|_| word.starts_with("test")).map(|_| "JUnit 3".to_owned())?
        } else {
            let ancestry = self.ancestry(&Type::class(declaration)).types;
            let may_have_tests = |class: &Type| match class {
                Type::Outside(name, _) => name.contains("Test"),
                own => own.site().is_some_and(|it| {
                    it.spells("Test") && it.spells("@") || it.spells("@RunWith") || it.spells("@Suite")
                }),
            };
            (what == Kind::Type && ancestry.iter().any(may_have_tests)).then_some(())?;
            let ends = |ends: &str| ends.split(' ').any(|end| word.ends_with(end));
            let runners = [
                (word.starts_with("Test") || ends("Test Tests TestCase"), "a runner of unit tests"),
                (word.starts_with("IT") || ends("IT ITCase"), "a runner of integration tests"),
                (word.starts_with("Abstract"), "the rule for abstract tests"),
            ];
            let picking =
                runners.iter().filter(|(is_picked, _)| *is_picked).map(|(_, runner)| (*runner).to_owned());
            let patterns =
                self.world.project.filters(name.path(), true).into_iter().map(|fact| fact.to_string());
            Some(picking.chain(patterns).collect::<Vec<_>>().join(" and ")).filter(|all| !all.is_empty())?
        };
        Some(Tie::Discovered(role))
    }
}

fn native_in(class: Site) -> Option<Tie> {
    class.descendants().any(|part| part.is("native")).then(|| Tie::Linked("native code".to_owned()))
}

/// A test may be told its name, and its arguments may come from the static method that has that too.
fn twin_of_a_test(method: Site, class: Site) -> Option<Tie> {
    let namesakes =
        names_in(class, Namespace::Method).into_iter().filter(|other| other.bytes() == method.bytes());
    let is_told =
        ["TestInfo", "TestName"].iter().any(|word| has_word(class.bytes(), word)) && !is_private(method);
    (is_told || (class.spells("MethodSource") && namesakes.count() > 1))
        .then(|| Tie::Discovered("JUnit".to_owned()))
}

/// A local may not be declared where one of its name is in scope, unless a class lies between them. The methods of
/// a local class are told apart by their names alone.
fn redeclaration(name: Site, local: &Symbol) -> Option<Tie> {
    let (file, item) = (name.file(), name.item()?);
    let clashes = |other: &Symbol| {
        let Origin::Local(offset) = other.origin else { return None };
        let site = name
            .at(offset)
            .filter(|_| offset != name.start() && item.span.contains(&offset) && other.name == local.name)?;
        let pieces = |at: usize| {
            file.symbols
                .iter()
                .filter(move |it| it.origin == Origin::Local(at))
                .map(|it| &file.scopes[it.scope])
        };
        let is_nested = pieces(offset)
            .any(|scope| scope.contains(&name.start()) || *scope == file.scopes[local.scope])
            || pieces(name.start()).any(|scope| scope.contains(&offset));
        let is_a_member = |symbol: &Symbol| matches!(symbol.kind, Kind::Field | Kind::EnumConstant);
        let is_beside = holder(site) == holder(name);
        let clashes = match local.kind {
            Kind::Method => {
                is_beside
                    || classes_around(site)
                        .next()
                        .into_iter()
                        .chain(holder(name))
                        .any(|it| TYPES.contains(&it.kind()))
            }
            _ => is_beside && is_nested && is_a_member(local) == is_a_member(other),
        };
        clashes.then(|| Tie::Captured(format!("the declaration at {}", site.place())))
    };
    file.symbols.iter().find_map(clashes)
}
