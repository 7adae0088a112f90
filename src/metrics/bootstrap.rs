//! Percentile intervals and a paired test, from resampling contracts.
//!
//! A contract is drawn with all of its runs and classes, since those are not independent.

use rand::{
    SeedableRng,
    distr::{Distribution, Uniform},
};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use strum::{EnumCount, VariantArray};

use super::{Average, Confusion, Interval, Metric, Outcome, Rates, Sheet, Summary};

/// Samples are tallied this many at a time, so that one pass over the sheet serves them all.
const LANES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bootstrap {
    pub samples: usize,
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { samples: 10_000, seed: 0 }
    }
}

/// For each sample, the rates of every line of its summary.
pub struct Resamples(Vec<Vec<Rates>>);

/// One system against another, on the pairs that both are scored on.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub average: Average,
    pub metric: Metric,
    pub contracts: usize,
    pub first: f64,
    pub second: f64,
    /// Of the first less the second.
    pub interval: Interval,
    /// Two-sided: how often the difference lands on its rarer side of zero, doubled.
    pub p: f64,
}

impl Bootstrap {
    /// Sheets that count the same contracts get the same draws.
    pub fn resample(self, sheet: &Sheet) -> Resamples {
        let rows = sheet.rows().zip(sheet.counted());
        let rows: Vec<_> = rows.filter_map(|(row, counted)| counted.then_some(row)).collect();
        let whole = sheet.tally();
        let blocks = (0..self.samples.div_ceil(LANES)).into_par_iter();
        let mut samples: Vec<_> = blocks
            .flat_map_iter(|block| tally(sheet, &whole, &rows, &self.draw(block, rows.len())))
            .collect();
        samples.truncate(self.samples);
        Resamples(samples)
    }

    /// Both sheets are over the same contracts and classes. What is undefined is left out.
    pub fn compare(self, sheets: [&Sheet; 2], figures: &[(Average, Metric)]) -> Vec<Difference> {
        let sheets = [sheets[0].shared_with(sheets[1]), sheets[1].shared_with(sheets[0])];
        let contracts = sheets[0].counted().filter(|&counted| counted).count();
        let summaries = sheets.each_ref().map(Sheet::summary);
        let [firsts, seconds] = sheets.each_ref().map(|sheet| self.resample(sheet));
        let difference = |&(average, metric): &(Average, Metric)| {
            let [first, second] = summaries.each_ref().map(|s| s.average(average).rates[metric]);
            let line = summaries[0].classes.len() + average as usize;
            let pairs = firsts.values(line, metric).zip(seconds.values(line, metric));
            let gaps: Vec<f64> = pairs.filter_map(|(a, b)| Some(a? - b?)).collect();
            let below = gaps.iter().filter(|&&gap| gap <= 0.0).count();
            let above = gaps.iter().filter(|&&gap| gap >= 0.0).count();
            let p = (2.0 * (1 + below.min(above)) as f64 / (1 + gaps.len()) as f64).min(1.0);
            let (first, second, interval) = (first?, second?, percentiles(gaps)?);
            Some(Difference { average, metric, contracts, first, second, interval, p })
        };
        figures.iter().filter_map(difference).collect()
    }

    /// How often each contract is drawn in each sample of a block, whichever thread takes it.
    fn draw(self, block: usize, contracts: usize) -> Vec<[u32; LANES]> {
        let mut draws = vec![[0; LANES]; contracts];
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(block as u64);
        if let Ok(any) = Uniform::new(0, contracts as u32) {
            for _ in 0..contracts {
                (0..LANES).for_each(|lane| draws[any.sample(&mut random) as usize][lane] += 1);
            }
        }
        draws
    }
}

fn tally(
    sheet: &Sheet,
    whole: &[Confusion],
    rows: &[&[Option<Outcome>]],
    draws: &[[u32; LANES]],
) -> Vec<Vec<Rates>> {
    let mut counts = vec![[[0; LANES]; Outcome::COUNT]; sheet.width()];
    for (row, times) in rows.iter().zip(draws) {
        for (counts, cell) in counts.iter_mut().zip(*row) {
            if let Some(outcome) = *cell {
                let lanes = counts[outcome as usize].iter_mut().zip(times);
                lanes.for_each(|(count, times)| *count += times);
            }
        }
    }
    let sample = |lane: usize| {
        let confusion = |counts: &[[u32; LANES]; Outcome::COUNT]| {
            let mut confusion = Confusion::default();
            Outcome::VARIANTS.iter().for_each(|&o| confusion.add(o, counts[o as usize][lane]));
            confusion
        };
        let tally: Vec<_> = counts.iter().map(confusion).collect();
        Summary::of_sample(&tally, whole, sheet.columns()).lines().map(|line| line.rates).collect()
    };
    (0..LANES).map(sample).collect()
}

impl Resamples {
    /// The 95% interval. `line` counts through [`Summary::lines`].
    pub fn interval(&self, line: usize, metric: Metric) -> Option<Interval> {
        percentiles(self.values(line, metric).flatten().collect())
    }

    fn values(&self, line: usize, metric: Metric) -> impl Iterator<Item = Option<f64>> {
        self.0.iter().map(move |sample| sample[line][metric])
    }
}

/// The 2.5th and 97.5th, interpolated as NumPy does by default.
fn percentiles(mut values: Vec<f64>) -> Option<Interval> {
    let last = values.len().checked_sub(1)?;
    values.sort_unstable_by(f64::total_cmp);
    let at = |share: f64| {
        let place = share * last as f64;
        let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
        below + (above - below) * place.fract()
    };
    Some(Interval { low: at(0.025), high: at(0.975) })
}
