//! Puts a program and its libraries into one [`Image`], at the addresses where the runtime will load them.
//!
//! The guest's own `ld.so` still runs, since its C library depends on its insides. It finds the objects
//! that are loaded at start-up already relocated, and does the rest: thread-local storage, copies,
//! constructors and `dlopen`.

mod alone;
mod bind;
mod host;
mod reach;
mod scope;
mod table;

pub use alone::{Mapping, alone};
pub(super) use host::host_program;
pub(super) use table::SymbolTable;

use super::{Address, DebugSections, Elf, ElfSymbol, Error, Image, Inputs, Library, Linkage, Object, Role};
use super::{describe, layout, relocate, segments};
use goblin::elf::sym::{STB_WEAK, STT_FUNC, STT_OBJECT};
use scope::Scope;
use std::ops::Range;
use table::Version;

/// The function by which a C library is known.
pub(super) const START_MAIN: &str = "__libc_start_main";
/// glibc's linker calls this once it has relocated everything, and before any constructor.
const EARLY_INIT: &str = "__libc_early_init";
/// Where a position-independent program goes. Lower down, flags and offsets would pass for addresses of code.
const BASE: u32 = 0x155_0000;
const OTHER_LIBRARIES: &str = "give --sysroot or --library-path the libraries that it was linked with";

/// One object's place in the image.
pub struct Part<'a> {
    pub object: &'a Object,
    /// The file that holds its symbols and debug information: its own, or a separate one.
    pub elf: Elf<'a>,
    /// Debug information that `elf` shares with other files.
    supplement: Option<Elf<'a>>,
    pub bias: u32,
    /// From its first page to the end of its last segment.
    pub span: Range<Address>,
    /// The largest alignment of its segments.
    pub alignment: u32,
    /// What the runtime loads: an ELF file without sections.
    pub loadable: Vec<u8>,
}

impl<'a> Part<'a> {
    pub fn debug_sections(&self) -> DebugSections<'a> {
        self.elf.debug_sections().with(self.supplement.as_ref().map(Elf::debug_sections))
    }
}

/// A function or variable that an object loaded at start-up offers to the others, in its default version.
pub struct Definition {
    pub name: String,
    pub address: Address,
    pub is_function: bool,
    pub weak: bool,
    /// The index of its object.
    pub owner: usize,
}

/// A symbol that a shared library needs and nothing defines. Its address is outside guest memory.
pub struct Import {
    pub name: String,
    pub address: Address,
}

/// A program, ready to be translated.
pub struct Linked<'a> {
    pub inputs: &'a Inputs,
    /// The file that the user named.
    pub elf: Elf<'a>,
    pub image: Image,
    /// In the order of [`Inputs::objects`], and of their addresses.
    pub parts: Vec<Part<'a>>,
    /// In the order of look-up.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// The `main` that was made up for a shared library.
    pub main: Option<Address>,
    /// When control gets here, the dynamic linker has done its relocations, and compiled code may run.
    pub handover: Address,
}

impl<'a> Linked<'a> {
    /// The part for the file that the user named.
    pub fn subject(&self) -> &Part<'a> {
        &self.parts[self.inputs.subject]
    }
}

/// Lays out the files as Linux and the program's start-up code would.
pub fn link(inputs: &Inputs) -> Result<Linked<'_>, Error> {
    let elf = Elf::parse(&inputs.input().bytes)?;
    let (image, parts, definitions, imports, main, handover) = Default::default();
    let mut linked = Linked { inputs, elf, image, parts, definitions, imports, main, handover };
    if linked.elf.linkage() == Linkage::Static {
        let (elf, mut image) = (&linked.elf, segments::map(&linked.elf, None)?);
        if elf.is_position_independent() {
            relocate::relocate(elf, &mut image)?;
        }
        let (part, symbols) = part(inputs, 0, &image, elf.loadable_part())?;
        describe(elf, &symbols, &mut image);
        (linked.image, linked.parts) = (image, vec![part]);
    } else {
        link_dynamically(&mut linked)?;
    }
    layout::check_code(&linked.image)?;
    Ok(linked)
}

fn link_dynamically(linked: &mut Linked) -> Result<(), Error> {
    let inputs = linked.inputs;
    let mut scope = Scope::new(&inputs.objects)?;
    let missing = scope.unresolved()?;
    if !missing.is_empty() {
        return Err(scope.refuse(&missing, OTHER_LIBRARIES));
    }
    let (mut images, mut next) =
        (Vec::new(), scope.modules[0].elf.is_position_independent().then_some(BASE.into()));
    for module in &mut scope.modules {
        let image = segments::map(&module.elf, next).map_err(module.object.blame())?;
        // To align a library, `ld.so` reserves more than it needs and gives the rest back.
        let (span, alignment) = (image.span(), u64::from(segments::alignment(&module.elf)));
        next = Some(u64::from(span.end.0).max(u64::from(span.start.0) + alignment) + alignment);
        module.bias = image.load_bias;
        images.push(image);
    }
    for (index, mut image) in images.into_iter().enumerate() {
        let part = load(&scope, inputs, index, &mut image).map_err(inputs.objects[index].blame())?;
        linked.parts.push(part);
        if index == 0 {
            linked.image = image;
        } else {
            linked.image.append(image, scope.modules[index].is_late());
        }
    }
    linked.image.roots.extend(reach::looked_up(&scope));
    linked.handover = scope.find(EARLY_INIT, Version::Default, true, 0).unwrap_or(linked.image.entry);
    linked.definitions = definitions(&scope, inputs.subject);
    if inputs.subject != 0 {
        (linked.imports, linked.main) = (host::imports(&scope.modules[0].table), Some(host::MAIN));
    }
    Ok(())
}

