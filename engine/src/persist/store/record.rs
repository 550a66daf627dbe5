//! The bytes of one actor's changes, which are the same in memory and in a binary save.
//!
//! ```text
//! flags, owner, name, [prefab], [child], [position], [basis], [tags], (component, field, value)...
//! ```

use bytemuck::bytes_of;
use glam::Mat3;

use crate::entity::Placement;
use crate::pack::codec::{Put, Reader};
use crate::pack::sections::require;
use crate::pack::{Malformed, Value};
use crate::persist::changes::{Changes, Fate, FieldChange, OriginRef};
use crate::persist::words::{Word, Words};

const SOUND: &str = "the store wrote the record, or checked it";

/// The flags. Two bits tell the origin, two the fate, and one whether there is a list of tags.
const ORIGIN: u8 = 0b11;
const LISTED: u8 = 0;
const SPAWNED: u8 = 1;
const PREFAB: u8 = 2;
const CHILD: u8 = 3;
const FATE: u8 = 0b11 << 2;
const IN_PLACE: u8 = 0;
const MOVED: u8 = 1 << 2;
const TURNED: u8 = 2 << 2;
const DESTROYED: u8 = 3 << 2;
pub(super) const TAGGED: u8 = 1 << 4;

/// What comes before a record's tags.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head<'a> {
    owner: Word,
    name: &'a str,
    origin: u8,
    prefab: Option<Word>,
    child: Option<Word>,
    fate: Fate,
}

impl<'a> Head<'a> {
    pub(super) fn new(
        words: &mut Words,
        owner: &str,
        name: &'a str,
        origin: OriginRef<'_>,
        fate: Fate,
    ) -> Self {
        let (origin, prefab, child) = match origin {
            OriginRef::Listed => (LISTED, None, None),
            OriginRef::Spawned { prefab } => (if prefab.is_some() { PREFAB } else { SPAWNED }, prefab, None),
            OriginRef::Child { prefab, child } => (CHILD, Some(prefab), Some(child)),
        };
        let mut intern = |text| words.intern(text);
        let (owner, prefab, child) = (intern(owner), prefab.map(&mut intern), child.map(&mut intern));
        Self { owner, name, origin, prefab, child, fate }
    }

    /// Whether the record is worth keeping even with no fields.
    pub(super) fn says_something(&self) -> bool {
        self.fate != Fate::InPlace || matches!(self.origin, SPAWNED | PREFAB)
    }

    /// Appends it, with flags that say that no tags follow.
    pub(super) fn put(&self, out: &mut Vec<u8>, mut renumber: impl FnMut(Word) -> Word) {
        let fate = match &self.fate {
            Fate::InPlace => IN_PLACE,
            Fate::Moved(placement) if bytes_of(&placement.basis) == bytes_of(&Mat3::IDENTITY) => MOVED,
            Fate::Moved(_) => TURNED,
            Fate::Destroyed => DESTROYED,
        };
        out.coded(self.origin | fate).number(renumber(self.owner).0.into());
        out.text(self.name);
        for word in self.prefab.into_iter().chain(self.child) {
            out.number(renumber(word).0.into());
        }
        if let Fate::Moved(placement) = &self.fate {
            out.plain(&placement.position);
            if fate == TURNED {
                out.plain(&placement.basis);
            }
        }
    }
}

/// One actor's changes, read in place. Only values that hold strings or lists allocate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record<'a> {
    words: &'a Words,
    head: Head<'a>,
    tags: Option<Reader<'a>>,
    fields: Reader<'a>,
}

impl<'a> Record<'a> {
    pub(super) fn new(words: &'a Words, bytes: &'a [u8]) -> Self {
        Self::open(words, Reader(bytes)).expect(SOUND)
    }

    /// One from a file. `ranks` are those of `words`.
    pub(super) fn checked(words: &'a Words, ranks: &[usize], bytes: &'a [u8]) -> Result<Self, Malformed> {
        let record = Self::open(words, Reader(bytes))?;
        record
            .fate()
            .check(record.origin())
            .or(Err(Malformed("an actor's place is missing or not finite")))?;
        require(record.head.says_something() || !record.fields.is_empty(), "a record says nothing")?;
        record.read_tags().into_iter().flatten().try_for_each(|tag| tag.map(drop))?;
        let mut last = None;
        for field in record.read_fields() {
            let rank = field.map(|(component, field, _)| (ranks[component.index()], ranks[field.index()]))?;
            require(last.replace(rank) < Some(rank), "a field is listed twice, or out of order")?;
        }
        Ok(record)
    }

