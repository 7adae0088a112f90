//! Metrics: the per-class table, the confusion matrix, the ROC plane and the threshold sweep.

mod board;
mod panes;
mod plane;
mod table;

use std::cell::RefCell;

use ratatui::layout::{
    Constraint::{Fill, Length},
    Rect,
};
use strum::{EnumCount, EnumString, IntoEnumIterator};

use self::board::Board;
use crate::{
    metrics::{Average, Line, Quadrant},
    tui::{
        Canvas, Effects, Event, Gesture, Link, Motion, Mouse, Screen, canvas, popups::Page,
        widgets::List,
    },
    workbench::scoring::Score,
};

/// From this width the plane stands beside the table.
const WIDE: u16 = 118;
/// With its borders.
const MATRIX_HEIGHT: u16 = 8;

#[derive(Default)]
pub struct Metrics {
    board: Option<Board>,
    /// The classes, and then the averages.
    rows: List,
    cell: Option<Quadrant>,
    /// Among the board's steps.
    step: usize,
    one_run: bool,
    panel: Panel,
    /// What a click can land on, as last drawn.
    targets: RefCell<Vec<(Rect, Target)>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Panel {
    #[default]
    Table,
    Plane,
    Sweep,
}

#[derive(Clone, Copy)]
enum Target {
    Cell(Quadrant),
    System(usize),
    Step(usize),
}

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Cell,
    PreviousCell,
    Higher,
    Lower,
    System,
    PreviousSystem,
    Run,
    View,
    Truth,
    Panel,
    Notes,
}

pub enum Message {
    Board(Box<Board>),
    Open(Option<Link>),
}

impl Screen for Metrics {
    const TITLE: &'static str = "Metrics";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<Self>, fx: &mut Effects<Message>) {
        match event {
            Event::Changed => self.ask(fx),
            Event::Message(Message::Board(board)) => self.show(*board, fx),
            Event::Message(Message::Open(Some(link))) => fx.go(link),
            Event::Message(Message::Open(None)) => fx.say("This cell is empty"),
            Event::Action(action) => self.act(action, fx),
            Event::Motion(Motion::Accept) => self.open(fx),
            Event::Motion(Motion::Back) => self.panel = Panel::Table,
            Event::Motion(motion) => _ = self.rows.motion(motion),
            Event::Mouse(mouse) => self.point(mouse, fx),
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        self.targets.borrow_mut().clear();
        let Some(board) = &self.board else { return canvas.empty(area, "Scoring…") };
        if self.panel == Panel::Plane {
            let [plane, side] =
                canvas::columns(area, [Fill(1), Length((area.width / 3).clamp(34, 48))]);
            self.draw_systems(board, canvas, side, true);
            return plane::draw(board, self.score(board), canvas, plane);
        }
        let is_wide = area.width >= WIDE;
        let [area, side] = canvas::columns(
            area,
            [
                if is_wide { Length((area.width / 2).clamp(80, 92)) } else { Fill(1) },
                Fill(is_wide.into()),
            ],
        );
        let table = self.lines(board).count() as u16 + 3;
        let sweep = board.steps.len() as u16 + 3;
        let has_room = board.has_sweep() && area.height >= table + MATRIX_HEIGHT + sweep - 2;
        let (main, last) = if self.panel == Panel::Sweep { (sweep, table) } else { (table, sweep) };
        let main = main.min(area.height.saturating_sub(MATRIX_HEIGHT - 1));
        let [main, below, last] =
            canvas::rows(area, [Length(main), Fill(1), Length(if has_room { last } else { 0 })]);
        let [matrix, systems] =
            canvas::columns(below, [Length((below.width / 2).min(39)), Fill(1)]);
        if is_wide {
            plane::draw(board, self.score(board), canvas, side);
        }
        // From the top down, since a pane's title lies on the border of the one above.
        let mut draw = [Self::draw_table, Self::draw_sweep];
        draw.rotate_left((self.panel == Panel::Sweep).into());
        draw[0](self, board, canvas, main);
        self.draw_systems(board, canvas, systems, is_wide);
        self.draw_matrix(board, canvas, matrix);
        if has_room {
            draw[1](self, board, canvas, last);
        }
    }

    fn hints(&self) -> Vec<&'static str> {
        let threshold = self.board.as_ref().is_some_and(Board::has_sweep).then_some("higher");
        let rest = ["system", "panel", "view", "truth", "run", "notes"];
        ["accept", "cell"].into_iter().chain(threshold).chain(rest).collect()
    }
}

impl Metrics {
    fn ask(&self, fx: &mut Effects<Message>) {
        let (selection, one_run) = (fx.shared.selection.clone(), self.one_run);
        fx.ask("board", move |workbench| {
            Ok(Message::Board(Board::read(workbench, selection, one_run)?.into()))
        });
    }

