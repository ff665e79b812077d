//! What a C or C++ definition may be there for, although nothing names it.

use crate::prover::model::{ItemRef, Kind, Purpose};
use crate::prover::resolve::Resolver;

fn is_of_a_template_with_a_static(used: &ItemRef) -> bool {
    let class = used.file.item(used.file.outermost(used.id));
    let is_a_variable = |member: ItemRef| {
        member.role.is_code()
            && says!(member.bytes(), r"(?-u)\bstatic\s[^(]*[=;{]")
            && !member.has_token("constexpr")
    };
    class.has_token("template") && class.with_members().skip(1).any(is_a_variable)
}

fn speaks_to_the_linker(item: &ItemRef) -> bool {
    says!(item.bytes(), r"(?-u)(__attribute__\s*\(\(|\[\[gnu::)[^;{]*\b_*(retain|section|used)_*\b")
}

pub fn of(resolver: &dyn Resolver, item: &ItemRef) -> Option<Purpose> {
    let uses = |part: &ItemRef, is_it: &dyn Fn(&ItemRef) -> bool| {
        let mut used = part.references.iter().flat_map(|used| resolver.reference(part, used));
        used.any(|it| it.item().is_some_and(is_it))
    };
    if speaks_to_the_linker(item) || uses(item, &|it| it.kind == Kind::Macro && speaks_to_the_linker(it)) {
        return Some(Purpose::Linker);
    }
    item.with_members()
        .any(|part| uses(&part, &is_of_a_template_with_a_static))
        .then_some(Purpose::Instantiation)
}
