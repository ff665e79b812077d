//! JavaScript and TypeScript, with JSX: four dialects, and one set of rules.

mod ambient;
mod checking;
mod conditions;
mod constructs;
mod declarations;
mod effects;
mod erasure;
mod faults;
mod formatting;
mod function_text;
mod handling;
mod jsdoc;
mod linkage;
mod loaders;
mod lookup;
mod mentions;
mod module;
mod needs;
mod outliner;
mod parsing;
mod reloading;
mod renaming;
mod resolver;
mod respelling;
mod rough;
mod runners;
mod summary;
mod syntax;
mod taken;
mod tape;
mod testing;
mod tokens;
mod units;

use oxc_span::SourceType;

use self::outliner::outline;
use self::summary::summarise;
use crate::prover::model::{
    Conduct, Family, Mention, Naming, Overrides, PassingOn, Privacy, Profile, Reference, Rehoming, Unit,
};
use crate::prover::paths;
use crate::prover::resolve::Language;

pub static LANGUAGE: Language = Language {
    profiles: &[&JAVASCRIPT, &DECLARATIONS, &TYPESCRIPT, &TSX],
    resolver: |side, changed| Box::new(resolver::JavaScriptResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const JAVASCRIPT: Profile = Profile {
    name: "JavaScript",
    family: Family::JavaScript,
    endings: &["js", "jsx", "mjs", "cjs"],
    kin: &["vue", "svelte", "astro", "mdx"],
    interpreter: Some("node"),
    outline: |source| outline(source, SourceType::jsx()),
    formatted: respelling::pieces,
    extraction: Some(&constructs::EXTRACTION),
    summarise: |source| summarise(source, SourceType::jsx()),
    reads_alike: |_, _| true,
    is_index: |path| paths::stem(path) == "index",
    is_entry_point: |path| path.contains(".test.") || path.contains(".spec."),
    reveals_place,
    may_be_supplied: |_| false,
    separator: ".",
    has_dotted_names: false,
    names_files_after_types: false,
    hides_values_with_their_type: false,
    unit: Unit::File,
    naming: Naming::ByImport,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Anywhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::All,
    headers: None,
    embeds_files: true,
    start_up: effects::START_UP,
    lets_others_assign: true,
    has_detachable_methods: true,
    may_be_absent: |package| (effects::START_UP.conduct)(package) == Conduct::Foreign,
    is_not_everywhere: |_| false,
};

const DECLARATIONS: Profile = Profile {
    name: "TypeScript declarations",
    endings: &["d.ts", "d.mts", "d.cts"],
    outline: |source| outline(source, SourceType::d_ts()),
    summarise: |source| summarise(source, SourceType::d_ts()),
    ..JAVASCRIPT
};

const TYPESCRIPT: Profile = Profile {
    name: "TypeScript",
    endings: &["ts", "mts", "cts"],
    outline: |source| outline(source, SourceType::ts()),
    summarise: |source| summarise(source, SourceType::ts()),
    ..JAVASCRIPT
};

const TSX: Profile = Profile {
    name: "TSX",
    endings: &["tsx"],
    outline: |source| outline(source, SourceType::tsx()),
    summarise: |source| summarise(source, SourceType::tsx()),
    ..JAVASCRIPT
};

fn reveals_place(used: &Reference) -> bool {
    match used.mention {
        Mention::OwnPlace => true,
        Mention::Name => {
            matches!(used.first(), "__dirname" | "__filename" | "module" | "exports" | "require" | "eval")
        }
        _ => false,
    }
}
