//! Random access to debugging information entries, across units.

use crate::cc::Language;
use crate::load::Reader;
use gimli::{AttributeValue, DebuggingInformationEntry, DwAt, DwTag, Dwarf, Unit, UnitOffset};

/// How many links of a chain of entries are followed before it counts as a cycle.
pub const MAX_DEPTH: u32 = 100;

/// What is wrong with the debug information.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error(transparent)]
    Encoding(#[from] gimli::Error),
    #[error("a type is defined in terms of itself")]
    Cycle,
    #[error("an entry refers to nothing")]
    Dangling,
}

pub type Result<T> = std::result::Result<T, Damage>;

/// Where an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Die {
    pub unit: usize,
    offset: UnitOffset,
    pub tag: DwTag,
}

/// All the units of a file.
pub struct Entries<'a> {
    dwarf: Dwarf<Reader<'a>>,
    units: Vec<Unit<Reader<'a>>>,
    /// The units from here on are those of the supplementary file.
    own_units: usize,
    pub big_endian: bool,
}

impl<'a> Entries<'a> {
    pub fn new(dwarf: Dwarf<Reader<'a>>, big_endian: bool) -> Result<Self> {
        let mut units = Vec::new();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            units.push(dwarf.unit(header)?);
        }
        let mut headers = dwarf.type_units();
        while let Some(header) = headers.next()? {
            units.push(dwarf.unit(header)?);
        }
        let own_units = units.len();
        if let Some(supplement) = dwarf.sup() {
            let mut headers = supplement.units();
            while let Some(header) = headers.next()? {
                units.push(supplement.unit(header)?);
            }
        }
        Ok(Entries { dwarf, units, own_units, big_endian })
    }

    fn dwarf_of(&self, unit: usize) -> &Dwarf<Reader<'a>> {
        self.dwarf.sup().filter(|_| unit >= self.own_units).unwrap_or(&self.dwarf)
    }

    /// The unit that a `DW_TAG_imported_unit` stands for.
    pub fn imported(&self, die: Die) -> Result<Die> {
        self.follow(die, self.own(die, gimli::DW_AT_import)?.ok_or(Damage::Dangling)?)
    }

    /// The first entry of each unit.
    pub fn roots(&self) -> impl Iterator<Item = Result<Die>> {
        (0..self.own_units).map(|unit| self.root(unit))
    }

    /// `None` for other languages, whose parameters follow rules of their own: Fortran passes an
    /// `integer` by address.
    pub fn language(&self, unit: usize) -> Result<Option<Language>> {
        let root = self.root(unit)?;
        let Some(AttributeValue::Language(language)) = self.own(root, gimli::DW_AT_language)? else {
            return Ok(None);
        };
        // zig calls its own language C99.
        if self.text(root, gimli::DW_AT_producer)?.is_some_and(|producer| producer.starts_with("zig ")) {
            return Ok(None);
        }
        Ok(match language.static_string().and_then(|name| name.strip_prefix("DW_LANG_C")) {
            Some(version) if version.starts_with("_plus_plus") => Some(Language::Cxx),
            Some(version) if version.bytes().all(|byte| byte.is_ascii_digit()) => Some(Language::C),
            _ => None,
        })
    }

    /// The path of a unit's main source file.
    pub fn source_of(&self, unit: usize) -> String {
        let unit = &self.units[unit];
        join([unit.comp_dir, unit.name])
    }

    /// The path of the file that declares `die`, as the compiler was given it.
    pub fn file_of(&self, die: Die) -> Result<String> {
        let unit = &self.units[die.unit];
        let header = unit.line_program.as_ref().map(|program| program.header());
        let (Some(header), Some(AttributeValue::FileIndex(index))) =
            (header, self.own(die, gimli::DW_AT_decl_file)?)
        else {
            return Ok(String::new());
        };
        let Some(file) = header.file(index) else { return Ok(String::new()) };
        let text = |value| self.dwarf_of(die.unit).attr_string(unit, value).ok();
        Ok(join([file.directory(header).and_then(text), text(file.path_name())]))
    }

    /// Whether a unit holds the code at any of these addresses, which are sorted.
    pub fn covers(&self, unit: usize, addresses: &[u64]) -> Result<bool> {
        let mut ranges = self.dwarf.unit_ranges(&self.units[unit])?;
        while let Some(range) = ranges.next()? {
            let first = addresses.get(addresses.partition_point(|&address| address < range.begin));
            if first.is_some_and(|&address| address < range.end) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn children(&self, parent: Die) -> Result<Vec<Die>> {
        let mut tree = self.units[parent.unit].entries_tree(Some(parent.offset))?;
        let mut nodes = tree.root()?.children();
        let mut children = Vec::new();
        while let Some(node) = nodes.next()? {
            children.push(Die { unit: parent.unit, offset: node.entry().offset(), tag: node.entry().tag() });
        }
        Ok(children)
    }

    /// An attribute of `die` itself.
    pub fn own(&self, die: Die, name: DwAt) -> Result<Option<AttributeValue<Reader<'a>>>> {
        Ok(self.entry(die.unit, die.offset)?.attr_value(name)?)
    }

    pub fn flag(&self, die: Die, name: DwAt) -> Result<bool> {
        Ok(matches!(self.inherited(die, name)?, Some((_, AttributeValue::Flag(true)))))
    }

    /// Whether `die` only announces what another entry may define.
    pub fn is_declaration(&self, die: Die) -> Result<bool> {
        Ok(self.own(die, gimli::DW_AT_declaration)?.is_some())
    }

    pub fn number(&self, die: Die, name: DwAt) -> Result<Option<i64>> {
        Ok(match self.entry(die.unit, die.offset)?.attr(name)?.map(|attribute| attribute.raw_value()) {
            Some(AttributeValue::Sdata(value)) => Some(value),
            // DWARF 2 gives a member's offset as an expression that adds it.
            Some(AttributeValue::Block(mut code)) if code.first() == Some(&gimli::DW_OP_plus_uconst.0) => {
                gimli::Reader::skip(&mut code, 1)?;
                Some(gimli::Reader::read_uleb128(&mut code)?.cast_signed())
            }
            value => value.and_then(|value| value.udata_value()).map(u64::cast_signed),
        })
    }

    /// A size, count or offset that fits the guest's memory.
    pub fn size(&self, die: Die, name: DwAt) -> Result<Option<u32>> {
        Ok(self.number(die, name)?.and_then(|value| i32::try_from(value).ok()?.try_into().ok()))
    }

    pub fn text(&self, die: Die, name: DwAt) -> Result<Option<String>> {
        let Some((holder, value)) = self.inherited(die, name)? else { return Ok(None) };
        Ok(Some(
            self.dwarf_of(holder.unit)
                .attr_string(&self.units[holder.unit], value)?
                .to_string_lossy()
                .into_owned(),
        ))
    }

    pub fn name(&self, die: Die) -> Result<Option<String>> {
        self.text(die, gimli::DW_AT_name)
    }

    /// `None` stands for `void`.
    pub fn type_of(&self, die: Die) -> Result<Option<Die>> {
        let Some((holder, value)) = self.inherited(die, gimli::DW_AT_type)? else { return Ok(None) };
        let ty = self.follow(holder, value)?;
        // With -fdebug-types-section, a stand-in names the unit that has the type.
        self.own(ty, gimli::DW_AT_signature)?.map_or(Ok(ty), |value| self.follow(ty, value)).map(Some)
    }

    /// A definition leaves out what its declaration has already said.
    fn inherited(&self, mut die: Die, name: DwAt) -> Result<Option<(Die, AttributeValue<Reader<'a>>)>> {
        for _ in 0..MAX_DEPTH {
            if let Some(value) = self.own(die, name)? {
                return Ok(Some((die, value)));
            }
            let Some(declaration) = self.own(die, gimli::DW_AT_specification)? else { return Ok(None) };
            die = self.follow(die, declaration)?;
        }
        Err(Damage::Cycle)
    }

    fn follow(&self, from: Die, reference: AttributeValue<Reader<'a>>) -> Result<Die> {
        let mut units = self.units.iter().enumerate();
        let found = match reference {
            AttributeValue::UnitRef(offset) => Some((from.unit, offset)),
            AttributeValue::DebugInfoRef(offset) | AttributeValue::DebugInfoRefSup(offset) => {
                let is_shared =
                    from.unit >= self.own_units || matches!(reference, AttributeValue::DebugInfoRefSup(_));
                let mut units = units.filter(|(index, _)| (*index >= self.own_units) == is_shared);
                units.find_map(|(index, unit)| Some((index, offset.to_unit_offset(&unit.header)?)))
            }
            AttributeValue::DebugTypesRef(wanted) => {
                units.find_map(|(index, unit)| match unit.header.type_() {
                    gimli::UnitType::Type { type_signature, type_offset } if type_signature == wanted => {
                        Some((index, type_offset))
                    }
                    _ => None,
                })
            }
            _ => None,
        };
        let (unit, offset) = found.ok_or(Damage::Dangling)?;
        self.die(unit, offset)
    }

    fn root(&self, unit: usize) -> Result<Die> {
        self.die(unit, UnitOffset(self.units[unit].header.header_size()))
    }

    fn die(&self, unit: usize, offset: UnitOffset) -> Result<Die> {
        Ok(Die { unit, offset, tag: self.entry(unit, offset)?.tag() })
    }

    fn entry(
        &self,
        unit: usize,
        offset: UnitOffset,
    ) -> Result<DebuggingInformationEntry<'_, '_, Reader<'a>>> {
        Ok(self.units[unit].entry(offset)?)
    }
}

/// Joins a folder and a file name, with forward slashes.
fn join(parts: [Option<Reader>; 2]) -> String {
    let [folder, file] =
        parts.map(|part| part.map_or(String::new(), |part| part.to_string_lossy().into_owned()));
    if file.starts_with('/') { file } else { format!("{folder}/{file}").replace('\\', "/") }
}