    /// Appends it, with other numbers for its words.
    pub(super) fn put(&self, out: &mut Vec<u8>, mut renumber: impl FnMut(Word) -> Word) {
        let flags = out.len();
        self.head.put(out, &mut renumber);
        if let Some(tags) = self.read_tags() {
            out[flags] |= TAGGED;
            out.counted(|out| tags.for_each(|tag| out.number(renumber(tag.expect(SOUND)).0.into())));
        }
        for (component, field, value) in self.read_fields().map(|field| field.expect(SOUND)) {
            out.number(renumber(component).0.into());
            out.number(renumber(field).0.into());
            out.value(&value);
        }
    }

    fn open(words: &'a Words, mut reader: Reader<'a>) -> Result<Self, Malformed> {
        let flags: u8 = reader.plain()?;
        if flags & !(ORIGIN | FATE | TAGGED) != 0 {
            return Err(Malformed("a record has unknown flags"));
        }
        let (origin, owner, name) = (flags & ORIGIN, words.read(&mut reader)?, reader.text()?);
        let prefab = (origin >= PREFAB).then(|| words.read(&mut reader)).transpose()?;
        let child = (origin == CHILD).then(|| words.read(&mut reader)).transpose()?;
        let fate = match flags & FATE {
            IN_PLACE => Fate::InPlace,
            MOVED => Fate::Moved(Placement::at(reader.plain::<[f64; 3]>()?)),
            TURNED => Fate::Moved(Placement::new(reader.plain::<[f64; 3]>()?, reader.plain()?)),
            _ => Fate::Destroyed,
        };
        let tags = (flags & TAGGED != 0).then(|| reader.bytes().map(Reader)).transpose()?;
        Ok(Self { words, head: Head { owner, name, origin, prefab, child, fate }, tags, fields: reader })
    }

    pub(super) fn owner_word(&self) -> Word {
        self.head.owner
    }

    pub(crate) fn owner(&self) -> &'a str {
        self.words.text(self.head.owner)
    }

    pub(crate) fn name(&self) -> &'a str {
        self.head.name
    }

    pub(crate) fn origin(&self) -> OriginRef<'a> {
        let text = |word: Option<Word>| word.map(|word| self.words.text(word));
        match (text(self.head.prefab), text(self.head.child)) {
            (Some(prefab), Some(child)) => OriginRef::Child { prefab, child },
            _ if self.head.origin == LISTED => OriginRef::Listed,
            (prefab, _) => OriginRef::Spawned { prefab },
        }
    }

    pub(crate) fn fate(&self) -> Fate {
        self.head.fate
    }

    /// `None` while they are not known.
    pub(crate) fn tags(&self) -> Option<impl Iterator<Item = &'a str> + Clone + use<'a>> {
        let words = self.words;
        Some(self.read_tags()?.map(|tag| words.text(tag.expect(SOUND))))
    }

    /// Each component, field and value, sorted by those names.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'a str, &'a str, Value)> + Clone + use<'a> {
        let words = self.words;
        let fields = self.read_fields().map(|field| field.expect(SOUND));
        fields.map(|(component, field, value)| (words.text(component), words.text(field), value))
    }

    pub(crate) fn to_changes(self) -> Changes {
        let change = |(component, field, value): (&str, &str, _)| FieldChange {
            component: component.into(),
            field: field.into(),
            value,
        };
        Changes {
            owner: self.owner().into(),
            name: self.name().into(),
            tags: self.tags().map(|tags| tags.map(Into::into).collect()),
            origin: self.origin().into(),
            fate: self.fate(),
            fields: self.fields().map(change).collect(),
        }
    }

    fn read_tags(&self) -> Option<impl Iterator<Item = Result<Word, Malformed>> + Clone + use<'a>> {
        let (words, mut reader) = (self.words, self.tags?);
        Some(std::iter::from_fn(move || (!reader.is_empty()).then(|| words.read(&mut reader))))
    }

    fn read_fields(&self) -> impl Iterator<Item = Result<(Word, Word, Value), Malformed>> + Clone + use<'a> {
        let (words, mut reader) = (self.words, self.fields);
        let read =
            move |reader: &mut Reader<'a>| Ok((words.read(reader)?, words.read(reader)?, reader.value()?));
        std::iter::from_fn(move || (!reader.is_empty()).then(|| read(&mut reader)))
    }
}
