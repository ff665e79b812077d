//! What a C or C++ definition may be there for, although nothing names it.

use crate::prover::model::{ItemRef, Purpose};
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

pub fn of(resolver: &dyn Resolver, item: &ItemRef) -> Option<Purpose> {
    if says!(item.bytes(), r"(?-u)(__attribute__\s*\(\(|\[\[gnu::)[^;{]*\b_*(retain|section|used)_*\b") {
        return Some(Purpose::Linker);
    }
    let instantiates_one = |part: ItemRef| {
        let mut used = part.references.iter().flat_map(|used| resolver.reference(&part, used));
        used.any(|it| it.item().is_some_and(is_of_a_template_with_a_static))
    };
    item.with_members().any(instantiates_one).then_some(Purpose::Instantiation)
}
