//! The text of a definition, which it must keep if `inspect.getsource` may get it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::prover::front::objects::{Objects, Sight, Target};
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Binding, File, ItemRef, Span};
use crate::prover::resolve::Likelihood;

pub fn need_of(item: &ItemRef) -> Binding {
    Binding::within_reach(PythonFact::SourceText(FxBuildHasher.hash_one(item.bytes())), true)
}

/// The file whose code may ask for the text of the whole module.
pub fn reader_of_module(objects: &Objects, file: &File) -> Option<String> {
    let call = format!("getsource({})", file.profile.short_name(&file.path));
    objects.is_anywhere("getsource").then(|| Some(objects.containing(&call).first()?.to_string()))?
}

/// Where code may ask for the text of the module, or of a function or class that has some of `span`.
pub fn reader_of(objects: &Objects, item: &ItemRef, span: &Span) -> Option<String> {
    objects.is_anywhere("getsource").then_some(())?;
    let (file, sketch) = (&item.file, objects.sketch(&item.file));
    let overlaps = |own: &Span| own.start < span.end && span.start < own.end;
    let functions = sketch.functions.iter().filter(|(_, own)| overlaps(&own.span));
    let functions = functions.filter_map(|(start, _)| objects.function(file, *start)).map(Target::Function);
    let classes = objects.classes_in(file).into_iter().filter(|class| overlaps(&class.span));
    let mut targets = functions.chain(classes.map(|class| Target::Classes(vec![class])));
    reader_of_module(objects, file)
        .or_else(|| targets.find_map(|target| objects.probed(&target, &[Sight::Source], Likelihood::Surely)))
}
