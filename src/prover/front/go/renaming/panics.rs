//! The types that the text of a Go panic names. Only code that recovers one can read that.

use super::sinks::{Leak, Sink};
use super::state::GoRenaming;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::trees::Site;

/// For an assertion, or for a comparison of interfaces.
pub fn may_panic(test: Site) -> bool {
    let statement = test.parent().filter(|list| list.parts().count() == 1).and_then(Site::parent);
    let names = statement.and_then(|it| it.field(field::left));
    names.is_none_or(|names| names.parts().count() != 2) && !test.parts().any(|part| part.is(kind::nil))
}

impl GoRenaming<'_> {
    /// A call of `recover` whose value is more than dropped or compared.
    pub fn recovery(&self) -> Option<Site<'_>> {
        let mut calls = self.trees.spelled("recover").into_iter().filter_map(Site::parent);
        calls.find(|call| {
            call.is(kind::call_expression)
                && !call.is_in(kind::expression_statement)
                && !call.is_in(kind::binary_expression)
        })
    }

    /// Both types of each assertion. The recovered value stands for all that is kept as an `any`.
    pub fn panics(&self) -> Vec<Leak> {
        let Some(end) = self.recovery() else { return Vec::new() };
        let roots = self.trees.texts().iter().filter_map(|(path, _)| self.trees.root(path));
        let assertions = roots
            .flat_map(Site::descendants)
            .filter(|it| it.is(kind::type_assertion_expression) && may_panic(*it));
        let values = assertions.flat_map(|it| it.field(field::operand).into_iter().chain([it])).chain([end]);
        values
            .map(|value| Leak { value: value.bookmark(), sink: Sink::Failure, end: end.bookmark() })
            .collect()
    }
}
