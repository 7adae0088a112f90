//! The training loss, step by step.

use std::{fmt::Write, path::Path};

use anyhow::Result;
use serde::Serialize;

use crate::host::files;

const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub step: u64,
    pub loss: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    pub points: Vec<Point>,
    /// How much of the training is over, from 0 to 1.
    pub done: f64,
}

impl Curve {
    /// The mean loss of the first tenth of the steps, and of the last.
    pub fn ends(&self) -> Option<(f64, f64)> {
        let tenth = self.points.len().div_ceil(10).max(1);
        Some((mean(self.points.chunks(tenth).next()?), mean(self.points.rchunks(tenth).next()?)))
    }

    /// One line, at most `width` wide.
    pub fn sparkline(&self, width: usize) -> String {
        self.bars(width, 1).0.concat()
    }

    /// With its axes. Each column is the mean of its steps.
    pub fn plot(&self, width: usize, height: usize) -> String {
        let Some(last) = self.points.last() else { return String::new() };
        let (rows, top) = self.bars(width, height);
        let mut plot = String::new();
        for (at, row) in rows.iter().enumerate() {
            let label = if at == 0 { format!("{top:.2}") } else { String::new() };
            let _ = writeln!(plot, "{label:>6} │{}", row.trim_end());
        }
        let axis = "─".repeat(self.points.len().min(width));
        plot + &format!("{:>6} └{axis} step {}", 0, last.step)
    }

    pub fn write_csv(&self, path: &Path) -> Result<()> {
        files::write(path, |out| {
            let mut csv = csv::Writer::from_writer(out);
            self.points.iter().try_for_each(|point| csv.serialize(point))?;
            Ok(csv.flush()?)
        })
    }

    /// The rows from the top, and the loss that the top stands for.
    fn bars(&self, width: usize, height: usize) -> (Vec<String>, f64) {
        let (all, width) = (self.points.len(), self.points.len().min(width));
        let column = |at: usize| mean(&self.points[at * all / width..(at + 1) * all / width]);
        let columns: Vec<f64> = (0..width).map(column).collect();
        let top = columns.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let row = |row: usize| {
            let eighths = |loss: f64| ((loss / top * (8 * height) as f64).round() as usize).max(1);
            columns
                .iter()
                .map(|&loss| BLOCKS[eighths(loss).saturating_sub(8 * row).min(8)])
                .collect()
        };
        ((0..height).rev().map(row).collect(), top)
    }
}

fn mean(points: &[Point]) -> f64 {
    points.iter().map(|point| point.loss).sum::<f64>() / points.len() as f64
}
