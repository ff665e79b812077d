//! What a framework does with a class that has no annotation itself, and that an annotated declaration names.

use bstr::ByteSlice;
use itertools::Itertools;

use super::carriers::Holders;
use super::kinship::holder;
use super::state::JavaRenaming;
use crate::prover::front::java::annotations::{Annotation, annotations, is_inert};
use crate::prover::front::java::grammar::{field, has_modifier, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::Tie;
use crate::prover::words::{has_word, is_among};

/// Beside those that are inert, these hand a value over or call a method, and do not look into either.
const INCURIOUS: &str = "Autowired Bean Component Configuration Controller Inject Mock MockBean Named Override \
    Repository RequiredArgsConstructor Resource RestController Service Slf4j Spy Test Transactional";

/// The field, the parameter or the method whose type has the name.
fn declared_with(name: Site) -> Option<Site> {
    let typed = name
        .lineage()
        .find(|part| part.role() == field::of_type && !part.is_in(kind::generic_type))?
        .parent()?;
    is_among("field_declaration formal_parameter method_declaration", typed.kind()).then_some(typed)
}

/// Its own, and those of what it is a part of: its method, or the class whose objects have it.
fn annotations_over(typed: Site) -> Vec<Annotation> {
    let whole = match typed.kind() {
        kind::formal_parameter => typed.lineage().nth(2),
        kind::field_declaration if !has_modifier(typed.node, "static") => holder(typed),
        _ => None,
    };
    [typed].into_iter().chain(whole).flat_map(|it| annotations(it.bytes())).collect()
}

/// `maxSize` for `getMaxSize`.
pub fn property_of(method: &str) -> Option<String> {
    let rest = ["get", "is", "set"].iter().find_map(|start| method.strip_prefix(start))?;
    rest.starts_with(char::is_uppercase).then_some(())?;
    let mut letters = rest.chars();
    Some(letters.next()?.to_lowercase().chain(letters).collect())
}

impl JavaRenaming<'_> {
    /// The first annotation that `counts`, over a declaration that names one of the classes.
    fn annotation_over<'t>(
        &'t self,
        classes: &[Site<'t>],
        counts: impl Fn(&Annotation) -> bool,
    ) -> Option<Tie> {
        let names = classes.iter().filter_map(|class| class.field(field::name));
        let mut typed = names.flat_map(|name| self.trees.spelled(&name.text())).filter_map(declared_with);
        typed.find_map(|typed| {
            let annotation = annotations_over(typed).into_iter().find(&counts)?;
            Some(Tie::Registered(format!("`@{}` at {}", annotation.name, typed.place())))
        })
    }

    /// The classes whose objects may hold one of a class in a field, or give it by a getter.
    fn written_with<'t>(&'t self, class: Site<'t>) -> Vec<Site<'t>> {
        let is_a_getter = |typed: &Site| {
            typed.is(kind::method_declaration)
                && typed.field(field::name).is_some_and(|name| name.text().starts_with("get"))
                && typed.field(field::parameters).is_some_and(|list| list.bytes() == b"()")
        };
        let mut all = self.descendants(class);
        loop {
            all = self.carriers(all, Holders::Included).0;
            let givers = all.iter().flat_map(|it| self.typed_by(*it)).filter(is_a_getter).filter_map(holder);
            let more =
                givers.filter(|it| !all.contains(it)).flat_map(|it| self.descendants(it)).collect_vec();
            if more.is_empty() {
                return all;
            }
            all.extend(more);
        }
    }

    /// For a property, a public field or a constant of an enum, which a framework may read from text or write to it.
    pub fn binding_of_data<'t>(&'t self, class: Site<'t>) -> Option<Tie> {
        self.annotation_over(&self.written_with(class), |it| {
            !is_inert(&it.name) && !is_among(INCURIOUS, &it.name) && !it.goes_with_a_test()
        })
    }

    /// For any field or method.
    pub fn binding_of_member<'t>(&'t self, class: Site<'t>, word: &str, is_a_field: bool) -> Option<Tie> {
        self.annotation_over(&self.carriers(self.descendants(class), Holders::Excluded).0, |it| {
            match it.name.as_str() {
                "InjectMocks" => is_a_field,
                "Delegate" => !is_a_field,
                "Bean" => !is_a_field && is_among("close shutdown", word),
                _ => false,
            }
        })
    }

    /// Where a string has the name of a method's property, in a file that also has the name of its class.
    pub fn speller_of_the_property<'t>(&'t self, class: Site<'t>, method: &str) -> Option<Tie> {
        let (property, owner) = (property_of(method)?, class.field(field::name)?.text());
        let settings = self.world.all_resources().values().flatten().filter(|path| path.ends_with(".xml"));
        let sources = self.trees.files_with(&property);
        let spells_it = |text: &[u8]| {
            has_word(text, &owner)
                && ["\"", "."].iter().any(|lead| {
                    ["\"", "}"].iter().any(|end| text.contains_str(format!("{lead}{property}{end}")))
                })
        };
        let mut paths = settings.chain(sources.iter().filter(|path| ***path != *class.path()));
        paths
            .find(|path| self.world.side.bytes(path).is_some_and(|text| spells_it(&text)))
            .map(|path| Tie::Reflected(path.to_string()))
    }

    /// Spring picks a bean by the name of a parameter, for a class that it is handed.
    pub fn injection_into<'t>(&'t self, class: Site<'t>) -> Option<Tie> {
        let mut uses = self.trees.spelled(&class.field(field::name)?.text()).into_iter();
        let handed = uses.find(|it| {
            it.enclosing(&[kind::class_literal]).is_some()
                && it.file().source.contains_str("import org.springframework.context")
        })?;
        Some(Tie::Registered(format!("Spring at {}", handed.place())))
    }
}
