//! Keeps a defect in the prover, or in a parser, to the commit that met it.

use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, PoisonError};

/// Where the first panic since the last fault was. It may be on any of a commit's threads.
static PLACE: Mutex<Option<String>> = Mutex::new(None);

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

pub struct Fault(String);

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the prover failed at {}; please report this, with the commit", self.0)
    }
}

pub fn contained<R>(work: impl FnOnce() -> R) -> Result<R, Fault> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            PLACE.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(place);
            if !IS_CONTAINED.get() {
                usual(panic);
            }
        }));
    });
    let outer = IS_CONTAINED.replace(true);
    // What the commits share holds only finished values, so the next commit finds it whole.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(outer);
    outcome
        .map_err(|_| Fault(PLACE.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default()))
}

#[cfg(test)]
#[test]
fn a_panic_is_a_fault_and_the_run_goes_on() {
    let said = contained(|| assert_eq!(contained(|| 1).ok(), None)).err().map(|fault| fault.to_string());
    assert!(said.is_some_and(|said| said.contains("fault.rs") && said.contains("please report")));
    assert_eq!(contained(|| 2).ok(), Some(2));
}
