//! The comments and docstrings that more than people read.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::bases::{Base, Descent};
use crate::prover::front::objects::{Objects, Sight, Target};
use crate::prover::front::python::directives::governs_its_line;
use crate::prover::front::python::origins::frameworks::SCHEMA_MAKERS;
use crate::prover::front::python::source_text;
use crate::prover::model::{ItemRef, Span};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Likelihood;
use crate::prover::words::has_word;
use crate::text;

pub fn reader_of(objects: &Objects, item: &ItemRef, span: &Span) -> Option<String> {
    static FOR_A_TOOL: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?-u)^#\s*(type:|%%|In\[|doctest:|///|\[(START|END) )|coding[:=]|\\\r?$")
    });
    static EXAMPLE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?m-u)>>>|\.\. (test\w+|doctest|plot)::"));
    let (file, text) = (&item.file, item.file.text(span.clone()));
    if ["open(__file__", "(__file__).read_", "(__file__).open("].iter().any(|it| file.source.contains_str(it))
    {
        return Some("its own file".to_owned());
    }
    if let Some(place) = source_text::reader_of(objects, item, span) {
        return Some(format!("the code at {place}"));
    }
    if !text.starts_with(b"#") {
        return EXAMPLE
            .is_match(text)
            .then(|| "doctest".to_owned())
            .or_else(|| reader_of_docstring(objects, item, span));
    }
    let is_in_a_script_block = || {
        let before = file.text(0..span.start);
        before
            .rfind("# /// ")
            .is_some_and(|start| !before.get(start..).unwrap_or_default().lines().any(|it| it == b"# ///"))
    };
    (FOR_A_TOOL.is_match(text) || governs_its_line(text) || is_in_a_script_block())
        .then(|| "a tool".to_owned())
}

fn reader_of_docstring(objects: &Objects, item: &ItemRef, span: &Span) -> Option<String> {
    let (file, sketch) = (&item.file, objects.sketch(&item.file));
    let function = sketch
        .functions
        .range(..span.start)
        .rfind(|(_, it)| it.span.contains(&span.start))
        .map(|(at, _)| *at);
    let class =
        sketch.classes.range(..span.start).rfind(|(_, it)| it.span.contains(&span.start)).map(|(at, _)| *at);
    let can_be_read = || ["__doc__", "getdoc"].iter().any(|sign| objects.is_anywhere(sign));
    let by_code = |target: Target| {
        let probed = can_be_read().then(|| objects.probed_itself(&target, &[Sight::Docstring])).flatten();
        probed
            .map(|place| format!("the code at {place}"))
            .or_else(|| objects.loose(&target).and_then(|_| objects.handed_out(&target, Likelihood::Surely)))
    };
    let by_class = || {
        let class = objects.class(file, class?)?;
        let descent = Descent::of_class(objects, &class);
        let instances = Target::Objects(descent.kin.clone());
        let is_in_a_schema =
            || descent.record().is_some() && SCHEMA_MAKERS.iter().any(|it| objects.is_anywhere(it));
        let is_derived = descent.tie().is_some()
            || descent.base(Base::Library).is_some()
            || (function < Some(class.span.start) && is_in_a_schema());
        let classes = Target::Classes(descent.kin);
        if is_derived {
            Some(format!("a base or a decorator of `{}`", class.word))
        } else if function > Some(class.span.start) {
            // A method that is not named is found through its object or its class.
            let finders = [Sight::Fields, Sight::Members, Sight::Lookup];
            [instances, classes].iter().filter(|_| can_be_read()).find_map(|target| {
                let by_a_helper = || finders.iter().find_map(|it| objects.probed_where_given(target, *it));
                objects.probed(target, &finders, Likelihood::Surely).or_else(by_a_helper)
            })
        } else {
            let by_an_object = || objects.probed(&instances, &[Sight::Docstring], Likelihood::Perhaps);
            can_be_read().then(by_an_object).flatten().or_else(|| by_code(classes))
        }
    };
    match function.filter(|_| function > class).and_then(|start| objects.function(file, start)) {
        Some(function) => (objects.opaque_decorator(file, &function.decorators))
            .or_else(|| has_word(&file.source, "ply").then(|| "PLY".to_owned()))
            .or_else(|| {
                let is_shown = function.word.starts_with("test") && objects.is_anywhere("shortDescription");
                is_shown.then(|| "`shortDescription`".to_owned())
            })
            .or_else(|| {
                (function.word.starts_with("do_") && objects.is_anywhere("Cmd"))
                    .then(|| "`cmd.Cmd`".to_owned())
            })
            .or_else(|| function.owner.and_then(|_| by_class()))
            .or_else(|| by_code(Target::Function(function))),
        None if class.is_some() => by_class(),
        None => {
            let name = objects.resolver.module(&file.path).name;
            let side = objects.spellers.side;
            let may_have_it = |path: &TreePath| {
                side.spells(path, name.rsplit('.').next().unwrap_or_default())
                    || side.bytes(path).is_some_and(|it| says!(&it, r#"(?-u)import __main__|\[["']__main__"#))
                    || objects.dialect.loaders.iter().any(|sign| objects.containing(sign).contains(path))
            };
            let is_read = file.source.contains_str("__doc__")
                || ["__doc__", "getdoc"].iter().any(|sign| objects.containing(sign).iter().any(may_have_it));
            is_read.then(|| "`__doc__`".to_owned())
        }
    }
}
