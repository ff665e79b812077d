//! Fields keep their order.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::checker::Checker;
use crate::prover::model::{ItemRef, Role};

impl Checker<'_> {
    /// Among those that one container gave to another, or kept.
    pub(super) fn check_field_order(&self) {
        let mut groups: BTreeMap<_, Vec<&ItemRef>> = BTreeMap::new();
        for before in self.before.items().filter(|item| item.role == Role::Field) {
            if let Some(after) = self.map.items.after(&before) {
                let key = (before.file.path.clone(), before.parent, after.file.path.clone(), after.parent);
                groups.entry(key).or_default().push(after);
            }
        }
        let neighbours = groups.values().flat_map(|fields| fields.iter().tuple_windows());
        for (first, second) in neighbours.filter(|(first, second)| second.span.start < first.span.start) {
            let other = self.after.at_item(first).location;
            let reason = format!(
                "{} now comes before the {} at {other}, and the order of fields matters",
                second.describe(),
                first.kind
            );
            self.refuse(self.after.at_item(second), reason);
        }
    }
}
