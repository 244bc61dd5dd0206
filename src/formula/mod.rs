//! Typed formulas: text becomes a syntax tree, the tree joins one shared expression graph, and a tape evaluates it.

mod calculus;
mod function;
mod graph;
mod lexer;
mod lower;
mod mathml;
mod parser;
mod scope;
mod tape;

pub use function::{Binary, Operation, Unary};
pub use graph::{AXIS_NAMES, Graph, Id, Jet, Node, Order, TIME, Uses};
pub use mathml::typeset;
pub use scope::Scope;
pub use tape::{BLOCK, Block, Columns, Tape};