    fn show(&mut self, board: Board, fx: &mut Effects<Message>) {
        self.step = self.step.min(board.steps.len() - 1);
        self.rows.set_len(self.lines(&board).count());
        if self.board.is_none() {
            self.rows.select(board.steps[0].classes().len());
        }
        if self.panel == Panel::Sweep && !board.has_sweep() {
            self.panel = Panel::Table;
        }
        // Triage chooses the first system, and may have done so meanwhile.
        if board.selection != fx.shared.selection {
            self.ask(fx);
        }
        self.board = Some(board);
    }

    fn act(&mut self, action: Action, fx: &mut Effects<Message>) {
        let Some(board) = &self.board else { return };
        let selection = &mut fx.shared.selection;
        match action {
            Action::Higher if board.has_sweep() => {
                self.step = (self.step + 1).min(board.steps.len() - 1)
            }
            Action::Lower if board.has_sweep() => self.step = self.step.saturating_sub(1),
            Action::Cell | Action::Higher => self.turn_cell(1),
            Action::PreviousCell | Action::Lower => self.turn_cell(3),
            Action::Panel => {
                self.panel = match self.panel {
                    Panel::Table => Panel::Plane,
                    Panel::Plane if board.has_sweep() => Panel::Sweep,
                    _ => Panel::Table,
                }
            }
            Action::Notes => {
                fx.popup(Page::new("Notes", board.notes.iter().cloned().map(Into::into).collect()))
            }
            Action::System | Action::PreviousSystem => {
                let count = board.systems.len();
                let at = board
                    .systems
                    .iter()
                    .position(|system| system.id() == selection.system.as_ref());
                let by = if matches!(action, Action::System) { 1 } else { count - 1 };
                self.choose((at.unwrap_or_default() + by) % count, fx);
            }
            Action::Run => {
                let after = if self.one_run { selection.run } else { 0 };
                let next = board.steps[0].runs().iter().find(|&&run| run > after);
                self.one_run = next.is_some();
                selection.run = next.copied().unwrap_or(1);
                self.ask(fx);
            }
            Action::View => {
                selection.view = selection.view.other();
                self.ask(fx);
            }
            Action::Truth => {
                fx.switch_truth(board.is_dataset);
                self.ask(fx);
            }
        }
    }

    fn choose(&mut self, system: usize, fx: &mut Effects<Message>) {
        let system = self.board.as_ref().and_then(|board| board.systems.get(system));
        fx.shared.selection.system = system.and_then(|system| system.id().cloned());
        self.ask(fx);
    }

    fn point(&mut self, mouse: Mouse, fx: &mut Effects<Message>) {
        let before = (self.rows.selected(), self.quadrant());
        if self.panel == Panel::Table {
            self.rows.mouse(mouse);
        }
        let targets = self.targets.borrow().clone();
        let target = targets.into_iter().find(|(area, _)| area.contains(mouse.at));
        match target.filter(|_| mouse.gesture == Gesture::Click).map(|(_, target)| target) {
            Some(Target::Cell(cell)) if before == (self.rows.selected(), cell) => self.open(fx),
            Some(Target::Cell(cell)) => self.cell = Some(cell),
            Some(Target::System(system)) => self.choose(system, fx),
            Some(Target::Step(step)) => self.step = step,
            None => {}
        }
    }

    /// Sends Triage to the contracts in the selected cell.
    fn open(&self, fx: &mut Effects<Message>) {
        let Some(board) = &self.board else { return };
        let (score, run, quadrant) = (self.score(board).clone(), board.run, self.quadrant());
        let system = board.systems[board.selected].id().cloned();
        let column = self.rows.selected().filter(|&row| row < score.classes().len());
        fx.compute("cell", move || {
            let class = column.map(|column| &score.classes()[column]);
            let contracts = score.contracts_in(quadrant, run, column);
            Ok(Message::Open((!contracts.is_empty()).then(|| Link::Contracts {
                title: format!(
                    "{quadrant} · {}",
                    class.map_or("all classes", |class| class.short())
                ),
                contracts,
                system,
                class: class.map(|class| class.id.clone()),
            })))
        });
    }

    /// False alarms are what a person comes to look at.
    fn quadrant(&self) -> Quadrant {
        self.cell.unwrap_or(Quadrant::Fp)
    }

    fn turn_cell(&mut self, by: usize) {
        self.cell = Quadrant::iter().cycle().nth(self.quadrant() as usize + by);
    }

    fn score<'b>(&self, board: &'b Board) -> &'b Score {
        &board.steps[self.step.min(board.steps.len() - 1)]
    }

    /// The table's rows. The binary question has no cell of contract-class pairs to open.
    fn lines<'b>(&self, board: &'b Board) -> impl Iterator<Item = (&'b str, &'b Line)> {
        let score = self.score(board);
        let averages = Average::iter().take(Average::COUNT - 1).map(Average::name);
        let names = score
            .classes()
            .iter()
            .map(|class| class.short())
            .chain(averages.map(|name| name as &str));
        names.zip(score.summary.lines())
    }

    fn target(&self, area: Rect, target: Target) {
        self.targets.borrow_mut().push((area, target));
    }
}
