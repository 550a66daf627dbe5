//! Texts that recur, each kept once and named by a number.

use std::sync::Arc;

use foldhash::HashMap;

use crate::pack::Malformed;
use crate::pack::codec::Reader;

/// A position among [`Words`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word(pub u32);

impl Word {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A clone shares the table until one of the two learns a new text.
#[derive(Clone, Debug, Default)]
pub(super) struct Words(Arc<Table>);

#[derive(Clone, Debug, Default)]
struct Table {
    texts: Vec<Arc<str>>,
    words: HashMap<Arc<str>, Word>,
}

impl Words {
    pub(super) fn len(&self) -> usize {
        self.0.texts.len()
    }

    pub(super) fn text(&self, word: Word) -> &str {
        &self.0.texts[word.index()]
    }

    pub(super) fn find(&self, text: &str) -> Option<Word> {
        self.0.words.get(text).copied()
    }

    pub(super) fn intern(&mut self, text: &str) -> Word {
        self.find(text).unwrap_or_else(|| {
            let (word, text) = (Word(self.len() as u32), Arc::<str>::from(text));
            let table = Arc::make_mut(&mut self.0);
            table.texts.push(text.clone());
            table.words.insert(text, word);
            word
        })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Word, &str)> {
        (0..).map(Word).zip(self.0.texts.iter().map(|text| &**text))
    }

    /// The place of each word in the order of their texts.
    pub(super) fn ranks(&self) -> Vec<usize> {
        let mut sorted = Vec::from_iter(self.iter());
        sorted.sort_unstable_by_key(|&(_, text)| text);
        let mut ranks = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(rank, (word, _))| ranks[word.index()] = rank);
        ranks
    }

    /// Takes the number of one of these words.
    pub(super) fn read(&self, reader: &mut Reader<'_>) -> Result<Word, Malformed> {
        let word = Word(reader.number()?);
        if word.index() < self.len() { Ok(word) } else { Err(Malformed("a record uses an unlisted name")) }
    }
}
