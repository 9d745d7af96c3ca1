//! The POM inside a jar, where `mvn install:install-file` looks for it.

use super::runtime::{GROUP, NAME};
use super::{Entry, VERSION};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::str::FromStr;
use std::{fmt, io};

/// A Maven artifact's `group:name:version`.
#[derive(Clone, Debug)]
pub struct Coordinates {
    group: String,
    name: String,
    version: String,
}

impl Coordinates {
    pub(super) fn of_runtime() -> Coordinates {
        Coordinates { group: GROUP.to_owned(), name: NAME.to_owned(), version: VERSION.to_owned() }
    }

    fn write(&self, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        for (element, text) in
            [("groupId", &self.group), ("artifactId", &self.name), ("version", &self.version)]
        {
            xml.create_element(element).write_text_content(BytesText::new(text))?;
        }
        Ok(())
    }
}

impl FromStr for Coordinates {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Coordinates, Self::Err> {
        // The parts become folders, in the jar and in a repository.
        let is_valid = |part: &str, extra: &str| {
            !part.is_empty()
                && part.len() <= 255
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c) || extra.contains(c))
        };
        match text.split(':').collect::<Vec<_>>()[..] {
            [group, name, version]
                if is_valid(group, "") && is_valid(name, "") && is_valid(version, "+~") =>
            {
                Ok(Coordinates {
                    group: group.to_owned(),
                    name: name.to_owned(),
                    version: version.to_owned(),
                })
            }
            _ => {
                Err("write group:name:version with letters, digits, `.`, `_` and `-`, like com.acme:tool:1.0")
            }
        }
    }
}

impl fmt::Display for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.name, self.version)
    }
}

/// `pom.xml` and `pom.properties`. A jar that lacks the runtime depends on it.
pub fn entries(coordinates: &Coordinates, contains_runtime: bool) -> io::Result<[Entry; 2]> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let project =
        xml.create_element("project").with_attribute(("xmlns", "http://maven.apache.org/POM/4.0.0"));
    project.write_inner_content(|xml| {
        xml.create_element("modelVersion").write_text_content(BytesText::new("4.0.0"))?;
        coordinates.write(xml)?;
        if !contains_runtime {
            xml.create_element("dependencies").write_inner_content(|xml| {
                xml.create_element("dependency")
                    .write_inner_content(|xml| Coordinates::of_runtime().write(xml))
                    .map(drop)
            })?;
        }
        Ok(())
    })?;
    let Coordinates { group, name, version } = coordinates;
    let folder = format!("META-INF/maven/{group}/{name}");
    let properties = format!("groupId={group}\nartifactId={name}\nversion={version}\n");
    Ok([
        Entry::new(format!("{folder}/pom.xml"), xml.into_inner()),
        Entry::new(format!("{folder}/pom.properties"), properties.into_bytes()),
    ])
}
