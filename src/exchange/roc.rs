//! The ROC plane as SVG. Each point has a number and each kind a shape, so it prints in grey.

use anyhow::Result;
use plotters::{
    coord::{Shift, types::RangedCoordf64},
    prelude::*,
};

use crate::domain::text::visible_line;

const PLANE: u32 = 560;
/// Enough for a letter of the legend.
const LETTER: u32 = 8;
const LINE: i32 = 22;
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const GREY: RGBColor = RGBColor(110, 110, 110);

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub name: String,
    /// False positive rate, then recall.
    pub at: (f64, f64),
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// Where it stands raw, and where the grounded view moves it.
    System {
        grounded: Option<(f64, f64)>,
    },
    Rules,
    Published,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plane<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub fn svg(title: &str, points: &[Point]) -> Result<String> {
    let mut svg = String::new();
    let height = PLANE.max(LINE as u32 * (points.len() as u32 + 7));
    let longest = points.iter().map(|point| point.name.chars().count() as u32).max();
    let width = PLANE + LETTER * (longest.unwrap_or(0) + 20);
    let page = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
    page.fill(&WHITE)?;
    draw(&page, title, points)?;
    page.present()?;
    drop(page);
    Ok(svg)
}

fn draw(page: &Area, title: &str, points: &[Point]) -> Result<()> {
    let area = page.clone().shrink((0, 0), (PLANE, PLANE));
    let plane = plane(&area, title)?;
    let left = PLANE as i32 + 10;
    for (at, point) in points.iter().enumerate() {
        let colour = match point.mark {
            Mark::System { .. } => COLOURS[at % COLOURS.len()],
            Mark::Rules => BLACK,
            Mark::Published => GREY,
        };
        let (x, y) = plane.backend_coord(&point.at);
        if let Mark::System { grounded: Some(grounded) } = point.mark {
            let end = plane.backend_coord(&grounded);
            page.draw(&PathElement::new([(x, y), end], colour.mix(0.6).stroke_width(2)))?;
            page.draw(&Circle::new(end, 5, colour.filled()))?;
        }
        mark(page, (x, y), point.mark, colour)?;
        let crowds = |other: &Point| {
            let (other_x, other_y) = plane.backend_coord(&other.at);
            (1..32).contains(&(other_x - x)) && (other_y - y).abs() < 16
        };
        let number = (at + 1).to_string();
        let offset = if points.iter().any(crowds) { -10 - 8 * number.len() as i32 } else { 9 };
        write(page, (x + offset, y - 2), &number, colour)?;

        let y = 56 + LINE * at as i32;
        let source = if point.mark == Mark::Published { ", published" } else { "" };
        mark(page, (left, y), point.mark, colour)?;
        write(page, (left + 14, y - 5), &format!("{}. {}{source}", at + 1, point.name), BLACK)?;
    }
    let y = 56 + LINE * (points.len() as i32 + 1);
    mark(page, (left, y), Mark::System { grounded: None }, GREY)?;
    write(page, (left + 14, y - 5), "raw", GREY)?;
    page.draw(&Circle::new((left + 70, y), 5, GREY.filled()))?;
    if points.iter().any(|point| point.mark == Mark::Published) {
        write(page, (left - 5, y + LINE), "Published: Iuliano et al., on SmartBugs", GREY)?;
    }
    write(page, (left + 84, y - 5), "grounded", GREY)
}

fn plane<'a, 'b>(area: &'a Area<'b>, title: &str) -> Result<Plane<'a, 'b>> {
    let mut plane = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 20))
        .margin(18)
        .x_label_area_size(48)
        .y_label_area_size(56)
        .build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
    (plane.configure_mesh())
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style(("sans-serif", 15))
        .x_desc("False positive rate")
        .y_desc("True positive rate (recall)")
        .draw()?;
    plane.draw_series(DashedLineSeries::new(
        [(0.0, 0.0), (1.0, 1.0)],
        5,
        5,
        GREY.mix(0.6).into(),
    ))?;
    Ok(plane)
}

fn mark(page: &Area, (x, y): (i32, i32), mark: Mark, colour: RGBColor) -> Result<()> {
    match mark {
        Mark::System { .. } => {
            page.draw(&Circle::new((x, y), 5, WHITE.filled()))?;
            page.draw(&Circle::new((x, y), 5, colour.stroke_width(2)))?;
        }
        Mark::Rules => {
            page.draw(&Rectangle::new([(x - 5, y - 5), (x + 5, y + 5)], colour.filled()))?
        }
        Mark::Published => page.draw(&TriangleMarker::new((x, y), 6, colour.filled()))?,
    }
    Ok(())
}

fn write(page: &Area, at: (i32, i32), text: &str, colour: RGBColor) -> Result<()> {
    Ok(page.draw_text(&visible_line(text), &("sans-serif", 15).into_font().color(&colour), at)?)
}
