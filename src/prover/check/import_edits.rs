//! How findings and later checks refer to an import.

use super::world::excerpt;
use crate::prover::model::{Fact, Form, ImportRef};

/// An import that a file or moved code had, and the one that it has now.
pub(super) type Carried = (ImportRef, ImportRef);

pub(super) fn describe(import: &ImportRef) -> String {
    let qualities = import
        .exposure
        .iter()
        .map(|exposure| exposure.text.clone())
        .chain(import.conditions.iter().map(Fact::to_string));
    let qualities: String =
        qualities.map(|text| format!(" with `{}`", excerpt(text.trim_matches('`').as_bytes()))).collect();
    let subject = match import.form {
        Form::Named => format!("the import of `{}`", import.name),
        Form::Module => format!("the import of `{}`", import.source),
        Form::Glob => format!("the glob import of `{}`", import.source),
        Form::Export => format!("the export of `{}`", import.name),
        Form::Include => format!("the include of `{}`", import.source),
        Form::Declaration => format!("the declaration of module `{}`", import.name),
        Form::Directive | Form::Comment | Form::Attribute | Form::ExportList | Form::Identity => {
            format!("`{}`", excerpt(import.source.as_bytes()))
        }
    };
    subject + &qualities
}
