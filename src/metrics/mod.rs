//! Pure arithmetic: confusion counts, the papers' averages, intervals and agreement.

mod agreement;
mod bootstrap;
mod confusion;
mod sheet;
mod summary;

pub use agreement::{Agreement, Consistency, Interval, wilson};
pub use bootstrap::{Bootstrap, Difference, Resamples};
pub use confusion::{Confusion, Metric, Outcome, Quadrant, Rates};
pub use sheet::Sheet;
pub use summary::{Average, Line, Summary};

/// `None` for 0/0.
fn ratio(part: u32, whole: u32) -> Option<f64> {
    (whole > 0).then(|| f64::from(part) / f64::from(whole))
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    weighted_mean(values.into_iter().map(|value| (value, 1.0)))
}

fn weighted_mean(values: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let add = |(sum, total), (value, weight)| (sum + value * weight, total + weight);
    let (sum, total) = values.into_iter().fold((0.0, 0.0), add);
    (total > 0.0).then(|| sum / total)
}
