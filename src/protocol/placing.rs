//! From what a structured answer says of a place to the file's own lines.

use super::Material;
use crate::domain::{Place, Span};

impl Material {
    /// A quote without the prompt's line numbers, or the half statement at which a schema cut it off.
    pub(super) fn tidy_quote(&self, quote: &str) -> String {
        let quote = Vec::from_iter(quote.lines().map(unnumbered)).join("\n");
        let whole = quote.rfind([';', '{', '}']).map_or_default(|end| &quote[..=end]);
        let is_cut = !whole.is_empty()
            && !self.outline().holds_quote(&quote)
            && squeezed(&self.view.text).contains(&squeezed(&quote));
        if is_cut { whole.into() } else { quote }
    }

    /// Models quote better than they count or name, so `function` and the prompt's `lines` only
    /// choose among equal quotes, or stand in for one that is not in the file.
    pub(super) fn place_claim(
        &self,
        function: Option<&str>,
        lines: Option<Span>,
        quote: Option<&str>,
    ) -> Place {
        let outline = self.outline();
        let by_lines = lines.and_then(|Span { first, last }| {
            let first = self.view.file_line(first)?;
            Some(outline.place(vec![Span::new(first, self.view.file_line(last).unwrap_or(first))]))
        });
        let claimed = function.and_then(|name| outline.place_function(name)).or(by_lines);
        match (quote.and_then(|quote| outline.place_quote(quote)).zip(quote), claimed) {
            (Some((quoted, quote)), Some(claimed))
                if quoted.anchor != claimed.anchor && self.holds(&claimed, quote) =>
            {
                claimed
            }
            (Some((quoted, _)), _) => quoted,
            (None, claimed) => claimed.unwrap_or_else(|| outline.place(Vec::new())),
        }
    }

    fn holds(&self, place: &Place, quote: &str) -> bool {
        let lines = self.lines(place.lines.iter().copied());
        String::from_iter(lines.iter().map(|(_, text)| squeezed(text))).contains(&squeezed(quote))
    }
}

fn unnumbered(line: &str) -> &str {
    let numbered = line.split_once(": ").filter(|(number, _)| number.trim().parse::<u32>().is_ok());
    numbered.map_or(line, |(_, code)| code)
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
