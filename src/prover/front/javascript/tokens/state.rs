//! What is known while the tokens of one file are written.

use oxc_ast::AstType;
use oxc_semantic::NodeId;
use rustc_hash::FxHashMap;

use crate::prover::front::javascript::tape::Tape;
use crate::prover::model::{Reference, Span, SymbolId, Timing};

pub struct Tokens {
    pub tape: Tape,
    /// Where the name of a function expression stands that is read as a declaration.
    pub own_name: Option<usize>,
    pub(super) locals: FxHashMap<oxc_semantic::SymbolId, SymbolId>,
    pub(super) kind_names: FxHashMap<AstType, String>,
    /// When the innermost class is evaluated, and with it the decorators of its members' parameters.
    pub(super) class_timing: Timing,
    /// How many functions are around the node being written, and around the innermost class.
    pub(super) depth: u8,
    pub(super) class_depth: u8,
    /// Which of its item's references each callee is.
    pub(super) callees: FxHashMap<NodeId, u32>,
    /// The references of a load whose specifier is still to come.
    pub(super) pending: Option<Pending>,
}

pub(super) struct Pending {
    /// Of the specifier.
    pub span: Span,
    pub references: Vec<Reference>,
    /// The call whose value is the module.
    pub call: Option<NodeId>,
}

impl Tokens {
    pub fn new(tape: Tape) -> Self {
        let (own_name, locals, kind_names, depth, class_depth, callees, pending) = Default::default();
        let class_timing = Timing::Load;
        Self { tape, own_name, locals, kind_names, class_timing, depth, class_depth, callees, pending }
    }
}
