//! The syntax that OBJ and MTL share: one statement a line, a keyword and then its values.

use crate::model::error::{Result, ensure, excerpt, invalid};
use crate::model::files::without_bom;

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub keyword: &'a str,
    /// All that follows the keyword. A name may hold spaces and `#`.
    pub rest: &'a str,
}

impl<'a> Statement<'a> {
    /// The values, up to a comment.
    pub(super) fn words(self) -> impl Iterator<Item = &'a str> {
        self.rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
    }

    /// Whether a value is how some C library prints a NaN or an infinity.
    fn has_undefined(self) -> bool {
        self.words().any(|word| {
            let start = word.trim_start_matches(['+', '-']).get(..3).unwrap_or_default();
            ["nan", "inf", "1.#"].iter().any(|it| it.eq_ignore_ascii_case(start))
        })
    }

    /// From `least` to `N` numbers, padded with zeros, and how many there were.
    pub(super) fn numbers<const N: usize>(self, least: usize) -> Result<([f32; N], usize)> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for word in self.words() {
            ensure!(count < N, "`{}` has more than {N} numbers", self.keyword);
            numbers[count] = number(word)?;
            count += 1;
        }
        ensure!(count >= least, "`{}` has {count} of its {least} numbers", self.keyword);
        Ok((numbers, count))
    }

    /// From `least` to three numbers, or zeros where an exporter failed to compute them for a degenerate face.
    pub(super) fn numbers_or_zeros(self, least: usize) -> Result<[f32; 3]> {
        match self.numbers(least) {
            Err(_) if self.has_undefined() => Ok([0.0; 3]),
            parsed => parsed.map(|(numbers, _)| numbers),
        }
    }
}

pub(super) fn number(word: &str) -> Result<f32> {
    let number = word.parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| invalid!("`{}` is not a finite number such as `-1.5`", excerpt(word)))
}

/// Splits `text` into its first word and the rest.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_ascii_start())
}

/// Passes each statement of a file to `apply`, and adds the line to any error.
pub(super) fn for_each(bytes: &[u8], mut apply: impl FnMut(Statement<'_>) -> Result<()>) -> Result<()> {
    let text = String::from_utf8_lossy(without_bom(bytes));
    // Classic Mac OS ends a line with a carriage return alone.
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(ending).map(str::trim_ascii).zip(1_u64..);
    let mut joined = String::new();
    while let Some((line, number)) = lines.next() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        joined.replace_range(.., line);
        while joined.ends_with('\\') {
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(next, _)| next)]);
        }
        let (keyword, rest) = first_word(joined.trim_ascii());
        apply(Statement { keyword, rest }).map_err(|fault| fault.within("line", number))?;
    }
    Ok(())
}
