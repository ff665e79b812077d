//! The traits and methods of the standard library and of common crates.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::library::is_standard_crate;
use crate::prover::words::{fits_any, is_among};

pub const FMT_WRITE: &str = "std::fmt::Write";
pub const IO_READ: &str = "std::io::Read";
pub const IO_WRITE: &str = "std::io::Write";

/// A row has a trait's path, without the modules that do not tell it from a namesake, and then its members.
const TRAITS: [&str; 2] = [include_str!("tables/standard_traits.txt"), TRAITS_OF_CRATES];

/// Any other trait from outside may have any method. A member that ends in `*` stands for all that start so.
const TRAITS_OF_CRATES: &str = "\
anyhow::Context context with_context
chrono::TimeZone datetime_from_str from_local_* from_offset from_utc_* iso* offset_from_* timestamp* with_ymd_and_hms ymd* yo yo_opt
clap::Args augment_* group_id
clap::CommandFactory command*
clap::FromArgMatches from_arg_matches* update_from_arg_matches*
clap::Parser parse* try_parse* try_update_from update_from
clap::Subcommand augment_* has_subcommand
clap::ValueEnum from_str to_possible_value value_variants
color_eyre::Help error note section suggestion suppress_backtrace warning with_error with_note with_se* with_su* with_warning
color_eyre::Section error note section suggestion suppress_backtrace warning with_error with_note with_se* with_su* with_warning
eyre::Context context with_context wrap_err*
eyre::WrapErr context with_context wrap_err*
itertools::Itertools all_equal* all_unique* array_comb* array_windows at_most_one batching cartesian_product chunk_by \
    chunks circular_* coalesce collect_array collect_tuple collect_vec combinations* concat contains counts* dedup* \
    dropping* duplicates* exactly_one filter_map_ok filter_ok find_or_first find_or_last find_position flatten_ok fold1 \
    fold_* foreach format format_with get group_by interleave* intersperse* into_group* join k_* kmerge* map_into map_ok \
    map_results max_set* merge merge_by merge_join_by min_set* minmax* multi_cartesian_product multipeek multiunzip \
    next_array next_tuple pad_using partition_map partition_result peeking_* permutations position_max* position_min* \
    positions powerset process_results product1 set_from sorted sorted_by* sorted_unstable* step sum1 tail take_while_* \
    tee tree_fold1 tree_reduce try_collect try_len tuple_* tuples unique unique_by* update while_some with_position zip_*
pollster::FutureExt block_on
quote::ToTokens into_token* to_token*
serde::Deserialize deserialize*
serde::DeserializeOwned
serde::Deserializer deserialize_* is_human_readable
serde::Error custom duplicate_field invalid_* missing_field source unknown_*
serde::IntoDeserializer into_deserializer
serde::Serialize serialize
serde::EnumAccess variant*
serde::MapAccess next_entry* next_key* next_value* size_hint
serde::SeqAccess next_element* size_hint
serde::SerializeMap end serialize_entry serialize_key serialize_value
serde::SerializeSeq end serialize_element
serde::SerializeStruct end serialize_field skip_field
serde::SerializeTuple end serialize_element
serde::VariantAccess newtype_variant* struct_variant tuple_variant unit_variant
serde::Serializer collect_* is_human_readable serialize_*
serde::Visitor expecting visit_*
syn::Spanned span
thiserror::Error
tracing::Instrument in_current_span instrument
unicode_width::UnicodeWidthChar width*
unicode_width::UnicodeWidthStr width*";

static BY_NAME: LazyLock<FxHashMap<&str, Vec<KnownTrait>>> = LazyLock::new(|| {
    let named = all_traits().map(|known| (known.path.rsplit("::").next().unwrap_or_default(), known));
    named.into_group_map().into_iter().collect()
});
static STANDARD_METHODS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("tables/standard_methods.txt").split_whitespace().collect());

#[derive(Clone, Copy)]
pub struct KnownTrait {
    pub path: &'static str,
    members: &'static str,
}

