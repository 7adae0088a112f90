//! The papers' averages. Each is computed per run, and then averaged over runs.

use strum::{Display, EnumCount, EnumIter, VariantArray};

use super::{Confusion, Metric, Quadrant, Rates, mean, weighted_mean};

/// A way to make one figure of all classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, EnumIter, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Average {
    /// The mean over the classes that have a counted pair.
    Macro,
    /// From the pooled counts.
    Micro,
    /// The mean weighted by each class's positive pairs.
    Weighted,
    /// "Any vulnerability at all", once for each contract.
    Binary,
}

/// A row of a table: means over the runs that have a counted pair.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub rates: Rates,
    /// The sample standard deviation over runs. It takes two.
    pub f1_std: Option<f64>,
    /// The counts of all those runs together.
    pub total: Confusion,
    pub runs: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub classes: Vec<Line>,
    /// In the order of [`Average`].
    pub averages: [Line; Average::COUNT],
}

impl Line {
    /// The mean over runs.
    pub fn count(&self, quadrant: Quadrant) -> Option<f64> {
        self.total.known_count(quadrant).map(|total| self.per_run(total))
    }

    pub fn per_run(&self, total: u32) -> f64 {
        f64::from(total) / self.runs.max(1) as f64
    }

    fn over_runs(runs: impl Iterator<Item = (Confusion, Rates)>) -> Self {
        let runs: Vec<_> = runs.filter(|(counts, _)| counts.pairs() > 0).collect();
        let of = |metric: Metric| runs.iter().filter_map(move |(_, rates)| rates[metric]);
        let rates = Rates::from_fn(|metric| mean(of(metric)));
        let n = of(Metric::F1).count();
        let f1_std = rates[Metric::F1].filter(|_| n > 1).map(|mean| {
            (of(Metric::F1).map(|f1| (f1 - mean).powi(2)).sum::<f64>() / (n - 1) as f64).sqrt()
        });
        Self { rates, f1_std, total: runs.iter().map(|(counts, _)| counts).sum(), runs: runs.len() }
    }
}

impl Summary {
    /// `tally` holds run after run, each with its classes and then the binary question.
    pub(super) fn of(tally: &[Confusion], columns: usize) -> Self {
        let cells: Vec<_> = tally.iter().map(|counts| (*counts, counts.table_rates())).collect();
        Self::of_cells(&cells, columns)
    }

    /// A sample of the contracts that made `whole`. One that misses all the positives of a class
    /// says nothing of how well they are found: a 0 there would pull the interval off its estimate.
    pub(super) fn of_sample(tally: &[Confusion], whole: &[Confusion], columns: usize) -> Self {
        let negatives = |counts: &Confusion| counts.pairs() - counts.support();
        let cell = |(counts, whole): (&Confusion, &Confusion)| {
            let has_positives = counts.support() > 0 || whole.support() == 0;
            let has_negatives = negatives(counts) > 0 || negatives(whole) == 0;
            let holds = |metric| match metric {
                Metric::Precision | Metric::Recall | Metric::F1 => has_positives,
                Metric::Specificity | Metric::Fpr => has_negatives,
                Metric::YoudenJ => has_positives && has_negatives,
                Metric::Accuracy => true,
            };
            let rates = counts.table_rates();
            (*counts, Rates::from_fn(|metric| rates[metric].filter(|_| holds(metric))))
        };
        Self::of_cells(&Vec::from_iter(tally.iter().zip(whole).map(cell)), columns)
    }

    fn of_cells(cells: &[(Confusion, Rates)], columns: usize) -> Self {
        let runs = || cells.chunks(columns);
        let class = |class: usize| Line::over_runs(runs().map(|run| run[class]));
        let average = |at: usize| Line::over_runs(runs().map(|run| Average::VARIANTS[at].of(run)));
        Self {
            classes: (0..columns - 1).map(class).collect(),
            averages: std::array::from_fn(average),
        }
    }

    pub fn average(&self, average: Average) -> &Line {
        &self.averages[average as usize]
    }

    /// The classes, then the averages.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.classes.iter().chain(&self.averages)
    }
}

impl Average {
    /// As a row of a table.
    pub fn name(self) -> &'static str {
        ["Macro average", "Micro average", "Weighted average", "Any vulnerability"][self as usize]
    }

    fn of(self, run: &[(Confusion, Rates)]) -> (Confusion, Rates) {
        let (classes, binary) = run.split_at(run.len() - 1);
        let pooled: Confusion = classes.iter().map(|(counts, _)| counts).sum();
        let by = |weight: fn(&Confusion) -> u32, metric: Metric| {
            let weighed = |(counts, rates): &(Confusion, Rates)| {
                Some((rates[metric]?, f64::from(weight(counts))))
            };
            weighted_mean(classes.iter().filter_map(weighed))
        };
        let rates = match self {
            Self::Binary => return binary[0],
            Self::Micro => pooled.table_rates(),
            Self::Macro => Rates::from_fn(|metric| by(|_| 1, metric)),
            Self::Weighted => Rates::from_fn(|metric| {
                by(Confusion::support, metric).or(pooled.is_reviewed().then_some(0.0))
            }),
        };
        (pooled, rates)
    }
}
