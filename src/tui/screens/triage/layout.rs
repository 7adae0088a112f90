//! Where the panes stand, at any size.

use ratatui::layout::{
    Constraint::{Fill, Length, Percentage},
    Layout, Position, Rect,
};

use crate::tui::canvas::{columns, rows};

/// From this width on, all five panes show at once.
const WIDE: u16 = 120;

/// In the order that the focus goes round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    Contracts,
    #[default]
    Findings,
    Code,
    Detail,
    Answer,
}

impl Pane {
    const ALL: [Self; 5] =
        [Self::Contracts, Self::Findings, Self::Code, Self::Detail, Self::Answer];

    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    pub fn previous(self) -> Self {
        Self::ALL[(self as usize + Self::ALL.len() - 1) % Self::ALL.len()]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// From the top down, since a pane's title lies on the border of the one above.
    pub panes: Vec<(Pane, Rect)>,
    pub footer: Rect,
}

impl Plan {
    /// A narrow screen has room beside the code for the contracts or the answer, not both.
    pub fn new(area: Rect, focus: Pane, zoomed: bool, has_answers: bool) -> Self {
        let footer = if area.height >= 14 { 2 } else { 0 };
        let [body, footer] = Layout::vertical([Fill(1), Length(footer)]).areas(area);
        let lower = (body.height / 3).clamp(9, 18);
        let panes = if zoomed || body.width < 56 || body.height < 12 {
            vec![(focus, body)]
        } else if body.width >= WIDE {
            let [contracts, rest] =
                columns(body, [Length((body.width / 6).clamp(24, 36)), Fill(1)]);
            let [left, right] =
                columns(rest, [Fill(1), Percentage(if has_answers { 40 } else { 35 })]);
            let [code, findings] = rows(left, [Fill(1), Length(lower)]);
            let mut panes = vec![(Pane::Contracts, contracts), (Pane::Code, code)];
            if has_answers || focus == Pane::Answer {
                let [answer, detail] = rows(right, [Fill(1), Length(lower.max(body.height / 2))]);
                panes.extend([(Pane::Answer, answer), (Pane::Detail, detail)]);
            } else {
                panes.push((Pane::Detail, right));
            }
            panes.push((Pane::Findings, findings));
            panes
        } else {
            let [upper, lower] = rows(body, [Fill(1), Length(lower)]);
            let [findings, detail] = columns(lower, [Percentage(55), Fill(1)]);
            let upper = if focus == Pane::Answer || (has_answers && focus != Pane::Contracts) {
                let [code, answer] = columns(upper, [Fill(1), Percentage(38)]);
                [(Pane::Code, code), (Pane::Answer, answer)]
            } else {
                let [contracts, code] = columns(upper, [Percentage(28), Fill(1)]);
                [(Pane::Contracts, contracts), (Pane::Code, code)]
            };
            [upper, [(Pane::Findings, findings), (Pane::Detail, detail)]].concat()
        };
        Self { panes, footer }
    }

    pub fn pane_at(&self, at: Position) -> Option<Pane> {
        self.panes.iter().rfind(|(_, area)| area.contains(at)).map(|(pane, _)| *pane)
    }
}