impl KnownTrait {
    pub fn has(self, member: &str) -> bool {
        fits_any(self.members, member)
    }

    pub fn is_write(self) -> bool {
        matches!(self.path, FMT_WRITE | IO_WRITE)
    }

    /// Whether it gives other types many of the methods that standard ones have, as `Itertools` does.
    pub fn imitates_the_standard(self) -> bool {
        self.path.ends_with("::Itertools")
    }
}

fn all_traits() -> impl Iterator<Item = KnownTrait> {
    TRAITS.into_iter().flat_map(str::lines).map(|row| {
        let (path, members) = row.split_once(' ').unwrap_or((row, ""));
        KnownTrait { path, members }
    })
}

/// Of the path of something from outside, which may have a version after it.
pub fn crate_in(path: &str) -> &str {
    path.split([':', ' ']).next().unwrap_or_default()
}

pub fn without_version(path: &str) -> String {
    let rest = path.rsplit_once(')').map_or(path, |(_, rest)| rest);
    format!("{}{}", crate_in(path), rest.find("::").and_then(|at| rest.get(at..)).unwrap_or_default())
}

/// A crate of procedural macros can export nothing else.
pub fn is_a_derive_macro(path: &str) -> bool {
    crate_in(path).ends_with("_derive")
}

pub fn is_standard(path: &str) -> bool {
    is_standard_crate(crate_in(path))
}

/// A crate's parts, such as `futures_util`, count as the crate.
fn is_under(known: KnownTrait, path: &str) -> bool {
    if is_standard(known.path) {
        is_standard(path) && known.path.split("::").nth(1) == path.split("::").nth(1)
    } else {
        crate_in(path).split('_').next() == crate_in(known.path).split('_').next()
    }
}

pub fn known_trait(path: &str) -> Option<KnownTrait> {
    BY_NAME.get(path.rsplit("::").next()?)?.iter().copied().find(|known| is_under(*known, path))
}

pub fn names_a_known_trait(word: &str) -> bool {
    BY_NAME.contains_key(word)
}

/// Those that a glob of a module from outside may bring.
pub fn traits_under(module: &str) -> impl Iterator<Item = KnownTrait> {
    all_traits().filter(move |known| is_under(*known, module))
}

pub fn is_standard_method(word: &str) -> bool {
    STANDARD_METHODS.contains(word)
}

/// Whether a type from outside is known to get this member without the trait.
pub fn does_without(of_type: &str, known: KnownTrait, member: &str) -> bool {
    let name = of_type.rsplit("::").next().unwrap_or_default();
    match (is_standard(of_type), name) {
        (true, "Formatter") => known.is_write(),
        (true, "str" | "String") => {
            known.path == IO_WRITE || is_among("lines split bytes chars as_bytes", member)
        }
        (true, _) => known.path == FMT_WRITE && name != "OsString",
        (false, _) => crate_in(of_type) == "anyhow" && member == "context",
    }
}

/// These come before any trait's.
pub fn is_a_method_of_str(of_type: &str, member: &str) -> bool {
    of_type == "std::str" && is_among("as_bytes bytes chars is_empty len lines split trim", member)
}

/// Their names.
pub fn known_traits_with(member: &str) -> impl Iterator<Item = &'static str> {
    all_traits().filter(move |known| known.has(member)).filter_map(|known| known.path.rsplit("::").next())
}

/// Whether a standard type with type arguments has none of their members.
pub fn is_a_container(name: &str) -> bool {
    is_among(
        "BTreeMap BTreeSet BinaryHeap Cell HashMap HashSet Mutex Option RefCell Result RwLock Vec VecDeque",
        name,
    )
}

pub fn is_a_pointer(name: &str) -> bool {
    is_among("Arc Box Rc", name)
}

/// Whether a standard method of this name gives an iterator, whichever type it is called on.
pub fn gives_an_iterator(method: &str) -> bool {
    is_among(
        "chain chars cloned copied filter filter_map flat_map into_iter iter keys lines map rev skip take values",
        method,
    )
}