/// Relocates and describes the module at `index`, whose segments `image` holds.
fn load<'a>(scope: &Scope, inputs: &'a Inputs, index: usize, image: &mut Image) -> Result<Part<'a>, Error> {
    let module = &scope.modules[index];
    let (elf, done) = (&module.elf, bind::relocate(scope, index, image)?);
    let loadable = match module.object.role {
        Role::Program | Role::Needed => bind::prelink(elf, image, &done)?,
        Role::Linker | Role::Opened => elf.loadable_part(),
    };
    let (part, symbols) = part(inputs, index, image, loadable)?;
    describe(elf, if symbols.is_empty() { &module.table.symbols } else { &symbols }, image);
    image.got = layout::without(&image.got, &layout::merged(done.unsettled.into_iter()));
    if elf.is_position_independent() {
        keep_pointers(image, done.pointers);
    }
    if index > inputs.subject {
        image.optional_data = reach::optional_data(module, image);
    }
    image.roots = done.roots;
    if reach::has_idle_constructors(scope, module) {
        let table = layout::section(elf, image, ".init_array");
        image.data = layout::without(&image.data, table.as_slice());
    } else {
        image.roots.extend(reach::initialisers(module, image));
    }
    Ok(part)
}

/// Only what was relocated is a pointer, however much another word looks like one.
fn keep_pointers(image: &mut Image, places: Vec<Address>) {
    let places = places.into_iter().filter(|&place| super::range_at(&image.data, place).is_some());
    image.data = layout::merged(places.map(|place| place..place.offset(4)));
}

fn part<'a>(
    inputs: &'a Inputs,
    index: usize,
    image: &Image,
    loadable: Vec<u8>,
) -> Result<(Part<'a>, Vec<ElfSymbol<'a>>), Error> {
    let object = &inputs.objects[index];
    let mut elf = Elf::parse(&object.file.bytes)?;
    let (alignment, mut symbols) = (segments::alignment(&elf), elf.symbols()?);
    if let Some(file) = inputs.debug_files.first().filter(|_| index == inputs.subject) {
        elf = Elf::parse_debug_file(&file.bytes)?;
        symbols = Some(elf.symbols()?).filter(|full| full.len() > symbols.len()).unwrap_or(symbols);
    }
    let supplement = inputs.debug_files.get(1).filter(|_| index == inputs.subject);
    let supplement = supplement.map(|file| Elf::parse_debug_file(&file.bytes)).transpose()?;
    Ok((
        Part { object, elf, supplement, bias: image.load_bias, span: image.span(), alignment, loadable },
        symbols,
    ))
}

fn definitions(scope: &Scope, first: usize) -> Vec<Definition> {
    let mut found = Vec::new();
    for (owner, module) in scope.at_start().enumerate().skip(first) {
        for ElfSymbol { name, entry } in module.table.definitions() {
            if matches!(entry.st_type(), STT_FUNC | STT_OBJECT)
                && module.table.find(name, Version::Default, true) == Some(entry)
                && entry.st_value != 0
            {
                let (is_function, weak) = (entry.st_type() == STT_FUNC, entry.st_bind() == STB_WEAK);
                found.push(Definition {
                    name: name.to_string(),
                    address: module.address(entry),
                    is_function,
                    weak,
                    owner,
                });
            }
        }
    }
    found
}

impl Image {
    fn span(&self) -> Range<Address> {
        self.base..self.segments.last().map_or(self.base, |last| Address(last.start.0 + last.size))
    }

    /// Adds a library that lies above all that is here.
    fn append(&mut self, library: Image, is_late: bool) {
        self.libraries.push(Library { span: library.span(), gp: library.gp, is_late });
        self.segments.extend(library.segments);
        self.code.extend(library.code);
        self.data.extend(library.data);
        self.optional_data.extend(library.optional_data);
        self.relro.extend(library.relro);
        self.got.extend(library.got);
        self.symbols.extend(library.symbols);
        self.function_starts.extend(library.function_starts);
        self.landing_pads.extend(library.landing_pads);
        self.roots.extend(library.roots);
        self.catches |= library.catches;
    }
}
