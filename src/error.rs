//! The one error that bad input produces.

use serde::Serialize;
use std::ops::Range;

/// What is wrong with a problem, its settings or a file, and where.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{path}: {message}")]
pub struct ProblemError {
    /// The place in the input, such as `equations[0]` or `fields.K.variance`.
    pub path: String,
    /// For a formula, the characters at fault: start inclusive, end exclusive.
    pub span: Option<[usize; 2]>,
    /// What is wrong and what to do about it.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, ProblemError>;

impl ProblemError {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), span: None, message: message.into() }
    }

    /// An error inside a formula. The caller that knows the formula's place adds it with [`Self::at`].
    pub(crate) fn spanning(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self { path: String::new(), span: Some([span.start, span.end]), message: message.into() }
    }

    pub(crate) fn at(self, path: &str) -> Self {
        Self { path: path.into(), ..self }
    }
}

/// Returns a [`ProblemError`] at `path`, with a formatted message, unless the test holds.
macro_rules! require {
    ($test:expr, $path:expr, $($message:tt)+) => {
        let holds: bool = $test;
        if !holds {
            return Err($crate::error::ProblemError::new($path, format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(crate) fn require_bytes(bytes: usize, limit: usize, path: &str) -> Result<()> {
    require!(
        bytes <= limit,
        path,
        "This has {} MB, and the limit is {} MB.",
        bytes.div_ceil(1_000_000),
        limit / 1_000_000
    );
    Ok(())
}

/// The candidate that is spelt most like `word`, with its edit distance.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let word = word.to_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_lowercase());
    candidates.into_iter().map(|candidate| (candidate, distance(candidate))).min_by_key(|&(_, distance)| distance)
}
