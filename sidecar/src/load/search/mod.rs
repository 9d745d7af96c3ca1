//! Gathers every file that a translation reads: the input, its libraries and its debug file.

mod debug_file;
mod folders;

pub use folders::Search;

use super::link::{self, SymbolTable};
use super::{Elf, Error, File, Linkage};
use goblin::elf::dynamic::{DT_NEEDED, DT_SONAME};
use std::path::{Path, PathBuf};

/// Far more than any real program has.
const MAX_LIBRARIES: usize = 2000;
/// How much of two paths is compared to tell them apart.
const MOST_FOLDERS: usize = 8;
const GLIBC: &str = "libc.so.6";
/// What glibc opens to unwind a stack, and the functions for which it does.
const UNWINDER: &str = "libgcc_s.so.1";
const UNWINDING: [&str; 4] = ["pthread_exit", "pthread_cancel", "thrd_exit", "backtrace"];

/// When and how an object is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Program,
    /// The dynamic linker, which relocates itself.
    Linker,
    /// Loaded at start-up.
    Needed,
    /// Loaded by `dlopen`.
    Opened,
}

/// An executable or a shared library.
#[derive(Debug)]
pub struct Object {
    pub file: File,
    pub role: Role,
    /// What other objects, or the user, call it.
    pub names: Vec<String>,
    /// A guest path with no file at it means this library if it ends like this, or equals it if this is absolute.
    pub path_end: Option<String>,
    /// The user named it for `dlopen`, so any of its symbols may be wanted.
    pub is_searched: bool,
    /// The objects that it names in `DT_NEEDED`.
    pub(super) needs: Vec<usize>,
    /// Its `DT_RPATH` and those of the objects that loaded it.
    pub(super) inherited_folders: Vec<PathBuf>,
}

/// The files of one translation.
#[derive(Debug)]
pub struct Inputs {
    /// The program, then the libraries in the order in which symbols are looked up in them.
    /// For a shared library, the program is one that is made up to load it.
    pub objects: Vec<Object>,
    /// Which of them the user named.
    pub subject: usize,
    /// The input's separate debug file, if any, and then any that supplements it.
    pub debug_files: Vec<File>,
}

impl Inputs {
    /// For a file that has no path, with the libraries of an installed toolchain.
    pub fn of(bytes: &[u8]) -> Result<Inputs, Error> {
        Inputs::gather(File { path: "program".into(), bytes: bytes.to_vec() }, &Search::default())
    }

    pub fn gather(input: File, search: &Search) -> Result<Inputs, Error> {
        if let Some(root) = search.sysroot.as_ref().filter(|root| !root.is_dir()) {
            return Err(Error::NoSysroot(root.clone()));
        }
        let elf = Elf::parse(&input.bytes)?;
        let (linkage, debug_files) = (elf.linkage(), debug_file::find(&elf, &input.path, search)?);
        let mut closure = Closure { search, standard: Vec::new(), objects: Vec::new(), visited: 0 };
        if linkage == Linkage::Static {
            if !search.dlopen.is_empty() {
                return Err(Error::StaticDlopen);
            }
            return Ok(Inputs { objects: vec![Object::new(input, Role::Program)], subject: 0, debug_files });
        }
        closure.standard = search.standard_folders(&elf);
        let subject = usize::from(linkage == Linkage::Shared);
        if linkage == Linkage::Shared {
            let mut names = elf.dynamic_texts(DT_SONAME)?;
            names.push(input.name());
            closure
                .objects
                .push(Object { needs: vec![subject], ..Object::new(File::default(), Role::Program) });
            closure.objects.push(Object {
                names,
                path_end: Some(input.name()),
                ..Object::new(input, Role::Needed)
            });
            closure.visited = subject;
        } else {
            closure.objects.push(Object::new(input, Role::Program));
        }
        closure.complete(Role::Needed)?;
        let linker = closure.add_linker(subject)?;
        closure.add_opened(subject)?;
        closure.tell_apart();
        if linkage == Linkage::Shared {
            closure.objects[0].file.bytes = link::host_program(&closure.objects, &linker)?;
        }
        Ok(Inputs { objects: closure.objects, subject, debug_files })
    }

    /// The file that the user named.
    pub fn input(&self) -> &File {
        &self.objects[self.subject].file
    }

    /// Every file that was read, the input first.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.objects[self.subject..].iter().map(|object| &object.file).chain(&self.debug_files)
    }
}

impl Object {
    pub(super) fn new(file: File, role: Role) -> Object {
        let (names, needs, inherited_folders) = Default::default();
        Object { file, role, names, path_end: None, is_searched: false, needs, inherited_folders }
    }

