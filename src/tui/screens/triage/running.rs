//! Asking models.

use ratatui::text::Line;

use super::{
    Triage,
    action::{Action, Fx},
};
use crate::tui::Canvas;

impl Triage {
    pub(super) fn ask_model(&mut self, _: Action, fx: &mut Fx) {
        fx.warn("Asking a model from here is not built yet; use `solscope run`");
    }

    pub(super) fn progress(&self, _: &Canvas) -> Line<'static> {
        Line::default()
    }
}