    /// Reads something from the file, and names it in any error if it is a library.
    pub(super) fn read<'a, T>(&'a self, read: impl FnOnce(Elf<'a>) -> Result<T, Error>) -> Result<T, Error> {
        Elf::parse(&self.file.bytes).and_then(read).map_err(self.blame())
    }

    pub(super) fn blame(&self) -> impl Fn(Error) -> Error {
        |error| if self.role == Role::Program { error } else { Error::within(&self.file.path)(error) }
    }
}

/// Follows `DT_NEEDED` breadth first, as `ld.so` does.
struct Closure<'a> {
    search: &'a Search,
    standard: Vec<PathBuf>,
    objects: Vec<Object>,
    /// How many objects have had their needs added.
    visited: usize,
}

impl Closure<'_> {
    fn complete(&mut self, role: Role) -> Result<(), Error> {
        while let Some(object) = self.objects.get(self.visited) {
            let needer = self.visited;
            for name in object.read(|elf| elf.dynamic_texts(DT_NEEDED))? {
                let needed = self.require(&name, needer, role)?;
                self.objects[needer].needs.push(needed);
            }
            self.visited += 1;
        }
        Ok(())
    }

    /// Returns the linker's path.
    fn add_linker(&mut self, subject: usize) -> Result<String, Error> {
        let mut libc = self.find(1, |table| table.defines(link::START_MAIN))?;
        if libc.is_none() && subject != 0 {
            // A library that calls nothing still needs a C library, for `malloc` and its start-up.
            let added = self.require(GLIBC, subject, Role::Needed);
            let added =
                added.or_else(|error| self.require("libc.so", subject, Role::Needed).or(Err(error)))?;
            self.objects[0].needs.push(added);
            self.complete(Role::Needed)?;
            libc = Some(added);
        }
        let path_in = |index: usize| self.objects[index].read(|elf| Ok(elf.linker().map(String::from)));
        let (of_program, of_libc) =
            ((subject == 0).then(|| path_in(0)).transpose()?, libc.map(path_in).transpose()?);
        let (path, linker) = match (of_program, libc.zip(of_libc)) {
            (Some(None), _) => {
                let what = "an executable that needs libraries and names no dynamic linker";
                return Err(Error::Unsupported { what, remedy: "link it with its compiler, or statically" });
            }
            // musl is its own linker.
            (path, Some((libc, None))) => (path.flatten().unwrap_or_else(|| "/lib/libc.so".to_owned()), libc),
            (path, libc) => {
                let path = path.flatten().or(libc.and_then(|libc| libc.1)).unwrap_or_default();
                let linker = self.require(last_name(&path), subject, Role::Needed)?;
                (path, linker)
            }
        };
        if linker == 0 || self.objects[linker].read(|elf| Ok(elf.header.e_entry))? == 0 {
            return Err(Error::within(&self.objects[linker].file.path)(Error::NoLinker));
        }
        self.objects[linker].role = Role::Linker;
        self.complete(Role::Needed)?;
        Ok(path)
    }

    /// The first object from `first` on whose symbols pass the test.
    fn find(&self, first: usize, test: impl Fn(&SymbolTable) -> bool) -> Result<Option<usize>, Error> {
        for index in first..self.objects.len() {
            if test(&self.objects[index].read(|elf| SymbolTable::read(&elf))?) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn add_opened(&mut self, subject: usize) -> Result<(), Error> {
        for name in &self.search.dlopen {
            let index = self.require(name, subject, Role::Opened).map_err(|error| match error {
                Error::NoLibrary { name, places, .. } => {
                    Error::NoLibrary { name, needer: "--dlopen".into(), places }
                }
                other => other,
            })?;
            let object = &mut self.objects[index];
            // The user's spelling may hold the host's folders, which must stay out of the jar.
            object
                .names
                .iter_mut()
                .filter(|known| *known == name)
                .for_each(|known| *known = last_name(name).into());
            (object.is_searched, object.path_end) = (true, Some(last_name(name).to_owned()));
            self.complete(Role::Opened)?;
        }
        if let Some(user) = self.importer(subject, &UNWINDING)?.filter(|_| self.position(GLIBC).is_some()) {
            match self.require(UNWINDER, user, Role::Opened) {
                // The program then runs, as it would on Linux, until it calls one of those.
                Err(Error::NoLibrary { .. }) => {}
                found => found.and_then(|_| self.complete(Role::Opened))?,
            }
        }
        if self.search.dlopen.is_empty() && self.importer(subject, &["dlopen"])?.is_none() {
            self.objects.iter_mut().for_each(|object| object.path_end = None);
        }
        Ok(())
    }

    fn importer(&self, first: usize, names: &[&str]) -> Result<Option<usize>, Error> {
        self.find(first, |table| names.iter().any(|name| table.imports(name)))
    }

    /// Gives libraries that share a name, such as Lua's many `core.so`, their folders' names too.
    fn tell_apart(&mut self) {
        let ends = |object: &Object, count: usize| {
            let path = std::path::absolute(&object.file.path).unwrap_or_default();
            let mut names: Vec<_> =
                path.iter().rev().take(count).map(|name| name.to_string_lossy()).collect();
            names.reverse();
            names.join("/")
        };
        for index in 0..self.objects.len() {
            let object = &self.objects[index];
            let others = || self.objects.iter().filter(|other| other.file.path != object.file.path);
            let is_unique = |&count: &usize| others().all(|other| ends(other, count) != ends(object, count));
            if let Some(count @ 2..) = (1..MOST_FOLDERS).find(is_unique)
                && object.is_searched
            {
                self.objects[index].path_end = Some(ends(object, count));
            }
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.objects.iter().position(|object| object.names.iter().any(|known| known == name))
    }

    /// The object that `needer` gets when it asks for `name`.
    fn require(&mut self, name: &str, needer: usize, role: Role) -> Result<usize, Error> {
        if let Some(known) = self.position(name) {
            return Ok(known);
        }
        let (search, owner) = (self.search, &self.objects[needer]);
        let origin = if needer == 0 { search.follow(&owner.file.path) } else { owner.file.path.clone() };
        let [mut rpath, runpath] = owner.read(|elf| search.run_paths(&elf, &origin))?;
        rpath.extend_from_slice(&owner.inherited_folders);
        let first = if runpath.is_empty() { &rpath[..] } else { &[] };
        let folders = [first, &search.library_path, &runpath, &self.standard].concat();

        // A linker records the path that it was given for a library that has no name of its own.
        let mut candidates = Vec::new();
        if name.contains('/') {
            candidates.extend([search.expand(name, &origin), name.into()]);
        }
        for spelling in [name, last_name(name)].into_iter().filter(|spelling| !spelling.starts_with('/')) {
            candidates.extend(folders.iter().map(|folder| folder.join(spelling)));
        }
        let mut places = Vec::new();
        for (index, path) in
            candidates.iter().enumerate().filter(|(at, path)| !candidates[..*at].contains(path))
        {
            let place =
                candidates[index].parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref());
            match File::find(path, search).map(|file| self.check(file?, needer)) {
                None => places.push(place.display().to_string()),
                Some(Err(Error::Foreign(what))) => {
                    places.push(format!("{} (there it is {what})", place.display()))
                }
                Some(Err(error)) => return Err(Error::within(path)(error)),
                Some(Ok(file)) => {
                    let inherited_folders = rpath;
                    return self.add(Object { inherited_folders, ..Object::new(file, role) }, name);
                }
            }
        }
        Err(Error::NoLibrary { name: name.to_owned(), needer: owner.file.name(), places })
    }

    /// `ld.so` passes over files for other machines.
    fn check(&self, file: File, needer: usize) -> Result<File, Error> {
        let traits = |elf: &Elf| (elf.endian, elf.abi.nan2008, elf.abi.float == "soft");
        let (elf, owner) = (Elf::parse(&file.bytes)?, Elf::parse(&self.objects[needer].file.bytes)?);
        if elf.linkage() != Linkage::Shared {
            Err(Error::Foreign("an executable".to_owned()))
        } else if traits(&elf) != traits(&owner) {
            Err(Error::Foreign("built for another byte order or floating-point ABI".to_owned()))
        } else {
            Ok(file)
        }
    }

    fn add(&mut self, mut object: Object, name: &str) -> Result<usize, Error> {
        let identity = |file: &File| self.search.follow(&file.path).canonicalize().ok();
        let is_same = |other: &Object| {
            other.file.bytes == object.file.bytes && identity(&other.file) == identity(&object.file)
        };
        if let Some(same) = self.objects.iter().position(is_same) {
            self.objects[same].names.push(name.to_owned());
            return Ok(same);
        } else if self.objects.len() > MAX_LIBRARIES {
            return Err(Error::Damaged(format!("it needs more than {MAX_LIBRARIES} libraries")));
        }
        object.names = [vec![name.to_owned()], object.read(|elf| elf.dynamic_texts(DT_SONAME))?].concat();
        let is_standard = self.standard.iter().any(|folder| object.file.path.parent() == Some(folder));
        object.path_end = if is_standard {
            self.search
                .inside(&object.file.path)
                .map(|inside| format!("/{}", inside.display()).replace('\\', "/"))
        } else {
            Some(object.file.name())
        };
        self.objects.push(object);
        Ok(self.objects.len() - 1)
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or(path)
}
